"""Read a Markdown report as its reader meets it: sentences, sections, key points and answers."""

import re
from collections.abc import Sequence
from itertools import pairwise

from bench import text
from bench.systems import MARKER

HELD = 0.6
SHORT_FORM = re.compile(r"\b([A-Z]|Dr|Mrs?|Ms|St|Jr|Inc|Corp|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)\.(?= )")
NEGATION = re.compile(r"(?i)\b(no|not|never|cannot|neither)\b|n['’]t\b")
FILLER = {"a", "an", "and", "around", "at", "during", "in", "is", "of", "on", "the"}
NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve"
DIGITS = {name: str(n) for n, name in enumerate(NUMBERS.split())}


def sentences(report: str) -> list[str]:
    """Return the sentences before the references, without headings and citation marks."""
    prose = MARKER.sub("", re.sub(r"(?m)^\s*(#.*|[-*]\s|\d+[.)]\s)", "", _body(report)))
    return [s for s in text.sentences(SHORT_FORM.sub(r"\1", prose)) if text.words(s)]


def section_sources(report: str) -> list[set[int]]:
    """Return the sources that each `###` section cites."""
    return [
        {int(n) for group in MARKER.findall(part) for n in group.split(",")}
        for part in re.split(r"(?m)^(?=#{1,3} )", _body(report))
        if part.startswith("### ")
    ]


def missed_points(points: Sequence[str], written: Sequence[str]) -> list[str]:
    """Return the key points of whose content words no two neighbouring sentences hold 60%."""
    pairs = [a | b for a, b in pairwise([set(), *map(text.content_words, written)])]
    return [p for p in points if not any(_holds(pair, text.content_words(p)) for pair in pairs)]


def states(written: Sequence[str], answer: str, question: str) -> bool:
    """Say whether the sentences give a short answer to the question."""
    if is_yes_or_no(answer):
        return answer.lower() in {_verdict(sentence, question) for sentence in written}
    found = _terms(" ".join(written))
    wanted = [_terms(one) - _terms(question) or _terms(one) for one in answer.split(" or ")]
    return any(_holds(found, w) and all(t in found for t in w if t[0].isdigit()) for w in wanted)


def is_yes_or_no(answer: str) -> bool:
    """Say whether an answer is a bare yes or no, which a report seldom spells out."""
    return answer.lower() in ("yes", "no")


def _body(report: str) -> str:
    return re.sub(r"(?s)```.*?(```|$)", "", text.split_references(report)[0])


def _holds(found: set[str], wanted: set[str]) -> bool:
    return bool(wanted) and len(found & wanted) / len(wanted) >= HELD


def _terms(written: str) -> set[str]:
    """Return words and numbers in one spelling: `13,000` as 13000, `7th` and `seven` as 7."""
    plain = re.sub(r"(?<=\d)(,(?=\d{3})|(st|nd|rd|th)\b)", "", written.lower())
    terms = set(re.findall(r"\d+(?:\.\d+)?|[^\W\d_]+", plain)) - FILLER
    return {DIGITS.get(term, term) for term in terms}


def _verdict(sentence: str, question: str) -> str | None:
    """Return the yes or no that a sentence opens with, or gives by restating the question."""
    if opening := re.match(r"\W*(yes|no)\s*([^\w\s]|$)", sentence.lower()):
        return opening[1]
    asked = text.content_words(question)
    if "?" in sentence or 2 * len(asked & text.content_words(sentence)) < len(asked):
        return None
    return "no" if NEGATION.search(sentence) else "yes"
