"""Start an evidence table, or add rows and columns to a saved one."""

import re
from collections.abc import Iterator

from tools.definitions import ResearchArgs, TableArgs, parse_arguments
from tools.evidence.works import AUTHORS, YEAR, Work
from tools.parts import Parts
from tools.reading.folders import path_of
from tools.records.brief import Brief, SubQuestion
from tools.records.file_names import file_name, is_file_url, listed
from tools.records.log import Grid, ResearchLog, Revision, Row
from tools.records.source import SourceInfo
from tools.research.settings import PAGES_PER_QUERY
from tools.research.table.layout import cells_of, change_of, name_of, title_of
from tools.research.table.run import fill_table
from tools.runs.carrying import as_before, as_saved, carry_out, next_version, workbook_of
from tools.runs.lifecycle import prepare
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
        raise UsageError("A table needs a column, such as “sample size” (in a terminal, --column).")
    with at_work(parts.config.home, control):
        grid = grown(Grid(), parts.files.listed(control), args)
        if not grid.rows:
            raise UsageError("A table needs rows: name them (in a terminal, --row), or add files.")
        asked = {"depth": 1, "review_plan": False, "send_private": args.send_private}
        log = prepare(parts, parse_arguments(ResearchArgs, {"topic": _topic_of(grid), **asked}))
        _enter(log, grid, parts, args)
        with workbook_of(parts, log).held():
            return carry_out(parts, log, control, fill_table)


def add_to_table(
    parts: Parts,
    earlier: ResearchLog,
    args: TableArgs,
    control: Control,
    searches_as_before: bool = True,
) -> ResearchLog:
    """Make a table's next version, and fill the cells that it lacks. Raises UsageError.

    Unless it `searches_as_before`, it has only the files in use and those that are its rows.
    """
    with at_work(parts.config.home, control):
        earlier = as_saved(parts, earlier)
        if not earlier.table:
            raise UsageError(f"{earlier.id} is no evidence table. To change a report, use revise.")
        log = next_version(earlier, args.read, "add to")
        files, old = parts.files.listed(control), earlier.table
        grid = grown(old, files, args)
        filled = len(cells_of(earlier))
        if filled >= len(grid.rows) * len(grid.columns):
            raise UsageError(f"{earlier.id} lacks no cell. Name a new row or column.")
        log.status, log.report, log.tree, log.topic = "running", "", None, _topic_of(grid)
        log.revision = Revision(of=earlier.id, request=change_of(old, grid), kind="add")
        if not searches_as_before:
            rows = {row.url for row in old.rows} - {file.url for file in files}
            paths = (path_of(s.url) for s in log.sources if s.url in rows and is_file_url(s.url))
            log.settings["docs"] = [str(path) for path in paths if path.is_file()]
            log.settings.pop("libraries", None)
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
    is_chosen = old.is_chosen if old.rows else bool(args.rows or args.files)
    return Grid(about=args.about or old.about, rows=rows, columns=columns, is_chosen=is_chosen)


def takes_further_files(old: Grid, args: TableArgs) -> bool:
    """A new table does if no row is named, and later if nothing else is asked of it."""
    if args.rows or args.files or old.is_chosen:
        return False
    return not old.rows or (not args.columns and any(is_file_url(row.url) for row in old.rows))


def _new_rows(old: Grid, files: list[SourceInfo], args: TableArgs) -> Iterator[Row]:
    known, names = {row.url for row in old.rows}, {file.url: name_of(file) for file in files}
    for url in names if takes_further_files(old, args) else dict.fromkeys(args.files):
        if url not in known:
            yield Row(name=names.get(url) or file_name(url), url=url)
    named = {key.casefold(): f.url for f in files for key in (f.title, file_name(f.url))}
    for name in args.rows:
        yield Row(name=name, url=named.get(name.casefold()) or _by_author_and_year(name, files))


def _by_author_and_year(name: str, files: list[SourceInfo]) -> str:
    """The address of the file that "Murphy 2010" means, if any. Raises UsageError for several."""
    if not (cited := re.fullmatch(rf"({AUTHORS}),? \(?({YEAR})\)?", name[0].upper() + name[1:])):
        return ""
    work = Work(name, cited[1], cited[2])
    found = {file.title: file.url for file in files if work.may_be(file)}  # Copies share a title.
    if len(found) > 1:
        raise UsageError(
            f"“{name}” fits several of your files: {listed(found.values())}. "
            "Give the file's name or the paper's title as the row."
        )
    return next(iter(found.values()), "")


def _topic_of(grid: Grid) -> str:
    return shorten(f"{title_of(grid)} ({', '.join(grid.columns)})", 300)


def _enter(log: ResearchLog, grid: Grid, parts: Parts, args: TableArgs) -> None:
    """Give a log its grid, and a Brief that has the user's words and nothing from their files."""
    typed = [grid.about, *(row.name for row in grid.rows if not row.url), *grid.columns]
    question = "; ".join(filter(None, typed))
    brief = (log.brief or Brief(question="", sub_questions=(SubQuestion(text=log.topic),))).but(
        question=question, kind="comparison", profile=by_its_words(parts.profiles, question).name
    )
    log.table, log.brief = grid, with_details(brief, args.conversation)
    log.settings["max_sources"] = len(grid.rows) * (len(grid.columns) + 1) * PAGES_PER_QUERY
