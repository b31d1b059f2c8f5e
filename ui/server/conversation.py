"""The conversation that the server has open, and the saved ones that can take its place."""

import itertools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from chat import Chat
from tools.conversation.saved import Conversation as Saved
from tools.conversation.saved import is_saving
from tools.conversation.state import ChatState
from tools.models.messages import Message
from tools.parts import Parts
from tools.records.log import ResearchLog
from ui.server.chat_shapes import ChatMessage, ChatRequest, SavedChat, SavedChats
from ui.server.feed import Feed
from ui.server.jobs import Jobs
from ui.server.problems import NotFound, NotNow
from ui.server.runs import Runs
from ui.server.turn import TURNS_KEPT, Turn, retold
from utils.errors import StoreError
from utils.text import shorten


class Conversation:
    """`feed` has the messages of all turns, whoever sent them.

    When turns leave it, a message of turn 0 names those that are `kept`.
    """

    def __init__(self, jobs: Jobs, runs: Runs) -> None:
        self.feed: Feed[ChatMessage] = Feed()
        self._runs = runs
        self._jobs = jobs
        self._parts: Parts | None = None  # Those of the latest turn.
        self._state = ChatState(jobs.config, self._warn)
        self._numbers = itertools.count(1)
        self._kept: dict[int, list[Message]] = {}  # What the chat has kept of each turn.
        self._lock = threading.Lock()
        runs.answer_named = self._answer_named

    @property
    def name(self) -> str | None:
        """What the open conversation is saved as."""
        return self._state.saved.name

    @property
    def in_hand(self) -> Saved:
        """The open conversation, with any turns that were never saved."""
        return self._state.conversation

    def say(self, request: ChatRequest) -> Turn:
        """Queue a turn. Raises Busy, or an error about the report that it names."""
        about = self._runs.log(request.about) if request.about else None
        if about and not about.report:
            raise NotNow(f"{about.id} has no report to follow up.")
        may_save = is_saving(self._jobs.config)  # As it is now, and not when its turn comes.
        if may_save:  # So a client knows what to reopen, even if it never sees the turn's end.
            self._state.saved.reserve()
        chat_for = partial(self._chat_for, about.id if about else None, may_save)
        return self._jobs.submit(
            lambda: Turn(next(self._numbers), request, chat_for, self.feed, self._runs)
        )

    def history(self) -> list[ChatMessage]:
        """What the user and Footnote have said."""
        self.drop_forgotten()
        return [m for m in self.feed.since(0) if m.type in ("user", "assistant")]

    def listing(self, limit: int) -> SavedChats:
        """The latest saved conversations, and which is open."""
        self.drop_forgotten()
        names = self._state.saved.names()
        return SavedChats(
            conversations=[self._listed(name) for name in names[:limit]],
            has_more=len(names) > limit,
            open=self.name,
            is_untouched=not self.feed.last,
            is_answering=bool(self._turns()),
            saves=is_saving(self._jobs.config),
        )

    def reopen(self, name: str | None) -> None:
        """Go on with a saved conversation, or the latest. Raises UsageError or StoreError."""
        with self._at_rest():
            state = self._state
            state.adopt(state.saved.open(name and self.known(name)))
            self._kept = {}
            self._redraw()

    def clear(self) -> None:
        """Begin a new conversation. The old one stays on disk."""
        with self._at_rest():
            self._state.clear()
            self._redraw()

    def known(self, name: str) -> str:
        """The name, if a conversation has it. Raises NotFound."""
        if name not in self._state.saved.names():
            raise NotFound(f"There is no conversation {shorten(name, 60)!r}.")
        return name

    def drop_forgotten(self) -> None:
        """Let go of the turns that were deleted elsewhere, unless a turn is at work."""
        if self._lock.acquire(blocking=False):
            try:
                if self._state.drop_forgotten(quietly=True):
                    self._redraw()
            finally:
                self._lock.release()

    def forget(self, prune: Callable[[Saved], Saved]) -> None:
        """Let go of what this server has just deleted."""
        with self._lock:
            before = self._state.conversation
            self._state.forget(prune)
            if self._state.conversation != before:
                self._redraw()

    def stop(self) -> None:
        """Stop the turn in hand and those that wait."""
        for turn in self._turns():
            self._jobs.cancel(turn)

    @contextmanager
    def _chat_for(
        self, about: str | None, may_save: bool, number: int, parts: Parts
    ) -> Iterator[Chat]:
        """The chat, for the length of one turn."""
        log = self._runs.log(about) if about else None  # Anew, as some may have been deleted since.
        with self._lock:
            if parts is not self._parts:  # The settings have changed.
                old, self._state = self._state, ChatState(parts.config, self._warn)
                self._state.take_over(old)
            self._parts, chat = parts, Chat(parts)
            chat.state = state = self._state
            state.may_save = may_save
            if state.begin_turn():
                self._redraw()
            if log:
                state.reopen(log)
            before = len(state.history.turns)
            try:
                yield chat
            finally:
                if len(turns := state.history.turns) > before:
                    self._kept[number] = turns[-1]

    @contextmanager
    def _at_rest(self) -> Iterator[None]:
        if self._turns() or not self._lock.acquire(timeout=5):
            raise NotNow("A message is being answered. Wait for the reply, or stop it.")
        try:
            yield
        finally:
            self._lock.release()

    def _listed(self, name: str) -> SavedChat:
        saved = self._state.saved
        listed = SavedChat(name=name, timestamp=saved.changed(name).isoformat(timespec="seconds"))
        try:
            found = saved.read(name)
            listed.opening, listed.turns = shorten(found.opening, 200), len(found.said)
        except StoreError as error:
            listed.problem = str(error)
        return listed

    def _warn(self, text: str) -> None:
        """Between turns the events are another job's."""
        if self._parts and isinstance(self._jobs.current, Turn):
            self._parts.warn(text)

    def _answer_named(self, id: str) -> ResearchLog | None:
        self.drop_forgotten()
        return next((a.log for a in reversed(self._state.answers) if a.id == id and a.blocks), None)

    def _redraw(self) -> None:
        """Bring the feed in line. Clients only append, so if a turn is new all are told anew."""
        turns = list(filter(None, self._state.history.turns[-TURNS_KEPT:]))
        waiting = {turn.number for turn in self._turns()}
        self._kept = {number: turn for number, turn in self._kept.items() if turn in turns}
        again: list[ChatMessage] = []
        if all(turn in self._kept.values() for turn in turns):
            left = {*self._kept, *waiting}
        else:
            left, self._kept = set(), {next(self._numbers): turn for turn in turns}
            for number, turn in self._kept.items():
                again += retold(number, turn, self._state.answers)
            again += (m for m in self.feed.since(0) if m.details["turn"] in waiting)
        self.feed.forget(lambda message: message.details["turn"] not in left)
        self.feed.add(ChatMessage(type="token", content="", details={"turn": 0, "kept": [*left]}))
        for message in again:
            self.feed.add(message.model_copy(deep=True))

    def _turns(self) -> list[Turn]:
        jobs = (*self._jobs.queued, self._jobs.current)
        return [job for job in jobs if isinstance(job, Turn) and not job.is_over]
