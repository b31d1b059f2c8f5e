"""Search the sources of a route, each with the first of its providers that works."""

import math
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from weakref import WeakKeyDictionary

from tools.records.log import Failure
from tools.records.source import Document, Hit
from tools.search.asking import Asking, Outcome, Plan, Steps
from tools.search.catalog import Catalog
from tools.search.errands import Errand, Errands, in_scope
from tools.search.private.details import details_in, without
from tools.search.probe import Probe, probe
from tools.search.provider import Answer, Provider
from tools.search.query import Query, Results
from tools.search.ranking import fuse
from tools.search.routes import EVERYTHING, SCHOLARLY, SOURCES, TAKING_TURNS, Route, chain_of
from tools.search.scope import parse_site
from utils.cache import open_cache
from utils.config import Config
from utils.control import Control
from utils.errors import ReadError, UsageError
from utils.http import Limits, ServiceFault
from utils.service_client import ServiceClient
from utils.text import one_line, shorten
from utils.words import terms

_MOST_FOR_WAITING = 0.75  # Of a query's time. The rest is for asking.
_LATE_WEIGHT = 0.5  # Of hits that were meant for an earlier query.


class Searcher:
    """The providers, and the one `client` that they share. Safe across threads."""

    def __init__(
        self, config: Config, warn: Callable[[str], None], limits: Limits | None = None
    ) -> None:
        self._config = config
        self._limits = limits
        self.client = ServiceClient(config.search, limits, open_cache(config, warn))
        self._catalog = Catalog(config, self.client)
        self._warn = warn
        self._warned: set[tuple[str, str]] = set()
        self._told: WeakKeyDictionary[Control, set[tuple[str, bool]]] = WeakKeyDictionary()
        self._errands: dict[Control, Errands] = {}
        self._lock = threading.Lock()

    def search(
        self, query: Query, control: Control, route: Route | None = None, *, exact: bool = False
    ) -> Results:
        """The hits for a query, and what went wrong on the way.

        Every query leaves here, so this is where private details are taken out. If no source of
        the route may be asked, all that may be are, unless `exact`. Raises Cancelled, or
        UsageError for a name that is no source or no site.
        """
        control.check()
        text, scope = one_line(query.text), query.scope
        text, held = without(text, () if scope.send_private else scope.private + details_in(text))
        if held and not terms(text):
            return Results((), (), answered=False, held=held)
        query = replace(query, text=text, limit=max(query.limit, 0))
        return replace(
            self._ask(query, control, route, exact), sent=text if held else None, held=held
        )

    @contextmanager
    def keeping_late_hits(self, control: Control) -> Iterator[None]:
        """In the block, slow and blocked searches go on, and later ones bring their hits along."""
        with control.child() as lasting:
            self._errands[control.root] = Errands(lasting)
            try:
                yield
            finally:
                del self._errands[control.root]

    def warn_anew(self) -> None:
        """Have a fault that still holds told again, to someone who may not have seen it."""
        with self._lock:
            self._warned.clear()

    def first_asked(self, route: Route) -> list[str]:
        """The services that a search on this route would go to, unless they fail."""
        queries = [Query("", place=place) for place in range(len(TAKING_TURNS))]
        plans = (self._plan(route, query) or self._plan(EVERYTHING, query) for query in queries)
        firsts = (provider for plan in plans for _, steps in plan for provider in steps[0])
        return list(dict.fromkeys(provider.service.label for provider in firsts))

    def text_of(self, hit: Hit, control: Control, download: Callable[[str], Document]) -> Document:
        """A hit's text, by `read` or else `download`. Raises ReadError or Cancelled.

        A Wikipedia article is lost only if both its API and its page fail.
        """
        wikipedia, url = self._catalog.wikipedia, hit.info.url
        if not (page := "wikipedia" in self._catalog.in_use and wikipedia.page_of(url)):
            return self.read(hit, control) or download(url)

        def from_page() -> Document:
            document = download(page)
            # The page is dated by the day on which the article was begun.
            info = hit.info if hit.provider == "wikipedia" else document.info
            return replace(
                document, info=info if page == url else info.model_copy(update={"url": url})
            )

        errors = []
        ways: list[Callable[[], Document | None]] = [partial(self.read, hit, control), from_page]
        for way in reversed(ways) if wikipedia.is_sparing else ways:
            try:
                if document := way():
                    return document
            except ReadError as error:
                errors.append(error)
        raise ReadError(" ".join(map(str, errors))) if errors[1:] else errors[0]

    def read(self, hit: Hit, control: Control) -> Document | None:
        """A hit's text from its provider's API. None means: download the page as usual.

        Raises ReadError or Cancelled.
        """
        for publisher in self._catalog.publishers:
            name = publisher.service.name
            # The page has tables that the API leaves out, so another provider's hit is downloaded,
            # unless an endpoint says where this service's traffic has to go.
            is_its_own = hit.provider == name or name in self._config.search.endpoints
            if name not in self._catalog.in_use or not is_its_own:
                continue
            try:
                document = publisher.read(hit.info.url, control)
            except ServiceFault as fault:
                raise ReadError(self.client.explain(publisher.service, fault)) from None
            if document:
                return _completed(document, hit)
        return None

    def probe(self, control: Control, web: bool = True) -> list[Probe]:
        """Try the web providers that are in use, or else the others, past the cache."""
        return probe(self._config, ServiceClient(self._config.search, self._limits), control, web)

    def _ask(self, query: Query, control: Control, route: Route | None, exact: bool) -> Results:
        route = route or {"web": 1}
        _check_names(route, query)
        plan = self._plan(route, query) or ([] if exact else self._plan(EVERYTHING, query))
        if not plan:
            return self._nobody_to_ask(route if exact else None, query)
        if not any(character.isalnum() for character in query.text):
            failure = _failure("web search", "The query has no words to search for.")
            return Results((), (failure,), answered=True)

        query = replace(query, scholarly=any(map(route.get, SCHOLARLY)))
        with control.child() as own:
            errands = self._errands.get(control.root) or Errands(own)
            asking = Asking(plan, query, control, self.client, errands)
            hits = asking.hits()
            self._warn_of(asking.outcomes)
            if provider := self._first_back(asking):
                rest = self.client.rest_left(provider.service)
                waits = rest <= asking.seconds_left * _MOST_FOR_WAITING
                self._tell_of_rest(provider.service.label, rest, waits, control)
                if waits:
                    control.sleep(rest)
                    hits = asking.hits(again=provider)
                else:
                    errands.left.append(Errand(provider, query, errands.control, rest))
        late = Answer(fuse([(1, each) for each in errands.late_hits()], query))
        hits = fuse([(1, hits), (_LATE_WEIGHT, in_scope(late, query).hits)], query)
        outcomes = asking.outcomes
        answers = (outcome for outcome in outcomes if not outcome.fault)
        searched = tuple((o.provider.service.label, len(o.answer.hits)) for o in answers)
        failures = tuple(self._failures(outcomes))
        return Results(hits, failures, bool(searched), searched, web=asking.web)

    def _first_back(self, asking: Asking) -> Provider | None:
        """If the web or every answer is missing, the provider whose rest ends first."""
        needed = asking.outcomes
        if not all(outcome.fault for outcome in needed):
            needed = [outcome for outcome in needed if outcome.is_web and asking.web == "lost"]
        rests = {o.provider: self.client.rest_left(o.provider.service) for o in needed}
        return min(filter(rests.get, rests), key=rests.__getitem__, default=None)

    def _tell_of_rest(self, label: str, seconds: float, waits: bool, control: Control) -> None:
        with self._lock:  # The queries of a round share a control, and say it once.
            told = self._told.setdefault(control, set())
            if (label, waits) in told:
                return
            told.add((label, waits))
        plan = "Waiting to ask it again." if waits else "This search goes on without it."
        self._warn(f"{label} may not be asked for another {math.ceil(seconds)} s. {plan}")

    def _plan(self, route: Route, query: Query) -> Plan:
        """The priority and steps of each source that has a provider to ask."""
        catalog = self._catalog
        plan: list[tuple[float, Steps]] = []
        for source, priority in route.items():
            steps = [
                [catalog.providers[name] for name in step if not catalog.obstacle(name, query)]
                for step in chain_of(source, route)
            ]
            if priority > 0 and any(steps):
                plan.append(
                    (priority, self._in_turn([step for step in steps if step], query.place))
                )
        return plan

    def _in_turn(self, steps: Steps, place: int) -> Steps:
        """The chain for a query's place. That, unlike who is free, is the same in every run.

        A blocked engine has no turn, or the one after it would get its whole share.
        """
        engines = (step for step in steps if step[0].service.name in TAKING_TURNS)
        turns = [step for step in engines if not self.client.rest_left(step[0].service)]
        order = islice(cycle(turns), place, None)
        return [next(order) if step in turns else step for step in steps]

    def _nobody_to_ask(self, exact_route: Route | None, query: Query) -> Results:
        catalog = self._catalog
        if exact_route:
            names = [chain_of(source, exact_route)[0][0] for source in exact_route]
        elif not (names := catalog.in_use):
            self._warn_once(("search", "no provider"), catalog.why_none_in_use())
            return Results((), (_failure("web search", catalog.why_none_in_use()),), False)
        failures = tuple(
            _failure(catalog.providers[name].service.label, obstacle)
            for name in names
            if (obstacle := catalog.obstacle(name, query))
        )
        # If only the scope stands in the way, there is nothing to find, and nothing is broken.
        return Results((), failures, answered=any(name in catalog.in_use for name in names))

    def _failures(self, outcomes: Iterable[Outcome]) -> Iterator[Failure]:
        for outcome in outcomes:
            label = outcome.provider.service.label
            if outcome.fault:
                yield _failure(label, self.client.explain(outcome.provider.service, outcome.fault))
            yield from (_failure(label, f"{label} {part}.") for part in outcome.answer.shortfalls)

    def _warn_of(self, outcomes: Iterable[Outcome]) -> None:
        for outcome in outcomes:
            provider, fault = outcome.provider, outcome.fault
            if not fault:
                continue
            message = self.client.explain(provider.service, fault)
            if others := " and ".join(other.service.label for other in outcome.successors):
                message += f" Trying {others} instead."
            if fault.cause != "slow":  # The user can do nothing about that.
                message += f" {provider.cure(fault)}"
            self._warn_once((provider.service.label, fault.cause), message)

    def _warn_once(self, cause: tuple[str, str], message: str) -> None:
        with self._lock:
            if cause in self._warned:
                return
            self._warned.add(cause)
        self._warn(message)


def _check_names(route: Route, query: Query) -> None:
    for source in route:
        if source not in SOURCES:
            raise UsageError(f"{source!r} is no source. Choose from {', '.join(SOURCES)}.")
    for site in (*query.scope.sites, *query.scope.excluded_sites):
        if not parse_site(site):
            raise UsageError(f"{shorten(site, 80)!r} is no site. Name one like example.org.")


def _completed(document: Document, hit: Hit) -> Document:
    """The document, with what only the search told about it."""
    if not document.blocks:
        raise ReadError("It holds no text.")
    info = document.info
    dated = info if info.year else hit.info
    known = {"title": info.title or hit.info.title, "year": dated.year, "date": dated.date}
    return replace(document, info=info.model_copy(update=known))


def _failure(target: str, reason: str) -> Failure:
    return Failure(stage="search", target=target, reason=reason)
