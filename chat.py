"""The chat loop: ask the model, run the tools that it names, and go round again."""

import threading
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace

from tools.conversation import intent
from tools.conversation.fallback import Request, plain_request
from tools.conversation.showing import Showing
from tools.conversation.speaker import Speaker
from tools.conversation.state import FAILED, ChatState, named_run
from tools.conversation.typed import RESUME, research_args, typed_options
from tools.definitions import SEARCH_WITH_FILES, TableArgs, UndoArgs, UpdateArgs, parse_arguments
from tools.executor import ToolExecutor
from tools.models.chat import ChatModel
from tools.models.messages import Message, Reply, ToolCall
from tools.parts import Parts
from tools.records.cited import restates
from tools.records.events import StageStarted, TextDelta
from tools.records.log import ResearchLog
from utils.at_work import at_work
from utils.cache import without_caching
from utils.control import Control
from utils.errors import Cancelled, ModelError, ServiceError, UsageError
from utils.text import shorten

MAX_TOOL_ROUNDS = 5
MAX_CALLS_A_ROUND = 4
_UNREAD = 1000  # The tokens for a result that no model will read.
WITHOUT_A_MODEL = (
    "No model is in use, so I cannot chat. Ask a factual question and I will quote sources, "
    'or say: Research "your topic".'
)


