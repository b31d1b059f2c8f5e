"""The list of runs."""

import itertools
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel

from tools.runs.history import Entry, history
from ui.server.runs import Runs, outcome
from ui.server.shapes import RunState


class Listed(BaseModel):
    """A run in the history. `request` is set for a follow-up."""

    id: str
    topic: str
    timestamp: str
    status: RunState
    resumable: bool
    request: str | None
    sources: int


class Listing(BaseModel):
    """Runs, the latest first. `warnings` name the logs that could not be read."""

    runs: list[Listed]
    has_more: bool
    warnings: list[str]


def history_routes(runs: Runs) -> APIRouter:
    """The route /api/research."""
    router = APIRouter(tags=["Research"])

    def listed(entry: Entry) -> Listed:
        state = runs.state(entry.id)
        status = state or outcome(entry.status, "", entry.resumable)[0]
        now = {"status": status, "resumable": entry.resumable and not state}
        return Listed.model_validate(entry.model_dump() | now)

    @router.get("/api/research")
    def list_the_runs(
        words: Annotated[str, Query(max_length=200)] = "", limit: Annotated[int, Query(ge=1)] = 50
    ) -> Listing:
        """With `words`, the runs that have them all in their topic or report."""
        warnings: list[str] = []
        entries = history(runs.logs, words, warnings.append)
        first = [listed(entry) for entry in itertools.islice(entries, min(limit, 10_000))]
        return Listing(runs=first, has_more=next(entries, None) is not None, warnings=warnings)

    return router
