"""SearXNG, the metasearch engine that users run themselves."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from tools.records.source import Hit, SourceInfo, SourceKind
from tools.search.filters import period, with_sites
from tools.search.merge import merge_hits
from tools.search.papers.record import text_at
from tools.search.provider import Answer
from tools.search.query import Query
from tools.search.replies import as_list, objects, results, year_at
from tools.search.topic import is_off_topic
from utils.config import SearchSettings
from utils.control import Control
from utils.http import Cause, Reply, Request, ServiceFault, is_loopback
from utils.service_client import Service, ServiceClient
from utils.text import one_line, shorten
from utils.urls import site_of

# Each page is one more request to every engine, so ordinary searches make do with the first.
_ONE_PAGE_UP_TO = 20
_MOST_PAGES = 10
# At the start of a word these choose an engine, a language or a time-out; `!!` leaves the site.
_COMMAND_MARKS = "!?:<"

_START = """Start one with Docker:
  mkdir -p ~/.footnote-searxng
  echo '{{use_default_settings: true, search: {{formats: [html, json]}}}}' \\
    > ~/.footnote-searxng/settings.yml
  docker run -d --name searxng --restart unless-stopped -p 127.0.0.1:{port}:8080 \\
    -e SEARXNG_SECRET="$(openssl rand -hex 32)" \\
    -v ~/.footnote-searxng:/etc/searxng searxng/searxng
