"""List, search and delete runs."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from tools.runs.history import Entry, history
from ui.server.eraser import Choice, Eraser, Losses
from ui.server.problems import NotFound, NotNow
from ui.server.runs import Runs, outcome
from ui.server.shapes import RunState
from utils.text import shorten

Versions = Annotated[Literal["one", "all"], Query(description="This version alone, or all")]


class Listed(BaseModel):
    """A run in the history. `request` is set for a follow-up."""

    id: str
    topic: str
    timestamp: str
    status: RunState
    resumable: bool
    request: str | None
    sources: int
    is_table: bool
    version: int | None = Field(description="Counts from 1. Null for an unfinished edit")
    is_found: bool = Field(default=True, description="False if only other versions have `words`")
    earlier: list["Listed"] = Field(default=[], description="With `grouped`, its other versions")


class Listing(BaseModel):
    """Runs, the latest first. `warnings` name the logs that could not be read."""

    runs: list[Listed]
    has_more: bool
    warnings: list[str]


def history_routes(runs: Runs, eraser: Eraser) -> APIRouter:
    """The list under /api/research, and deleting from it."""
    router = APIRouter(tags=["History"])

    def listed(entry: Entry, is_found: bool) -> Listed:
        state = runs.state(entry.id)
        status = state or outcome(entry.status, "", entry.resumable)[0]
        now = {"status": status, "resumable": entry.resumable and not state, "is_found": is_found}
        return Listed.model_validate(entry.model_dump() | now)

    def chosen(id: str, versions: Versions) -> Choice:
        if id not in runs.logs.ids():
            raise NotFound(f"There is no run {shorten(id, 60)!r}.")
        if runs.state(id):
            raise NotNow("This research is under way. Stop it before you delete it.")
        return lambda planner: planner.runs([id], all_versions=versions == "all")

    @router.get("/api/research")
    def list_the_runs(
        words: Annotated[str, Query(max_length=200)] = "",
        limit: Annotated[int, Query(ge=1)] = 50,
        grouped: Annotated[bool, Query(description="One entry for each report")] = False,
    ) -> Listing:
        """With `words`, the runs that have them all as whole words in their topic or report.
        If `grouped`, a report that is found comes with all its versions."""
        warnings: list[str] = []
        groups: dict[str, list[Listed]] = {}
        ids = {e.id for e in history(runs.logs, words, lambda _: None)} if words.strip() else None
        for entry in history(runs.logs, "", warnings.append):
            each = listed(entry, ids is None or entry.id in ids)
            groups.setdefault(entry.first if grouped else entry.path, []).append(each)
        lines = (line for line in groups.values() if any(each.is_found for each in line))
        found = [last.model_copy(update={"earlier": rest}) for last, *rest in lines]
        return Listing(runs=found[:limit], has_more=len(found) > limit, warnings=warnings)

    @router.get("/api/research/{id}/deletion")
    def preview_a_deletion(id: str, versions: Versions = "one") -> Losses:
        """What deleting the run would take. Nothing is changed."""
        return eraser.preview(chosen(id, versions))

    @router.delete("/api/research/{id}")
    def delete_a_run(id: str, versions: Versions = "one") -> Losses:
        """For good, with its exports, its turns in conversations, and the sources in memory that
        nothing else has read. Refused with 409 while any job is at work."""
        return eraser.erase(chosen(id, versions))

    return router
