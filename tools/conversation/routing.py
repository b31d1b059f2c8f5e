"""Have a model name its tool in JSON, where it would not or cannot call one by itself."""

from collections.abc import Mapping, Sequence
from typing import Literal

from pydantic import BaseModel, Field, create_model

from tools.conversation import intent
from tools.conversation.fallback import FORMAT_NAMES
from tools.conversation.state import is_digest
from tools.conversation.system_prompt import ROUTING_A_TABLE, routing_prompt
from tools.definitions import Tool
from tools.models.chat import ChatModel
from tools.models.messages import Message, Reply, ToolCall, prompt_size
from utils.control import Control
from utils.errors import ModelError, ModelUnreachable, PromptTooLong
from utils.words import words


class _AnExport(BaseModel):
    """Asked for by itself, since a small model passes over fields that it may leave out."""

    tool: Literal["export_report"]
    query: str
    style: str | None
    what: Literal["report", "answer"] | None
    file: str | None
    clean: bool | None = None  # If it has to answer, it says true whatever was asked.


class _ATable(BaseModel):
    rows: list[str]
    columns: list[str]
    about: str


def route(
    model: ChatModel,
    tools: Mapping[str, Tool],
    before: Sequence[Message],
    asked: Message,
    cap: int,
    control: Control,
) -> Reply | None:
    """The call for a message after the turn `before`. None if the model should just talk."""
    system = Message("system", routing_prompt(tools))
    messages = [system, _after(before, asked)]
    if prompt_size(messages) > model.room(cap):
        messages = [system, asked]
    choice = Field(json_schema_extra={"enum": [*tools, "none"]})
    shape = create_model("Route", tool=(str, choice), query=(str, ...))
    try:
        named = model.structured(messages, shape, control, max_tokens=cap).model_dump()
        if named["tool"] == "export_report":
            named = model.structured(messages, _AnExport, control, max_tokens=cap).model_dump()
        elif named["tool"] in ("make_table", "add_to_table"):
            messages[0] = Message("system", ROUTING_A_TABLE)
            grid = model.structured(messages, _ATable, control, max_tokens=cap)
            return Reply("", tool_calls=(ToolCall(named["tool"], grid.model_dump()),))
    except (ModelUnreachable, PromptTooLong):
        raise
    except ModelError:
        return None if intent.is_small_talk(asked.content) else Reply("")
    if not (tool := tools.get(named["tool"])):
        return None
    named[tool.subject] = named["query"] or asked.content
    if tool.subject == "format":  # A small model gives the whole request, or no format at all.
        given, typed = (
            [w for w in words(t) if w in FORMAT_NAMES] for t in (named["query"], asked.content)
        )
        named["format"] = " ".join(given or typed[:1]) or "md"
    arguments = {name: named[name] for name in tool.parameters if named.get(name) is not None}
    return Reply("", tool_calls=(ToolCall(tool.name, arguments),))


def _after(before: Sequence[Message], asked: Message) -> Message:
    """One message that says what "that" means. Given two, a small model answers the earlier."""
    if not before:
        return asked
    earlier, reply = f"Earlier, and dealt with: “{before[0].content}”", before[-1]
    # The reply's own words may be a page's, or private.
    if reply.cites or is_digest(reply.content):
        earlier += f" The user was shown {'a short answer' if reply.cites else 'the report'}."
    return Message("user", f"({earlier})\n\nThe user's last message: {asked.content}")
