"""Rules for a clause that puts another name, number or negation into its source's words.

An entailment model may read past a changed digit, and cannot say what it objects to.
"""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from tools.evidence.checker.anchors import anchors, has, lacking, same_name, same_number
from tools.evidence.checker.tokens import FRACTION, Row, Token, meaning

_REACH = 4
_ROUGHLY = 5  # percentage points
_AMONG = ("of", "among", "in", "across")
_ARTICLES = frozenset({"a", "an", "the", "s", "do", "does", "did"})


def replaced(claim: Row, source: Sequence[Row]) -> Iterator[str]:
    """Where the source has the same words around another name or number."""
    claim, source = _bare(claim), list(map(_bare, source))
    spots = [(row, j) for row in source for j in range(len(row))]
    for i, token in enumerate(claim):
        is_number = token.kind == "number"
        same = same_number if is_number else same_name
        rivals = [(_fit(claim, i, r, j), r[j]) for r, j in spots if _rivals(token, r[j])]
        own = [_fit(claim, i, row, j) for row, j in spots if rivals and same(token, row[j])]
        if rivals and anchors([token]) and (own or not has(source, token, claim)):
            fit, rival = max(rivals, key=lambda pair: pair[0])
            if fit >= (max(own) + 1.5 if own else 1.0 if is_number else 2.0):
                yield f"the source says {rival.with_unit}, not {token.with_unit}"


def borrowed(claim: Row, nearest: Row, frame: Sequence[Row]) -> Iterator[str]:
    """Where the sentence that a clause retells has its own figure, and the clause another's."""
    lacked = [t for t in lacking(claim, [nearest, *frame]) if _shape(t) and not _is_size(t, claim)]
    rest = meaning(claim) - {token.key for token in lacked}
    for token in lacked if len(rest & meaning(nearest)) >= 0.6 * len(rest) else ():
        for rival in anchors(nearest):
            # A count is never mistaken for a p value or a ratio below one.
            is_apart = token.key.isdecimal() and rival.key.startswith("0.") and not token.unit
            if _shape(rival) == _shape(token) and not (is_apart or has([claim], rival)):
                yield f"the source says this of {rival.text}, not of {token.text}"


def misrounded(claim: Row, source: Sequence[Row]) -> Iterator[str]:
    """Where a clause has "a third", and its source only shares that are far from that."""
    for token in (token for token in claim if token.unit == FRACTION):
        rows = (row for row in source if meaning(claim) & meaning(row))
        shares = [t for row in rows for t in row if t.unit in ("percent", FRACTION)]
        values = [float(each.key) for each in shares if each.key.count(".") < 2]
        if values and all(abs(value - int(token.key)) > _ROUGHLY for value in values):
            yield f"the source has no share near {token.text}"


def unconditioned(claim: Row, nearest: Row) -> Iterator[str]:
    """Where a clause repeats a sentence without its "if", which the models take for the same."""
    said, own = meaning(claim), {token.key for token in claim}
    for i, token in enumerate(nearest if said <= meaning(nearest) else ()):
        condition = [*nearest[i + 1 : i + 2], *takewhile(_goes_on, nearest[i + 2 :])]
        if token.key in {"if", "unless"} - own and not meaning(condition) & said:
            yield "the source says so only under a condition"


def differ_in_negation(claim: Row, nearest: Row) -> bool:
    """Whether just one of two sentences has a negation."""
    return len({any(token.kind == "negation" for token in row) for row in (claim, nearest)}) > 1


def _is_size(token: Token, claim: Row) -> bool:
    """Whether a figure is that of "among 700 soldiers", which a paper gives apart from results."""
    bare = _bare(claim)
    place = bare.index(token)
    is_counted = place and bare[place - 1].key in _AMONG and bare[place + 1 :]
    is_setting = bare[0].key in _AMONG and not any(t.after_comma for t in bare[: place + 1])
    return token.key.isdecimal() and _shape(token) == "number " and bool(is_counted or is_setting)


def _goes_on(token: Token) -> bool:
    return not token.after_comma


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
    kinds = {a.kind, b.kind}
    return kinds <= {"name", "opener"} and "name" in kinds and not same_name(a, b)


def _shape(token: Token) -> str:
    if token.kind == "number":
        return "year" if token.is_year else f"number {token.unit}"
    return "month" if token.is_month else ""
