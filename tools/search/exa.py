"""Exa, for users who have a key."""

from tools.records.source import Hit, SourceInfo
from tools.search.cures import hosted_cure
from tools.search.filters import domains
from tools.search.papers.record import text_at
from tools.search.provider import Answer
from tools.search.query import Query
from tools.search.replies import results, year_at
from utils.control import Control
from utils.http import Reply, Request, ServiceFault
from utils.service_client import Service, ServiceClient

_MOST_HITS = 100
_SNIPPET_CHARACTERS = 600


class Exa:
    """Asks Exa for pages with their opening text, as it has no snippets."""

    def __init__(self, key: str, client: ServiceClient) -> None:
        self.service = Service("exa", "Exa", "https://api.exa.ai")
        self._key = key
        self._client = client

    def search(self, query: Query, control: Control) -> Answer:
        """Ask Exa."""
        since, until = query.scope.since, query.scope.until
        wanted, excluded = domains(query.scope)
        asked = {
            "query": query.text,
            "numResults": min(query.limit, _MOST_HITS),
            "contents": {"text": {"maxCharacters": _SNIPPET_CHARACTERS}},
            "includeDomains": wanted,
            "excludeDomains": excluded,
            "startPublishedDate": since and f"{since}T00:00:00.000Z",
            "endPublishedDate": until and f"{until}T23:59:59.999Z",
        }
        request = Request(
            "/search",
            "POST",
            headers={"x-api-key": self._key},
            json={name: value for name, value in asked.items() if value},
            secrets=(self._key,),
        )
        return self._client.call(self.service, request, _read, control)

    def cure(self, fault: ServiceFault) -> str:
        """What the user can do about a fault."""
        return hosted_cure(fault, "search.exa_api_key")


def _read(reply: Reply) -> Answer:
    hits = []
    for row in results(reply.json_object().get("results")):
        info = SourceInfo(
            url=text_at(row, "url"),
            title=text_at(row, "title"),
            authors=[text_at(row, "author")],
            year=year_at(row, "publishedDate"),
        )
        hits.append(Hit(info, text_at(row, "text"), "exa"))
    return Answer(tuple(hits))
