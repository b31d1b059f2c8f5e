"""The rule for a clause that changes who does what to whom, by way of the passive."""

from collections.abc import Iterator
from dataclasses import dataclass

from tools.evidence.checker.objection import Objection
from tools.evidence.checker.tokens import Row, Token, meaning

_TO_BE = frozenset({"is", "are", "was", "were", "be", "been", "being"})
_PREPOSITIONS = frozenset({"by", "in", "on", "at", "for", "from", "with", "through", "via"})
_REACH = 4  # How many meaningful words on each side of a verb are taken for its parties.


@dataclass(frozen=True)
class _Roles:
    """The words that only the doer has, and those that only the target has."""

    doer: set[str]
    target: set[str]


def roles_swapped(claim: Row, nearest: Row) -> Iterator[Objection]:
    """One says "A is replaced by B", and the other that A replaces B."""
    for i, verb in enumerate(claim):
        for j, other in enumerate(nearest):
            if not _same_verb(verb, other):
                continue
            said, given = _roles(claim, i), _roles(nearest, j)
            # Only a doer after "by" is certain: what "is closed" also "closes".
            crossed = (_names_doer(claim, i) and said.doer & given.target) or (
                _names_doer(nearest, j) and given.doer & said.target
            )
            if crossed and not (said.doer & given.doer or said.target & given.target):
                yield Objection("the source has it the other way round")


def _same_verb(a: Token, b: Token) -> bool:
    """The stemmer leaves "overridden" and "overrides" apart, but one stem begins the other."""
    short, long = sorted((a.key, b.key), key=len)
    is_form = short == long or (len(short) > 3 and long.startswith(short) and long.endswith("n"))
    return a.kind == b.kind == "word" and is_form


def _names_doer(row: Row, i: int) -> bool:
    """As "replaced by B" does, and "raised by 5%" does not."""
    after = row[i + 1 : i + 3]
    has_by = len(after) == 2 and after[0].key == "by" and after[1].kind != "number"
    return has_by and row[i].text.endswith(("ed", "en", "wn"))


def _is_passive(row: Row, i: int) -> bool:
    after_to_be = any(token.key in _TO_BE for token in row[max(i - 2, 0) : i])
    has_no_object = any(token.key in _PREPOSITIONS for token in row[i + 1 : i + 2])
    return (after_to_be or has_no_object) and not row[i].text.endswith(("ing", "s"))


def _roles(row: Row, i: int) -> _Roles:
    before = meaning([token for token in row[:i] if token.carries_meaning][-_REACH:])
    after = meaning([token for token in row[i + 1 :] if token.carries_meaning][:_REACH])
    before, after = before - after, after - before
    return _Roles(after, before) if _is_passive(row, i) else _Roles(before, after)
