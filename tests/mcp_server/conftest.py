"""The SDK's own client on the real server process, which reaches loopback fakes only."""

import json
import sys
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client

from scripts.stack import scholar
from tests.fakes.ollama import FakeOllama
from tests.fakes.server import Server
from tests.research.papers import PAPERS
from tests.research.web import PAGES, Web

MAIN = str(Path(__file__).parents[2] / "main.py")


@pytest.fixture(scope="module")
def world():
    with ExitStack() as stack:

        def serve(routes=None, host="127.0.0.1"):
            return stack.enter_context(closing(Server(routes, host)))

        web = Web(serve)
        web.add_all(PAGES)
        services = stack.enter_context(scholar.serve(PAPERS))
        yield SimpleNamespace(web=web, services=services, ollama=FakeOllama(serve))


@pytest.fixture(scope="module")
def launch(world, tmp_path_factory):
    """How to start a server in a home of its own, without torch, which is slow to load."""

    def parameters(*arguments):
        home, libraries = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("libraries")
        for name in ("torch", "transformers", "sentence_transformers"):
            (libraries / f"{name}.py").write_text("raise ImportError('not installed')")
        search = world.services.settings()
        search["providers"].append("searxng")
        search |= {"searxng_url": world.web.search.url, "allow_private_hosts": True}
        config = {"ollama_host": world.ollama.url, "search": search, "cache": {"ttl": 0}}
        (home / "config.json").write_text(json.dumps(config))
        env = {
            "FOOTNOTE_HOME": str(home),
            "HOME": str(home),
            "PATH": str(libraries),
            "PYTHONPATH": str(libraries),
            "HF_HUB_OFFLINE": "1",
        }
        return StdioServerParameters(
            command=sys.executable, args=[MAIN, "mcp", *arguments], env=env, cwd=home
        )

    return parameters


class Session:
    """The client, for tests that are not async."""

    def __init__(self, portal, client, home):
        self.portal, self.client, self.home = portal, client, home

    def start(self, name, on_progress=lambda step, message: None, **arguments):
        async def progress(step, total, message):
            on_progress(step, message)

        call = partial(self.client.call_tool, name, arguments, 60, progress)
        return self.portal.start_task_soon(call)

    def call(self, name, **arguments):
        """The text and the structured content, which the SDK has checked against its schema."""
        result = self.start(name, **arguments).result()
        assert not result.is_error, result.content
        return result.content[0].text, result.structured_content

    def error(self, name, **arguments):
        result = self.start(name, **arguments).result()
        assert result.is_error, result.content
        return result.content[0].text

    def log(self, topic):
        logs = (json.loads(p.read_text()) for p in self.home.glob("research_logs/*.json"))
        return next(log for log in logs if log["topic"] == topic)


@pytest.fixture(scope="module")
def connect(launch):
    @contextmanager
    def session(*arguments, mode="auto"):
        server = launch(*arguments)
        with (server.cwd / "stderr").open("w") as errors, start_blocking_portal() as portal:
            client = Client(stdio_client(server, errors), mode=mode)
            with portal.wrap_async_context_manager(client):
                yield Session(portal, client, server.cwd)

    return session
