"""A loopback HTTP server whose replies a test writes as functions."""

import json
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict[str, str]
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    """A body that is an iterator of bytes is streamed, piece by piece."""

    body: bytes | str | dict | list | Iterable[bytes] = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


class Server:
    """`routes` maps a path to a Reply, or to a function from Request to Reply. "*" is the rest."""

    def __init__(self, routes=None, host="127.0.0.1"):
        self.routes = dict(routes or {})
        self.requests = []
        self._http = _at_a_new_address(host)
        self._http.owner = self
        self.url = f"http://{host}:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def asked(self, path):
        return [request for request in self.requests if request.path == path]

    def close(self):
        self._http.shutdown()
        self._http.server_close()


_addresses = set()


def _at_a_new_address(host):
    """Readers outlive a test, and would take a port's new server for the one that they cached."""
    while (http := ThreadingHTTPServer((host, 0), _Handler)).server_address in _addresses:
        http.server_close()
    _addresses.add(http.server_address)
    return http


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, body)
        owner = self.server.owner
        owner.requests.append(request)
        route = owner.routes.get(url.path) or owner.routes.get("*") or Reply("Not found", 404)
        with suppress(ConnectionError):
            self._send(route(request) if callable(route) else route)

    do_POST = do_HEAD = do_GET

    def _send(self, reply):
        body, kind = reply.body, "text/html; charset=utf-8"
        if isinstance(body, dict | list):
            body, kind = json.dumps(body), "application/json"
        if isinstance(body, str):
            body = body.encode()
        whole = isinstance(body, bytes)
        framing = {"Content-Length": str(len(body))} if whole else {"Transfer-Encoding": "chunked"}
        self.send_response(reply.status)
        headers = {"Content-Type": kind, "Connection": "close", **framing, **reply.headers}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if whole:
            self.wfile.write(body)
            return
        for piece in body:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *args):
        pass
