"""A chat model with one steady window, a cap on every call, and replies that are checked."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from tools.models.messages import (
    BrokenReply,
    Message,
    Reply,
    Request,
    Schema,
    Server,
    ToolCall,
    ToolsRefused,
    prompt_size,
)
from tools.models.privacy import Mode, admit, allows
from tools.models.reply_text import ThinkSplitter, is_looping, json_values
from tools.records.log import Spending
from tools.records.source import Origin
from utils.control import Control
from utils.errors import ModelError, PromptTooLong

Shape = TypeVar("Shape", bound=BaseModel)
Listener = Callable[[str, str], None]

# Thinking counts against the output cap, so a call that thinks gets this much more.
THINKING_ALLOWANCE = 4096
# Below this size a model retells one note well, but blends several and invents when it explains.
SMALL_MODEL_BILLIONS = 3
# No text averages this many characters a token, so a longer reply has ignored its cap.
_LONGEST_TOKENS = 8


@dataclass
class ChatModel:
    """`speed` is the output tokens a second of the latest replies, once there are any."""

    server: Server
    name: str
    window: int
    can_think: bool = False
    can_call_tools: bool = False
    billions: float | None = None
    speed: float | None = None
    is_hosted: bool = False
    privacy_mode: Mode = "local_only"
    spent: Spending = field(default_factory=Spending)
    _always_thinks: bool = False
    _thinks_untagged: bool = False

    @property
    def is_small(self) -> bool:
        """Whether the model has to be kept close to its notes and its tools."""
        return self.billions is not None and self.billions < SMALL_MODEL_BILLIONS

    def may_see(self, origin: Origin) -> bool:
        """Whether the gate would let text of this origin through, for choosing among models."""
        return allows(self.is_hosted, self.privacy_mode, origin)

    def room(self, max_tokens: int, think: bool = False) -> int:
        """How large a prompt may be, given the size of the reply."""
        return self.window - max_tokens - self._allowance(think)

    def chat(
        self,
        messages: Sequence[Message],
        control: Control,
        *,
        max_tokens: int,
        temperature: float = 0.0,
        think: bool = False,
        tools: Sequence[Schema] = (),
        schema: Schema | None = None,
        listener: Listener | None = None,
    ) -> Reply:
        """One reply. `listener` hears its text and thinking as they come.

        Every prompt passes here, so this is where the privacy mode is enforced.
        """
        admit(self.name, "it is hosted" if self.is_hosted else "", self.privacy_mode, messages)
        size = prompt_size(messages, tools)
        if size + max_tokens > self.window:
            raise PromptTooLong(
                f"The prompt (about {size:,} tokens) leaves no room for a reply in the window of "
                f"{self.name} ({self.window:,} tokens). Shorten it, or raise num_ctx."
            )
        request = Request(
            model=self.name,
            messages=messages,
            window=self.window,
            max_tokens=min(max_tokens + self._allowance(think), self.window - size),
            temperature=temperature,
            think=think if self.can_think else None,
            tools=tools,
            schema=schema,
        )
        try:
            reply = self._gather(request, control, listener)
        except ToolsRefused:
            self.can_call_tools = False
            raise
        if reply.thinking and not request.think:
            self._always_thinks = True
        return reply

    def write(
        self,
        messages: Sequence[Message],
        control: Control,
        *,
        max_tokens: int,
        listener: Listener | None = None,
    ) -> Reply:
        """Text for a mechanical job. An empty reply is a failure, and is asked for once more."""
        for reply in self._two_tries(messages, control, max_tokens, listener=listener):
            if reply.content:
                return reply
        raise ModelError(f"{self.name} gave an empty reply twice.")

    def structured(
        self,
        messages: Sequence[Message],
        shape: type[Shape],
        control: Control,
        *,
        max_tokens: int,
        tools: Sequence[Schema] = (),
    ) -> Shape:
        """A reply of the given shape. Some servers ignore the schema, so it is checked here."""
        schema = shape.model_json_schema()
        for reply in self._two_tries(messages, control, max_tokens, schema, tools):
            for value in json_values(reply.content or reply.thinking):
                try:
                    return shape.model_validate(value)
                except ValidationError:
                    continue
        fault = "was cut short" if reply.cut_short else "was not the JSON asked for"
        raise ModelError(f"The reply of {self.name} {fault}, twice.")

    def _two_tries(
        self,
        messages: Sequence[Message],
        control: Control,
        cap: int,
        schema: Schema | None = None,
        tools: Sequence[Schema] = (),
        listener: Listener | None = None,
    ) -> Iterator[Reply]:
        """The second is warmer, or it would be the first again."""
        ask = partial(
            self.chat,
            messages,
            control,
            max_tokens=cap,
            schema=schema,
            tools=tools,
            listener=listener,
        )
        with suppress(BrokenReply):
            yield ask(temperature=0.0)
        yield ask(temperature=0.5)

    def _allowance(self, think: bool) -> int:
        thinks = (think and self.can_think) or self._always_thinks
        return min(THINKING_ALLOWANCE, self.window // 4) if thinks else 0

    def _gather(self, request: Request, control: Control, listener: Listener | None) -> Reply:
        text = ThinkSplitter(wary=self._thinks_untagged and not request.think)
        calls: list[ToolCall] = []
        self.spent.model_calls += 1
        with control.child() as streaming:
            for count, chunk in enumerate(self.server.stream(request, streaming), 1):
                content, leaked = text.feed(chunk.content, last=chunk.done_reason is not None)
                text.thinking += chunk.thinking
                calls += chunk.tool_calls
                if listener and (content or leaked or chunk.thinking):
                    listener(content, chunk.thinking + leaked)
                if chunk.done_reason is not None:
                    self.spent.prompt_tokens += chunk.prompt_tokens
                    self.spent.output_tokens += chunk.output_tokens
                    if chunk.output_seconds and chunk.output_tokens >= 10:
                        self.speed = chunk.output_tokens / chunk.output_seconds
                    self._always_thinks |= chunk.has_thought and not request.think
                    cut_short = chunk.done_reason == "length"
                    break
                is_endless = len(text.content) + len(text.thinking) > _LONGEST_TOKENS * self.window
                if is_endless or is_looping(text.content) or is_looping(text.thinking):
                    self.spent.output_tokens += count
                    cut_short = True
                    break
            else:
                raise BrokenReply(f"The reply of {self.name} broke off before its end.")
        self._thinks_untagged |= text.closed_unopened
        return Reply(text.content.strip(), text.thinking.strip(), tuple(calls), cut_short)
