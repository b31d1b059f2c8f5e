"""Search the web with the first provider that works."""

import threading
from collections.abc import Callable
from dataclasses import replace

from tools.records.log import Failure
from tools.search.duckduckgo import DuckDuckGo
from tools.search.merge import merge_hits
from tools.search.provider import Provider
from tools.search.query import Query, Results
from tools.search.searxng import SearXNG
from utils.config import Config
from utils.control import Control
from utils.http import ServiceFault
from utils.service_client import ServiceClient
from utils.text import counted, one_line

_PROBE = Query("encyclopedia")


class Searcher:
    """The providers, their order, and the one client that they share. Safe across threads."""

    def __init__(self, config: Config, warn: Callable[[str], None]) -> None:
        self._settings = config.search
        self._client = ServiceClient(config.search)
        web: list[Provider] = [DuckDuckGo(self._client)]
        if config.search.use_searxng:
            web.insert(0, SearXNG(config.search, self._client))
        self._web = [provider for provider in web if self._client.allows(provider.service)]
        self._warn = warn
        self._warned: set[tuple[str, str]] = set()
        self._lock = threading.Lock()

    def search(self, query: Query, control: Control) -> Results:
        """The hits for a query, and what went wrong on the way. Raises only Cancelled."""
        control.check()
        query = replace(query, text=one_line(query.text))
        if not self._web:
            self._warn_once(("search", "no provider"), self._why_no_provider())
            return Results((), (_failure("web search", self._why_no_provider()),), answered=False)
        if not any(character.isalnum() for character in query.text):
            failure = _failure("web search", "The query has no words to search for.")
            return Results((), (failure,), answered=True)

        failures: list[Failure] = []
        for provider, fallback in zip(self._web, [*self._web[1:], None], strict=True):
            label = provider.service.label
            try:
                answer = provider.search(query, control)
            except ServiceFault as fault:
                reason = self._reason(provider, fault)
                failures.append(_failure(label, reason))
                instead = f" Trying {fallback.service.label} instead." if fallback else ""
                self._warn_once((label, fault.cause), f"{reason}{instead} {provider.cure(fault)}")
            else:
                failures += (_failure(label, f"{label} {part}.") for part in answer.shortfalls)
                hits = merge_hits(answer.hits)[: max(query.limit, 0)]
                return Results(hits, tuple(failures), answered=True)
        return Results((), tuple(failures), answered=False)

    def probe(self, control: Control) -> list[tuple[str, bool, str]]:
        """Make a test search on each provider: its name, whether it works, and the details."""
        if not self._web:
            return [("Web search", False, self._why_no_provider())]
        return [self._probe(provider, control) for provider in self._web]

    def _probe(self, provider: Provider, control: Control) -> tuple[str, bool, str]:
        label = provider.service.label
        try:
            answer = provider.search(_PROBE, control)
        except ServiceFault as fault:
            return label, False, f"{self._reason(provider, fault)} {provider.cure(fault)}"
        address = self._client.address(provider.service)
        found = f"{address} answered a test search with {counted(len(answer.hits), 'hit')}."
        return label, True, found + "".join(f" It {part}." for part in answer.shortfalls)

    def _reason(self, provider: Provider, fault: ServiceFault) -> str:
        return f"{provider.service.label} at {self._client.address(provider.service)} {fault}."

    def _why_no_provider(self) -> str:
        named = self._settings.providers or ()
        if "searxng" in named:
            return (
                "No service can search the web: search.use_searxng is false, and search.providers "
                "leaves out duckduckgo. Change one of the two."
            )
        return (
            f"No service can search the web: search.providers names {', '.join(named) or 'none'}. "
            "Add searxng or duckduckgo to it, or remove the setting."
        )

    def _warn_once(self, cause: tuple[str, str], message: str) -> None:
        with self._lock:
            if cause in self._warned:
                return
            self._warned.add(cause)
        self._warn(message)


def _failure(target: str, reason: str) -> Failure:
    return Failure(stage="search", target=target, reason=reason)
