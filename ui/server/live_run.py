"""A run of this process, from the queue to its end: its messages, and what it is asking."""

import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from tools.records.events import Event, Notice, PlanProposed, RunEnded, RunStarted, SubjectWanted
from tools.records.log import ResearchLog, Status
from tools.records.log_store import LogStore, read_log
from tools.research.plan.approval import REVIEW, answered, whole_list
from tools.research.workbook import Workbook
from tools.runs.history import is_resumable
from ui.server.feed import Feed
from ui.server.jobs import Job, Jobs
from ui.server.narration import Narrator, ending, step
from ui.server.problems import NotNow, explain
from ui.server.shapes import Approval, Planned, Progress, Question, RunState, now
from utils.errors import Cancelled, StoreError, UsageError

# A question stays open for as long as no other job is kept waiting longer than this.
PATIENCE_SECONDS = 120.0
_UNANSWERED = "Nobody answered while other work was waiting, so the run made way."


@dataclass(frozen=True)
class Ticket:
    """What is known of a run that has no log yet."""

    id: str
    topic: str
    follows: str | None
    timestamp: str = field(default_factory=now)


@dataclass(frozen=True)
class Advice:
    """The warnings of a run that failed. They say how to mend it, which its log does not."""

    warnings: tuple[str, ...]


def kept_advice(logs: LogStore, log: ResearchLog) -> tuple[str, ...]:
    """What a failed run advised, in this process or an earlier one."""
    kept = _workbook(logs, log.id).get(Advice, "")
    return kept.warnings if kept and log.status == "failed" else ()


def _workbook(logs: LogStore, id: str) -> Workbook:
    return Workbook(logs.workbook(id), lambda _: None)  # The run has told of a disk that refuses.


