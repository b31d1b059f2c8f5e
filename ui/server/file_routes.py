"""Files, folders and libraries: what is searched beside the web."""

import os
from pathlib import Path

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from tools.forgetting.plan import Plan, Planner
from tools.forgetting.traces import Target
from tools.libraries.stock import Stock
from tools.reading.folders import path_of, shown
from tools.uploads import LARGEST_UPLOAD
from ui.server.eraser import Choice, Eraser, Losses
from ui.server.jobs import STILL_ON_THE_WEB
from ui.server.own_files import FileChoice
from ui.server.problems import NotFound
from ui.server.shapes import Body, Words
from ui.server.tasks import TaskState
from ui.server.upload import RAW_BODY, Name, Uploaded, receive


class Held(BaseModel):
    """A file, a folder or a library. What was `read` is known only while it is in use."""

    name: str
    paths: list[str]
    is_upload: bool = False
    in_use: bool
    is_waiting: bool = Field(description="In use, and read when the next job begins at the latest")
    read: list[str] = []
    problems: dict[str, str] = Field(default={}, description="Why a file is not read, or in part")


class Files(BaseModel):
    """What can be searched. A change counts at once. `tasks` read what was added, in the queue."""

    files: list[Held]
    libraries: list[Held]
    use_web: bool
    is_still_on_the_web: bool = Field(description="It is off, but the job at work began with it")
    may_name_paths: bool = Field(description="Only if the server listens on loopback")
    largest_upload: int = LARGEST_UPLOAD
    tasks: list[TaskState]
    warnings: list[str]


class FileChange(Body):
    """What to begin to search, and what to cease to."""

    add: list[Words] = Field(default=[], description="Uploads by their names, or whole paths")
    drop: list[str] = Field(default=[], description="Paths as they are listed, to untick")
    remove: list[str] = Field(
        default=[], description="Paths to take off the list. They stay on disk"
    )
    library: Words | None = Field(default=None, description="Add them to this library, old or new")


class LibraryUse(Body):
    """A library, and whether it is searched."""

    name: Words
    in_use: bool


class WebUse(Body):
    """False keeps research, chat, tables and checks to your files."""

    use_web: bool


def file_routes(own: FileChoice, eraser: Eraser) -> APIRouter:
    """The routes under /api/files and /api/libraries."""
    router = APIRouter(tags=["Files"])

    @router.get("/api/files")
    def list_files_and_libraries() -> Files:
        """Answers at once. Ask again until no task is `queued` or `running`."""
        tasks = [task.state.model_copy() for task in own.tasks]  # First, as they may end meanwhile.
        parts, uploads = own.workshop.parts, own.uploads.listed()
        read, opened, stock = parts.files.at_a_glance()
        now = own.selection.now()
        roots, is_late = list(map(Path, now.docs)), own.jobs.is_on_the_web and not now.use_web
        files, libraries = [], []
        for path in dict.fromkeys([*uploads, *sorted([*roots, *map(Path, now.unticked)])]):
            held = _held(shown(path.name), [path], path in roots, path in read, stock)
            if why := now.unticked.get(str(path)):
                held.problems = {held.name: why}
            files.append(held.model_copy(update={"is_upload": path in uploads}))
        for name, urls in parts.files.libraries.catalog.roots().items():
            paths = list(map(path_of, urls))
            libraries.append(_held(name, paths, name in now.libraries, name in opened, stock))
        return Files(
            files=files,
            libraries=libraries,
            use_web=now.use_web,
            is_still_on_the_web=is_late,
            may_name_paths=own.workshop.is_local,
            tasks=tasks,
            warnings=list(filter(None, [own.selection.problem, STILL_ON_THE_WEB * is_late])),
        )

    @router.put("/api/files/upload", openapi_extra=RAW_BODY)
    async def upload_a_file(request: Request, name: Name) -> Uploaded:
        """The body is the file. Add it to have it read. Another of the same name gets a number."""
        return await receive(request, name, own.uploads, is_draft=False)

    def uploaded(name: str) -> str:
        if (path := own.uploads.folder / name) not in own.uploads.listed():
            raise NotFound("There is no upload of that name.")
        return str(path)

    @router.get("/api/files/upload")
    def see_what_deleting_takes(name: str, keep_reports: bool = False) -> Losses:
        """Nothing is deleted yet."""
        return eraser.preview(_deletion(uploaded(name), keep_reports))

    @router.delete("/api/files/upload")
    def delete_an_upload(name: str, keep_reports: bool = False) -> Losses:
        """As /forget. With `keep_reports`, reports, chats and memory keep what they have of it."""
        path = uploaded(name)
        losses = eraser.erase(_deletion(path, keep_reports))
        own.change([], [])  # What was said of reading it goes too.
        return losses

    @router.post("/api/files", status_code=202)
    def add_or_drop_files(change: FileChange) -> Files:
        """A bibliography becomes a library. Hidden paths and Footnote's own are refused."""
        own.change(change.add, change.drop, change.library)
        if change.remove:
            own.selection.drop(change.remove)
        return list_files_and_libraries()

    @router.put("/api/files/web")
    def switch_the_web(wish: WebUse) -> Files:
        """For jobs that have not begun. One that was asked for with the web off stays off it."""
        own.selection.switch_web(wish.use_web)
        return list_files_and_libraries()

    @router.post("/api/files/stop")
    def stop_reading() -> Files:
        """What was read so far need not be read again."""
        own.stop()
        return list_files_and_libraries()

    @router.put("/api/libraries", status_code=202)
    def use_a_library(wish: LibraryUse) -> Files:
        """Using it brings it up to date."""
        own.use_library(wish.name, wish.in_use)
        return list_files_and_libraries()

    @router.delete("/api/libraries", status_code=202)
    def remove_a_library(name: str) -> Files:
        """Its index is erased. Its files stay, and so do the reports that cite them."""
        own.use_library(name, is_wanted=False, is_kept=False)
        return list_files_and_libraries()

    return router


def _deletion(path: str, keep_reports: bool) -> Choice:
    def choose(planner: Planner) -> Plan:
        plan = planner.sources(Target(path))
        alone = Plan(lambda same: same, uploads=[Path(path)], libraries=plan.libraries)
        return alone if keep_reports else plan

    return choose


def _held(name: str, paths: list[Path], in_use: bool, is_read: bool, stock: Stock) -> Held:
    places = [Path(os.path.realpath(path)) for path in paths] + paths
    part = Stock([s for s in stock.shelves if in_use and s.root in places], stock.states)
    roots = (shelf.root if shelf.is_folder else shelf.root.parent for shelf in part.shelves)
    inside = shown(next(roots, "")) + os.sep
    shelved = {s.root.as_uri() for s in stock.shelves if s.entries}
    failures = (each for each in part.failures() if each.target not in shelved)
    problems = {shown(path_of(f.target)).removeprefix(inside): f.reason for f in failures}
    if is_away := in_use and not any(map(os.path.lexists, paths)):
        problems = {name: "It is not there. It is searched again when it is back."}
    return Held(
        name=name,
        paths=[str(path).encode(errors="replace").decode() for path in paths],
        in_use=in_use,
        is_waiting=in_use and not (is_read or is_away),
        read=[shown(path).removeprefix(inside) for path in part.sources.values() if not is_away],
        problems=problems,
    )
