"""Exact agreement of a clause with its source: numbers, names, negation, direction, conditions.

An entailment model reads past a changed digit or two swapped names, so these are rules.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tools.evidence.checker import lexicon
from tools.evidence.checker.tokens import Token

Row = Sequence[Token]

_REACH = 4
_NEGATION_REACH = 7
_ARTICLES = frozenset({"a", "an", "the", "s", "do", "does", "did"})
_COMPARING = frozenset({"than", "compar", "versus", "vs", "比"})


@dataclass(frozen=True)
class Objection:
    """Why a clause is not confirmed: a gap, or a conflict, which may be a `plain` one."""

    reason: str
    plain: bool = False
    conflicts: bool = True


def anchors(claim: Row) -> list[Token]:
    """The names and numbers of a clause, which its source must have too."""
    return [
        token
        for token in claim
        if (token.kind == "name" and len(token.text) > 1)
        or (
            token.kind == "number"
            and (token.unit or token.text.lower() not in lexicon.LOOSE_NUMBERS)
        )
    ]


def lacking(claim: Row, source: Sequence[Row]) -> list[Token]:
    """The names and numbers of a clause that a text does not have in any spelling."""
    return [token for token in anchors(claim) if not has(source, token, claim)]


def has(source: Sequence[Row], token: Token, claim: Row = ()) -> bool:
    """Whether a text has this name or number, be it rounded, abbreviated or spelled out."""
    if token.kind == "number":
        i = claim.index(token) if token in claim else 0
        qualifier = claim[i - 1].text.lower() if i else ""
        return any(_same_number(token, other, qualifier) for row in source for other in row)
    forms = lexicon.SHORT_FORMS.get(token.key, ())
    if any(_same_name(token, other) or other.text in forms for row in source for other in row):
        return True
    if token.text.rstrip("s").isupper() and len(short := token.text.rstrip("s").lower()) > 1:
        return any(short in _initials(row, len(short) < 3) for row in source)
    # The clause may spell out what the source abbreviates.
    shorts = {t.text.lower() for row in source for t in row if t.text.isupper() and t.text[1:]}
    initials = _initials(claim, True)
    return any(token.text[0].lower() in short and short in initials for short in shorts)


def objections(claim: Row, source: Sequence[Row], framed: Sequence[Row]) -> list[Objection]:
    """How a clause departs from its source's sentences; `framed` adds their headings to them."""
    nearest = max(source, key=lambda row: len(_meaning(row) & _meaning(claim)))
    found = [
        *_replaced(_bare(claim), [_bare(row) for row in framed]),
        *_misplaced(claim, source),
        *_negated(claim, source, nearest),
        *_reversed(claim, nearest),
        *_unconditional(claim, nearest),
    ]
    return sorted(found, key=lambda objection: not objection.plain)


def _same_name(a: Token, b: Token) -> bool:
    if a.key == b.key or a.text.lower() == b.text.lower():
        return True
    short, long = sorted((a.key, b.key), key=len)
    if not long.isalpha():  # sqlite3 and os.path name SQLite and os too.
        return a.key == short and short in long.rstrip("0123456789").replace(".", "_").split("_")
    return len(short) > 3 and long.startswith(short.rstrip("aeiy")) and len(long) - len(short) < 4


def _same_number(claimed: Token, given: Token, qualifier: str = "") -> bool:
    if given.kind != "number" or (claimed.unit and given.unit and claimed.unit != given.unit):
        return False
    if claimed.key.lstrip("-") == given.key or claimed.key == given.key:
        return True
    if claimed.key.count(".") > 1 or given.key.count(".") > 1:
        return given.key.startswith(f"{claimed.key}.") or claimed.key == f"{given.key}.0"
    value, exact = float(claimed.key), float(given.key)
    if qualifier in lexicon.APPROXIMATELY and not claimed.is_year:
        step = 10 ** (len(claimed.key) - len(claimed.key.rstrip("0")))
        return abs(value - exact) <= min(step / 2, abs(exact) * 0.06)
    return (
        qualifier == "over"
        and not claimed.is_year
        and value % 10 == 0
        and value < exact < value * 1.1
    )


