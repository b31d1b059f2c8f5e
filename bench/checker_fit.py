"""Find the checker's weights on the fitting half of the labelled sentences."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bench.checker_cases import Case
from tools.evidence.checker.clauses import plain, split_clauses
from tools.evidence.checker.places import Evidence
from tools.evidence.checker.reading import Reader
from tools.evidence.checker.weights import Weights, measures
from tools.models.small import SmallModels

Array = NDArray[np.float64]

# What each group counts for as a whole, whatever its size. Prose is left out: its conclusions are
# faithful without being stated in the evidence.
_IMPORTANCE = {
    ("wice", True): 1.5,
    ("wice", False): 1.0,
    ("expertqa", True): 1.0,
    ("expertqa", False): 1.0,
    ("paraphrase", True): 0.3,
    ("changed", False): 1.0,
    ("spliced", False): 0.5,
    ("padded", False): 0.7,
}
# The faults of a small writer set the threshold: this share of them may pass.
_FAULTS = ("spliced", "padded")
_TOLERATED = 0.1
_PENALTY = 0.004
_STEPS = 5000
_STEP = 0.03


def fit(cases: Sequence[Case], models: SmallModels) -> Weights:
    """Logistic regression on each sentence's weakest clause, with no weight below zero."""
    sizes = Counter((case.group, case.true) for case in cases)
    faults = sum(case.group in _FAULTS for case in cases)
    weighed = [
        (case, clauses)
        for case in cases
        if (case.group, case.true) in _IMPORTANCE and (clauses := _measured(case, models))
    ]
    if not any(case.group in _FAULTS for case, _ in weighed):
        raise ValueError("it takes the written set and the entailment models")
    names, most = list(weighed[0][1][0]), max(len(clauses) for _, clauses in weighed)
    # Repeating a clause leaves the weakest as it is, and gives all sentences one shape.
    table = np.array([[list(c.values()) for c in (found * most)[:most]] for _, found in weighed])
    true = np.array([float(case.true) for case, _ in weighed])
    worth = np.array([_IMPORTANCE[c.group, c.true] / sizes[c.group, c.true] for c, _ in weighed])
    weights = _regression(table, true, worth).round(2)
    scores = (table @ weights).min(axis=1)[[case.group in _FAULTS for case, _ in weighed]]
    highest_refused = np.sort(scores)[::-1][min(int(faults * _TOLERATED), len(scores) - 1)]
    return Weights(
        **dict(zip(names, weights.tolist(), strict=True)),
        threshold=round(float(highest_refused) + 0.01, 2),
    )


def _measured(case: Case, models: SmallModels) -> list[dict[str, float]]:
    """The measures of each clause; none if the rules decide the sentence without the weights."""
    reader = Reader(Evidence(case.passages), models, case.topic)
    if not reader.evidence.sentences:
        return []
    found = []
    for clause in split_clauses(plain(case.sentence), plain(case.before)):
        reading = reader.read(clause)
        if reading.objections or reading.entailment is None:
            return []
        found.append(measures(reading, reading.entailment))
    return found


def _regression(table: Array, true: Array, worth: Array) -> Array:
    """Gradient descent. `table` has a row of measures for each clause of each sentence."""
    weights, bias = np.full(table.shape[2], 0.1), 0.0
    for _ in range(_STEPS):
        weakest = table[np.arange(len(table)), (table @ weights).argmin(axis=1)]
        error = worth * (1 / (1 + np.exp(-(weakest @ weights + bias))) - true)
        weights = (weights - _STEP * (error @ weakest + _PENALTY * weights)).clip(min=0)
        bias -= _STEP * error.sum()
    return weights
