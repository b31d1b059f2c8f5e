"""A paper abbreviates what a draft says in full. The checker has to see the same words in both."""

import re
from collections.abc import Sequence
from dataclasses import replace

from tools.evidence.checker.check import Support
from tools.records.source import Passage
from utils.sentences import sentence_spans
from utils.words import coverage

_DEFINED = re.compile(r" \(((?=\w*[A-Z]\w*[A-Z])[A-Za-z]{2,7}?)s?\)")


def spelled_out(passages: Sequence[Passage], sentence: str) -> dict[Passage, Passage]:
    """Each passage with the long forms that a sentence has words of, leading to the original."""
    forms: dict[tuple[str, str], str] = {}
    for passage in passages:
        for found in _DEFINED.finditer(passage.text):
            long = _long_form(found[1], passage.text[max(found.start() - 120, 0) : found.start()])
            if found[1] not in sentence and coverage(long, sentence) >= 0.3:
                forms.setdefault((passage.url, found[1]), long)
    result = {}
    for passage in passages:
        text = passage.text
        for (url, short), long in forms.items():
            if url == passage.url:
                text = re.sub(rf"\b{short}s?\b", long, re.sub(rf" \({short}s?\)", "", text))
        same = len(sentence_spans(text)) == len(sentence_spans(passage.text))
        result[replace(passage, text=text) if same else passage] = passage
    return result


def as_written(support: Support, original: Passage) -> Support:
    """The same sentences in the passage that was spelled out."""
    start = support.passage.text.index(support.quote)
    pairs = zip(sentence_spans(support.passage.text), sentence_spans(original.text), strict=True)
    held = [old for (at, _), old in pairs if start <= at < start + len(support.quote)]
    return replace(support, passage=original, quote=original.text[held[0][0] : held[-1][1]])


def _long_form(short: str, before: str) -> str:
    """The fewest last words that begin with its first letter, and have the others in order."""
    letters = re.compile(".*".join(short), re.IGNORECASE)
    words = re.split(r"[^\w'’ -]", before)[-1].split()
    tails = (" ".join(words[-count:]) for count in range(1, len(short) + 3))
    return next(filter(letters.match, tails), "")
