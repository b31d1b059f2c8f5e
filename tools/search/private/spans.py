"""Places in a text that patterns have found."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tools.records.private import DetailKind

CAPITALISED = r"[A-ZÀ-ÞĀ-ɏ][\wÀ-ɏ'’.-]{0,30}"
_ONESELF = (
    r"\b(?:I|(?i:my|our|we|lives?|living|ich|mein\w*|unser\w*|wohn\w+|mis?|viv[oe]|je|mon|ma"
    r"|j'habite))\b|我|住"
)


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


def speaks_of_oneself(text: str) -> bool:
    """Whether a text is about its writer's own affairs, rather than the world's."""
    return bool(re.search(_ONESELF, text, re.ASCII))


def blotted(text: str, spans: Iterable[Span], blot: str = "\0") -> str:
    """The text with these places filled in, and every other character where it was."""
    characters = list(text)
    for start, end, _ in spans:
        characters[start:end] = blot * (end - start)
    return "".join(characters)
