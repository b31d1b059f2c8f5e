"""The time that a quotation speaks of, and how the reader is told."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from itertools import permutations, product

from tools.evidence.library import Library
from tools.evidence.notes import Note
from tools.evidence.rank import Ranked
from tools.evidence.time_words import speaks_of_its_day, years_in
from tools.records import report as tree
from tools.records.brief import Brief
from tools.records.claim import Claim
from tools.records.source import Source
from tools.research.extract.by_words import is_open_ended
from utils.language import detect_language
from utils.urls import VERSION_FOLDER
from utils.words import overlap, words

_PRESENT = re.compile(r"(?i) (?:is|are|has|have)\b|how many")
_PAST = re.compile(r"(?i)\b(?:did|was|were|had)\b")
_SAME_PLACE = 0.5  # The share of words that a passage has in common with its like in a version.


def may_change(brief: Brief) -> bool:
    """Whether an answer can go out of date: time matters, or a fact is asked in the present."""
    question = brief.main.text
    # The tense of another language is not known, and a needless date does no harm.
    is_present = _PRESENT.search(question) or detect_language(question) != "en"
    is_present = is_present and not (_PAST.search(question) or years_in(question))
    return brief.timely or bool(is_present and not is_open_ended(question))


def as_of(claim: Claim, library: Library, answering: Brief | None = None) -> list[tree.Span]:
    """The date to put before a quotation that would otherwise pass for today's."""
    if not (claim.quoted and claim.citations):
        return []
    source = library.sources[claim.citations[0].source - 1]
    when = source.year if source.year != date.today().year else source.date or source.year
    if not (speaks_of_its_day(claim.text) or (when and _ages(claim.text, answering))):
        return []
    opening = "As of " if detect_language(claim.text) == "en" else ""
    return [tree.Text(text=f"{opening}{when}:" if when else "Undated:", style="italic")]


def newness(notes: Sequence[Note], library: Library) -> dict[Note, float]:
    """From 0 for the oldest of these notes to 1 for the newest. An undated one lies between."""
    times = {note: _time_of(note, library.source(note.passage.url)) for note in notes}
    known = sorted(set(filter(None, times.values())))
    places = {time: place / (len(known) - 1) for place, time in enumerate(known) if len(known) > 1}
    return {note: places.get(time, 0.5) for note, time in times.items()}


def without_old_versions(passages: Sequence[Ranked], question: str) -> list[Ranked]:
    """Of a page that was read in several versions, only the one asked about, or else the newest."""
    versions: defaultdict[tuple[str, str], dict[str, tuple[int, ...]]] = defaultdict(dict)
    asked = words(question)
    for passage in (ranked.passage for ranked in passages):
        if found := VERSION_FOLDER.search(passage.url):
            page = (VERSION_FOLDER.sub("", passage.url, 1), re.sub(r"[\d.]", "", passage.title))
            versions[page][passage.url] = (found[1] in asked, *map(int, found[1].split(".")))

    def is_alike(one: str, other: str) -> bool:
        """Numbered bulletins and chapters have such addresses too, but each its own text."""
        texts = ([r.passage.text for r in passages if r.passage.url == u] for u in (one, other))
        return any(overlap(*pair) >= _SAME_PLACE for pair in product(*texts))

    old = {
        url
        for copies in versions.values()
        for (url, rank), (other, higher) in permutations(copies.items(), 2)
        if not rank[0] and rank < higher and is_alike(url, other)
    }
    return [ranked for ranked in passages if ranked.passage.url not in old]


def _ages(text: str, brief: Brief | None) -> bool:
    """Whether an answer may have changed since, and does not itself say when it held."""
    if not (brief and may_change(brief)) or years_in(text) or _PAST.search(text):
        return False
    return brief.timely or brief.kind == "fact" or bool(re.search(r"\d", text))


def _time_of(note: Note, source: Source) -> str:
    """A year or a day. A sentence on an earlier year is that old, however new its page."""
    published = source.date or str(source.year or "")
    named = str(max(years_in(note.text), default=""))
    return min(
        filter(None, (named, published)), key=lambda time: (time[:4], -len(time)), default=""
    )
