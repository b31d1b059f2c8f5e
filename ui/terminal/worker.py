"""Run the engine on a thread of its own, so that Ctrl-C steers it instead of breaking into it."""

import queue
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from typing import Protocol, TypeVar

from tools.records.events import AnswerReady, Event, Notice, RunEnded, RunStarted, TextDelta
from ui.terminal.keyboard import Ask, keys_held_back, offer_choices
from ui.terminal.plain_view import PlainView
from ui.terminal.screen import Screen
from ui.terminal.signals import Terminated, signals_held_back
from utils.control import Control
from utils.text import printable

T = TypeVar("T")

# A second Ctrl-C within this time is impatience. A later one means that the work is stuck.
PATIENCE_SECONDS = 2.0


class View(Protocol):
    """Shows the events of one piece of work."""

    def show(self, event: Event) -> None:
        """Show one event."""

    def stopping(self) -> None:
        """The work was cancelled and is winding down."""

    def make_way(self) -> None:
        """Leave the screen to a question, until `come_back`."""

    def come_back(self) -> None:
        """The question is answered."""

    def close(self) -> None:
        """The work is over."""


class Worker:
    """Runs one job at a time under a view. Pass `listen` to the event stream."""

    def __init__(self, screen: Screen, show_answers: bool = True) -> None:
        self.interrupted = False
        self.terminated = False
        self.abandoned = False
        self.has_prompt = True
        self._screen = screen
        self._show_answers = show_answers
        self._lock = threading.Lock()
        self._view: View | None = None
        self._control = Control()
        self._held: list[Notice] = []
        self._in_run = False
        self._waiting: list[Event] | None = None  # What comes while the user is being asked.
        self._questions: queue.SimpleQueue[tuple[str, Future[str | None]]] = queue.SimpleQueue()
        self._keys = ExitStack()

    def listen(self, event: Event) -> None:
        """Show an event. A notice between jobs waits, so as not to break into the prompt."""
        if isinstance(event, AnswerReady) and not self._show_answers:
            return
        with self._lock:
            if isinstance(event, RunStarted | RunEnded):
                self._in_run = isinstance(event, RunStarted)
            if self._waiting is not None:
                self._waiting.append(event)
            elif self._view:
                self._view.show(event)
            elif isinstance(event, Notice):
                self._held.append(event)
        if not self.has_prompt:
            self.show_held()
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
        control = self._control = Control(self._ask if self._screen.interactive else None)
        outcome: Future[T] = Future()
        finished = threading.Event()

        def work() -> None:
            try:
                outcome.set_result(job(control))
            except BaseException as error:
                outcome.set_exception(error)
            finally:
                finished.set()

        with self._keys:
            self._keys.enter_context(keys_held_back(self._screen))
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
        started = wants_a_say = False
        while not finished.is_set():
            try:
                if not started:
                    started = True
                    thread.start()
                if self.interrupted and not self._control.cancelled:
                    view.stopping()
                    self._control.cancel()
                if wants_a_say and not self.interrupted:
                    with self._asking(view) as ask, self._control.pausing():
                        self.interrupted = not offer_choices(self._screen, ask, self._control)
                        if self.interrupted:
                            self._control.cancel()
                        wants_a_say, cancelled_at = False, time.monotonic()
                self._answer(view)
                finished.wait(0.1)
            except KeyboardInterrupt as interrupt:
                self.terminated |= isinstance(interrupt, Terminated)
                can_steer = self._in_run and self._screen.interactive and not self.terminated
                if can_steer and not (wants_a_say or self.interrupted or self._control.cancelled):
                    wants_a_say = True
                elif not self.interrupted:
                    self.interrupted, cancelled_at = True, time.monotonic()
                elif time.monotonic() - cancelled_at > PATIENCE_SECONDS:
                    self.abandoned = True
                    raise

    def _ask(self, question: str) -> str | None:
        """Called on the job's thread. Only the main one may read, since it gets the signals."""
        answer: Future[str | None] = Future()
        self._questions.put((question, answer))
        return answer.result()

    def _answer(self, view: View) -> None:
        with suppress(queue.Empty):
            question, answer = self._questions.get_nowait()
            text = None
            try:
                if not self.interrupted:
                    with self._asking(view) as ask:
                        self._screen.err.say(question, "bold")
                        text = ask("> ")
            except KeyboardInterrupt:
                self._control.cancel()
                raise
            finally:
                answer.set_result(text and printable(text))

    @contextmanager
    def _asking(self, view: View) -> Iterator[Ask]:
        """Give the screen and the keyboard to the user. The work's events wait meanwhile.

        Ctrl-C breaks into a question only, since a view that is half started cannot be stopped.
        """

        def ask(question: str) -> str | None:
            try:
                calm.close()
                return self._screen.ask(question)
            finally:
                calm.enter_context(signals_held_back())

        with ExitStack() as calm:
            calm.enter_context(signals_held_back())
            with self._lock:
                self._waiting = []
                view.make_way()
            self._keys.close()
            try:
                yield ask
            except KeyboardInterrupt:
                self._screen.err.say()
                raise
            finally:
                self._keys.enter_context(keys_held_back(self._screen))
                with self._lock:
                    waiting, self._waiting = self._waiting or [], None
                    view.come_back()
                    for event in waiting:
                        view.show(event)

    def _open_view(self, waiting: str) -> View:
        if not (self._screen.out.fancy or self._screen.err.fancy):
            return PlainView(self._screen)
        from ui.terminal.rich_view import RichView

        return RichView(self._screen, waiting)
