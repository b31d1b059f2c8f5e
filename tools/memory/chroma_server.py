"""A Chroma server, which is safe across processes by itself."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from utils.errors import StoreError
from utils.imports import import_alone
from utils.text import one_line, shorten

if TYPE_CHECKING:
    import httpx
    from chromadb.api import ServerAPI

_CONNECT_SECONDS = 3
_SECONDS = 30


class ChromaServer:
    """Asked directly, never through a proxy. A password in the address is sent as basic auth."""

    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        self._url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        self._login = (unquote(parts.username or ""), unquote(parts.password or ""))
        self.where = f"at {self._url}"
        self._open: tuple[ServerAPI, httpx.Client] | None = None

    @contextmanager
    def api(self) -> Iterator[ServerAPI]:
        """The server."""
        import_alone("chromadb")
        self._open = self._open or self._connect()
        yield self._open[0]

    def failure(self, error: BaseException) -> StoreError:
        """The error to show for one of Chroma's."""
        import httpx

        if isinstance(error, httpx.TimeoutException):
            cause = "did not answer in time"
        elif isinstance(error, httpx.TransportError):
            cause = f"could not be reached ({shorten(str(error), 120)})"
        else:
            cause = f"gave no usable answer ({shorten(one_line(str(error)), 120)})"
        return StoreError(
            f"The Chroma server {self.where} {cause}. Check it, or remove rag.chroma_url."
        )

    def close(self) -> None:
        """Hang up. A later call connects again."""
        opened, self._open = self._open, None
        if opened:
            opened[1].close()

    def _connect(self) -> tuple[ServerAPI, httpx.Client]:
        import httpx
        from chromadb.api.fastapi import FastAPI
        from chromadb.config import Settings, System

        settings = Settings(  # type: ignore[call-arg]
            chroma_api_impl="chromadb.api.fastapi.FastAPI",
            chroma_server_host=self._url,
            chroma_server_http_port=8000,  # Required, but the address overrules it.
            anonymized_telemetry=False,
            chroma_otel_granularity=None,
            _env_file=None,
        )
        api = FastAPI(System(settings))
        # Chroma's own session waits for ever and obeys HTTP_PROXY, and no setting changes that.
        session = httpx.Client(
            headers=api.get_request_headers(),
            auth=self._login if any(self._login) else None,
            timeout=httpx.Timeout(_SECONDS, connect=_CONNECT_SECONDS),
            transport=httpx.HTTPTransport(),
        )
        api._session.close()
        api._session = session
        return api, session
