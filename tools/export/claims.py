"""Tie the sentences of a parsed report to the log's claims.

A claim is written as its text and then an ending: its marks, or a note in italics. It is known by
its words, not by counting endings, since marks also stand where there is no claim.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tools.export.plain import clean
from tools.export.tree import Inline, Line, Mark, Run, text_of
from tools.records.claim import Citation, Claim
from tools.records.frame import Frame

# The report adds quotation marks to a claim's text, and drops the source's own footnote marks.
_NOT_COMPARED = re.compile(r"\[\d+(?:[,–-] ?\d+)*\]|[\s“”]")


class ClaimFinder:
    """Give it a report's lines in order. Each claim is found once."""

    def __init__(self, claims: Sequence[Claim], frame: Frame) -> None:
        self._claims = claims
        self._frame = frame
        self._waiting: defaultdict[str, deque[int]] = defaultdict(deque)
        for index, claim in enumerate(claims):
            self._waiting[_words(claim.text)].append(index)

    def tie(self, line: Line) -> Line:
        """The line with `claim` set from each sentence's first word to the end of its marks."""
        tied: list[Inline] = []
        position = 0
        while position < len(line):
            run = line[position]
            size = self._ending(line[position + 1 :]) if _is_plain(run) else 0
            waiting = self._waiting[_words(run.text)] if size else None
            if waiting and isinstance(run, Run):
                ending = line[position + 1 : position + 1 + size]
                tied += self._sentence(waiting.popleft(), run, ending)
                position += size
            else:
                tied.append(run)
            position += 1
        return tuple(tied)

    def _ending(self, rest: Line) -> int:
        """How many inlines at the start of `rest` close a sentence."""
        marks = next((n for n, each in enumerate(rest) if isinstance(each, Run)), len(rest))
        if marks or not rest or _is_plain(rest[0]):
            return marks
        if isinstance(rest[0], Run) and rest[0].rating == "unconfirmed":
            return 1
        if text_of(rest[:1]) == f"({self._frame.inference} ":
            return self._ending(rest[1:]) + 2
        return 0

    def _sentence(self, index: int, run: Run, ending: Line) -> Iterator[Inline]:
        text = run.text.lstrip()
        if text != run.text:
            yield Run(" ")
        yield replace(run, text=text, claim=index)
        citations = self._claims[index].citations
        for inline in ending:
            if isinstance(inline, Mark):
                own = (_cleaned(c) for c in citations if c.source == inline.source.n)
                yield replace(inline, citations=tuple(own), claim=index)
            else:
                yield replace(inline, claim=index)


def _cleaned(citation: Citation) -> Citation:
    texts = {"quote": clean(citation.quote), "context": clean(citation.context)}
    return citation.model_copy(update=texts)


def same_words(one: str, other: str) -> bool:
    """Whether two texts differ only in spacing, quotation marks and footnote marks."""
    return _words(one) == _words(other)


def _is_plain(inline: Inline) -> bool:
    return inline == Run(inline.text)


def _words(text: str) -> str:
    return _NOT_COMPARED.sub("", " ".join(clean(text).split()))
