"""A chat from greeting to goodbye, at a keyboard or from a pipe."""

import threading
from collections.abc import Callable
from functools import partial

from chat import Chat
from tools.parts import Parts
from tools.runs.history import waiting
from ui.terminal import slash
from ui.terminal.blocks import block_is_open, unquoted
from ui.terminal.failures import INTERRUPTED, explain
from ui.terminal.screen import Screen, read_line
from ui.terminal.signals import Terminated
from ui.terminal.worker import Worker
from utils.text import counted, printable, shorten


class Session:
    """Reads messages, and runs each as a command or as a turn."""

    def __init__(self, parts: Parts, screen: Screen, worker: Worker, debug: bool) -> None:
        self.parts = parts
        self.screen = screen
        self.worker = worker
        self.chat = Chat(parts)
        self.leaving = False
        self._debug = debug
        self._warm = False

    def run(self) -> int:
        """Chat until the user leaves or the input ends, and return the exit code."""
        return self._at_keyboard() if self.screen.interactive else self._from_pipe()

    def carry_on(self, name: str | None) -> None:
        """Go on with a saved conversation, or the latest, and recall where it stood."""
        state = self.chat.state
        state.adopt(state.saved.open(name))
        turns = state.history.turns
        self.screen.note(f"Continuing {state.saved.name}, after {counted(len(turns), 'turn')}.")
        for turn in filter(None, turns[-2:]):
            self.screen.note(f">>> {shorten(turn[0].content, 200)}")
            self.screen.note(shorten(turn[-1].content, 400))

    def model_changed(self) -> None:
        """Load the new model while the user types."""
        if self.screen.interactive:
            self.chat.warm()

    def _from_pipe(self) -> int:
        """A failed line does not stop the rest, but it shows in the exit code."""
        worst = 0
        while not (self.leaving or self.screen.out.error) and (line := read_line()) is not None:
            code = self._handle(line)
            if self.worker.interrupted:
                return INTERRUPTED
            worst = worst or code or int(self.chat.found_nothing)
        return worst

    def _at_keyboard(self) -> int:
        model = self.parts.model.name if self.parts.model else "no model"
        self.screen.note(f"Footnote with {model}. Type /? for help.")
        if log := waiting(self.parts.logs):
            self.screen.note(f"Unfinished: “{shorten(log.topic, 80)}”. /resume carries it on.")
        read = self._editor() if self.screen.err.fancy else self._read_plainly
        while not (self.leaving or self.screen.out.error):
            try:
                self.worker.show_held()
                text = read()
                if text is None:
                    break
                if text.strip():
                    self._handle(text)
                    if self.worker.terminated:
                        return INTERRUPTED
                    if not self.leaving:
                        self.screen.err.say()
            except KeyboardInterrupt as interrupt:
                # An abandoned turn would not stop, and still holds the chat.
                if self.worker.abandoned or isinstance(interrupt, Terminated):
                    raise
                self.screen.note("Use Ctrl-D or /bye to leave.")
        return 0

    def _handle(self, text: str) -> int:
        """Run one message, and return the exit code that it would deserve on its own."""
        text = printable(text)
        try:
            if found := slash.find(text):
                command, argument = found
                command.run(self, argument)
            elif (message := unquoted(text)).strip():
                self.worker.run(partial(self.chat.reply, message), "Working")
        except Exception as error:
            if self.screen.out.error:  # The turn was cancelled because its reader left.
                return 0
            return explain(error, self.screen, self._debug)
        return 0

    def _editor(self) -> Callable[[], str | None]:
        from ui.terminal.prompt import HISTORY_FILE, Prompt

        config = self.parts.config
        history = config.path(HISTORY_FILE) if config.save_prompt_history else None
        prompt = Prompt(self.screen, history, partial(slash.suggest, self), self.chat.expect)
        return partial(prompt.read, self._warm_up)

    def _read_plainly(self) -> str | None:
        self.screen.err.write(">>> ")
        self._warm_up()
        try:
            text = self.screen.ask("")
            while text and block_is_open(text) and (more := self.screen.ask("... ")) is not None:
                text += f"\n{more}"
        except KeyboardInterrupt:
            self.screen.err.say()
            raise
        return text

    def _warm_up(self) -> None:
        """Called once the prompt is up, so that nothing slow stands before it."""
        if not self._warm:
            self._warm = True
            self.chat.warm()
            # A download waits for the first search, where it can be announced.
            threading.Thread(target=self.parts.warm_up, args=(False,), daemon=True).start()
