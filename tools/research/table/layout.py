"""A table's cells as a report's tree, and the cells that an earlier version's tree holds."""

from collections import Counter
from collections.abc import Iterator, Mapping

from tools.evidence.checker.check import Checker
from tools.records import report as tree
from tools.records.claim import Claim
from tools.records.file_names import file_name
from tools.records.frame import frame_for
from tools.records.log import Counts, Grid, ResearchLog, Row
from tools.records.markdown import Markdown
from tools.records.private_paths import without_paths
from tools.records.source import Source, SourceInfo
from tools.research.draft import Part
from tools.research.report.limitations import failure_lines
from tools.research.report.notice import notice
from tools.research.report.numbering import Numbering
from tools.research.steps.desk import Desk
from tools.research.table.cell import Cell
from tools.research.table.rows import web_states
from utils.text import counted, shorten

NOT_FOUND, RETRACTED = "Not found", "Retracted"
UNREAD, UNSEARCHED, SKIPPED = "Could not be read", "Search failed", "Not researched"
OPEN = (UNREAD, UNSEARCHED, SKIPPED)  # The next version tries these again.
TABLE_WORDS = (NOT_FOUND, RETRACTED, *OPEN, "Source", "Name")

# By the row's address, or else its name, and the column.
Cells = Mapping[tuple[str, str], Cell]


def title_of(grid: Grid) -> str:
    """What a table is called. It has no name from a file, since it is also searched with."""
    typed = [row.name for row in grid.rows if not row.url]
    read = len(grid.rows) - len(typed)
    rows = ", ".join([*typed, *[counted(read, "document")] * bool(read)])
    return f"Evidence table: {shorten(grid.about or rows, 120)}"


def change_of(old: Grid, new: Grid) -> str:
    """What a version is called. A row's name may be from a file, so rows are only counted."""
    rows, columns = len(new.rows) - len(old.rows), new.columns[len(old.columns) :]
    added = [counted(rows, "row")] * (rows > 0)
    if columns:
        added.append(f"the column{'s' * (len(columns) > 1)} {shorten(', '.join(columns), 120)}")
    return f"Add {' and '.join(added)}" if added else "Fill the open cells"


def name_of(info: SourceInfo) -> str:
    """A document's row goes by author and year, or else by title."""
    if not (info.authors and info.year and info.kind in ("paper", "file")):
        return shorten(info.title or file_name(info.url), 300)
    return f"{info.authors[0]}{' et al.' * (len(info.authors) > 1)} {info.year}"


def cells_of(log: ResearchLog) -> dict[tuple[str, str], Cell]:
    """The cells of a finished table that need no further try."""
    blocks = (b for s in (log.tree.having("evidence") if log.tree else ()) for b in s.blocks)
    urls, cells = {source.n: source.url for source in log.sources}, {}
    for name, *lines in (row for b in blocks if isinstance(b, tree.Table) for row in b.rows):
        cited = [urls[span.source] for span in name if isinstance(span, tree.Cite)]
        for column, line in zip(log.table.columns if log.table else (), lines, strict=False):
            claims = tuple(log.claims[s.claim] for s in line if isinstance(s, tree.Sentence))
            if _words(line) not in OPEN:
                key = (cited[0] if cited else _words(name), column)
                cells[key] = Cell(claims, "" if claims else _words(line))
    return cells


