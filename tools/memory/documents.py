"""The documents that were read, kept in SQLite by the hash of their content."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from pydantic import TypeAdapter

from tools.memory.database import Database
from tools.records.source import Block, Document, SourceInfo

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
_BLOCKS = TypeAdapter(tuple[Block, ...])


@dataclass(frozen=True)
class Reading:
    """An address that a document was found at, and when it was last read there."""

    url: str
    read_at: datetime


class DocumentStore:
    """Opens on first use. Safe across threads and processes. Every failure is a StoreError."""

    def __init__(self, path: Path) -> None:
        self._database = Database(path, DOCUMENTS_FORMAT, _SCHEMA)

    def put(self, document: Document) -> None:
        """Keep a document. The same text from another address adds only that address."""
        key, info = document.content_hash, document.info
        with self._database.transaction() as database:
            database.execute(
                "INSERT INTO documents VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                (key, _BLOCKS.dump_json(document.blocks).decode(), document.truncated),
            )
            database.execute(
                "INSERT INTO readings VALUES (?, ?, ?, ?) "
                "ON CONFLICT DO UPDATE SET info = excluded.info, read_at = excluded.read_at",
                (key, info.url, info.model_dump_json(), datetime.now(UTC).isoformat()),
            )

    def get(self, content_hash: str) -> Document | None:
        """The document with this hash, under the address that it was first read at."""
        with self._database.transaction() as database:
            row = database.execute(
                "SELECT info, blocks, truncated FROM documents JOIN readings USING (content_hash) "
                "WHERE content_hash = ? ORDER BY readings.rowid",
                (content_hash,),
            ).fetchone()
            if row is None:
                return None
            info = SourceInfo.model_validate_json(row[0])
            return Document(info, _BLOCKS.validate_json(row[1]), bool(row[2]))

    def readings(self, content_hash: str) -> list[Reading]:
        """Where and when the document with this hash was read."""
        with self._database.transaction() as database:
            rows = database.execute(
                "SELECT url, read_at FROM readings WHERE content_hash = ? ORDER BY rowid",
                (content_hash,),
            )
            return [Reading(url, datetime.fromisoformat(read_at)) for url, read_at in rows]

    def count(self) -> int:
        """How many documents there are."""
        with self._database.transaction() as database:
            return int(database.execute("SELECT count(*) FROM documents").fetchone()[0])

    def check_writable(self) -> None:
        """Raise StoreError if `put` would, without changing what is kept."""
        self._database.check_writable()

    def close(self) -> None:
        """Close the file. A later call opens it again."""
        self._database.close()
