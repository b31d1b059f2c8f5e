import json

from bench.checker import figures
from bench.checker_cases import Case, cutter, public_cases
from bench.checker_fit import fit
from tools.evidence.checker.check import Checker
from tools.records.source import Passage


def test_balanced_accuracy_counts_both_classes_alike():
    cases = [Case("wice", "", true, ()) for true in (True, False, False, False)]
    verdicts = ["supported", "supported", "unconfirmed", "inference"]
    assert "accuracy 0.833 |" in figures({"wice": list(zip(cases, verdicts, strict=True))})


def test_a_twin_that_stands_as_inference_has_passed():
    twin, true = Case("changed", "", False, ()), Case("faithful", "", True, ())
    judged = [(twin, "inference"), (twin, "reworded, supported"), (true, "unconfirmed")]
    found = figures({"general": judged})
    assert "passed 50.0% (1/2)" in found
    assert "marked or removed 100.0% (1/1)" in found


def test_each_row_is_in_exactly_one_half(tmp_path):
    rows = [{"id": str(i), "claim": str(i), "evidence": "", "label": "partial"} for i in range(20)]
    (tmp_path / "support_wice_dev.jsonl").write_text("\n".join(map(json.dumps, rows)))
    fitting, testing = (
        [case.sentence for case in public_cases(tmp_path, "wice", part, cutter(len, 100))]
        for part in ("fit", "test")
    )
    assert fitting and testing
    assert sorted(fitting + testing) == sorted(row["claim"] for row in rows)


def test_fitted_weights_tell_their_own_cases_apart(models):
    evidence = (Passage("https://a.example", "", "The museum closes at dusk every evening."),)
    cases = [
        Case("faithful", "The museum shuts every evening.", True, evidence),
        Case("spliced", "The museum closes at dusk to save money.", False, evidence),
    ]
    checker = Checker(models, fit({"general": cases}, models))
    verdicts = [checker.check(case.sentence, evidence).verdict for case in cases]
    assert verdicts == ["supported", "unconfirmed"]