def _initials(row: Row, capitals_only: bool) -> str:
    return "".join(
        " " if capitals_only and t.text[0].islower() else t.text[0].lower()
        for t in row
        if t.kind != "filler"
    )


def _meaning(row: Row) -> set[str]:
    return {token.key for token in row if token.carries_meaning}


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
            if claim[a + (step < 0)].after_comma != row[b + (step < 0)].after_comma and not (
                claim[i].kind == "number"
            ):
                break
            fit += 1 if claim[a].carries_meaning else 0.5
    return fit


def _rivals(a: Token, b: Token) -> bool:
    """Whether two tokens are different answers to the same question."""
    if "number" in (a.kind, b.kind):
        return a.kind == b.kind and a.is_year == b.is_year and not _same_number(a, b)
    if a.is_month != b.is_month:
        return False
    if a.key in lexicon.POLES and b.key in lexicon.POLES:
        (scale, end), (other_scale, other_end) = lexicon.POLES[a.key], lexicon.POLES[b.key]
        return scale == other_scale and end != other_end
    kinds = {a.kind, b.kind}
    return kinds <= {"name", "opener"} and "name" in kinds and not _same_name(a, b)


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
            if (_same_number if token.kind == "number" else _same_name)(token, row[j])
        ]
        if not own and token.kind in ("name", "number") and has(source, token, claim):
            continue
        numeric = token.kind == "number"
        if fit >= (max(own) + 1.5 if own else 1.0 if numeric and token in anchors(claim) else 2.0):
            unused = all(rival.key != other.key for other in claim) or rival.key == token.key
            plain = (
                not own and unused and token in anchors(claim) and fit >= (1.5 if numeric else 4)
            )
            said, claimed = (f"{t.text} {t.unit}".strip() for t in (rival, token))
            yield Objection(f"the source says {said}, not {claimed}", plain)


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
    said, spots = _meaning(claim), [(row, j) for row in source for j in range(len(row))]
    for i, token in enumerate(claim):
        own = [_affinity(claim, i, row, j) for row, j in spots if row[j].key == token.key]
        if not own or not anchors([token]) or not (shape := _shape(token)):
            continue
        for row, j in spots:
            rival = row[j]
            if anchors([rival]) and _shape(rival) == shape and rival.key not in said:
                if _affinity(claim, i, row, j) > 1.25 * max(own) + 0.3:
                    yield Objection(f"the source says this of {rival.text}, not of {token.text}")


def _shape(token: Token) -> str:
    if token.kind == "number":
        return "year" if token.is_year else f"number {token.unit}"
    if token.is_month:
        return "month"
    return "identifier" if re.search("_|[a-z][A-Z][a-z]", token.text) else ""


def _links(row: Row) -> Iterator[tuple[str, str, bool]]:
    """Each two meaningful words in a row, and whether a negation stands between them."""
    last, negated = "", False
    for token in row:
        if token.kind == "negation":
            negated = True
        elif token.carries_meaning:
            yield last, token.key, negated
            last, negated = token.key, False
    yield last, "", negated


def _negations(row: Row) -> int:
    return sum(token.kind == "negation" for token in row)


def _negative_in_sense(row: Row, other: Row, near: set[str]) -> bool:
    """Whether a word of the row's own, close to one in `near`, could stand for the other's "not"."""
    shared = {token.key for token in other}
    spots = [i for i, token in enumerate(row) if token.key in near]
    return any(
        token.key in lexicon.NEGATIVE_IN_SENSE
        or (token.carries_meaning and re.search("^un|^non|less$", token.key))
        or (token.key.startswith(("in", "im", "dis")) and shared & {token.key[2:], token.key[3:]})
        for i, token in enumerate(row)
        if token.key not in shared and any(abs(i - spot) <= _NEGATION_REACH for spot in spots)
    )


