"""Check a draft. The latest draft and its result are kept until they are replaced or deleted."""

import shutil
from contextlib import suppress
from pathlib import Path

from fastapi import APIRouter, Request
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field

from tools.drafts.check import check_draft
from tools.drafts.places import COPY
from tools.parts import Parts
from tools.research.write.repair import JUDGE_BILLIONS
from tools.uploads import KeptCheck, Uploads, among, read_kept, stored_name
from ui.server.checked_draft import CheckedDraft, checked_draft
from ui.server.jobs import Jobs
from ui.server.problems import NotFound, NotNow
from ui.server.shapes import Body
from ui.server.tasks import Task, TaskState
from ui.server.upload import RAW_BODY, Name, Uploaded, receive
from utils.at_work import at_work
from utils.control import Control
from utils.errors import StoreError, UsageError
from utils.home import write_atomically


class CheckRequest(Body):
    """The files and libraries in use are among the draft's sources."""

    names: list[str] = Field(min_length=1, description="The draft, then any file that it includes")
    find_sources: bool = Field(default=False, description="Search for each uncited claim")
    use_model: bool = Field(default=False, description="Let the chat model judge doubts")


class Check(BaseModel):
    """How the latest check stands, and the result of the latest that was finished."""

    task: TaskState | None
    result: CheckedDraft | None = None
    drafts: list[str] = Field(description="The files that are kept, checked or not")
    problem: str | None = Field(default=None, description="Why the kept result cannot be shown")


class _Stored(KeptCheck):
    result: CheckedDraft


def check_routes(uploads: Uploads, jobs: Jobs) -> APIRouter:
    """The routes under /api/check."""
    router = APIRouter(prefix="/api/check", tags=["Drafts"])
    tasks: list[Task] = []
    copy = uploads.drafts / ".copy.docx"

    def drafts() -> list[Path]:
        return sorted(path for path in uploads.drafts.rglob("[!.]*") if path.is_file())

    def refuse_if_checking() -> None:
        if any(task.is_open for task in tasks):
            raise NotNow("A draft is being checked. Wait for that, or stop it.")

    @router.put("/upload", openapi_extra=RAW_BODY)
    async def upload_a_draft(request: Request, name: Name) -> Uploaded:
        """The body is the file: Word, PDF, LaTeX, Markdown or text, or a LaTeX draft's .bib."""
        refuse_if_checking()
        return await receive(request, name, uploads, is_draft=True)

    @router.post("", status_code=202)
    def check_a_draft(wish: CheckRequest) -> Check:
        """Queues the check of uploaded files. Any others that were uploaded for a check go."""
        refuse_if_checking()
        paths = [uploads.drafts / stored_name(name) for name in wish.names]
        if lost := [path.name for path in paths if not path.is_file()]:
            raise NotFound(f"“{lost[0]}” is not here. Upload it first.")

        def work(parts: Parts, control: Control) -> None:
            with at_work(parts.config.home, control):
                for old in {*drafts()} - {*paths}:
                    old.unlink()
                stored = _check(parts, paths[0], wish, copy, control)
                stored.result.warnings = tasks[0].state.warnings
                write_atomically(uploads.last_check, stored.model_dump_json())

        tasks[:] = [Task("Reading the draft", work)]
        try:
            jobs.submit(lambda: tasks[0])
        except Exception:
            tasks.clear()
            raise
        return see_the_check()

    @router.get("")
    def see_the_check() -> Check:
        """Answers at once. While a check is under way there is no `result`."""
        state = next((task.state.model_copy() for task in tasks), None)
        names = [path.relative_to(uploads.drafts).as_posix() for path in drafts()]
        check = Check(task=state, drafts=names)
        if not state or state.status not in ("queued", "running"):
            try:
                stored = read_kept(uploads.last_check, _Stored)
                check.result = stored.result if stored else None
            except StoreError as error:
                check.problem = f"The last result cannot be shown. Check the draft again. {error}"
        return check

    @router.post("/stop")
    def stop_the_check() -> Check:
        """The draft stays, and so does the result of an earlier check."""
        for task in tasks:
            jobs.cancel(task)
        return see_the_check()

    @router.get("/copy", response_class=FileResponse)
    def download_the_commented_copy() -> FileResponse:
        """A Word draft, with a comment on each sentence that needs attention."""
        if not ((result := see_the_check().result) and result.commented_copy):
            raise NotFound("There is no copy with comments. Only a Word draft gets one.")
        return FileResponse(copy, filename=result.commented_copy)

    @router.delete("", status_code=204)
    def delete_the_draft() -> None:
        """With its result and its copy. The web pages that it cites stay in the cache."""
        refuse_if_checking()
        tasks.clear()
        with suppress(FileNotFoundError):
            shutil.rmtree(uploads.drafts)

    return router


def _has_unticked(parts: Parts) -> bool:
    roots, libraries, stock = parts.files.at_a_glance()
    known = {*(uploads := Uploads(parts.config.home)).listed()} - {*roots}
    with suppress(StoreError):  # The list of files tells of that.
        known.update(map(Path, uploads.in_use().unticked))
    is_spare = any(not among(stock.sources, [path]) for path in known)  # Else a library has it.
    return is_spare or bool(parts.files.libraries.catalog.roots().keys() - {*libraries})


def _check(parts: Parts, path: Path, wish: CheckRequest, copy: Path, control: Control) -> _Stored:
    own = parts.copy()
    own.planner, own.writer, own.model = None, None, parts.model if wish.use_model else None
    if wish.find_sources and not parts.use_web:
        parts.warn("The web is switched off, so sources were sought only among your files.")
    try:
        found = check_draft(own, path, control, wish.find_sources, folder=copy.parent)
    except UsageError as error:
        raise UsageError(str(error).replace(str(path), f"“{path.name}”")) from error
    if wish.use_model and found.judged is None:
        parts.warn(
            f"No model judged: that needs one of {JUDGE_BILLIONS}B parameters or more "
            "that may see your files."
        )
    if any(claim.verdict == "unreachable" for claim in found.claims) and _has_unticked(parts):
        parts.warn(
            "Some of your files or libraries are not ticked, and were not searched. If a source "
            "that could not be reached is among them, tick it under Files and check again."
        )
    copy.unlink(missing_ok=True)
    if found.commented_copy:
        Path(found.commented_copy).rename(copy).chmod(0o600)
        found.commented_copy = f"{path.stem}{COPY}.docx"
    return _Stored(addresses=found.addresses, result=checked_draft(path.name, found))
