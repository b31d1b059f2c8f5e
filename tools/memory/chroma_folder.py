"""Chroma inside this process, on a folder.

Chroma cannot say whether another process has written, and it leaves deleted text in its files.
So this module alone looks into Chroma's own SQLite file. The caller holds the index's lock.
"""

from __future__ import annotations

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from utils.database import Damaged, size_of
from utils.errors import StoreError
from utils.imports import import_alone
from utils.text import shorten

if TYPE_CHECKING:
    from chromadb.api import ServerAPI
    from chromadb.config import System

_FILE = "chroma.sqlite3"
_SAVED = "index_metadata.pickle"
_OF_THE_DISK = ("full", "no space", "readonly", "read-only", "permission", "locked", "disk i/o")
# Every write passes through the queue. Opening the store changes the file too, but not this.
_GENERATION = "SELECT id FROM collections UNION ALL SELECT max(seq_id) FROM embeddings_queue"
_OURS = """
SELECT collections.id FROM collections JOIN collection_metadata ON collection_id = collections.id
WHERE key = 'format_version' AND int_value <= :format
AND collections.id IN (SELECT collection_id FROM collection_metadata WHERE key = 'embedding_model')
"""
_OUR_SEGMENTS = f"SELECT id FROM segments WHERE collection IN ({_OURS})"  # noqa: S608
# The queue holds each write whole until the vectors are next saved. An entry's last write is
# all that is needed to replay it, and for a deleted entry that is the deletion.
_DROP_OVERTAKEN_WRITES = """
DELETE FROM embeddings_queue WHERE topic LIKE :topic AND seq_id NOT IN (
    SELECT max(seq_id) FROM embeddings_queue WHERE topic LIKE :topic GROUP BY id
)
"""
_MERGE_WORD_INDEX = (
    "INSERT INTO embedding_fulltext_search (embedding_fulltext_search) VALUES ('optimize')"
)


