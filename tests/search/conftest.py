from types import SimpleNamespace

import pytest

from scripts.stack import scholar
from tests.fakes import duckduckgo, searxng
from tests.search.world import FLIGHT, NECKS, World
from tools.search.query import Query
from tools.search.searcher import Searcher
from utils.config import Config, SearchSettings
from utils.control import Control

FALLBACK_HIT = searxng.result("https://fallback.example/", "From DuckDuckGo", "Some text")


@pytest.fixture
def closed_url(serve):
    """The address of a server of ours that has stopped."""
    server = serve()
    server.close()
    return server.url


@pytest.fixture
def web(serve):
    """A Searcher with both providers on loopback."""

    def build(searxng_routes=None, duckduckgo_routes=None, **settings):
        first = serve(searxng_routes or searxng.routes())
        second = serve(duckduckgo_routes or duckduckgo.routes([FALLBACK_HIT]))
        endpoints = {"duckduckgo": second.url, **settings.pop("endpoints", {})}
        settings = {"searxng_url": first.url, "pace_seconds": 0, **settings}
        warnings = []
        config = Config(search=SearchSettings(endpoints=endpoints, **settings))
        searcher = Searcher(config, warnings.append)
        return SimpleNamespace(
            searxng=first,
            duckduckgo=second,
            warnings=warnings,
            searcher=searcher,
            search=lambda text="owls", **more: searcher.search(Query(text, **more), Control()),
        )

    return build


@pytest.fixture
def services():
    with scholar.serve([NECKS, FLIGHT]) as running:
        yield running


@pytest.fixture
def everyone(serve, services):
    """A Searcher with all providers on loopback."""
    server = serve()
    return lambda **settings: World(server, services, **settings)
