"""Start, follow, steer and read runs."""

import asyncio
import itertools
from typing import Annotated

from fastapi import APIRouter, Query, WebSocket
from pydantic import BaseModel

from tools.runs.history import Entry, history
from ui.server.evidence import report_of
from ui.server.narration import step
from ui.server.runs import Runs, outcome
from ui.server.shapes import (
    Approval,
    DirectionRequest,
    Report,
    ResumeRequest,
    RunState,
    RunStatus,
    Started,
    StartRequest,
)
from ui.server.sockets import until_gone, until_one_ends
from utils.errors import FootnoteError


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


def research_routes(runs: Runs) -> APIRouter:
    """The routes under /api/research, and /ws/research/{id}."""
    router = APIRouter(tags=["Research"])

    def listed(entry: Entry) -> Listed:
        state = runs.state(entry.id)
        status = state or outcome(entry.status, "", entry.resumable)[0]
        now = {"status": status, "resumable": entry.resumable and not state}
        return Listed.model_validate(entry.model_dump() | now)

    @router.post("/api/research/start")
    def start_a_run(request: StartRequest) -> Started:
        """Returns at once. The run is queued, and /ws/research/{id} tells of its progress."""
        return Started(id=runs.start(request, request.ask_questions))

    @router.get("/api/research")
    def list_the_runs(
        words: Annotated[str, Query(max_length=200)] = "", limit: Annotated[int, Query(ge=1)] = 50
    ) -> Listing:
        """With `words`, the runs that have them all in their topic or report."""
        warnings: list[str] = []
        entries = history(runs.logs, words, warnings.append)
        first = [listed(entry) for entry in itertools.islice(entries, min(limit, 10_000))]
        return Listing(runs=first, has_more=next(entries, None) is not None, warnings=warnings)

    @router.get("/api/research/{id}/status")
    def read_the_status(id: str) -> RunStatus:
        """Of any saved run, whichever process made it."""
        return runs.status(id)

    @router.get("/api/research/{id}/report")
    def read_the_report(id: str) -> Report:
        """As Markdown and HTML, with each sentence's verdict and passages."""
        return report_of(runs.log(id))

    @router.post("/api/research/{id}/approve")
    def answer_a_waiting_run(id: str, approval: Approval | None = None) -> RunStatus:
        """After `queries` or an `answer`, the changed plan is shown for approval again."""
        runs.active(id).answer(approval or Approval())
        return runs.status(id)

    @router.post("/api/research/{id}/stop")
    def stop_a_run(id: str) -> RunStatus:
        """What it has done is kept, and it can be resumed."""
        runs.stop(id)
        return runs.status(id)

    @router.post("/api/research/{id}/write")
    def write_now(id: str) -> RunStatus:
        """Ends the search, and has the report written from what has been read."""
        runs.active(id).job.control.write_now()
        return runs.status(id)

    @router.post("/api/research/{id}/direct")
    def give_a_direction(id: str, request: DirectionRequest) -> RunStatus:
        """It is saved at once. The run takes it up before its next step, or when resumed."""
        runs.active(id).direct(request.direction)
        return runs.status(id)

    @router.post("/api/research/{id}/resume")
    def resume_a_run(id: str, request: ResumeRequest | None = None) -> Started:
        """Queues an unfinished run, to go on from its last finished step."""
        return Started(id=runs.resume(id, bool(request and request.ask_questions)))

    @router.websocket("/ws/research/{id}")
    async def progress(socket: WebSocket, id: str, after: Annotated[int, Query(ge=0)] = 0) -> None:
        async def send() -> None:
            try:
                feed, start = await asyncio.to_thread(runs.feed, id, after)
            except FootnoteError as error:
                await socket.send_json(step("error", "refusal", str(error), number=0).model_dump())
                await socket.close(1008)
                return
            async for message in feed.follow(start):
                await socket.send_json(message.model_dump())
            await socket.close()

        await socket.accept()
        await until_one_ends(send(), until_gone(socket))

    return router
