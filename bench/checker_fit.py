"""Find the checker's weights and thresholds on the fitting half of the labelled sentences."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from bench.checker_cases import Case
from tools.evidence.checker import reading
from tools.evidence.checker.clauses import plain, split_clauses
from tools.evidence.checker.places import Evidence, as_prose
from tools.evidence.checker.weights import Measures, Scale, measures
from tools.models.small import READERS, Reader, SmallModels
from tools.models.small_runtime import side_by_side

Array = NDArray[np.float64]

# What each group counts for as a whole, whatever its size. Reasoning is left out: it is faithful
# without being stated in the evidence.
_IMPORTANCE = {
    ("faithful", True): 2.0,
    ("changed", False): 1.0,
    ("spliced", False): 1.5,
    ("padded", False): 0.3,
    ("wice", True): 1.0,
    ("wice", False): 1.0,
    ("expertqa", True): 0.6,
    ("expertqa", False): 0.6,
}
# The false twins set the thresholds: these shares of them may be confirmed, and firmly so.
_TWINS = ("changed", "spliced")
# The multilingual model is sure of more of them: to refuse those would refuse half of the truth.
_TOLERATED: dict[Reader, float] = {"quick": 0.04, "careful": 0.04, "multilingual": 0.08}
_TOLERATED_FIRMLY = 0.012
_PENALTY = 0.002
_STEPS = 20_000
_STEP = 0.02


def fit(cases: Mapping[str, Sequence[Case]], models: SmallModels) -> dict[Reader, Scale]:
    """A scale for each model that there are twins for."""
    scales = {}
    for reader in READERS:
        sets = (
            s for name, s in cases.items() if (name == "languages") == (reader == "multilingual")
        )
        own = [c for s in sets for c in s if (c.group, c.true) in _IMPORTANCE and not c.own]
        if any(case.group in _TWINS for case in own):
            scales[reader] = _scale(own, models, reader)
    return scales


def _scale(cases: Sequence[Case], models: SmallModels, reader: Reader) -> Scale:
    """Logistic regression on each sentence's weakest clause, with no weight below zero."""
    sizes = Counter((case.group, case.true) for case in cases)
    found = side_by_side(partial(_measured, models=models, reader=reader), cases)
    weighed = [(case, clauses) for case, clauses in zip(cases, found, strict=True) if clauses]
    most = max(map(len, found))
    # Repeating a clause leaves the weakest as it is, and gives all sentences one shape.
    table = np.array([(clauses * most)[:most] for _, clauses in weighed])
    true = np.array([float(case.true) for case, _ in weighed])
    worth = np.array([_IMPORTANCE[c.group, c.true] / sizes[c.group, c.true] for c, _ in weighed])
    weights = _regression(table, true, worth).round(2)
    scores = (table @ weights).min(axis=1)[[case.group in _TWINS for case, _ in weighed]]
    twins, falling = sum(case.group in _TWINS for case in cases), np.sort(scores)[::-1]
    threshold, firm = (
        round(float(falling[min(int(twins * share), len(scores) - 1)]) + 0.01, 2)
        for share in (_TOLERATED[reader], _TOLERATED_FIRMLY)
    )
    return Scale(Measures(*weights.tolist()), threshold, max(firm, round(threshold + 0.5, 2)))


def _measured(case: Case, models: SmallModels, reader: Reader) -> list[Measures]:
    """The measures of each clause; none if the rules decide the sentence without the weights."""
    evidence = Evidence(case.passages, [case.passages[n - 1] for n in case.cited])
    text = plain(case.frame + case.sentence)
    if not evidence.sentences:
        return []
    found, source = [], reading.Reader(text, evidence, models, case.topic)
    for clause in split_clauses(text, plain(case.before)):
        each, statement = source.read(clause), as_prose(clause.text)
        if each.objection or not (answer := models.entailment(each.premise, statement, reader)):
            return []
        is_open = reader != "quick" and answer.entailed < 0.98 and answer.contradicted < 0.9
        if is_open and (whole := source.widened(clause, each)):
            again = models.entailment(whole.premise, statement, reader) or answer
            each, answer = (whole, again) if again.entailed > answer.entailed else (each, answer)
        found.append(measures(each, answer))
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
