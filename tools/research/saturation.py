"""How much of a round's evidence was new. When little is, more rounds will add little."""

from collections.abc import Sequence, Set

from tools.evidence.names import code_names_in, names_in
from tools.evidence.notes import notes_in
from tools.records.log import Round, Saturation
from tools.records.source import Passage
from tools.research.inquiry import Question
from utils.words import terms

_SAME_FACT = 0.8  # The share of a sentence's terms that an earlier one has.
_LITTLE = 0.25


def saturation(latest: Sequence[Question], earlier: Sequence[Question]) -> Saturation:
    """Compare the evidence for the latest queries with that for all before them."""
    new, old = _evidence(latest), _evidence(earlier)
    facts, known = _facts(new), _facts(old)
    told = {f for f in facts if any(len(f & other) >= _SAME_FACT * len(f) for other in known)}
    return Saturation(
        sources=_share_new({p.url for p in new}, {p.url for p in old}),
        facts=_share_new(facts, told),
        names=_share_new(_names(new), _names(old)),
    )


def explained(rounds: Sequence[Round]) -> str | None:
    """What the last planned round says about searching on. One round alone says nothing."""
    measured = [(n, r.saturation) for n, r in enumerate(rounds, 1) if r.saturation]
    if len(measured) < 2:
        return None
    number, last = measured[-1]
    verdict = (
        "The search was close to saturation, so more rounds would add little."
        if max(last.sources, last.facts, last.names) <= _LITTLE
        else "The search was not saturated, so more rounds may find more."
    )
    return f"New in the evidence of round {number}: {last.in_words}. {verdict}"


def _evidence(questions: Sequence[Question]) -> set[Passage]:
    return {ranked.passage for question in questions for ranked in question.evidence}


def _facts(passages: Set[Passage]) -> set[frozenset[str]]:
    return {frozenset(terms(note.text)) for passage in passages for note in notes_in(passage)}


def _names(passages: Set[Passage]) -> set[str]:
    return {
        name.casefold() for p in passages for name in (*names_in(p.text), *code_names_in(p.text))
    }


def _share_new(found: Set[object], known: Set[object]) -> float:
    return round(len(found - known) / len(found), 2) if found else 0.0
