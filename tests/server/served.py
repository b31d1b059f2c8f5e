"""A real server on loopback over the small web of tests/research, and a client for it."""

import json
import threading
import time
from contextlib import closing

import httpx
from websockets.sync.client import connect

from tests.research.web import PAGES, TOPIC, Web
from tools.models.ollama import Ollama
from tools.parts import Parts
from tools.records.events import EventStream
from ui.server.serve import Server
from utils.config_file import load_config


class Site:
    """The services that a server talks to. While `gate` is cleared, searches hang."""

    def __init__(self, serve, home, ollama, reader, small):
        self.web, self.home, self.ollama = Web(serve), home, ollama
        self.web.add_all(PAGES)
        self.gate, self.searching = threading.Event(), threading.Event()
        self.gate.set()
        self._reader, self._small, self._open = reader, small, []
        search = self.web.search.routes["/search"]

        def gated(request):
            self.searching.set()
            self.gate.wait(30)
            return search(request)

        self.web.search.routes["/search"] = gated
        self.configure()

    def configure(self, **settings):
        search = {
            "providers": ["searxng"],
            "searxng_url": self.web.search.url,
            "allow_private_hosts": True,
            "pace_seconds": 0,
            "web_search_rag_enabled": False,
        }
        values = {
            "ollama_host": self.ollama.url,
            "deep_research": {"default_depth": 1, "default_breadth": 2},
            **settings,
            "search": search | settings.get("search", {}),
        }
        (self.home / "config.json").write_text(json.dumps(values, indent=2))

    def parts(self, model=False):
        config, _ = load_config()
        parts = Parts(config, EventStream(), self._small)
        parts.reader, parts.wants_model = self._reader, model
        if model and self.ollama.models:
            parts.model = Ollama(self.ollama.url).open("qwen3", config)
        return parts

    def open(self, model=False, carry_on=False):
        self._open.append(Client(self.parts(model), carry_on))
        return self._open[-1]

    def close(self):
        self.gate.set()
        for client in self._open:
            client.shut_down()
            assert client.said == []


class Client(httpx.Client):
    def __init__(self, parts, carry_on=False):
        self.said = []
        self.server = Server(parts, "127.0.0.1", 0, self.said.append, carry_on)
        self.server.start()
        self.url = self.server.url
        self.token = self.server.access.token
        self.page = self.server.greeting[0].split()[-1]
        self.login = {"Authorization": f"Bearer {self.token}"}
        super().__init__(
            base_url=self.url, headers=self.login, trust_env=False, verify=False, timeout=30
        )

    def shut_down(self):
        self.close()
        return self.server.close()

    def socket(self, path, **options):
        address = self.url.replace("http", "ws") + path
        return connect(address, proxy=None, **{"additional_headers": self.login} | options)

    def start(self, topic=TOPIC, **options):
        reply = self.post("/api/research/start", json={"topic": topic, **options})
        assert reply.status_code == 200, reply.text
        assert list(reply.json()) == ["id"]
        return reply.json()["id"]

    def tell(self, id, verb, **body):
        return self.post(f"/api/research/{id}/{verb}", json=body or None)

    def status(self, id):
        return self.get(f"/api/research/{id}/status").json()

    def follow(self, id, until="end", after=0):
        """A run's messages, up to the first of a kind."""
        with self.socket(f"/ws/research/{id}?after={after}") as socket:
            return read(socket, lambda message: message["details"]["kind"] == until)

    def finished(self, **options):
        id = self.start(**options)
        assert self.follow(id)[-1]["details"]["status"] == "complete"
        return id

    def upload(self, name, content, route="files"):
        return self.put(f"/api/{route}/upload", params={"name": name}, content=content)

    def settled(self, route="files"):
        """The state of the files or of the check, once no task is open."""
        for _ in range(1000):
            state = self.get(f"/api/{route}").json()
            tasks = state.get("tasks", [state.get("task")])
            if not any(task and task["status"] in ("queued", "running") for task in tasks):
                return state
            time.sleep(0.03)
        raise AssertionError(state)

    def add(self, *paths, **more):
        reply = self.post("/api/files", json={"add": list(map(str, paths)), **more})
        assert reply.status_code == 202, reply.text
        return self.settled()

    def log(self, id):
        return self.post("/api/export", json={"id": id, "format": "json"}).json()


def read(socket, is_last):
    messages = [json.loads(socket.recv(30))]
    while not is_last(messages[-1]):
        messages.append(json.loads(socket.recv(30)))
    return messages


def open_site(*services):
    with closing(Site(*services)) as site:
        yield site
