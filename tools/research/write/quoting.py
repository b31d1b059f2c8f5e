"""A source's own words: find those that a model points to, and mark those that it copied."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from tools.evidence.checker.check import Support
from tools.evidence.notes import as_prose, sentences_in
from tools.records.source import Passage
from utils.sentences import sentence_spans
from utils.words import STOP_WORDS, plain_forms

_QUOTED_RUN = 20  # So many words in a row are a source's wording, and get quotation marks.
_SHORTEST_QUOTE = 12  # letters


def quote_in(quote: str, passages: Sequence[Passage]) -> Support | None:
    """The whole sentences that hold a quote, whatever its spacing and punctuation."""
    pieces = re.findall(r"\w+", quote)
    if len("".join(pieces)) < _SHORTEST_QUOTE:
        return None
    pattern = re.compile(r"\W*".join(map(re.escape, pieces)), re.IGNORECASE)
    for passage in passages:
        if found := pattern.search(passage.text):
            spans = sentence_spans(passage.text)
            held = [(a, b) for a, b in spans if a < found.end() and found.start() < b]
            return Support(passage, passage.text[held[0][0] : held[-1][1]], 0.5)
    return None


def with_quotation_marks(
    text: str, supports: Sequence[Support]
) -> tuple[str, Sequence[Support], bool]:
    """A sentence with long copied runs marked, its supports, and whether all of it is a quote."""
    own, whole = text.split(), _bare(text)
    for support in supports:
        copies = [support.quote, *(note.text for note in sentences_in(support.passage))]
        if quote := next((copy for copy in copies if _bare(copy) == whole), None):
            others = (each for each in supports if each.passage.url != support.passage.url)
            return as_prose(quote), (replace(support, quote=quote), *others), True
        theirs = [word.rstrip(".,;:") for word in support.quote.split()]
        ours = [word.rstrip(".,;:") for word in own]
        run = SequenceMatcher(None, ours, theirs, autojunk=False).find_longest_match()
        if run.size >= _QUOTED_RUN and not re.search('[“”"]', text):
            return _marked(own, run.a, run.a + run.size), supports, False
    return text, supports, False


def _marked(words: list[str], start: int, end: int) -> str:
    while end > start + 1 and words[end - 1].lower() in STOP_WORDS:
        end -= 1
    copied = " ".join(words[start:end])
    inner = copied.rstrip(".,;:")
    return " ".join([*words[:start], f"“{inner}”{copied[len(inner) :]}", *words[end:]])


def _bare(text: str) -> str:
    return re.sub(r"\W", "", plain_forms(text)).casefold()
