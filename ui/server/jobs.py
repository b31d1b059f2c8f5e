"""The queue. There is one model and one event stream, so one job is done at a time."""

import threading
import time
from collections.abc import Callable
from typing import Protocol, TypeVar

from tools.parts import Parts
from tools.records.events import Event
from ui.server.problems import Busy, explain
from ui.server.workshop import Workshop
from utils.config import Config
from utils.control import Control
from utils.errors import Cancelled, FootnoteError

MOST_QUEUED = 50
_SECONDS_TO_STOP = 5


class Job(Protocol):
    """A run or a chat turn."""

    control: Control

    def work(self, parts: Parts) -> None:
        """Do it, on the queue's thread."""

    def hear(self, event: Event) -> None:
        """Take an event of the work."""

    def finish(self, error: Exception | None) -> None:
        """Called last, also for a job that never began. A second call changes nothing."""


J = TypeVar("J", bound=Job)


class Jobs:
    """Works through jobs in the order of their coming."""

    def __init__(self, workshop: Workshop, say: Callable[[str], None]) -> None:
        self.current: Job | None = None
        self._workshop = workshop
        self._say = say
        self._queued: dict[Job, float] = {}  # With the time at which each came.
        self._is_closed = False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._work, name="jobs", daemon=True)
        self._thread.start()

    @property
    def config(self) -> Config:
        """The settings as they are now."""
        return self._workshop.parts.config

    @property
    def queued(self) -> list[Job]:
        """The jobs that have not begun, the next first."""
        with self._changed:
            return list(self._queued)

    @property
    def longest_wait(self) -> float:
        """For how many seconds the next job has been waiting."""
        with self._changed:
            return next((time.monotonic() - since for since in self._queued.values()), 0)

    def submit(self, make: Callable[[], J]) -> J:
        """Make a job and queue it. Raises Busy before anything is made."""
        with self._changed:
            if self._is_closed:
                raise Busy("The server is shutting down.")
            if len(self._queued) >= MOST_QUEUED:
                raise Busy(f"{MOST_QUEUED} jobs are waiting already. Try again later.")
            job = make()
            self._queued[job] = time.monotonic()
            self._changed.notify()
        return job

    def cancel(self, job: Job) -> None:
        """Stop a job, whether or not it has begun."""
        with self._changed:
            was_queued = self._queued.pop(job, None) is not None
        job.control.cancel()
        if was_queued:
            job.finish(Cancelled())

    def close(self) -> bool:
        """Stop every job, and return whether there was any."""
        with self._changed:
            self._is_closed = True
            left = [*filter(None, [self.current]), *self._queued]
            self._changed.notify()
        for job in left:
            self.cancel(job)
        self._thread.join(_SECONDS_TO_STOP)
        if stuck := self.current:  # In a step that cannot be broken into, as a model's loading.
            stuck.finish(Cancelled())
        return bool(left)

    def _work(self) -> None:
        while job := self._take():
            try:
                self._do(job)
            except Exception as error:  # The queue must outlive any fault of one job.
                self._say(explain(error))
            finally:
                self.current = None

    def _take(self) -> Job | None:
        with self._changed:
            self._changed.wait_for(lambda: self._queued or self._is_closed)
            if self._is_closed:
                return None
            self.current = job = next(iter(self._queued))
            del self._queued[job]
            return job

    def _do(self, job: Job) -> None:
        try:
            with self._workshop.lend() as parts, parts.events.listening(job.hear):
                parts.open_missing_models()
                job.control.check()
                job.work(parts)
        except Exception as error:
            job.finish(error)
            if not isinstance(error, FootnoteError | Cancelled):
                raise
        else:
            job.finish(None)
