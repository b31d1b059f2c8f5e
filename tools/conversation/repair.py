"""Recognise tool calls that a model wrote as text, or under a name that is slightly off."""

import ast
import difflib
import re
from collections.abc import Iterator
from contextlib import suppress

from tools.definitions import TOOLS
from tools.models.messages import ToolCall
from tools.models.reply_text import json_values

_CALL_OPENINGS = (
    "{",
    "[{",
    '["',
    "[]",
    "<tool",
    "<function",
    "[tool",
    "```json",
    "```tool",
    *TOOLS,
)


def may_be_a_call(start: str) -> bool:
    """Whether a reply that starts like this should be held back until it is whole."""
    text = "".join(start.split()).lower()
    return any(text.startswith(opening) or opening.startswith(text) for opening in _CALL_OPENINGS)


def calls_in_text(text: str) -> tuple[ToolCall, ...]:
    """Calls written as JSON or as `name(argument=value)`."""
    return (*_as_json(text), *_as_code(text))


def without_call_markup(text: str) -> str:
    """A reply without the remains of a call that could not be read."""
    return re.sub(r"(?s)<tool_call>.*?(?:</tool_call>|$)|^\[\]$", "", text).strip()


def known_name(name: str) -> str | None:
    """The tool that a name means, if it clearly means one."""
    plain = re.sub(r"[\s-]+", "_", name.rpartition(".")[2].strip().lower())
    return next(iter(difflib.get_close_matches(plain, TOOLS, 1, cutoff=0.88)), None)


def _as_json(text: str) -> Iterator[ToolCall]:
    for value in json_values(text):
        for item in value if isinstance(value, list) else [value]:
            if not isinstance(item, dict):
                continue
            inner = item["function"] if isinstance(item.get("function"), dict) else item
            name = inner.get("name") or inner.get("tool") or inner.get("function")
            arguments = next(
                (inner[k] for k in ("arguments", "parameters", "args") if k in inner), None
            )
            if isinstance(name, str) and (known_name(name) or "<tool_call>" in text):
                flat = {k: v for k, v in inner.items() if k not in ("name", "tool", "function")}
                yield ToolCall.read(name, flat if arguments is None else arguments)


def _as_code(text: str) -> Iterator[ToolCall]:
    for match in re.finditer(rf"^[`\s\[]*(({'|'.join(TOOLS)})\(.*\))[`\s\]]*$", text, re.MULTILINE):
        source = re.sub(r"=\s*(true|false)\b", lambda m: f"={m[1].title()}", match[1])
        with suppress(SyntaxError, ValueError):
            call = ast.parse(source, mode="eval").body
            if isinstance(call, ast.Call):
                arguments = {k.arg: ast.literal_eval(k.value) for k in call.keywords if k.arg}
                if call.args:
                    arguments[TOOLS[match[2]].subject] = ast.literal_eval(call.args[0])
                yield ToolCall(match[2], arguments)
