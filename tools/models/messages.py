"""What goes to a chat model and what comes back, whichever server runs it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, TypeVar

from pydantic import BaseModel, ValidationError

from tools.models.reply_text import json_values
from tools.records.shown import Shown
from tools.records.source import Origin
from utils.context import MESSAGE_OVERHEAD, estimate_tokens
from utils.control import Control
from utils.errors import ModelError

Schema = Mapping[str, Any]
Shape = TypeVar("Shape", bound=BaseModel)


class BrokenReply(ModelError):
    """The server works, but this reply did not reach its end. Asking again may help."""


class UnreadableCall(BrokenReply):
    """The server could not parse the tool call that the model wrote."""


class ToolsRefused(ModelError):
    """The server turns out to take no tools for this model. Asking without them may help."""


@dataclass(frozen=True)
class ToolCall:
    """A tool by name, with arguments that nobody has checked yet.

    Some servers give an `id`, and a `signature` that they want back with the call's result.
    """

    name: str
    arguments: dict[str, Any] = field(default_factory=dict)
    id: str = field(default="", compare=False)
    signature: dict[str, Any] | None = field(default=None, compare=False)

    @classmethod
    def read(cls, name: object, arguments: object, id: str = "") -> "ToolCall":
        """A call from whatever a model sent. Arguments may come as an object or as its JSON."""
        if isinstance(arguments, str):
            arguments = next(json_values(arguments), None)
        return cls(str(name or ""), arguments if isinstance(arguments, dict) else {}, id)

    @property
    def function(self) -> dict[str, Any]:
        """The call as a model writes it."""
        return {"name": self.name, "arguments": self.arguments}


@dataclass(frozen=True)
class Message:
    """One message of a conversation. A short answer `cites` the addresses that it rests on.

    A turn's last message has what the user was `shown`, which never goes to a model.
    """

    role: Literal["system", "user", "assistant", "tool"]
    content: str
    thinking: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    tool_name: str = ""
    origin: Origin = "public"
    cites: tuple[str, ...] | None = None
    shown: Shown | None = None

    @property
    def as_result(self) -> str:
        """A tool's message in words that can stand as the user's."""
        return f"Result of {self.tool_name}:\n{self.content}"

    @property
    def tokens(self) -> int:
        """An upper estimate of this message's size."""
        calls = "".join(json.dumps(call.function, ensure_ascii=False) for call in self.tool_calls)
        return estimate_tokens(self.content + self.thinking + calls) + MESSAGE_OVERHEAD


@dataclass(frozen=True)
class Request:
    """One call of a model. `think` may be a level, and is None for a model that cannot."""

    model: str
    messages: Sequence[Message]
    window: int
    max_tokens: int
    temperature: float
    think: bool | str | None = None
    tools: Sequence[Schema] = ()
    schema: Schema | None = None


@dataclass(frozen=True)
class Chunk:
    """A piece of a streamed reply. The last one has a `done_reason` and the counts.

    `has_thought` tells of thinking that the server counted, whether or not it was shown.
    """

    content: str = ""
    thinking: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    done_reason: str | None = None
    prompt_tokens: int = 0
    output_tokens: int = 0
    output_seconds: float = 0.0
    has_thought: bool = False


@dataclass(frozen=True)
class Reply:
    """A whole reply. `cut_short` means that it ran into its cap or began to repeat itself."""

    content: str
    thinking: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    cut_short: bool = False

    def shaped(self, shape: type[Shape]) -> Shape | None:
        """The JSON of this shape that the reply holds. A draft amid its thinking does not count."""
        text = self.content or self.thinking  # Some servers take all of it for thinking.
        if text.startswith("{") or (self.content and not self.cut_short):
            for value in json_values(text):
                with suppress(ValidationError):
                    return shape.model_validate(value)
        return None


class Server(Protocol):
    """Anything that can run a chat model."""

    def stream(self, request: Request, control: Control) -> Iterator[Chunk]:
        """The reply as it is written. Raises ModelError or Cancelled."""

    def gpu_share(self, model: str, window: int) -> float | None:
        """How much of a model is on the GPU. None unless it is known to be loaded in this way."""


def prompt_size(messages: Sequence[Message], tools: Sequence[Schema] = ()) -> int:
    """An upper estimate of a prompt's tokens, with what a template says about tools."""
    # JSON punctuation merges into fewer tokens than the estimate for plain text allows.
    about_tools = len(json.dumps(list(tools))) // 3 + 100 if tools else 0
    return sum(message.tokens for message in messages) + about_tools + 4 * MESSAGE_OVERHEAD
