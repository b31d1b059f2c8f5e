"""What a chat knows: its turns, its latest report and all that it has cited, kept on disk."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from tools.conversation.history import History
from tools.conversation.intent import is_small_talk
from tools.conversation.saved import Conversation, Conversations, is_saving
from tools.conversation.typed import SHOW
from tools.definitions import ANSWER_TOOLS, REPORT_TOOLS, TABLE_TOOLS, TOOLS, Tool
from tools.evidence.library import Library
from tools.models.messages import Message
from tools.records import report as tree
from tools.records.cited import Cited, agree, cited_by, renumbered
from tools.records.claim import Claim
from tools.records.log import ResearchLog
from tools.records.log_store import LogStore, read_log
from tools.records.source import Origin, Source
from utils.config import Config
from utils.errors import StoreError, UsageError
from utils.text import shorten

SAVED = "I saved the "  # How the conversation's note of an export begins.
FAILED = "That failed: "
_NUMBERED_ANEW = "This report numbers its sources anew, so numbers further up may mean others."


class ChatState:
    """`sources` have the numbers that are in force, and `library` the texts that a turn opened.

    `saves` says whether the turn in hand is written. One never is while `may_save` is false.
    """

    def __init__(self, config: Config, warn: Callable[[str], None]) -> None:
        self.saved = Conversations(config.home, warn)
        self.history = History()
        self.report: ResearchLog | None = None
        self.sources: list[Source] = []
        self.answers: list[Cited] = []
        self.library = Library()
        self.settled: dict[str, str] = {}  # What the user need not be asked again.
        self._logs = LogStore(config.home)
        self._warn = warn
        self.saves = self.may_save = config.save_prompt_history
        self._config = config
        self._has_unsaved = False
        self._has_failed = False
        self._seen: dict[str, int] = {}  # The logs on disk at the latest turn, with their times.

    @property
    def claims(self) -> list[Claim]:
        """The cited sentences of the answers, latest first, and of the report, as now numbered."""
        texts: list[ResearchLog | Cited] = [*reversed(self.answers), *filter(None, [self.report])]
        claims = (c for t in texts for c in renumbered(t.claims, t.sources, self.sources))
        return list({c.model_dump_json(): c for c in claims if c.citations}.values())

    @property
    def former(self) -> list[Cited]:
        """What was shown under numbers that are no longer in force, with only those sources."""
        now = {(source.n, source.url) for source in self.sources}
        others = ([s for s in a.sources if (s.n, s.url) not in now] for a in self.answers)
        pairs = zip(self.answers, others, strict=True)
        return [answer.model_copy(update={"sources": own}) for answer, own in pairs if own]

    @property
    def numbers(self) -> list[int]:
        """Every number that the conversation has cited."""
        former = (source.n for answer in self.former for source in answer.sources)
        return sorted({*former, *(source.n for source in cited_by(self.claims, self.sources))})

    @property
    def dropped(self) -> list[Source]:
        """The sources that the user has taken out of the report."""
        numbers = self.report.dropped if self.report else []
        return [s for s in self.sources if s.n in numbers or s.reprint_of in numbers]

    @property
    def read_since(self) -> tuple[Source, ...]:
        """What the chat has read after the report, as far as its numbers follow on."""
        start = len(self.report.sources) if self.report else 0
        return tuple(s for n, s in enumerate(self.sources, 1) if s.n == n > start)

    @property
    def tools(self) -> dict[str, Tool]:
        """The tools that have something to work on."""
        if self.report:
            return TOOLS | ANSWER_TOOLS | (TABLE_TOOLS if self.report.table else REPORT_TOOLS)
        return TOOLS | ANSWER_TOOLS if self.answers else TOOLS

    @property
    def answer(self) -> Cited | None:
        """The latest reply, if that is a checked answer. Thanks, saving and failures are none."""
        return next((a for a in reversed(self.answers) if a.reply == self._latest_reply), None)

    @property
    def subject(self) -> str:
        """The title of what the conversation is at: its latest answer, or else its report."""
        return self.answer.question if self.answer else self.report.topic if self.report else ""

    @property
    def is_about_report(self) -> bool:
        """Whether "it" means the report: nothing else has been cited or talked of since."""
        return self.report is not None and is_digest(self._latest_reply or "")

    @property
    def _latest_reply(self) -> str | None:
        turns = (t for t in reversed(self.history.turns) if t and not is_small_talk(t[0].content))
        replies = (turn[-1].content for turn in turns)
        return next((reply for reply in replies if not reply.startswith((SAVED, FAILED))), None)

    @property
    def conversation(self) -> Conversation:
        """All of this, as it is saved."""
        run = self.report.id if self.report else None
        return Conversation(
            turns=self.history.turns, run=run, sources=self.sources, answers=self.answers
        )

    def adopt(self, conversation: Conversation) -> None:
        """Go on from a saved conversation."""
        self.history, self.report, self.library = History(conversation.turns), None, Library()
        self.sources, self.answers = conversation.sources, conversation.answers
        self._seen, self.settled = self._logs.times(), {}
        if conversation.run:
            try:
                self.report = read_log(self._logs.path(conversation.run))
            except StoreError as error:
                self._warn(f"The conversation's report cannot be followed up. {error}")
        if conversation.claims not in ([], self.report and self.report.claims):
            self.answers = [_answer_of_an_earlier_release(conversation)]
        if self.report:
            self._number_by(self.report, goes_on=True)

    def take_over(self, other: "ChatState") -> None:
        """Go on with the conversation of a chat that had other settings."""
        self.history, self.report, self.settled = other.history, other.report, other.settled
        self.sources, self.answers = other.sources, other.answers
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
            is_on_disk = self.saved.name in self.saved.names()
            saved = self.saved.open(self.saved.name) if is_on_disk else Conversation()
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

    def forget(self, prune: Callable[[Conversation], Conversation]) -> None:
        """Let go of what this process has just forgotten, also in turns that were never saved."""
        left = prune(before := self.conversation)
        self.drop_forgotten(quietly=True)
        self.adopt(self.conversation if left == before else left)

    def clear(self) -> None:
        """Begin a new conversation. The old one stays on disk."""
        self.adopt(Conversation())
        self.saved.name = None

    def cite(self, answer: Cited, read: Sequence[Source]) -> None:
        """Keep a checked answer, and the sources that its turn had."""
        texts = {source.url: source.content_hash for source in self.sources}
        if any(texts.get(s.url, s.content_hash) != s.content_hash for s in read):
            self.library = Library()  # A page has changed.
        self.sources = _by_number(self.sources, read)
        self.answers = [*self.answers, answer]

    def take_up(self, log: ResearchLog) -> None:
        """Make a report the conversation's. Unless it is a version of the last, it numbers anew."""
        old, shown = self.report, cited_by(self.claims, self.sources)
        goes_on = old is not None and old.topic == log.topic and agree(self.sources, log.sources)
        self.answers = [answer for answer in self.answers if answer.id != log.id]
        if old and old.id != log.id and not goes_on:
            sources = cited_by(old.claims, old.sources)
            self.answers.append(
                Cited(id=old.id, question=old.topic, claims=old.claims, sources=sources)
            )
        self.report, self.library = log, Library()
        self._number_by(log, goes_on)
        if not agree(shown, self.sources):
            self._warn(_NUMBERED_ANEW)

    def _number_by(self, log: ResearchLog, goes_on: bool) -> None:
        kept = self.sources if goes_on and agree(self.sources, log.sources) else []
        self.sources = _by_number(kept, log.sources)

    def reopen(self, log: ResearchLog) -> None:
        """Make an earlier report the conversation's latest."""
        self.begin_turn()
        if log.report and not (self.is_about_report and log == self.report):
            self.take_up(log)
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


