"""One entry of a bibliography, the same whichever format it came in."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from tools.records.source import Block, Document, SourceInfo
from tools.search.papers.markup import plain
from tools.search.papers.record import paper_hit

_NO_PAGE = "https://entry.invalid"
# The types of BibTeX, RIS and CSL, under the names that the scholarly services give them.
_TYPES = {
    "journal article": "article article-journal jour jfull ejour",
    "conference paper": "inproceedings conference paper-conference conf cpaper",
    "book chapter": "incollection inbook chapter chap echap",
    "book": "book collection ebook edbook",
    "thesis": "thesis phdthesis mastersthesis thes",
    "report": "report techreport rprt",
}


@dataclass
class Entry:
    """`details` are fields of a SourceInfo, and `attachments` are paths as they are written.

    LaTeX is slow to decode, so the abstract stays as written until it has to be indexed.
    """

    key: str
    details: dict[str, Any]
    abstract: str = ""
    attachments: list[str] = field(default_factory=list)
    url: str = ""
    is_latex: bool = False

    @property
    def surname(self) -> list[str]:
        """The last word of the first author's name, if there is an author."""
        return [name.split()[-1] for name in self.details.get("authors", ())[:1]]

    @property
    def name(self) -> str:
        """Its part of an address: the key, unless that is missing, a number or a link."""
        if re.fullmatch(r"(?=.*[^\W\d])\w[\w:.+-]{0,80}", self.key):
            return self.key
        word = re.findall(r"\w{4,}", self.details.get("title", ""))[:1]
        words = (*self.surname, str(self.details.get("year", "")), *word)
        return re.sub(r"\W", "", "".join(words)).lower()[:60] or "entry"

    def over(self, info: SourceInfo) -> SourceInfo:
        """What a file says of itself, with all that the entry knows in its place."""
        # These go with a field that the entry sets, and must not be left from the file.
        reset: dict[str, Any] = {"date": None} if "year" in self.details else {}
        reset |= {"organisations": []} if "authors" in self.details else {}
        return info.model_copy(update=reset | self.details)

    def document(self, url: str) -> Document:
        """The entry as a source, with its abstract for a text."""
        from tools.libraries.latex import decoded

        text = decoded(self.abstract) if self.is_latex else plain(self.abstract)
        info = self.over(SourceInfo(url=url, title=self.name, origin="local", read_as="abstract"))
        return Document(info, (Block(text or info.title),))


def tidied(entry: Entry, kind: str, issued: str) -> Entry:
    """An entry of this type and date, with its details as a scholarly service's would be."""
    types = [name for name, own in _TYPES.items() if kind.lower() in own.split()]
    title = entry.details.get("title", "")
    # A service's record must have a title and a page, which an entry may lack.
    draft = SourceInfo.model_validate(entry.details | {"url": _NO_PAGE, "title": title or "-"})
    if year := re.search(r"(?<!\d)\d{4}(?!\d)", issued):
        draft.year = int(year[0])
    with suppress(ValueError):  # Most have no day.
        draft.date = str(date.fromisoformat(issued[:10].replace("/", "-")))
    info = paper_hit("", draft.model_copy(update={"publication_types": types})).info
    info.kind = "paper" if types or info.doi or info.arxiv_id else "file"
    unknown = {"url", "read_as"} if title else {"url", "read_as", "title"}
    entry.details = info.model_dump(exclude_defaults=True, exclude=unknown)
    return entry


def people(names: Sequence[tuple[str, str]]) -> dict[str, list[str]]:
    """The fields for these given and family names. One without a given name is a body's."""
    return {
        "authors": [f"{given} {family}".strip() for given, family in names],
        "organisations": [family for given, family in names if not given],
    }
