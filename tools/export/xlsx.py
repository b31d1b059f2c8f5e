"""A run as a workbook: its text, findings, claims, sources and queries, to sort and filter."""

import io
from collections import Counter
from collections.abc import Iterator, Sequence

from openpyxl import Workbook

from tools.export.appendix import whereabouts
from tools.export.charts import numbers_of
from tools.export.document import document_of
from tools.export.graph import ending, graph_of, unfinished
from tools.export.grid import Grid, grids_of
from tools.export.office_links import link_to
from tools.export.plain import clean_line, place_of, readable
from tools.export.rendered import Rendered
from tools.export.styles import AS_SAVED, Copy
from tools.export.tree import DOUBTS, Block, Code, Document, Items, Paragraph, Table, text_of
from tools.export.xlsx_sheet import Link, Rated, Value, add_sheet
from tools.records.claim import Citation
from tools.records.log import ResearchLog
from tools.records.report import Role
from tools.records.source import Source
from utils.text import shorten

Rows = Iterator[Sequence[Value]]

# Each sheet's headings, with their widths in characters.
_OVERVIEW = {"Item": 22, "Detail": 120}
_REPORT = {"No.": 7, "Section": 30, "Kind": 12, "Text": 110}
_FINDINGS = {
    **{"No.": 7, "Theme": 30, "Finding": 70, "Confidence": 14, "Basis": 30},
    **{"Sources": 12, "Independent sources": 23},
}
_QUOTE = {"Source": 10, "Quote": 60, "From": 36, "Link": 8}
_CLAIMS = {"No.": 7, "Claim": 55, "Verdict": 14, **_QUOTE, "Quoted": 10, "Before translation": 30}
_CELLS = {"Row": 26, "Column": 18, "Cell": 30, "Verdict": 16, **_QUOTE}
_DISAGREEMENTS = {"About": 30, **_QUOTE, "Why they differ": 20, "Better evidence": 40}
_SOURCES = {
    **{"No.": 7, "Title": 50, "Cited": 9, "Claims": 10, "Address": 45, "Authors": 28, "Year": 8},
    **{"Venue": 22, "DOI": 24, "Kind": 14, "Read as": 11, "Notes": 20, "Found by": 14},
}
_QUERIES = {
    **{"Round": 10, "Query": 42, "Follows from": 32, "Hits": 18, "Sources": 16},
    "What it found": 80,
}


def render(log: ResearchLog, copy: Copy = AS_SAVED) -> Rendered:
    """The workbook. Sources have the numbers that the report cites them by."""
    book = Workbook()
    book.remove(book.active)
    sources = {source.n: source for source in log.sources}
    document = document_of(log, copy)
    for grid in (each for each in grids_of(log) if each.section.role == "evidence"):
        _add_grid(book, grid, log, sources)
    add_sheet(book, "Overview", _OVERVIEW.items(), _overview(log, document))
    if not document.is_table:
        text = ([n, *row] for n, row in enumerate(_report(document), 1))
        add_sheet(book, "Report", _REPORT.items(), text)
        add_sheet(book, "Findings", _FINDINGS.items(), _findings(log))
        add_sheet(book, "Claims", _CLAIMS.items(), _claims(log, sources))
    if log.conflicts:
        add_sheet(book, "Disagreements", _DISAGREEMENTS.items(), _disagreements(log, sources))
    add_sheet(book, "Sources", _SOURCES.items(), _sources(log))
    if not copy.clean and (log.queries or not document.is_table):
        add_sheet(book, "Queries", _QUERIES.items(), _queries(log))
    book.properties.title, book.properties.creator = shorten(clean_line(log.topic), 250), "Footnote"
    file = io.BytesIO()
    book.save(file)
    return Rendered(file.getvalue())


def _add_grid(book: Workbook, grid: Grid, log: ResearchLog, sources: dict[int, Source]) -> None:
    """The sheet of an evidence table, whose rows lead to their quotes on the next one."""
    numbers, rows = numbers_of(grid, log), []
    quotes: list[list[Value]] = []
    for y, (name, *cells) in enumerate(grid.rows):
        link = Link("quotes", None, f"Quotes!A{len(quotes) + 2}")
        cited = _marks(list(dict.fromkeys(n for cell in (name, *cells) for n in cell.sources)))
        shown = (c.text if c.verdict == "supported" else Rated(c.text, c.standing) for c in cells)
        rows.append([name.text, *shown, cited, link, *(each.get(y) for each in numbers.values())])
        for column, cell in zip(grid.header[1:], cells, strict=True):
            said: list[Value] = [name.text, column.text, cell.text, Rated(cell.standing)]
            behind = [_quote(citation, sources) for citation in cell.citations]
            quotes += ([*said, *quote] for quote in behind or [[None] * len(_QUOTE)])
    widths = [
        (column[0].text, min(max(len(cell.text) + 4 for cell in column), 40))
        for column in zip(grid.header, *grid.rows, strict=True)
    ]
    widths += [("Sources", 12), ("Quotes", 10), *((heading, 16) for heading in numbers)]
    add_sheet(book, "Table", widths, rows).freeze_panes = "B2"
    add_sheet(book, "Quotes", _CELLS.items(), quotes)


