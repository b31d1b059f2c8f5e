"""Serve the closed web: each site on its own loopback address, and the index on 127.0.0.1."""

import contextlib
import json
import threading
import time
from collections.abc import Iterator, Mapping
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from scripts.stack import index
from scripts.stack.layout import LOOPBACK, StackError
from scripts.stack.sites import Site


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        """Keep requests out of the output of the command that the stack runs."""

    def handle(self) -> None:
        # Clients hang up on purpose, at a size limit or when a run is cancelled.
        with contextlib.suppress(ConnectionError):
            super().handle()


def _site_handler(site: Site, latency: float) -> type[BaseHTTPRequestHandler]:
    class Handler(_Quiet):
        def __init__(self, *args: Any) -> None:
            super().__init__(*args, directory=str(site.folder))

        def do_GET(self) -> None:
            time.sleep(latency)
            super().do_GET()

        def send_header(self, keyword: str, value: str) -> None:
            # A file's time says when it was installed, which would pass for the page's date.
            if keyword != "Last-Modified":
                super().send_header(keyword, value)

    return Handler


def _index_handler(file: Path, port: int, latency: float) -> type[BaseHTTPRequestHandler]:
    class Handler(_Quiet):
        def do_GET(self) -> None:
            time.sleep(latency)
            query = parse_qs(urlsplit(self.path).query).get("q", [""])[0]
            hits = [
                {"url": f"http://{h.address}:{port}/{h.path}", "title": h.title, "text": h.snippet}
                for h in index.search(file, query)
            ]
            body = json.dumps({"hits": hits}).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def do_HEAD(self) -> None:
            self.send_error(405)

    return Handler


@contextlib.contextmanager
def serve(sites: Mapping[str, Site], index_file: Path, port: int, latency: float) -> Iterator[None]:
    """Serve the sites and their index for the length of the block, `latency` seconds late."""
    handlers = {address: _site_handler(site, latency) for address, site in sites.items()}
    handlers[LOOPBACK] = _index_handler(index_file, port, latency)
    with contextlib.ExitStack() as servers:
        for address, handler in handlers.items():
            try:
                server = servers.enter_context(_Server((address, port), handler))
            except OSError as error:
                raise StackError(f"Cannot listen on {address}:{port}: {error.strerror}") from error
            threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
            servers.callback(server.shutdown)
        yield
