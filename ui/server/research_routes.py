"""Start, follow, steer and read runs."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, WebSocket

from ui.server.evidence import report_of
from ui.server.narration import step
from ui.server.runs import Runs
from ui.server.shapes import (
    Approval,
    DirectionRequest,
    Report,
    ResumeRequest,
    RunStatus,
    Started,
    StartRequest,
)
from ui.server.sockets import until_gone, until_one_ends
from utils.errors import FootnoteError


def research_routes(runs: Runs) -> APIRouter:
    """The routes under /api/research, and /ws/research/{id}."""
    router = APIRouter(tags=["Research"])

    @router.post("/api/research/start")
    def start_a_run(request: StartRequest) -> Started:
        """Returns at once. The run is queued, and /ws/research/{id} tells of its progress."""
        return Started(id=runs.start(request, request.ask_questions))

    @router.get("/api/profiles")
    def list_the_profiles() -> dict[str, str]:
        """The fields that a run's `profile` may name, each with what it is for."""
        return {name: profile.about for name, profile in runs.workshop.parts.profiles.items()}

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
        """After `queries`, an `answer` or both, the changed plan is shown again unless `final`."""
        approval = approval or Approval()
        (runs.addressed if approval.approved else runs.active)(id).answer(approval)
        return runs.status(id)

    @router.post("/api/research/{id}/stop")
    def stop_a_run(id: str) -> RunStatus:
        """What it has done is kept, and it can be resumed."""
        runs.stop(id)
        return runs.status(id)

    @router.post("/api/research/{id}/write")
    def write_now(id: str) -> RunStatus:
        """Ends the search, and has the report written from what is read, or a first reading."""
        runs.active(id).write_now()
        return runs.status(id)

    @router.post("/api/research/{id}/direct")
    def give_a_direction(id: str, request: DirectionRequest) -> RunStatus:
        """It is saved at once. The run takes it up before its next step, or when resumed."""
        runs.addressed(id).direct(request.direction)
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