def _overview(log: ResearchLog, document: Document) -> Rows:
    yield ["Topic", log.topic]
    yield from (["Warning", line] for line in _lines(document, "notice"))
    yield from (["Summary", line] for line in _lines(document, "summary"))
    limitations = _lines(document, *DOUBTS)
    yield from (["Limitation", line] for line in limitations if line != ending(log))
    if document.is_clean:
        return
    yield ["Status", log.status.replace("_", " ")]
    yield ["Why it ended", ending(log)]
    if not document.is_table:
        yield ["Size", graph_of(log).totals]
    yield ["Sentences", ", ".join(f"{verdict}: {count}" for verdict, count in log.counts)]
    if log.rounds and not document.is_table:
        yield ["Quality score", round(log.rounds[-1].quality_score, 2)]
    yield ["Model", str(log.settings.get("model") or "none")]
    yield ["Started", log.timestamp]
    yield ["Run", log.id]


def _lines(document: Document, *roles: Role) -> Iterator[Value]:
    return (value for block in document.part(*roles) for _, value in _entries(block))


def _report(document: Document) -> Rows:
    for section in document.sections:
        for block in section.blocks:
            yield from ([section.heading, *entry] for entry in _entries(block))


def _entries(block: Block) -> Iterator[tuple[str, Value]]:
    """The kind and the text of each row that a block takes. References have their own sheet."""
    match block:
        case Paragraph(line):
            yield "paragraph", text_of(line)
        case Items(items, None):
            yield from (("item", text_of(item)) for item in items)
        case Items(items, int(start)):
            yield from (("step", f"{n}. {text_of(item)}") for n, item in enumerate(items, start))
        case Code():
            yield "code", block
        case Table(header, rows):
            for row in rows:
                cells = zip(map(text_of, header), map(text_of, row), strict=True)
                yield "table row", "\n".join(": ".join(filter(None, cell)) for cell in cells)


def _findings(log: ResearchLog) -> Rows:
    for number, finding in enumerate(log.key_findings, 1):
        yield [
            *(number, finding.theme, finding.text, Rated(finding.confidence), finding.basis),
            *(_marks(finding.sources), finding.independent_sources),
        ]


def _claims(log: ResearchLog, sources: dict[int, Source]) -> Rows:
    """A row for each quote behind a claim, or one row if there is none."""
    for number, claim in enumerate(log.claims, 1):
        quotes = [_quote(citation, sources) for citation in claim.citations]
        for quote in quotes or [[None] * len(_QUOTE)]:
            verdict = Rated(claim.verdict)
            yield [number, claim.text, verdict, *quote, _yes(claim.quoted), claim.original]


def _disagreements(log: ResearchLog, sources: dict[int, Source]) -> Rows:
    for conflict in log.conflicts:
        for place, side in enumerate(conflict.sides):
            better = (conflict.reason or "yes") if conflict.settled and not place else None
            yield [conflict.about, *_quote(side, sources), conflict.cause, better]


def _quote(citation: Citation, sources: dict[int, Source]) -> list[Value]:
    source = sources.get(citation.source)
    if source is None:
        return [citation.source, citation.quote, citation.context, None]
    # The link has a column of its own, since LibreOffice does not wrap a linked cell.
    address = link_to(place_of(source, citation))
    link = Link("open", address) if address else None
    return [citation.source, citation.quote, whereabouts(source, citation), link]


def _sources(log: ResearchLog) -> Rows:
    uses = Counter(n for claim in log.claims for n in {c.source for c in claim.citations})
    for leaf in sorted(graph_of(log).leaves, key=lambda leaf: leaf.source.n):
        source = leaf.source
        notes = (
            source.genre,
            "retracted" * source.retracted,
            "preprint" * source.preprint,
            "trusted site" * source.trusted,
            f"repeats [{source.reprint_of}]" if source.reprint_of else "",
            f"cites {_marks(list(leaf.cites))}" if leaf.cites else "",
        )
        yield [
            *(source.n, source.title, _yes(leaf.cited), uses[source.n]),
            source.url if source.origin == "local" else Link(readable(source.url), source.url),
            *("; ".join(source.authors), source.year, source.venue, source.doi),
            *(
                source.kind,
                source.read_as,
                "; ".join(filter(None, notes)),
                source.provider,
            ),
        ]


def _queries(log: ResearchLog) -> Rows:
    for finding in (*log.findings, *unfinished(log)):
        hits = (f"{s.service}: {s.hits}" for s in log.searches if s.query == finding.query)
        yield [
            *(finding.depth + 1, finding.query, finding.parent, "\n".join(hits)),
            *(_marks(sorted(finding.sources)), finding.content),
        ]


def _marks(numbers: list[int]) -> str:
    return " ".join(f"[{n}]" for n in numbers)


def _yes(fact: bool) -> str:
    return "yes" if fact else "no"
