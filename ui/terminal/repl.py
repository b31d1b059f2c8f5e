"""A chat from greeting to goodbye, at a keyboard or from a pipe."""

import threading
from collections.abc import Callable
from functools import partial

from tools.runs.history import waiting
from ui.terminal import slash
from ui.terminal.blocks import block_is_open, unquoted
from ui.terminal.failures import explain
from ui.terminal.screen import read_line
from ui.terminal.session import Session
from ui.terminal.signals import Terminated
from utils.errors import INTERRUPTED
from utils.text import printable, shorten


class Repl:
    """Reads messages, and runs each as a command or as a turn."""

    def __init__(self, session: Session, debug: bool) -> None:
        self._session = session
        self._screen = session.screen
        self._worker = session.worker
        self._debug = debug
        self._warm = False

    def run(self) -> int:
        """Chat until the user leaves or the input ends, and return the exit code."""
        return self._at_keyboard() if self._screen.interactive else self._from_pipe()

    def _from_pipe(self) -> int:
        """A failed line does not stop the rest, but it shows in the exit code."""
        worst = 0
        while (
            not (self._session.leaving or self._screen.out.error)
            and (line := read_line()) is not None
        ):
            code = self._handle(line)
            if self._worker.interrupted:
                return INTERRUPTED
            worst = worst or code or int(self._session.chat.found_nothing)
        return worst

    def _at_keyboard(self) -> int:
        parts = self._session.parts
        model = parts.model.name if parts.model else "no model"
        self._screen.note(f"Footnote with {model}. Type /? for help.")
        if log := waiting(parts.logs):
            self._screen.note(f"Unfinished: “{shorten(log.topic, 80)}”. /resume carries it on.")
        read = self._editor() if self._screen.err.fancy else self._read_plainly
        while not (self._session.leaving or self._screen.out.error):
            try:
                self._worker.show_held()
                text = read()
                if text is None:
                    break
                if text.strip():
                    self._handle(text)
                    if self._worker.terminated:
                        return INTERRUPTED
                    if not self._session.leaving:
                        self._screen.err.say()
            except KeyboardInterrupt as interrupt:
                # An abandoned turn would not stop, and still holds the chat.
                if self._worker.abandoned or isinstance(interrupt, Terminated):
                    raise
                self._screen.note("Use Ctrl-D or /bye to leave.")
        return 0

    def _handle(self, text: str) -> int:
        """Run one message, and return the exit code that it would deserve on its own."""
        text = printable(text)
        try:
            if found := slash.find(text):
                command, argument = found
                self._session.chat.state.drop_forgotten()  # /save and /export would write it back.
                command.run(self._session, argument)
            elif (message := unquoted(text)).strip():
                self._worker.run(partial(self._session.chat.reply, message), "Working")
        except Exception as error:
            if self._screen.out.error:  # The turn was cancelled because its reader left.
                return 0
            return explain(error, self._screen, self._debug)
        return 0

    def _editor(self) -> Callable[[], str | None]:
        from ui.terminal.prompt import Prompt

        config = self._session.parts.config
        suggest = partial(slash.suggest, self._session)
        prompt = Prompt(self._screen, config, suggest, self._session.chat.expect)
        return partial(prompt.read, self._warm_up)

    def _read_plainly(self) -> str | None:
        self._screen.err.write(">>> ")
        self._warm_up()
        try:
            text = self._screen.ask("")
            while text and block_is_open(text) and (more := self._screen.ask("... ")) is not None:
                text += f"\n{more}"
        except KeyboardInterrupt:
            self._screen.err.say()
            raise
        return text

    def _warm_up(self) -> None:
        """Called once the prompt is up, so that nothing slow stands before it."""
        if not self._warm:
            self._warm = True
            self._session.chat.warm()
            # A download waits for the first search, where it can be announced.
            threading.Thread(target=self._session.parts.warm_up, args=(False,), daemon=True).start()
