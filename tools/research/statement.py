"""A report's content before it is numbered and laid out."""

from dataclasses import dataclass, field
from typing import Literal

from tools.evidence.checker.check import Support
from tools.evidence.conflicts import Disagreement
from tools.evidence.notes import Note, as_prose
from tools.records.claim import Confidence


@dataclass(frozen=True)
class Statement:
    """A sentence that passed the check. `quoted` marks a source's own wording.

    `opens_note` marks the start of a note, quoted or retold. Such a start may need a `label`: the
    source's heading for it.
    """

    text: str
    verdict: Literal["supported", "inference", "unconfirmed"]
    supports: tuple[Support, ...] = ()
    quoted: bool = False
    opens_paragraph: bool = False
    opens_note: bool = False
    label: str = ""
    original: str | None = None  # What was checked, if `text` is its translation.

    @classmethod
    def quoting(cls, note: Note) -> "Statement":
        """A note, word for word."""
        support = Support(note.passage, note.text, 1.0)
        return cls(as_prose(note.text), "supported", (support,), quoted=True, opens_note=True)

    @property
    def urls(self) -> list[str]:
        """The addresses of the sources behind it."""
        return list(dict.fromkeys(support.passage.url for support in self.supports))


@dataclass(frozen=True)
class Section:
    """Statements under a heading. In a table, a row with one statement for each side."""

    heading: str
    statements: tuple[Statement, ...]


@dataclass(frozen=True)
class Headline:
    """A theme's main statement, with how far its sources carry it."""

    theme: str
    statement: Statement
    confidence: Confidence
    basis: str
    independent: int


@dataclass
class Content:
    """Every factual sentence of a report stands in exactly one of these."""

    summary: list[Statement] = field(default_factory=list)
    headlines: list[Headline] = field(default_factory=list)
    table: list[Section] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    related: list[Statement] = field(default_factory=list)
    disagreements: list[Disagreement] = field(default_factory=list)
    paper_results: dict[str, Statement | None] = field(default_factory=dict)

    @property
    def statements(self) -> list[Statement]:
        """The statements of the summary, the findings, the comparison and the analysis."""
        sections = (s for section in (*self.table, *self.sections) for s in section.statements)
        return [*self.summary, *(h.statement for h in self.headlines), *sections, *self.related]
