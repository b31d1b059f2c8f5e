"""The server's one conversation, and its turns as jobs."""

import itertools
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from chat import Chat
from tools.conversation.saved import is_saving
from tools.models.messages import Message
from tools.parts import Parts
from tools.records import events
from tools.records.cited import Cited
from tools.records.log import ResearchLog
from ui.server.chat_shapes import ChatMessage, ChatRequest, ChatType
from ui.server.evidence import evidence_of, reply_html
from ui.server.feed import Feed
from ui.server.jobs import Jobs
from ui.server.live_run import LiveRun
from ui.server.problems import NotNow, explain
from ui.server.runs import Runs, put_to_client
from utils.control import Control
from utils.errors import Cancelled
from utils.text import escape_markdown, printable, shorten

_TURNS_KEPT = 200


class Conversation:
    """`feed` has the messages of all turns, whoever sent them."""

    def __init__(self, jobs: Jobs, runs: Runs) -> None:
        self.feed: Feed[ChatMessage] = Feed()
        self.runs = runs
        self._jobs = jobs
        self._chat: Chat | None = None
        self._numbers = itertools.count(1)
        self._kept: dict[int, list[Message]] = {}  # What the chat has kept of each turn.
        self._chat_lock = threading.Lock()
        runs.answer_named = self._answer_named

    def carry_on(self, parts: Parts) -> None:
        """Go on with the latest saved conversation. Raises UsageError or StoreError."""
        state = self._chat_on(parts).state
        state.adopt(state.saved.open(None))
        for turn in filter(None, state.history.turns[-_TURNS_KEPT:]):
            number, reply = next(self._numbers), turn[-1].content
            self._kept[number] = turn
            shown = {"turn": number, "html": reply_html(reply), "notices": []}
            if answer := next((a for a in state.answers if a.reply == reply), None):
                reply = answer.markdown
                shown |= {"html": reply_html(reply), "claims": _evidence(answer)}
            self.feed.add(
                ChatMessage(type="user", content=turn[0].content, details={"turn": number})
            )
            self.feed.add(ChatMessage(type="assistant", content=reply, details=shown))
            self.feed.add(ChatMessage(type="done", content="", details={"turn": number}))

    def say(self, request: ChatRequest) -> "Turn":
        """Queue a turn. Raises Busy, or an error about the report that it names."""
        about = self.runs.log(request.about) if request.about else None
        if about and not about.report:
            raise NotNow(f"{about.id} has no report to follow up.")
        may_save = is_saving(self._jobs.config)  # As it is now, and not when its turn comes.
        return self._jobs.submit(lambda: Turn(self, next(self._numbers), request, about, may_save))

    def history(self) -> list[ChatMessage]:
        """What the user and Footnote have said."""
        self.drop_forgotten()
        return [m for m in self.feed.since(0) if m.type in ("user", "assistant")]

    def drop_forgotten(self) -> None:
        """Let go of the turns that /forget in a terminal has deleted, unless a turn is at work."""
        if self._chat_lock.acquire(blocking=False):
            try:
                if self._chat and self._chat.state.drop_forgotten(quietly=True):
                    self._drop_from_feed(self._chat)
            finally:
                self._chat_lock.release()

    def stop(self) -> None:
        """Stop the turn in hand and those that wait."""
        for turn in self._turns():
            self._jobs.cancel(turn)

    def clear(self) -> None:
        """Begin a new conversation. The old one stays on disk."""
        if not all(turn.is_over for turn in self._turns()):
            raise NotNow("A message is being answered. Stop it first.")
        self._chat, self._kept = None, {}
        self.feed.forget(lambda message: True)

    @contextmanager
    def chat_for(self, number: int, parts: Parts, may_save: bool) -> Iterator[Chat]:
        """The chat, for the length of one turn."""
        with self._chat_lock:
            chat = self._chat_on(parts)
            chat.state.may_save = may_save
            if chat.state.begin_turn():
                self._drop_from_feed(chat)
            before = len(chat.state.history.turns)
            try:
                yield chat
            finally:
                if len(turns := chat.state.history.turns) > before:
                    self._kept[number] = turns[-1]

    def _answer_named(self, id: str) -> ResearchLog | None:
        self.drop_forgotten()
        answers = self._chat.state.answers if self._chat else []
        return next((a.log for a in reversed(answers) if a.id == id and a.blocks), None)

    def _drop_from_feed(self, chat: Chat) -> None:
        turns = chat.state.history.turns
        self._kept = {number: turn for number, turn in self._kept.items() if turn in turns}
        left = {*self._kept, *(turn.number for turn in self._turns())}
        self.feed.forget(lambda message: message.details["turn"] not in left)

    def _chat_on(self, parts: Parts) -> Chat:
        """The chat, carried over to other parts if the settings have changed."""
        old = self._chat
        if old and old.parts is parts:
            return old
        self._chat = chat = Chat(parts)
        if old:
            chat.state.take_over(old.state)
        return chat

    def _turns(self) -> list["Turn"]:
        return [job for job in (*self._jobs.queued, self._jobs.current) if isinstance(job, Turn)]


