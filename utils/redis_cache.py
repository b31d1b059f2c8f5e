"""The cache in Redis, which several machines can share."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from utils.certificates import CERTIFICATE_CURE, is_certificate_failure
from utils.errors import StoreError
from utils.sqlite_cache import SqliteCache

_ALL_FORMATS = "footnote:cache:"
KEY_PREFIX = f"{_ALL_FORMATS}1:"
_SECONDS = 2
_LONGEST_TTL = 10 * 365 * 86_400  # Redis refuses an expiry that overflows its clock.


class RedisCache:
    """After a failure it warns once, and `fallback` takes over for the rest of the session."""

    def __init__(
        self, url: str, ttl: float, warn: Callable[[str], None], fallback: SqliteCache
    ) -> None:
        self._url = url
        self._milliseconds = math.ceil(min(ttl, _LONGEST_TTL) * 1000)
        self._warn = warn
        self._fallback = fallback
        self._in_use = ttl > 0
        self._client: Any = None
        self._lock = threading.Lock()

    def get(self, key: str) -> bytes | None:
        """The value under this key, unless it has expired."""
        if self._in_use:
            try:
                with self._redis() as redis:
                    value: bytes | None = redis.get(KEY_PREFIX + key)
                    return value
            except StoreError as error:
                self._give_up(error)
        return self._fallback.get(key)

    def put(self, key: str, value: bytes) -> None:
        """Keep a value."""
        if self._in_use:
            try:
                with self._redis() as redis:
                    redis.set(KEY_PREFIX + key, value, px=self._milliseconds)
                    return
            except StoreError as error:
                self._give_up(error)
        self._fallback.put(key, value)

    def clear(self) -> None:
        """Remove Footnote's values here and in the fallback, and no others. Raises StoreError."""
        self._fallback.clear()
        with self._redis() as redis:
            for key in redis.scan_iter(f"{_ALL_FORMATS}*", count=1000):
                redis.delete(key)

    def ping(self) -> None:
        """Raises StoreError unless Redis answers."""
        with self._redis() as redis, redis:
            redis.ping()

    @contextmanager
    def _redis(self) -> Iterator[Any]:
        try:
            import redis
            from redis.backoff import NoBackoff
            from redis.retry import Retry
        except ImportError:
            raise StoreError(
                "cache.redis_url is set, but the Redis client is not installed. "
                "Install it with: pip install 'redis>=5,<9'."
            ) from None
        try:
            with self._lock:
                if self._client is None:
                    self._client = redis.Redis.from_url(
                        self._url,
                        socket_timeout=_SECONDS,
                        socket_connect_timeout=_SECONDS,
                        retry=Retry(NoBackoff(), 0),
                    )
                    self._client.connection_pool.connection_kwargs["decode_responses"] = False
            yield self._client
        except (redis.RedisError, OSError, ValueError, TypeError) as error:
            cause = f"{_cause(error)}."
            if is_certificate_failure(error):
                cause = f"failed the certificate check. {CERTIFICATE_CURE}"
            raise StoreError(f"The Redis of cache.redis_url {cause}") from None

    def _give_up(self, error: StoreError) -> None:
        with self._lock:
            first, self._in_use = self._in_use, False
        if first:
            self._warn(f"{error} Caching in the home folder instead.")


def _cause(error: Exception) -> str:
    """The error's own text is never passed on, nor the address: either can hold the password."""
    from redis import exceptions

    causes: list[tuple[type[Exception] | tuple[type[Exception], ...], str]] = [
        ((ValueError, TypeError), "needs an address such as redis://localhost:6379/0"),
        (exceptions.AuthenticationError, "did not accept the password"),
        (exceptions.TimeoutError, f"did not answer within {_SECONDS} s"),
        ((exceptions.ConnectionError, OSError), "could not be reached"),
        (exceptions.OutOfMemoryError, "is out of memory"),
        (exceptions.ReadOnlyError, "is read-only"),
    ]
    other = f"refused the request ({type(error).__name__})"
    return next((cause for kind, cause in causes if isinstance(error, kind)), other)
