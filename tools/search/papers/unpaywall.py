"""Unpaywall, which knows where a paper can be read freely and legally."""

from tools.search.papers.asking import ScholarlyService, contact_address
from tools.search.papers.identifiers import PaperId
from tools.search.papers.record import at, list_at, text_at
from utils.config import Config
from utils.control import Control
from utils.http import Reply, Request, ServiceFault
from utils.service_client import Service, ServiceClient
from utils.urls import is_web_url


class Unpaywall(ScholarlyService):
    """Finds the open copies of a paper. It serves only callers who give their address."""

    def __init__(self, config: Config, client: ServiceClient) -> None:
        url = "https://api.unpaywall.org/v2"
        super().__init__(Service("unpaywall", "Unpaywall", url, gap=0.2), client)
        self._email = contact_address(config)

    @property
    def allowed(self) -> bool:
        """Whether search.providers lets it be contacted, and there is an address to give."""
        return super().allowed and bool(self._email)

    def open_copies(self, doi: PaperId, control: Control) -> list[str]:
        """The addresses of PDFs and then of pages, the best first. None for a closed paper."""
        request = Request(f"/{doi.in_path}", params={"email": self._email}, secrets=(self._email,))
        return self._call_for_one(request, _read, control) or []


def _read(reply: Reply) -> list[str]:
    body = reply.json_object()
    if not body.keys() & {"is_oa", "best_oa_location"}:
        raise ServiceFault("bad_reply", "answered with JSON that is not about a paper")
    places = [at(body, "best_oa_location"), *list_at(body, "oa_locations")]
    urls = (text_at(place, key) for key in ("url_for_pdf", "url") for place in places)
    return list(dict.fromkeys(filter(is_web_url, urls)))
