"""The papers that the scholarly stand-ins serve, and a BM25 index of them."""

import hashlib
import json
import re
import sqlite3
import threading
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from scripts.stack.index import COMMON_WORDS, TITLE_WEIGHT
from scripts.stack.layout import StackError

TITLE_WORDS = 14
TEXT = "title abstract"
EVERY_COLUMN = "title abstract mesh authors"


@dataclass(frozen=True)
class Paper:
    """A record. To hold it, PubMed and Europe PMC need a PMID, arXiv its id, Crossref a DOI.

    `abstract` has a label, which may be empty, and a text for each part. `references` are ids of
    other papers, of any kind.
    """

    title: str
    abstract: tuple[tuple[str, str], ...] = ()
    year: int | None = None
    pmid: str | None = None
    pmcid: str | None = None
    doi: str | None = None
    arxiv_id: str | None = None
    pdf_url: str | None = None
    authors: tuple[str, ...] = ("A. Placeholder", "B. Placeholder")
    venue: str = "Placeholder Journal"
    # Its subject, as Semantic Scholar, OpenAlex and arXiv name it.
    field: str = "Medicine"
    field_id: int = 27
    category: str = "q-bio.QM"
    mesh: tuple[str, ...] = ()
    citation_count: int = 0
    references: tuple[str, ...] = ()
    retracted: bool = False

    @property
    def text(self) -> str:
        """The abstract as services without labelled parts give it."""
        return "\n\n".join(f"{label}\n{text}".strip() for label, text in self.abstract)

    @property
    def sha(self) -> str:
        """Its id at Semantic Scholar."""
        identity = (self.title, self.pmid, self.doi, self.arxiv_id)
        return hashlib.sha256(repr(identity).encode()).hexdigest()[:40]

    @property
    def number(self) -> int:
        """Its number in Semantic Scholar's corpus, and at OpenAlex."""
        return int(self.sha[:8], 16)

    @property
    def is_preprint(self) -> bool:
        """Whether arXiv alone has published it."""
        return bool(self.arxiv_id and not self.doi and not self.pmid)


class Shelf:
    """Finds papers by id and by words. Safe across threads."""

    def __init__(self, papers: Iterable[Paper]) -> None:
        self.papers = list(papers)
        self._places = {
            name.lower(): place
            for place, p in enumerate(self.papers)
            for name in (p.pmid, p.pmcid, p.doi, p.arxiv_id, p.sha, f"W{p.number}")
            if name
        }
        self._lock = threading.Lock()
        self._index = sqlite3.connect(":memory:", check_same_thread=False)
        columns = EVERY_COLUMN.replace(" ", ", ")
        self._index.execute(
            f"CREATE VIRTUAL TABLE papers USING fts5({columns}, tokenize='porter unicode61')"
        )
        self._index.executemany(
            "INSERT INTO papers VALUES (?, ?, ?, ?)",
            [(p.title, p.text, "; ".join(p.mesh), "; ".join(p.authors)) for p in self.papers],
        )

    def find(self, name: str) -> Paper | None:
        """Return the paper with this PMID, PMC id, DOI, arXiv id or a service's own id."""
        place = self._places.get(name.lower())
        return None if place is None else self.papers[place]

    def retract(self, name: str) -> None:
        """Mark the paper with this id as retracted."""
        place = self._places[name.lower()]
        self.papers[place] = replace(self.papers[place], retracted=True)

    def references(self, paper: Paper) -> list[Paper]:
        """Return the papers that this one cites."""
        return [cited for cited in map(self.find, paper.references) if cited]

    def citations(self, paper: Paper) -> list[Paper]:
        """Return the papers that cite this one."""
        return [other for other in self.papers if paper in self.references(other)]

    def with_phrase(self, phrase: str, columns: str = EVERY_COLUMN) -> list[Paper]:
        """Return the papers that hold these words in a row. A last `*` allows any ending."""
        words = " ".join(words_of(phrase))
        return self._match(f'"{words}"{"*" if phrase.endswith("*") else ""}', columns)

    def with_any(self, text: str, columns: str = EVERY_COLUMN) -> list[Paper]:
        """Return the papers that hold any word of the text, best first."""
        words = (word for word in words_of(text) if not COMMON_WORDS.fullmatch(word))
        return self._match(" OR ".join(f'"{word}"' for word in words) or '""', columns)

    def _match(self, expression: str, columns: str) -> list[Paper]:
        with self._lock:
            rows = self._index.execute(
                "SELECT rowid FROM papers WHERE papers MATCH ? AND rank MATCH ? ORDER BY rank",
                (f"{{{columns}}} : ({expression})", f"bm25({TITLE_WEIGHT})"),
            ).fetchall()
        return [self.papers[rowid - 1] for (rowid,) in rows]


def words_of(text: str) -> list[str]:
    """Return the words of a text in lower case."""
    return re.findall(r"[^\W_]+", text.lower())


def in_years(papers: Iterable[Paper], first: str, last: str) -> list[Paper]:
    """Return the papers from one date's year to another's. A bound without a year is open."""
    low, high = (re.match(r"\d{4}", bound) for bound in (first, last))
    years = range(int(low[0]) if low else 0, int(high[0]) + 1 if high else 10_000)
    return [paper for paper in papers if paper.year in years]


def read_pubmedqa(file: Path) -> list[Paper]:
    """Return PubMedQA's abstracts as papers."""
    try:
        with file.open(encoding="utf-8") as lines:
            return [_paper(json.loads(line)) for line in lines if line.strip()]
    except OSError as error:
        raise StackError(f"Cannot read {file}: {error.strerror}") from error
    except (ValueError, LookupError, TypeError) as error:
        raise StackError(f"{file} is not PubMedQA in JSON Lines: {error!r}") from error


def _paper(row: dict[str, Any]) -> Paper:
    parts = [(part["label"], part["text"]) for part in row["sections"]]
    # The real title is the question itself, which would make finding the paper trivial.
    opening = re.split(r"(?<=[a-z)]{2}[.?])\s+(?=[A-Z])", parts[0][1])[0].split()
    return Paper(
        title=" ".join(opening[:TITLE_WORDS]).rstrip(".,;:"),
        abstract=(*parts, ("CONCLUSIONS", row["conclusion"])),
        year=int(row["year"]) if row.get("year") else None,
        pmid=str(row["pmid"]),
        doi=f"10.5555/placeholder.{row['pmid']}",  # Crossref keeps this prefix for tests.
        mesh=tuple(row.get("mesh") or ()),
    )
