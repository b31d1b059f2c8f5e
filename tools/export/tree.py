"""A report as the formats draw it, with its claims and sources filled in.

Every string in it is plain text, fit for XML.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from tools.records.claim import Citation, Confidence
from tools.records.frame import Frame
from tools.records.report import Role
from tools.records.source import Source

Rating = Confidence | Literal["unconfirmed"]
DOUBTS: tuple[Role, ...] = ("limitations", "caveats")


@dataclass(frozen=True)
class Run:
    """Text in one style. `url` is safe to link to, and `claim` is an index into the log's claims.

    `rating` is set on the note after an unconfirmed sentence, and with its `basis` on a finding's
    confidence.
    """

    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False
    url: str | None = None
    rating: Rating | None = None
    basis: str = ""
    claim: int | None = None
    raised: bool = False


@dataclass(frozen=True)
class Mark:
    """A citation mark such as "[2] (p. 7)", with its claim's quotes from that source.

    A mark that only names a source, as in the table of papers, has no claim and no quotes.
    In a style, it may be the number of a `note`, and stand for further sources, `also`.
    """

    text: str
    source: Source
    citations: tuple[Citation, ...] = ()
    claim: int | None = None
    italic: bool = False
    raised: bool = False
    note: "Line" = ()
    also: tuple["Mark", ...] = ()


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
class Items:
    """A list. With a `start`, its items are steps that are numbered from there."""

    items: tuple[Line, ...]
    start: int | None = None


@dataclass(frozen=True)
class Code:
    """Lines whose breaks and indentation matter."""

    text: str


@dataclass(frozen=True)
class Table:
    """Every row has as many cells as the header."""

    header: tuple[Line, ...]
    rows: tuple[tuple[Line, ...], ...]


@dataclass(frozen=True)
class References:
    """The cited sources, each between its label and its entry. A label, as "[1]", may be empty."""

    entries: tuple[tuple[str, Source, Line], ...] = ()


@dataclass(frozen=True)
class Bar:
    """A figure with its sources. Places are shares of the axis, and a range's far part is faint."""

    name: str
    figure: str
    start: float
    solid_start: float
    solid_end: float
    end: float
    zero: float


@dataclass(frozen=True)
class Chart:
    """Bars for one column of the table before it. `note` says what is left out."""

    title: str
    bars: tuple[Bar, ...]
    note: str

    @property
    def alt(self) -> str:
        """The chart for those who cannot see it."""
        return f"Bar chart: {self.title}. " + "; ".join(f"{b.name}: {b.figure}" for b in self.bars)


Block = Heading | Paragraph | Items | Code | Table | Chart | References


@dataclass(frozen=True)
class Section:
    """The blocks under a heading, which may be empty."""

    role: Role
    heading: str
    blocks: tuple[Block, ...]


@dataclass(frozen=True)
class Document:
    """A whole report. `footer` has the lines on the run that stand under it.

    `names` are what a style calls each source, where that is not its number in the log.
    """

    title: str
    language: str
    frame: Frame
    sections: tuple[Section, ...]
    footer: tuple[Line, ...]
    names: Mapping[int, str] = field(default_factory=dict)
    is_styled: bool = False
    is_clean: bool = False

    @property
    def blocks(self) -> list[Block]:
        """The headings and what stands under them, in reading order."""
        found: list[Block] = []
        has_parts = any(each.role == "analysis" and each.heading for each in self.sections)
        for section in self.sections:
            if section.heading:
                found.append(Heading(1 + (has_parts and section.role == "theme"), section.heading))
            found += section.blocks
        return found

    @property
    def is_table(self) -> bool:
        """Whether this is an evidence table, and no report."""
        return bool(self.part("evidence"))

    def part(self, *roles: Role) -> list[Block]:
        """What the sections with these roles hold. Empty if the report has none."""
        return [block for each in self.sections if each.role in roles for block in each.blocks]

    @property
    def cited(self) -> dict[int, Line]:
        """The entry of each source in the list of references, by its number."""
        lists = (block for block in self.blocks if isinstance(block, References))
        return {source.n: line for block in lists for _, source, line in block.entries}

    @property
    def notes(self) -> list[Mark]:
        """The marks that have a note, in reading order."""
        inlines = (inline for block in self.blocks for line in lines_of(block) for inline in line)
        return [inline for inline in inlines if isinstance(inline, Mark) and inline.note]

    def name_of(self, source: int) -> str:
        """What stands for a source outside the running text, such as "[2]"."""
        return self.names.get(source, f"[{source}]")


def marks_in(line: Iterable[Inline]) -> list[Mark]:
    """A mark for each source that a line cites, shown or not."""
    return [each for mark in line if isinstance(mark, Mark) for each in (mark, *mark.also)]


def with_lines(block: Block, change: Callable[[Line], Line]) -> Block:
    """A paragraph, list or table with each of its lines changed, in reading order."""
    match block:
        case Paragraph():
            return Paragraph(change(block.line))
        case Items():
            return Items(tuple(map(change, block.items)), block.start)
        case Table():
            header, *rows = (tuple(map(change, row)) for row in (block.header, *block.rows))
            return Table(header, tuple(rows))
    return block


def text_of(line: Sequence[Inline]) -> str:
    """A line without its styles."""
    return "".join(inline.text for inline in line)


def lines_of(block: Block) -> list[Line]:
    """All lines of a block in reading order. A heading has none."""
    match block:
        case Paragraph():
            return [block.line]
        case Items():
            return list(block.items)
        case Code():
            return [(Run(text, code=True),) for text in block.text.split("\n")]
        case Table():
            return [cell for row in (block.header, *block.rows) for cell in row]
        case References():
            return [line for *_, line in block.entries]
    return []