Or set search.searxng_url to one that runs, or search.use_searxng to false."""
_CHECK_ADDRESS = "Check that search.searxng_url is SearXNG's own address."
_SEE_LOG = "Its log should say why (with Docker: `docker logs searxng`)."
_CURES: dict[Cause, str] = {
    "unreachable": "Check that it is running and that search.searxng_url is right.",
    "certificate": "Check the scheme in search.searxng_url, or name your certificate authority's "
    "file in SSL_CERT_FILE.",
    "forbidden": "It most likely has JSON switched off: add `json` to `search.formats` in its "
    "settings.yml and restart it. If it needs a login, put that in search.searxng_url.",
    "rate_limited": "Set `server.limiter: false` in its settings.yml, or add this machine to "
    "`pass_ip` in its limiter.toml.",
    "upstream": "Check its internet connection. If engines are blocking it, wait, choose others "
    "in search.searxng_engines, or raise search.pace_seconds.",
    "redirect": "Set search.searxng_url to the address that it redirects to.",
    "rejected": _CHECK_ADDRESS,
    "bad_reply": _CHECK_ADDRESS,
}


@dataclass(frozen=True)
class _Page:
    hits: tuple[Hit, ...]
    failed_engines: dict[str, str]


class SearXNG:
    """Searches through the JSON API of SearXNG, or of searx before it."""

    def __init__(self, settings: SearchSettings, client: ServiceClient) -> None:
        # Paced even on localhost, since it passes every search on from the user's own address.
        self.service = Service("searxng", "SearXNG", settings.searxng_url.removesuffix("/search"))
        self._default_engines = settings.searxng_engines
        self._client = client
        self._installed: list[dict[str, Any]] | None = None

    def search(self, query: Query, control: Control) -> Answer:
        """Ask SearXNG. An empty answer because most engines failed is a fault."""
        words = (word.lstrip(_COMMAND_MARKS) for word in query.text.split())
        engines = [name.strip().lower() for name in query.engines or self._default_engines]
        params = {"q": with_sites(list(filter(None, words)), query.scope), "format": "json"}
        if engines:
            params["engines"] = ",".join(engines)
        elif query.scholarly:  # SearXNG asks the engine as well as the category.
            params |= {"engines": "google scholar", "categories": "general"}
        if (recent := period(query.scope)) and self._filters_by_date(engines, control):
            params["time_range"] = recent

        first = self._page(params, query, control)
        hits, failed = merge_hits(first.hits), first.failed_engines
        shortfalls, partial = [], False
        if failed:
            named = ", ".join(f"{name} ({reason})" for name, reason in sorted(failed.items()))
            asked = self._engines_asked(engines, control).keys()
            working = asked - failed.keys()
            partial = len(working) < len(asked) / 2
            if not hits and (partial or not asked):
                whom = "most engines" if working else "any engine"
                raise ServiceFault("upstream", f"got no answer from {whom}: {named}")
            shortfalls.append(f"got no answer from {named}")
        if is_off_topic(query.text, hits):
            shortfalls.append("gave only hits that seem to be about something else")
            return Answer(hits, tuple(shortfalls), partial, off_topic=True)

        for number in range(2, _MOST_PAGES + 1):
            if query.limit <= _ONE_PAGE_UP_TO or not 0 < len(hits) < query.limit:
                break
            try:
                page = self._page({**params, "pageno": str(number)}, query, control)
            except ServiceFault as fault:
                shortfalls.append(f"{fault} on page {number}")
                break
            before, hits = len(hits), merge_hits([*hits, *page.hits])
            if len(hits) == before:
                break
        return Answer(hits, tuple(shortfalls), partial)

    def cure(self, fault: ServiceFault) -> str:
        """What the user can do about a fault."""
        address = self._client.address(self.service)
        if fault.cause == "unreachable" and is_loopback(address):
            return _START.format(port=urlsplit(address).port or 80)
        return _CURES.get(fault.cause, _SEE_LOG)

    def _page(self, params: dict[str, str], query: Query, control: Control) -> _Page:
        def keep(page: _Page) -> bool:
            """What failing engines have spoilt would outlast them in the cache."""
            return not (is_off_topic(query.text, page.hits) if page.hits else page.failed_engines)

        request = Request("/search", params=params)
        return self._client.call(self.service, request, _read, control, keep)

    def _filters_by_date(self, wanted: list[str], control: Control) -> bool:
        """Given a time range, SearXNG silently skips each engine that has no such filter.

        None that the user named may be lost so, and of its own choice no more than half.
        """
        can = [
            bool(e.get("time_range_support")) for e in self._engines_asked(wanted, control).values()
        ]
        return any(can) and sum(can) >= len(can) * (1 if wanted else 0.5)

    def _engines_asked(self, wanted: list[str], control: Control) -> dict[str, dict[str, Any]]:
        """The engines that really run: a search names only those that failed. Empty if unknown."""
        if self._installed is None:
            try:
                about = self._client.call(
                    self.service, Request("/config"), Reply.json_object, control, lambda _: False
                )
            except ServiceFault:
                return {}
            self._installed = objects(about.get("engines"))
        known = {text_at(engine, "name"): engine for engine in self._installed}
        # SearXNG drops unknown names, and with none left it searches its general category. That
        # holds dictionaries and converters too, which never fail and find no pages.
        general = {n: e for n, e in known.items() if e.get("enabled") and _is_in("general", e)}
        web = {name: engine for name, engine in general.items() if _is_in("web", engine)}
        return {name: known[name] for name in wanted if name in known} or web or general


def _is_in(category: str, engine: dict[str, Any]) -> bool:
    return category in as_list(engine.get("categories"))


def _read(reply: Reply) -> _Page:
    body = reply.json_object()
    rows = results(body.get("results"))
    # Wikipedia's article on the query comes only as an infobox.
    hits = [*_infobox_hits(objects(body.get("infoboxes"))), *map(_hit, rows)]
    pairs = (pair for pair in map(as_list, as_list(body.get("unresponsive_engines"))) if pair)
    failed = {shorten(str(pair[0]), 40): shorten(str(pair[-1]), 60) for pair in pairs}
    return _Page(tuple(hits), failed)


def _hit(result: dict[str, Any]) -> Hit:
    url = text_at(result, "url")
    authors = as_list(result.get("authors")) or [text_at(result, "authors")]
    info = SourceInfo(
        url=url,
        title=text_at(result, "title"),
        authors=[name for name in authors if isinstance(name, str)],
        year=year_at(result, "publishedDate"),
        venue=text_at(result, "journal"),
        doi=re.sub(r"(?i)^(https?://(dx\.)?doi\.org/|doi:)", "", one_line(text_at(result, "doi"))),
        kind="paper" if result.get("template") == "paper.html" else _kind(url),
    )
    return Hit(info, text_at(result, "content"), "searxng")


def _infobox_hits(boxes: list[dict[str, Any]]) -> Iterator[Hit]:
    for box in boxes:
        links = [text_at(box, "id"), *(text_at(link, "url") for link in objects(box.get("urls")))]
        if url := next(filter(site_of, links), None):
            info = SourceInfo(url=url, title=text_at(box, "infobox"), kind=_kind(url))
            yield Hit(info, text_at(box, "content"), "searxng")


def _kind(url: str) -> SourceKind:
    return "encyclopedia" if f".{site_of(url)}".endswith(".wikipedia.org") else "web"
