"""Set one member in a JSON text that people edit, leaving its comments and layout as they are."""

import json
import re
from collections.abc import Iterator, Sequence

_TOKEN = re.compile(
    r"(?P<comment>(?:#|//)[^\n]*|/\*[\s\S]*?\*/)"
    r'|"(?:[^"\\\n]|\\.)*"|[{}\[\]:,]|[^\s{}\[\]:,"#/]+'
)
_INDENT = "  "


def has_member(text: str, name: str) -> bool:
    """Whether the outermost object has a member of this name."""
    opening = next(_tokens(text, 0), None)
    return opening is not None and name in _members(text, opening.start())


def with_member(text: str, names: Sequence[str], value: str) -> str:
    """The text with the JSON `value` at a path of names. It must hold an object, or nothing."""
    opening = next(_tokens(text, 0), None)
    if opening is None:
        return with_member(f"{text}\n{{}}\n".lstrip(), names, value)
    return _set(text, opening.start(), names, value, 1)


def _set(text: str, opening: int, names: Sequence[str], value: str, depth: int) -> str:
    members, name = _members(text, opening), names[0]
    if name not in members:
        after = "," if members else "\n" + _INDENT * (depth - 1)
        entry = f"\n{_INDENT * depth}{json.dumps(name)}: null{after}"
        return _set(text[: opening + 1] + entry + text[opening + 1 :], opening, names, value, depth)
    start, end = members[name]
    if len(names) == 1:
        return text[:start] + value + text[end:]
    if text[start] != "{":
        text = text[:start] + "{}" + text[end:]
    return _set(text, start, names[1:], value, depth + 1)


def _members(text: str, opening: int) -> dict[str, tuple[int, int]]:
    """Where each value of the object at `opening` lies. Of a repeated name, the last."""
    members = {}
    tokens = _tokens(text, opening + 1)
    for name in tokens:
        if name[0] == "}":
            break
        if name[0] == ",":
            continue
        next(tokens)  # The colon.
        first = last = next(tokens)
        depth = int(first[0] in ("{", "["))
        while depth:
            last = next(tokens)
            depth += (last[0] in ("{", "[")) - (last[0] in ("}", "]"))
        members[json.loads(name[0])] = (first.start(), last.end())
    return members


def _tokens(text: str, start: int) -> Iterator[re.Match[str]]:
    return (token for token in _TOKEN.finditer(text, start) if not token["comment"])
