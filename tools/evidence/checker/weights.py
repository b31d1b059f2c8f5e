"""Add up what the words and an entailment model say of a clause into one score."""

import math
from typing import NamedTuple

from tools.evidence.checker.reading import Reading
from tools.models.small import Reader
from tools.models.small_deberta import Entailment

FIRM = 1 / (1 + math.exp(-1))
_WORDS_ALONE = 0.8  # The share of its words that confirms a clause when no model can be asked.


class Measures(NamedTuple):
    """What speaks for a clause: a larger value is always better. Weights have the same shape."""

    entailed: float
    uncontradicted: float
    similarity: float
    one_source: float
    unswapped: float
    anchoring: float


class Scale(NamedTuple):
    """What each measure counts for, the sum that confirms, and the sum that leaves no doubt."""

    weights: Measures
    threshold: float
    firm: float

    def score(self, reading: Reading, answer: Entailment) -> float:
        """From 0 to 1, where 0.5 confirms and `FIRM` leaves no doubt."""
        pairs = zip(self.weights, measures(reading, answer), strict=True)
        margin = sum(weight * value for weight, value in pairs) - self.threshold
        return _squash(margin / (self.firm - self.threshold))


# `python -m bench.checker --fit` finds them. The thresholds are stricter than is best on the public
# sets, since a false sentence with a citation does more harm than a true one with a mark.
SCALES: dict[Reader, Scale] = {
    "quick": Scale(Measures(0.24, 0.16, 0.38, 5.09, 1.22, 0.93), 1.6, 2.48),
    "careful": Scale(Measures(0.26, 0.18, 0.27, 3.6, 1.33, 0.82), 1.71, 2.7),
    "multilingual": Scale(Measures(0.36, 0.31, 1.66, 0.27, 0.04, 0.0), 3.09, 5.19),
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
        # Each name and figure was a chance to be caught out.
        anchoring=min(reading.anchors / 8, 1.0),
    )


def by_words_alone(reading: Reading) -> float:
    """The score where no model can be asked. One sentence must hold most of the clause."""
    if reading.swap or reading.negated:
        return 0.0
    return _squash(10 * (reading.focus - _WORDS_ALONE))


def _log_odds(chance: float, limit: float) -> float:
    return max(-limit, min(math.log((chance + 1e-9) / (1 - chance + 1e-9)), limit))


def _squash(margin: float) -> float:
    return 1 / (1 + math.exp(min(-margin, 50)))
