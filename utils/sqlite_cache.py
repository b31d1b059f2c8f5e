"""The cache in a file in the home folder."""

import threading
import time
from collections.abc import Callable
from pathlib import Path

from utils.database import Damaged, Database
from utils.errors import StoreError

CACHE_FORMAT = 1
_SCHEMA = """
CREATE TABLE IF NOT EXISTS entries (
    key TEXT PRIMARY KEY,
    stored_at REAL NOT NULL,
    value BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS entries_by_age ON entries (stored_at);
"""

_Statement = tuple[str, tuple[object, ...]]


class SqliteCache:
    """A file that processes can share.

    A damaged one is replaced. After any other failure it warns once, and is left alone.
    """

    def __init__(self, path: Path, ttl: float, warn: Callable[[str], None]) -> None:
        self._database = Database(path, CACHE_FORMAT, _SCHEMA, disposable=True)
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

    def clear(self) -> None:
        """Remove every value, even while the cache is switched off. Raises StoreError."""
        self._database.erase_all("DELETE FROM entries")

    def _run(self, *statements: _Statement) -> list[tuple[bytes]]:
        with self._lock:
            if not self._in_use:
                return []
            try:
                try:
                    return self._rows(statements)
                except Damaged:
                    self._database.discard()
                    return self._rows(statements)
            except StoreError as error:
                self._in_use = False
                problem = f"Going on without the cache. {error}"
        self._warn(problem)
        return []

    def _rows(self, statements: tuple[_Statement, ...]) -> list[tuple[bytes]]:
        with self._database.transaction() as database:
            return [row for statement in statements for row in database.execute(*statement)]
