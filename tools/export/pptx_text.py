"""A slide's paragraphs, and how to part them where a box is full."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from tools.export.office_measure import spans_of
from tools.export.tree import Inline, Line, Run
from tools.export.wrapping import Span


@dataclass(frozen=True)
class Text:
    """A paragraph, in points. A `heading` is never the last thing in a box."""

    line: Line
    size: float
    before: float = 12
    muted: bool = False
    bullet: bool = False
    heading: bool = False
    indent: float = 0
    hangs: bool = False

    @property
    def leading(self) -> float:
        """From one line to the next. It is fixed, whatever font stands in for the deck's."""
        return round(1.25 * self.size)

    def spans(self, width: float) -> list[Span]:
        """The lines that the paragraph takes in a box."""
        return spans_of(self.line, width - self.indent, self.size)

    def lines(self, width: float) -> int:
        """The most lines that it may take. LibreOffice gives a long link lines of its own."""
        plain = len(self.spans(width))
        pieces = (tuple(piece) for _, piece in groupby(self.line, _is_long_link))
        apart = sum(len(replace(self, line=piece).spans(width)) for piece in pieces)
        return max(plain, apart) if plain > 1 else plain


def _is_long_link(inline: Inline) -> bool:
    return isinstance(inline, Run) and bool(inline.url) and len(inline.text) > 20


def height_of(texts: Sequence[Text], width: float) -> float:
    """The room that paragraphs take in a box."""
    gaps = sum(text.before for text in texts[1:])
    return gaps + sum(text.lines(width) * text.leading for text in texts)


def take(texts: Sequence[Text], width: float, height: float) -> tuple[list[Text], list[Text]]:
    """What fits into a box, and the rest. Only a long paragraph is parted."""
    taken: list[Text] = []
    for place, text in enumerate(texts):
        height -= text.before if taken else 0
        spans, room = text.spans(width), int(height // text.leading)
        lines = text.lines(width)
        if lines <= room:
            taken.append(text)
            height -= lines * text.leading
            continue
        room -= lines - len(spans)
        rest = list(texts[place:])
        is_first = all(each.heading for each in taken)
        if (is_first and (room > 0 or not taken)) or (room >= 3 and len(spans) > 6):
            cut = spans[max(min(room, len(spans) - 2), 1) - 1][1]
            taken.append(replace(text, line=_sliced(text.line, 0, cut)))
            tail = _sliced(text.line, cut, spans[-1][1])
            rest[:1] = [replace(text, line=tail, bullet=False, hangs=False)] if tail else []
        while len(taken) > 1 and taken[-1].heading:
            rest.insert(0, taken.pop())
        return taken, rest
    return taken, []


def fitted(texts: Sequence[Text], width: float, height: float, least: float) -> list[Text]:
    """The paragraphs in the largest type that fits into a box, but none smaller than `least`."""
    while height_of(texts, width) > height and any(text.size > least for text in texts):
        texts = [replace(t, size=t.size - 1) if t.size > least else t for t in texts]
    return list(texts)


def _sliced(line: Line, start: int, end: int) -> Line:
    """A stretch of a line's characters, in their styles."""
    parts = []
    for inline in line:
        if text := inline.text[max(start, 0) : max(end, 0)]:
            parts.append(replace(inline, text=text))
        start, end = start - len(inline.text), end - len(inline.text)
    return tuple(parts)
