"""Run PubMedQA's questions against the scholarly stand-ins: is the right paper cited?"""

import contextlib
import json
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench import dataset, measures
from bench.results import Folder, Run, Snapshot, Source
from bench.stack import LATENCY, Stack
from bench.tables import one_line, share, table
from scripts.stack import scholar
from scripts.stack.scholar_papers import read_pubmedqa

FILE = "pubmedqa.jsonl"


class StandIns(Stack):
    """All that a run without a model needs of a stack: a config."""

    def __init__(self, config: Path) -> None:
        self.config = config

    def snapshot(self, sources: Sequence[Source]) -> Snapshot:
        """Fetch nothing: a paper is known by its PMID."""
        return Snapshot()


@dataclass(frozen=True)
class Score:
    """What one run did with the paper that its question came from."""

    run: Run
    read: bool
    cited: bool


def questions(data: Path) -> list[tuple[str, str]]:
    """Return each paper's PMID with its question, in the order of the file."""
    return [(str(row["pmid"]), row["question"]) for row in dataset.rows(data / FILE)]


@contextlib.contextmanager
def connect(data: Path) -> Iterator[Stack]:
    """Serve all the papers for the length of the block. Footnote may contact nothing else."""
    with (
        scholar.serve(read_pubmedqa(data / FILE), LATENCY) as services,
        tempfile.TemporaryDirectory() as folder,
    ):
        config = Path(folder, "config.json")
        config.write_text(json.dumps({"search": services.settings()}), encoding="utf-8")
        yield StandIns(config)


def score(run: Run, folder: Folder) -> Score:
    """Score a saved run, whose id is the right paper's PMID."""
    sources = json.loads((folder.path / f"{run.id}.json").read_bytes()).get("sources", [])
    right = {source["n"] for source in sources if source.get("pmid") == run.id}
    return Score(run, bool(right), bool(right & measures.cited_sources(run)))


def summary(scores: Sequence[Score]) -> str:
    """Return the table."""
    runs = [each.run for each in scores]
    sources = sum(len(measures.cited_sources(run)) for run in runs)
    rows = [
        ["Right paper cited", share(sum(each.cited for each in scores), len(runs))],
        ["Right paper read", share(sum(each.read for each in scores), len(runs))],
        ["Sources cited a report", f"{sources / len(runs):.1f}"],
        ["Seconds a question", f"{sum(run.log.usage.seconds for run in runs) / len(runs):.1f}"],
        ["Failed runs", str(sum(run.log.status == "failed" for run in runs))],
    ]
    return table(["Measure", "no-model"], rows)


def faults(scores: Sequence[Score], asked: Mapping[str, str]) -> Iterator[str]:
    """Yield each question whose paper was not cited, and how far the run got."""
    for each in scores:
        if not each.cited:
            run, reached = each.run, "Read, but not cited" if each.read else "Not read"
            yield one_line(
                f"- ({run.id}) {asked[run.id]} {reached}; status: {run.log.status}; "
                f"sources cited: {len(measures.cited_sources(run))}"
            )