def _negated(claim: Row, source: Sequence[Row], nearest: Row) -> Iterator[Objection]:
    """One of the two denies what the other affirms."""
    given = {link for row in source for link in _links(row)}
    near = set(_links(nearest))
    for first, second, negated in _links(claim):
        flipped = (first, second, not negated) in (given if first and second else near)
        if flipped and (first, second, negated) not in given:
            # A negation may move within a sentence: "no rows are read", "rows are not read".
            moved = _negations(claim) == _negations(nearest) > 0
            affirming, denying = (nearest, claim) if negated else (claim, nearest)
            reworded = _negative_in_sense(affirming, denying, {first, second})
            if not moved and not reworded:
                yield Objection("the source says the opposite", plain=bool(first and second))
    for denying, other in ((claim, nearest), (nearest, claim)):
        affirmed = _meaning(other) & {second for _, second, negated in _links(denying) if negated}
        if affirmed and not _negations(other) and not _negative_in_sense(other, denying, affirmed):
            yield Objection("the source and the sentence differ in a negation")


def _comparison(row: Row) -> tuple[set[str], set[str], tuple[int, int] | str] | None:
    """What stands before and after "than", and the word or direction that compares them."""
    at = next((i for i, token in enumerate(row) if token.key in _COMPARING), None)
    if at is None or _negations(row) or any(t.kind == "number" for t in row[at + 1 : at + 2]):
        return None
    ways = [
        lexicon.POLES.get(t.key, t.key)
        for t in (row[at:] if row[at].key == "比" else row[:at])
        if (t.key in lexicon.POLES and t.key != "on") or t.key == "rather"
    ] or [t.key for t in row[:at] if t.text.endswith("er")]
    left, right = _meaning(row[:at]), _meaning(row[at + 1 : at + 7])
    return (left - right, right - left, ways[-1]) if ways else None


def _reversed(claim: Row, nearest: Row) -> Iterator[Objection]:
    """The sides of a comparison have changed places, or its direction has turned."""
    claimed, given = _comparison(claim), _comparison(nearest)
    if not claimed or not given:
        return
    (left, right, way), (given_left, given_right, given_way) = claimed, given
    swapped = bool(left & given_right and right & given_left) and not (
        len(right & given_right) > len(right & given_left)
    )
    kept = bool(right & given_right) and not right & given_left
    turned = isinstance(way, tuple) and given_way == (way[0], 1 - way[1])
    if (swapped and way == given_way) or (kept and turned):
        yield Objection("the source has the comparison the other way round", plain=True)


def _unconditional(claim: Row, nearest: Row) -> Iterator[Objection]:
    """The clause repeats a sentence but leaves out the condition or denial that frames it."""
    said, own = _meaning(claim), {token.text.lower() for token in claim}
    if len(said & _meaning(nearest)) < 0.85 * len(said):
        return
    repeated = own <= {token.text.lower() for token in nearest}
    for i, token in enumerate(nearest):
        word = token.text.lower()
        if word in own:
            continue
        end = next((j for j in range(i + 2, len(nearest)) if nearest[j].after_comma), len(nearest))
        framed = _meaning(nearest[i + 1 : end])
        limits = word in lexicon.CONDITIONS or (
            word == "only" and nearest[i + 1 :] and nearest[i + 1].key in ("when", "if")
        )
        if limits and len(framed & said) * 2 < len(framed):
            if repeated or not own & lexicon.QUALIFIERS:
                yield Objection("the source says so only under a condition")
        elif len(framed & said) >= 0.85 * len(said) and (
            word in lexicon.DENIALS
            or (token.kind == "negation" and "that" in {t.key for t in nearest[i : i + 5]} - own)
        ):
            yield Objection("the source mentions this without asserting it")
