"""Start an evidence table, or add rows and columns to a saved one."""

from collections.abc import Iterator

from tools.definitions import ResearchArgs, TableArgs, parse_arguments
from tools.parts import Parts
from tools.records.brief import Brief, SubQuestion
from tools.records.file_names import file_name
from tools.records.log import Grid, ResearchLog, Revision, Row
from tools.records.source import SourceInfo
from tools.research.settings import PAGES_PER_QUERY
from tools.research.table.layout import cells_of, name_of, title_of
from tools.research.table.run import fill_table
from tools.runs.carrying import as_before, as_saved, carry_out, next_version, workbook_of
from tools.runs.lifecycle import prepare
from tools.search.papers.identifiers import is_address
from tools.search.private.details import with_details
from tools.search.profiles import by_its_words
from utils.at_work import at_work
from utils.control import Control
from utils.errors import UsageError
from utils.text import counted, shorten

MOST_CELLS, MOST_COLUMNS = 1000, 20


def make_table(parts: Parts, args: TableArgs, control: Control) -> ResearchLog:
    """Fill a new table and return its log. Raises UsageError."""
    if not args.columns:
        raise UsageError('A table needs a column, as in --column "sample size".')
    with at_work(parts.config.home, control):
        grid = grown(Grid(), parts.files.listed(control), args)
        if not grid.rows:
            raise UsageError("A table needs rows: name them with --row, or add files to be them.")
        topic = shorten(f"{title_of(grid)} ({', '.join(grid.columns)})", 300)
        asked = {"depth": 1, "review_plan": False, "send_private": args.send_private}
        log = prepare(parts, parse_arguments(ResearchArgs, {"topic": topic, **asked}))
        _enter(log, grid, parts, args)
        with workbook_of(parts, log).held():
            return carry_out(parts, log, control, fill_table)


def add_to_table(
    parts: Parts, earlier: ResearchLog, args: TableArgs, control: Control
) -> ResearchLog:
    """Make a table's next version, and fill the cells that it lacks. Raises UsageError."""
    with at_work(parts.config.home, control):
        earlier = as_saved(parts, earlier)
        if not earlier.table:
            raise UsageError(f"{earlier.id} is no evidence table. To change a report, use revise.")
        log = next_version(earlier, args.read, "add to")
        grid, old = grown(earlier.table, parts.files.listed(control), args), earlier.table
        filled = len(cells_of(earlier))
        if filled >= len(grid.rows) * len(grid.columns):
            raise UsageError(f"{earlier.id} lacks no cell. Add to it with --row or --column.")
        new = {"row": len(grid.rows) - len(old.rows), "column": len(args.columns)}
        added = " and ".join(counted(count, noun) for noun, count in new.items() if count)
        log.status, log.report, log.tree = "running", "", None
        request = f"Add {added}" if added else "Fill the open cells"
        log.revision = Revision(of=earlier.id, request=request, kind="add")
        if filled < len(old.rows) * len(old.columns):  # What failed then is tried again.
            log.failures = [f for f in log.failures if f.stage not in ("search", "read")]
        log.settings["send_private"] = args.send_private  # Leave to send is given for one request.
        _enter(log, grid, parts, args)
        with as_before(parts, log, control) as own:
            log.settings |= own.files.recorded()
            parts.logs.start(log)
            with workbook_of(parts, log).held():
                return carry_out(own, log, control, fill_table)


def grown(old: Grid, files: list[SourceInfo], args: TableArgs) -> Grid:
    """A grid with what is asked for at its ends. Raises UsageError."""
    had = {"row": [row.name for row in old.rows], "column": old.columns}
    for noun, names in (("row", args.rows), ("column", args.columns)):
        if twice := [name for name in names if name.casefold() in map(str.casefold, had[noun])]:
            raise UsageError(f"The table has the {noun} “{shorten(twice[0], 60)}” already.")
    rows = [row.model_copy() for row in old.rows] + list(_new_rows(old, files, args))
    columns = old.columns + args.columns
    if len(columns) > MOST_COLUMNS or len(rows) * len(columns) > MOST_CELLS:
        raise UsageError(
            f"That is {counted(len(rows), 'row')} by {counted(len(columns), 'column')}, and a "
            f"table holds up to {MOST_COLUMNS} columns and {MOST_CELLS:,} cells. Split it."
        )
    return Grid(about=args.about or old.about, rows=rows, columns=columns)


def _new_rows(old: Grid, files: list[SourceInfo], args: TableArgs) -> Iterator[Row]:
    """The rows that are named. With none, a new table or one of files takes each further file."""
    named = {key.casefold(): f.url for f in files for key in (f.title, file_name(f.url))}
    yield from (Row(name=name, url=named.get(name.casefold(), "")) for name in args.rows)
    known = {row.url for row in old.rows}
    if not args.rows and (not known or any(url and not is_address(url) for url in known)):
        new = (file for file in files if file.url not in known)
        yield from (Row(name=name_of(f), url=f.url) for f in new)


def _enter(log: ResearchLog, grid: Grid, parts: Parts, args: TableArgs) -> None:
    """Give a log its grid, and a Brief that has the user's words and nothing from their files."""
    typed = [grid.about, *(row.name for row in grid.rows if not row.url), *grid.columns]
    question = "; ".join(filter(None, typed))
    brief = (log.brief or Brief(question="", sub_questions=(SubQuestion(text=log.topic),))).but(
        question=question, kind="comparison", profile=by_its_words(parts.profiles, question).name
    )
    log.table, log.brief = grid, with_details(brief, args.conversation)
    log.settings["max_sources"] = len(grid.rows) * (len(grid.columns) + 1) * PAGES_PER_QUERY
