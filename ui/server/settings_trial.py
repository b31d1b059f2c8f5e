"""Try a changed model or address before it is saved."""

import socket
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing, suppress
from difflib import get_close_matches
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from tools.memory.chroma_server import ChromaServer
from tools.models.catalog import is_ollamas, ollama_server, on_ollama, on_openai, open_model
from tools.models.privacy import why_cloud
from tools.search.probe import probe
from tools.search.routes import WEB
from utils.cache import CACHE_FILE
from utils.config import Config, ProviderName
from utils.config_update import BadSettings
from utils.control import Control
from utils.errors import (
    FootnoteError,
    ModelError,
    ModelMissing,
    ModelUnreachable,
    ServiceError,
    Withheld,
)
from utils.http import Limits
from utils.redis_cache import RedisCache
from utils.service_client import ServiceClient
from utils.sqlite_cache import SqliteCache
from utils.text import shorten

_LIMITS = Limits(seconds=10, attempts=1)  # Somebody is waiting.


def try_out(
    config: Config, changes: Mapping[str, Any], keep: Collection[str], use_web: bool
) -> None:
    """Raise BadSettings for what does not work, unless it is only unproven and is to be kept."""
    reasons, unproven = {}, set()
    for key, typed, ask in _addresses(config, changes, use_web):
        try:
            ask()
        except FootnoteError as error:
            reasons[key], may_keep = _judged(typed, error)
            unproven |= {key} if may_keep else set()
    for key in ("model", "planning_model", "writing_model"):
        name = getattr(config, key)
        if key not in changes or not name:
            continue
        if ("ollama_host" if is_ollamas(name) else "openai.base_url") in reasons and not why_cloud(
            name
        ):
            continue
        try:
            _open(name, config)
        except ModelError as error:
            reasons[key] = str(error)
            unproven |= {key} if isinstance(error, ModelUnreachable | _Unlisted) else set()
    if reasons.keys() - (unproven & set(keep)):
        raise BadSettings(reasons, sorted(unproven))


class _Untested(ServiceError):
    """Nothing speaks against the address."""


class _Unlisted(ModelError):
    """Some servers take names that they do not list."""


def _open(name: str, config: Config) -> None:
    def nearest(names: list[str]) -> str:
        return "".join(f" Did you mean {near}?" for near in get_close_matches(name, names, 1))

    try:
        open_model(name, config)
    except ModelMissing as error:
        names = on_ollama(config) if is_ollamas(name) else on_openai(config)
        raise ModelMissing(f"{error}{nearest(names)}") from error
    if (
        not is_ollamas(name)
        and (names := on_openai(config))
        and not {name, f"{name}:latest"} & {*names}
    ):
        raise _Unlisted(f"The server does not list {name}.{nearest(names)}")


def _addresses(
    config: Config, changes: Mapping[str, Any], use_web: bool
) -> Iterator[tuple[str, str, Callable[[], object]]]:
    """Each new address as it was typed, with what tries it. A cleared one is not tried."""
    trials: dict[str, Callable[[], object]] = {
        "ollama_host": lambda: ollama_server(config).version(),
        "openai.base_url": partial(on_openai, config),
        "search.searxng_url": partial(_search, "searxng", config, use_web),
        "rag.chroma_url": partial(_chroma, config.rag.chroma_url or ""),
        "cache.redis_url": partial(_redis, changes.get("cache.redis_url", ""), config),
    }
    yield from ((key, changes[key], ask) for key, ask in trials.items() if changes.get(key))
    for name, typed in (changes.get("search.endpoints") or {}).items():
        yield f"search.endpoints.{name}", typed, partial(_search, name, config, use_web)


def _judged(typed: str, error: FootnoteError) -> tuple[str, bool]:
    """Why an address failed, and whether it may work at another time."""
    is_whole, host = "://" in typed, ""
    with suppress(OSError, ValueError):
        host = urlsplit(typed.strip() if is_whole else f"//{typed.strip()}").hostname or "localhost"
        socket.getaddrinfo(host, None)
        if isinstance(error, Withheld):
            return str(error), False
        return "Check the address. " * (not isinstance(error, _Untested)) + str(error), True
    unknown = f"No computer named “{shorten(host, 60)}” can be found."
    if is_whole:
        return unknown, True
    return f"{unknown} Write a whole address, such as http://localhost:8080.", False


def _search(name: ProviderName, config: Config, use_web: bool) -> None:
    if not use_web or name not in (config.search.providers or (name,)):
        raise _Untested("It was not tested, since Footnote is set not to contact this service.")
    search = config.search.model_copy(update={"providers": (name,), "use_searxng": True})
    alone, client = config.model_copy(update={"search": search}), ServiceClient(search, _LIMITS)
    for _, works, detail in probe(alone, client, Control(), name in WEB):
        if not works:
            raise ServiceError(detail)


def _chroma(url: str) -> None:
    with closing(ChromaServer(url)) as server:
        try:
            with server.client(writing=False) as client:
                client.heartbeat()
        except Exception as error:  # Chroma's errors have no common kind.
            raise server.failure(error) from None


def _redis(url: str, config: Config) -> None:
    unused = SqliteCache(config.path(CACHE_FILE), 0, lambda _: None)
    RedisCache(url, 0, lambda _: None, unused).ping()
