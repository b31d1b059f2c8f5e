"""A report as a tree. The log stores it, and Markdown, the page and every export are drawn from it.

All strings are plain text. Claims and sources belong to the log, and go by their place in it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from tools.records.claim import Claim, Confidence

Role = Literal[
    "notice",
    "changes",
    "summary",
    "findings",
    "comparison",
    "evidence",  # An evidence table: a row for each thing, and a column for each question.
    "analysis",
    "theme",
    "related",
    "disagreements",
    "verdict",
    "papers",
    "limitations",
    "caveats",  # Limitations that an edit has worded. Code then draws up none.
    "references",
    "methods",
    "other",
]


class Node(BaseModel):
    """Any part of the tree."""

    model_config = ConfigDict(frozen=True)


class Text(Node):
    """Words that are no claim, such as labels and lead-ins. Spaces are its own.

    A `remark` on the run goes on to the end of its line. A copy that is sent leaves it out.
    """

    kind: Literal["text"] = "text"
    text: str
    style: Literal["plain", "bold", "italic", "code"] = "plain"
    remark: bool = False


class Link(Node):
    """An address, shown as itself."""

    kind: Literal["link"] = "link"
    url: str


class Sentence(Node):
    """The claim at this index, with its marks. `code` are the stretches of it that are code."""

    kind: Literal["sentence"] = "sentence"
    claim: int
    code: tuple[str, ...] = ()


class Cite(Node):
    """A mark that names a source and backs no sentence."""

    kind: Literal["cite"] = "cite"
    source: int


class Rating(Node):
    """How far the sources carry a key finding, and why."""

    kind: Literal["rating"] = "rating"
    confidence: Confidence
    basis: str


Span = Annotated[Text | Link | Sentence | Cite | Rating, Field(discriminator="kind")]
Line = tuple[Span, ...]


class Paragraph(Node):
    """Running text."""

    kind: Literal["paragraph"] = "paragraph"
    line: Line


class Items(Node):
    """A list. With a `start`, its items are steps that are numbered from there."""

    kind: Literal["items"] = "items"
    items: tuple[Line, ...]
    start: int | None = None


class Table(Node):
    """Every row has as many cells as the header."""

    kind: Literal["table"] = "table"
    header: tuple[Line, ...]
    rows: tuple[tuple[Line, ...], ...]


class Code(Node):
    """Code, a command or a formula. The paragraph after it says where it is from."""

    kind: Literal["code"] = "code"
    text: str
    language: str = ""


class References(Node):
    """The entries of these sources."""

    kind: Literal["references"] = "references"
    sources: tuple[int, ...]


Block = Annotated[Paragraph | Items | Table | Code | References, Field(discriminator="kind")]


class Section(Node):
    """Blocks under a heading. A `theme` belongs to the `analysis` that stands before it."""

    role: Role
    heading: str
    blocks: tuple[Block, ...] = ()


class Report(Node):
    """A whole report. `footer` has the lines on the run that stand under it."""

    title: str
    language: str = "en"
    sections: tuple[Section, ...]
    footer: tuple[Line, ...] = ()

    def having(self, *roles: Role) -> list[Section]:
        """The sections with any of these roles, in order."""
        return [section for section in self.sections if section.role in roles]


def spaced(spans: Iterable[Span]) -> Line:
    """The spans with a space between each two."""
    return tuple(each for span in spans for each in (Text(text=" "), span))[1:]


def lines_in(blocks: Iterable[Block]) -> Iterator[Line]:
    """All lines of some blocks, in reading order."""
    for block in blocks:
        match block:
            case Paragraph():
                yield block.line
            case Items():
                yield from block.items
            case Table():
                yield from (cell for row in (block.header, *block.rows) for cell in row)


def spans_in(blocks: Iterable[Block]) -> Iterator[Span]:
    """All spans of some blocks, in reading order."""
    return (span for line in lines_in(blocks) for span in line)


def sources_in(spans: Iterable[Span], claims: Sequence[Claim]) -> Iterator[int]:
    """The number of each source that a sentence cites or a mark names, in reading order."""
    for span in spans:
        if isinstance(span, Sentence):
            yield from (citation.source for citation in claims[span.claim].citations)
        elif isinstance(span, Cite):
            yield span.source


def with_lines(block: Block, change: Callable[[Line], Line]) -> Block:
    """A block with each of its lines changed, in reading order."""
    match block:
        case Paragraph():
            return Paragraph(line=change(block.line))
        case Items():
            return Items(items=tuple(map(change, block.items)), start=block.start)
        case Table():
            header, *rows = (tuple(map(change, row)) for row in (block.header, *block.rows))
            return Table(header=header, rows=tuple(rows))
    return block


def with_spans(section: Section, change: Callable[[Span], Span]) -> Section:
    """A section with each of its spans changed, in reading order."""
    blocks = (with_lines(b, lambda line: tuple(map(change, line))) for b in section.blocks)
    return section.model_copy(update={"blocks": tuple(blocks)})