def _evidence(answer: Cited) -> list[dict[str, Any]]:
    return [each.model_dump() for each in evidence_of(answer.claims, answer.sources)]


class Turn:
    """`feed` has this turn's messages alone, and ends with `done` or `error`."""

    def __init__(
        self,
        owner: Conversation,
        number: int,
        request: ChatRequest,
        about: ResearchLog | None,
        may_save: bool,
    ) -> None:
        # A client that only waits for the reply would never see a question, nor a plan.
        self.control = Control(self._ask if request.ask_questions else None)
        self.feed: Feed[ChatMessage] = Feed()
        self.error: Exception | None = None
        self.is_over = False
        self._owner = owner
        self.number = number
        self._text = printable(request.content)
        self._about = about
        self._may_save = may_save
        self._run: LiveRun | None = None
        self._streamed = ""
        self._results: list[str] = []
        self._activity = ""
        self._details: dict[str, Any] = {"notices": []}
        self._send("user", self._text)
        self._tell("Waiting for its turn")

    def work(self, parts: Parts) -> None:
        """Take the turn."""
        with self._owner.chat_for(self.number, parts, self._may_save) as chat:
            if self._about:
                chat.state.reopen(self._about)
            before = chat.state.answer
            self._tell("Working")
            chat.reply(self._text, self.control)
            if (answer := chat.state.answer) and answer is not before:
                self._details["claims"] = _evidence(answer)

    def hear(self, event: events.Event) -> None:
        """Stream the reply, and hand the events of a run to that run."""
        if isinstance(event, events.RunStarted):
            self._run = self._owner.runs.register(event.id, self)
            self._details["run"] = {"id": event.id, "topic": event.topic}
            self._details["is_edit"] = event.revision is not None
            self._tell("Researching", run=self._details["run"])
        if self._run:
            self._run.hear(event)
        match event:
            case events.TextDelta(text):
                self._streamed += text
                self._send("token", text)
            case events.ThinkingDelta():
                self._tell("Thinking")
            case events.StageStarted(_, detail):
                self._tell(detail)
            case events.SourceRead(url, title):
                self._tell(f"Reading {shorten(title or url, 80)}")
            case events.AnswerReady(markdown):
                self._results.append(markdown)
            case events.RunEnded(status, reason) if status != "complete":
                self._results.append(escape_markdown(reason))
            case events.RunEnded(log_path=None):
                del self._details["run"]  # With no log to open, the reply must show the report.
            case events.Exported(id, format, path):
                self._results.append(escape_markdown(f"Saved as {path}"))
                self._details["export"] = {"id": id, "format": format}
            case events.Notice(text) if not self._run:
                self._details["notices"].append(text)
            case events.StepFailed(failure) if not self._run:
                self._details["notices"].append(f"{failure.target}: {failure.reason}")

    def finish(self, error: Exception | None) -> None:
        """Send the whole reply, as far as it has come, and the turn's last message."""
        if self.is_over:
            return
        self.is_over, self.error = True, error
        if self._run:
            self._run.finish(error)
        if reply := "\n\n".join(filter(None, [self._streamed, *self._results])):
            self._send("assistant", reply, html=reply_html(reply), **self._details)
        if error and not isinstance(error, Cancelled):
            self._send("error", explain(error))
        else:
            self._send("done", explain(error) if error else "")
        self.feed.close()
        self._owner.feed.forget(self._is_spent)

    def _ask(self, question: str) -> str | None:
        return put_to_client(self._run, question, may_ask=True)

    def _is_spent(self, message: ChatMessage) -> bool:
        turn: int = message.details["turn"]
        is_old = turn <= self.number - _TURNS_KEPT
        return is_old or (turn == self.number and message.type == "token")

    def _send(self, type: ChatType, content: str, **details: Any) -> None:
        details["turn"] = self.number
        message = ChatMessage(type=type, content=content, details=details)
        self._owner.feed.add(message)
        if content or type != "token":
            self.feed.add(message.model_copy(update={"details": {}}))  # Each feed numbers its own.

    def _tell(self, activity: str, **details: Any) -> None:
        """A token without text, which only those get who follow the whole conversation."""
        if activity != self._activity:
            self._activity = activity
            self._send("token", "", activity=activity, **details)
