"""Keep other sites, the machine's other users and the network from driving the server."""

import hmac
import ipaddress
import re
from dataclasses import dataclass

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_BODY = 256 * 1024
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_UNAUTHORIZED = (
    "This server needs its token, as `Authorization: Bearer TOKEN`. It is in the file "
    ".secrets/token in Footnote's home folder, unless FOOTNOTE_TOKEN sets it."
)
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::\d{1,5})?")
# The page's own files hold nothing of the user's, and it needs them to ask for the token.
_OPEN_PATH = re.compile(r"/|/docs|/static/[\w.-]+")

# These stream a file and set their own limit. No site's form can send a PUT.
_UPLOADS = {("PUT", "/api/files/upload"), ("PUT", "/api/check/upload")}


@dataclass(frozen=True)
class Access:
    """`names` are this machine's own, beside localhost and its addresses."""

    token: str
    names: frozenset[str]

    def knows(self, host: str) -> bool:
        """Whether a Host header means this server. Any site can point its own name here."""
        match = _HOST.fullmatch(host)
        name = match[1] or match[2] if match else ""
        try:
            ipaddress.ip_address(name)
        except ValueError:
            return name == "localhost" or name in self.names
        return True

    def admits(self, token: str) -> bool:
        """Whether a token is the right one."""
        return hmac.compare_digest(token.encode(errors="replace"), self.token.encode())


class Guard:
    """Middleware that checks every request and socket, and sets the headers of every reply."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Refuse a request, or pass it on."""

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        connection = HTTPConnection(scope)
        refusal = self._refusal(connection)
        if scope["type"] == "websocket":
            if refusal:
                await send({"type": "websocket.close", "code": 1008})  # The handshake gets a 403.
            else:
                await self._app(scope, receive, send)
            return
        if not refusal and (scope["method"], scope["path"]) not in _UPLOADS:
            body = await _read(receive)
            refusal = _refusal_of_body(connection, body)
            receive = _replaying(body, receive)
        app = _reply(*refusal) if refusal else self._app
        await app(scope, receive, send_with_headers)

    def _refusal(self, connection: HTTPConnection) -> tuple[int, str] | None:
        headers = connection.headers
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not self._access.knows(host):
            return 403, "The Host header does not name this server. Use its address."
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return 403, "Requests from other sites are refused."
        is_socket = connection.scope["type"] == "websocket"
        if not is_socket and _OPEN_PATH.fullmatch(connection.scope["path"]):
            return None
        # A GET from another site's link or image bears no Origin.
        if headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
            return 403, "Requests from other sites are refused."
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":  # A browser can set no header on a socket.
            token = connection.query_params.get("token", "") if is_socket else ""
        if not self._access.admits(token):
            return 401, _UNAUTHORIZED
        return None


def _refusal_of_body(connection: HTTPConnection, body: bytes) -> tuple[int, str] | None:
    if len(body) > LARGEST_BODY:
        return 413, f"A request may have at most {LARGEST_BODY // 1024} KB."
    kind = connection.headers.get("content-type", "").partition(";")[0].strip().lower()
    if (body or kind) and kind != "application/json":  # Any site's form can send the others.
        return 415, "Send JSON, with `Content-Type: application/json`."
    return None


def _reply(status: int, detail: str) -> JSONResponse:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JSONResponse({"detail": detail}, status, headers)


async def _read(receive: Receive) -> bytes:
    """The body, or as much of it as shows that it is too large."""
    body = b""
    while len(body) <= LARGEST_BODY:
        message = await receive()
        body += message.get("body", b"")
        if not message.get("more_body"):
            break
    return body


def _replaying(body: bytes, receive: Receive) -> Receive:
    waiting = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return waiting.pop() if waiting else await receive()

    return replay
