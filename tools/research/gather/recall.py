"""Consult memory first. Source text may become evidence; an earlier report never does."""

from contextlib import suppress

from tools.evidence.rank import Ranker
from tools.records.brief import Brief
from tools.records.log import PastRun, Recall
from tools.research.gather.intake import Intake
from tools.research.gather.supply import MEMORY, is_fresh
from utils.control import Control
from utils.errors import ReadError
from utils.text import counted

_NEAREST = 24
_CLOSE = 0.4  # The similarity from which a passage is worth the reranker's time.
_ANSWERS = 0.5  # The relevance from which its source is taken.
_MOST_SOURCES = 10
_SIMILAR_RUN = 0.55
_MOST_RUNS = 3


def recall(
    brief: Brief, intake: Intake, ranker: Ranker, most_sources: int, control: Control
) -> Recall:
    """Put what memory has on the sub-questions into the library."""
    scores: dict[str, float] = {}
    runs: dict[str, str] = {}
    for sub in (sub for sub in brief.sub_questions if sub.kind != "angle"):
        control.check()
        found = intake.parts.memory.recall(sub.text, _NEAREST)
        runs |= {run.id: run.topic for run in found.runs if run.similarity >= _SIMILAR_RUN}
        close = [passage for passage in found.passages if passage.similarity >= _CLOSE]
        fits = ranker.relevance(sub.text, [passage.text for passage in close])
        for passage, fit in zip(close, fits, strict=True):
            scores[passage.url] = max(fit, scores.get(passage.url, 0))
    record = Recall(runs=[PastRun(id=i, topic=text) for i, text in runs.items()][:_MOST_RUNS])
    best = sorted((url for url in scores if scores[url] >= _ANSWERS), key=lambda url: -scores[url])
    for url in best[: min(_MOST_SOURCES, most_sources // 2)]:
        with suppress(ReadError):  # It is outside this run's limits.
            _take(url, intake, brief.timely, record)
    if record.sources:
        record.changes.append(
            f"{counted(len(record.sources), 'source')} came from memory, and the queries "
            "that those answer download fewer pages."
        )
    if record.stale:
        why = "the question is time-sensitive" if brief.timely else "of their age"
        record.changes.append(
            f"Remembered pages to be read again because {why}: {len(record.stale)}."
        )
    return record


def _take(url: str, intake: Intake, timely: bool, record: Recall) -> None:
    if kept := intake.parts.memory.document_at(url):
        intake.refuse_unfit(kept.document)
        # A paper does not change, and every run asks anew whether it has been retracted.
        if kept.document.info.kind != "paper" and not is_fresh(kept, timely):
            record.stale.append(url)
        elif intake.take(kept.document, MEMORY, remembered=True):
            record.sources.append(kept.document.info.url)
