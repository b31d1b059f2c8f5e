"""Add up the measures of a reading into one score."""

import math
from dataclasses import dataclass

from tools.evidence.checker.reading import Reading
from tools.models.small import Entailment

_WORDS_ALONE = 0.8  # The coverage that confirms a clause when the entailment models cannot.


@dataclass(frozen=True)
class Weights:
    """What each of `measures` counts for. `python -m bench.checker --fit` finds them."""

    affirmed: float = 0.41
    entailed: float = 0.19
    uncontradicted: float = 0.6
    anchoring: float = 1.62
    threshold: float = 0.04

    def score(self, reading: Reading) -> float:
        """From 0 to 1, where 0.5 confirms."""
        if reading.objections:
            return 0.0
        if reading.entailment is None:
            return _squash(10 * (reading.coverage - _WORDS_ALONE - (1 - reading.cohesion)))
        found = measures(reading, reading.entailment)
        return _squash(sum(getattr(self, name) * found[name] for name in found) - self.threshold)


def measures(reading: Reading, answer: Entailment) -> dict[str, float]:
    """What speaks for a clause, by the name of its weight."""
    return {
        "affirmed": _log_odds(answer.affirmed),
        "entailed": _log_odds(answer.entailed),
        "uncontradicted": 1 - answer.contradicted,
        "anchoring": reading.anchoring,
    }


def _log_odds(chance: float) -> float:
    bounded = min(max(chance, 0.005), 0.995)
    return math.log(bounded / (1 - bounded))


def _squash(margin: float) -> float:
    return 1 / (1 + math.exp(-margin))
