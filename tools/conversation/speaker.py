"""One reply of the model in chat: fitted to its window, streamed to the user, and repaired."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from tools.conversation import intent
from tools.conversation.history import History
from tools.conversation.need import FirstNeed, Need, need_question
from tools.conversation.repair import calls_in_text, may_be_a_call, without_call_markup
from tools.conversation.routing import route
from tools.conversation.system_prompt import routing_prompt, system_prompt
from tools.definitions import SEARCH_WITH_FILES, Tool
from tools.models.chat import ChatModel
from tools.models.messages import (
    BrokenReply,
    Message,
    Reply,
    ToolsRefused,
    UnreadableCall,
    prompt_size,
)
from tools.models.ollama import Ollama
from tools.records.cited import has_marks, restates, without_marks
from tools.records.claim import Claim
from tools.records.events import EventStream, Notice, TextDelta, ThinkingDelta
from utils.control import Control
from utils.errors import Cancelled, ModelError, ModelUnreachable

_LONGEST_REPLY = 2048
_ROUTING_TOKENS = 100
_PREAMBLE = 120  # Characters. "Let me look that up" before a call is no answer to label.
# Offered tools, a model below this size often explains instead that it cannot do research.
_CALLS_UNASKED = 7  # billions of parameters
_SPARED_TOOLS = ("search_academic", "search_pubmed", "make_table", "update_report", "undo_edit")
_CUT_OFF = "The reply was cut off: it grew too long or began to repeat."
_TRIMMED = "The chat has outgrown the model's window, so the model no longer sees its start."


@dataclass
class Speaker:
    """`shown` is the text that the user has seen of the latest reply. One speaks for one turn.

    Once there are `cited` sentences, a reply is held back until it is whole. One that restates
    them is never shown from here, since it has to be checked first.
    """

    model: ChatModel
    history: History
    events: EventStream
    temperature: float
    think: bool
    has_tools: bool
    tools: Mapping[str, Tool]
    cited: Sequence[Claim]
    can_search: bool
    shown: str = ""
    _need: Need | None = None
    _has_insisted: bool = False

    def move(
        self, turn: Sequence[Message], control: Control, may_call: bool, stream: bool
    ) -> Reply:
        """The model's next move: calls if `may_call`, or text. Empty if it gave nothing usable."""
        try:
            return self._move(turn, control, may_call, stream)
        except ToolsRefused:  # The model is now known to have none, so the turn is routed.
            return self._move(turn, control, may_call, stream)

    def _move(
        self, turn: Sequence[Message], control: Control, may_call: bool, stream: bool
    ) -> Reply:
        is_first, question = len(turn) == 1, turn[0].content
        must_route = may_call and is_first and self._routes
        if must_route and (routed := self._route(turn, control)):
            return routed
        # Tools are offered even where no call is wanted, since the server has that prompt
        # cached. A small model is confused by them, and answers from memory when it should not.
        is_led = self.model.is_small and is_first
        must_search = is_led and may_call and intent.needs_a_search(question)
        offer = may_call if is_led else self.has_tools
        reply = None
        if must_search or self.cited or not stream:
            reply = self._speak(turn, control, offer, False)
            if must_search and not intent.keep_the_question(reply.tool_calls, question):
                return Reply("", tool_calls=(intent.plain_search(question),))
        # A call needs no label, and what cites is checked. Otherwise the need is asked before a
        # word is shown, so that the reply can stream under its label.
        if stream and not (reply and ((reply.tool_calls and may_call) or has_marks(reply.content))):
            need = self._need = self._need or self._ask_need(turn, control, offer)
            is_timely = need.needs == "current_facts" and self.can_search
            if (is_timely or need.needs == "our_sources") and may_call and not self._has_insisted:
                # The model may yet choose another tool, such as research. Its words are not shown.
                if is_first and not (must_route or reply):
                    reply = self._speak(turn, control, offer, False)
                    if reply.tool_calls:
                        return reply
                self._has_insisted = True
                search = intent.plain_search(need.query.strip() or question)
                return Reply("", tool_calls=(search if is_timely else intent.plain_ask(question),))
        reply = reply or self._speak(turn, control, offer, True)
        if reply.tool_calls and not may_call and not self.shown:
            reply = self._speak(turn, control, False, stream and not self.cited)
        is_held = self.cited and restates(reply.content, question, self.cited)
        if stream and reply.content and not (reply.tool_calls or is_held):
            if not self.shown:
                self._show(reply.content, question)
            if reply.cut_short:
                self.events.emit(Notice(_CUT_OFF))
        content = self._as_shown(self._label + reply.content, question)
        content = content if reply.content and self.shown else reply.content
        return replace(reply, content=content, tool_calls=reply.tool_calls if may_call else ())

    def _speak(self, turn: Sequence[Message], control: Control, tools: bool, stream: bool) -> Reply:
        """The next reply. A useless one is asked for again without thinking, and may be empty."""
        for is_last, think in ((False, self.think), (True, False)):
            try:
                reply = self._once(turn, control, tools, stream, think)
            except UnreadableCall:
                reply = Reply("")
            except BrokenReply:
                if is_last or self.shown:
                    raise
                continue
            if reply.content or reply.tool_calls:
                break
        return reply

    def _ask_need(self, turn: Sequence[Message], control: Control, tools: bool) -> Need:
        """What the model says that the answer needs. If it cannot say, facts."""
        offered = self._offered(tools)
        messages = self._prompt(turn, tools)[: -len(turn)]
        # Ollama keeps one prompt cached, and this one opens as the reply's will. Other servers
        # may refuse tools beside a schema, and a routed turn has lost that cache already.
        if self._routes or not isinstance(self.model.server, Ollama):
            said = [m for m in messages[1:] if m.role != "tool" and not m.tool_calls]
            offered, messages = [], [self._system(()), *said[-2:]]
        has_files = SEARCH_WITH_FILES in self.tools.values()
        messages.append(need_question(turn[0].content, bool(self.cited), has_files))
        shape = Need if self.cited else FirstNeed
        try:
            return self.model.structured(
                messages, shape, control, max_tokens=_ROUTING_TOKENS, tools=offered
            )
        except (ModelUnreachable, ToolsRefused):
            raise
        except ModelError as error:
            self.events.emit(Notice(f"It is not known whether this needs a search. {error}"))
            return Need(needs="facts")

    def _route(self, turn: Sequence[Message], control: Control) -> Reply | None:
        cap = min(_ROUTING_TOKENS + turn[0].tokens, self._cap)  # It may repeat the question.
        before = self.history.turns[-1] if self.history.turns else []
        return route(self.model, self.tools, before, turn[0], cap, control)

    def warm(self, control: Control) -> None:
        """Have the server load the model and read the next prompt, as far as it is known."""
        offered = self._offered(self.has_tools)
        earlier = self.history.messages(self.model.may_see("local"))
        fits = self.model.can_call_tools and prompt_size(earlier) < self.room(self.has_tools)
        messages = [self._system(offered), *(earlier if fits else []), Message("user", "Hi")]
        if self.has_tools and self._routes:
            offered, messages = (
                [],
                [Message("system", routing_prompt(self.tools)), messages[-1]],
            )
        # A copy, so that this is not charged to a run that starts meanwhile.
        model = replace(self.model, spent=self.model.spent.model_copy())
        try:
            model.clear_doubt(control)
            model.nudge(messages, control, offered)
        except (Cancelled, ModelError):
            return  # The first real turn meets the same fault, and reports it.

    def room(self, tools: bool) -> int:
        """The tokens that the conversation may take up."""
        offered = self._offered(tools)
        fixed = prompt_size([self._system(offered)], offered)
        return self.model.room(self._cap, self.think and self.model.window > 4096) - fixed

    @property
    def room_for_results(self) -> int:
        """The same, less the turn before, which the user may want to have rearranged."""
        room, before = self.room(True), self.history.turns[-1:]
        return max(room - sum(message.tokens for turn in before for message in turn), room // 2)

    @property
    def _routes(self) -> bool:
        """Whether a turn opens with the choice of a tool in JSON, which leaves no way round it."""
        is_shy = not self.model.is_small and (self.model.billions or math.inf) < _CALLS_UNASKED
        return is_shy or not self.model.can_call_tools

    @property
    def _label(self) -> str:
        return self._need.label if self._need else ""

    @property
    def _cap(self) -> int:
        return min(_LONGEST_REPLY, self.model.window // 6)

    def _system(self, offered: Sequence[object]) -> Message:
        return Message("system", system_prompt(self.tools if offered else {}))

    def _offered(self, tools: bool) -> list[dict[str, object]]:
        # In the smallest windows, more schemas would leave no room for the conversation.
        left_out = _SPARED_TOOLS if self.model.window < 4096 else ()
        offered = [tool for tool in self.tools.values() if tool.name not in left_out]
        return [tool.schema for tool in offered] if tools and self.model.can_call_tools else []

    def _prompt(self, turn: Sequence[Message], tools: bool) -> list[Message]:
        was_whole = not self.history.dropped
        messages = self.history.fitted(turn, self.room(tools), self.model.may_see("local"))
        if was_whole and self.history.dropped:
            self.events.emit(Notice(_TRIMMED, "info"))
        return [self._system(self._offered(tools)), *messages]

    def _once(
        self, turn: Sequence[Message], control: Control, tools: bool, stream: bool, think: bool
    ) -> Reply:
        if news := self.model.settle(control):
            self.events.emit(Notice(news))
        offered, messages = self._offered(tools), self._prompt(turn, tools)
        if not self.model.can_call_tools:
            messages = _without_tool_roles(messages)
        self.shown = held = ""

        def listen(text: str, thinking: str) -> None:
            nonlocal held
            if thinking and self.think:
                self.events.emit(ThinkingDelta(thinking))
            held += text
            may_lead_to_a_call = offered and self._label and len(held) < _PREAMBLE
            is_suspect = not self.shown and (may_lead_to_a_call or may_be_a_call(held))
            if stream and held and not is_suspect and not _is_open(held):
                self._show(held, turn[0].content)
                held = ""

        reply = self.model.chat(
            messages,
            control,
            max_tokens=self._cap,
            temperature=0.0 if offered and self.model.is_small else self.temperature,
            think=think,
            tools=offered,
            listener=listen,
        )
        if written := () if reply.tool_calls else calls_in_text(reply.content, bool(offered)):
            return replace(reply, content=self.shown.removeprefix(self._label), tool_calls=written)
        if self.shown and (rest := without_call_markup(held)):
            self._show(rest, turn[0].content)
        return replace(reply, content=without_call_markup(reply.content).strip())

    def _as_shown(self, text: str, asked: str) -> str:
        """In an answer from memory, a citation points at nothing, unless it is the user's."""
        return without_marks(text) if self._label and not has_marks(asked) else text

    def _show(self, text: str, asked: str) -> None:
        text = self._as_shown((self.shown or self._label) + text, asked)[len(self.shown) :]
        self.shown += text
        self.events.emit(TextDelta(text))


def _is_open(text: str) -> bool:
    """Whether a text's end may yet turn out to be a call or a citation mark."""
    tail = text[text.rfind("<") :] if "<" in text else ""
    is_call = "<tool_call" in text or (bool(tail) and "<tool_call".startswith(tail))
    return is_call or bool(re.search(r"(?: |[\[【]\^?\d{0,3})$", text))


def _without_tool_roles(messages: Sequence[Message]) -> list[Message]:
    """A template without tool support drops tool messages, so results go as the user's."""
    return [
        Message("user", m.as_result, origin=m.origin)
        if m.role == "tool"
        else replace(m, tool_calls=())
        for m in messages
        if m.content
    ]
