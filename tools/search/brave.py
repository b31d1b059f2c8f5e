"""Brave Search, for users who have a key."""

from tools.records.source import Hit, SourceInfo
from tools.search.cures import hosted_cure
from tools.search.filters import period, with_sites
from tools.search.papers.record import text_at
from tools.search.provider import Answer
from tools.search.query import Query
from tools.search.replies import as_object, results, without_html, year_at
from utils.control import Control
from utils.http import Reply, Request, ServiceFault
from utils.service_client import Service, ServiceClient

_MOST_HITS = 20


class Brave:
    """Reads the first page of Brave's web results."""

    def __init__(self, key: str, client: ServiceClient) -> None:
        self.service = Service("brave", "Brave", "https://api.search.brave.com/res/v1")
        self._key = key
        self._client = client

    def search(self, query: Query, control: Control) -> Answer:
        """Ask Brave."""
        params = {
            "q": with_sites(query.text.split(), query.scope, characters=400, count=50),
            "count": str(min(query.limit, _MOST_HITS)),
            "text_decorations": "false",
        }
        if recent := period(query.scope):
            params["freshness"] = f"p{recent[0]}"
        headers = {"Accept": "application/json", "X-Subscription-Token": self._key}
        request = Request("/web/search", params=params, headers=headers, secrets=(self._key,))
        return self._client.call(self.service, request, _read, control)

    def cure(self, fault: ServiceFault) -> str:
        """What the user can do about a fault."""
        return hosted_cure(fault, "search.brave_api_key")


def _read(reply: Reply) -> Answer:
    body = reply.json_object()
    if body.get("type") == "search" and not body.get("web"):
        return Answer(())
    hits = []
    for row in results(as_object(body.get("web")).get("results")):
        title = without_html(text_at(row, "title"))
        info = SourceInfo(url=text_at(row, "url"), title=title, year=year_at(row, "page_age"))
        hits.append(Hit(info, without_html(text_at(row, "description")), "brave"))
    return Answer(tuple(hits))
