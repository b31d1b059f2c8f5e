"""A report as a small typed tree. Every string in it is plain text, fit for XML."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from tools.records.claim import Citation, Confidence
from tools.records.frame import Frame
from tools.records.source import Source

Rating = Confidence | Literal["unconfirmed"]


@dataclass(frozen=True)
class Run:
    """Text in one style. `url` is safe to link to, and `claim` is an index into the log's claims.

    `rating` is set on a finding's confidence, and on the note after an unconfirmed sentence.
    """

    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False
    url: str | None = None
    rating: Rating | None = None
    claim: int | None = None


@dataclass(frozen=True)
class Mark:
    """A citation mark such as "[2] (p. 7)", with its claim's quotes from that source.

    A mark that only names a source, as in the table of papers, has no claim and no quotes.
    """

    text: str
    source: Source
    citations: tuple[Citation, ...] = ()
    claim: int | None = None


Inline = Run | Mark
Line = tuple[Inline, ...]


@dataclass(frozen=True)
class Heading:
    """Level 1 opens a part of the report, and level 2 a section of it."""

    level: int
    text: str


@dataclass(frozen=True)
class Paragraph:
    """Running text."""

    line: Line


@dataclass(frozen=True)
class Bullets:
    """A list."""

    items: tuple[Line, ...]


@dataclass(frozen=True)
class Table:
    """Every row has as many cells as the header."""

    header: tuple[Line, ...]
    rows: tuple[tuple[Line, ...], ...]


@dataclass(frozen=True)
class References:
    """The cited sources, each with its entry less the leading mark."""

    entries: tuple[tuple[Source, Line], ...]


Block = Heading | Paragraph | Bullets | Table | References


@dataclass(frozen=True)
class Document:
    """A whole report. `footer` has the lines on the run that stand under it."""

    title: str
    language: str
    frame: Frame
    blocks: tuple[Block, ...]
    footer: tuple[Line, ...]

    def part(self, heading: str) -> list[Block]:
        """What stands under one of the frame's headings. Empty if the report has no such part."""
        inside, found = False, []
        for block in self.blocks:
            if isinstance(block, Heading) and block.level == 1:
                inside = block.text == heading
            elif inside:
                found.append(block)
        return found

    @property
    def cited(self) -> list[Source]:
        """The sources in the list of references."""
        lists = (block for block in self.blocks if isinstance(block, References))
        return [source for block in lists for source, _ in block.entries]


def text_of(line: Sequence[Inline]) -> str:
    """A line without its styles."""
    return "".join(inline.text for inline in line)


def lines_of(block: Block) -> list[Line]:
    """All lines of a block in reading order. A heading has none."""
    match block:
        case Paragraph():
            return [block.line]
        case Bullets():
            return list(block.items)
        case Table():
            return [cell for row in (block.header, *block.rows) for cell in row]
        case References():
            return [line for _, line in block.entries]
    return []
