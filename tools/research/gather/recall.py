"""Consult memory first. Source text may become evidence; an earlier report never does."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

from tools.evidence.rank import Ranker
from tools.records.brief import Brief
from tools.records.log import PastRun, Recall
from tools.research.gather.intake import Intake
from tools.research.gather.supply import MEMORY, Supply
from tools.search.scope import allows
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
    for sub in (
        sub
        for sub in brief.sub_questions
        if sub.kind != "angle" and sub.side in ("any", "published")
    ):
        control.check()
        found = intake.parts.memory.recall(sub.text, _NEAREST)
        runs |= {run.id: run.topic for run in found.runs if run.similarity >= _SIMILAR_RUN}
        close = [passage for passage in found.passages if passage.similarity >= _CLOSE]
        fits = ranker.relevance(sub.text, [passage.text for passage in close])
        for passage, fit in zip(close, fits, strict=True):
            scores[passage.url] = max(fit, scores.get(passage.url, 0))
    record = Recall(runs=[PastRun(id=i, topic=text) for i, text in runs.items()][:_MOST_RUNS])
    best = sorted((url for url in scores if scores[url] >= _ANSWERS), key=lambda url: -scores[url])
    _take(best[: min(_MOST_SOURCES, most_sources // 2)], intake, brief.timely, record, control)
    if record.sources:
        record.changes.append(
            f"{counted(len(record.sources), 'source')} came from memory, and the queries "
            "that those answer download fewer pages."
        )
    if record.stale:
        record.changes.append(f"Remembered pages checked with their sites: {len(record.stale)}.")
    return record


def _take(
    urls: Sequence[str], intake: Intake, timely: bool, record: Recall, control: Control
) -> None:
    recorder = intake.recorder
    supply = Supply(intake, timely)
    # A copy that is too old for the run may have been updated since, so only its site counts yet.
    sites = replace(intake.scope, since=None)
    found = filter(None, map(intake.parts.memory.document_at, urls))
    copies = {c.document.info.url: c for c in found if allows(sites, c.document.info)}
    record.stale = [url for url, copy in copies.items() if supply.needs_check(copy)]
    # The child is cancelled first on the way out, so the pool never waits for a download.
    with ThreadPoolExecutor(_MOST_SOURCES) as pool, control.child() as child:
        reads = {url: pool.submit(supply.recalled, copy, child) for url, copy in copies.items()}
        for url, read in reads.items():
            try:
                fetched = read.result()
            except ReadError as error:
                recorder.fail("read", url, str(error))
                continue
            document, copy, day = fetched.document, fetched.remembered, fetched.read_on
            with suppress(ReadError):  # It is outside this run's limits.
                intake.refuse_unfit(document)
                recorder.fail_all(fetched.failures)
                if intake.take(document, MEMORY, remembered=copy, read_on=day):
                    record.sources.append(document.info.url)
