"""Add up what the words and an entailment model say of a clause into one score."""

import math
from typing import NamedTuple

from tools.evidence.checker.reading import Reading
from tools.models.small import Reader
from tools.models.small_deberta import Entailment

_WORDS_ALONE = 0.8  # The share of its words that confirms a clause when no model can be asked.


class Measures(NamedTuple):
    """What speaks for a clause: a larger value is always better. Weights have the same shape."""

    entailed: float
    uncontradicted: float
    similarity: float
    one_source: float
    unswapped: float


class Scale(NamedTuple):
    """What each measure counts for, and the sum that confirms."""

    weights: Measures
    threshold: float

    def score(self, reading: Reading, answer: Entailment) -> float:
        """From 0 to 1, where 0.5 confirms."""
        pairs = zip(self.weights, measures(reading, answer), strict=True)
        return _squash(sum(weight * value for weight, value in pairs) - self.threshold)


# `python -m bench.checker --fit` finds them.
SCALES: dict[Reader, Scale] = {
    "quick": Scale(Measures(0.23, 0.15, 0.55, 4.89, 0.98), 2.24),
    "careful": Scale(Measures(0.22, 0.2, 0.56, 3.37, 1.01), 1.95),
    "multilingual": Scale(Measures(0.31, 0.61, 5.05, 0.04, 0.04), 4.49),
}


def measures(reading: Reading, answer: Entailment) -> Measures:
    """The measures of a reading, with a model's answer."""
    return Measures(
        entailed=_log_odds(answer.entailed, 9),
        # A model is as sure that an unrelated sentence is not contradicted as that a true one is.
        uncontradicted=-_log_odds(answer.contradicted, 6),
        similarity=reading.similarity,
        one_source=-reading.scatter,
        unswapped=-float(bool(reading.swap)),
    )


def by_words_alone(reading: Reading) -> float:
    """The score where no model can be asked. One sentence must hold most of the clause."""
    if reading.swap or reading.negated:
        return 0.0
    return _squash(10 * (reading.focus - _WORDS_ALONE))


def _log_odds(chance: float, limit: float) -> float:
    return max(-limit, min(math.log((chance + 1e-9) / (1 - chance + 1e-9)), limit))


def _squash(margin: float) -> float:
    return 1 / (1 + math.exp(-margin))
