"""Score the multi-hop questions: were both gold pages cited, among few enough sources?"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from bench import measures
from bench.closed_web import WIKIPEDIA, wikipedia_path
from bench.dataset import Question
from bench.results import Run
from bench.tables import one_line, share, table

MAX_SOURCES = 6


def tally(run: Run, question: Question) -> Counter[str]:
    """Count one run, such that the counts of several can be added."""
    both_cited = not _missing(run, question, measures.cited_sources(run))
    sources = len(measures.named_sources(run))
    passed = int(both_cited and sources <= MAX_SOURCES)
    return Counter(
        {
            "runs": 1,
            "failed": int(run.log.status == "failed"),
            "passed": passed,
            "cited": int(both_cited),
            "read": int(not _missing(run, question, set(run.pages))),
            "sources": sources,
            question.type: 1,
            f"{question.type} passed": passed,
        }
    )


def summary(systems: Mapping[str, Sequence[Run]], questions: Mapping[str, Question]) -> str:
    """Return the table, with one column for each system."""
    columns = []
    for runs in systems.values():
        c: Counter[str] = Counter()
        for run in runs:
            c.update(tally(run, questions[run.id]))
        kinds = sorted({question.type for question in questions.values()})
        columns.append(
            {
                f"Both gold pages cited, at most {MAX_SOURCES} sources": share(
                    c["passed"], len(runs)
                ),
                **{f"The same, {k} questions": share(c[f"{k} passed"], c[k]) for k in kinds},
                "Both cited, any number of sources": share(c["cited"], len(runs)),
                "Both read": share(c["read"], len(runs)),
                "Sources cited a report": f"{c['sources'] / len(runs):.1f}",
                "Seconds a question": f"{sum(r.log.usage.seconds for r in runs) / len(runs):.1f}",
                "Failed runs": str(c["failed"]),
            }
        )
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    return table(["Measure", *systems], rows)


def faults(
    systems: Mapping[str, Sequence[Run]], questions: Mapping[str, Question]
) -> Iterator[str]:
    """Yield each question that was missed, and how."""
    for system, runs in systems.items():
        for run in runs:
            question = questions[run.id]
            counts = tally(run, question)
            if not counts["passed"]:
                yield one_line(
                    f"- ({system}, {run.id}) {question.question} Sources: {counts['sources']}; "
                    f"not read: {_missing(run, question, set(run.pages))}; "
                    f"not cited: {_missing(run, question, measures.cited_sources(run))}"
                )


def _missing(run: Run, question: Question, numbers: set[int]) -> list[str]:
    paths = {p.path for n, p in run.pages.items() if n in numbers and p.site == WIKIPEDIA}
    return [title for title in question.gold_titles if wikipedia_path(title) not in paths]
