"""A plain BM25 search engine over the closed web, on SQLite FTS5.

Unlike a real engine, it has no link analysis, spam filter, paging or query syntax.
"""

import hashlib
import os
import re
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from scripts.stack.page import read_page
from scripts.stack.sites import Site

HITS = 20
TITLE_WEIGHT = 4
SNIPPET_WORDS = 32
SCHEMA = (
    "CREATE VIRTUAL TABLE pages USING "
    "fts5(title, text, address UNINDEXED, path UNINDEXED, tokenize='porter unicode61')"
)
# Web engines ignore such words. Here they would also fill the snippets, and cost most of the time.
COMMON_WORDS = re.compile(
    "an?|and|are|as|at|be|by|did|do|does|for|from|how|i|in|is|it|of|on|or|s|that|the|to|was|"
    "were|what|when|where|which|who|why|with"
)


@dataclass(frozen=True)
class Hit:
    """One search result."""

    address: str
    path: str
    title: str
    snippet: str


def build(sites: Mapping[str, Site], folder: Path) -> Path:
    """Index the sites, unless `folder` has an index of the same pages, and return its file."""
    pages = [(address, site, path) for address, site in sites.items() for path in site.pages()]
    digest = hashlib.sha256(SCHEMA.encode())
    for address, site, path in pages:
        digest.update(f"{address}/{path.relative_to(site.folder)}".encode() + path.read_bytes())
    file = folder / f"{digest.hexdigest()[:16]}.sqlite"
    if file.exists():
        return file
    folder.mkdir(parents=True, exist_ok=True)
    draft = file.with_suffix(f".{os.getpid()}.draft")
    with closing(sqlite3.connect(draft)) as database, database:
        database.execute(SCHEMA)
        for address, site, path in pages:
            page = read_page(path.read_bytes())
            link = quote(path.relative_to(site.folder).as_posix())
            row = (page.title or path.stem, page.text, address, link)
            database.execute("INSERT INTO pages VALUES (?, ?, ?, ?)", row)
        database.execute("INSERT INTO pages(pages) VALUES ('optimize')")
    return draft.replace(file)


def search(file: Path, query: str) -> list[Hit]:
    """Return the best pages that hold any word of the query."""
    words = list(dict.fromkeys(re.findall(r"[^\W_]+", query.lower())))
    words = [word for word in words if not COMMON_WORDS.fullmatch(word)] or words
    if not words:
        return []
    with closing(sqlite3.connect(file)) as database:
        rows = database.execute(
            "SELECT address, path, title, snippet(pages, 1, '', '', ' ... ', ?) FROM pages "
            "WHERE pages MATCH ? AND rank MATCH ? ORDER BY rank LIMIT ?",
            (SNIPPET_WORDS, " OR ".join(f'"{w}"' for w in words), f"bm25({TITLE_WEIGHT}, 1)", HITS),
        ).fetchall()
    return [
        Hit(address, path, title, " ".join(text.split())) for address, path, title, text in rows
    ]
