"""SearXNG, the metasearch engine that users run themselves."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from tools.records.source import Hit, SourceInfo, SourceKind
from tools.search.merge import merge_hits
from tools.search.provider import Answer
from tools.search.query import Query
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
    "file in REQUESTS_CA_BUNDLE.",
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
        self.service = Service("searxng", "SearXNG", settings.searxng_url.removesuffix("/search"))
        self._default_engines = settings.searxng_engines
        self._client = client
        self._installed: list[dict[str, Any]] | None = None

    def search(self, query: Query, control: Control) -> Answer:
        """Ask SearXNG. An empty answer because every engine failed is a fault."""
        words = (word.lstrip(_COMMAND_MARKS) for word in query.text.split())
        engines = [name.strip().lower() for name in query.engines or self._default_engines]
        params = {"q": " ".join(filter(None, words)), "format": "json"}
        if engines:
            params["engines"] = ",".join(engines)

        first = self._page(params, control)
        hits, failed = merge_hits(first.hits), first.failed_engines
        shortfalls = []
        if failed:
            named = ", ".join(f"{name} ({reason})" for name, reason in sorted(failed.items()))
            if not hits and self._engines_asked(engines, control) <= failed.keys():
                raise ServiceFault("upstream", f"got no answer from any engine: {named}")
            shortfalls.append(f"got no answer from {named}")

        for number in range(2, _MOST_PAGES + 1):
            if query.limit <= _ONE_PAGE_UP_TO or not 0 < len(hits) < query.limit:
                break
            try:
                page = self._page({**params, "pageno": str(number)}, control)
            except ServiceFault as fault:
                shortfalls.append(f"{fault} on page {number}")
                break
            before, hits = len(hits), merge_hits([*hits, *page.hits])
            if len(hits) == before:
                break
        return Answer(hits, tuple(shortfalls))

    def cure(self, fault: ServiceFault) -> str:
        """What the user can do about a fault."""
        address = self._client.address(self.service)
        if fault.cause == "unreachable" and is_loopback(address):
            return _START.format(port=urlsplit(address).port or 80)
        return _CURES.get(fault.cause, _SEE_LOG)

    def _page(self, params: dict[str, str], control: Control) -> _Page:
        return self._client.call(self.service, Request("/search", params=params), _read, control)

    def _engines_asked(self, wanted: list[str], control: Control) -> set[str]:
        """The engines that really ran: a search names only those that failed. Empty if unknown."""
        if self._installed is None:
            try:
                about = self._client.call(
                    self.service, Request("/config"), Reply.json_object, control
                )
            except ServiceFault:
                return set()
            self._installed = _objects(about.get("engines"))
        known = {_text(engine, "name") for engine in self._installed}
        # SearXNG drops unknown names, and with none left it searches its general category.
        return known.intersection(wanted) or {
            _text(engine, "name")
            for engine in self._installed
            if engine.get("enabled") and "general" in _list(engine.get("categories"))
        }


def _read(reply: Reply) -> _Page:
    body = reply.json_object()
    if not isinstance(body.get("results"), list):
        raise ServiceFault("bad_reply", "answered with JSON that holds no list of results")
    # Wikipedia's article on the query comes only as an infobox.
    hits = [*_infobox_hits(_objects(body.get("infoboxes"))), *map(_hit, _objects(body["results"]))]
    pairs = (pair for pair in map(_list, _list(body.get("unresponsive_engines"))) if pair)
    failed = {shorten(str(pair[0]), 40): shorten(str(pair[-1]), 60) for pair in pairs}
    return _Page(tuple(hits), failed)


def _hit(result: dict[str, Any]) -> Hit:
    url = _text(result, "url")
    year = re.match(r"\d{4}(?!\d)", _text(result, "publishedDate"))
    authors = _list(result.get("authors")) or [_text(result, "authors")]
    info = SourceInfo(
        url=url,
        title=_text(result, "title"),
        authors=[name for name in authors if isinstance(name, str)],
        year=int(year[0]) if year else None,
        venue=_text(result, "journal"),
        doi=re.sub(r"(?i)^(https?://(dx\.)?doi\.org/|doi:)", "", one_line(_text(result, "doi"))),
        kind="paper" if result.get("template") == "paper.html" else _kind(url),
    )
    return Hit(info, _text(result, "content"), "searxng")


def _infobox_hits(boxes: list[dict[str, Any]]) -> Iterator[Hit]:
    for box in boxes:
        links = [_text(box, "id"), *(_text(link, "url") for link in _objects(box.get("urls")))]
        if url := next(filter(site_of, links), None):
            info = SourceInfo(url=url, title=_text(box, "infobox"), kind=_kind(url))
            yield Hit(info, _text(box, "content"), "searxng")


def _kind(url: str) -> SourceKind:
    return "encyclopedia" if f".{site_of(url)}".endswith(".wikipedia.org") else "web"


# Every engine fills results in its own way, so no field's type is taken on trust.
def _text(record: dict[str, Any], key: str) -> str:
    value = record.get(key)
    return value if isinstance(value, str) else ""


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _objects(value: object) -> list[dict[str, Any]]:
    return [item for item in _list(value) if isinstance(item, dict)]
