"""The API and the page, put together."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from tools.export.html import TABLE_STYLE
from ui.server.chat_routes import chat_routes
from ui.server.check_routes import check_routes
from ui.server.conversation import Conversation
from ui.server.eraser import Eraser
from ui.server.export_routes import export_routes
from ui.server.file_routes import file_routes
from ui.server.history_routes import history_routes
from ui.server.jobs import Jobs
from ui.server.model_watch import ModelWatch
from ui.server.own_files import FileChoice
from ui.server.problems import explain, explain_invalid, status_of
from ui.server.research_routes import research_routes
from ui.server.runs import Runs
from ui.server.settings_routes import settings_routes
from ui.server.shapes import Health
from ui.server.table_routes import table_routes
from ui.server.version_routes import version_routes
from ui.server.workshop import Workshop
from utils.config_update import BadSettings
from utils.errors import Cancelled, FootnoteError

STATIC = Path(__file__).with_name("static")
DESCRIPTION = (
    "Every request needs the header `Authorization: Bearer TOKEN`. A socket also takes `?token=`. "
    "Bodies are JSON, except that an upload's is the file. An error's `detail` is a sentence.\n\n"
    "The socket `/ws/chat` takes `{type: user, content}` and sends `{type, content, timestamp}`, "
    "with the types user, token, assistant, done and error.\n\n"
    "The socket `/ws/research/{id}` sends `{type, message, details, timestamp}`, from the start "
    "or from `?after=N`, and closes when the run has ended."
)


def create_app(workshop: Workshop, jobs: Jobs, carry_on: bool) -> FastAPI:
    """The application, without its guard. With `carry_on`, chat goes on where it last stood."""
    # FastAPI's own pages of docs load their code from a CDN.
    app = FastAPI(
        title="Footnote API", version="1", description=DESCRIPTION, docs_url=None, redoc_url=None
    )
    runs = Runs(workshop, jobs)
    conversation = Conversation(jobs, runs)
    eraser = Eraser(workshop, jobs, conversation)
    if carry_on:
        conversation.reopen(None)
    app.include_router(chat_routes(conversation, eraser))
    app.include_router(research_routes(runs))
    app.include_router(history_routes(runs, eraser))
    own = FileChoice(workshop, jobs)
    app.include_router(file_routes(own, eraser))
    app.include_router(check_routes(own.uploads, jobs))
    app.include_router(version_routes(runs))
    app.include_router(table_routes(runs, workshop))
    app.include_router(export_routes(runs))
    watch = ModelWatch(workshop)
    app.include_router(settings_routes(workshop, watch))
    for kind in (FootnoteError, Cancelled, RequestValidationError, Exception):
        app.add_exception_handler(kind, _error)

    @app.get("/api/health", tags=["Health"])
    def check_the_server() -> Health:
        """Answers at once, also during a run."""
        model, busy = watch.state(patience=0).model, jobs.current is not None
        return Health(model=model, busy=busy, queued=len(jobs.queued))

    @app.get("/", include_in_schema=False)
    def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    @app.get("/docs", include_in_schema=False)
    def docs() -> FileResponse:
        return FileResponse(STATIC / "docs.html")

    @app.get("/static/tables.css", include_in_schema=False)
    def shared_style() -> FileResponse:
        return FileResponse(TABLE_STYLE)

    mimetypes.add_type("text/javascript", ".js")  # Windows may say otherwise, and modules fail.
    app.mount("/static", StaticFiles(directory=STATIC))
    return app


def _error(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        return JSONResponse({"detail": explain_invalid(error.errors())}, 422)
    body: dict[str, object] = {"detail": explain(error)}
    if isinstance(error, BadSettings):
        body |= {"reasons": error.reasons, "unproven": list(error.unproven)}
    return JSONResponse(body, status_of(error))
