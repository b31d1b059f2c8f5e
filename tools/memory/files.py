"""What was read from the user's files, with a word index. It can always be built again."""

import json
import re
import sqlite3
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from tools.records.source import Block, Document, Passage, SourceInfo
from utils.database import Database
from utils.words import CJK, terms

FILES_FILE = "files.sqlite3"
FILES_FORMAT = 1
# The index is given finished terms, so its own tokenizer only has to fold accents.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (
    url TEXT PRIMARY KEY,
    stamp TEXT NOT NULL,
    problem TEXT,
    info TEXT,
    truncated INTEGER,
    blocks TEXT
);
CREATE TABLE IF NOT EXISTS stretches (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS stretches_by_url ON stretches (url);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (
    terms,
    tokenize = "unicode61 remove_diacritics 2 tokenchars '.,'"
);
"""
# Beside min(), SQLite takes the other columns from the row that has the minimum.
_SEARCH = """
SELECT files.info, stretches.text
FROM (
    SELECT stretches.id, min(words.rank) AS score
    FROM words CROSS JOIN stretches ON stretches.id = words.rowid
    WHERE words MATCH ? AND stretches.url IN (SELECT value FROM json_each(?))
    GROUP BY stretches.url ORDER BY score, stretches.url LIMIT ?
) AS best JOIN stretches USING (id) JOIN files USING (url)
ORDER BY score, url
"""
_ERASE = (
    "DELETE FROM words WHERE rowid IN "
    "(SELECT id FROM stretches WHERE url IN (SELECT value FROM json_each(?)))",
    "DELETE FROM stretches WHERE url IN (SELECT value FROM json_each(?))",
    "DELETE FROM files WHERE url IN (SELECT value FROM json_each(?))",
)
# Until then, FTS5 only notes that a row is deleted, and keeps its words.
_DROP_DELETED_WORDS = "INSERT INTO words (words) VALUES ('rebuild')"
_MOST_TERMS = 100
_BLOCKS = TypeAdapter(tuple[Block, ...])


@dataclass(frozen=True)
class Known:
    """The state that a file was in when it was read, and why it was skipped if it was."""

    stamp: str
    problem: str | None
    omissions: Sequence[str] = ()


class FileStore:
    """Safe across threads and processes. Every failure is a StoreError. No `path` is temporary."""

    def __init__(self, path: Path | None) -> None:
        self._database = Database(path, FILES_FORMAT, _SCHEMA)

    def known(self, url: str) -> Known | None:
        """What is known of a file."""
        with self._database.transaction() as database:
            select = (
                "SELECT stamp, problem, json_extract(info, '$.omissions') FROM files WHERE url = ?"
            )
            rows = database.execute(select, (url,))
            return next((Known(a, b, json.loads(c or "[]")) for a, b, c in rows), None)

    def urls(self, read: bool = False) -> list[str]:
        """Every file that is known, or only those that could be `read`."""
        select = "SELECT url FROM files WHERE problem IS NULL OR NOT ?"
        return [url for (url,) in self._database.rows(select, read)]

    def put(
        self,
        document: Document,
        stamp: str,
        stretches: Sequence[Passage],
        name: str,
        omissions: Sequence[str] = (),
    ) -> None:
        """Keep a file's text. A search finds it by any one stretch together with `name`."""
        info = document.info
        blocks = _BLOCKS.dump_json(document.blocks, exclude_defaults=True).decode()
        details = json.dumps(info.model_dump() | {"omissions": omissions})
        rows = [(s.text, " ".join(terms(f"{name}\n{s.with_context}"))) for s in stretches]
        with self._database.transaction() as database:
            _delete(database, info.url)
            database.execute(
                "INSERT INTO files VALUES (?, ?, NULL, ?, ?, ?)",
                (info.url, stamp, details, document.truncated, blocks),
            )
            for text, words in rows:
                new = database.execute(
                    "INSERT INTO stretches VALUES (NULL, ?, ?)", (info.url, text)
                )
                database.execute(
                    "INSERT INTO words (rowid, terms) VALUES (?, ?)", (new.lastrowid, words)
                )

    def put_problem(self, url: str, stamp: str, problem: str) -> None:
        """Keep why a file cannot be read, in the place of its text."""
        with self._database.transaction() as database:
            _delete(database, url)
            database.execute(
                "INSERT INTO files (url, stamp, problem) VALUES (?, ?, ?)", (url, stamp, problem)
            )

    def erase(self, urls: Collection[str]) -> None:
        """Forget files, and leave no trace of them in the store's file."""
        if local := [url for url in urls if url.startswith("file:")]:
            deletions = [(statement, [json.dumps(local)]) for statement in _ERASE]
            self._database.erase(*deletions, (_DROP_DELETED_WORDS, ()))

    def erase_all(self) -> None:
        """Forget all files, and leave no trace of them."""
        self._database.erase_all(
            "DELETE FROM words", "DELETE FROM stretches", "DELETE FROM files", _DROP_DELETED_WORDS
        )

    def size(self) -> int:
        """The bytes that it takes on disk."""
        return self._database.size()

    def get(self, url: str) -> Document | None:
        """A file's text."""
        if not self._database.exists:
            return None
        with self._database.transaction() as database:
            row = database.execute(
                "SELECT info, blocks, truncated FROM files WHERE url = ? AND problem IS NULL",
                (url,),
            ).fetchone()
            if row is None:
                return None
            info = SourceInfo.model_validate_json(row[0])
            return Document(info, _BLOCKS.validate_json(row[1]), bool(row[2]))

    def infos(self, urls: Collection[str]) -> list[SourceInfo]:
        """What these files say of themselves, in the order of their addresses."""
        select = "SELECT info FROM files WHERE url IN (SELECT value FROM json_each(?)) ORDER BY url"
        rows = self._database.rows(select, json.dumps(list(urls)))
        return [SourceInfo.model_validate_json(info) for (info,) in rows if info]

    def search(self, query: str, urls: Collection[str], limit: int) -> list[tuple[SourceInfo, str]]:
        """The best matches among `urls`, each with its best stretch."""
        # Terms hold no quotation mark, so nothing in a query can be taken for FTS5's syntax.
        wanted = [_phrase(term) for term in dict.fromkeys(terms(query))][:_MOST_TERMS]
        if not wanted or limit < 1:
            return []
        with self._database.transaction() as database:
            rows = database.execute(_SEARCH, (" OR ".join(wanted), json.dumps(list(urls)), limit))
            return [(SourceInfo.model_validate_json(info), text) for info, text in rows]

    def close(self) -> None:
        """Close the file."""
        self._database.close()


def _phrase(term: str) -> str:
    """Chinese and Japanese are indexed in pairs, which one character alone has to begin."""
    return f'"{term}"*' if re.fullmatch(f"[{CJK}]", term) else f'"{term}"'


def _delete(database: sqlite3.Connection, url: str) -> None:
    for statement in _ERASE:
        database.execute(statement, [json.dumps([url])])
