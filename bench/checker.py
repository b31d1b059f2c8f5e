"""Measure the checker: python -m bench.checker --data DIR. docs/checking.md has the figures."""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from bench.checker_cases import PUBLIC, Case, cutter, public_cases, written_cases
from bench.checker_fit import fit
from bench.checker_scores import RememberingModels
from tools.evidence.checker.check import Checker
from tools.models.small import SmallModels
from utils.config import RagSettings

SETS = ("written", *PUBLIC)
_BALANCED = {"wice": ("WiCE, whole page", "0.70"), "expertqa": ("ExpertQA", "0.68")}
_SHARES = {
    "changed": ("One number, name or negation changed, passed", {"supported"}, "under 3%"),
    "spliced": ("Spliced or swapped, passed", {"supported"}, "none set"),
    "padded": ("Padded with what the source lacks, passed", {"supported"}, "none set"),
    "paraphrase": ("Faithful paraphrases, confirmed", {"supported"}, "80%"),
    "prose": ("Faithful sections, kept", {"supported", "inference", "unconfirmed"}, "95%"),
}


def main(argv: Sequence[str] | None = None) -> int:
    """Print a Markdown table of the checker's accuracy, or fit its weights."""
    options = _parser().parse_args(argv)
    embedder = RagSettings().embedding_model
    models = RememberingModels(embedder, options.cache) if options.cache else SmallModels(embedder)
    try:
        cases = _cases(options, models)
    except (OSError, ValueError) as error:
        print(f"Cannot read the data: {error}", file=sys.stderr)
        return 2
    if options.fit:
        try:
            print(fit(cases, models))
        except ValueError as error:
            print(f"Cannot fit: {error}", *models.problems().values(), sep="\n", file=sys.stderr)
            return 1
        return 0
    checker, started = Checker(models), time.process_time()
    verdicts = [checker.check(c.sentence, c.passages, c.before, c.topic).verdict for c in cases]
    if problems := models.problems():
        print(*problems.values(), sep="\n", file=sys.stderr)
        return 1
    print(table(cases, verdicts))
    print(f"\n{(time.process_time() - started) / len(cases):.2f} CPU seconds a sentence")
    return 0


def table(cases: Sequence[Case], verdicts: Sequence[str]) -> str:
    """One row for each group of cases."""
    lines = ["| Measure | Sentences | Result | Target | Verdicts |", "|" + " --- |" * 5]
    for group in dict.fromkeys(case.group for case in cases):
        rows = [(c.true, v) for c, v in zip(cases, verdicts, strict=True) if c.group == group]
        if group in _BALANCED:
            name, target = _BALANCED[group]
            true, false = (
                [v == "supported" for t, v in rows if t == want] for want in (True, False)
            )
            result = f"{(_mean(true) + 1 - _mean(false)) / 2:.3f}"
            detail = f"passed {_mean(true):.0%} of the supported, {_mean(false):.0%} of the rest"
        else:
            name, counted, target = _SHARES[group]
            result = f"{_mean([verdict in counted for _, verdict in rows]):.1%}"
            counts = Counter(verdict for _, verdict in rows).most_common()
            detail = ", ".join(f"{count} {verdict}" for verdict, count in counts)
        lines.append(f"| {name} | {len(rows)} | {result} | {target} | {detail} |")
    return "\n".join(lines)


def _mean(values: Sequence[bool]) -> float:
    return sum(values) / len(values) if values else float("nan")


def _cases(options: argparse.Namespace, models: SmallModels) -> list[Case]:
    part = "fit" if options.fit else options.part
    to_passages = cutter(*models.piece_counter())
    cases: list[Case] = []
    for name in options.only:
        found = (
            written_cases(options.data, options.manuals, part, to_passages)
            if name == "written"
            else public_cases(options.data, name, part, to_passages)
        )
        cases += islice(found, options.limit)
    if not cases:
        raise ValueError("it has no rows")
    return cases


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m bench.checker", description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, required=True, metavar="DIR", help="the folder of public data sets")
    add("--manuals", type=Path, default=Path("/usr/share/doc"), help="Debian's manuals")
    add("--limit", type=int, help="at most this many sentences of each set")
    add("--only", nargs="+", choices=SETS, default=SETS, help="the sets to use")
    add("--part", choices=("fit", "test"), default="test", help="the half to measure")
    add("--fit", action="store_true", help="print the weights that do best on the fitting half")
    add("--cache", type=Path, metavar="FILE", help="keep the models' answers here between runs")
    return parser


if __name__ == "__main__":
    sys.exit(main())
