"""Keep the replies of outside services for a while. Nothing is lost if the cache is."""

import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Protocol

from utils.errors import StoreError

CACHE_FORMAT = 1
_BUSY_SECONDS = 2
_SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS entries (
    key TEXT PRIMARY KEY,
    stored_at REAL NOT NULL,
    value BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS entries_by_age ON entries (stored_at);
PRAGMA user_version = {CACHE_FORMAT};
COMMIT;
"""


class Cache(Protocol):
    """Safe across threads. Neither method raises."""

    def get(self, key: str) -> bytes | None:
        """The value under this key, unless it has expired."""

    def put(self, key: str, value: bytes) -> None:
        """Keep a value."""


class SqliteCache:
    """A file that processes can share. After a failure it warns once, and is left alone."""

    def __init__(self, path: Path, ttl: float, warn: Callable[[str], None]) -> None:
        self._path = path
        self._ttl = ttl
        self._warn = warn
        self._in_use = ttl > 0
        self._lock = threading.Lock()

    def get(self, key: str) -> bytes | None:
        """The value under this key, unless it has expired."""
        now = time.time()
        # An entry from the future was stored before the clock was set back.
        select = "SELECT value FROM entries WHERE key = ? AND stored_at BETWEEN ? AND ?"
        rows = self._run((select, (key, now - self._ttl, now)))
        return rows[0][0] if rows else None

    def put(self, key: str, value: bytes) -> None:
        """Keep a value, and drop those that have expired."""
        now = time.time()
        self._run(
            ("DELETE FROM entries WHERE stored_at < ?", (now - self._ttl,)),
            ("REPLACE INTO entries VALUES (?, ?, ?)", (key, now, value)),
        )

    def _run(self, *statements: tuple[str, tuple[object, ...]]) -> list[tuple[bytes]]:
        """The rows from one transaction. No connection is kept, so the file can be deleted."""
        with self._lock:
            if not self._in_use:
                return []
            try:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                with closing(sqlite3.connect(self._path, _BUSY_SECONDS)) as database, database:
                    _prepare(database)
                    return [row for statement in statements for row in database.execute(*statement)]
            except (sqlite3.Error, OSError, StoreError) as error:
                self._in_use = False
                cause = getattr(error, "strerror", None) or error
        self._warn(
            f"Searching without the cache, because {self._path} cannot be used: {cause}. Delete "
            "that file, check the folder's permissions and free space, or set cache.ttl to 0."
        )
        return []


def _prepare(database: sqlite3.Connection) -> None:
    version = database.execute("PRAGMA user_version").fetchone()[0]
    if version > CACHE_FORMAT:
        raise StoreError(f"it has format {version}, from a newer Footnote")
    if version < CACHE_FORMAT:
        database.executescript(_SCHEMA)
