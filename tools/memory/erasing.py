"""Take entries out of the index for good.

What Chroma deletes stays in its files. So the entries that remain are copied, with their vectors,
into a new store that takes the old one's place.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from tools.memory.collection import Access, Foreign, Place, identity, is_ours
from tools.memory.rows import BATCH, batches, create, pages, upsert
from utils.database import Damaged

if TYPE_CHECKING:
    from chromadb import Collection as Chroma

# The entries that have one of these values in a field. None stands for all entries.
Unwanted = Mapping[str, Collection[str]] | None


def erase(access: Access, place: Place, unwanted: Unwanted, every_collection: bool) -> None:
    """Erase entries of the chosen collection, or of every one of Footnote's."""
    folder = access.folder
    with access.locked():
        if place is folder and folder.is_absent():
            return
        if place is folder and not is_shared(access):
            try:
                _write_anew(access, unwanted, every_collection)
            except Damaged:  # What cannot be copied goes whole. It can all be made again.
                folder.discard()
            return
        try:
            _delete_in_place(access, place, unwanted, every_collection)
        except Damaged:
            _delete_in_place(access, place, None, every_collection)


def is_shared(access: Access) -> bool:
    """Whether the folder may hold another program's data, so that its store must stay.

    Only Chroma's default tenant and database can be seen from here.
    """
    if access.folder.is_absent():
        return False
    with suppress(Damaged), access.client(access.folder) as client:
        if not all(map(is_ours, client.list_collections())):
            return True
    return not access.folder.is_footnotes()


def delete(collection: Chroma, unwanted: Mapping[str, Collection[str]]) -> None:
    """Take entries out of searches, which may leave them in Chroma's files."""
    for field, values in unwanted.items():
        for some in batches(list(_as_stored(values)), BATCH):
            where: Any = {field: {"$in": some}}
            while ids := collection.get(where=where, limit=BATCH, include=[])["ids"]:
                collection.delete(ids)


def _delete_in_place(access: Access, place: Place, unwanted: Unwanted, every: bool) -> None:
    with access.client(place, writing=True) as client:
        others = client.list_collections() if every else []
        for name in {access.name, *(other.name for other in others)}:
            with suppress(Foreign):
                collection = access.find(client, name)
                if collection and unwanted is None:
                    client.delete_collection(name)
                elif collection and unwanted:
                    delete(collection, unwanted)


def _write_anew(access: Access, unwanted: Unwanted, every: bool) -> None:
    with access.locked():
        with access.client(access.folder) as client:
            copied = [
                (old, unwanted if every or old.name == access.name else {})
                for old in client.list_collections()
            ]
        if all(left_out is None for _, left_out in copied):
            access.folder.discard()
            return
        with access.folder.successor() as successor:
            for old, left_out in copied:
                if left_out is not None:
                    _copy(old, successor, left_out)


def _copy(old: Chroma, client: Any, unwanted: Mapping[str, Collection[str]]) -> None:
    new = create(client, old.name, {**old.metadata, "identity": identity(old)})
    values = {field: _as_stored(each) for field, each in unwanted.items()}
    for page in pages(old):
        if rows := [row for row in page if not any(row[3].get(f) in values[f] for f in values)]:
            upsert(new, rows)


def _as_stored(values: Collection[str]) -> set[str]:
    """Chroma rejects half a surrogate pair, and that must not be taken for damage."""
    return {value.encode(errors="replace").decode() for value in values}
