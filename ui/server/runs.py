"""Every run by its id: those of this process as they happen, and the others from their logs."""

import secrets
import threading
from collections.abc import Callable, Iterable

from tools.definitions import ResearchArgs
from tools.parts import NOTHING_TO_SEARCH, Parts
from tools.records.events import AnswerReady, Event, RunEnded, RunStarted
from tools.records.log import ResearchLog, Status
from tools.records.log_store import read_log
from tools.research.plan.approval import REVIEW
from tools.runs.history import is_resumable
from tools.runs.lifecycle import Sources, prepare, resume
from ui.server.feed import Feed
from ui.server.jobs import Job, Jobs
from ui.server.live_run import LiveRun, Ticket, kept_advice
from ui.server.narration import Narrator, ending, retell, step
from ui.server.problems import NotFound, NotNow
from ui.server.shapes import Progress, RunState, RunStatus
from ui.server.tasks import FileTask
from ui.server.workshop import Workshop
from utils.control import Control
from utils.errors import UsageError
from utils.text import shorten

_ENDED_RUNS_KEPT = 50

# Makes a log, or returns the one that it follows if there was nothing to change.
Work = Callable[[Parts, Control], ResearchLog]


class Runs:
    """Safe across threads. An id from a client is only ever compared with the ids there are."""

    def __init__(self, workshop: Workshop, jobs: Jobs) -> None:
        self.logs = workshop.parts.logs
        # An answer of the chat is no run, but can be exported like one.
        self.answer_named: Callable[[str], ResearchLog | None] = lambda _: None
        self.workshop = workshop
        self._jobs = jobs
        self._live: dict[str, LiveRun] = {}
        self._lock = threading.Lock()

    def start(self, args: ResearchArgs, may_ask: bool) -> str:
        """Queue a new run. Its log is on disk before its id is returned, so no crash loses it."""

        def saved() -> ResearchLog:
            now = self.workshop.selection.now()
            # A new library is selected only by its task, which comes before this run.
            is_adding = any(
                isinstance(j, FileTask) for j in (self._jobs.current, *self._jobs.queued)
            )
            if not (now.use_web or now.docs or now.libraries or is_adding):
                raise UsageError(NOTHING_TO_SEARCH)
            sources: Sources = {"web": now.use_web, "docs": now.docs, "libraries": now.libraries}
            log = prepare(self.workshop.parts, args, sources)
            self.logs.save(log)
            return log

        return self._queue(saved, may_ask, is_new=True)

    def resume(self, id: str, may_ask: bool) -> str:
        """Queue an unfinished run. Raises NotNow for any other."""

        def unfinished() -> ResearchLog:
            status = self.status(id)
            if not status.resumable:
                raise NotNow(f"{id} cannot be resumed. It is {status.status}.")
            return self.log(id)

        return self._queue(unfinished, may_ask, is_new=False)

    def queue(
        self, topic: str, work: Work, follows: str | None = None, may_ask: bool = False
    ) -> str:
        """Queue work that makes its own log, such as a table or the version after `follows`.

        Returns a ticket that serves as a run's id. Its status has the log's id once there is one.
        """
        ticket = Ticket(f"job_{secrets.token_hex(6)}", topic, follows)

        def job() -> _RunJob:
            made = _RunJob(self, ticket.id, may_ask, work)
            made.run.ticket = ticket
            return made

        self._jobs.submit(job)
        return ticket.id

    def name(self, run: LiveRun, id: str) -> None:
        """Know a run that has a ticket by its log's id too."""
        with self._lock:
            run.id, run.ticket = id, None
            self._live[id] = run

    def register(self, id: str, job: Job) -> LiveRun:
        """Follow a run. For one that is resumed, what it goes on from is retold."""
        narrator, told = Narrator(), Feed[Progress]()
        if id in self.logs.ids() and (log := self.log(id)).brief:
            told = _feed_of(narrator.resume(log))
        with self._lock:
            earlier = self._live.pop(id, None)
            feed = Feed(max(told.last, earlier.feed.last if earlier else 0), told.since(0))
            run = LiveRun(id, job, self._jobs, self.logs, feed, narrator)
            ended = [key for key, each in self._live.items() if each.has_ended and not each.unsaved]
            for key in ended[:-_ENDED_RUNS_KEPT]:
                del self._live[key]
            self._live[id] = run
        return run

    def active(self, id: str) -> LiveRun:
        """A run that is queued or at work here. Raises NotFound or NotNow."""
        run = self._find(id)
        if run is None or run.has_ended:
            status = self.status(id)
            raise NotNow(f"{id} is not at work here. It is {status.status}. {status.message}")
        return run

    def addressed(self, id: str) -> LiveRun:
        """As `active`, for a direction or an answer, which may become a query."""
        self._jobs.entrust((run := self.active(id)).job)
        return run

    def stop(self, id: str) -> None:
        """Stop a run. One that has ended stays as it is."""
        if self.status(id).status in ("queued", "running", "waiting"):
            self._jobs.cancel(self.active(id).job)

    def log(self, id: str) -> ResearchLog:
        """A run's log. Raises NotFound or StoreError."""
        if run := self._find(id):
            if run.unsaved:
                return run.unsaved
            id = run.id
        if id not in self.logs.ids():
            if answer := self.answer_named(id):
                return answer
            raise NotFound(f"There is no run {shorten(id, 60)!r}.")
        return read_log(self.logs.path(id))

    def state(self, id: str) -> RunState | None:
        """The state of a run that is queued or at work here."""
        run = self._find(id)
        return run.state if run and not run.has_ended else None

    def status(self, id: str) -> RunStatus:
        """Where a run stands. Raises NotFound or StoreError."""
        run, queued = self._find(id), self._jobs.queued
        state = self.state(id)  # Before the log, which is saved before a run is told as ended.
        ticket = run.ticket if run else None
        log = self._stand_in(ticket) if ticket else self.log(id)
        follows = log.revision.of if log.revision else None
        if run and ticket:
            state, message, resumable, follows = run.state, run.message, False, ticket.follows
        elif run and state:
            message, resumable = run.message, False
        else:
            # The engine holds a run's lock for a moment after its end.
            is_ours = run and run.job is self._jobs.current
            resumable = log.is_unfinished if is_ours else is_resumable(self.logs, log)
            state, message = outcome(log.status, log.stop_reason, resumable)
        return RunStatus(
            id=log.id,
            status=state,
            topic=log.topic,
            timestamp=log.timestamp,
            message=message,
            position=queued.index(run.job) + 1 if run and run.job in queued else None,
            question=run.question if run else None,
            rounds=len(log.rounds),
            sources=len(log.sources),
            has_report=bool(log.report),
            resumable=resumable,
            follows=follows,
        )

    def feed(self, id: str, after: int) -> tuple[Feed[Progress], int]:
        """A run's messages, and the number to go on from. Raises NotFound or StoreError."""
        run = self._find(id)
        if run and (ticket := run.ticket):
            self._stand_in(ticket)
            return run.feed, after
        if run and not run.has_ended:
            return run.feed, after
        log = self.log(id)
        status, reason = outcome(log.status, log.stop_reason, is_resumable(self.logs, log))
        if run and run.state == status and not run.is_outdated:
            return run.feed, after
        told = retell(log, Narrator(), kept_advice(self.logs, log))
        feed = _feed_of([*told, ending(status, reason)])
        feed.close()
        return feed, min(after, feed.last - 1)  # The client's numbers may be another process's.

    def _find(self, id: str) -> LiveRun | None:
        """A ticket leads to its log's run, also once that has been resumed."""
        run = self._live.get(id)
        return run and self._live.get(run.id, run)

    def _stand_in(self, ticket: Ticket) -> ResearchLog:
        """What stands for a log that is yet to be made. It is gone with the run that it follows."""
        if ticket.follows and ticket.follows not in self.logs.ids():
            raise NotFound(f"The run {ticket.follows} has been deleted.")
        return ResearchLog(id=ticket.id, topic=ticket.topic, timestamp=ticket.timestamp)

    def _queue(self, get_log: Callable[[], ResearchLog], may_ask: bool, is_new: bool) -> str:
        return self._jobs.submit(lambda: _RunJob(self, get_log().id, may_ask, is_new=is_new)).run.id


