"""Rules for a clause that turns its source round: by a negation, a comparison or a condition."""

import re
from collections.abc import Iterator, Sequence

from tools.evidence.checker import lexicon
from tools.evidence.checker.objection import Objection
from tools.evidence.checker.tokens import Row, meaning

_NEGATION_REACH = 7
_SETTING = frozenset({"on", "in", "at", "for", "when", "under"})
_COMPARING = frozenset({"than", "compar", "versus", "vs", "比"})
_RESTRICTING = re.compile(
    r"\b(?:(?:as|so) long as|only (?:if|when)|provided that|on condition|unless)\b"
)
# A source can state a condition in many ways, so any of these words lets the clause pass.
_ANY_CONDITION = lexicon.CONDITIONS | {
    *("long", "when", "whenever", "where", "while", "once", "until", "only", "must", "but"),
    *("require", "requires", "required", "need", "needs", "otherwise", "without", "default"),
}


def negation_differs(claim: Row, source: Sequence[Row], nearest: Row) -> Iterator[Objection]:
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
        affirmed = meaning(other) & {second for _, second, negated in _links(denying) if negated}
        if affirmed and not _negations(other) and not _negative_in_sense(other, denying, affirmed):
            yield Objection("the source and the sentence differ in a negation")


def comparison_reversed(claim: Row, nearest: Row) -> Iterator[Objection]:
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


def condition_dropped(claim: Row, nearest: Row) -> Iterator[Objection]:
    """The clause repeats a sentence but leaves out the condition or denial that frames it."""
    said, own = meaning(claim), {token.text.lower() for token in claim}
    if len(said & meaning(nearest)) < 0.85 * len(said):
        return
    repeated = own <= {token.text.lower() for token in nearest}
    for i, token in enumerate(nearest):
        word = token.text.lower()
        if word in own:
            continue
        end = next((j for j in range(i + 2, len(nearest)) if nearest[j].after_comma), len(nearest))
        framed = meaning(nearest[i + 1 : end])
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


def condition_added(claim: Row, source: Sequence[Row]) -> Iterator[Objection]:
    """The clause holds only under a condition, where its source names none."""
    is_restricted = _RESTRICTING.search(" ".join(token.text.lower() for token in claim))
    if is_restricted and not _ANY_CONDITION & {t.text.lower() for row in source for t in row}:
        yield Objection("the source names no such condition")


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
    """Whether a word of the row's own, close to one in `near`, may stand for the other's "not"."""
    shared = {token.key for token in other}
    spots = [i for i, token in enumerate(row) if token.key in near]
    return any(
        token.key in lexicon.NEGATIVE_IN_SENSE
        or (token.carries_meaning and re.search("^un|^non|less$", token.key))
        or (token.key.startswith(("in", "im", "dis")) and shared & {token.key[2:], token.key[3:]})
        for i, token in enumerate(row)
        if token.key not in shared and any(abs(i - spot) <= _NEGATION_REACH for spot in spots)
    )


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
    # In "faster than Plover on small messages", the last words belong to neither side.
    end = next((i for i in range(at + 2, len(row)) if row[i].key in _SETTING), len(row))
    left, right = meaning(row[:at]), meaning(row[at + 1 : min(end, at + 7)])
    return (left - right, right - left, ways[-1]) if ways else None
