"""A real Redis and a real Chroma server, which these tests start on loopback."""

import socket
import subprocess
import sys
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import pytest

from tests.fakes.server import Reply
from tests.memory.samples import Embedder, files_with, learn, rebuild, recalled, source
from tools.memory.memory import Memory
from tools.reading.reader import Reader
from utils.cache import open_cache
from utils.config import Config
from utils.control import Control
from utils.errors import StoreError
from utils.redis_cache import KEY_PREFIX

pytestmark = pytest.mark.live


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def start(stack, tmp_path):
    """Run a server in the folder `server`, with a free port as its last argument."""

    def start(*command):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        (folder := tmp_path / "server").mkdir()
        process = subprocess.Popen([*command, str(port)], cwd=folder, stdout=subprocess.DEVNULL)
        stack.enter_context(process)
        stack.callback(process.kill)
        deadline = time.monotonic() + 60
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                return process, port
            time.sleep(0.05)
        pytest.fail(f"{command[0]} did not start")

    return start


def test_redis(start, stack, serve, home, tmp_path):
    import redis

    options = ["--bind", "127.0.0.1", "--save", "", "--requirepass", "hunter2", "--port"]
    process, port = start("redis-server", *options)
    url, warnings = f"redis://:hunter2@127.0.0.1:{port}/0", []
    direct = stack.enter_context(redis.Redis.from_url(url))
    direct.set("theirs", "kept")
    site = serve({"/": Reply("<title>Reef</title><p>The lighthouse stands on a reef.</p>")})
    for folder in (home, tmp_path / "another machine"):
        config = Config(home=folder, cache={"redis_url": url}, search={"allow_private_hosts": True})
        with closing(Reader(config, warn=warnings.append)) as reader:
            assert reader.read(site.url, Control()).info.title == "Reef"
    assert len(site.asked("/")) == 1 and not list(home.iterdir())
    [key] = direct.keys(f"{KEY_PREFIX}*")
    assert 3000 < direct.ttl(key) <= 3600

    cache = open_cache(config, warnings.append)
    cache.clear()
    assert direct.keys() == [b"theirs"] and not warnings

    wrong = Config(cache={"redis_url": url.replace("hunter2", "hunter3")})
    assert open_cache(wrong, warnings.append).get("a") is None
    process.kill()
    process.wait()
    cache.put("a", b"1")
    assert cache.get("a") == b"1"
    refused, dead = warnings
    assert "did not accept the password" in refused and "could not be reached" in dead
    assert "hunter" not in refused + dead


def test_chroma_server(start, stack, home, tmp_path):
    chroma = Path(sys.executable).with_name("chroma")
    process, port = start(chroma, "run", "--host", "127.0.0.1", "--path", "data", "--port")
    warnings = []

    def remember(**rag):
        config = Config(rag={"chroma_url": f"http://127.0.0.1:{port}", **rag})
        return stack.enter_context(closing(Memory(config, Embedder(), warnings.append)))

    memory = remember()
    assert recalled(memory) == (set(), set()) and not memory.needs_rebuild()
    memory.keep(*source("diary", url="file:///diary", origin="local"))
    learn(memory, "reef", "rock")
    assert recalled(remember()) == ({"reef", "rock"}, {"reef", "rock"})
    assert not memory.needs_rebuild() and not files_with("Fact", home / "chroma_db")

    other = remember(embedding_model="other-model")
    assert other.needs_rebuild() and rebuild(other, "reef", "rock") == 6
    server = tmp_path / "server"
    assert files_with("Fact 0 of reef", server)
    assert files_with("diary", server) == files_with("Report on", server) == []

    assert other.forget(["http://site.test/reef"], ["reef"]) == 1
    assert recalled(other) == ({"rock"}, {"rock"})
    other.forget_all()
    assert recalled(other) == (set(), set()) and not warnings

    process.kill()
    process.wait()
    assert recalled(other) == recalled(other) == (set(), set())
    [warning] = warnings
    assert "could not be reached" in warning
    with pytest.raises(StoreError, match="Chroma server"):
        other.holdings()
