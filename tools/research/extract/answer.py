"""The sentences that answer a question: the most direct, the newest, and what publishers share."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

from tools.evidence.library import Library
from tools.evidence.notes import Note, leans_back, notes_in
from tools.evidence.quality import is_dated
from tools.evidence.rank import Ranked
from tools.evidence.time_words import years_in
from tools.records.brief import Brief
from tools.research.bank import Bank
from tools.research.extract.by_words import is_open_ended
from tools.research.extract.choice import Pick, candidates
from tools.research.extract.dating import may_change, newness
from utils.sentences import split_sentences
from utils.words import terms

_ASKS_FOR_A_NUMBER = re.compile(r"(?i)\bhow (?:many|much|old|long|far|tall|big|large)\b")
_ASKS_FOR_A_TIME = re.compile(r"(?i)^when\b|\bwh(?:at|ich) (?:year|date|day)\b")
_SPELLED = "zero one two three four five six seven eight nine ten eleven twelve"
_DIGITS = {word: str(number) for number, word in enumerate(_SPELLED.split())}
_STEEPNESS = 4  # One direct answer outvotes several sentences that are only on the subject.


def answers(brief: Brief, passages: Sequence[Ranked], bank: Bank) -> list[Pick]:
    """Of each page, the sentence that answers best. The best of all comes first."""
    question, library = bank.text_of(brief.main), bank.library
    picks = candidates(question, passages, bank, notes_in)
    if brief.kind != "fact":  # A table's row can hold a fact, but it explains nothing.
        picks = [pick for pick in picks if not pick.note.is_row] or picks
    if any(library.is_primary(pick.note.passage.url) for pick in picks):
        # An old article whose words echo the question must not answer before the manual.
        old = {s.url for s in library.sources if is_dated(s) and not library.is_primary(s.url)}
        picks = [pick for pick in picks if pick.note.passage.url not in old]
    if may_change(brief):
        picks = _without_history(brief, picks, library)
    worth = _worth(brief, picks, library)
    backing = {} if is_open_ended(question) else _backing(question, worth, library)
    firsts: dict[str, Pick] = {}
    for pick in sorted(picks, key=lambda p: -(worth[p.note] + 0.3 * backing.get(p.note, 0))):
        firsts.setdefault(pick.note.passage.url, pick)
    return list(firsts.values())


def _worth(brief: Brief, picks: Sequence[Pick], library: Library) -> dict[Note, float]:
    new = newness([pick.note for pick in picks], library) if may_change(brief) else {}
    weight = 0.3 if brief.timely else 0.2
    return {p.note: p.worth + weight * new.get(p.note, 0) - 0.05 * _detours(p.note) for p in picks}


def _without_history(brief: Brief, picks: Sequence[Pick], library: Library) -> list[Pick]:
    """What a page tells of the time before its own best answer is no vote for the old value."""
    worth = _worth(brief, picks, library)
    new = newness(list(worth), library)
    best = {note.passage.url: note for note in sorted(worth, key=lambda note: worth[note])}
    return [pick for pick in picks if new[pick.note] >= new[best[pick.note.passage.url]]]


def _detours(note: Note) -> int:
    return len(split_sentences(note.text)) - 1 + leans_back(note.text)


def _backing(question: str, worth: dict[Note, float], library: Library) -> dict[Note, float]:
    """From 0 to 1, how many publishers give a note's answer. Each counts by its best sentence."""
    offered = {note: _offered(question, note.text) for note in worth}
    votes: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for note in sorted(worth, key=lambda note: worth[note]):
        publisher = library.original(note.passage.url).site
        for value in offered[note]:
            votes[value][publisher] = math.exp(_STEEPNESS * worth[note])
    totals = {value: sum(publishers.values()) for value, publishers in votes.items()}
    most = max(totals.values(), default=1)
    return {
        note: max(totals[v] for v in values) / most for note, values in offered.items() if values
    }


def _offered(question: str, text: str) -> set[str]:
    """What a text could answer with: its figures and names, of the sort that is asked for."""
    text = re.sub(r"\[\d+\]", "", text)
    new = {_DIGITS.get(t, t).replace(",", "") for t in set(terms(text)) - set(terms(question))}
    figures = {term for term in new if term[0].isdigit()}
    if _ASKS_FOR_A_TIME.search(question):
        return figures
    figures -= set(map(str, years_in(text)))
    if _ASKS_FOR_A_NUMBER.search(question):
        return figures
    names = new & set(terms(" ".join(re.findall(r"\b[A-ZÀ-ÖØ-Þ]\w+", text))))
    return names if re.match(r"(?i)who", question) else names | figures
