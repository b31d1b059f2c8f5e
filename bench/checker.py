"""Measure the checker: python -m bench.checker --data DIR. docs/benchmark.md has the figures."""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from bench import checker_cases as sets
from bench.checker_cases import Case
from bench.checker_fit import fit
from bench.checker_judge import with_a_writer
from bench.checker_scores import RememberingModels
from bench.tables import share, table
from tools.evidence.checker.check import Checker
from tools.models.small import SmallModels
from tools.models.small_runtime import side_by_side
from utils.config import RagSettings

SETS = ("general", "manuals", "languages", "verbatim", *sets.PUBLIC)
_STANDING = ("supported", "inference", "link")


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
    started = time.process_time()
    if options.fit:
        result = "\n".join(f"{reader}: {scale}" for reader, scale in fit(cases, models).items())
    else:
        result = figures({name: _verdicts(c, models, options) for name, c in cases.items()})
    if problems := models.problems():
        print(*problems.values(), sep="\n", file=sys.stderr)
        return 1
    seconds = (time.process_time() - started) / sum(map(len, cases.values()))
    print(f"{result}\n\n{seconds:.2f} CPU seconds a sentence")
    return 0


def verdict(case: Case, checker: Checker) -> str:
    """The checker's word on a case, as a report would have it before the writer's repair."""
    text, passages = case.frame + case.sentence, case.passages
    cited = [passages[n - 1] for n in case.cited]
    check = checker.check(text, passages, case.before, case.topic, cited=cited, quickly=case.own)
    if case.own:
        check = checker.as_reasoning(text, check, passages, case.before, case.topic)
    return check.verdict


def figures(verdicts: Mapping[str, Sequence[tuple[Case, str]]]) -> str:
    """One row for each group of each set."""
    rows = []
    for name, judged in verdicts.items():
        for group in dict.fromkeys(case.group for case, _ in judged):
            found = [(case.true, v) for case, v in judged if case.group == group]
            counts = Counter(v for _, v in found).most_common()
            if group in sets.PUBLIC:
                right = ([(v == "supported") == t for t, v in found if t == w] for w in (1, 0))
                result = f"balanced accuracy {sum(sum(r) / (len(r) or 1) for r in right) / 2:.3f}"
            elif found[0][0]:
                lost = sum(v.removeprefix("reworded, ") not in _STANDING for _, v in found)
                result = f"marked or removed {share(lost, len(found))}"
            else:
                result = f"passed {share(sum(v in _STANDING for _, v in found), len(found))}"
            rows.append([name, group, result, ", ".join(f"{n} {v}" for v, n in counts)])
    return table(["Set", "Sentences", "Result", "Verdicts"], rows)


def _verdicts(
    cases: Sequence[Case], models: SmallModels, options: argparse.Namespace
) -> list[tuple[Case, str]]:
    if options.ollama:
        return with_a_writer(cases, models, options.ollama, options.model, options.billions)
    found = side_by_side(partial(verdict, checker=Checker(models)), cases)
    return list(zip(cases, found, strict=True))


def _cases(options: argparse.Namespace, models: SmallModels) -> dict[str, list[Case]]:
    part, data = "fit" if options.fit else options.part, options.data
    to_passages = sets.cutter(*models.piece_counter())
    found = {
        "general": sets.general_cases(data, part),
        "manuals": sets.manual_cases(data, options.manuals, part, to_passages),
        "languages": sets.language_cases(part),
        "verbatim": sets.verbatim_cases(data, part, to_passages),
        **{name: sets.public_cases(data, name, part, to_passages) for name in sets.PUBLIC},
    }
    cases = {name: list(islice(found[name], options.limit)) for name in options.only}
    if not all(cases.values()):
        raise ValueError("a set has no rows")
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
    add("--ollama", metavar="URL", help="let a model there judge and repair the doubts")
    add("--model", default="", help="that model's name")
    add("--billions", type=float, help="take it for this size, which decides whether it judges")
    return parser


if __name__ == "__main__":
    sys.exit(main())
