import pytest

from tests.memory.samples import Embedder
from tools.memory.memory import Memory
from utils.config import Config


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def remember(warnings):
    opened = []

    def start(models=None, **settings):
        opened.append(Memory(Config(**settings), models or Embedder(), warnings.append))
        return opened[-1]

    yield start
    for memory in opened:
        memory.close()
