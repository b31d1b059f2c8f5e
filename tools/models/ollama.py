"""The Ollama server.

Listing and pulling use the `ollama` client. Chat and show use plain HTTP: the client can send
neither `truncate` nor `shift`, drops the field that marks a cloud model, and cannot be interrupted
while it waits for the first token.
"""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from pydantic import ValidationError

from tools.models.chat import ChatModel
from tools.models.fit import SMALLER_WINDOW
from tools.models.messages import BrokenReply, Chunk, Request
from tools.models.ollama_format import (
    Listed,
    Shown,
    ThinkingRefused,
    chat_body,
    failure,
    read_chunk,
)
from tools.models.privacy import IN_OLLAMAS_CLOUD, admit, why_cloud, why_outside
from tools.models.traits import Record
from tools.models.wire import (
    ASK_SECONDS,
    CONNECT_SECONDS,
    LARGEST_DEFAULT_WINDOW,
    LARGEST_REPLY,
    SAFE_WINDOW,
    SILENCE_SECONDS,
    hang_up,
    patience,
    split_login,
)
from utils.certificates import CERTIFICATE_CURE, is_certificate_failure
from utils.config import Config
from utils.control import Control
from utils.errors import ModelError, ModelMissing, ModelUnreachable
from utils.text import shorten

if TYPE_CHECKING:
    import ollama


@dataclass(frozen=True)
class PullProgress:
    """A step of a download, in bytes."""

    status: str
    completed: int = 0
    total: int = 0


