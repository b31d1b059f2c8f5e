"""Ollama's JSON: a chat request, the lines of its reply, and what it shows of a model."""

import re
from typing import Any

from pydantic import BaseModel, NonNegativeInt, ValidationError

from tools.models.messages import BrokenReply, Chunk, Message, Request, ToolCall, UnreadableCall
from utils.errors import ModelError, PromptTooLong
from utils.text import shorten

KEEP_ALIVE = "30m"


class Shown(BaseModel):
    """The reply of /api/show."""

    capabilities: list[str] | None = None
    model_info: dict[str, Any] | None = None
    parameters: str | None = None
    remote_host: str | None = None

    def can(self, ability: str) -> bool:
        """Whether the model has an ability. Old servers name none."""
        return ability in (self.capabilities or ["completion"])

    @property
    def trained_window(self) -> int | None:
        """The longest window that the model can have."""
        return self._count(".context_length")

    @property
    def billions(self) -> float | None:
        """The model's size."""
        count = self._count("general.parameter_count")
        return count / 1e9 if count else None

    def _count(self, ending: str) -> int | None:
        found = (v for k, v in (self.model_info or {}).items() if k.endswith(ending))
        return next((value for value in found if isinstance(value, int) and value > 0), None)


class _Call(BaseModel):
    function: dict[str, Any] | None = None


class _Said(BaseModel):
    content: str | None = None
    thinking: str | None = None
    tool_calls: list[_Call] | None = None


class _Line(BaseModel):
    message: _Said | None = None
    done: bool | None = None
    done_reason: str | None = None
    prompt_eval_count: NonNegativeInt | None = None
    eval_count: NonNegativeInt | None = None
    eval_duration: NonNegativeInt | None = None


def failure(reason: str, model: str, kind: type[ModelError] = ModelError) -> ModelError:
    """The error for a reason that the server gave."""
    if re.search(r"(exceeds|longer than).*context", reason[:1000]):
        return PromptTooLong(f"The prompt does not fit the window of {model}.")
    if re.search(r"pars.*tool.?call|tool.?call.*pars", reason[:1000]):
        kind = UnreadableCall
    return kind(f"Ollama could not run {model}: {shorten(reason, 300)}")


def chat_body(request: Request) -> dict[str, Any]:
    """What to send to /api/chat."""
    optional = {"think": request.think, "tools": request.tools or None, "format": request.schema}
    return {
        "model": request.model,
        "messages": [_message(message) for message in request.messages],
        "stream": True,
        # Left on, these two make the server drop the start of a long prompt without a word.
        "truncate": False,
        "shift": False,
        "keep_alive": KEEP_ALIVE,
        "options": {
            "num_ctx": request.window,
            "num_predict": request.max_tokens,
            "temperature": request.temperature,
        },
        **{key: value for key, value in optional.items() if value is not None},
    }


def _message(message: Message) -> dict[str, Any]:
    optional = {
        "thinking": message.thinking,
        "tool_name": message.tool_name,
        "tool_calls": [{"function": call.function} for call in message.tool_calls],
    }
    fields = {key: value for key, value in optional.items() if value}
    return {"role": message.role, "content": message.content, **fields}


def read_chunk(value: object, model: str) -> Chunk:
    """One line of a streamed reply. Raises ModelError if it is an error or has another shape."""
    if isinstance(value, dict) and "error" in value:
        raise failure(str(value["error"]), model, BrokenReply)
    try:
        line = _Line.model_validate(value)
    except ValidationError as error:
        raise BrokenReply(f"A piece of the reply of {model} was malformed.") from error
    said = line.message or _Said()
    functions = [call.function or {} for call in said.tool_calls or []]
    return Chunk(
        content=said.content or "",
        thinking=said.thinking or "",
        tool_calls=tuple(ToolCall.read(f.get("name"), f.get("arguments")) for f in functions),
        done_reason=(line.done_reason or "stop") if line.done else None,
        prompt_tokens=line.prompt_eval_count or 0,
        output_tokens=line.eval_count or 0,
        output_seconds=(line.eval_duration or 0) / 1e9,
    )
