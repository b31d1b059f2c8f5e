"""Tell of each failing store once."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from utils.errors import StoreError


class Problems:
    """Thread-safe. A cause counts once, whatever it has kept from happening."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._reported: set[str] = set()
        self._lock = threading.Lock()

    def if_new(self, effect: str, error: StoreError) -> list[str]:
        """The problem in words, unless its cause has been reported."""
        with self._lock:
            new = str(error) not in self._reported
            self._reported.add(str(error))
        return [f"{effect} {error}"] if new else []

    @contextmanager
    def warned(self, effect: str) -> Iterator[None]:
        """Turn a StoreError into a warning, and go on after the block."""
        try:
            yield
        except StoreError as error:
            for problem in self.if_new(effect, error):
                self._warn(problem)
