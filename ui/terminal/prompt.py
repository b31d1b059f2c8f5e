"""The line editor of the chat."""

import os
from collections.abc import AsyncGenerator, Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.enums import DEFAULT_BUFFER
from prompt_toolkit.filters import has_focus
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.output import create_output

from tools.conversation.prompt_history import HISTORY_FILE
from tools.conversation.saved import is_saving
from ui.terminal.blocks import block_is_open
from ui.terminal.screen import Screen
from utils.config import Config
from utils.home import make_folder
from utils.text import printable

Suggest = Callable[[str], Iterable[tuple[str, str]]]


class Prompt:
    """Reads messages with editing, history and completion.

    `suggest` gives, for the text so far, the words that could end it, each with a description.
    `typing` hears that text whenever it changes.
    """

    def __init__(
        self,
        screen: Screen,
        config: Config,
        suggest: Suggest,
        typing: Callable[[str], None],
    ) -> None:
        self._screen = screen
        self._problems: list[str] = []
        self._session: PromptSession[str] = PromptSession(
            ">>> ",
            multiline=True,
            prompt_continuation="... ",
            placeholder=[("fg:ansibrightblack", "Send a message (/? for help)")],
            history=self._history(config),
            completer=_Completer(suggest),
            complete_while_typing=False,
            complete_in_thread=True,
            key_bindings=_keys(),
            tempfile_suffix=".md",
            output=create_output(screen.err.file),
        )
        self._session.default_buffer.on_text_changed += lambda buffer: typing(buffer.text)

    def read(self, on_ready: Callable[[], None]) -> str | None:
        """One message, or None for Ctrl-D. Ctrl-C on an empty line raises KeyboardInterrupt."""
        while self._problems:
            self._screen.warn(self._problems.pop())

        def once_drawn(_: object) -> None:
            self._session.app.after_render -= once_drawn
            on_ready()

        self._session.app.after_render += once_drawn
        try:
            return self._session.prompt()
        except EOFError:
            return None

    def _history(self, config: Config) -> History:
        if not config.save_prompt_history:
            return InMemoryHistory()
        file = config.path(HISTORY_FILE)
        try:
            make_folder(file.parent)
            os.close(os.open(file, os.O_CREAT | os.O_RDWR, 0o600))
            if file.is_file():
                file.chmod(0o600)
        except OSError as error:
            self._problems.append(_not_saved(file, error))
            return InMemoryHistory()
        return _PrivateHistory(file, config, self._problems.append)


class _PrivateHistory(FileHistory):
    def __init__(self, file: Path, config: Config, warn: Callable[[str], None]) -> None:
        super().__init__(file)
        self._file = file
        self._config = config
        self._warn: Callable[[str], None] | None = warn
        self._stored: list[str] = []

    def load(self) -> AsyncGenerator[str, None]:
        """Before each prompt. What /forget has taken from the file is not offered again."""
        with suppress(OSError):
            stored = list(self.load_history_strings())
            gone = {*self._stored} - {*stored}
            self._loaded_strings = [text for text in self._loaded_strings if text not in gone]
            self._stored = stored
        return super().load()

    def store_string(self, string: str) -> None:
        if not is_saving(self._config):
            return
        try:
            self._file.touch(0o600)  # It may have been deleted since the start.
            super().store_string(printable(string))
        except OSError as error:
            if self._warn:
                self._warn(_not_saved(self._file, error))
            self._warn = None


class _Completer(Completer):
    def __init__(self, suggest: Suggest) -> None:
        self._suggest = suggest

    def get_completions(self, document: Document, _: CompleteEvent) -> Iterator[Completion]:
        typed = document.text_before_cursor
        word = typed.rpartition(" ")[2]
        for choice, about in self._suggest(typed):
            yield Completion(choice, -len(word), display_meta=about)


def _not_saved(file: Path, error: OSError) -> str:
    return f"Prompt history is not being saved to {file}: {error.strerror}."


def _keys() -> KeyBindings:
    keys = KeyBindings()
    typing = has_focus(DEFAULT_BUFFER)  # Not in a Ctrl-R search, which keeps its own keys.

    @keys.add("enter", filter=typing)
    def send(event: KeyPressEvent) -> None:
        if block_is_open(event.current_buffer.text):
            event.current_buffer.insert_text("\n")
        else:
            event.current_buffer.validate_and_handle()

    @keys.add("escape", "enter", filter=typing)
    @keys.add("c-j", filter=typing)
    def add_line(event: KeyPressEvent) -> None:
        event.current_buffer.insert_text("\n")

    @keys.add("c-g", filter=typing)
    @keys.add("c-x", "c-e", filter=typing)
    def edit(event: KeyPressEvent) -> None:
        event.current_buffer.open_in_editor(validate_and_handle=False)

    @keys.add("c-c", filter=typing)
    def clear(event: KeyPressEvent) -> None:
        if event.current_buffer.text:
            event.current_buffer.reset()
        else:
            event.app.exit(exception=KeyboardInterrupt)

    return keys
