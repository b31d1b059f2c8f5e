"""DuckDuckGo, through ddgs.

Only that library's DuckDuckGo engine is used. `DDGS.text` may turn to other search engines, takes
no address, and reports being blocked as "no results".
"""

import re
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qs

from tools.records.source import Hit, SourceInfo
from tools.search.filters import period, with_sites
from tools.search.provider import Answer
from tools.search.query import Query
from utils.control import Control
from utils.http import CHUNK_BYTES, Limits, Reply, Request, ServiceFault, read_body, timed_out
from utils.service_client import Service, ServiceClient
from utils.urls import site_of

if TYPE_CHECKING:
    from ddgs.engines.duckduckgo import Duckduckgo

_LONGEST_QUERY = 499
_ANY_REGION = "wt-wt"
_CHALLENGE = re.compile(r"""<[^<>]*(?:id|class)=["'][^"'<>]*(?:challenge-form|anomaly-modal)""")
_NO_HITS = re.compile(r"""class=["'][^"'<>]*no-results|>\s*No\s+(?:more\s+)?results""")


@dataclass
class _Row:
    """Takes the place of ddgs's result type, which decodes URLs and drops text within < >."""

    title: str = ""
    href: str = ""
    body: str = ""


class DuckDuckGo:
    """Reads the first page of DuckDuckGo's HTML results."""

    def __init__(self, client: ServiceClient) -> None:
        url = "https://html.duckduckgo.com/html"
        self.service = Service("duckduckgo", "DuckDuckGo", url, transport=_exchange)
        self._client = client

    def search(self, query: Query, control: Control) -> Answer:
        """Ask DuckDuckGo. A bot check, or a page that cannot be understood, is a fault."""
        # `!g`, `g!` and `\word` would each redirect to another site.
        words = (word.lstrip("!\\").rstrip("!") for word in query.text.split())
        text = with_sites(list(filter(None, words)), query.scope, _LONGEST_QUERY)
        recent = period(query.scope)
        form = _engine().build_payload(text, _ANY_REGION, "moderate", recent[0] if recent else None)
        return self._client.call(self.service, Request("/", "POST", form=form), _read, control)

    def cure(self, fault: ServiceFault) -> str:
        """What the user can do about a fault."""
        if fault.cause in ("rate_limited", "forbidden"):
            return "Wait a few minutes, raise search.pace_seconds, or run your own SearXNG."
        if fault.cause in ("bad_reply", "redirect", "rejected"):
            return "Its pages may have changed: upgrade Footnote and ddgs, or run your own SearXNG."
        if fault.cause == "server_error":
            return "Try again later."
        return "Check the internet connection and any proxy."


def _engine() -> "Duckduckgo":
    """A new engine each time, because its HTML parser cannot be shared between threads."""
    from ddgs.engines.duckduckgo import Duckduckgo

    class Engine(Duckduckgo):
        @property
        def result_type(self) -> Any:
            return _Row

    return Engine()


def _exchange(url: str, request: Request, limits: Limits, control: Control) -> Reply:
    """Send with the engine's own HTTP client, the kind that DuckDuckGo answers."""
    import primp

    client = _engine().http_client.client
    try:
        response = client.request(
            request.method,
            url,
            data=request.form,
            timeout=limits.seconds,
            follow_redirects=False,
            stream=True,
        )
        with closing(response):
            status = response.status_code
            headers = {name.lower(): value for name, value in response.headers.items()}
            body = read_body(response.iter_bytes(CHUNK_BYTES), limits, control)
        return Reply(status, headers, body)
    except primp.TimeoutError:
        raise timed_out(limits) from None
    except (primp.ConnectError, primp.DNSError, primp.BuilderError):
        raise ServiceFault("unreachable", "could not be reached") from None
    except primp.PrimpError:
        raise ServiceFault("dropped", "broke off the connection") from None


def _read(reply: Reply) -> Answer:
    from lxml.etree import LxmlError

    page = reply.body.decode("utf-8", "replace")
    if reply.status == 202 or _CHALLENGE.search(page):
        # Asking again at once only prolongs a block, so this asks for a wait too long to retry.
        raise ServiceFault("rate_limited", "is blocking searches with a bot check", retry_after=120)
    engine = _engine()
    try:
        rows = engine.post_extract_results(engine.extract_results(page))
    except (LxmlError, ValueError):
        rows = []
    hits = tuple(
        Hit(SourceInfo(url=url, title=row.title), row.body, "duckduckgo")
        for row in rows
        if (url := _destination(row.href))
    )
    if not hits and not _NO_HITS.search(page):
        raise ServiceFault("bad_reply", "sent a page that is no list of results")
    return Answer(hits)


def _destination(link: str) -> str:
    """Where a result leads, without DuckDuckGo's click counter. Empty for an advertisement."""
    path, _, query = link.partition("?")
    if path.endswith("/l/") and site_of(link) in ("", "duckduckgo.com"):
        link = parse_qs(query).get("uddg", [link])[0]
    return "" if site_of(link) == "duckduckgo.com" and "/y.js" in link else link
