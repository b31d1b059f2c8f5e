"""The record of a run as it happens: its log on disk, its failures, and what each stage cost."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import product
from pathlib import Path
from typing import Protocol

from tools.parts import Parts
from tools.records.events import Event, Notice, StageStarted, StepFailed
from tools.records.log import Failure, ResearchLog, Spending, Stage
from tools.records.log_store import LogStore
from tools.records.private import Detail
from tools.research.workbook import Workbook
from tools.search.private.details import told
from utils.errors import StoreError


class Recorder(Protocol):
    """All that a stage may do with the journal. It never sees the log."""

    workbook: Workbook

    def emit(self, event: Event) -> None:
        """Tell the views."""

    def fail(self, stage: Stage, target: str, reason: str) -> None:
        """Record a failure or a fallback."""

    def fail_all(self, failures: Iterable[Failure]) -> None:
        """Record what a search or a download reports."""

    def tell_held_back(self, details: Iterable[Detail]) -> None:
        """Tell the user what no search will carry."""

    def stage(self, stage: Stage, detail: str = "") -> AbstractContextManager[None]:
        """Announce a step, and charge it with its time and tokens."""


class Journal:
    """Keeps a log up to date. Without a store, as for a quick search, nothing is written."""

    def __init__(self, parts: Parts, log: ResearchLog, store: LogStore | None) -> None:
        self.log = log
        self.workbook = Workbook(store.workbook(log.id) if store else None, parts.warn)
        self.path: Path | None = None
        self._parts = parts
        self._store = store
        self._clock = time.monotonic()
        self._saving = threading.Lock()
        self._told: list[str] = []

    def emit(self, event: Event) -> None:
        """Tell the views."""
        self._parts.events.emit(event)

    def fail(self, stage: Stage, target: str, reason: str) -> None:
        """Record a failure or a fallback, once."""
        failure = Failure(stage=stage, target=target, reason=reason)
        if failure not in self.log.failures:
            self.log.failures.append(failure)
            self.emit(StepFailed(failure))

    def fail_all(self, failures: Iterable[Failure]) -> None:
        """Record what a search or a download reports."""
        known = {(f.stage, f.target, f.reason) for f in self.log.failures}
        for key, failure in {(f.stage, f.target, f.reason): f for f in failures}.items():
            if key not in known:  # A folder can bring thousands.
                self.log.failures.append(failure)
                self.emit(StepFailed(failure))

    def tell_held_back(self, details: Iterable[Detail]) -> None:
        """Tell the user what no search will carry, once."""
        new = {d.text: d for d in details if not any(d.text in text for text in self._told)}
        if new:
            self._told += new
            self.emit(Notice(told(list(new.values()))))

    @contextmanager
    def stage(self, stage: Stage, detail: str = "") -> Iterator[None]:
        """Announce a step, charge it with its time and tokens, and save the log after it."""
        if detail:
            self.emit(StageStarted(stage, detail))
        spent = [(model.spent, model.spent.model_copy()) for model in self._parts.models]
        started = time.monotonic()
        try:
            yield
        finally:
            own = self.log.usage.stages.setdefault(stage, Spending())
            own.seconds = round(own.seconds + time.monotonic() - started, 2)
            for total, (now, before) in product((own, self.log.usage), spent):
                total.model_calls += now.model_calls - before.model_calls
                total.prompt_tokens += now.prompt_tokens - before.prompt_tokens
                total.output_tokens += now.output_tokens - before.output_tokens
            self.save()

    def note_missing_models(self) -> None:
        """Put on record which small models could not be loaded."""
        for role, problem in self._parts.small.problems().items():
            self.fail("check" if role.endswith("entailment") else "rank", role, problem)

    def accept_direction(self, text: str) -> bool:
        """Save a direction at once, from any thread. False if the run is finished."""
        try:
            with self._saving:
                if not self.log.is_unfinished:
                    return False
                self.log.add_direction(text)
                # Not `save`: a step may be half done, and no run could be resumed from that.
                if self._store and self._store.path(self.log.id).exists():
                    self._store.add_direction(self.log.id, text)
        except StoreError as error:
            self._parts.warn(f"The direction holds only until this run stops. {error}")
        return True

    def go_back_to(self, earlier: ResearchLog) -> None:
        """Give up what was done since an earlier state of the log, but none of its directions."""
        with self._saving:
            for direction in self.log.directions:
                if direction not in earlier.directions:
                    earlier.add_direction(direction.text)
            self.log = earlier

    def drop_late_directions(self) -> list[str]:
        """Take the directions that a finished run has not read out of its log."""
        with self._saving:
            late = [] if self.log.is_unfinished else self.log.waiting_directions
            self.log.directions = [each for each in self.log.directions if each not in late]
        return [direction.text for direction in late]

    def tick(self) -> None:
        """Bring the run's time up to date."""
        now = time.monotonic()
        self.log.usage.seconds = round(self.log.usage.seconds + now - self._clock, 2)
        self._clock = now

    def save(self) -> None:
        """Write the log. A disk that refuses it does not cost the user the report."""
        self.tick()
        if self._store:
            try:
                with self._saving:
                    self.path = self._store.save(self.log)
            except StoreError as error:
                self.path = None
                self.fail("save", "the log", str(error))
