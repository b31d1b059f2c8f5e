"""The documents that were read, kept in SQLite by the hash of their content."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from tools.records.source import Block, Document, SourceInfo
from utils.errors import StoreError

DOCUMENTS_FORMAT = 1
_BUSY_SECONDS = 10
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS documents (
    content_hash TEXT PRIMARY KEY,
    blocks TEXT NOT NULL,
    truncated INTEGER NOT NULL
);
CREATE TABLE IF NOT EXISTS readings (
    content_hash TEXT NOT NULL REFERENCES documents ON DELETE CASCADE,
    url TEXT NOT NULL,
    info TEXT NOT NULL,
    read_at TEXT NOT NULL,
    PRIMARY KEY (content_hash, url)
);
CREATE INDEX IF NOT EXISTS readings_by_url ON readings (url, read_at);
PRAGMA user_version = {DOCUMENTS_FORMAT};
COMMIT;
"""
_BLOCKS = TypeAdapter(tuple[Block, ...])


@dataclass(frozen=True)
class Reading:
    """An address that a document was found at, and when it was last read there."""

    url: str
    read_at: datetime


class DocumentStore:
    """Opens on first use. Safe across threads and processes. Every failure is a StoreError."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None

    def put(self, document: Document) -> None:
        """Keep a document. The same text from another address adds only that address."""
        key, info = document.content_hash, document.info
        with self._transaction() as database:
            database.execute(
                "INSERT INTO documents VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                (key, _BLOCKS.dump_json(document.blocks).decode(), document.truncated),
            )
            database.execute(
                "INSERT INTO readings VALUES (?, ?, ?, ?) "
                "ON CONFLICT DO UPDATE SET info = excluded.info, read_at = excluded.read_at",
                (key, info.url, info.model_dump_json(), datetime.now(UTC).isoformat()),
            )

    def get(self, content_hash: str) -> Document | None:
        """The document with this hash, under the address that it was first read at."""
        with self._transaction() as database:
            row = database.execute(
                "SELECT info, blocks, truncated FROM documents JOIN readings USING (content_hash) "
                "WHERE content_hash = ? ORDER BY readings.rowid",
                (content_hash,),
            ).fetchone()
            if row is None:
                return None
            info = SourceInfo.model_validate_json(row[0])
            return Document(info, _BLOCKS.validate_json(row[1]), bool(row[2]))

    def readings(self, content_hash: str) -> list[Reading]:
        """Where and when the document with this hash was read."""
        with self._transaction() as database:
            rows = database.execute(
                "SELECT url, read_at FROM readings WHERE content_hash = ? ORDER BY rowid",
                (content_hash,),
            )
            return [Reading(url, datetime.fromisoformat(read_at)) for url, read_at in rows]

    def count(self) -> int:
        """How many documents there are."""
        with self._transaction() as database:
            return int(database.execute("SELECT count(*) FROM documents").fetchone()[0])

    def check_writable(self) -> None:
        """Raise StoreError if `put` would, without changing what is kept."""
        with self._transaction() as database:
            database.execute(f"PRAGMA user_version = {DOCUMENTS_FORMAT}")

    def close(self) -> None:
        """Close the file. A later call opens it again."""
        with self._lock:
            if self._database:
                self._database.close()
                self._database = None

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                self._database = self._database or self._open()
                with self._database:
                    yield self._database
            except (sqlite3.Error, OSError, ValidationError) as error:
                raise StoreError(self._explain(error)) from error

    def _open(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self._path, timeout=_BUSY_SECONDS, check_same_thread=False)
        try:
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version > DOCUMENTS_FORMAT:
                raise StoreError(
                    f"{self._path} has format {version}, and this Footnote reads format "
                    f"{DOCUMENTS_FORMAT}. Update Footnote, or move the file away."
                )
            _use_wal(database)
            database.executescript("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;")
            if version < DOCUMENTS_FORMAT:
                database.executescript(_SCHEMA)
        except BaseException:
            database.close()
            raise
        return database

    def _explain(self, error: Exception) -> str:
        code = getattr(error, "sqlite_errorname", "")
        if isinstance(error, ValidationError) or code.endswith(("NOTADB", "CORRUPT", "_ERROR")):
            return f"{self._path} is damaged. Move it away, and Footnote starts a new one."
        if code.startswith("SQLITE_BUSY"):
            return f"{self._path} is locked by another program. Close that program."
        return (
            f"Cannot write {self._path}: {getattr(error, 'strerror', None) or error}. "
            "Check its permissions and the free space, or set FOOTNOTE_HOME to another folder."
        )


def _use_wal(database: sqlite3.Connection) -> None:
    """SQLite does not wait for a busy file on this switch, as it does on other statements."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            database.execute("PRAGMA journal_mode = WAL")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
        else:
            return
