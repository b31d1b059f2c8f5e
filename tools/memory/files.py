"""What was read from the user's files, with its words and vectors. It can be built again."""

# ruff: noqa: S608 - Statements are put together from constants alone.

import json
import re
import sqlite3
from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from tools.records.source import Block, Document, Passage, SourceInfo
from utils.database import Database
from utils.words import CJK, terms

FILES_FILE = "files.sqlite3"
FILES_FORMAT = 3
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
CREATE TABLE IF NOT EXISTS digests (url TEXT PRIMARY KEY, digest TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS by_digest ON digests (digest);
CREATE TABLE IF NOT EXISTS vectors (url TEXT PRIMARY KEY, model TEXT, stretches TEXT, vectors BLOB);
CREATE TABLE IF NOT EXISTS parsed (url TEXT PRIMARY KEY, stamp TEXT, entries BLOB);
"""
_TABLES = ("stretches", "files", "digests", "vectors", "parsed")
_AMONG = "url IN (SELECT value FROM json_each(?))"
# FTS5 sorts by rank itself, so only the stretches that are fetched are looked up.
_SEARCH = """
SELECT url, -rank, id FROM words CROSS JOIN stretches ON id = words.rowid
WHERE words MATCH ? ORDER BY rank
"""
_ERASE = (
    f"DELETE FROM words WHERE rowid IN (SELECT id FROM stretches WHERE {_AMONG})",
    *(f"DELETE FROM {table} WHERE {_AMONG}" for table in _TABLES),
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
    is_new: bool = False  # It was read just now.


class FileStore:
    """Safe across threads and processes. Every failure is a StoreError. No `path` is temporary."""

    def __init__(self, path: Path | None) -> None:
        self._database = Database(path, FILES_FORMAT, _SCHEMA)

    def known(self, urls: Collection[str]) -> dict[str, Known]:
        """What is known of these files."""
        select = f"""SELECT url, stamp, problem, json_extract(info, '$.omissions')
            FROM files WHERE {_AMONG}"""
        with self._database.transaction() as database:
            rows = database.execute(select, [json.dumps(list(urls))])
            return {url: Known(a, b, json.loads(c or "[]")) for url, a, b, c in rows}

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
        digest: str = "",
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
            if digest:
                database.execute("INSERT INTO digests VALUES (?, ?)", (info.url, digest))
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

    def with_digest(self, digest: str) -> list[str]:
        """The addresses at which this very content was read."""
        select = "SELECT url FROM digests WHERE digest = ?"
        return [url for (url,) in self._database.rows(select, digest)]

    def move(self, old: str, new: str, stamp: str) -> bool:
        """Keep all of a file under another address and stamp. False if it is no longer there."""
        update = "UPDATE files SET stamp = ?, info = json_set(info, '$.url', ?) WHERE url = ?"
        with self._database.transaction() as database:
            is_there = bool(database.execute(update, (stamp, new, old)).rowcount)
            if is_there and old != new:
                _delete(database, new)
                for table in _TABLES:
                    database.execute(f"UPDATE {table} SET url = ? WHERE url = ?", (new, old))
            return is_there

    def drop(self, urls: Collection[str]) -> None:
        """Delete files. It is much quicker than `erase`, and may leave traces in free pages."""
        with self._database.transaction() as database:
            for url in urls:
                _delete(database, url)

    def erase(self, urls: Collection[str]) -> None:
        """Forget files, and leave no trace of them in the store's file."""
        if local := [url for url in urls if url.startswith("file:")]:
            deletions = [(statement, [json.dumps(local)]) for statement in _ERASE]
            deletions.append(("DELETE FROM parsed", []))  # Any of them may tell of these files.
            self._database.erase(*deletions, (_DROP_DELETED_WORDS, ()))

    def erase_all(self) -> None:
        """Forget all files, and leave no trace of them."""
        deletions = (f"DELETE FROM {table}" for table in ("words", *_TABLES))
        self._database.erase_all(*deletions, _DROP_DELETED_WORDS)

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
        select = f"SELECT info FROM files WHERE {_AMONG} ORDER BY url"
        rows = self._database.rows(select, json.dumps(list(urls)))
        return [SourceInfo.model_validate_json(info) for (info,) in rows if info]

    def search(self, query: str, urls: Collection[str], limit: int) -> dict[str, tuple[float, int]]:
        """The best matches by words among `urls`, each with its score and its best stretch."""
        # Terms hold no quotation mark, so nothing in a query can be taken for FTS5's syntax.
        wanted = [_phrase(term) for term in dict.fromkeys(terms(query))][:_MOST_TERMS]
        found: dict[str, tuple[float, int]] = {}
        if not wanted:
            return found
        with (
            self._database.transaction() as database,
            closing(database.execute(_SEARCH, [" OR ".join(wanted)])) as rows,
        ):
            for url, score, stretch in rows:
                if url in urls:
                    found.setdefault(url, (score, stretch))
                if len(found) >= min(limit, len(urls)):
                    break
        return found

    def text(self, stretch: int) -> str:
        """A stretch as one line."""
        rows = self._database.rows("SELECT text FROM stretches WHERE id = ?", stretch)
        return " ".join(word for (text,) in rows for word in text.split())

    def stretches(self, url: str) -> dict[int, str]:
        """A file's stretches in their order, by their ids."""
        select = "SELECT id, text FROM stretches WHERE url = ? ORDER BY id"
        return dict(self._database.rows(select, url))

    def without_vectors(self, urls: Collection[str], model: str) -> list[tuple[str, str, str]]:
        """The address, stamp and title of each of these files that this model has not embedded."""
        select = f"""SELECT url, stamp, json_extract(info, '$.title') FROM files WHERE {_AMONG}
            AND problem IS NULL AND url NOT IN (SELECT url FROM vectors WHERE model = ?)"""
        return self._database.rows(select, json.dumps(list(urls)), model)

    def put_vectors(self, url: str, stamp: str, model: str, ids: list[int], vectors: bytes) -> None:
        """Keep the vectors of some stretches, unless their file has changed meanwhile."""
        insert = "REPLACE INTO vectors SELECT url, ?, ?, ? FROM files WHERE url = ? AND stamp = ?"
        self._database.rows(insert, model, json.dumps(ids), vectors, url, stamp)

    def vectors(self, urls: Collection[str], model: str) -> list[tuple[str, list[int], bytes]]:
        """What `put_vectors` was given for these files, by this model alone."""
        select = f"SELECT url, stretches, vectors FROM vectors WHERE {_AMONG} AND model = ?"
        rows = self._database.rows(select, json.dumps(list(urls)), model)
        return [(url, json.loads(ids), vectors) for url, ids, vectors in rows]

    def parsed(self, url: str, stamp: str) -> bytes:
        """What `put_parsed` was given for a bibliography in this state, or nothing."""
        select = "SELECT entries FROM parsed WHERE url = ? AND stamp = ?"
        return b"".join(entries for (entries,) in self._database.rows(select, url, stamp))

    def put_parsed(self, url: str, stamp: str, entries: bytes) -> None:
        """Keep a bibliography's entries."""
        with self._database.transaction() as database:
            database.execute("REPLACE INTO parsed VALUES (?, ?, ?)", (url, stamp, entries))

    def close(self) -> None:
        """Close the file."""
        self._database.close()


def _phrase(term: str) -> str:
    """Chinese and Japanese are indexed in pairs, which one character alone has to begin."""
    return f'"{term}"*' if re.fullmatch(f"[{CJK}]", term) else f'"{term}"'


def _delete(database: sqlite3.Connection, url: str) -> None:
    for statement in _ERASE:
        database.execute(statement, [json.dumps([url])])
