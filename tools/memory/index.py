"""The ChromaDB index: vectors that lead to documents and reports. It can always be rebuilt."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from utils.errors import StoreError
from utils.text import shorten

if TYPE_CHECKING:
    import numpy as np
    from chromadb import Collection
    from numpy.typing import NDArray

INDEX_FORMAT = 1
_LOCK_SECONDS = 60
_BATCH = 1000

EntryKind = Literal["source", "report"]


@dataclass(frozen=True)
class Entry:
    """One indexed text. Only the kind "source" may ever count as evidence."""

    id: str
    kind: EntryKind
    text: str
    fields: Mapping[str, str | int]


class VectorIndex:
    """Every failure is a StoreError.

    Chroma keeps part of an open store in memory and is not safe across processes. So each call
    takes a file lock, opens the store, and closes it again before it lets go.
    """

    def __init__(self, folder: Path, collection: str, embedding_model: str) -> None:
        self._folder = folder
        self._name = collection
        self._model = embedding_model

    def add(self, entries: Sequence[Entry], vectors: Sequence[NDArray[np.float32]]) -> None:
        """Store entries with their vectors. An entry replaces an earlier one with its id."""
        rows = list({e.id: (e, v) for e, v in zip(entries, vectors, strict=True)}.values())
        with self._opened() as collection:
            for start in range(0, len(rows), _BATCH):
                batch = rows[start : start + _BATCH]
                collection.upsert(
                    ids=[entry.id for entry, _ in batch],
                    embeddings=[vector.tolist() for _, vector in batch],
                    documents=[entry.text for entry, _ in batch],
                    metadatas=[{**entry.fields, "kind": entry.kind} for entry, _ in batch],
                )

    def nearest(
        self, vector: NDArray[np.float32], kind: EntryKind, limit: int
    ) -> list[tuple[Entry, float]]:
        """The closest entries of one kind, best first, each with its cosine similarity."""
        with self._opened() as collection:
            found: Any = collection.query(vector, n_results=limit, where={"kind": kind})
        texts, metadatas, distances = (found[k][0] for k in ("documents", "metadatas", "distances"))
        matches = []
        for row, entry_id in enumerate(found["ids"][0]):
            fields = {key: value for key, value in metadatas[row].items() if key != "kind"}
            matches.append((Entry(entry_id, kind, texts[row], fields), 1 - distances[row]))
        return matches

    def count(self) -> int:
        """How many entries there are."""
        with self._opened() as collection:
            return collection.count()

    @contextmanager
    def _opened(self) -> Iterator[Collection]:
        from chromadb.api.client import Client
        from chromadb.config import Settings
        from filelock import FileLock, Timeout

        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            # Without _env_file, Chroma would take settings from a .env in the current folder.
            settings = Settings(  # type: ignore[call-arg]
                is_persistent=True,
                persist_directory=str(self._folder.resolve()),
                anonymized_telemetry=False,
                _env_file=None,
            )
            with (
                FileLock(self._folder / "footnote.lock", timeout=_LOCK_SECONDS),
                Client(settings=settings) as client,
            ):
                collection = client.get_or_create_collection(
                    self._name,
                    configuration={"hnsw": {"space": "cosine"}},
                    metadata={"format_version": INDEX_FORMAT, "embedding_model": self._model},
                    embedding_function=None,
                )
                self._check(collection.metadata or {})
                yield collection
        except (StoreError, KeyboardInterrupt, SystemExit):
            raise
        except Timeout as error:
            raise StoreError(
                f"Another Footnote has held the index in {self._folder} for over "
                f"{_LOCK_SECONDS} seconds. Wait for it, or close it."
            ) from error
        except OSError as error:
            raise StoreError(
                f"Cannot write the index in {self._folder}: {error.strerror or error}. "
                "Check its permissions and the free space, or set rag.chroma_db_path."
            ) from error
        except BaseException as error:  # A panic in Chroma's Rust core is not an Exception.
            Client.clear_system_cache()  # Or the half-opened store would be handed out again.
            raise StoreError(
                f"The index in {self._folder} cannot be used ({shorten(str(error), 120)}). "
                "If the disk is not full or read-only, move that folder away to start a new index."
            ) from error

    def _check(self, recorded: Mapping[str, object]) -> None:
        version, model = recorded.get("format_version"), recorded.get("embedding_model")
        where = f'The collection "{self._name}" in {self._folder}'
        elsewhere = "give rag.collection a new name."
        if not isinstance(version, int):
            raise StoreError(f"{where} was made by another program. To keep both, {elsewhere}")
        if version > INDEX_FORMAT:
            raise StoreError(
                f"{where} has format {version}, and this Footnote reads format {INDEX_FORMAT}. "
                f"Update Footnote, or {elsewhere}"
            )
        if _short_name(str(model)) != _short_name(self._model):
            raise StoreError(
                f"{where} holds vectors of {model}, which cannot be mixed with those of "
                f"{self._model}. Set rag.embedding_model back, or {elsewhere}"
            )


def _short_name(model: str) -> str:
    return model.removeprefix("sentence-transformers/")
