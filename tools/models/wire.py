"""What the clients of all model servers share: limits on time and size, logins, hanging up."""

import base64
import socket
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from tools.models.messages import Request, prompt_size

LARGEST_DEFAULT_WINDOW = 16_384
SAFE_WINDOW = 4096
CONNECT_SECONDS = 5
ASK_SECONDS = 30
# A server says nothing while it loads a model, serves someone else or reads the prompt.
SILENCE_SECONDS = 600
SLOWEST_READING = 10  # tokens a second
# With its framing a streamed token takes some 300 bytes, so no real reply comes near this.
LARGEST_REPLY = 16_000_000


def patience(request: Request, silence: float) -> float:
    """The seconds that a server may be silent for, given the prompt that it has to read."""
    return silence * (1 + prompt_size(request.messages) / SLOWEST_READING / SILENCE_SECONDS)


def split_login(address: str) -> tuple[str, dict[str, str]]:
    """An address that messages may name, and the header for the `user:password@` that it had."""
    url = urlsplit(address)
    login, _, place = url.netloc.rpartition("@")
    encoded = base64.b64encode(unquote(login).encode()).decode()
    header = {"Authorization": f"Basic {encoded}"} if login else {}
    # A query may hold a key too, and no request could use it: a path is put after the address.
    return url._replace(netloc=place, query="").geturl(), header


def hang_up(sock: socket.socket) -> None:
    """End a connection from any thread. That wakes its reader, and the server stops writing."""
    with suppress(OSError):
        sock.shutdown(socket.SHUT_RDWR)