class ChromaFolder:
    """Stays open, with its vectors in memory, until another process has written."""

    def __init__(self, folder: Path, in_home: bool, known_format: int) -> None:
        self.where = f"in {folder}"
        self.in_home = in_home
        self._folder = folder
        self._format = {"format": known_format}
        self._system: System | None = None
        self._seen: object = None

    def is_absent(self) -> bool:
        """Whether nothing was ever stored. This needs no lock."""
        return not size_of(self._folder / _FILE)

    def is_not_worth_opening(self) -> bool:
        """Whether it is closed, and has no collection but empty ones of Footnote."""
        if self._system:
            return False
        with suppress(sqlite3.Error), self._file() as file:
            entries = "SELECT 1 FROM embeddings UNION ALL SELECT 1 FROM embeddings_queue LIMIT 1"
            return not file.execute(entries).fetchone() and not self._holds_others(file)
        return self.is_absent()

    @contextmanager
    def api(self) -> Iterator[ServerAPI]:
        """Chroma, as the folder is now."""
        import_alone("chromadb")
        from chromadb.api import ServerAPI
        from chromadb.config import Settings, System

        if self._seen is None or self._seen != self._generation():
            self.close()
        if self._system is None:
            # Chroma's own clients would share one open store among all of a process.
            # Without _env_file, it would take settings from a .env in the current folder.
            settings = Settings(  # type: ignore[call-arg]
                chroma_api_impl="chromadb.api.rust.RustBindingsAPI",
                is_persistent=True,
                persist_directory=str(self._folder.resolve()),
                anonymized_telemetry=False,
                chroma_otel_granularity=None,
                _env_file=None,
            )
            system = System(settings)
            system.instance(ServerAPI)  # type: ignore[type-abstract]
            system.start()
            self._system = system
        self._seen = None
        try:
            yield self._system.instance(ServerAPI)  # type: ignore[type-abstract]
        finally:
            self._blank_unused_vectors()
        self._seen = self._generation()

    def has_saved_vectors(self, collection: str) -> bool:
        """Whether a collection's vectors have left the queue for files, which keep deleted ones."""
        with self._file() as file:
            segments = file.execute("SELECT id FROM segments WHERE collection = ?", [collection])
            return any((self._folder / name / _SAVED).exists() for (name,) in segments)

    def scrub(self) -> None:
        """Remove what Chroma has left behind of deleted entries and collections."""
        self.close()
        with self._file() as file:
            for (collection,) in file.execute(_OURS, self._format).fetchall():
                file.execute(_DROP_OVERTAKEN_WRITES, {"topic": f"%/{collection}"})
            file.execute(_MERGE_WORD_INDEX)
            file.commit()
            file.execute("VACUUM")
            segments = {segment for (segment,) in file.execute("SELECT id FROM segments")}
        self._remove_vectors(but=segments)

    def discard_if_unreadable(self) -> bool:
        """Delete a store whose SQLite file is broken, unless it may be someone else's too."""
        self.close()
        with suppress(sqlite3.Error), self._file() as file:
            if self._holds_others(file):
                return False
        try:
            with self._file() as file:
                broken = file.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok"
        except sqlite3.Error as error:
            broken = error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
        if not (broken and self.in_home):
            return False
        self._remove_vectors(but=set())
        for end in ("-journal", "-wal", "-shm", ""):
            (self._folder / f"{_FILE}{end}").unlink(missing_ok=True)
        return True

    def failure(self, error: BaseException) -> StoreError:
        """The error to show for one of Chroma's."""
        cause = shorten(str(error), 120)
        if any(sign in str(error).lower() for sign in (*_OF_THE_DISK, "unable to open")):
            return StoreError(
                f"Cannot write the index {self.where}: {cause}. "
                "Check its permissions and the free space, or set rag.chroma_db_path."
            )
        return Damaged(
            f"The index {self.where} cannot be used ({cause}). If rebuilding it does not help, "
            "and the disk is not full or read-only, move that folder away to start a new index."
        )

    def size(self) -> int:
        """The bytes that it takes on disk."""
        vectors = (file for folder in self._vector_folders() for file in folder.glob("*"))
        return sum(map(size_of, (self._folder / _FILE, *vectors)))

    def close(self) -> None:
        """Let go of the store. A later call opens it again."""
        system, self._system = self._system, None
        if system:
            system.stop()

    def _file(self) -> closing[sqlite3.Connection]:
        # Not read-only: after a kill, the first to open it has to roll a write back.
        address = f"{(self._folder / _FILE).resolve().as_uri()}?mode=rw"
        return closing(sqlite3.connect(address, uri=True))

    def _generation(self) -> object:
        """Differs after any program's write, also of a Footnote that leaves no mark of its own."""
        with suppress(sqlite3.Error, OSError), self._file() as file:
            return (self._folder / _FILE).stat().st_ino, file.execute(_GENERATION).fetchall()
        return None

    def _holds_others(self, file: sqlite3.Connection) -> bool:
        ours = file.execute(_OURS, self._format).fetchall()
        return len(file.execute("SELECT id FROM collections").fetchall()) > len(ours)

    def _blank_unused_vectors(self) -> None:
        """Chroma fills new vector files with stray memory of this process, which can be any text.

        It does not use them before it first saves vectors, and then writes the pickle too.
        """
        new = [f for f in self._vector_folders() if not (f / _SAVED).exists()]
        if not new:
            return
        with suppress(sqlite3.Error), self._file() as file:
            ours = file.execute(_OUR_SEGMENTS, self._format).fetchall()
            for folder in (folder for folder in new if (folder.name,) in ours):
                for path in (*folder.glob("length.bin"), *folder.glob("data_level0.bin")):
                    with path.open("r+b") as vectors:
                        if (content := vectors.read()).strip(b"\0"):
                            vectors.seek(0)
                            vectors.write(bytes(len(content)))

    def _vector_folders(self) -> list[Path]:
        return [file.parent for file in self._folder.glob("*-*-*-*-*/header.bin")]

    def _remove_vectors(self, but: set[str]) -> None:
        for folder in self._vector_folders():
            if folder.name not in but:
                shutil.rmtree(folder)
