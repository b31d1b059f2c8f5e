"""Deleting, as /forget does it: say what would go, and erase it from every store."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pydantic import BaseModel, Field

from tools.forgetting.erasing import forget
from tools.forgetting.losses import leftovers, losses
from tools.forgetting.plan import Plan, Planner
from ui.server.conversation import Conversation
from ui.server.jobs import Jobs
from ui.server.problems import NotNow
from ui.server.workshop import Workshop

Choice = Callable[[Planner], Plan]
_PATIENCE_SECONDS = 2  # A job goes on for a moment after its result is shown.


class Losses(BaseModel):
    """What a deletion takes, in words."""

    goes: list[str]
    stays: list[str] = Field(description="Files that are kept, and may still hold some of it")


class Eraser:
    """The open `conversation` lets go of what is erased."""

    def __init__(self, workshop: Workshop, jobs: Jobs, conversation: Conversation) -> None:
        self._workshop, self._jobs, self._conversation = workshop, jobs, conversation

    def preview(self, choose: Choice) -> Losses:
        """What `erase` would take. Raises NotNow while a job is at work."""
        with self._between_jobs():
            planner = Planner(self._workshop.parts, self._conversation.in_hand)
        plan = choose(planner)
        return _told(plan, len(plan.urls))

    def erase(self, choose: Choice) -> Losses:
        """Raises NotNow while a job is at work, since that could write it back."""
        with self._between_jobs():
            parts, in_hand = self._workshop.parts, self._conversation.in_hand
            plan, documents = forget(parts, choose, in_hand=in_hand)
            self._conversation.forget(plan.prune)
        return _told(plan, documents)

    @contextmanager
    def _between_jobs(self) -> Iterator[None]:
        """A job that comes meanwhile waits, and then finds only what is left."""
        jobs, deadline = self._jobs, time.monotonic() + _PATIENCE_SECONDS
        while jobs.current or jobs.queued or not jobs.working.acquire(blocking=False):
            if time.monotonic() > deadline:
                raise NotNow("Nothing can be deleted while Footnote is at work. Wait, or stop it.")
            time.sleep(0.1)
        try:
            now = self._workshop.selection.now()  # What was unticked since the last job can go.
            self._workshop.parts.files.keep_only(now.docs, now.libraries)
            yield
        finally:
            jobs.working.release()


def _told(plan: Plan, documents: int) -> Losses:
    goes = list(losses(plan, documents, with_paths=False))
    return Losses(goes=goes, stays=leftovers(plan, with_paths=False))
