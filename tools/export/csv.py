"""A table as one CSV file: the grid, and then what stands behind each of its columns."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator

from tools.export.appendix import quote_of, whereabouts
from tools.export.charts import numbers_of
from tools.export.grid import Cell, Grid, grids_of
from tools.export.plain import clean_line, place_of
from tools.export.rendered import Rendered
from tools.export.styles import AS_SAVED, Copy
from tools.records.file_names import by_name
from tools.records.log import ResearchLog
from tools.records.source import Source
from utils.text import counted

_BEHIND = ("verdict", "quote", "source", "place", "link")
_PLAIN_NUMBER = re.compile(r"-?[$€£]?(?:0|[1-9]\d{0,10}|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d*[1-9])?%?")
# What Excel or pandas would take for a formula, a date, a time, another number or a missing value.
_MISREAD = re.compile(
    r"(?is)[-=+@#].+|true|false|none|null|nan|n/?a|<na>|(?=.*\d)[\W\d]*(?:e|t|[ap]m?"
    r"|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:\w*(?:ry|ber)|ch|il|e|y|t|ust)?)?[\W\d]*"
)


def render(log: ResearchLog, copy: Copy = AS_SAVED) -> Rendered:
    """The table with the most checked cells, or else the report's sentences."""
    grids = [g for g in grids_of(log) if g.section.role not in ("methods", "disagreements")]
    sources, warnings = {source.n: source for source in by_name(log.sources)}, []
    if grids:
        grid = max(grids, key=lambda g: sum(bool(cell.verdict) for row in g.rows for cell in row))
        rows = list(_rows(grid, log, sources))
        if grids[1:]:
            under = f"the one under “{clean_line(grid.section.heading)}”"
            warnings.append(f"Of {len(grids)} tables, the file holds {under}. xlsx has them all.")
    else:
        said = (Cell(clean_line(c.text), c.verdict, c.citations, []) for c in log.claims)
        rows = [["sentence", *_BEHIND], *([cell.text, *_behind(cell, sources)] for cell in said)]
        warnings.append("The report has no table, so the file lists its sentences and quotes.")
    if guarded := sum(_guarded(text) != text for row in rows for text in row):
        warnings.append(
            f"An apostrophe stands before {counted(guarded, 'value')} that would be misread, "
            "as a formula or a date, say. xlsx needs none."
        )
    file = io.StringIO()
    csv.writer(file).writerows(map(_guarded, row) for row in rows)
    # Without the byte order mark, Excel does not read UTF-8.
    return Rendered(file.getvalue().encode("utf-8-sig", errors="replace"), tuple(warnings))


def _rows(grid: Grid, log: ResearchLog, sources: dict[int, Source]) -> Iterator[list[str]]:
    numbers = numbers_of(grid, log)
    header = [cell.text for cell in grid.header]
    columns = [x for x in range(len(header)) if x or any(row[0].verdict for row in grid.rows)]
    backing = (f"{header[x]}: {what}" for x in columns for what in _BEHIND)
    yield [*header, *numbers, "All sources", *backing]
    for y, row in enumerate(grid.rows):
        figures = (f"{each[y]:.15g}" if y in each else "" for each in numbers.values())
        behind = (text for x in columns for text in _behind(row[x], sources))
        cited = (f"[{n}] {clean_line(sources[n].url)}" for cell in row for n in cell.sources)
        yield [*(cell.text for cell in row), *figures, "\n".join(dict.fromkeys(cited)), *behind]


def _behind(cell: Cell, sources: dict[int, Source]) -> Iterator[str]:
    yield cell.standing
    quotes = [(sources[citation.source], citation) for citation in cell.citations]
    yield "\n".join(clean_line(quote_of(citation)) for _, citation in quotes)
    yield "\n".join(f"[{source.n}] {clean_line(source.title)}" for source, _ in quotes)
    yield "\n".join(whereabouts(*each) for each in quotes)
    yield "\n".join(place_of(*each) or clean_line(each[0].url) for each in quotes)


def _guarded(text: str) -> str:
    is_misread = _MISREAD.fullmatch(unicodedata.normalize("NFKC", text))
    return f"'{text}" if is_misread and not _PLAIN_NUMBER.fullmatch(text) else text
