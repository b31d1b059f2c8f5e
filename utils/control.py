"""How a person reaches into running work: cancel it, steer it, or answer it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from utils.errors import Cancelled


class Control:
    """Shared between the thread that works and the thread that listens to the user."""

    def __init__(self, ask: Callable[[str], str | None] | None = None) -> None:
        self.root = self  # That of the whole message or run.
        self.settled: dict[str, str] = {}  # Answers given earlier in a conversation, by question.
        self.why_stopped = "Stopped by the user."  # Whoever else cancels it says so here.
        self._ask = ask
        self._cancelled = threading.Event()
        self._write_now = threading.Event()
        self._lock = threading.Lock()
        self._closers: list[Callable[[], None]] = []
        self._early: list[str] = []
        self._accept: Callable[[str], bool] | None = None
        self._paused = False

    @property
    def can_ask(self) -> bool:
        """Whether somebody is there to answer a question."""
        return self._ask is not None

    @property
    def cancelled(self) -> bool:
        """Whether the work should stop."""
        return self._cancelled.is_set()

    @property
    def writing_now(self) -> bool:
        """Whether the run should stop searching and write from what it has."""
        return self._write_now.is_set()

    def cancel(self) -> None:
        """Stop the work, and close whatever it is blocked on."""
        with self._lock:
            self._cancelled.set()
            closers = list(self._closers)
        for close in closers:
            close()

    def write_now(self) -> None:
        """Ask the run to stop searching and write."""
        self._write_now.set()

    def direct(self, direction: str) -> bool:
        """Give the run a wish in words, which it has saved on return. False if it is finished."""
        with self._lock:
            if not (accept := self._accept):
                self._early.append(direction)
                return True
        return accept(direction)

    def send_directions(self, accept: Callable[[str], bool]) -> None:
        """Hand directions to a run from now on, beginning with those that came before it."""
        with self._lock:
            self._accept, early, self._early = accept, self._early, []
        for direction in early:
            accept(direction)

    def wait_for_choice(self) -> None:
        """Wait while the user is choosing how to go on. Raises Cancelled."""
        while self._paused:
            self.sleep(0.05)
        self.check()

    @contextmanager
    def pausing(self) -> Iterator[None]:
        """Keep the run from going past the next point at which a direction could change it."""
        self._paused = True
        try:
            yield
        finally:
            self._paused = False

    def ask(self, question: str) -> str | None:
        """Put a question to the user. None means that nobody is there to answer."""
        answer = self._ask(question) if self._ask else None
        self.check()
        return answer

    def check(self) -> None:
        """Raise Cancelled if the work should stop."""
        if self.cancelled:
            raise Cancelled

    def sleep(self, seconds: float) -> None:
        """Wait, but no longer than until cancelled."""
        self._cancelled.wait(max(seconds, 0))
        self.check()

    @contextmanager
    def closing(self, close: Callable[[], None]) -> Iterator[None]:
        """Call `close` from the cancelling thread if a cancel comes during the block."""
        with self._lock:
            self.check()
            self._closers.append(close)
        try:
            yield
        finally:
            with self._lock:
                self._closers.remove(close)

    @contextmanager
    def child(self) -> Iterator["Control"]:
        """A control for part of the work, cancelled with this one or when the block ends."""
        child = Control(self._ask)
        child.root = self.root
        try:
            with self.closing(child.cancel):
                yield child
        finally:
            child.cancel()
