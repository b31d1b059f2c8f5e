"""Rules for a clause that puts another name, number or subject into its source's words.

An entailment model reads past a changed digit or two swapped names, so these are rules.
"""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from tools.evidence.checker import lexicon
from tools.evidence.checker.anchors import anchors, has, lacking, same_name, same_number
from tools.evidence.checker.objection import Objection
from tools.evidence.checker.polarity import (
    comparison_reversed,
    condition_added,
    condition_dropped,
    negation_differs,
)
from tools.evidence.checker.roles import roles_swapped
from tools.evidence.checker.tokens import Row, Token, meaning

_REACH = 4
_ARTICLES = frozenset({"a", "an", "the", "s", "do", "does", "did"})


def objections(claim: Row, source: Sequence[Row], frame: Sequence[Row]) -> list[Objection]:
    """How a clause departs from its source's sentences, which stand under the headings `frame`."""
    nearest = max(source, key=lambda row: len(meaning(row) & meaning(claim)))
    found = [
        *_replaced(_bare(claim), [_bare(row) for row in (*source, *frame)]),
        *_transplanted(claim, source, frame),
        *_misplaced(claim, source),
        *_borrowed(claim, nearest, frame),
        *negation_differs(claim, source, nearest),
        *comparison_reversed(claim, nearest),
        *roles_swapped(claim, nearest),
        *condition_dropped(claim, nearest),
        *condition_added(claim, source),
    ]
    return sorted(found, key=lambda objection: not objection.plain)


def _bare(row: Row) -> Row:
    return [token for token in row if token.key not in _ARTICLES]


def _fit(claim: Row, i: int, row: Row, j: int) -> float:
    """How far the words around claim[i] and row[j] are the same. Grammar counts half."""
    fit = 0.0
    for step in (-1, 1):
        for distance in range(1, _REACH + 1):
            a, b = i + step * distance, j + step * distance
            if not (0 <= a < len(claim) and 0 <= b < len(row)) or claim[a].key != row[b].key:
                break
            if (
                claim[a + (step < 0)].after_comma != row[b + (step < 0)].after_comma
                and claim[i].kind != "number"
            ):
                break
            fit += 1 if claim[a].carries_meaning else 0.5
    return fit


def _rivals(a: Token, b: Token) -> bool:
    """Whether two tokens are different answers to the same question."""
    if "number" in (a.kind, b.kind):
        return a.kind == b.kind and a.is_year == b.is_year and not same_number(a, b)
    if a.is_month != b.is_month:
        return False
    if a.key in lexicon.POLES and b.key in lexicon.POLES:
        (scale, end), (other_scale, other_end) = lexicon.POLES[a.key], lexicon.POLES[b.key]
        return scale == other_scale and end != other_end
    kinds = {a.kind, b.kind}
    return kinds <= {"name", "opener"} and "name" in kinds and not same_name(a, b)


def _listed_together(row: Row, a: Token, b: Token) -> bool:
    """Whether both stand in one list or one name, where order means nothing."""
    first = [i for i, token in enumerate(row) if token.key == a.key]
    second = [i for i, token in enumerate(row) if token.key == b.key]
    return any(
        all(t.kind in ("name", "number") or t.key in ("and", "or") for t in row[low + 1 : high])
        for low, high in (sorted((i, j)) for i in first for j in second)
    )


def _replaced(claim: Row, source: Sequence[Row]) -> Iterator[Objection]:
    """The source has the same words around another name, number or direction."""
    spots = [(row, j) for row in source for j in range(len(row))]
    for i, token in enumerate(claim):
        rivals = [
            (_fit(claim, i, row, j), row[j])
            for row, j in spots
            if _rivals(token, row[j])
            and not any(
                _listed_together(each, token, row[j])
                for each in (claim, row)
                if token.kind != "number"
            )
        ]
        if not rivals:
            continue
        fit, rival = max(rivals, key=lambda pair: pair[0])
        own = [
            _fit(claim, i, row, j)
            for row, j in spots
            if (same_number if token.kind == "number" else same_name)(token, row[j])
        ]
        if not own and token.kind in ("name", "number") and has(source, token, claim):
            continue
        numeric = token.kind == "number"
        if fit >= (max(own) + 1.5 if own else 1.0 if numeric and token in anchors(claim) else 2.0):
            unused = all(rival.key != other.key for other in claim) or rival.key == token.key
            plain = (
                not own and unused and token in anchors(claim) and fit >= (1.5 if numeric else 4)
            )
            yield Objection(f"the source says {rival.with_unit}, not {token.with_unit}", plain)


