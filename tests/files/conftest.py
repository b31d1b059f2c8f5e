from contextlib import ExitStack, closing

import pytest

from tools.local_files import LocalFiles
from tools.records.events import EventStream
from utils.config import Config


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "my notes").mkdir()
    return (tmp_path / "my notes").resolve()


@pytest.fixture
def write(folder):
    def write(name, content):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def events():
    return []


@pytest.fixture
def start(shared_reader, events):
    """Each call stands for another process with the same home."""
    stream = EventStream()
    with ExitStack() as stack, stream.listening(events.append):
        yield lambda reader=shared_reader: stack.enter_context(
            closing(LocalFiles(Config(), reader, stream))
        )


@pytest.fixture
def files(start):
    return start()