class Ollama:
    """One server, by its address."""

    def __init__(self, host: str, silence: float = SILENCE_SECONDS) -> None:
        self.host, self._login = split_login(host)
        self._silence = silence

    def version(self) -> str:
        """The server's version."""
        return str(self._ask("/api/version").get("version", "unknown"))

    def installed(self) -> list[str]:
        """The names of the models on the server."""
        with self._client(timeout=ASK_SECONDS) as client:
            return [model.model for model in client.list().models if model.model]

    def pull(self, name: str) -> Iterator[PullProgress]:
        """Download a model."""
        with self._client(timeout=self._silence) as client:
            for step in client.pull(name, stream=True):
                yield PullProgress(step.status or "", step.completed or 0, step.total or 0)

    def open(self, name: str, config: Config) -> ChatModel:
        """A model by name, with what it can do and the window that every call will use."""
        hosted = why_cloud(name) or why_outside(self.host)
        admit(name, hosted, config.privacy_mode)
        try:
            shown = Shown.model_validate(self._ask("/api/show", {"model": name}))
        except ValidationError as error:
            raise self._stranger() from error
        if shown.remote_host:  # A renamed copy of a cloud model shows no other sign.
            hosted = IN_OLLAMAS_CLOUD
            admit(name, hosted, config.privacy_mode)
        if not shown.can("completion"):
            raise ModelError(f"{name} is not a chat model. Choose another.")
        trained = shown.trained_window
        window = config.num_ctx or (LARGEST_DEFAULT_WINDOW if trained else SAFE_WINDOW)
        window = min(window, trained or window)
        listed = Listed.find(self._optional("/api/tags"), name)
        build = [self._optional("/api/version"), listed and listed.digest, shown.model_dump()]
        record = Record(config.home, self.host, name, build)
        # The smaller window is kept only while it is loaded, as video memory may come free.
        was_lowered = record.traits.fits_smaller and not config.num_ctx
        if was_lowered and self.gpu_share(name, SMALLER_WINDOW) == 1:
            window = SMALLER_WINDOW
        return ChatModel(
            server=self,
            name=name,
            window=window,
            may_shrink=not config.num_ctx,
            declared=shown.declared,
            record=record,
            billions=shown.billions,
            is_hosted=bool(hosted),
            privacy_mode=config.privacy_mode,
        )

    def stream(self, request: Request, control: Control) -> Iterator[Chunk]:
        """The reply as it is written."""
        try:
            yield from self._stream(request, control)
        except ThinkingRefused:  # Older servers take a level only from a model that has levels.
            if request.think is None:
                raise
            plainer = isinstance(request.think, str) or None
            yield from self.stream(replace(request, think=plainer), control)

    def gpu_share(self, model: str, window: int) -> float | None:
        """How much of a model is on the GPU. None unless it is loaded with this window."""
        loaded = Listed.find(self._optional("/api/ps"), model)
        if loaded and loaded.size and loaded.context_length in (window, None):
            return min(loaded.size_vram / loaded.size, 1)
        return None

    def _optional(self, path: str) -> object:
        with suppress(ModelError):  # A proxy may pass on only what a chat needs.
            return self._ask(path)
        return None

    def _stream(self, request: Request, control: Control) -> Iterator[Chunk]:
        silence, room = patience(request, self._silence), LARGEST_REPLY
        with self._call("/api/chat", chat_body(request), control, silence) as response:
            while line := response.readline(room + 1):
                control.check()
                if (room := room - len(line)) < 0:
                    raise BrokenReply(
                        f"The reply of {request.model} grew past {LARGEST_REPLY:,} bytes."
                    )
                if line.strip():
                    yield read_chunk(_parsed(line), request.model)
        control.check()

    def _ask(self, path: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
        with self._call(path, body, Control(), ASK_SECONDS) as response:
            return self._object(response.read(LARGEST_REPLY))

    def _object(self, raw: bytes) -> dict[str, Any]:
        if isinstance(value := _parsed(raw), dict):
            return value
        raise self._stranger()

    @contextmanager
    def _call(
        self, path: str, body: dict[str, Any] | None, control: Control, silence: float
    ) -> Iterator[HTTPResponse]:
        url = urlsplit(self.host)
        kind = HTTPSConnection if url.scheme == "https" else HTTPConnection
        with closing(kind(url.hostname or "", url.port, timeout=CONNECT_SECONDS)) as connection:
            try:
                connection.connect()
            except OSError as error:
                raise self._unreachable(error) from error
            sock = connection.sock
            sock.settimeout(silence)
            try:
                with control.closing(lambda: hang_up(sock)):
                    data = json.dumps(body).encode() if body else None
                    headers = {"Content-Type": "application/json", **self._login}
                    connection.request("POST" if body else "GET", url.path + path, data, headers)
                    with connection.getresponse() as response:
                        if response.status != 200:
                            raise self._refusal(response, (body or {}).get("model"))
                        yield response
            except TimeoutError as error:
                raise ModelUnreachable(
                    f"Ollama at {self.host} has been silent for {silence:.0f} seconds."
                ) from error
            except (OSError, HTTPException) as error:
                control.check()
                raise ModelUnreachable(
                    f"Ollama at {self.host} hung up in the middle of a reply."
                ) from error

    def _refusal(self, response: HTTPResponse, model: str | None) -> ModelError:
        try:
            reason = str(self._object(response.read(100_000)).get("error", response.status))
        except ModelUnreachable as error:
            return ModelUnreachable(f"{error} It sent HTTP status {response.status}.")
        if response.status == 404 and model:
            return ModelMissing(f"Ollama does not have {model}. Get it with `ollama pull {model}`.")
        return failure(reason, model or "the model")

    def _stranger(self) -> ModelUnreachable:
        return ModelUnreachable(f"The server at {self.host} does not answer like Ollama.")

    def _unreachable(self, error: Exception) -> ModelUnreachable:
        if is_certificate_failure(error):
            return ModelUnreachable(
                f"Ollama at {self.host} failed the certificate check. {CERTIFICATE_CURE}"
            )
        return ModelUnreachable(
            f"Ollama is not answering at {self.host}. Start it with `ollama serve`."
        )

    @contextmanager
    def _client(self, timeout: float) -> Iterator["ollama.Client"]:
        import httpx
        import ollama

        try:
            options = {"trust_env": False, "verify": httpx.create_ssl_context()}
            yield ollama.Client(self.host, timeout=timeout, headers=self._login, **options)
        except ollama.ResponseError as error:
            raise ModelError(f"Ollama says: {shorten(error.error, 300)}") from error
        except (ConnectionError, httpx.TransportError) as error:
            raise self._unreachable(error) from error
        except (ValueError, TypeError) as error:
            raise self._stranger() from error


def _parsed(raw: bytes) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(raw)
    return None
