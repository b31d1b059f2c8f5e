"""The Ollama server.

Listing and pulling use the `ollama` client. Chat and show use plain HTTP: the client can send
neither `truncate` nor `shift`, drops the field that marks a cloud model, and cannot be interrupted
while it waits for the first token.
"""

import base64
import json
import re
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from tools.models.chat import ChatModel
from tools.models.messages import (
    BrokenReply,
    Chunk,
    Message,
    Request,
    ToolCall,
    UnreadableCall,
    prompt_size,
)
from utils.config import Config
from utils.control import Control
from utils.errors import ModelError, ModelMissing, ModelUnreachable, PromptTooLong
from utils.text import shorten

if TYPE_CHECKING:
    import ollama

LARGEST_DEFAULT_WINDOW = 16_384
CONNECT_SECONDS = 5
# A server says nothing while it loads a model, serves someone else or reads the prompt.
SILENCE_SECONDS = 600
SLOWEST_READING = 10  # tokens a second
KEEP_ALIVE = "30m"


@dataclass(frozen=True)
class PullProgress:
    """A step of a download, in bytes."""

    status: str
    completed: int = 0
    total: int = 0


class Ollama:
    """One server, by its address."""

    def __init__(self, host: str, silence: float = SILENCE_SECONDS) -> None:
        url = urlsplit(host)
        login, _, place = url.netloc.rpartition("@")
        self.host = url._replace(netloc=place).geturl()  # Messages and logs name this.
        encoded = base64.b64encode(unquote(login).encode()).decode()
        self._login = {"Authorization": f"Basic {encoded}"} if login else {}
        self._silence = silence

    def version(self) -> str:
        """The server's version."""
        return str(self._ask("/api/version").get("version", "unknown"))

    def installed(self) -> list[str]:
        """The names of the models on the server."""
        with self._client(timeout=30) as client:
            return [model.model for model in client.list().models if model.model]

    def pull(self, name: str) -> Iterator[PullProgress]:
        """Download a model."""
        with self._client(timeout=self._silence) as client:
            for step in client.pull(name, stream=True):
                yield PullProgress(step.status or "", step.completed or 0, step.total or 0)

    def open(self, name: str, config: Config) -> ChatModel:
        """A model by name, with what it can do and the window that every call will use."""
        local_only = config.privacy_mode == "local_only"
        named_cloud = re.search(r"[:-]cloud$", name, re.IGNORECASE) and ":" in name
        shown = {} if named_cloud and local_only else self._ask("/api/show", {"model": name})
        if local_only and (named_cloud or shown.get("remote_host")):
            raise ModelError(
                f"{name} runs in Ollama's cloud, and privacy_mode is local_only. "
                "Choose a local model, or set privacy_mode to cloud_allowed."
            )
        abilities = shown.get("capabilities") or ["completion"]
        if "completion" not in abilities:
            raise ModelError(f"{name} is not a chat model. Choose another with --model or /model.")
        facts = shown.get("model_info") or {}
        trained = next((v for k, v in facts.items() if k.endswith(".context_length")), None)
        window = config.num_ctx or (LARGEST_DEFAULT_WINDOW if trained else 4096)
        parameters = facts.get("general.parameter_count")
        return ChatModel(
            server=self,
            name=name,
            window=min(window, trained or window),
            can_think="thinking" in abilities,
            can_call_tools="tools" in abilities,
            billions=parameters / 1e9 if parameters else None,
        )

    def stream(self, request: Request, control: Control) -> Iterator[Chunk]:
        """The reply as it is written."""
        silence = self._silence * (
            1 + prompt_size(request.messages) / SLOWEST_READING / SILENCE_SECONDS
        )
        with self._call("/api/chat", _chat_body(request), control, silence) as response:
            for line in response:
                control.check()
                if line.strip():
                    yield _chunk(self._object(line), request.model)
        control.check()

    def _ask(self, path: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
        with self._call(path, body, Control(), silence=30) as response:
            return self._object(response.read())

    def _object(self, raw: bytes) -> dict[str, Any]:
        with suppress(ValueError):
            if isinstance(value := json.loads(raw), dict):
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
                raise self._unreachable() from error
            sock = connection.sock
            sock.settimeout(silence)
            try:
                with control.closing(lambda: _hang_up(sock)):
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
        return _failure(reason, model or "the model")

    def _stranger(self) -> ModelUnreachable:
        return ModelUnreachable(f"The server at {self.host} does not answer like Ollama.")

    def _unreachable(self) -> ModelUnreachable:
        return ModelUnreachable(
            f"Ollama is not answering at {self.host}. Start it with `ollama serve`."
        )

    @contextmanager
    def _client(self, timeout: float) -> Iterator["ollama.Client"]:
        import httpx
        import ollama

        try:
            yield ollama.Client(self.host, timeout=timeout, headers=self._login, trust_env=False)
        except ollama.ResponseError as error:
            raise ModelError(f"Ollama says: {shorten(error.error, 300)}") from error
        except (ConnectionError, httpx.TransportError) as error:
            raise self._unreachable() from error
        except (ValueError, TypeError) as error:
            raise self._stranger() from error


def _hang_up(sock: socket.socket) -> None:
    with suppress(OSError):
        sock.shutdown(socket.SHUT_RDWR)


def _failure(reason: str, model: str, kind: type[ModelError] = ModelError) -> ModelError:
    if re.search(r"(exceeds|longer than).*context", reason):
        return PromptTooLong(f"The prompt does not fit the window of {model}.")
    if re.search(r"pars.*tool.?call|tool.?call.*pars", reason):
        kind = UnreadableCall
    return kind(f"Ollama could not run {model}: {shorten(reason, 300)}")


def _chat_body(request: Request) -> dict[str, Any]:
    optional = {"think": request.think, "tools": request.tools or None, "format": request.schema}
    return {
        "model": request.model,
        "messages": [_message(message) for message in request.messages],
        "stream": True,
        # Left on, these two make the server drop the start of a long prompt without a word.
        "truncate": False,
        "shift": False,
        "keep_alive": KEEP_ALIVE,
        "options": {
            "num_ctx": request.window,
            "num_predict": request.max_tokens,
            "temperature": request.temperature,
        },
        **{key: value for key, value in optional.items() if value is not None},
    }


def _message(message: Message) -> dict[str, Any]:
    optional = {
        "thinking": message.thinking,
        "tool_name": message.tool_name,
        "tool_calls": [{"function": vars(call)} for call in message.tool_calls],
    }
    fields = {key: value for key, value in optional.items() if value}
    return {"role": message.role, "content": message.content, **fields}


def _chunk(line: dict[str, Any], model: str) -> Chunk:
    if "error" in line:
        raise _failure(str(line["error"]), model, BrokenReply)
    message = line.get("message") or {}
    functions = [call.get("function") or {} for call in message.get("tool_calls") or []]
    return Chunk(
        content=message.get("content") or "",
        thinking=message.get("thinking") or "",
        tool_calls=tuple(ToolCall.read(f.get("name"), f.get("arguments")) for f in functions),
        done_reason=(line.get("done_reason") or "stop") if line.get("done") else None,
        prompt_tokens=line.get("prompt_eval_count") or 0,
        output_tokens=line.get("eval_count") or 0,
        output_seconds=(line.get("eval_duration") or 0) / 1e9,
    )
