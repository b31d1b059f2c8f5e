"""One query on its way through the providers."""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from tools.records.source import Hit
from tools.search.merge import merge_hits
from tools.search.provider import Provider
from tools.search.query import Query
from tools.search.ranking import fuse
from tools.search.scope import allows
from utils.control import Control
from utils.http import ServiceFault

T = TypeVar("T")
R = TypeVar("R")

# The providers of a chain that may be asked, step by step.
Steps = Sequence[Sequence[Provider]]


@dataclass(frozen=True)
class Outcome:
    """What came of asking one provider. `successors` are those tried after its fault."""

    provider: Provider
    hits: tuple[Hit, ...] = ()
    shortfalls: tuple[str, ...] = ()
    fault: ServiceFault | None = None
    successors: Sequence[Provider] = ()


class Asking:
    """Asks each provider at most once, however many chains lead to it."""

    def __init__(self, query: Query, control: Control, note: Callable[[Outcome], None]) -> None:
        self._query = query
        self._control = control
        self._note = note
        self._turns: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._lock = threading.Lock()
        self.outcomes: dict[str, Outcome] = {}

    def follow(self, steps: Steps) -> tuple[Hit, ...]:
        """The hits of the first step in which a provider answers."""
        if not steps:
            return ()
        successors = steps[1] if steps[1:] else ()
        outcomes = in_parallel(lambda provider: self._once(provider, successors), steps[0])
        if all(outcome.fault for outcome in outcomes):
            return self.follow(steps[1:])
        return fuse([(1, outcome.hits) for outcome in outcomes], self._query)[: self._query.limit]

    def _once(self, provider: Provider, successors: Sequence[Provider]) -> Outcome:
        name = provider.service.name
        with self._lock:
            turn = self._turns[name]
        with turn:
            if name not in self.outcomes:
                self.outcomes[name] = self._ask(provider, successors)
                self._note(self.outcomes[name])
            return self.outcomes[name]

    def _ask(self, provider: Provider, successors: Sequence[Provider]) -> Outcome:
        query = self._query
        try:
            answer = provider.search(query, self._control)
        except ServiceFault as fault:
            return Outcome(provider, fault=fault, successors=successors)
        # The one place where the scope is enforced. What a service filters itself only saves hits.
        hits = merge_hits(hit for hit in answer.hits if allows(query.scope, hit.info))
        return Outcome(provider, hits[: query.limit], answer.shortfalls)


def in_parallel(job: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """The job's result for each item, in the items' order."""
    if len(items) < 2:
        return list(map(job, items))
    with ThreadPoolExecutor(len(items), "search") as pool:
        return list(pool.map(job, items))
