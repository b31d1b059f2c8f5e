"""Open a model on an OpenAI-compatible server: where it really runs, its window and its size.

The API has no standard way to tell these, so each kind of server is read in its own way.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from tools.models.chat import ChatModel
from tools.models.ollama_format import Shown
from tools.models.privacy import IN_OLLAMAS_CLOUD, admit, why_cloud, why_outside
from tools.models.traits import Declared, Record
from tools.models.wire import LARGEST_DEFAULT_WINDOW, SAFE_WINDOW
from utils.config import Config
from utils.errors import ModelError, ModelMissing
from utils.extras import MissingExtra, require

if TYPE_CHECKING:
    from tools.models.openai_endpoint import Endpoint

_WINDOW_KEYS = ("max_model_len", "context_length", "context_window", "max_input_tokens")
_BUILD_KEYS = ("id", "root", "meta", "build_info", "model_path")
_SIZE = re.compile(r"(?<![a-z\d.])(?:(\d{1,4}(?:\.\d+)?)b|(\d{3})m)(?![a-z\d])", re.IGNORECASE)


@dataclass
class _Facts:
    """What a server tells of a model. `build` changes with the model or the server's version."""

    declared: Declared
    build: object
    no_thinking: dict[str, Any]
    window: int | None = None
    billions: float | None = None
    hosted_because: str = ""


def open_served(name: str, served: str, config: Config) -> ChatModel:
    """The model that the user calls `name` and the server `served`."""
    settings = config.openai
    if not served:
        raise ModelError(f"{name} lacks a name. Write it as openai:NAME.")
    if not settings.base_url:
        raise ModelError(f"{name} needs openai.base_url, such as http://localhost:8000/v1.")
    with _reaching(name, served, config) as (endpoint, hosted, outside):
        facts = _find_out(endpoint, served, is_own=not outside)
    from tools.models.openai_server import OpenAiServer

    hosted = hosted or facts.hosted_because
    admit(name, hosted, config.privacy_mode)
    window = config.num_ctx or (LARGEST_DEFAULT_WINDOW if facts.window or hosted else SAFE_WINDOW)
    record = Record(config.home, endpoint.url, served, facts.build)
    return ChatModel(
        server=OpenAiServer(endpoint, served, record, facts.no_thinking),
        name=name,
        window=min(window, facts.window or window),
        declared=facts.declared,
        record=record,
        billions=facts.billions or _size_in(served),
        is_hosted=bool(hosted),
        privacy_mode=config.privacy_mode,
    )


def served_names(config: Config) -> list[str]:
    """The models that the server at `openai.base_url` lists. Raises ModelError."""
    with _reaching("The OpenAI-compatible server", "", config) as (endpoint, _, _):
        return [name for entry in _listed(endpoint) if isinstance(name := _at(entry, "id"), str)]


@contextmanager
def _reaching(name: str, served: str, config: Config) -> Iterator[tuple["Endpoint", str, str]]:
    """The server if the privacy mode allows it, why it is hosted, and why it is outside."""
    settings, url = config.openai, config.openai.base_url or ""
    outside = why_outside(url)
    hosted = ("openai.hosted is true" if settings.hosted else "") or why_cloud(served) or outside
    admit(name, hosted, config.privacy_mode)
    try:
        require("openai", "openai")
    except MissingExtra as error:
        raise ModelError(f"{name} cannot be used. {error}") from error
    from tools.models.openai_endpoint import Endpoint, Refused
    from tools.models.openai_server import failure

    key = settings.api_key.get_secret_value() if settings.api_key else ""
    endpoint = Endpoint(url, key, use_proxy=bool(outside))
    try:
        yield endpoint, hosted, outside
    except Refused as error:
        raise failure(error, name, endpoint) from None


def _listed(endpoint: "Endpoint") -> list[object]:
    listed = _at(_optional(endpoint, "/models"), "data")
    return listed if isinstance(listed, list) else []


