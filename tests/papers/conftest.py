import pytest

from tools.search.papers.literature import Literature
from tools.search.query import Query
from utils.config import Config
from utils.control import Control
from utils.http import Limits
from utils.service_client import ServiceClient

SERVICES = "semantic_scholar pubmed europe_pmc arxiv openalex crossref unpaywall"


class Services:
    """All the services on one loopback server. Crossref has a prefix: OpenAlex has /works too."""

    def __init__(self, server, providers, academic, seconds):
        self.server = server
        endpoints = dict.fromkeys(SERVICES.split(), server.url)
        endpoints["crossref"] += "/crossref"
        search = {"providers": providers.split(), "endpoints": endpoints, "pace_seconds": 0}
        self.config = Config(search=search, academic=academic)
        self.client = ServiceClient(self.config.search, Limits(seconds, backoff_seconds=0))
        self.literature = Literature(self.config, self.client)

    def search(self, provider, text="owl sleep", **more):
        return provider(self.config, self.client).search(Query(text, **more), Control())

    def sent(self, path, name):
        return [request.query.get(name) for request in self.server.asked(path)]

    @property
    def paths(self):
        return [request.path for request in self.server.requests]


@pytest.fixture
def services(serve):
    def start(routes=None, providers=SERVICES, seconds=10, **academic):
        return Services(serve(routes), providers, academic, seconds)

    return start
