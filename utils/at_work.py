"""Keep forgetting and work apart, since work writes back what it has in hand.

The lock is SQLite's on an empty file: it can be shared, and it ends with its process.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from utils.control import Control
from utils.errors import UsageError
from utils.home import make_folder

_FILE = "work.lock"
_PATIENCE_SECONDS = 3  # A job holds the lock for a moment after its result is shown.


@contextmanager
def at_work(home: Path, control: Control) -> Iterator[None]:
    """Work beside any number of others, once no forgetting is under way. Raises Cancelled."""
    with ExitStack() as stack:
        while not _take(home, "BEGIN; SELECT * FROM sqlite_master", stack):
            control.sleep(0.1)
        yield


@contextmanager
def alone(home: Path) -> Iterator[None]:
    """Keep all work out. Raises UsageError if some is going on."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    with ExitStack() as stack:
        while not _take(home, "BEGIN EXCLUSIVE", stack):
            if time.monotonic() > deadline:
                raise UsageError(
                    "Another Footnote is at work and could write it back, so nothing was "
                    "forgotten. Let that finish or stop it, and try again."
                )
            time.sleep(0.1)
        yield


def _take(home: Path, script: str, stack: ExitStack) -> bool:
    try:
        with suppress(OSError):
            make_folder(home)
            # Never opened once it is there: closing it would end this process's locks on it.
            (home / _FILE).touch(0o600, exist_ok=False)
        stack.enter_context(closing(sqlite3.connect(home / _FILE, 0))).executescript(script)
    except sqlite3.Error as error:
        stack.close()
        # A home that takes no lock takes nothing else either, and that is reported.
        return not error.sqlite_errorname.startswith("SQLITE_BUSY")
    return True
