"""The chat loop: ask the model, run the tools that it names, and go round again."""

import threading
from contextlib import suppress

from tools.conversation import intent
from tools.conversation.exporting import export_request
from tools.conversation.speaker import Speaker
from tools.conversation.state import ChatState
from tools.definitions import ReviseArgs, parse_arguments
from tools.executor import Request, ToolExecutor
from tools.models.chat import ChatModel
from tools.models.messages import Message, Reply, ToolCall
from tools.parts import Parts
from tools.records.events import StageStarted, TextDelta
from tools.records.log import ResearchLog
from utils.control import Control
from utils.errors import Cancelled, ModelError, UsageError

MAX_TOOL_ROUNDS = 5
MAX_CALLS_A_ROUND = 4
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

    def reply(self, text: str, control: Control) -> None:
        """Take one turn. Whatever ends it, the conversation stays usable."""
        self.state.drop_forgotten()
        self._take_turn(text, self._plain_request(text) if self.tools_enabled else None, control)

    def research(self, text: str, control: Control, review_plan: bool | None = None) -> None:
        """Take a turn that is deep research on a topic."""
        args = intent.research_command(text).model_copy(update={"review_plan": review_plan})
        self.state.drop_forgotten()
        self._take_turn(f"Research {text}", args, control)

    def resume(self, log: ResearchLog, control: Control) -> None:
        """Take a turn that finishes an earlier run."""
        self.state.drop_forgotten()
        self._take_turn(f"Research {log.topic}", log, control)

    def warm(self) -> None:
        """Have the model loaded and the system prompt read while the user types."""

        def work(speaker: Speaker, control: Control) -> None:
            with suppress(Cancelled):
                speaker.warm(control, self.tools_enabled)

        self._is_cold = False
        if self.parts.model and not self.parts.model.is_hosted:  # That would only cost money.
            self._warming = Control()
            arguments = (self._speaker(self.parts.model), self._warming)
            threading.Thread(target=work, args=arguments, daemon=True).start()

    def expect(self, typed: str) -> None:
        """Warm up again once a message in the making looks like one for the model.

        Ollama cannot be stopped while it reads a prompt, so a run would have to wait for that.
        """
        is_chat = not (typed.startswith("/") or intent.speaks_of_research(typed))
        if self._is_cold and is_chat and len(typed.split()) > 3:
            self.warm()

    def _plain_request(self, text: str) -> Request | None:
        """What the user's words ask for so plainly that no model has to choose."""
        from tools.research.extract.by_words import is_follow_up
        from tools.research.plan.clarify import is_blocked

        means_report = self.state.is_about_report or "the report" in text.lower()
        if self.state.report and means_report and (wanted := export_request(text)):
            return wanted
        typed = intent.typed_options(text)
        if self.state.is_about_report and is_follow_up(typed.text):
            return parse_arguments(ReviseArgs, {**typed.options, "request": typed.text})
        if (
            not self.state.history.turns
            and intent.asks_to_look_into(text)
            and is_blocked(typed.text)
        ):
            return intent.research_command(text)  # The run asks what is meant.
        return intent.research_request(text)

    def _take_turn(self, text: str, request: Request | None, control: Control) -> None:
        turn, model = [Message("user", text)], self.parts.model
        earlier = [message for past in self.state.history.turns for message in past]
        tools = ToolExecutor(self.parts, [*earlier, *turn], control, self.state.report)
        try:
            if request:
                self._warming.cancel()
                self._is_cold = True
                call, result = tools.carry_out(request)
                turn += [Message("assistant", "", tool_calls=(call,)), _result(call, result, tools)]
            elif model:
                self._converse(self._speaker(model), turn, tools, control)
            elif self.tools_enabled and not intent.is_small_talk(text):
                self._search_plainly(turn, tools)
            else:
                self.parts.events.emit(TextDelta(WITHOUT_A_MODEL))
        finally:
            outcome = tools.outcome
            self.found_nothing = bool(outcome and outcome.has_searched and not outcome.claims)
            if outcome:
                turn.append(Message("assistant", outcome.digest))
                self.state.cite(outcome.sources, outcome.claims, outcome.log)
            # What a model says after it has seen the user's files derives from them.
            has_seen = not request and model and model.may_see("local")
            is_local = tools.origin == "local" or (
                has_seen and any(m.origin == "local" for m in earlier)
            )
            if len(turn) > 1:
                self.state.add(turn, "local" if is_local else "public")
        control.check()

    def _converse(
        self, speaker: Speaker, turn: list[Message], tools: ToolExecutor, control: Control
    ) -> None:
        may_call = self.tools_enabled and not intent.is_small_talk(turn[0].content)
        for rounds in range(MAX_TOOL_ROUNDS + 1):
            reply = self._next(speaker, turn, tools, control, may_call and rounds < MAX_TOOL_ROUNDS)
            if not reply.tool_calls:
                break
            self._run(reply, turn, tools, speaker.room(True))
            if tools.outcome:
                return
            if tools.has_listed_papers and speaker.model.is_small:
                reply = Reply("")  # It would blur their findings, so they are quoted.
                break
        if tools.has_searched:
            tools.answer(reply.content, reply.cut_short)
        elif reply.content:
            turn.append(Message("assistant", reply.content))
        elif may_call:
            self.parts.warn("The model gave no usable reply, so your words were searched as typed.")
            self._search_plainly(turn, tools)
        else:
            raise ModelError("The model gave an empty reply twice. Try again, or change /model.")

    def _next(
        self,
        speaker: Speaker,
        turn: list[Message],
        tools: ToolExecutor,
        control: Control,
        may_call: bool,
    ) -> Reply:
        """The model's next move. It holds tool calls only if `may_call`."""
        stream = not tools.has_searched  # An answer from sources is shown once it is checked.
        if tools.has_searched:
            self.parts.events.emit(StageStarted("write", "Writing the answer"))
        try:
            must_route = may_call and len(turn) == 1 and not speaker.model.can_call_tools
            if must_route and (call := speaker.route(turn, control)):
                return Reply("", tool_calls=(call,))
            # Tools are offered even where no call is wanted, since the server has that prompt
            # cached. A small model is confused by them, and answers from memory when it should not.
            small, question = speaker.model.is_small, turn[0].content
            must_search = small and may_call and len(turn) == 1 and intent.needs_a_search(question)
            offer = may_call if small and len(turn) == 1 else self.tools_enabled
            self._is_cold |= offer != self.tools_enabled
            reply = speaker.speak(turn, control, offer, stream and not must_search)
            if must_search and not intent.keep_the_question(reply.tool_calls, question):
                return Reply("", tool_calls=(intent.plain_search(question),))
            if reply.tool_calls and not may_call and not speaker.shown:
                reply = speaker.speak(turn, control, False, stream)
            return reply if may_call else Reply(reply.content, cut_short=reply.cut_short)
        except ModelError as error:
            if not tools.has_searched:
                raise
            self.parts.warn(f"{error} The sources are quoted instead.")
            return Reply("")
        except Cancelled:
            if speaker.shown:
                turn.append(Message("assistant", speaker.shown))
            raise

    def _run(self, reply: Reply, turn: list[Message], tools: ToolExecutor, room: int) -> None:
        """Run a reply's calls. They join the turn only together with their results."""
        calls = reply.tool_calls[:MAX_CALLS_A_ROUND]
        budget = max(room - turn[0].tokens, 0) * 3 // 4 // len(calls)
        results = [_result(call, tools.execute(call, budget), tools) for call in calls]
        turn += [Message("assistant", reply.content, reply.thinking, calls), *results]

    def _search_plainly(self, turn: list[Message], tools: ToolExecutor) -> None:
        self._run(Reply("", tool_calls=(intent.plain_search(turn[0].content),)), turn, tools, 1000)
        if not tools.has_searched:
            raise UsageError(turn[-1].content)
        tools.answer("")

    def _speaker(self, model: ChatModel) -> Speaker:
        history, events, temperature = (
            self.state.history,
            self.parts.events,
            self.parts.config.temperature,
        )
        return Speaker(model, history, events, temperature, self.thinking, bool(self.state.report))


def _result(call: ToolCall, text: str, tools: ToolExecutor) -> Message:
    return Message("tool", text, tool_name=call.name, origin=tools.origin)
