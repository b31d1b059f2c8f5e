"""Make sense of a model's raw text: leaked think tags, loops, and JSON wrapped in prose."""

import json
import re
from collections.abc import Iterator
from typing import Any

_OPEN, _CLOSE = "<think>", "</think>"
_LOOP_TAIL = 120


class ThinkSplitter:
    """Parts a stream into answer and thinking when the server left the tags in the text."""

    def __init__(self) -> None:
        self.content = ""
        self.thinking = ""
        self._inside = False
        self._held = ""

    def feed(self, text: str, last: bool = False) -> tuple[str, str]:
        """The answer and the thinking that `text` adds. Half a tag is held back."""
        text, self._held = self._held + text, ""
        if not last:
            start = text.rfind("<")
            tail = text[start:]
            if start >= 0 and any(tag.startswith(tail) and tag != tail for tag in (_OPEN, _CLOSE)):
                text, self._held = text[:start], tail
        content = thinking = ""
        for piece in re.split(f"({_OPEN}|{_CLOSE})", text):
            if piece == _CLOSE and not self._inside:
                # The template opened the tag, so all that came before was thinking.
                thinking, self.content, content = self.content + content, "", ""
            if piece in (_OPEN, _CLOSE):
                self._inside = piece == _OPEN
            elif self._inside:
                thinking += piece
            else:
                content += piece if self.content or content else piece.lstrip()
        self.content += content
        self.thinking += thinking
        return content, thinking


def is_looping(text: str) -> bool:
    """Whether the end of a text has already come several times."""
    tail = text[-_LOOP_TAIL:]
    return len(text) > 5 * _LOOP_TAIL and text.count(tail) >= 5


def json_values(text: str) -> Iterator[Any]:
    """Every whole JSON object or array that stands in a text."""
    decoder = json.JSONDecoder(strict=False)
    position = 0
    for opening in re.finditer(r"[{\[]", text):
        if opening.start() >= position:
            try:
                value, position = decoder.raw_decode(text, opening.start())
            except (json.JSONDecodeError, RecursionError):
                continue
            yield value
