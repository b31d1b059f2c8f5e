"""The list of libraries: their names, their paths, and what was last found at each path."""

# ruff: noqa: S608 - Statements are put together from constants alone.

import hashlib
import json
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from utils.database import Database
from utils.errors import UsageError
from utils.text import shorten

LIBRARIES_FILE = "libraries.sqlite3"
LIBRARIES_FORMAT = 1
# Paths are kept as addresses, which any bytes fit. Of what was forgotten, only a hash is kept.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS roots (name TEXT, root TEXT, PRIMARY KEY (name, root));
CREATE TABLE IF NOT EXISTS members (
    name TEXT, root TEXT, url TEXT, entry TEXT, PRIMARY KEY (name, root, url),
    FOREIGN KEY (name, root) REFERENCES roots ON DELETE CASCADE
);
CREATE TABLE IF NOT EXISTS forgotten (
    name TEXT, root TEXT, hash TEXT, PRIMARY KEY (name, root, hash),
    FOREIGN KEY (name, root) REFERENCES roots ON DELETE CASCADE
);
"""
_AMONG = "IN (SELECT value FROM json_each(?))"


class Member(NamedTuple):
    """A file or an entry at a library's path. `entry` is the one that it is, or belongs to."""

    name: str
    root: str
    url: str
    entry: str | None


def hash_of(url: str) -> str:
    """What stands for a forgotten address."""
    return hashlib.sha256(url.encode()).hexdigest()


class Catalog:
    """Safe across threads and processes. A store that fails raises StoreError."""

    def __init__(self, path: Path) -> None:
        self._database = Database(path, LIBRARIES_FORMAT, _SCHEMA, disposable=True)
        self._path, self._changed_at = path, 0

    def has_changed(self) -> bool:
        """Whether any process has written to it since this was last asked."""
        before = self._changed_at
        self._changed_at = self._path.stat().st_mtime_ns if self._database.exists else 0
        return self._changed_at != before

    def roots(self) -> dict[str, list[str]]:
        """The addresses of each library's folders and bibliographies, by its name."""
        roots: dict[str, list[str]] = {}
        for name, root in self._database.rows("SELECT name, root FROM roots ORDER BY name, rowid"):
            roots.setdefault(name, []).append(root)
        return roots

    def find(self, name: str) -> str | None:
        """A library's name as it is kept. Capitals make no difference."""
        wanted = normalize("NFC", name).casefold()
        return next((each for each in self.roots() if each.casefold() == wanted), None)

    def named(self, name: str) -> str:
        """As `find`, but raises UsageError if there is no such library."""
        if found := self.find(name):
            return found
        others = f"You have: {', '.join(self.roots())}." if self.roots() else ""
        cure = others or "Make one under Files on the page, or with `library add NAME PATH`."
        raise UsageError(f"There is no library “{shorten(name, 60)}”. {cure}")

    def add(self, name: str, root: str) -> str:
        """Enter a path, with all that was forgotten of it. Returns the name as it is kept."""
        name = self.find(name) or normalize("NFC", name)
        if not re.fullmatch(r"\w[^\x00-\x1f\x7f-\x9f\ud800-\udfff/\\]{0,59}(?<!\s)", name):
            raise UsageError(
                f"“{shorten(name, 60)}” cannot name a library. Use up to 60 characters without "
                "a slash, and begin with a letter or a digit."
            )
        with self._database.transaction() as database:
            database.execute("INSERT OR IGNORE INTO roots VALUES (?, ?)", (name, root))
            database.execute("DELETE FROM forgotten WHERE name = ? AND root = ?", (name, root))
        return name

    def remove(self, name: str, roots: Collection[str]) -> None:
        """Take paths out of a library. It ends with its last one."""
        delete = f"DELETE FROM roots WHERE name = ? AND root {_AMONG}"
        self._database.erase((delete, (name, json.dumps(list(roots)))))

    def members(self) -> list[Member]:
        """What each path held when it was last there. The index keeps that while it is away."""
        return [Member(*row) for row in self._database.rows("SELECT * FROM members")]

    def note_members(self, name: str, root: str, entries: Mapping[str, str | None]) -> None:
        """Keep what a path holds now: each address, with that of its entry."""
        where = "WHERE name = ? AND root = ?"
        select = f"SELECT url, entry FROM members {where}"
        if dict(self._database.rows(select, name, root)) != entries:
            with self._database.transaction() as database:
                database.execute(f"DELETE FROM members {where}", (name, root))
                database.executemany(
                    f"INSERT INTO members SELECT *, ?, ? FROM roots {where}",
                    [(url, entry, name, root) for url, entry in entries.items()],
                )

    def forgotten(self, name: str) -> set[str]:
        """The hashes of the addresses that a library leaves out."""
        select = "SELECT hash FROM forgotten WHERE name = ?"
        return {each for (each,) in self._database.rows(select, name)}

    def forget(self, roots: Collection[str], urls: Collection[str]) -> None:
        """Erase these paths from all libraries, and have them leave these members out."""
        members = [(m.name, m.root, hash_of(m.url)) for m in self.members() if m.url in urls]
        self._database.erase(
            *(("INSERT OR IGNORE INTO forgotten VALUES (?, ?, ?)", each) for each in members),
            (f"DELETE FROM members WHERE url {_AMONG}", [json.dumps(list(urls))]),
            (f"DELETE FROM roots WHERE root {_AMONG}", [json.dumps(list(roots))]),
        )

    def discard(self) -> None:
        """Erase all libraries."""
        self._database.discard()
