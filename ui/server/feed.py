"""Numbered messages that any thread adds, and that any number of sockets follow."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Generic, TypeVar

from ui.server.chat_shapes import ChatMessage
from ui.server.shapes import Progress

M = TypeVar("M", ChatMessage, Progress)


class Feed(Generic[M]):
    """Each message gets `details["number"]`, counting on from `last`. `earlier` have theirs."""

    def __init__(self, last: int = 0, earlier: Iterable[M] = ()) -> None:
        self.last = last
        self._messages: list[M] = list(earlier)
        self._is_closed = False
        self._wakers: list[Callable[[], object]] = []
        self._lock = threading.Lock()

    def add(self, message: M) -> None:
        """Number a message, keep it, and wake whoever follows."""
        with self._lock:
            self.last += 1
            message.details["number"] = self.last
            self._messages.append(message)
            self._wake()

    def close(self) -> None:
        """Say that nothing more will come."""
        with self._lock:
            self._is_closed = True
            self._wake()

    def forget(self, is_spent: Callable[[M], bool]) -> None:
        """Drop messages that no latecomer needs. The others keep their numbers."""
        with self._lock:
            self._messages = [message for message in self._messages if not is_spent(message)]

    def since(self, after: int) -> list[M]:
        """The messages with a higher number."""
        with self._lock:
            return [message for message in self._messages if message.details["number"] > after]

    async def follow(self, after: int) -> AsyncIterator[M]:
        """The messages after a number, old and new, until the feed is closed."""
        after = after if after <= self.last else 0  # That number was another process's.
        changed = asyncio.Event()
        wake = partial(asyncio.get_running_loop().call_soon_threadsafe, changed.set)
        with self._lock:
            self._wakers.append(wake)
        try:
            while True:
                changed.clear()
                was_closed = self._is_closed
                for message in self.since(after):
                    after = message.details["number"]
                    yield message
                if was_closed:
                    return
                await changed.wait()
        finally:
            with self._lock:
                self._wakers.remove(wake)

    def _wake(self) -> None:
        for wake in self._wakers:
            with suppress(RuntimeError):  # The server's loop has ended.
                wake()
