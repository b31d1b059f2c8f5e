"""A SQLite file with a format version, as all of Footnote's stores are."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from utils.errors import StoreError

_BUSY_SECONDS = 10
_UNREADABLE = ("NOTADB", "_ERROR")


class Database:
    """Opens on first use. Safe across threads and processes. Every failure is a StoreError.

    Without a `path`, it is a temporary file that no other program sees and that ends with `close`.
    """

    def __init__(self, path: Path | None, version: int, schema: str) -> None:
        self._path = path
        self._version = version
        self._schema = schema
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """The connection, for this thread alone. The block's changes are kept all or none."""
        with self._lock:
            try:
                self._connection = self._connection or self._open()
                with self._connection:
                    yield self._connection
            except (sqlite3.Error, OSError, ValidationError) as error:
                raise StoreError(self._explain(error)) from error

    def check_writable(self) -> None:
        """Raise StoreError if writing would, without changing what is kept."""
        with self.transaction() as connection:
            connection.execute(f"PRAGMA user_version = {self._version}")

    def close(self) -> None:
        """Close the file. A later call opens it again."""
        with self._lock:
            if self._connection:
                self._connection.close()
                self._connection = None

    def _open(self) -> sqlite3.Connection:
        if self._path and not self._path.exists():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            # It may hold the user's own text. SQLite gives its side files the same permissions.
            self._path.touch(0o600)
        connection = sqlite3.connect(self._path or "", _BUSY_SECONDS, check_same_thread=False)
        try:
            version = connection.execute("PRAGMA user_version").fetchone()[0]
            if version > self._version:
                raise StoreError(
                    f"{self._path} has format {version}, and this Footnote reads format "
                    f"{self._version}. Update Footnote, or move the file away."
                )
            _use_wal(connection)
            connection.executescript("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;")
            if version < self._version:
                mark = f"PRAGMA user_version = {self._version};"
                connection.executescript(f"BEGIN IMMEDIATE; {self._schema} {mark} COMMIT;")
        except BaseException:
            connection.close()
            raise
        return connection

    def _explain(self, error: Exception) -> str:
        code = getattr(error, "sqlite_errorname", "")
        cause = getattr(error, "strerror", None) or error
        if self._path is None:
            return f"Cannot write a temporary file: {cause}. Check the free space."
        if isinstance(error, ValidationError) or "CORRUPT" in code or code.endswith(_UNREADABLE):
            return f"{self._path} is damaged. Move it away, and Footnote starts a new one."
        if code.startswith("SQLITE_BUSY"):
            return f"{self._path} is locked by another program. Close that program."
        return (
            f"Cannot write {self._path}: {cause}. "
            "Check its permissions and the free space, or set FOOTNOTE_HOME to another folder."
        )


def _use_wal(connection: sqlite3.Connection) -> None:
    """SQLite does not wait for a busy file on this switch, as it does on other statements."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
        else:
            return
