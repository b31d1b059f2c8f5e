"""One entry of a bibliography, the same whichever format it came in."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from tools.records.source import Block, Document, SourceInfo
from tools.search.papers.markup import plain
from tools.search.papers.record import paper_hit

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
    """`details` are fields of a SourceInfo. `place` is what an error calls it, such as "line 4".

    Markup is slow to decode, so the abstract stays as written until it has to be indexed.
    """

    place: str
    key: str
    type: str
    date: str
    details: dict[str, Any]
    abstract: str = ""
    attachments: Sequence[str] = ()
    decode: Callable[[str], str] = field(default=plain, repr=False)

    def __post_init__(self) -> None:
        if year := re.search(r"(?<!\d)\d{4}(?!\d)", self.date):
            day = re.match(r"(\d{4})[-/](\d\d)[-/](\d\d)", self.date)
            self.details |= {"year": int(year[0]), "date": day and "-".join(day.groups())}
        types = [name for name, own in _TYPES.items() if self.type.lower() in own.split()]
        self.details["publication_types"] = types
        # Tidied as a service's record is. That asks for a title and a page, which it may lack.
        title = self.details.get("title")
        draft = self.details | {"url": "https://entry.invalid", "title": title or "-"}
        info = paper_hit("", SourceInfo.model_validate(draft)).info
        self.details = info.model_dump(exclude_defaults=True, exclude={"url", "read_as"})
        self.details |= {} if types or info.doi or info.arxiv_id else {"kind": "file"}
        if not title:
            del self.details["title"]
        # The key becomes part of an address, so one that is a number or a link is made anew.
        if not re.fullmatch(r"(?=.*[^\W\d])\w[\w:.+-]{0,80}", self.key):
            words = (*self.surname, info.year or "", *re.findall(r"\w{4,}", title or "")[:1])
            self.key = re.sub(r"\W", "", "".join(map(str, words))).lower()[:60] or "entry"

    @property
    def surname(self) -> list[str]:
        """The last word of the first author's name, if there is an author."""
        return [name.split()[-1] for name in self.details.get("authors", ())[:1]]

    def over(self, info: SourceInfo) -> SourceInfo:
        """What a file says of itself, with all that the entry knows in its place."""
        # These go with a field that the entry sets, and must not be left from the file.
        reset: dict[str, Any] = {"date": None} if "year" in self.details else {}
        reset |= {"organisations": []} if "authors" in self.details else {}
        return info.model_copy(update=reset | self.details)

    def document(self, url: str) -> Document:
        """The entry as a source, with its abstract for a text."""
        info = self.over(SourceInfo(url=url, title=self.key, origin="local", read_as="abstract"))
        return Document(info, (Block(self.decode(self.abstract) or info.title),))


def people(names: Sequence[tuple[str, str]]) -> dict[str, list[str]]:
    """The fields for these given and family names. One without a given name is a body's."""
    return {
        "authors": [f"{given} {family}".strip() for given, family in names],
        "organisations": [family for given, family in names if not given],
    }