def _find_out(endpoint: "Endpoint", served: str, is_own: bool) -> _Facts:
    entries = _listed(endpoint)
    named = [entry for entry in entries if _at(entry, "id") in (served, f"{served}:latest")]
    root = endpoint.url.removesuffix("/v1")
    if is_own and (version := _at(_optional(endpoint, f"{root}/api/version"), "version")):
        if shown := _optional(endpoint, f"{root}/api/show", {"model": served}):
            return _on_ollama(shown, served, version)
        # Were it pulled later, nobody would have checked where it runs.
        if not named:
            raise ModelMissing(f"The server at {endpoint.url} does not have {served}.")
    # Aliases go unlisted, and llama.cpp serves its one model under any name.
    entry = named[0] if named else entries[0] if is_own and len(entries) == 1 else None
    props = _optional(endpoint, f"{root}/props") if _at(entry, "owned_by") == "llamacpp" else None
    windows = [_at(props, "default_generation_settings", "n_ctx")]
    windows += [_at(entry, key) for key in _WINDOW_KEYS]
    template = str(_at(props, "chat_template") or "")
    # llama.cpp takes tools for any model, and drops what its template has no place for. A model
    # that is not shown its own calls makes them over and over.
    caps = [_at(props, "chat_template_caps", f"supports_{key}") for key in ("tools", "tool_calls")]
    return _Facts(
        declared=Declared(
            thinks="enable_thinking" in template,
            calls_tools=False not in caps,
            may_think="<think>" in template if template else is_own,
            has_switch=is_own and not template,
        ),
        build=[template, *(_at(props, key) or _at(entry, key) for key in _BUILD_KEYS)],
        window=next(filter(None, map(_count, windows)), None),
        billions=_count(_at(entry, "meta", "n_params")) / 1e9,
        no_thinking={"chat_template_kwargs": {"enable_thinking": False}},
    )


def _on_ollama(reply: object, served: str, version: object) -> _Facts:
    try:
        shown = Shown.model_validate(reply)
    except ValidationError as error:
        raise ModelError(f"Ollama's description of {served} is malformed.") from error
    if not shown.can("completion"):
        raise ModelError(f"{served} is not a chat model. Choose another.")
    # Its /v1 takes no window and cuts a longer prompt silently, so only two figures are safe: the
    # model's own num_ctx, and Ollama's least default. /api/ps may tell of another client's window.
    own = re.search(r"(?m)^num_ctx\s+([1-9][0-9]{0,8})", shown.parameters or "")
    window = int(own[1]) if own else SAFE_WINDOW
    trained = shown.trained_window
    return _Facts(
        window=trained if shown.remote_host else min(window, trained or window),
        billions=shown.billions,
        declared=shown.declared,
        build=[version, shown.model_dump()],
        no_thinking={"reasoning_effort": "none"},
        hosted_because=IN_OLLAMAS_CLOUD if shown.remote_host else "",
    )


def _optional(endpoint: "Endpoint", url: str, body: dict[str, Any] | None = None) -> object:
    """A reply, or None where the server has no such page or keeps it from this key."""
    from tools.models.openai_endpoint import Refused

    try:
        return endpoint.ask(url, body)
    except Refused as error:
        is_list = url == "/models"
        lacks_key = error.status == 401 and not endpoint.has_key
        # A server in trouble may be an Ollama that would have named a cloud model.
        is_troubled = error.status == 429 or (error.status >= 500 and error.status != 501)
        if (lacks_key or error.status < 400) if is_list else is_troubled:
            raise
        return None


def _at(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _count(value: object) -> int:
    return value if isinstance(value, int) and 1 < value < 10**15 else 0


def _size_in(name: str) -> float | None:
    """The billions of parameters in a name such as qwen3-1.7b or smollm2-360m."""
    found = _SIZE.search(name)
    return (float(found[1]) if found[1] else int(found[2]) / 1000) if found else None
