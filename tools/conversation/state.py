"""What a chat knows: its turns, its latest report and its latest citations, kept on disk."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from tools.conversation.history import History
from tools.conversation.intent import is_small_talk
from tools.conversation.saved import Conversation, Conversations, is_saving
from tools.conversation.typed import SHOW
from tools.models.messages import Message
from tools.records.claim import Claim
from tools.records.log import ResearchLog
from tools.records.log_store import LogStore, read_log
from tools.records.source import Origin, Source
from utils.config import Config
from utils.errors import StoreError, UsageError
from utils.text import shorten


class ChatState:
    """`sources` and `claims` are those of the latest report or cited answer.

    `saves` says whether the turn in hand is written. One never is while `may_save` is false.
    """

    def __init__(self, config: Config, warn: Callable[[str], None]) -> None:
        self.saved = Conversations(config.home, warn)
        self.history = History()
        self.report: ResearchLog | None = None
        self.sources: list[Source] = []
        self.claims: list[Claim] = []
        self._logs = LogStore(config.home)
        self._warn = warn
        self.saves = self.may_save = config.save_prompt_history
        self._config = config
        self._has_unsaved = False
        self._has_failed = False
        self._seen: dict[str, int] = {}  # The logs on disk at the latest turn, with their times.

    @property
    def is_about_report(self) -> bool:
        """Whether "it" means the report: nothing else has been cited or talked of since."""
        if self.report is None or self.claims != self.report.claims:
            return False
        turns = (t for t in reversed(self.history.turns) if t and not is_small_talk(t[0].content))
        named = f"({self.report.id})"
        return any(m.tool_calls or named in m.content for m in next(turns, []))

    @property
    def conversation(self) -> Conversation:
        """All of this, as it is saved."""
        run = self.report.id if self.report else None
        return Conversation(
            turns=self.history.turns, run=run, sources=self.sources, claims=self.claims
        )

    def adopt(self, conversation: Conversation) -> None:
        """Go on from a saved conversation."""
        self.history, self.report = History(conversation.turns), None
        self.sources, self.claims = conversation.sources, conversation.claims
        self._seen = self._logs.times()
        if conversation.run:
            try:
                self.report = read_log(self._logs.path(conversation.run))
            except StoreError as error:
                self._warn(f"The conversation's report cannot be followed up. {error}")

    def take_over(self, other: "ChatState") -> None:
        """Go on with the conversation of a chat that had other settings."""
        self.history, self.report = other.history, other.report
        self.sources, self.claims = other.sources, other.claims
        self.saved, self._has_unsaved, self._seen = other.saved, other._has_unsaved, other._seen

    def begin_turn(self) -> bool:
        """Let go of what this turn must not write to the disk. Returns whether there was any."""
        has_dropped = self.drop_forgotten()
        self.saves = self.may_save and is_saving(self._config)
        if not (self.saves and self._has_unsaved):
            return has_dropped
        # Leaving them out of the file is not enough, since the model could repeat them.
        self._has_unsaved = False
        try:
            saved = self.saved.open(self.saved.name) if self.saved.name else Conversation()
        except (StoreError, UsageError) as error:
            self._warn(f"This chat goes on under a new name. {error}")
            saved, self.saved.name = Conversation(), None
        if saved.turns == self.history.turns:
            return has_dropped
        self._warn("Conversations are saved again, so what was said meanwhile has left this one.")
        self.adopt(saved)
        return True

    def drop_forgotten(self, quietly: bool = False) -> bool:
        """Let go of what another process has forgotten, so that it is never written back.

        Returns whether there was any.
        """
        before, left = self.conversation, None
        with suppress(StoreError):  # Saving the turn will tell of that.
            left = self.saved.pruned()
        now = self._logs.times()
        left = (left or before).without(self._seen.keys() - now.keys())
        if left == before:
            if left.run and self._seen.get(left.run) != now.get(left.run):
                self.adopt(left)  # Its report may have lost something that no turn shows.
            return False
        if not quietly:
            self._warn("What was forgotten elsewhere has left this conversation too.")
        self.adopt(left)
        return True

    def clear(self) -> None:
        """Begin a new conversation. The old one stays on disk."""
        self.adopt(Conversation())
        self.saved.name = None

    def cite(self, sources: list[Source], claims: list[Claim], log: ResearchLog | None) -> None:
        """Note what a turn has shown, if it has shown any evidence."""
        if claims:
            self.sources, self.claims = sources, claims
        if log and log.report:
            self.report = log

    def reopen(self, log: ResearchLog) -> None:
        """Make an earlier report the conversation's latest."""
        self.begin_turn()
        if log.report and not (self.is_about_report and log == self.report):
            self.cite(log.sources, log.claims, log)
            asked = Message("user", SHOW + shorten(log.topic, 200))
            self.add([asked, Message("assistant", digest_of(log))], log.origin)

    def add(self, turn: Sequence[Message], origin: Origin) -> None:
        """Keep a finished turn. `origin` is that of all that the user did not write."""
        self.history.add([m if m.role == "user" else replace(m, origin=origin) for m in turn])
        self._seen = self._logs.times()
        self._has_unsaved |= not self.saves
        if self.saves:
            try:
                self.saved.save(self.conversation)
            except StoreError as error:
                if not self._has_failed:
                    self._warn(f"The conversation is not being saved. {error}")
                self._has_failed = True


def is_digest(text: str) -> bool:
    """Whether a message is what `digest_of` gives, in this release or an earlier one."""
    return text.startswith(("I showed you a report on “", "The research on “"))


def digest_of(log: ResearchLog) -> str:
    """What the conversation keeps of a run."""
    named = f"“{shorten(log.topic, 200)}” ({log.id})"
    if not log.report:
        return f"The research on {named} gave no report. {log.stop_reason}"
    opening = shorten(" ".join(claim.text for claim in log.claims[:3]), 500)
    themes = "; ".join(s.heading for s in log.tree.having("theme")) if log.tree else ""
    return f"I showed you a report on {named}. It begins: {opening}" + (
        f" Its themes: {shorten(themes, 300)}." if themes else ""
    )
