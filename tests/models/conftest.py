import threading

import pytest

from tests.fakes.openai import FakeOpenAi
from utils.config import Config


@pytest.fixture
def served(serve):
    return FakeOpenAi(serve)


@pytest.fixture
def settings(ollama, served):
    """A config in which both kinds of server are the fakes."""

    def make(openai=(), **top):
        return Config(
            ollama_host=ollama.url, openai={"base_url": served.url, **dict(openai)}, **top
        )

    return make


@pytest.fixture
def release():
    event = threading.Event()
    yield event
    event.set()
