"""Deleting, as /forget does it: say what would go, and erase it from every store."""

import time
from collections.abc import Callable

from pydantic import BaseModel, Field

from tools.forgetting.erasing import forget
from tools.forgetting.losses import leftovers, losses
from tools.forgetting.plan import Plan, Planner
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
    """`afterwards` has the open conversation let go of what was erased."""

    def __init__(self, workshop: Workshop, jobs: Jobs, afterwards: Callable[[], None]) -> None:
        self._workshop, self._jobs, self._afterwards = workshop, jobs, afterwards

    def preview(self, choose: Choice) -> Losses:
        """What `erase` would take. Raises NotNow while a job is at work."""
        self._check()
        plan = choose(Planner(self._workshop.parts))
        return _told(plan, len(plan.urls))

    def erase(self, choose: Choice) -> Losses:
        """Raises NotNow while a job is at work, since that could write it back."""
        self._check()
        plan, documents = forget(self._workshop.parts, choose)
        self._afterwards()
        return _told(plan, documents)

    def _check(self) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while self._jobs.current or self._jobs.queued:
            if time.monotonic() > deadline:
                raise NotNow("Nothing can be deleted while Footnote is at work. Wait, or stop it.")
            time.sleep(0.1)


def _told(plan: Plan, documents: int) -> Losses:
    return Losses(goes=list(losses(plan, documents)), stays=leftovers(plan))
