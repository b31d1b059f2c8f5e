"""Run the engine on a thread of its own, so that Ctrl-C cancels it instead of breaking into it."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Protocol, TypeVar

from tools.records.events import AnswerReady, Event, Notice, TextDelta
from ui.terminal.plain_view import PlainView
from ui.terminal.screen import Screen
from ui.terminal.signals import Terminated
from utils.control import Control

T = TypeVar("T")

# A second Ctrl-C within this time is impatience. A later one means that the work is stuck.
PATIENCE_SECONDS = 2.0


class View(Protocol):
    """Shows the events of one piece of work."""

    def show(self, event: Event) -> None:
        """Show one event."""

    def stopping(self) -> None:
        """The work was cancelled and is winding down."""

    def close(self) -> None:
        """The work is over."""


class Worker:
    """Runs one job at a time under a view. Pass `listen` to the event stream."""

    def __init__(self, screen: Screen, show_answers: bool = True) -> None:
        self.interrupted = False
        self.terminated = False
        self.abandoned = False
        self._screen = screen
        self._show_answers = show_answers
        self._lock = threading.Lock()
        self._view: View | None = None
        self._control = Control()
        self._held: list[Notice] = []

    def listen(self, event: Event) -> None:
        """Show an event. A notice between jobs waits, so as not to break into the prompt."""
        if isinstance(event, AnswerReady) and not self._show_answers:
            return
        with self._lock:
            if self._view:
                self._view.show(event)
            elif isinstance(event, Notice):
                self._held.append(event)
        if isinstance(event, TextDelta) and self._screen.out.error:
            self._control.cancel()  # Nobody is reading any more.

    def show_held(self) -> None:
        """Show the notices that came while no job ran."""
        with self._lock:
            held, self._held = self._held, []
        for notice in held:
            PlainView(self._screen).show(notice)

    def run(self, job: Callable[[Control], T], waiting: str) -> T:
        """Do a job, and return or raise what it does.

        `interrupted` then tells of a Ctrl-C or a signal to end, and `terminated` of the latter.
        If the user gave up waiting for the job to stop, `abandoned` is set and KeyboardInterrupt
        is raised.
        """
        self.show_held()
        self.interrupted = False
        control = self._control = Control()
        outcome: Future[T] = Future()
        finished = threading.Event()

        def work() -> None:
            try:
                outcome.set_result(job(control))
            except BaseException as error:
                outcome.set_exception(error)
            finally:
                finished.set()

        with _keys_held_back(self._screen):
            view = self._view = self._open_view(waiting)
            try:
                self._wait(threading.Thread(target=work, name="job", daemon=True), finished, view)
            finally:
                with self._lock:
                    self._view = None
                    view.close()
        return outcome.result()

    def _wait(self, thread: threading.Thread, finished: threading.Event, view: View) -> None:
        cancelled_at = 0.0
        started = False
        while not finished.is_set():
            try:
                if not started:
                    started = True
                    thread.start()
                if self.interrupted and not self._control.cancelled:
                    view.stopping()
                    self._control.cancel()
                finished.wait(0.1)
            except KeyboardInterrupt as interrupt:
                self.terminated |= isinstance(interrupt, Terminated)
                if not self.interrupted:
                    self.interrupted, cancelled_at = True, time.monotonic()
                elif time.monotonic() - cancelled_at > PATIENCE_SECONDS:
                    self.abandoned = True
                    raise

    def _open_view(self, waiting: str) -> View:
        if not (self._screen.out.fancy or self._screen.err.fancy):
            return PlainView(self._screen)
        from ui.terminal.rich_view import RichView

        return RichView(self._screen, waiting)


@contextmanager
def _keys_held_back(screen: Screen) -> Iterator[None]:
    """Keep what is typed or pasted during a job for the next prompt, unechoed and unchanged."""
    if sys.platform == "win32" or not (screen.keyboard and screen.out.fancy and _in_foreground()):
        yield
        return
    import termios

    before = termios.tcgetattr(sys.stdin)
    quiet = termios.tcgetattr(sys.stdin)
    quiet[0] &= ~termios.ICRNL  # Or Enter would reach the prompt as Ctrl-J.
    quiet[3] &= ~(termios.ECHO | termios.ICANON)
    termios.tcsetattr(sys.stdin, termios.TCSANOW, quiet)
    screen.out.write("\x1b[?2004h")  # Bracketed paste.
    try:
        yield
    finally:
        screen.out.write("\x1b[?2004l")
        if _in_foreground():
            with suppress(termios.error):
                termios.tcsetattr(sys.stdin, termios.TCSANOW, before)


def _in_foreground() -> bool:
    """A background job that touches the terminal's settings is stopped by the system."""
    try:
        return os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    except OSError:
        return False
