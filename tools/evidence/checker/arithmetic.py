"""Repeat a writer's arithmetic."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import permutations

from tools.evidence.checker.anchors import LONGEST_NUMBER
from tools.evidence.checker.tokens import Row, Token

_MOST_OPERANDS = 6  # From many figures, almost any other can be made.


def is_computed(figure: Token, given: Row) -> bool:
    """Whether a figure, as it is rounded, is a sum, difference, product or ratio of given ones."""
    operands = [token for token in given if _is_quantity(token)][-_MOST_OPERANDS:]
    if not _is_quantity(figure) or figure.is_year:
        return False
    claimed = abs(Decimal(figure.key))
    step = 10.0 ** int(claimed.normalize().as_tuple().exponent)
    results = (r for a, b in permutations(operands, 2) for r in _results(a, b, figure.unit))
    return any(abs(abs(r) - float(claimed)) <= min(step / 2, abs(r) * 0.06) for r in results)


def _is_quantity(token: Token) -> bool:
    return token.kind == "number" and token.key.count(".") < 2 and len(token.key) <= LONGEST_NUMBER


def _results(first: Token, second: Token, unit: str) -> Iterator[float]:
    a, b = float(first.key), float(second.key)
    if first.is_year or second.is_year:
        yield from [a - b] if first.is_year and second.is_year else []
        return
    yield from (a + b, a - b, a * b / (100 if first.unit == "percent" else 1))
    if b:
        yield from (100 * a / b, 100 * (a - b) / b) if unit == "percent" else (a / b,)