def _affinity(claim: Row, i: int, row: Row, j: int) -> float:
    """How near the neighbours of claim[i] stand to row[j], in whatever order."""
    return sum(
        max(
            (abs(b - j) ** -0.5 for b, t in enumerate(row) if t.key == token.key and b != j),
            default=0,
        )
        * abs(a - i) ** -0.5
        for a, token in enumerate(claim)
        if a != i
    )


def _misplaced(claim: Row, source: Sequence[Row]) -> Iterator[Objection]:
    """A figure, month or identifier is in the source, but another stands nearer to these words."""
    claim, *source = ([t for t in row if t.carries_meaning] for row in (claim, *source))
    said, spots = meaning(claim), [(row, j) for row in source for j in range(len(row))]
    for i, token in enumerate(claim):
        own = [_affinity(claim, i, row, j) for row, j in spots if row[j].key == token.key]
        if not own or not anchors([token]) or not (shape := _shape(token)):
            continue
        for row, j in spots:
            rival = row[j]
            alike = anchors([rival]) and _shape(rival) == shape and rival.key not in said
            if alike and _affinity(claim, i, row, j) > 1.25 * max(own) + 0.3:
                yield Objection(f"the source says this of {rival.text}, not of {token.text}")


def _borrowed(claim: Row, nearest: Row, frame: Sequence[Row]) -> Iterator[Objection]:
    """The sentence that a clause retells has its own figure, and the clause has a neighbour's."""
    lacked = [t for t in lacking(claim, [nearest, *frame]) if _shape(t)]
    rest = meaning(claim) - {token.key for token in lacked}
    if len(rest & meaning(nearest)) < 0.6 * len(rest):
        return
    for token in lacked:
        for rival in anchors(nearest):
            if _shape(rival) == _shape(token) and not has([claim], rival):
                reason = f"the source says this of {rival.text}, not of {token.text}"
                yield Objection(reason, conflicts=False)


def _shape(token: Token) -> str:
    if token.kind == "number":
        return "year" if token.is_year else f"number {token.unit}"
    if token.is_month:
        return "month"
    return "identifier" if re.search("_|[a-z][A-Z][a-z]", token.text) else ""


def _transplanted(claim: Row, source: Sequence[Row], frame: Sequence[Row]) -> Iterator[Objection]:
    """A sentence's predicate has been given to a sibling of its subject, named in another."""
    whole = claim
    claim, *source = ([t for t in row if t.carries_meaning] for row in (claim, *source))
    wording = SequenceMatcher(b=[token.key for token in claim], autojunk=False)
    runs = []
    for row in source:
        wording.set_seq1([token.key for token in row])
        runs.append((wording.find_longest_match(), row))
    run, row = max(runs, key=lambda pair: pair[0].size)
    if run.size < _REACH or not run.b:
        return
    at = [i for i, token in enumerate(whole) if token.carries_meaning]
    if any(token.after_comma for token in whole[at[run.b - 1] + 1 : at[run.b] + 1]):
        return  # What a comma sets off, as in "In WAL mode,", is no subject.
    claimed, given = meaning(claim[: run.b][-2:]), meaning(row[: run.a][-3:])
    borrowed = claimed.difference(*map(meaning, (row, *frame)))
    # Siblings share a word: before the run (VACUUM FULL) or as its start (a full sweep).
    term = (claim[run.b - 1].key, claim[run.b].key)
    named = any(term in pairwise(token.key for token in each) for each in source)
    siblings = (claimed & given or named) and given - meaning(claim)
    if siblings and any(borrowed & meaning(each) for each in source):
        yield Objection("the source says this of something else")
