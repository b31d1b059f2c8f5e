"""The ChromaDB index: vectors that lead to documents and reports. It can always be rebuilt."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager, suppress
from typing import TYPE_CHECKING, Any, Literal

from tools.memory.collection import Access, OtherModel, identity
from tools.memory.entries import Entry, EntryKind
from tools.memory.erasing import Unwanted, delete, erase, is_shared
from tools.memory.rows import BATCH, batches, upsert
from utils.config import Config
from utils.database import Damaged

if TYPE_CHECKING:
    import numpy as np
    from chromadb import Collection as Chroma
    from numpy.typing import NDArray

BEHIND_FILE = "index.behind"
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
        rows = {
            entry.id: (entry.id, vector, entry.text, {**entry.fields, "kind": entry.kind})
            for entry, vector in zip(entries, vectors, strict=True)
        }
        with self._access.created() as collection:
            upsert(collection, list(rows.values()))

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
            return identity(collection)

    def mark_behind(self) -> None:
        """Record that entries could not be added, so that a later Footnote makes up for it."""
        with suppress(OSError):  # Then the documents could not be stored either, which is told.
            self._behind.touch(0o600)

    def identity(self) -> str | None:
        """Differs once the index has been dropped."""
        with self._access.client() as client:
            collection = self._access.find(client, self._access.name)
            return identity(collection) if collection else None

    def remove(self, ids: Sequence[str]) -> None:
        """Take entries out of searches."""
        with self._access.existing(writing=True) as collection:
            for batch in batches(ids, BATCH) if collection else ():
                collection.delete(list(batch))  # type: ignore[union-attr]

    def remove_documents(self, hashes: Collection[str]) -> None:
        """Take these documents' passages out of searches."""
        with self._access.existing(writing=True) as collection:
            if collection:
                delete(collection, {"content_hash": hashes})

    def drop(self) -> None:
        """Delete the collection, however damaged, if it is one that this Footnote made."""
        erase(self._access, self._access.place, None, every_collection=False)

    def forget(self, unwanted: Unwanted) -> None:
        """Erase the entries that have one of these values in a field, or with None all of them.

        That includes what earlier settings have left in the home folder.
        """
        access = self._access
        for place in dict.fromkeys((access.place, access.folder)):
            erase(access, place, unwanted, place is access.folder and access.folder.in_home)

    def is_shared(self) -> bool:
        """Whether the folder may be another program's too. What is forgotten can stay in it."""
        return is_shared(self._access)

    def size(self) -> int:
        """The bytes that it takes on this machine."""
        return self._access.folder.size()

    def close(self) -> None:
        """Let go of Chroma. A later call opens it again."""
        self._access.close()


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
