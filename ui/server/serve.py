"""`footnote serve`: listen, say where, and end gently."""

import errno
import ipaddress
import os
import socket
import threading
from collections.abc import Callable
from urllib.parse import quote

import uvicorn

from tools.parts import Parts
from ui.server.access_token import TOKEN_VARIABLE, chosen_token, kept_token
from ui.server.app import create_app
from ui.server.guard import LARGEST_BODY, Access, Guard
from ui.server.jobs import Jobs
from ui.server.workshop import Workshop
from utils.errors import INTERRUPTED, FootnoteError, UsageError
from utils.text import shorten


def serve(
    parts: Parts, host: str, port: int, say: Callable[[str], None], carry_on: bool = False
) -> int:
    """Serve until Ctrl-C or a signal to end. Returns the exit code."""
    server = Server(parts, host, port, say, carry_on)
    try:
        server.start()
        for line in server.greeting:
            say(line)
        server.wait()
    except KeyboardInterrupt:
        pass
    finally:
        was_busy = server.close()
    if was_busy:
        say("Stopped. Unfinished runs are saved, and can be resumed.")
    return INTERRUPTED if was_busy else 0


class Server:
    """Serves on a thread of its own, so that signals reach the caller as they do elsewhere."""

    def __init__(
        self, parts: Parts, host: str, port: int, say: Callable[[str], None], carry_on: bool = False
    ) -> None:
        chosen = chosen_token()
        token = chosen or kept_token(parts.config.home, say)
        self._socket = _listen(host, port)
        address, port = self._socket.getsockname()[:2]
        self.access = access_for(host, address, token)
        self.url = _url(address, port)
        self._is_token_chosen = chosen is not None
        self._workshop = Workshop(parts, ipaddress.ip_address(address).is_loopback)
        self._jobs = Jobs(self._workshop, say)
        config = uvicorn.Config(
            Guard(create_app(self._workshop, self._jobs, carry_on), self.access),
            lifespan="off",
            ws="websockets-sansio",
            ws_max_size=LARGEST_BODY,
            log_config=None,
            log_level="error",
            access_log=False,  # A socket's address may hold the token.
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=2,
        )
        self._uvicorn = uvicorn.Server(config)
        self._ended = threading.Event()

    @property
    def greeting(self) -> list[str]:
        """Where to go. A token from the environment is not shown, so a service's log lacks it."""
        if self._is_token_chosen:
            lines = [f"Footnote is at {self.url}/", f"It asks for the token in {TOKEN_VARIABLE}."]
        else:
            lines = [f"Footnote is at {self.url}/#token={quote(self.access.token, safe='')}"]
        return [*lines, f"The API is described at {self.url}/docs. Ctrl-C ends the server."]

    def start(self) -> None:
        """Begin to answer. Whoever has connected already is answered too."""
        threading.Thread(target=self._run, name="server", daemon=True).start()

    def wait(self) -> None:
        """Return only by an exception: a signal's, or that the server has ended by itself."""
        while not self._ended.wait(0.2):  # A signal that another thread takes wakes nobody.
            pass
        raise FootnoteError("The server has stopped unexpectedly.")

    def close(self) -> bool:
        """Stop the jobs, then the server. Returns whether any job was cut short."""
        was_busy = self._jobs.close()
        self._uvicorn.should_exit = True
        self._ended.wait(3)
        self._socket.close()
        self._workshop.close()
        return was_busy

    def _run(self) -> None:
        try:
            self._uvicorn.run([self._socket])
        finally:
            self._ended.set()


def access_for(host: str, address: str, token: str) -> Access:
    """Who may use a server that listens on `address`, which the user named as `host`."""
    names = {host.lower()}
    if not ipaddress.ip_address(address).is_loopback:
        own = socket.gethostname().lower()
        names |= {own, f"{own}.local"}
    return Access(token, frozenset(names - {""}))


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise UsageError(f"--port should be from 1 to 65535, or 0 for a free one (found {port}).")
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        family, _, _, _, address = min(found, key=lambda each: each[0] != socket.AF_INET)
        return socket.create_server(address, family=family)
    except (socket.gaierror, UnicodeError):
        raise UsageError(f"--host {shorten(host, 60)!r} is no known name or address.") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise UsageError(f"Port {port} is in use. Choose another with --port.") from None
        reason = os.strerror(error.errno) if error.errno else error
        raise UsageError(f"Cannot listen on {host}, port {port}: {reason}.") from None


def _url(address: str, port: int) -> str:
    if ipaddress.ip_address(address).is_unspecified:
        address = "::1" if ":" in address else "127.0.0.1"
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
