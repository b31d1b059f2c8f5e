"""Make an evidence table, and add to one."""

from fastapi import APIRouter
from pydantic import Field

from tools.definitions import ExtendArgs, TableArgs, parse_arguments
from tools.records.log import Grid
from tools.research.table.layout import cells_of
from tools.runs.tables import add_to_table, grown, make_table
from tools.runs.versions import latest
from ui.server.evidence import with_report
from ui.server.problems import NotNow
from ui.server.runs import Runs
from ui.server.shapes import Body, Started, Words
from ui.server.version_routes import queue_version
from ui.server.workshop import Workshop
from utils.errors import UsageError


class Addition(Body):
    """Without `rows`, each file in use becomes one, unless the table's rows were named."""

    rows: list[str] = Field(default=[], description="Options, papers, or the names of files")
    columns: list[str] = Field(default=[], description="What to find out for each row")
    send_private: bool = Field(default=False, description="Let searches carry private details")


class TableRequest(Addition):
    """A table of up to 20 columns and 1,000 cells. Without `rows`, each file in use is one."""

    about: Words | None = Field(default=None, description="The subject that the rows share")


def table_routes(runs: Runs, workshop: Workshop) -> APIRouter:
    """A table is followed, read, compared and exported by its id, like any run."""
    router = APIRouter(prefix="/api/tables", tags=["Tables"])

    def has_files() -> bool:
        """Which rows they give is for the job to find, since they may not be read yet."""
        now = workshop.selection.now()
        return bool(now.docs or now.libraries)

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
        may_grow = any(row.url for row in grid.rows) and has_files()
        if len(cells_of(log)) >= len(grid.rows) * len(grid.columns) and not may_grow:
            raise UsageError("The table lacks no cell. Name a row or a column to add.")
        return queue_version(runs, log, lambda p, c: add_to_table(p, latest(p.logs, log), args, c))

    return router
