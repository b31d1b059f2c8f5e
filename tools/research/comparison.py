"""The table of a comparison: for each side, one short note on the same matter."""

import re
from collections.abc import Sequence

from tools.evidence.headings import entry_of
from tools.evidence.notes import Note, notes_in
from tools.records.source import Passage
from tools.research.inquiry import Inquiry
from tools.research.outline import Theme
from tools.research.passages import Scored
from tools.research.selection import Pick, candidates
from utils.words import coverage

_LONGEST_CELL = 45  # words
# The matters on which any two things can be compared, and the wording that marks each.
_MATTERS = {
    "What it offers": r"^(?:\S+ ){1,7}(?:is an?|provides?|offers?|supports?|implements?|lets)\b",
    "How it works": r"\b(?:works? by|by (?:using|\w+ing)|stores?|is stored|are stored|consists? of"
    r"|represents?|implemented (?:as|with|by)|acts? (?:by|on))\b",
    "Strengths and uses": r"\b(?:useful|appropriate|suit(?:s|ed|able)|ideal|advantages?|benefits?"
    r"|recommended|advised|allows?|faster|cheaper|efficient(?:ly)?|effective|improve[sd]?)\b",
    "Limits": r"\b(?:cannot|can only|only one|not support\w*|limit(?:s|ed|ations?)|slower"
    r"|disadvantages?|drawbacks?|lacks?|no support|risks?|adverse|side effects?)\b",
}


def comparison_rows(
    inquiry: Inquiry, passages: Sequence[Scored], taken: Sequence[Note]
) -> list[Theme]:
    """The rows for which every side has something to say that is not `taken`."""
    topic = inquiry.topic
    if not topic.sides:
        return []
    main = [s for s in passages if s.query in topic.parts and not entry_of(s.passage)]

    def fitting(passage: Passage) -> list[Note]:
        notes = (note for note in notes_in(passage) if len(note.text.split()) <= _LONGEST_CELL)
        return [n for n in notes if any(re.search(cue, n.text) for cue in _MATTERS.values())]

    picks = candidates(inquiry, main, fitting)
    used = list(taken)
    rows = []
    for matter, cue in _MATTERS.items():
        free = [
            pick
            for pick in picks
            if re.search(cue, pick.note.text) and not any(map(pick.note.overlaps, used))
        ]
        cells = [cell for part in topic.parts if (cell := _cell(part, free, picks))]
        if len(cells) == len(topic.parts):
            rows.append(Theme(matter, tuple(cells)))
            used += [cell.note for cell in cells]
    return rows


def _cell(part: str, free: Sequence[Pick], picks: Sequence[Pick]) -> Pick | None:
    """The best note for a side, if it is about that side itself and not about a detail."""
    best = max((pick.score for pick in picks if pick.query == part), default=0.0)
    own = (pick for pick in free if pick.query == part and pick.score >= 0.75 * best)
    return next((pick for pick in own if coverage(part, pick.note.text[:60]) > 0), None)
