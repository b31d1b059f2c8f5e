"""The queue. There is one model and one event stream, so one job is done at a time."""

import threading
import time
from collections.abc import Callable
from typing import Protocol, TypeVar
from weakref import WeakSet

from tools.parts import Parts
from tools.records.events import Event
from ui.server.problems import Busy, NotNow, explain
from ui.server.tasks import FileTask
from ui.server.workshop import Workshop
from utils.at_work import at_work
from utils.config import Config
from utils.control import Control
from utils.errors import Cancelled, FootnoteError

MOST_QUEUED = 50
_SECONDS_TO_STOP = 5
STILL_ON_THE_WEB = (
    "What is at work now began with the web, and goes on with it. To keep that to your files "
    "too, stop it, and then resume it or ask again."
)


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
        self.working = threading.Lock()  # Whoever holds it keeps the next job from beginning.
        self._workshop = workshop
        self._say = say
        self._queued: dict[Job, float] = {}  # With the time at which each came.
        self._off_the_web: WeakSet[Job] = WeakSet()  # They stay off it if it is switched on.
        self._on_the_web: Job | None = None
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

    @property
    def is_on_the_web(self) -> bool:
        """Whether the job at work began with the web, and so has it to its end."""
        return self._on_the_web is not None

    def entrust(self, job: Job) -> None:
        """Call before a job gets words of the user's. Raises NotNow if they would leave."""
        with self._changed:
            if not self._workshop.selection.now().use_web:
                if job is self._on_the_web:
                    raise NotNow(f"The web is switched off. {STILL_ON_THE_WEB}")
                self._off_the_web.add(job)

    def submit(self, make: Callable[[], J]) -> J:
        """Make a job and queue it. Raises Busy before anything is made."""
        with self._changed:
            if self._is_closed:
                raise Busy("The server is shutting down.")
            if len(self._queued) >= MOST_QUEUED:
                raise Busy(f"{MOST_QUEUED} jobs are waiting already. Try again later.")
            self.entrust(job := make())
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
            job.control.why_stopped = "The server was shut down."
            self.cancel(job)
        self._thread.join(_SECONDS_TO_STOP)
        if stuck := self.current:  # In a step that cannot be broken into, as a model's loading.
            stuck.finish(Cancelled())
        return bool(left)

    def _work(self) -> None:
        while job := self._take():
            try:
                with self.working:
                    self._do(job)
            except Exception as error:  # The queue must outlive any fault of one job.
                self._say(explain(error))
            finally:
                self.current = self._on_the_web = None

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
                if not isinstance(job, FileTask):
                    self._equip(parts, job)
                job.work(parts)
        except Exception as error:
            job.finish(error)
            if not isinstance(error, FootnoteError | Cancelled):
                raise
        else:
            job.finish(None)

    def _equip(self, parts: Parts, job: Job) -> None:
        """Give a job the selection as it stands once all of it is read."""
        selection, taken = self._workshop.selection, None
        parts.files.at_a_glance()  # It tells the selection of what was forgotten.
        while (wanted := selection.now()) != taken:
            with at_work(parts.config.home, job.control):
                for problem in parts.files.use_only(wanted.docs, wanted.libraries, job.control):
                    parts.warn(f"{problem} It is not searched this time.")
            taken = wanted
        with self._changed:
            parts.use_web = selection.now().use_web and job not in self._off_the_web
            self._on_the_web = job if parts.use_web else None
