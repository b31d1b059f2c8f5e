"""How much of a round's evidence was new. When little is, more rounds will add little."""

from collections.abc import Set

from tools.evidence.names import code_names_in, names_in
from tools.evidence.notes import notes_in
from tools.records.log import Saturation
from tools.records.source import Passage
from utils.words import terms

_SAME_FACT = 0.8  # The share of a sentence's terms that an earlier one has.


def saturation(new: Set[Passage], old: Set[Passage]) -> Saturation:
    """Compare the evidence for the latest queries with that for all before them."""
    facts, known = _facts(new), _facts(old)
    told = {f for f in facts if any(len(f & other) >= _SAME_FACT * len(f) for other in known)}
    return Saturation(
        sources=_share_new({p.url for p in new}, {p.url for p in old}),
        facts=_share_new(facts, told),
        names=_share_new(_names(new), _names(old)),
    )


def _facts(passages: Set[Passage]) -> set[frozenset[str]]:
    return {frozenset(terms(note.text)) for passage in passages for note in notes_in(passage)}


def _names(passages: Set[Passage]) -> set[str]:
    return {
        name.casefold() for p in passages for name in (*names_in(p.text), *code_names_in(p.text))
    }


def _share_new(found: Set[object], known: Set[object]) -> float:
    return round(len(found - known) / len(found), 2) if found else 0.0
