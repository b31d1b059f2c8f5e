"""What the index holds of a document or a report."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from tools.records.source import Document, Passage

# So many passages of each document are embedded for the index alone, so that it can be found.
_OPENING_PASSAGES = 2

EntryKind = Literal["source", "report"]


@dataclass(frozen=True)
class Entry:
    """One indexed text. Only the kind "source" may ever count as evidence."""

    id: str
    kind: EntryKind
    text: str
    fields: Mapping[str, str | int]

    @property
    def content_hash(self) -> str:
        """The document that it is from. Empty for a report."""
        return str(self.fields.get("content_hash", ""))


@dataclass(frozen=True)
class Candidate:
    """An entry without its vector. Unless `required`, it is not worth embedding for the index."""

    entry: Entry
    embedded_as: str
    required: bool


def of_document(document: Document, passages: Sequence[Passage], remote: bool) -> list[Candidate]:
    """A document's passages. A `remote` index gets none of the user's own files."""
    if remote and document.info.origin == "local":
        return []
    prose_first = sorted(passages, key=lambda passage: passage.kind == "code")
    opening = len(passages) if document.info.read_as == "abstract" else _OPENING_PASSAGES
    return [
        Candidate(_entry(document, passage), passage.with_context, rank < opening)
        for rank, passage in enumerate(prose_first)
    ]


def of_report(run_id: str, topic: str, sections: Sequence[str], remote: bool) -> list[Candidate]:
    """A report's sections. They may quote the user's files, so a `remote` index gets the topic."""
    fields = {"run_id": run_id, "topic": topic}
    return [
        Candidate(
            Entry(f"report:{run_id}:{n}", "report", text, {**fields, "position": n}),
            topic if remote else f"{topic}\n{text}",
            required=True,
        )
        for n, text in enumerate([topic] if remote else sections)
        if text.strip()
    ]


def with_context(entry: Entry) -> str:
    """A passage's text under its title and headings."""
    title, headings = (str(entry.fields.get(key, "")) for key in ("title", "headings"))
    return Passage("", title, entry.text, tuple(headings.split(" > "))).with_context


def _entry(document: Document, passage: Passage) -> Entry:
    """The id comes from the text, since positions shift when the passage size is changed."""
    info = document.info
    fields: dict[str, str | int | None] = {
        "content_hash": document.content_hash,
        "url": passage.url,
        "title": passage.title,
        "headings": " > ".join(passage.headings),
        "position": passage.position,
        "page": passage.page,
        "origin": passage.origin,
        "source_kind": info.kind,
        "authors": "; ".join(info.authors),
        "year": info.year,
        "venue": info.venue,
        "doi": info.doi,
        "pmid": info.pmid,
        "arxiv_id": info.arxiv_id,
        "pdf_url": info.pdf_url,
        "citation_count": info.citation_count,
        "read_as": info.read_as,
        "retracted": info.retracted,
    }
    digest = hashlib.sha256(passage.text.encode(errors="replace")).hexdigest()
    known = {key: value for key, value in fields.items() if value is not None and value != ""}
    return Entry(f"{document.content_hash[:32]}:{digest[:16]}", "source", passage.text, known)
