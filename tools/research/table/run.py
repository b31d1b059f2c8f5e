"""Fill an evidence table. What the version before or the workbook holds is not done again."""

import os
from dataclasses import replace

from tools.reading.folders import path_of
from tools.records.events import CellFilled, RowsSet
from tools.records.file_names import is_file_url
from tools.records.log import Asked, Grid, Recall, ResearchLog, Row
from tools.records.log_store import read_log
from tools.research.settings import RunSettings
from tools.research.steps.desk import Desk
from tools.research.steps.gathering import Gathering
from tools.research.steps.planning import Planning
from tools.research.table import layout
from tools.research.table.cell import Cell, answered, passages_for, quoted
from tools.research.table.rows import is_option, question_of, read_document, web_states


def fill_table(desk: Desk, settings: RunSettings) -> None:
    """Bring a table's run to its end, and set its log's status."""
    log = desk.journal.log
    grid, cells, earlier_rounds = log.table or Grid(), {}, 0
    if log.revision:
        earlier = read_log(desk.parts.logs.path(log.revision.of))
        cells, log.removed = layout.cells_of(earlier), earlier.removed
        earlier_rounds = len(earlier.rounds)
    if not (brief := Planning(desk, settings).brief()):
        return
    gathering = Gathering(desk, settings)
    log.recalled = log.recalled or Recall()  # Memory still spares the downloads.
    gathering.recall(brief, searches_files=False)

    def wanted(row: Row) -> list[str]:
        return [column for column in grid.columns if (row.url or row.name, column) not in cells]

    def show_rows() -> None:
        desk.journal.emit(RowsSet(tuple((r.name, len(wanted(r))) for r in grid.rows if wanted(r))))

    show_rows()
    for row in filter(wanted, grid.rows):
        desk.control.check()
        read_document(desk, settings, brief, row)
    rows: dict[str, Row] = {}
    for row in grid.rows:
        first, given = rows.setdefault(row.url or row.name, row), row.name
        if entry := desk.bank.library.entries.get(row.url):
            row.name = layout.name_of(entry.source)
        if first is not row and given != first.name:
            desk.parts.warn(f"“{given}” is the same document as “{first.name}”: one row has both.")
    grid.rows = list(rows.values())
    if log.revision:  # Only now is it known which of the new rows are new documents.
        request = layout.change_of(earlier.table or Grid(), grid)
        log.revision = log.revision.model_copy(update={"request": request})
    _note_files(desk, grid)
    show_rows()  # Documents now go by their titles.
    # All is read before any cell is filled, since a page on one option often covers its rivals.
    for row in filter(is_option, grid.rows):
        questions = [question_of(grid, row, column) for column in wanted(row)]
        log.brief = brief = brief.adding(*questions)
        done = web_states(log.rounds[earlier_rounds:])
        queries = [
            Asked(text=sub.queries[0], kind="part", serves=sub.text)
            for sub in questions
            if done.get(sub.queries[0], "lost") == "lost"
        ]
        if queries and not desk.control.writing_now:
            gathering.gather(brief, queries)
            log.rounds[-1].reasoning = "For a row of the table, and not scored."
    causes = dict.fromkeys(f.reason for f in log.failures if f.stage in ("search", "read"))
    if causes and not log.sources:
        log.status, log.stop_reason = "failed", " ".join(["Nothing could be read.", *causes][:4])
        return

    todo = [(row, column) for row in grid.rows for column in wanted(row)]
    for number, (row, column) in enumerate(todo, 1):
        desk.control.check()
        with desk.journal.stage("write", f"Filling cell {number} of {len(todo)}"):
            cells[row.url or row.name, column] = cell = _cell(desk, grid, row, column)
        log.removed += cell.removed
        if is_option(row):
            _correct_finding(log, question_of(grid, row, column).queries[0], cell)
        said = (c.text + " (not confirmed)" * (c.verdict == "unconfirmed") for c in cell.claims)
        desk.journal.emit(
            CellFilled(row.name, column, "; ".join(said) or cell.why, number, len(todo))
        )
    layout.enter_table(desk, grid, cells)


def _note_files(desk: Desk, grid: Grid) -> None:
    """A table of chosen documents says nothing of the user's other files."""
    log, failures = desk.journal.log, desk.parts.files.failures
    if grid.is_chosen and not any(map(is_option, grid.rows)):
        urls = {row.url for row in grid.rows}
        failures = [failure for failure in failures if failure.target in urls]
        paths = [path_of(url) for url in urls if is_file_url(url)]
        log.settings["docs"] = [
            root
            for root in log.settings.get("docs", ())
            if any(p.is_relative_to(r) for r in (root, os.path.realpath(root)) for p in paths)
        ]
    desk.journal.fail_all(failures)


def _correct_finding(log: ResearchLog, query: str, cell: Cell) -> None:
    """A cell may have its answer from a passage that its query was not credited with."""
    for finding in log.findings:
        if finding.query == query and cell.claims and not finding.sources:
            finding.content = "\n".join(claim.text for claim in cell.claims)
            finding.sources = sorted({c.source for claim in cell.claims for c in claim.citations})


def _cell(desk: Desk, grid: Grid, row: Row, column: str) -> Cell:
    library, workbook = desk.bank.library, desk.journal.workbook
    entry, model = library.entries.get(row.url), desk.journal.log.settings["model"]
    # Its citations go by the order of reading, so it holds only while that does.
    key = repr((model, row, column, [source.content_hash for source in library.sources]))
    if done := workbook.get(Cell, key):
        return done
    if not (is_option(row) or (entry and entry.passages)):
        return Cell(why=layout.RETRACTED if entry and entry.source.retracted else layout.UNREAD)
    if desk.control.writing_now:
        return Cell(why=layout.SKIPPED)
    passages = passages_for(desk, grid, row, column)
    cell = answered(desk, grid, row, column, passages) if passages and model else None
    is_settled = cell is not None
    cell = cell or quoted(desk, grid, row, column, passages)
    if not cell.claims:
        cell = replace(cell, why=_why_empty(desk, grid, row, column, bool(passages)))
    if is_settled and cell.why not in layout.OPEN:
        workbook.put(key, cell)
    return cell


def _why_empty(desk: Desk, grid: Grid, row: Row, column: str, has_passages: bool) -> str:
    """Only what was searched for and read can be said to have no answer."""
    if row.url:
        return layout.NOT_FOUND
    log, (query,) = desk.journal.log, question_of(grid, row, column).queries
    if web_states(log.rounds).get(query) == "lost":
        return layout.UNSEARCHED
    had_hits = any(search.hits for search in log.searches if search.query == query)
    is_unread = had_hits and not has_passages and any(f.stage == "read" for f in log.failures)
    return layout.UNREAD if is_unread else layout.NOT_FOUND
