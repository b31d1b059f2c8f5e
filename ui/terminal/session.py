"""What the chat's loop and its commands work on."""

from chat import Chat
from tools.parts import Parts
from ui.terminal.screen import Screen
from ui.terminal.worker import Worker
from utils.text import counted, shorten


class Session:
    """One chat, with the parts behind it and the screen that it is shown on."""

    def __init__(self, parts: Parts, screen: Screen, worker: Worker) -> None:
        self.parts = parts
        self.screen = screen
        self.worker = worker
        self.chat = Chat(parts)
        self.leaving = False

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
