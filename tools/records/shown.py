"""What the user saw of a chat turn, of which the model remembers only a part."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Download:
    """What it takes to make an export again."""

    id: str
    format: str
    style: str | None = None
    clean: bool = False


@dataclass(frozen=True)
class Shown:
    """`text` is Markdown. It lacks a new report and a run's outcome, which the log owns.

    `failures` are single steps that the turn could do without, and `error` is what ended it.
    """

    timestamp: str = ""
    text: str = ""
    notices: tuple[str, ...] = ()
    failures: tuple[str, ...] = ()
    downloads: tuple[Download, ...] = ()
    error: str = ""
    stopped: bool = False