class Chat:
    """Takes turns. `found_nothing` says that the latest one searched and found no evidence."""

    def __init__(self, parts: Parts) -> None:
        self.parts = parts
        self.thinking = parts.config.thinking_enabled
        self.tools_enabled = parts.config.tools_enabled
        self.state = ChatState(parts.config, parts.warn)
        self.found_nothing = False
        self._is_cold = False  # Whether other prompts have pushed the chat's out of the server.
        self._warming = Control()

    def reply(self, text: str, control: Control, notices: Sequence[str] = ()) -> None:
        """Take one turn. Whatever ends it, the conversation stays usable.

        `notices` were shown before it began, and are saved with it.
        """
        self._take_turn(text, None, control, notices)

    def research(self, text: str, control: Control, review_plan: bool | None = None) -> None:
        """Take a turn that is deep research on a topic."""
        args = research_args(typed_options(text)).model_copy(update={"review_plan": review_plan})
        self._take_turn(f"Research {text}", args, control)

    def table(self, text: str, args: TableArgs, control: Control) -> None:
        """Take a turn that fills a table, or adds to one. `text` is how the user asked for it."""
        self._take_turn(f"Table {text}", args, control)

    def resume(self, log: ResearchLog, control: Control) -> None:
        """Take a turn that finishes an earlier run."""
        self._take_turn(RESUME + log.topic, log, control)

    def undo(self, control: Control) -> None:
        """Take a turn that goes back to the report's previous version."""
        self._take_turn("Undo the last edit", UndoArgs(), control)

    def update(self, control: Control) -> None:
        """Take a turn that brings the report up to date."""
        self._take_turn("Update the report", parse_arguments(UpdateArgs, {}), control)

    def warm(self) -> None:
        """Have the model loaded and the system prompt read while the user types."""
        self._is_cold = False
        if self.parts.model and not self.parts.model.is_hosted:  # That would only cost money.
            self._warming = Control()
            speaker = self._speaker(self.parts.model)
            threading.Thread(target=speaker.warm, args=(self._warming,), daemon=True).start()

    def expect(self, typed: str) -> None:
        """Warm up again once a message in the making looks like one for the model.

        Ollama cannot be stopped while it reads a prompt, so a run would have to wait for that.
        """
        is_run = typed.startswith("/") or (
            self._needs_patterns and intent.speaks_of_research(typed)
        )
        if self._is_cold and not is_run and len(typed.split()) > 3:
            self.warm()

    @property
    def _needs_patterns(self) -> bool:
        return self.parts.model is None or self.parts.model.is_small

    def _take_turn(
        self,
        text: str,
        request: Request | ResearchLog | None,
        control: Control,
        notices: Sequence[str] = (),
    ) -> None:
        showing = Showing(notices)
        with at_work(self.parts.config.home, control), self.parts.events.listening(showing.hear):
            self.state.begin_turn()
            control.settled = self.state.settled
            # A search service's reply repeats the query.
            with nullcontext() if self.state.saves else without_caching():
                self._answer(text, request, control, showing)

    def _answer(
        self, text: str, request: Request | ResearchLog | None, control: Control, showing: Showing
    ) -> None:
        if not request and self._needs_patterns:
            request = self._plain_request(text)
        turn, model = [Message("user", text)], None if request else self.parts.model
        earlier = [message for past in self.state.history.turns for message in past]
        tools, fault = ToolExecutor(self.parts, self.state, turn[0], control), ""
        try:
            if model:
                self._ask(model, turn, tools, control)
            else:
                self._do_plainly(request, turn, tools)
        except Exception as error:
            if not isinstance(error, Cancelled):
                fault = str(error) or repr(error)
            # The next message may only correct this one. The error may name the report's sources.
            if fault and (showing.run or isinstance(error, UsageError | ServiceError)):
                run = f"{named_run(showing.run.topic, showing.run.id)}. " if showing.run else ""
                turn.append(Message("assistant", FAILED + run + shorten(fault, 300)))
            raise
        finally:
            outcome = tools.outcome
            self.found_nothing = bool(outcome and outcome.found_nothing)
            if outcome:
                self._is_cold |= outcome.log is not None
                turn.append(Message("assistant", outcome.digest, cites=outcome.cites))
                if outcome.answer and outcome.answer.claims:
                    self.state.cite(outcome.answer, outcome.read)
                elif outcome.log and outcome.log.report:
                    self.state.take_up(outcome.log)
            # What a model says after it has seen the user's files derives from them.
            may_have_seen = fault or (model and model.may_see("local"))
            has_seen = may_have_seen and any(m.origin == "local" for m in earlier)
            if len(turn) > 1:
                turn[-1] = replace(turn[-1], shown=showing.shown(fault, control.cancelled))
                self.state.add(turn, "local" if has_seen else tools.origin)
        control.check()

    def _ask(
        self, model: ChatModel, turn: list[Message], tools: ToolExecutor, control: Control
    ) -> None:
        """Let the model decide. If it cannot, the patterns do."""
        speaker, text = self._speaker(model), turn[0].content
        try:
            if self._converse(speaker, turn, tools, control):
                return
        except ModelError as error:
            if len(turn) > 1 or speaker.shown or not self._plain_request(text):
                raise
            self.parts.warn(str(error))
        if not self.tools_enabled or intent.is_small_talk(text):
            raise ModelError("The model gave an empty reply twice. Try again, or change models.")
        self.parts.warn("The model gave no usable reply, so your words are taken as typed.")
        self._do_plainly(self._plain_request(text), turn, tools)

    def _converse(
        self, speaker: Speaker, turn: list[Message], tools: ToolExecutor, control: Control
    ) -> bool:
        """The rounds of one turn. Returns whether the user got a reply."""
        is_small = speaker.model.is_small
        may_call = self.tools_enabled and not (is_small and intent.is_small_talk(turn[0].content))
        self._is_cold |= may_call != self.tools_enabled
        for rounds in range(MAX_TOOL_ROUNDS + 1):
            reply = self._next(speaker, turn, tools, control, may_call and rounds < MAX_TOOL_ROUNDS)
            # A model that finds nothing at hand may only say so, where it should search.
            lacks = reply.content and not restates(reply.content, turn[0].content, speaker.cited)
            if lacks and not reply.tool_calls and speaker.can_search and tools.unanswered:
                reply = _calling(intent.plain_search(tools.unanswered))
            if not reply.tool_calls:
                break
            slip = tools.slip
            _run(reply, turn, tools, speaker.room_for_results)
            if tools.outcome:
                if tools.slip and not slip:  # Of several exports, one was not made.
                    raise tools.slip
                return True
            if tools.has_searched and is_small:
                if speaker.can_search and tools.unanswered:
                    _run(_calling(intent.plain_search(tools.unanswered)), turn, tools, _UNREAD)
                reply = Reply("")  # It would blend its sources, so they are quoted.
                break
        if tools.slip:
            raise tools.slip
        is_held = speaker.cited and reply.content and not speaker.shown
        if is_held and not tools.has_searched:
            _run(_calling(intent.plain_ask(turn[0].content)), turn, tools, _UNREAD)
        if tools.has_searched:
            tools.answer(reply.content, reply.cut_short)
        elif reply.content:
            turn.append(Message("assistant", reply.content))
        return tools.has_searched or bool(reply.content)

    def _next(
        self,
        speaker: Speaker,
        turn: list[Message],
        tools: ToolExecutor,
        control: Control,
        may_call: bool,
    ) -> Reply:
        if tools.has_searched:
            self.parts.events.emit(StageStarted("write", "Writing the answer"))
        try:
            # An answer from sources is shown only once it is checked.
            return speaker.move(turn, control, may_call, not (tools.has_searched or tools.slip))
        except ModelError as error:
            if not tools.has_searched:
                raise
            self.parts.warn(f"{error} The sources are quoted instead.")
            return Reply("")
        except Cancelled:
            if speaker.shown:
                turn.append(Message("assistant", speaker.shown))
            raise

    def _plain_request(self, text: str) -> Request | None:
        return plain_request(text, self.state) if self.tools_enabled else None

    def _do_plainly(
        self, request: Request | ResearchLog | None, turn: list[Message], tools: ToolExecutor
    ) -> None:
        """A turn without a model's choice: the request, or else a search that is quoted."""
        text = turn[0].content
        if request:
            self._warming.cancel()
            call, result = tools.carry_out(request)
            turn += [Message("assistant", "", tool_calls=(call,)), _result(call, result, tools)]
        elif self.tools_enabled and not intent.is_small_talk(text):
            _run(_calling(intent.plain_search(text)), turn, tools, _UNREAD)
            if not tools.has_searched:
                raise UsageError(turn[-1].content)
            tools.answer("")
        else:
            self.parts.events.emit(TextDelta(WITHOUT_A_MODEL))

    def _speaker(self, model: ChatModel) -> Speaker:
        state, parts = self.state, self.parts
        settings = (parts.config.temperature, self.thinking, self.tools_enabled)
        own = {SEARCH_WITH_FILES.name: SEARCH_WITH_FILES} if parts.files.in_use else {}
        offers = (state.tools | own, state.claims, parts.use_web or parts.files.in_use)
        return Speaker(model, state.history, parts.events, *settings, *offers)


def _calling(call: ToolCall) -> Reply:
    return Reply("", tool_calls=(call,))


def _run(reply: Reply, turn: list[Message], tools: ToolExecutor, room: int) -> None:
    """Run a reply's calls. They join the turn only together with their results."""
    calls = reply.tool_calls[:MAX_CALLS_A_ROUND]
    budget = max(room - turn[0].tokens, 0) * 3 // 4 // len(calls)
    results = [_result(call, tools.execute(call, budget), tools) for call in calls]
    turn += [Message("assistant", reply.content, reply.thinking, calls), *results]


def _result(call: ToolCall, text: str, tools: ToolExecutor) -> Message:
    return Message("tool", text, tool_name=call.name, origin=tools.origin)
