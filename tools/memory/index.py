"""The ChromaDB index: vectors that lead to documents and reports. It can always be rebuilt."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from tools.memory.chroma_folder import ChromaFolder
from tools.memory.chroma_server import ChromaServer
from tools.memory.collection import COSINE, Access, Foreign, OtherModel
from tools.memory.entries import Entry, EntryKind
from utils.config import Config
from utils.database import Damaged

if TYPE_CHECKING:
    import numpy as np
    from chromadb import Collection as Chroma
    from numpy.typing import NDArray

T = TypeVar("T")

BEHIND_FILE = "index.behind"
_BATCH = 1000
_PAGE = 20_000
_SPARE_MATCHES = 16

# "unfinished" is searched as it is. "unfit" is damaged, or made with another embedding model.
State = Literal["empty", "whole", "unfinished", "unfit"]


class VectorIndex:
    """Safe across threads and processes. Every failure is a StoreError."""

    def __init__(self, config: Config) -> None:
        self._access = Access(config)
        self.remote = config.rag.chroma_url is not None
        # Not kept in the index, since it is needed just when that cannot be written.
        self._behind = config.path(BEHIND_FILE)

    def locked(self) -> AbstractContextManager[None]:
        """Keep others out of the index for several calls."""
        return self._access.locked()

    def add(self, entries: Sequence[Entry], vectors: Sequence[NDArray[np.float32]]) -> None:
        """Store entries with their vectors. An entry replaces an earlier one with its id."""
        rows = list({e.id: (e, v) for e, v in zip(entries, vectors, strict=True)}.values())
        with self._access.created() as collection:
            for batch in batches(rows, _BATCH):
                collection.upsert(
                    ids=[entry.id for entry, _ in batch],
                    embeddings=[vector.tolist() for _, vector in batch],
                    documents=[entry.text for entry, _ in batch],
                    metadatas=[{**entry.fields, "kind": entry.kind} for entry, _ in batch],
                )

    def nearest(
        self, vector: NDArray[np.float32], kind: EntryKind, limit: int
    ) -> list[tuple[Entry, float]]:
        """The closest reports or public passages, best first, each with its cosine similarity."""
        with self._access.existing() as collection:
            if collection is None:
                return []
            if kind == "report":
                return _query(collection, vector, limit, {"kind": kind})
            # A filter costs time for each entry that passes it, and nearly all would pass this.
            for asked in (limit + _SPARE_MATCHES, 4 * (limit + _SPARE_MATCHES)):
                found = _query(collection, vector, asked, None)
                public = [match for match in found if match[0].fields.get("origin") == "public"]
                if len(public) >= limit or len(found) < asked:
                    return public[:limit]
            return _query(collection, vector, limit, {"origin": "public"})

    def count(self) -> int:
        """How many entries there are."""
        with self._access.existing(any_model=True) as collection:
            return collection.count() if collection else 0

    def ids(self, kind: EntryKind) -> list[str]:
        """The ids of all entries of one kind."""
        ids: list[str] = []
        with self._access.existing(any_model=True) as collection:
            while collection and len(ids) % _PAGE == 0:
                page = collection.get(
                    where={"kind": kind}, limit=_PAGE, offset=len(ids), include=[]
                )
                if not page["ids"]:
                    break
                ids += page["ids"]
        return ids

    def is_empty(self) -> bool:
        """Whether there is nothing to search."""
        with self._access.existing() as collection:
            return collection is None or not collection.get(limit=1, include=[])["ids"]

    def state(self) -> State:
        """Whether the index can be relied on. Finding that out loads its vectors."""
        try:
            with self._access.existing() as collection:
                first: Any = collection.get(limit=1, include=["embeddings"]) if collection else {}
                if collection is None or not first["ids"]:
                    return "empty"
                if not len(first["embeddings"]):
                    return "unfit"
                collection.query(first["embeddings"], n_results=1, include=[])
                is_behind = collection.metadata.get("unfinished") or self._behind.exists()
                return "unfinished" if is_behind else "whole"
        except (OtherModel, Damaged):
            return "unfit"

    def mark(self, unfinished: bool) -> str:
        """Record whether entries are missing, and return the collection's `identity`."""
        with self._access.created() as collection:
            collection.modify(metadata={**collection.metadata, "unfinished": unfinished})
            if unfinished:
                self._behind.unlink(missing_ok=True)
            return str(collection.id)

    def mark_behind(self) -> None:
        """Record that entries could not be added, so that a later Footnote makes up for it."""
        with suppress(OSError):  # Then the documents could not be stored either, which is told.
            self._behind.touch(0o600)

    def identity(self) -> str | None:
        """Differs once the index has been dropped."""
        with self._access.api() as api:
            collection = self._access.find(api, self._access.name)
            return str(collection.id) if collection else None

    def remove(self, ids: Sequence[str]) -> None:
        """Take entries out of searches."""
        with self._access.existing() as collection:
            for batch in batches(ids, _BATCH) if collection else ():
                collection.delete(list(batch))  # type: ignore[union-attr]

    def remove_documents(self, hashes: Collection[str]) -> None:
        """Take these documents' passages out of searches."""
        with self._access.existing() as collection:
            if collection:
                _delete(collection, {"content_hash": hashes})

    def drop(self) -> None:
        """Delete the collection, however damaged, if it is one that this Footnote made."""
        self._erase(self._access.place, None, every_collection=False)

    def forget(self, wanted: dict[str, Collection[str]] | None) -> None:
        """Erase the entries that have one of these values in a field, or with None all of them.

        That includes what earlier settings have left in the home folder.
        """
        access = self._access
        for place in dict.fromkeys((access.place, access.folder)):
            if place is not access.folder or not access.folder.is_absent():
                self._erase(place, wanted, place is access.folder and access.folder.in_home)

    def size(self) -> int:
        """The bytes that it takes on this machine."""
        return self._access.folder.size()

    def close(self) -> None:
        """Let go of Chroma. A later call opens it again."""
        self._access.close()

    def _erase(
        self,
        place: ChromaFolder | ChromaServer,
        wanted: dict[str, Collection[str]] | None,
        every_collection: bool,
    ) -> None:
        access = self._access
        with access.locked():
            try:
                with access.api(place) as api:
                    others = api.list_collections() if every_collection else []
                    names = {access.name, *(other.name for other in others)}
                    for name in names:
                        with suppress(Foreign):
                            collection = access.find(api, name)
                            if collection and wanted is None:
                                api.delete_collection(name)
                            elif collection and wanted:
                                _delete(collection, wanted)
                if place is access.folder:
                    for name in names if wanted else ():
                        with suppress(Foreign):
                            self._write_anew(name)
                    with access.locked():
                        access.folder.scrub()
            except Damaged:
                if access.folder.discard_if_unreadable():
                    return
                if wanted is None:
                    raise
                # What cannot be taken out of a damaged index goes with the whole of it.
                self._erase(place, None, every_collection)

    def _write_anew(self, name: str) -> None:
        """Chroma only marks a vector as deleted, so the others move to a collection without it."""
        from chromadb import Collection as Chroma

        access = self._access
        with access.api(access.folder) as api:
            old = access.find(api, name)
            if not (old and access.folder.has_saved_vectors(str(old.id))):
                return
            pages: list[Any] = [
                old.get(
                    limit=_BATCH, offset=start, include=["embeddings", "documents", "metadatas"]
                )
                for start in range(0, old.count(), _BATCH)
            ]
            metadata = dict(old.metadata)
            api.delete_collection(name)
            # If this is cut off, the next run makes up for the rest.
            made = api.create_collection(
                name, configuration=COSINE, metadata=metadata | {"unfinished": True}
            )
            new = Chroma(api, made, embedding_function=None)
            for page in pages:
                new.add(page["ids"], page["embeddings"], page["metadatas"], page["documents"])
            new.modify(metadata={"unfinished": False} | metadata)


def batches(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    """The items, `size` at a time."""
    return (items[start : start + size] for start in range(0, len(items), size))


def _delete(collection: Chroma, wanted: dict[str, Collection[str]]) -> None:
    for field, values in wanted.items():
        # Chroma rejects half a surrogate pair, and that must not be taken for damage.
        for some in batches([v.encode(errors="replace").decode() for v in values], _BATCH):
            where: Any = {field: {"$in": some}}
            while ids := collection.get(where=where, limit=_BATCH, include=[])["ids"]:
                collection.delete(ids)


def _query(
    collection: Chroma, vector: NDArray[np.float32], limit: int, where: Any
) -> list[tuple[Entry, float]]:
    found: Any = collection.query(vector, n_results=limit, where=where)
    columns = (found[key][0] for key in ("ids", "documents", "metadatas", "distances"))
    # An entry that a server is deleting at this moment comes without its fields.
    return [
        (Entry(entry_id, fields.pop("kind"), text, fields), 1 - distance)
        for entry_id, text, fields, distance in zip(*columns, strict=True)
        if fields
    ]
