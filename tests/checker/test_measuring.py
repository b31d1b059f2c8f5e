import json

from bench.checker import table
from bench.checker_cases import Case, cutter, public_cases
from bench.checker_fit import fit
from tools.evidence.checker.check import Checker
from tools.records.source import Passage


def test_balanced_accuracy_counts_both_classes_alike():
    cases = [Case("wice", "", true, ()) for true in (True, False, False, False)]
    verdicts = ["supported", "supported", "unconfirmed", "inference"]
    assert "| 4 | 0.833 |" in table(cases, verdicts)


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
        Case("paraphrase", "The museum shuts every evening.", True, evidence),
        Case("padded", "The museum closes at dusk to save money.", False, evidence),
    ]
    checker = Checker(models, fit(cases, models))
    verdicts = [checker.check(case.sentence, evidence).verdict for case in cases]
    assert verdicts == ["supported", "unconfirmed"]
