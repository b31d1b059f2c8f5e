"""What a chat knows: its turns, its latest report and its latest citations, kept on disk."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from tools.conversation.history import History
from tools.conversation.intent import is_small_talk
from tools.conversation.saved import Conversation, Conversations
from tools.conversation.typed import SHOW
from tools.models.messages import Message
from tools.records.claim import Claim
from tools.records.log import ResearchLog
from tools.records.log_store import LogStore, read_log
from tools.records.source import Origin, Source
from utils.config import Config
from utils.errors import StoreError
from utils.text import shorten


class ChatState:
    """`sources` and `claims` are those of the latest report or cited answer."""

    def __init__(self, config: Config, warn: Callable[[str], None]) -> None:
        self.saved = Conversations(config.home, warn)
        self.history = History()
        self.report: ResearchLog | None = None
        self.sources: list[Source] = []
        self.claims: list[Claim] = []
        self._logs = LogStore(config.home)
        self._warn = warn
        self._saves = config.save_prompt_history
        self._has_failed = False
        self._runs: set[str] = set()  # Those on disk when the latest turn ended.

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
        if conversation.run:
            try:
                self.report = read_log(self._logs.path(conversation.run))
            except StoreError as error:
                self._warn(f"The conversation's report cannot be followed up. {error}")

    def drop_forgotten(self, quietly: bool = False) -> bool:
        """Let go of what another process has forgotten, so that it is never written back.

        Returns whether there was any.
        """
        before, left = self.conversation, None
        with suppress(StoreError):  # Saving the turn will tell of that.
            left = self.saved.pruned(before)
        left = (left or before).without(self._runs - set(self._logs.ids()))
        if left == before:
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
        self.drop_forgotten()
        if log.report and not (self.is_about_report and log == self.report):
            self.cite(log.sources, log.claims, log)
            asked = Message("user", SHOW + shorten(log.topic, 200))
            self.add([asked, Message("assistant", digest_of(log))], log.origin)

    def add(self, turn: Sequence[Message], origin: Origin) -> None:
        """Keep a finished turn. `origin` is that of all that the user did not write."""
        self.history.add([m if m.role == "user" else replace(m, origin=origin) for m in turn])
        self._runs = set(self._logs.ids())
        if self._saves:
            try:
                self.saved.save(self.conversation)
            except StoreError as error:
                if not self._has_failed:
                    self._warn(f"The conversation is not being saved. {error}")
                self._has_failed = True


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