def enter_table(desk: Desk, grid: Grid, cells: Cells) -> None:
    """Finish the run with these cells."""
    log, read = desk.journal.log, desk.bank.library.sources
    desk.journal.note_missing_models()
    claims: list[Claim] = []
    numbers = {source.url: source.n for source in read}

    def line(cell: Cell) -> tree.Line:
        places = range(len(claims), len(claims) + len(cell.claims))
        claims.extend(cell.claims)
        spans = [span for n in places for span in (tree.Text(text="; "), tree.Sentence(claim=n))]
        return tuple(spans[1:]) or _line(cell.why)

    rows = (
        (
            _name(row, numbers.get(row.url)),
            *(line(cells[row.url or row.name, name]) for name in grid.columns),
        )
        for row in grid.rows
    )
    heading = "Source" if all(row.url for row in grid.rows) else "Name"
    table = tree.Table(header=tuple(map(_line, (heading, *grid.columns))), rows=tuple(rows))
    numbering = Numbering(read, kept=bool(log.revision))
    evidence = numbering.section(Part.of("evidence", "", [table], claims))
    log.claims, log.sources, cited = numbering.claims, numbering.sources, numbering.cited
    for finding in log.findings:
        finding.sources = [numbering.numbers[n] for n in finding.sources]
    frame, listed = frame_for("en"), tree.References(sources=tuple(s.n for s in cited))
    doubts = (*map(_line, _limitations(desk, grid, cells, cited)), *failure_lines(log.failures))
    sections = [
        evidence,
        *[
            tree.Section(
                role="limitations", heading=frame.limitations, blocks=(tree.Items(items=doubts),)
            )
        ]
        * bool(doubts),
        *[tree.Section(role="references", heading=frame.references, blocks=(listed,))]
        * bool(cited),
    ]
    log.counts = Counts.model_validate(
        {**Counter(claim.verdict for claim in log.claims), "removed": len(log.removed)}
    )
    desk.journal.tick()
    log.tree = tree.Report(title=title_of(grid), sections=tuple(sections), footer=_footer(log))
    log.report = Markdown(log.claims, log.sources).report(log.tree)
    discreet = without_paths(log)
    log.tree, log.report = discreet.tree, discreet.report
    states = Counter(_state(cell) for cell in cells.values())
    told = ", ".join(f"{count} {state}" for state, count in states.most_common())
    log.status, log.stop_reason = "complete", f"{counted(len(cells), 'cell')}: {told}."
    log.lost_model = desk.models.lost_writer


def _name(row: Row, source: int | None) -> tree.Line:
    return (*_line(f"{row.name} "), tree.Cite(source=source)) if source else _line(row.name)


def _state(cell: Cell) -> str:
    if any(claim.verdict == "unconfirmed" for claim in cell.claims):
        return "not confirmed"
    return cell.why.lower() or ("quoted" if cell.claims[0].quoted else "checked")


def _limitations(desk: Desk, grid: Grid, cells: Cells, cited: list[Source]) -> Iterator[str]:
    log, states = desk.journal.log, Counter(map(_state, cells.values()))
    if warning := notice(list(web_states(log.rounds).values()), cited):
        yield warning
    if count := states["quoted"]:
        yield (
            f"Cells in quotation marks ({count}) are quotations: the sentence that matches the "
            "question best. No model has judged whether it answers it."
        )
    if count := states["not confirmed"]:
        yield f"Cells marked as not confirmed ({count}) are the model's reading, and may be wrong."
    if states[NOT_FOUND.lower()]:
        yield f"{NOT_FOUND} means that no answer was seen in the closest passages."
    if count := sum(cell.why in OPEN for cell in cells.values()):
        unseen = counted(count, "cell")
        yield f"No source was seen for {unseen}. Adding to the table tries those again."
    voices = {
        key: {c.source for k in cell.claims for c in k.citations[:1]} for key, cell in cells.items()
    }
    if split := [f"“{row}: {column}”" for (row, column), heard in voices.items() if len(heard) > 1]:
        yield f"The sources give different answers for {', '.join(split)}."
    if partly := sum(source.read_as != "full" for source in cited):
        yield f"Sources read only as an abstract or a snippet: {partly} of {len(cited)}."
    if any(search.sent for search in log.searches):
        yield "Private details were kept out of the searches."
    written = " ".join(claim.text for claim in log.claims if not claim.quoted)
    if written and (limits := Checker(desk.parts.small).limits(written)):
        yield limits


def _footer(log: ResearchLog) -> tuple[tree.Line, ...]:
    model = log.settings["model"]
    made = f"Model: {model}" if model else "No-model mode: the sources are quoted"
    text = f"{made} · {round(log.usage.seconds):,} s · {log.timestamp[:10]} · "
    return ((tree.Text(text=text), tree.Text(text=log.id, style="code")),)


def _line(text: str) -> tree.Line:
    return (tree.Text(text=text),)


def _words(line: tree.Line) -> str:
    return "".join(span.text for span in line if isinstance(span, tree.Text))
