"""A turn of the chat as a job, and the messages that tell of it, now or when it is reopened."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, replace
from typing import Any

from chat import Chat
from tools.conversation.saved import is_reopening
from tools.conversation.showing import Showing
from tools.conversation.state import FAILED, run_in
from tools.export import html
from tools.models.messages import Message
from tools.parts import Parts
from tools.records import events
from tools.records.cited import Cited
from tools.records.shown import Shown
from ui.server.chat_shapes import ChatMessage, ChatRequest, ChatType
from ui.server.evidence import evidence_of, reply_html
from ui.server.feed import Feed
from ui.server.live_run import LiveRun
from ui.server.problems import explain
from ui.server.runs import Runs, put_to_client
from utils.control import Control
from utils.errors import Cancelled
from utils.text import printable, shorten

TURNS_KEPT = 200


class Turn:
    """`feed` has this turn's messages alone, and ends with `done` or `error`. `whole` has all."""

    def __init__(
        self,
        number: int,
        request: ChatRequest,
        chat_for: Callable[[int, Parts], AbstractContextManager[Chat]],
        whole: Feed[ChatMessage],
        runs: Runs,
    ) -> None:
        # A client that only waits for the reply would never see a question, nor a plan.
        self.control = Control(self._ask if request.ask_questions else None)
        self.feed: Feed[ChatMessage] = Feed()
        self.error: Exception | None = None
        self.is_over = False
        self.number = number
        self._text = printable(request.content)
        self._chat_for, self._whole, self._runs = chat_for, whole, runs
        self._run: LiveRun | None = None
        self._card: dict[str, str] | None = None
        self._answer: Cited | None = None
        self._showing = Showing()
        self._has_no_log = False
        self._activity = ""
        self._send("user", self._text, **request.model_dump(include={"about"}, exclude_none=True))
        self._tell("Waiting for its turn")

    def work(self, parts: Parts) -> None:
        """Take the turn."""
        with self._chat_for(self.number, parts) as chat:
            before, turns = chat.state.answer, len(chat.state.history.turns)
            self._tell("Working")
            parts.searcher.warn_anew()
            chat.reply(self._text, self.control, self._showing.notices)
            if chat.state.answer is not before:
                self._answer = chat.state.answer
            for kept in chat.state.history.turns[turns:]:  # An undo has a log, but is no run.
                self._card = self._card or run_in(kept[-1].content)

    def hear(self, event: events.Event) -> None:
        """Stream the reply, and hand the events of a run to that run."""
        self._showing.hear(event)
        if isinstance(event, events.RunStarted):
            self._run = self._runs.register(event.id, self)
            self._card = {"id": event.id, "topic": event.topic}
            self._tell("Researching", run=self._card)
        if self._run:
            self._run.hear(event)
        match event:
            case events.TextDelta(text):
                self._send("token", text)
            case events.ThinkingDelta():
                self._tell("Thinking")
            case events.StageStarted(_, detail):
                self._tell(detail)
            case events.SourceRead(url, title):
                self._tell(f"Reading {shorten(title or url, 80)}")
            case events.RunEnded(log_path=None):
                self._has_no_log = True

    def finish(self, error: Exception | None) -> None:
        """Send the whole reply, as far as it has come, and the turn's last message."""
        if self.is_over:
            return
        self.is_over, self.error = True, error
        if self._run:
            self._run.finish(error)
        stopped, reply, card = isinstance(error, Cancelled), self._showing.reply, self._card
        shown = self._showing.shown(explain(error) if error and not stopped else "", stopped)
        if self._has_no_log:  # With none to open, the reply must show the report.
            shown, card = replace(shown, text=reply), None
        for type, content, details in _ending(reply, shown, self._answer, card):
            self._send(type, content, **details)
        self.feed.close()
        self._whole.forget(self._is_spent)

    def _ask(self, question: str) -> str | None:
        return put_to_client(self._run, question, may_ask=True)

    def _is_spent(self, message: ChatMessage) -> bool:
        turn: int = message.details["turn"]
        is_old = turn <= self.number - TURNS_KEPT
        return is_old or (turn == self.number and message.type == "token")

    def _send(self, type: ChatType, content: str, **details: Any) -> None:
        details["turn"] = self.number
        message = ChatMessage(type=type, content=content, details=details)
        self._whole.add(message)
        if content or type != "token":
            self.feed.add(message.model_copy(update={"details": {}}))  # Each feed numbers its own.

    def _tell(self, activity: str, **details: Any) -> None:
        """A token without text, which only those get who follow the whole conversation."""
        if activity != self._activity:
            self._activity = activity
            self._send("token", "", activity=activity, **details)


def retold(number: int, turn: list[Message], answers: Sequence[Cited]) -> Iterator[ChatMessage]:
    """A saved turn. One that lacks what was shown is told as the model remembers it."""
    shown, said = turn[-1].shown or Shown(), turn[-1].content * (turn[-1].role == "assistant")
    answer, card = next((a for a in answers if a.blocks and a.reply == said), None), run_in(said)
    if said.startswith(FAILED):
        shown, said = replace(shown, error=shown.error or said.removeprefix(FAILED)), ""
    if not (shown.text or card):
        shown = replace(shown, text=answer.markdown if answer else said)
    when: dict[str, Any] = {"timestamp": shown.timestamp} if shown.timestamp else {}
    if not is_reopening(turn):
        yield ChatMessage(type="user", content=turn[0].content, details={"turn": number}, **when)
    for type, content, details in _ending(shown.text or said, shown, answer, card):
        yield ChatMessage(type=type, content=content, details={"turn": number, **details}, **when)


def _ending(
    reply: str, shown: Shown, answer: Cited | None, card: dict[str, str] | None
) -> Iterator[tuple[ChatType, str, dict[str, Any]]]:
    """The reply, if there is any, and the last message with all that stands below it."""
    run = {"run": card} if card else {}
    if reply:
        details: dict[str, Any] = {"html": reply_html(reply), "view": _view(shown.text, answer)}
        if answer:
            details["claims"] = [e.model_dump() for e in evidence_of(answer.claims, answer.sources)]
        yield "assistant", reply, details | run
    downloads = [asdict(each) for each in shown.downloads]
    below = {"notices": shown.notices, "failures": shown.failures, "downloads": downloads, **run}
    yield "error" if shown.error else "done", shown.error or "Stopped." * shown.stopped, below


def _view(text: str, answer: Cited | None) -> str:
    """A reply in HTML, in which a checked answer has its sentences marked as a report has."""
    if not (answer and answer.markdown in text):
        return reply_html(text)
    before, _, after = text.partition(answer.markdown)
    return reply_html(before) + html.body(answer.log) + reply_html(after)