class LiveRun:
    """`job` is the run itself, or the chat turn that began it."""

    def __init__(
        self,
        id: str,
        job: Job,
        jobs: Jobs,
        logs: LogStore,
        feed: Feed[Progress],
        narrator: Narrator,
    ) -> None:
        self.id = id
        self.ticket: Ticket | None = None
        self.job = job
        self.feed = feed
        self.state: RunState = "queued"
        self.message = "Waiting for its turn"
        self.question: Question | None = None
        self.unsaved: ResearchLog | None = None  # Kept here if the disk has refused it.
        self._jobs = jobs
        self._logs = logs
        self._narrator = narrator
        self._about: PlanProposed | SubjectWanted | None = None  # What the next question is on.
        self._answers: list[str] = []  # The engine takes one change of its plan at a time.
        self._made_way = False
        self._saved_at: int | None = None
        self._changed = threading.Condition()

    @property
    def has_ended(self) -> bool:
        """Whether the last message has been sent."""
        return self.state not in ("queued", "running", "waiting")

    @property
    def is_outdated(self) -> bool:
        """Whether its log has changed since it ended. Its messages may have what was forgotten."""
        return self.has_ended and self._saved_at != self._logs.times().get(self.id)

    def begin(self) -> None:
        """Tell of work that has its turn, and may take a while to make a log."""
        with self._changed:
            self.state, self.message = "running", "Starting"
            self.feed.add(step("phase_started", "run", self.message))

    def hear(self, event: Event) -> None:
        """Pass an event on to whoever follows the run."""
        with self._changed:
            if self.has_ended:
                return
            if isinstance(event, RunStarted):
                self.state, self.message = "running", "Starting"
            elif isinstance(event, PlanProposed | SubjectWanted):
                self._about = event
            elif isinstance(event, Notice) and event.level == "warning":
                self._answers.clear()  # A plan that could not be changed as asked is shown again.
            self._send(self._narrator.tell(event))
            if self._narrator.phase:
                self.message = self._narrator.phase.detail
            if isinstance(event, RunEnded):
                if self._made_way:
                    self._record("stopped", _UNANSWERED)
                if event.status in ("complete", "no_evidence"):
                    self._send(self._narrator.complete_phase())
                self.end(event.status, _UNANSWERED if self._made_way else event.reason)

    def finish(self, error: Exception | None) -> None:
        """End a run that the engine has not ended: it never began, or it is stuck."""
        with self._changed:
            if self.has_ended:
                return
            if error is None:
                self.end("complete", "Another Footnote has finished this run.")
                return
            status: Status = "stopped" if isinstance(error, Cancelled) else "failed"
            began = self.state != "queued"
            reason = explain(error) if began or status == "failed" else "Stopped before its turn."
            if not self.ticket:
                self._record(status, reason)
            self.end(status, reason)

    def end(self, status: Status, reason: str) -> None:
        """Send the last message."""
        with self._changed:
            self._saved_at = self._logs.times().get(self.id)
            if status == "failed" and self._saved_at:
                told = (m for m in self.feed.since(0) if m.details["kind"] == "warning")
                advice = Advice(tuple(m.details.get("text", m.message) for m in told))
                _workbook(self._logs, self.id).put("", advice)
            self.state, self.message, self.question = status, reason, None
            self.feed.add(ending(status, reason))
            self.feed.close()

    def ask(self, text: str) -> str | None:
        """Wait for a client's answer. Without one in time, the run is stopped."""
        question, control, asked = self._question(text), self.job.control, time.monotonic()
        with self._changed:
            if self._answers:
                return self._answers.pop(0)
            self._send(self._narrator.complete_phase())
            self.state, self.question, self.message = "waiting", question, question.text
            details = question.model_dump(exclude={"text"})
            self.feed.add(step("user_input_needed", "question", question.text, **details))
        while not control.cancelled:
            with self._changed:
                if self._changed.wait_for(lambda: self.question is None, 0.05):
                    return self._answers.pop(0) if self._answers else self.ask(text)
            if min(time.monotonic() - asked, self._jobs.longest_wait) > PATIENCE_SECONDS:
                self._made_way = True
                control.cancel()
        return None

    def direct(self, text: str) -> None:
        """Give the run a direction, which is on disk on return. Raises NotNow and StoreError."""
        with self._changed:
            is_open = not self.has_ended
            if self.state == "queued" and not self.ticket:  # No engine has the log yet, to save it.
                log = read_log(self._logs.path(self.id), migrate=False)
                if self.job is not self._jobs.current and not is_resumable(self._logs, log):
                    raise NotNow(f"Another Footnote has taken {self.id} over.")
                self._logs.add_direction(self.id, text)
        if not (is_open and self.job.control.direct(text)):
            raise NotNow(f"{self.id} has ended meanwhile, so it cannot take a direction.")

    def answer(self, approval: Approval) -> None:
        """Answer the open question. Raises NotNow if there is none, and UsageError."""
        if is_direction := approval.approved and self._is_direction(approval.answer):
            self.direct(approval.answer or "")  # The engine would save it only after our reply.
        with self._changed:
            if self.question is None:
                raise NotNow(f"{self.id} is not waiting for an answer. It is {self.state}.")
            if not approval.approved:
                self.job.control.cancel()
                return
            if not (self.question.queries or approval.answer):
                raise UsageError(f"answer: is needed. The run asks: {self.question.text}")
            is_plan = bool(self.question.queries)
            edits = [whole_list(approval.queries or (), approval.reworded)]
            self._answers = edits if approval.queries and is_plan else []
            if approval.answer and not (is_direction and self._answers):
                self._answers.append(approval.answer)
            if is_plan and (approval.final or not self._answers):
                self._answers.append("")
            told = approval.answer or f"The plan is {'edited' if approval.queries else 'accepted'}."
            self.state, self.question = "running", None
            self.feed.add(step("obstacle_resolved", "answer", told))
            self._changed.notify()

    def write_now(self) -> None:
        """End the search, and tell every client so."""
        with self._changed:
            if not (self.has_ended or self.job.control.writing_now):
                self.job.control.write_now()
                told = "The search ends here, and the report is written from what it has found."
                self.feed.add(step("phase_completed", "note", told, write_now=True))

    def _question(self, text: str) -> Question:
        match self._about:
            case PlanProposed(queries, sources, subs) if text == REVIEW:
                served = ((sub.text, [q for q in sub.queries if q in queries]) for sub in subs)
                return Question(
                    text="Is this the right plan?",
                    queries=list(queries),
                    sources=list(sources),
                    sub_questions=[Planned(text=text, queries=own) for text, own in served],
                )
            case SubjectWanted(own, offer):
                return Question(text=text, own=own, offer=offer)
        return Question(text=text)

    def _is_direction(self, answer: str | None) -> bool:
        """Whether an answer to the open plan is a wish in words."""
        if answer and (question := self.question) and question.queries:
            with suppress(Cancelled, StoreError, ValueError):  # The engine will tell of these.
                brief = read_log(self._logs.path(self.id), migrate=False).brief
                return brief is not None and answered(brief, answer) is None
        return False

    def _send(self, messages: Iterable[Progress]) -> None:
        for message in messages:
            if message.details["kind"] == "text":  # Each has the whole of its section so far.
                self.feed.forget(lambda earlier: earlier.details.get("state") == "draft")
            self.feed.add(message)

    def _record(self, status: Status, reason: str) -> None:
        """Put an ending into the log that the engine does not know of."""
        try:
            log = read_log(self._logs.path(self.id))
            is_ours = self.state != "queued" or is_resumable(self._logs, log)
            if is_ours and not log.report:
                log.status, log.stop_reason = status, reason
                self._logs.save(log)
        except StoreError as error:
            self.feed.add(step("obstacle_encountered", "warning", str(error)))
