"""Conversations on disk, one JSON file each."""

import json
import os
import re
import secrets
from collections.abc import Callable, Sequence, Set
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, Field

from tools.conversation.typed import SHOW
from tools.models.messages import Message
from tools.records.cited import Cited
from tools.records.claim import Claim
from tools.records.source import Source
from utils.config import Config
from utils.config_file import load_config
from utils.errors import ConfigError, StoreError, UsageError
from utils.home import write_atomically
from utils.text import shorten
from utils.versioned import parse_versioned

CONVERSATION_FORMAT = 1
_NAME = re.compile(r"\w[\w .-]{0,59}")


def is_saving(config: Config) -> bool:
    """Whether messages are kept. Another Footnote may have switched that off since the start."""
    with suppress(ConfigError):  # The next start tells of that.
        return config.save_prompt_history and load_config(config.file)[0].save_prompt_history
    return config.save_prompt_history


def shows(turn: Sequence[Message], runs: Set[str]) -> bool:
    """Whether any of these runs was shown or exported in a turn."""
    return any(f"({run})" in message.content for message in turn for run in runs)


def is_reopening(turn: Sequence[Message]) -> bool:
    """Whether a turn only brings a report into the conversation, in words that nobody typed."""
    return turn[0].content.startswith(SHOW) and turn[-1].shown is None


class Conversation(BaseModel):
    """`run` is the id of its latest report, and `sources` have the numbers that are in force.

    Only earlier releases wrote `claims`: those of the latest answer, which `sources` then were too.
    `prunings` counts how often /forget has taken from it, which tells a chat that has it open.
    """

    format_version: int = CONVERSATION_FORMAT
    turns: list[list[Message]] = []
    run: str | None = Field(default=None, pattern=r"^\w[\w.-]*$")
    sources: list[Source] = []
    claims: list[Claim] = []
    answers: list[Cited] = []
    prunings: int = 0

    @property
    def said(self) -> list[str]:
        """The user's messages."""
        return [turn[0].content for turn in self.turns if turn and not is_reopening(turn)]

    @property
    def opening(self) -> str:
        """The user's first message."""
        return next(iter(self.said or [turn[0].content for turn in self.turns if turn]), "")

    def without(self, runs: Set[str]) -> "Conversation":
        """The conversation without the turns in which these runs were shown."""
        return self.left_with([turn for turn in self.turns if not shows(turn, runs)], runs)

    def left_with(self, turns: list[list[Message]], lost_runs: Set[str]) -> "Conversation":
        """The conversation with only these turns and their evidence, and without these runs."""
        before, after = ({t[-1].content for t in each if t} for each in (self.turns, turns))
        answers = [
            a for a in self.answers if a.reply not in before - after and a.id not in lost_runs
        ]
        if self.run not in lost_runs:
            return self.model_copy(update={"turns": turns, "answers": answers})
        cited = {source.url for answer in answers for source in answer.sources}
        sources = [source for source in self.sources if source.url in cited]
        return Conversation(turns=turns, sources=sources, answers=answers)


class Conversations:
    """`name` is the one that is open. Failures of the disk are StoreErrors."""

    def __init__(self, home: Path, warn: Callable[[str], None]) -> None:
        self.folder = home / "conversations"
        self.name: str | None = None
        self._warn = warn
        self._seen = b""
        self._prunings = 0

    def names(self) -> list[str]:
        """The saved conversations, the latest first."""
        paths = sorted(self.folder.glob("*.json"), key=_changed, reverse=True)
        return [path.stem for path in paths]

    def changed(self, name: str) -> datetime:
        """When a conversation was last added to."""
        return datetime.fromtimestamp(_changed(self.path(name)) / 1e9).astimezone()

    def read(self, name: str) -> Conversation:
        """A conversation, without opening it. Raises UsageError if there is none of that name."""
        return self._parse(name, self._bytes(name))

    def open(self, name: str | None) -> Conversation:
        """A conversation, or the latest, to be saved to from now on."""
        name = name or next(iter(self.names()), None)
        if name is None:
            raise UsageError("No conversation has been saved yet.")
        raw = self._bytes(name)
        conversation = self._parse(name, raw)
        self.name, self._seen, self._prunings = name, raw, conversation.prunings
        return conversation

    def pruned(self) -> Conversation | None:
        """What is left of the open conversation, if /forget elsewhere has taken from its file."""
        if not (self.name and self._seen):
            return None
        if self.name not in self.names():
            self.name = None
            return Conversation()
        if not self._is_changed(self.name):
            return None
        return self.open(self.name) if self.read(self.name).prunings > self._prunings else None

    def prune(self, name: str, left: Conversation) -> None:
        """Replace a conversation by what forgetting leaves, in its old place among the others."""
        if not left.turns:
            self.remove(name)
            return
        changed = _changed(self.path(name))
        self._write(name, left, self.read(name).prunings + 1)
        with suppress(OSError):
            os.utime(self.path(name), ns=(changed, changed))

    def save(self, conversation: Conversation) -> None:
        """Write the open conversation, or a new one. What another terminal wrote is kept."""
        if self.name and self._is_changed(self.name):
            self._warn(f"{self.name} was changed elsewhere, so this chat goes on under a new name.")
            self.name = None
        self._write(self.reserve(), conversation, self._prunings)

    def reserve(self) -> str:
        """The name that the open conversation has, or will be saved under."""
        if not self.name:
            self._seen = b""
            self.name = f"chat_{datetime.now():%Y%m%d_%H%M%S}_{secrets.token_hex(2)}"
        return self.name

    def save_as(self, name: str, conversation: Conversation) -> None:
        """Give the open conversation a name. Raises UsageError if that is taken or unfit."""
        if not _NAME.fullmatch(name):
            raise UsageError("A name has up to 60 letters, digits, spaces, dots and dashes.")
        if name != self.name and self.path(name).exists():
            raise UsageError(f"{name} is taken. Choose another name, or /forget {name} first.")
        old = self.name if self.name != name else None
        is_ours = old and old.startswith("chat_") and not self._is_changed(old)
        self.name, self._seen = name, b""
        self._write(name, conversation, self._prunings)
        if old and is_ours:
            self.remove(old)

    def remove(self, name: str) -> None:
        """Delete a conversation."""
        try:
            self.path(name).unlink(missing_ok=True)
        except OSError as error:
            raise StoreError(f"Cannot delete {self.path(name)}: {error.strerror}.") from error

    def path(self, name: str) -> Path:
        """Where a conversation lies."""
        return self.folder / f"{name}.json"

    def _write(self, name: str, conversation: Conversation, prunings: int) -> None:
        values = conversation.model_dump() | {"prunings": prunings}
        text = json.dumps(values, ensure_ascii=False, indent=1) + "\n"
        write_atomically(self.path(name), text)
        if name == self.name:
            self._seen = text.encode(errors="replace")

    def _bytes(self, name: str) -> bytes:
        if name not in self.names():
            raise UsageError(f"There is no conversation {shorten(name, 60)!r}. /load lists them.")
        try:
            return self.path(name).read_bytes()
        except OSError as error:
            raise StoreError(f"Cannot read {self.path(name)}: {error.strerror}.") from error

    def _is_changed(self, name: str) -> bool:
        return name in self.names() and self._bytes(name) != self._seen

    def _parse(self, name: str, raw: bytes) -> Conversation:
        return parse_versioned(raw, Conversation, CONVERSATION_FORMAT, self.path(name))


def _changed(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except OSError:  # Deleted meanwhile.
        return 0