def _by_number(old: Sequence[Source], new: Sequence[Source]) -> list[Source]:
    return sorted({s.n: s for s in (*old, *new)}.values(), key=lambda source: source.n)


def _answer_of_an_earlier_release(saved: Conversation) -> Cited:
    claims, reply = saved.claims, " ".join(claim.text for claim in saved.claims)
    asked = (turn[0].content for turn in saved.turns if turn and turn[-1].content == reply)
    line = tree.spaced(tree.Sentence(claim=place) for place in range(len(claims)))
    return Cited(
        id="answer",
        question=next(asked, ""),
        reply=reply,
        blocks=(tree.Paragraph(line=line),),
        claims=claims,
        sources=cited_by(claims, saved.sources),
    )


def is_digest(text: str) -> bool:
    """Whether a message is what `digest_of` gives, in this release or an earlier one."""
    return text.startswith(("I showed you a report on “", "The research on “"))


def named_run(topic: str, id: str) -> str:
    """How the conversation speaks of a run."""
    return f"“{shorten(topic, 200)}” ({id})"


def run_in(text: str) -> dict[str, str] | None:
    """The `topic` and `id` of the run that a reply gave, or failed in."""
    is_of_a_run = is_digest(text) or text.startswith(f"{FAILED}“")
    found = is_of_a_run and re.search(r"“(?P<topic>.*?)” \((?P<id>\w[\w.-]*)\)", text)
    return found.groupdict() if found else None


def digest_of(log: ResearchLog) -> str:
    """What the conversation keeps of a run."""
    named = named_run(log.topic, log.id)
    if not log.report:
        return f"The research on {named} gave no report. {log.stop_reason}"
    if log.table:
        rows = shorten("; ".join(row.name for row in log.table.rows), 400)
        columns = shorten("; ".join(log.table.columns), 400)
        return f"I showed you a report on {named}. It is a table. Rows: {rows}. Columns: {columns}."
    opening = shorten(" ".join(claim.text for claim in log.claims[:3]), 500)
    themes = "; ".join(s.heading for s in log.tree.having("theme")) if log.tree else ""
    return f"I showed you a report on {named}. It begins: {opening}" + (
        f" Its themes: {shorten(themes, 300)}." if themes else ""
    )
