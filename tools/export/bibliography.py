"""What BibTeX and RIS share: each cited source's kind of work, key, names and notes."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

from tools.export.plain import clean_line
from tools.export.tree import Document, lines_of, text_of
from tools.records.log import ResearchLog
from tools.records.source import Source
from utils.urls import site_of

Kind = Literal[
    "article",
    "conference",
    "chapter",
    "book",
    "thesis",
    "report",
    "preprint",
    "entry",
    "page",
    "file",
]

# In the services' publication types. The first that fits counts.
_KINDS: dict[Kind, str] = {
    "conference": r"proceedings ?article|conference(?: paper)?",
    "chapter": r"book ?(?:chapter|section|part)",
    "article": r"journal ?article",
    "book": r"(?:edited |reference )?book|monograph",
    "thesis": r"(?:academic )?dissertation|thesis",
    "report": r"(?:technical )?report",
}
_BODY = re.compile(
    r"\b(?:and|of|for|the|group|team|staff|committee|consortium|collaborat\w+|investigators"
    r"|contributors|organi[sz]ation|association|society|foundation|institutes?|university|council"
    r"|network|agency|project|news|inc|ltd|llc|gmbh|others)\b|[^\w\s.,'’‐-]|\d",
    re.IGNORECASE,
)
_SUFFIX = re.compile(r",? (Jr\.?|Sr\.?|II|III|IV)$")
_SMALL_WORDS = {"a", "an", "the", "on", "of", "in", "to"}


@dataclass(frozen=True)
class Name:
    """An organisation, or a name that cannot be parted, has only `family`."""

    family: str
    given: str = ""
    suffix: str = ""


@dataclass(frozen=True)
class Work:
    """A cited source. `notes` say what the report made of it."""

    source: Source
    key: str
    kind: Kind
    title: str
    authors: list[Name]
    venue: str
    notes: list[str]


def works_of(log: ResearchLog, document: Document) -> list[Work]:
    """The sources of the report's references, under keys that differ."""
    works: dict[str, Work] = {}
    for source in document.cited:
        authors = [_name(name) for name in map(clean_line, source.authors) if name]
        key = _key(source, authors)
        key = f"{key}-{source.n}" if key in works else key
        kind = _kind(source)
        title = clean_line(source.title) or clean_line(source.url)
        venue = clean_line(source.venue or (site_of(source.url) if kind == "page" else ""))
        works[key] = Work(source, key, kind, title, authors, venue, _notes(log, document, source))
    return list(works.values())


def notes_on_run(log: ResearchLog, document: Document) -> list[str]:
    """Why the run stopped, and its limitations."""
    stop = clean_line(log.stop_reason)
    lines = (line for block in document.part("limitations") for line in lines_of(block))
    limits = [f"Limitation of the report: {text}" for text in map(text_of, lines) if text != stop]
    return [f"Why the research stopped: {stop}", *limits]


def _notes(log: ResearchLog, document: Document, source: Source) -> list[str]:
    notes = [f"Cited as [{source.n}] in “{document.title}” ({log.id})."]
    if source.origin == "local":
        notes.append(f"Own file: {source.url}.")
    if source.read_as != "full":
        notes.append(f"Only the {source.read_as} was read.")
    for finding in log.key_findings:
        if source.n in finding.sources:
            rating = f"Confidence: {finding.confidence} ({finding.basis})."
            notes.append(f"Key finding: {finding.text} {rating}")
    return [clean_line(note) for note in notes]


def _kind(source: Source) -> Kind:
    if source.preprint:
        return "preprint"
    if source.kind == "paper":
        for kind, pattern in _KINDS.items():
            if any(re.fullmatch(pattern, name.lower()) for name in source.publication_types):
                return kind
        if source.venue:
            return "article"
    if source.origin == "local":
        return "file"
    return "entry" if source.kind == "encyclopedia" else "page"


def _name(text: str) -> Name:
    suffix = found[1] if (found := _SUFFIX.search(text)) else ""
    name = _SUFFIX.sub("", text)
    words = name.split()
    if _BODY.search(name) or name.count(",") > 1 or len(words) > 5:
        return Name(text)
    if "," in name:
        family, _, given = (part.strip() for part in name.partition(","))
    else:
        # A particle such as "van" opens the family name.
        start = next((n for n, word in enumerate(words) if n and word.islower()), len(words) - 1)
        family, given = " ".join(words[start:]), " ".join(words[:start])
    return Name(family, given, suffix) if family and given else Name(text)


def _key(source: Source, authors: list[Name]) -> str:
    """Such as "smith2021statins": the same in every report that cites the work."""
    who = _ascii_words(authors[0].family if authors else "")[:3]
    what = [w for w in _ascii_words(source.title) if w.isalpha() and w not in _SMALL_WORDS]
    year = str(abs(source.year)) if source.year else ""
    if who:
        return "".join([*who, year, *what[:1]])[:48]
    return ("".join(what[:3])[:44] or "source") + year


def _ascii_words(text: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", text.casefold()).encode("ascii", "ignore").decode()
    return re.findall(r"[a-z0-9]+", letters.lower())
