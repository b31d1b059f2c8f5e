"""Break text into lines as a word processor would, to know how much room it takes."""

import re
from collections.abc import Callable, Iterator

from utils.words import CJK

Span = tuple[int, int]

_CLOSING = "、。，．！？：；）》」』】”’"
# A line may end after a space or a CJK character, but closing punctuation never starts one.
_PIECE = re.compile(rf"(?:[{CJK}]|[^ {CJK}]+)[{_CLOSING}]* *| +")


def line_spans(text: str, width: float, measure: Callable[[int, int], float]) -> list[Span]:
    """Where each line of a paragraph starts and ends. `measure` gives the width of a span."""
    lines: list[Span] = []
    opened, used = 0, 0.0
    for start, end in _pieces(text, width, measure):
        if start > opened and used + measure(start, _inked(text, start, end)) > width:
            lines.append((opened, start))
            opened, used = start, 0.0
        used += measure(start, end)
    return [*lines, (opened, len(text))]


def _pieces(text: str, width: float, measure: Callable[[int, int], float]) -> Iterator[Span]:
    """Words. One that no line can hold comes in parts that each fill a line."""
    for word in _PIECE.finditer(text):
        start, end = word.span()
        inked = _inked(text, start, end)
        if measure(start, inked) > width:
            used = 0.0
            for place in range(start, inked):
                used += (step := measure(place, place + 1))
                if used > width and place > start:
                    yield start, place
                    start, used = place, step
        yield start, end


def _inked(text: str, start: int, end: int) -> int:
    """Where a word ends without its spaces, which may hang in the margin."""
    return start + len(text[start:end].rstrip(" "))
