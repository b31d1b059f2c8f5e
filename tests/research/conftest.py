import pytest

from tests.research.web import PAGES, TOPIC, Web
from tools.definitions import ResearchArgs
from tools.models.ollama import Ollama
from tools.records.events import EventStream
from tools.research.parts import Parts
from tools.research.run import research
from utils.config import Config
from utils.control import Control


@pytest.fixture
def bare_web(serve):
    return Web(serve)


@pytest.fixture
def web(bare_web):
    bare_web.add_all(PAGES)
    return bare_web


@pytest.fixture
def run(bare_web, shared_reader, absent_small_models):
    """Make one run on the small web, and return its log."""

    def start(topic=TOPIC, *, ollama=None, small=None, limits=(), on=None, control=None, **args):
        search = {
            "providers": ["searxng"],
            "searxng_url": bare_web.search.url,
            "pace_seconds": 0,
            "web_search_rag_enabled": False,
        }
        config = Config(search=search, deep_research=dict(limits))
        parts = Parts(config, EventStream())
        parts.reader, parts.small = shared_reader, small or absent_small_models
        if ollama:
            parts.model = Ollama(ollama.url).open("qwen3", config)
        with parts.events.listening(on or (lambda event: None)):
            return research(parts, ResearchArgs(topic=topic, **args), control or Control())

    return start
