"""Make a Chroma collection, and read and write its rows in bulk."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from chromadb import Collection

T = TypeVar("T")
Row = tuple[str, Any, str, Any]  # An id, a vector, a text and fields.

BATCH = 1000
_FIRST_ROOM = 100  # The vectors that Chroma makes room for at first.
_PADDED = "padded"


def create(client: Any, name: str, metadata: Mapping[str, Any]) -> Collection:
    """A new collection of cosine vectors."""
    collection: Collection = client.get_or_create_collection(
        name,
        configuration={"hnsw": {"space": "cosine", "sync_threshold": _FIRST_ROOM}},
        metadata={**metadata, _PADDED: False},
        embedding_function=None,
    )
    return collection


def upsert(collection: Collection, rows: Sequence[Row]) -> None:
    """Store rows, each in the place of an earlier one with its id."""
    if not rows:
        return
    is_new = not (collection.metadata.get(_PADDED) and collection.count())
    with _padding(collection, len(rows[0][1])) if is_new else nullcontext():
        for batch in batches(rows, BATCH):
            ids, vectors, texts, fields = map(list, zip(*batch, strict=True))
            collection.upsert(ids, vectors, metadatas=fields, documents=texts)


def pages(collection: Collection) -> Iterator[list[Row]]:
    """All rows but padding, a batch at a time."""
    columns: Any = ["embeddings", "documents", "metadatas"]
    for start in range(0, collection.count(), BATCH):
        page: Any = collection.get(limit=BATCH, offset=start, include=columns)
        rows = zip(page["ids"], *(page[column] for column in columns), strict=True)
        yield [row for row in rows if row[3]]


def batches(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    """The items, `size` at a time."""
    return (items[start : start + size] for start in range(0, len(items), size))


@contextmanager
def _padding(collection: Collection, dimensions: int) -> Iterator[None]:
    """Have Chroma fill the room in its new vector files, and save them with the block's rows.

    Until then it writes stray memory of this process there, which can be forgotten or unsaved text.
    """
    import numpy as np

    ids = [f"padding:{number}" for number in range(_FIRST_ROOM)]
    collection.modify(configuration={"hnsw": {"sync_threshold": _FIRST_ROOM}})
    collection.upsert(
        ids, np.random.default_rng(0).random((len(ids), dimensions), np.float32) - 0.5
    )
    yield
    collection.delete(ids)
    collection.modify(metadata={**collection.metadata, _PADDED: True})
