"""The documents that were read, kept in SQLite by the hash of their content."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from pydantic import TypeAdapter

from tools.memory.recollection import Remembered
from tools.records.source import READER, Block, Document, SourceInfo
from utils.database import Database
from utils.urls import canonical_url, site_of

DOCUMENTS_FILE = "documents.sqlite3"
DOCUMENTS_FORMAT = 1
_SCHEMA = """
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
"""
_LATEST = """
SELECT content_hash, url FROM readings WHERE url IN (SELECT value FROM json_each(?))
AND iif(? IS NULL, json_extract(info, '$.origin') = 'public', content_hash = ?)
ORDER BY read_at DESC LIMIT 1
"""
_OUTDATED = """
DELETE FROM readings WHERE url IN (SELECT value FROM json_each(?)) AND content_hash != ?
AND json_extract(info, '$.read_as') = coalesce(?, json_extract(info, '$.read_as'))
AND json_extract(info, '$.origin') = 'public' RETURNING content_hash
"""
_UNREAD = """
DELETE FROM documents WHERE content_hash IN (SELECT value FROM json_each(?))
AND content_hash NOT IN (SELECT content_hash FROM readings) RETURNING content_hash
"""
_BLOCKS = TypeAdapter(tuple[Block, ...])
_canonical = lru_cache(maxsize=50_000)(canonical_url)


@dataclass(frozen=True)
class Held:
    """An address that a document was read at."""

    url: str
    content_hash: str
    is_local: bool


class DocumentStore:
    """Opens on first use. Safe across threads and processes. Every failure is a StoreError."""

    def __init__(self, path: Path) -> None:
        self._database = Database(path, DOCUMENTS_FORMAT, _SCHEMA)

    def put(self, document: Document) -> None:
        """Keep a document. The same text from another address adds only that address."""
        key, info = document.content_hash, document.info
        # Beside the fields, where an older Footnote overlooks them, as it would not a new column.
        details = json.dumps(
            info.model_dump() | {"conditions": document.conditions, "reader": READER}
        )
        with self._database.transaction() as database:
            database.execute(
                "INSERT INTO documents VALUES (?, ?, ?) "
                "ON CONFLICT DO UPDATE "
                "SET blocks = excluded.blocks, truncated = excluded.truncated",
                (
                    key,
                    _BLOCKS.dump_json(document.blocks, exclude_defaults=True).decode(),
                    document.truncated,
                ),
            )
            database.execute(
                "INSERT INTO readings VALUES (?, ?, ?, ?) "
                "ON CONFLICT DO UPDATE SET info = excluded.info, read_at = excluded.read_at",
                (key, info.url, details, datetime.now(UTC).isoformat()),
            )

    def get(self, content_hash: str) -> Document | None:
        """The document with this hash, under the first public address that it was read at."""
        readings = self._database.rows(
            "SELECT url FROM readings WHERE content_hash = ? "
            "ORDER BY json_extract(info, '$.origin') = 'local', rowid",
            content_hash,
        )
        found = self._read(content_hash, readings[0][0]) if readings else None
        return found.document if found else None

    def latest_at(self, url: str, content_hash: str | None = None) -> Remembered | None:
        """The last reading at any spelling of an address: of one document, or else a public one."""
        if content_hash is None:
            spellings = self._spellings(url)
        else:
            select = "SELECT url FROM readings WHERE content_hash = ?"
            near = self._database.rows(select, content_hash)
            spellings = [each for (each,) in near if _canonical(each) == _canonical(url)]
        if content_hash is not None and url in spellings:
            spellings = [url]
        latest = self._database.rows(_LATEST, json.dumps(spellings), content_hash, content_hash)
        return self._read(*latest[0]) if latest else None

    def drop_outdated(self, url: str, current: Document | None) -> set[str]:
        """Remove what was read at a public address, except `current`. Returns what is now gone.

        An abstract and the full text do not outdate each other.
        """
        if not (spellings := self._spellings(url)):
            return set()
        key, read_as = (current.content_hash, current.info.read_as) if current else ("", None)
        with self._database.transaction() as database:
            unread = database.execute(_OUTDATED, (json.dumps(spellings), key, read_as)).fetchall()
            rows = database.execute(_UNREAD, [json.dumps([each for (each,) in unread])])
            return {each for (each,) in rows.fetchall()}

    def held(self) -> list[Held]:
        """Every reading."""
        select = "SELECT url, content_hash, json_extract(info, '$.origin') FROM readings"
        return [Held(url, key, kind == "local") for url, key, kind in self._database.rows(select)]

    def hashes_at(self, url: str) -> list[str]:
        """The documents that were read at exactly this address."""
        select = "SELECT content_hash FROM readings WHERE url = ?"
        return [key for (key,) in self._database.rows(select, url)]

    def among(self, hashes: Collection[str]) -> set[str]:
        """Those of these documents that are kept."""
        select = (
            "SELECT content_hash FROM documents "
            "WHERE content_hash IN (SELECT value FROM json_each(?))"
        )
        return {key for (key,) in self._database.rows(select, json.dumps([*hashes]))}

    def count(self) -> int:
        """How many documents there are."""
        return sum(n for (n,) in self._database.rows("SELECT count(*) FROM documents"))

    def erase(self, hashes: Collection[str]) -> None:
        """Remove documents with all their readings, and leave no trace in the file."""
        delete = "DELETE FROM documents WHERE content_hash IN (SELECT value FROM json_each(?))"
        self._database.erase((delete, [json.dumps([*hashes])]))

    def erase_all(self) -> None:
        """Remove everything, and leave no trace in the file."""
        self._database.erase_all("DELETE FROM documents")

    def size(self) -> int:
        """The bytes that it takes on disk."""
        return self._database.size()

    def check_writable(self) -> None:
        """Raise StoreError if `put` would, without changing what is kept."""
        self._database.check_writable()

    def close(self) -> None:
        """Close the file. A later call opens it again."""
        self._database.close()

    def _spellings(self, url: str) -> list[str]:
        # A column of canonical addresses would be a new format, and lock older Footnotes out.
        select = "SELECT DISTINCT url FROM readings WHERE instr(lower(url), lower(?))"
        near = self._database.rows(select, site_of(url))
        return [each for (each,) in near if _canonical(each) == _canonical(url)]

    def _read(self, content_hash: str, url: str) -> Remembered | None:
        with self._database.transaction() as database:
            row = database.execute(
                "SELECT info, blocks, truncated, read_at FROM documents "
                "JOIN readings USING (content_hash) WHERE content_hash = ? AND url = ?",
                (content_hash, url),
            ).fetchone()
            if row is None:
                return None
            info = SourceInfo.model_validate_json(row[0])
            details = json.loads(row[0])
            is_outdated = details.get("reader") != READER
            # A site that said "not modified" would keep an older reader's text alive.
            conditions = () if is_outdated else tuple(map(tuple, details.get("conditions", ())))
            document = Document(info, _BLOCKS.validate_json(row[1]), bool(row[2]), conditions)
            return Remembered(document, datetime.fromisoformat(row[3]), is_outdated)
