"""Reach Footnote's collection in Chroma, one process at a time, and know it from others."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from tools.memory.chroma_folder import ChromaFolder
from tools.memory.chroma_server import ChromaServer
from tools.memory.rows import create
from utils.config import Config
from utils.errors import Cancelled, StoreError
from utils.home import make_folder

if TYPE_CHECKING:
    from chromadb import Collection
    from filelock import BaseFileLock

INDEX_FORMAT = 1
_LOCK_SECONDS = 60
_CLOSE_SECONDS = 5

Place = ChromaFolder | ChromaServer


class Foreign(StoreError):
    """The collection is another program's."""


class OtherModel(StoreError):
    """The collection holds the vectors of another embedding model."""


class Access:
    """Every failure is a StoreError. Chroma alone is not safe across processes, hence the lock."""

    def __init__(self, config: Config) -> None:
        rag = config.rag
        self._path = config.path(rag.chroma_db_path)
        in_home = self._path.resolve().is_relative_to(config.home.resolve())
        self.folder = ChromaFolder(self._path, in_home)
        self.place = ChromaServer(rag.chroma_url) if rag.chroma_url else self.folder
        self.name = rag.collection
        self._model = rag.embedding_model
        self._thread_lock = threading.RLock()
        self._file_lock: BaseFileLock | None = None

    @contextmanager
    def locked(self, place: Place | None = None) -> Iterator[None]:
        """Keep other threads and processes out, and explain what fails. Blocks may be nested."""
        from filelock import FileLock, Timeout

        place = place or self.folder
        with self._thread_lock:
            try:
                make_folder(self._path)
                self._file_lock = self._file_lock or FileLock(self._path / "footnote.lock")
                with self._file_lock.acquire(_LOCK_SECONDS):
                    yield
            except (StoreError, Cancelled, KeyboardInterrupt, SystemExit, GeneratorExit):
                raise
            except Timeout as error:
                raise StoreError(
                    f"Another Footnote has held the index in {self._path} for over "
                    f"{_LOCK_SECONDS} seconds. Wait for it, or close it."
                ) from error
            except OSError as error:
                raise StoreError(
                    f"Cannot write the index in {self._path}: {error.strerror or error}. "
                    "Check its permissions and the free space, or set rag.chroma_db_path."
                ) from error
            except BaseException as error:  # A panic in Chroma's Rust core is not an Exception.
                place.close()
                raise place.failure(error) from error

    @contextmanager
    def client(self, place: Place | None = None, writing: bool = False) -> Iterator[Any]:
        """Chroma's client, under the lock."""
        place = place or self.place
        with self.locked(place), place.client(writing) as client:
            yield client

    @contextmanager
    def existing(
        self, any_model: bool = False, writing: bool = False
    ) -> Iterator[Collection | None]:
        """The collection, if there is one. Where nothing is stored, Chroma is not imported."""
        if self.place is self.folder and self.folder.is_absent():
            yield None
            return
        with self.client(writing=writing) as client:
            collection = self.find(client, self.name)
            if collection and not any_model:
                self._check_model(collection)
            yield collection

    @contextmanager
    def created(self) -> Iterator[Collection]:
        """The collection, made if need be."""
        with self.client(writing=True) as client:
            collection = self.find(client, self.name)
            if collection and not self._is_same_model(collection) and not collection.count():
                client.delete_collection(self.name)
                collection = None
            if collection is None:
                recorded = {"format_version": INDEX_FORMAT, "embedding_model": self._model}
                collection = create(client, self.name, recorded)
            self._check_model(collection)
            yield collection

    def find(self, client: Any, name: str) -> Collection | None:
        """A collection of Footnote's. Another program's, or a newer one's, is a StoreError."""
        from chromadb.errors import NotFoundError

        try:
            collection: Collection = client.get_collection(name, embedding_function=None)
        except NotFoundError:
            return None
        recorded = collection.metadata or {}
        version, where = recorded.get("format_version"), f'The collection "{name}"'
        elsewhere = "give rag.collection a new name."
        if isinstance(version, int) and version > INDEX_FORMAT:
            raise StoreError(
                f"{where} {self.place.where} has format {version}, and this Footnote reads format "
                f"{INDEX_FORMAT}. Update Footnote, or {elsewhere}"
            )
        if not is_ours(collection):
            raise Foreign(
                f"{where} {self.place.where} was made by another program. To keep both, {elsewhere}"
            )
        return collection

    def close(self) -> None:
        """Let go of Chroma, unless a thread is still waiting for it."""
        if self._thread_lock.acquire(timeout=_CLOSE_SECONDS):
            try:
                self.place.close()
                self.folder.close()
            finally:
                self._thread_lock.release()

    def _is_same_model(self, collection: Collection) -> bool:
        names = (str(collection.metadata["embedding_model"]), self._model)
        return len({name.removeprefix("sentence-transformers/") for name in names}) == 1

    def _check_model(self, collection: Collection) -> None:
        if not self._is_same_model(collection):
            raise OtherModel(
                f'The collection "{self.name}" {self.place.where} holds vectors of '
                f"{collection.metadata['embedding_model']}, which cannot be mixed with those of "
                f"{self._model}. Rebuild the index, or set rag.embedding_model back."
            )


def is_ours(collection: Collection) -> bool:
    """Whether Footnote made a collection, in a format that this one reads."""
    recorded = collection.metadata or {}
    version = recorded.get("format_version")
    return isinstance(version, int) and version <= INDEX_FORMAT and "embedding_model" in recorded


def identity(collection: Collection) -> str:
    """Differs once a collection has been dropped, but not once it has been copied."""
    return str(collection.metadata.get("identity", collection.id))
