"""Serve the general web pages on loopback, behind a search that answers as SearXNG does."""

import contextlib
import json
import re
import socket
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, quote, unquote, urlsplit

from bench.dataset import WebPage
from scripts.stack.layout import LOOPBACK

HITS = 10
QUERY_WORDS = 32
SEARCH = (
    "SELECT id, snippet(pages, 1, '', '', ' ...', 30) FROM pages WHERE pages MATCH ? "
    "ORDER BY bm25(pages, 2, 1) LIMIT ? OFFSET ?"
)
COMMON_WORDS = re.compile(
    "an?|and|are|as|at|be|by|can|did|do|does|for|from|has|have|how|in|is|its?|of|on|or|that|the|"
    "their|this|to|was|were|what|when|where|which|who|why|with"
)


def page_id(url: str) -> str:
    """Return the id of the page that an address names."""
    return unquote(urlsplit(url).path).removeprefix("/page/")


class Web(ThreadingHTTPServer):
    """The pages and their index. Each site has a loopback address of its own."""

    request_queue_size = 128

    def __init__(self, pages: Sequence[WebPage], latency: float) -> None:
        self.pages = {page.id: page for page in pages}
        self.latency = latency
        self._sites = {site: n for n, site in enumerate(sorted({page.site for page in pages}))}
        self._lock = threading.Lock()
        self._index = sqlite3.connect(":memory:", check_same_thread=False)
        self._index.execute(
            "CREATE VIRTUAL TABLE pages USING fts5(title, text, id UNINDEXED, tokenize=porter)"
        )
        self._index.executemany(
            "INSERT INTO pages VALUES (?, ?, ?)", [(p.title, p.text, p.id) for p in pages]
        )
        super().__init__(("", 0), _Handler)
        self.url = f"http://{LOOPBACK}:{self.server_port}"

    def server_bind(self) -> None:
        """Listen on the loopback device alone, so that one socket serves every site's address."""
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]

    def server_close(self) -> None:
        """Close the index too."""
        super().server_close()
        with self._lock:
            self._index.close()

    def address(self, page: WebPage) -> str:
        """Return the URL at which a page is served."""
        high, low = divmod(self._sites[page.site], 200)
        return f"http://127.{high + 1}.{low}.1:{self.server_port}/page/{quote(page.id)}"

    def search(self, query: str, number: int = 1) -> list[dict[str, object]]:
        """Return one page of hits: the best pages that hold any word of the query."""
        words = [w for w in re.findall(r"\w+", query.lower()) if not COMMON_WORDS.fullmatch(w)]
        match = " OR ".join(f'"{word}"' for word in words[:QUERY_WORDS]) or '""'
        with self._lock:
            rows = self._index.execute(SEARCH, (match, HITS, HITS * (number - 1))).fetchall()
        return [
            {
                "url": self.address(self.pages[name]),
                "title": self.pages[name].title,
                "content": snippet,
                "engine": "openweb",
                "engines": ["openweb"],
                "score": 1 / rank,
            }
            for rank, (name, snippet) in enumerate(rows, start=1)
        ]


class _Handler(BaseHTTPRequestHandler):
    server: Web

    def log_message(self, format: str, *args: object) -> None:
        """Keep requests out of the benchmark's output."""

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # Clients hang up on purpose.
            super().handle()

    def do_GET(self) -> None:
        time.sleep(self.server.latency)
        url = urlsplit(self.path)
        if url.path == "/search":
            form = {name: values[0] for name, values in parse_qs(url.query).items()}
            hits = self.server.search(form.get("q", ""), int(form.get("pageno", 1)))
            self._send(200, "application/json", json.dumps({"results": hits}))
        elif page := self.server.pages.get(page_id(self.path)):
            self._send(200, "text/html; charset=utf-8", _html(page))
        else:
            self._send(404, "text/plain", "Not found")

    def _send(self, status: int, kind: str, text: str) -> None:
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def _html(page: WebPage) -> str:
    known = {"og:site_name": page.real_url and page.site, "article:published_time": page.date}
    meta = "".join(
        f'<meta property="{name}" content="{escape(value)}">'
        for name, value in known.items()
        if value
    )
    body = "".join(f"<p>{escape(line)}</p>" for line in page.text.splitlines() if line.strip())
    title = escape(page.title)
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}</title>{meta}'
        '</head><body><nav><a href="/">Home</a> <a href="/login">Log in</a></nav>'
        f"<main><article><h1>{title}</h1>{body}</article></main>"
        "<footer>Privacy policy.</footer></body></html>"
    )


@contextlib.contextmanager
def serve(pages: Sequence[WebPage], latency: float) -> Iterator[Web]:
    """Serve the pages for the length of the block, `latency` seconds late."""
    with Web(pages, latency) as web:
        threading.Thread(target=web.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield web
        finally:
            web.shutdown()
