"""Make an evidence table, and add to one."""

import os
from functools import partial
from pathlib import Path

from fastapi import APIRouter
from pydantic import BaseModel, Field

from tools.definitions import ExtendArgs, TableArgs, parse_arguments
from tools.libraries.stock import Stock
from tools.reading.folders import path_of
from tools.records.file_names import file_name
from tools.records.log import Grid
from tools.records.source import SourceInfo
from tools.research.table.layout import cells_of, name_of
from tools.runs.tables import add_to_table, grown, make_table, takes_further_files
from tools.runs.versions import latest
from ui.server.evidence import with_report
from ui.server.problems import NotNow
from ui.server.runs import Runs
from ui.server.shapes import Body, Started, Words
from ui.server.version_routes import queue_version
from ui.server.workshop import Workshop
from utils.errors import UsageError


class Addition(Body):
    """An empty one gives a table that was made of all files a row for each further file in use."""

    rows: list[str] = Field(default=[], description="Options, papers, or the names of files")
    files: list[str] = Field(default=[], description="Rows, by a `url` of /api/tables/files")
    columns: list[str] = Field(default=[], description="What to find out for each row")
    send_private: bool = Field(default=False, description="Let searches carry private details")


class TableRequest(Addition):
    """A table of up to 20 columns and 1,000 cells. With no row, each file in use is one."""

    about: Words | None = Field(default=None, description="The subject that the rows share")


class Candidate(BaseModel):
    """A file that can be a row. Its `name` is its author and year, if a bibliography has them."""

    url: str
    name: str
    file: str


def table_routes(runs: Runs, workshop: Workshop) -> APIRouter:
    """A table is followed, read, compared and exported by its id, like any run."""
    router = APIRouter(prefix="/api/tables", tags=["Tables"])

    def has_files() -> bool:
        """Which rows they give is for the job to find, since they may not be read yet."""
        now = workshop.selection.now()
        return bool(now.docs or now.libraries)

    @router.get("/files")
    def list_the_files_that_can_be_rows() -> list[Candidate]:
        """Those in use that have been read. Of several copies of a file, there is one."""
        files, now = workshop.parts.files, workshop.selection.now()
        roots, stock = files.libraries.catalog.roots(), files.at_a_glance()[2]
        places = {Path(each) for path in now.docs for each in (path, os.path.realpath(path))}
        places |= {path_of(url) for name in now.libraries for url in roots.get(name, ())}
        stock = Stock([shelf for shelf in stock.shelves if shelf.root in places], stock.states)
        entries = {p.as_uri(): e for shelf in stock.shelves for p, e in shelf.entries.items()}
        found = []
        for url in stock.sources.keys() - stock.originals.keys():
            info = SourceInfo(url=url, title=file_name(url), kind="file")
            info = entries[url].over(info) if url in entries else stock.described(info)
            found.append(Candidate(url=url, name=name_of(info), file=file_name(url)))
        return sorted(found, key=lambda each: (each.file.casefold(), each.url))

    @router.post("")
    def make_a_table(request: TableRequest) -> Started:
        """Returns at once. Each cell is researched by itself, and is cited and checked."""
        args = parse_arguments(TableArgs, request.model_dump())
        if not args.columns:
            raise UsageError("A table needs a column: what to find out, such as “sample size”.")
        if not (grown(Grid(), [], args).rows or has_files()):
            raise UsageError("A table needs rows: name what to compare, or add files to be them.")
        return Started(id=runs.queue("Evidence table", lambda p, c: make_table(p, args, c)))

    @router.post("/{id}/add")
    def add_rows_or_columns(id: str, request: Addition) -> Started:
        """Queues the version after the newest. Cells for which no source was seen are retried."""
        log = latest(runs.logs, with_report(runs.log(id)))
        args = parse_arguments(ExtendArgs, request.model_dump())
        if not log.table:
            raise NotNow(f"{id} is a report, and no evidence table.")
        grid = grown(log.table, [], args)
        may_grow = takes_further_files(log.table, args) and has_files()
        if len(cells_of(log)) >= len(grid.rows) * len(grid.columns) and not may_grow:
            raise UsageError("The table lacks no cell. Name a row or a column to add.")
        add = partial(add_to_table, searches_as_before=False)  # The ticks say what is searched.
        return queue_version(runs, log, lambda p, c: add(p, latest(p.logs, log), args, c))

    return router
