"""Places in a text that patterns have found."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tools.records.private import DetailKind


class Span(NamedTuple):
    """Where a private detail stands."""

    start: int
    end: int
    kind: DetailKind


def matches(pattern: str, text: str, kind: DetailKind) -> Iterator[Span]:
    """Each match, or its last group if it has one, without the sentence's own marks.

    Word boundaries are those of ASCII, since Chinese has no space before a number.
    """
    for match in re.finditer(pattern, text, re.ASCII):
        start, found = match.start(match.lastindex or 0), match[match.lastindex or 0]
        if found := found.rstrip(" .,;:?)]>\"'`" + "!" * (kind != "secret")):
            yield Span(start, start + len(found), kind)


def blotted(text: str, spans: Iterable[Span], blot: str = "\0") -> str:
    """The text with these places filled in, and every other character where it was."""
    characters = list(text)
    for start, end, _ in spans:
        characters[start:end] = blot * (end - start)
    return "".join(characters)
