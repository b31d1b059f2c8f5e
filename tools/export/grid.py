"""A report's tables as plain cells, for spreadsheets and charts."""

from typing import NamedTuple

from tools.export.plain import clean_line
from tools.records import report as tree
from tools.records.claim import Citation
from tools.records.log import ResearchLog
from tools.records.wording import sentence_of


class Cell(NamedTuple):
    """A cell's words without marks. One that states nothing has no `verdict`."""

    text: str
    verdict: str
    citations: list[Citation]
    sources: list[int]
    is_gap: bool = False  # Its words say why it has no value.

    @property
    def standing(self) -> str:
        """The verdict for a reader, or why there is none."""
        if not self.verdict:
            return self.text.lower() if self.is_gap else "no checked value"
        return "not confirmed" if self.verdict == "unconfirmed" else self.verdict


class Grid(NamedTuple):
    """A table in a section. The first cell of a row is its name."""

    section: tree.Section
    header: list[Cell]
    rows: list[list[Cell]]


def grids_of(log: ResearchLog) -> list[Grid]:
    """Every table, in reading order."""
    grids = []
    for section in log.tree.sections if log.tree else ():
        for table in (block for block in section.blocks if isinstance(block, tree.Table)):
            lines, is_evidence = (table.header, *table.rows), section.role == "evidence"
            header, *rows = ([_cell(line, log, is_evidence) for line in row] for row in lines)
            grids.append(Grid(section, header, rows))
    return grids


def _cell(line: tree.Line, log: ResearchLog, is_evidence: bool) -> Cell:
    text, claims = "", []
    for span in line:
        if isinstance(span, tree.Sentence):
            claims.append(claim := log.claims[span.claim])
            text += "".join(piece.text for piece in sentence_of(claim))
            text += " (not confirmed)" * (claim.verdict == "unconfirmed")
        else:
            text += getattr(span, "text", "") or getattr(span, "url", "")
    # In an evidence table, nobody has judged whether a quotation answers its column.
    verdicts = ["quoted" if c.quoted and is_evidence else c.verdict for c in claims]
    weakest = min(verdicts, key=lambda v: (v == "supported", v != "unconfirmed"), default="")
    citations = [citation for claim in claims for citation in claim.citations]
    sources = list(dict.fromkeys(tree.sources_in(line, log.claims)))
    is_gap = (is_evidence and text != "–") or text in ("Not found", "Not confirmed")
    return Cell(clean_line(text), weakest, citations, sources, is_gap and not claims)
