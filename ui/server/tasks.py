"""A job that makes no run, such as reading files. Clients ask how it stands."""

from collections.abc import Callable
from typing import Literal

from pydantic import BaseModel, Field

from tools.parts import Parts
from tools.records.events import Event, FilesProgress, Notice, Recognising, StageStarted
from ui.server.problems import explain
from utils.control import Control
from utils.errors import Cancelled
from utils.text import counted


class TaskState(BaseModel):
    """`message` is what it is doing, or why it failed."""

    status: Literal["queued", "running", "complete", "stopped", "failed"] = "queued"
    message: str
    share: float | None = Field(default=None, description="How much of the step is done, 0 to 1")
    warnings: list[str] = []


class Task:
    """Does `work` in the queue. `title` says what that is."""

    def __init__(self, title: str, work: Callable[[Parts, Control], None]) -> None:
        self.control, self.state, self._work = Control(), TaskState(message=title), work

    @property
    def is_open(self) -> bool:
        """Whether it has yet to end."""
        return self.state.status in ("queued", "running")

    def work(self, parts: Parts) -> None:
        """Do it."""
        self.state.status = "running"
        self._work(parts, self.control)

    def hear(self, event: Event) -> None:
        """Keep up with the work. What is said of the model before it begins is not about it."""
        state = self.state
        match event if state.status == "running" else None:
            case Notice(text, "warning"):
                state.warnings = list(dict.fromkeys([*state.warnings, text]))
            case Notice(text) | StageStarted(_, text):
                state.message, state.share = text, None
            case FilesProgress(done, total):
                state.message, state.share = f"{done:,} of {counted(total, 'file')}", done / total
            case Recognising(name, page, pages):
                state.message = f"Recognising the text of {name}, page {page} of {pages}"

    def finish(self, error: Exception | None) -> None:
        """Note how it ended."""
        if self.is_open:
            self.state.message = explain(error) if error else "Done."
            is_stopped = isinstance(error, Cancelled)
            self.state.status = "stopped" if is_stopped else "failed" if error else "complete"


class FileTask(Task):
    """Reads or removes just what it names. Every other job first reads all that is selected."""
