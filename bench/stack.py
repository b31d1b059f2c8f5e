"""The benchmark's own line to a running stack: search it, fetch from it, ask its model."""

import contextlib
import json
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import urldefrag

import requests

from bench import closed_web
from bench.dataset import BenchError
from bench.results import Page, Snapshot, Source
from scripts.stack import services
from scripts.stack.layout import Ports, state_folder
from scripts.stack.page import read_page

LATENCY = 0.3
FETCHERS = 8
PAGE_SECONDS = 60
MODEL_SECONDS = 1800


class Stack:
    """A stack that serves the whole closed web, known by the config that it wrote."""

    def __init__(self, config: Path) -> None:
        self.config = config.resolve()
        try:
            self._settings = json.loads(config.read_bytes())
            self._sites = json.loads(config.with_name(services.SITES_FILE).read_bytes())
        except (OSError, ValueError) as error:
            raise BenchError(f"{config} is not the config of a stack: {error}") from error
        if closed_web.WIKIPEDIA not in self._sites:
            raise BenchError(
                "That stack serves only the manuals. See bench/README.md for the rest."
            )
        if not self.search("database"):
            raise BenchError(f"The stack's search finds nothing. Its logs are in {config.parent}")

    def search(self, query: str) -> list[str]:
        """Return the URLs that searx gives, best first."""
        reply = requests.get(
            f"{self._settings['search']['searxng_url']}/search",
            params={"q": query, "format": "json"},
            timeout=PAGE_SECONDS,
        )
        reply.raise_for_status()
        return [hit["url"] for hit in reply.json()["results"]]

    def fetch(self, url: str) -> bytes | None:
        """Return a page of the closed web, or None where it has no such page."""
        if self._site_of(url) is None:
            return None
        reply = requests.get(url, timeout=PAGE_SECONDS)
        return reply.content if reply.ok else None

    def snapshot(self, sources: Sequence[Source]) -> Snapshot:
        """Fetch a run's sources again, so that scoring rests on nothing the run extracted."""
        with ThreadPoolExecutor(FETCHERS) as pool:
            pages = zip(sources, pool.map(self._page, [s.url for s in sources]), strict=True)
            return Snapshot(pages={source.n: page for source, page in pages if page})

    def ask(self, prompt: str, options: dict[str, float]) -> dict[str, Any]:
        """Send one prompt to the stack's model and return Ollama's reply."""
        reply = requests.post(
            f"{self._settings['ollama_host']}/api/chat",
            json={
                "model": self._settings["model"],
                "messages": [{"role": "user", "content": prompt}],
                "options": options,
                "think": False,
                "truncate": False,
            },
            timeout=MODEL_SECONDS,
        )
        reply.raise_for_status()
        pieces = [json.loads(line) for line in reply.content.splitlines()]
        if error := pieces[-1].get("error"):
            raise requests.HTTPError(error)
        text = "".join(piece["message"]["content"] for piece in pieces)
        return {**pieces[-1], "message": {"content": text}}

    def _page(self, url: str) -> Page | None:
        site, html = self._site_of(url), self.fetch(url)
        if site is None or html is None:
            return None
        page = read_page(html)
        path = urldefrag(url).url.removeprefix(self._sites[site])
        return Page(site=site, path=path, title=page.title, text=page.text)

    def _site_of(self, url: str) -> str | None:
        return next((name for name, base in self._sites.items() if url.startswith(base)), None)


def write_sites(data: Path) -> Path:
    """Write the benchmark's sites into the stack's state folder, and return where."""
    folder = state_folder() / "bench-sites"
    closed_web.write_sites(data, folder)
    return folder


@contextlib.contextmanager
def connect(config: Path | None, data: Path, port: int) -> Iterator[Stack]:
    """Use the running stack that wrote `config`, or else run one for the length of the block."""
    if config:
        yield Stack(config)
        return
    with services.running(Ports(port), LATENCY, write_sites(data)) as own:
        yield Stack(own)
