"""Which words of a quote to highlight."""

import re

from utils.words import CJK, STOP_WORDS, terms

_WORD = re.compile(rf"(?=([{CJK}]{{2}}))|(\d+(?:[.,]\d+)+|[^\W_{CJK}]+)")


def supporting_spans(quote: str, sentence: str) -> list[tuple[int, int]]:
    """Where the quote has the sentence's words. Only filler between two of them joins them."""
    wanted = set(terms(sentence))
    spans: list[tuple[int, int]] = []
    for match in _WORD.finditer(quote):
        start, end = match.span(match.lastindex or 0)
        if not wanted.intersection(terms(quote[start:end])):
            continue
        if spans and _is_filler(quote[spans[-1][1] : start], sentence):
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _is_filler(between: str, sentence: str) -> bool:
    """Small words count only if the sentence has them too, or a "not" would look like support."""
    shared = STOP_WORDS.intersection(sentence.casefold().split())
    return all(word in shared for word in between.casefold().replace("-", " ").split())
