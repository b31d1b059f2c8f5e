"""Tavily, for users who have a key."""

from tools.records.source import Hit, SourceInfo
from tools.search.cures import hosted_cure
from tools.search.filters import domains, period
from tools.search.papers.record import text_at
from tools.search.provider import Answer
from tools.search.query import Query
from tools.search.replies import results
from utils.control import Control
from utils.http import Reply, Request, ServiceFault
from utils.service_client import Service, ServiceClient

_MOST_HITS = 20
_LONGEST_QUERY = 400


class Tavily:
    """Makes Tavily's basic search, the cheapest kind."""

    def __init__(self, key: str, client: ServiceClient) -> None:
        self.service = Service("tavily", "Tavily", "https://api.tavily.com")
        self._key = key
        self._client = client

    def search(self, query: Query, control: Control) -> Answer:
        """Ask Tavily."""
        wanted, excluded = domains(query.scope)
        asked = {
            "query": query.text[:_LONGEST_QUERY],
            "max_results": min(query.limit, _MOST_HITS),
            "search_depth": "basic",
            "include_domains": wanted,
            "exclude_domains": excluded,
            "time_range": period(query.scope),
        }
        request = Request(
            "/search",
            "POST",
            headers={"Authorization": f"Bearer {self._key}"},
            json={name: value for name, value in asked.items() if value},
            secrets=(self._key,),
        )
        return self._client.call(self.service, request, _read, control)

    def cure(self, fault: ServiceFault) -> str:
        """What the user can do about a fault."""
        return hosted_cure(fault, "search.tavily_api_key")


def _read(reply: Reply) -> Answer:
    hits = []
    for row in results(reply.json_object().get("results")):
        info = SourceInfo(url=text_at(row, "url"), title=text_at(row, "title"))
        hits.append(Hit(info, text_at(row, "content"), "tavily"))
    return Answer(tuple(hits))