def _feed_of(messages: Iterable[Progress]) -> Feed[Progress]:
    feed: Feed[Progress] = Feed()
    for message in messages:
        feed.add(message)
    return feed


def outcome(status: Status, reason: str, resumable: bool) -> tuple[Status, str]:
    """The status of a run that is not at work here. The log of a killed one says "running"."""
    if status != "running":
        return status, reason
    if resumable:
        return "stopped", "The run was interrupted."
    return "running", "Another Footnote is working on this run."


def put_to_client(run: LiveRun | None, question: str, may_ask: bool) -> str | None:
    """A plan is reviewed only if that was asked for. Other questions need `may_ask`."""
    is_wanted = may_ask or question == REVIEW
    return run.ask(question) if run and is_wanted and not run.has_ended else None


class _RunJob:
    """Carries the saved run `id` on, or else does the `work` that a ticket stands for."""

    def __init__(
        self, runs: Runs, id: str, may_ask: bool, work: Work | None = None, is_new: bool = False
    ) -> None:
        self.control: Control = Control(lambda text: put_to_client(self.run, text, may_ask))
        self.run: LiveRun = runs.register(id, self)
        self.run.feed.add(step("phase_started", "queue", self.run.message))
        self._runs, self._is_new = runs, is_new
        self._work = work or self._resume
        self._log: ResearchLog | None = None
        self._said = ""

    def work(self, parts: Parts) -> None:
        if self.run.ticket:
            self.run.begin()
        parts.searcher.warn_anew()  # Each run that needs advice on mending has to show it.
        log = self._work(parts, self.control)
        if (ticket := self.run.ticket) and log.id == ticket.follows:
            self.run.end("complete", self._said)
        elif ticket:  # As an update, it has saved its log only at the end.
            self._runs.name(self.run, log.id)
            self.run.end(log.status, log.stop_reason)

    def hear(self, event: Event) -> None:
        if isinstance(event, RunStarted) and self.run.ticket:
            self._runs.name(self.run, event.id)
        elif isinstance(event, AnswerReady) and self.run.ticket:
            self._said = event.markdown
        elif isinstance(event, RunEnded) and event.log_path is None:
            self.run.unsaved = self._log
        self.run.hear(event)

    def finish(self, error: Exception | None) -> None:
        self._log = None
        self.run.finish(error)

    def _resume(self, parts: Parts, control: Control) -> ResearchLog:
        # Read only now, since a terminal may have resumed the run while it was queued.
        self._log = self._runs.log(self.run.id)
        return resume(parts, self._log, control, self._is_new)
