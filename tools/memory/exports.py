"""The exports that lie in the home folder, where they have to be told from the user's files."""

import hashlib
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from utils.database import Database

EXPORTS_FOLDER = "exports"
_FILE = "exports.sqlite3"
_FORMAT = 1
_SCHEMA = """
CREATE TABLE IF NOT EXISTS exports (path TEXT PRIMARY KEY, run TEXT NOT NULL, digest TEXT NOT NULL);
"""
_USUAL_NAME = re.compile(r"(research_\d{8}_\d{6}(?:_\d+)?)(?:-\d+)?")


class Exports:
    """Every failure is a StoreError."""

    def __init__(self, home: Path) -> None:
        self._home = home.resolve()
        self._database = Database(home / _FILE, _FORMAT, _SCHEMA, disposable=True)

    def note(self, path: Path, run_id: str) -> None:
        """Put a file on record as a run's export. One outside the home is the user's."""
        if (path := path.resolve()).is_relative_to(self._home):
            with self._database.transaction() as database:
                row = (str(path.relative_to(self._home)), run_id, _digest(path))
                database.execute("REPLACE INTO exports VALUES (?, ?, ?)", row)

    def find(self, suffixes: Collection[str]) -> tuple[dict[Path, str], dict[Path, str]]:
        """The exports with their runs, and the files that may be the user's with theirs, if known.

        The first release kept no record, so its exports are known by their usual names alone.
        """
        rows = self._database.rows("SELECT path, run, digest FROM exports")
        by_path = {self._home / path: run for path, run, _ in rows}
        by_content = {digest: run for _, run, digest in rows}
        folder = self._home / EXPORTS_FOLDER
        exports, others = {}, {}
        for path in sorted({*by_path, *folder.rglob("*"), *self._home.glob("research_*.*")}):
            if not path.is_file() or path.resolve() != path:  # A link may lead out of the home.
                continue
            usual = _USUAL_NAME.fullmatch(path.stem) if path.suffix in suffixes else None
            if run := by_content.get(_digest(path)):
                exports[path] = by_path.get(path, run)
            elif path in by_path:  # Edited since.
                others[path] = by_path[path]
            elif usual:
                exports[path] = usual[1]
            elif path.is_relative_to(folder):
                others[path] = ""
        return exports, others

    def tidy(self, runs: Collection[str]) -> None:
        """Erase the record of these runs' exports, and of files that are gone."""
        rows = self._database.rows("SELECT path, run FROM exports")
        gone = (path for path, run in rows if run in runs or not (self._home / path).exists())
        self._database.erase(*(("DELETE FROM exports WHERE path = ?", [path]) for path in gone))

    def erase_all(self) -> None:
        """Erase the whole record."""
        self._database.erase_all("DELETE FROM exports")


def _digest(path: Path) -> str:
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return ""
