"""Where the stack keeps its state, and which ports it uses."""

import os
from dataclasses import dataclass
from pathlib import Path

CONFIG_VARIABLE = "FOOTNOTE_STACK_CONFIG"
DEFAULT_PORT = 18400
LOOPBACK = "127.0.0.1"


class StackError(Exception):
    """Something the developer has to mend; the message says what."""


def state_folder() -> Path:
    """Return the folder that holds programs, the model, indexes and logs."""
    chosen = os.environ.get("FOOTNOTE_STACK_HOME")
    return Path(chosen).expanduser().resolve() if chosen else Path.home() / ".cache/footnote-stack"


@dataclass(frozen=True)
class Ports:
    """Three neighbouring ports, so that one number places a whole stack."""

    ollama: int

    @property
    def searx(self) -> int:
        """The port of searx."""
        return self.ollama + 1

    @property
    def web(self) -> int:
        """The port of the index and of every site, each on its own address."""
        return self.ollama + 2

    @property
    def folder(self) -> Path:
        """The folder for this stack's config and service logs."""
        return state_folder() / f"port-{self.ollama}"
