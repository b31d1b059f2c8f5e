"""A SQLite file with a format version, as all of Footnote's stores are."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from utils.errors import StoreError
from utils.home import make_folder

_BUSY_SECONDS = 10
_UNREADABLE = ("NOTADB", "_ERROR")


class Damaged(StoreError):
    """A store's content is broken, so that only starting anew can help."""


class Database:
    """Opens on first use. Safe across threads and processes. Every failure is a StoreError.

    Without a `path`, it is a temporary file that no other program sees and that ends with `close`.
    A `disposable` file is open only during a transaction and has no side files between them, so
    it may be deleted at any time. It shrinks as rows go.
    """

    def __init__(
        self, path: Path | None, version: int, schema: str, disposable: bool = False
    ) -> None:
        self._path = path
        self._version = version
        self._schema = schema
        self._disposable = disposable
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None

    @property
    def exists(self) -> bool:
        """Whether there can be anything in it."""
        with self._explained():
            return self._path is None or self._path.exists()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """The connection, for this thread alone. The block's changes are kept all or none."""
        with self._lock, self._explained():
            try:
                self._connection = self._connection or self._open()
                with self._connection:
                    yield self._connection
            finally:
                if self._disposable:
                    self.close()

    def rows(self, select: str, *values: object) -> list[Any]:
        """The rows of a query. A file that is not there has none, and is not made."""
        if not self.exists:
            return []
        with self.transaction() as connection:
            return connection.execute(select, values).fetchall()

    def erase(self, *statements: tuple[str, Sequence[object]]) -> None:
        """Run statements that delete, and leave no trace of the rows in free pages or the log."""
        if not self.exists:
            return
        with self.transaction() as connection:
            for statement in statements:
                connection.execute(*statement)
            connection.commit()
            connection.execute("VACUUM")
            if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise StoreError(self._locked())

    def erase_all(self, *statements: str) -> None:
        """As `erase`, with statements that empty every table. A damaged file is deleted."""
        try:
            self.erase(*((statement, ()) for statement in statements))
        except Damaged:
            self.discard()

    def discard(self) -> None:
        """Delete the file. A later call starts a new one."""
        with self._lock, self._explained():
            self.close()
            for file in self._files():
                file.unlink(missing_ok=True)

    def size(self) -> int:
        """The bytes that it takes on disk."""
        return sum(map(size_of, self._files()))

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

    def _files(self) -> list[Path]:
        ends = ("-journal", "-wal", "-shm", "") if self._path else ()
        return [Path(f"{self._path}{end}") for end in ends]

    def _open(self) -> sqlite3.Connection:
        if self._path:
            _make_private(self._path)
        connection = sqlite3.connect(self._path or "", _BUSY_SECONDS, check_same_thread=False)
        try:
            version = connection.execute("PRAGMA user_version").fetchone()[0]
            if version > self._version:
                raise StoreError(
                    f"{self._path} has format {version}, and this Footnote reads format "
                    f"{self._version}. Update Footnote, or move the file away."
                )
            if not self._disposable:
                _use_wal(connection)
            elif version == 0:
                connection.execute("PRAGMA auto_vacuum = FULL")
            connection.executescript("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;")
            if version < self._version:
                mark = f"PRAGMA user_version = {self._version};"
                connection.executescript(f"BEGIN IMMEDIATE; {self._schema} {mark} COMMIT;")
        except BaseException:
            connection.close()
            raise
        return connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, ValueError) as error:
            raise self._failure(error) from error

    def _failure(self, error: Exception) -> StoreError:
        code = getattr(error, "sqlite_errorname", "")
        cause = getattr(error, "strerror", None) or error
        if self._path is None:
            return StoreError(f"Cannot write a temporary file: {cause}. Check the free space.")
        if isinstance(error, ValidationError) or "CORRUPT" in code or code.endswith(_UNREADABLE):
            return Damaged(f"{self._path} is damaged. Move it away, and Footnote starts a new one.")
        if isinstance(error, ValueError):
            return StoreError(f"A value does not fit {self._path}: {cause}.")
        if code.startswith("SQLITE_BUSY"):
            return StoreError(self._locked())
        return StoreError(
            f"Cannot write {self._path}: {cause}. "
            "Check its permissions and the free space, or set FOOTNOTE_HOME to another folder."
        )

    def _locked(self) -> str:
        return f"{self._path} is locked by another program. Close that program."


def size_of(file: Path) -> int:
    """A file's bytes, or 0 if it is gone."""
    try:
        return file.stat().st_size
    except OSError:
        return 0


def _make_private(path: Path) -> None:
    """It may hold the user's own text. SQLite gives its side files the same permissions."""
    if not path.exists():
        make_folder(path.parent)
        path.touch(0o600)
    with suppress(OSError):  # Only the owner may, and opening reports any real trouble.
        if path.is_file() and (mode := path.stat().st_mode) & 0o007:
            path.chmod(mode & 0o700)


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
