"""Consult memory before planning. Source text may become evidence; an earlier report never does."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from tools.memory.recollection import RecalledPassage
from tools.records.log import PastRun, Recall, ResearchLog
from tools.records.log_store import read_log
from tools.research.inquiry import Inquiry, Question
from tools.research.intake import refuse_unfit, take_in
from tools.research.supply import MEMORY, is_fresh
from tools.research.upkeep import rebuild_index
from utils.errors import ReadError, StoreError
from utils.text import counted
from utils.words import coverage

_NEAREST = 24
_CLOSE = 0.4  # The similarity from which a passage is worth the reranker's time.
_ANSWERS = 0.5  # The relevance from which its source is taken.
_MOST_SOURCES = 10
_SIMILAR_RUN = 0.55
_MOST_RUNS = 3


def recall(inquiry: Inquiry, most_sources: int) -> None:
    """Put what memory has on the topic into the library, and on record."""
    parts, journal, topic = inquiry.parts, inquiry.journal, inquiry.topic
    record = Recall()
    passages: dict[str, float] = {}
    runs: dict[str, str] = {}
    if parts.use_web:  # Without it, only the user's files may be evidence.
        _mend_index(inquiry)
        for query in dict.fromkeys((topic.query, *topic.parts)):
            inquiry.control.check()
            found = parts.memory.recall(query, _NEAREST)
            runs |= {run.id: run.topic for run in found.runs if run.similarity >= _SIMILAR_RUN}
            for url, score in _answering(inquiry, query, found.passages):
                passages[url] = max(score, passages.get(url, 0))
    record.runs = [PastRun(id=i, topic=text) for i, text in runs.items()][:_MOST_RUNS]
    most = min(_MOST_SOURCES, most_sources // 2)
    for url in sorted(passages, key=lambda url: -passages[url])[:most]:
        _take(inquiry, url, record)
    if record.sources:
        record.changes.append(
            f"{counted(len(record.sources), 'source')} came from memory, and the queries "
            "that those answer download fewer pages."
        )
    if record.stale:
        why = "the question is time-sensitive" if topic.is_timely else "of their age"
        record.changes.append(
            f"Remembered pages to be read again because {why}: {len(record.stale)}."
        )
    journal.log.recalled = record


def remembered_questions(inquiry: Inquiry) -> list[Question]:
    """The queries that served similar runs, and what those left open, the closest first."""
    record, topic = inquiry.journal.log.recalled, inquiry.topic
    if not record or topic.is_lookup:
        return []
    texts: list[str] = []
    for run in record.runs:
        with suppress(StoreError):  # Its log was deleted, which leaves nothing to learn.
            texts += _worth_asking_again(read_log(inquiry.parts.logs.path(run.id)))
    # A query about another product or drug may be close in meaning, and is still off the topic.
    names = inquiry.library.names_among(topic.text)
    texts = [t for t in dict.fromkeys(texts) if all(coverage(name, t) == 1 for name in names)]
    fits = dict(zip(texts, inquiry.ranker.similarity(topic.query, texts), strict=True))
    close = sorted((t for t in texts if fits[t] >= _SIMILAR_RUN), key=lambda t: -fits[t])
    return [Question(text, "memory", topic.query) for text in close]


def _worth_asking_again(log: ResearchLog) -> list[str]:
    if not (log.rounds and log.settings.get("web", True)):
        return []  # The queries of a run without the web may hold words from the user's files.
    cited = {citation.source for claim in log.claims for citation in claim.citations}
    asked = [finding.query for finding in log.findings]
    fruitful = [f.query for f in log.findings[1:] if cited.intersection(f.sources)]
    return [*(gap for gap in log.rounds[-1].gaps if gap not in asked), *fruitful]


def _mend_index(inquiry: Inquiry) -> None:
    if inquiry.parts.memory.needs_rebuild():
        try:
            rebuild_index(inquiry.parts, inquiry.control)
        except StoreError as error:
            inquiry.journal.fail("recall", "the index", str(error))


def _answering(
    inquiry: Inquiry, query: str, passages: Sequence[RecalledPassage]
) -> Iterator[tuple[str, float]]:
    close = [passage for passage in passages if passage.similarity >= _CLOSE]
    scores = inquiry.ranker.relevance(query, [passage.text for passage in close])
    return ((p.url, score) for p, score in zip(close, scores, strict=True) if score >= _ANSWERS)


def _take(inquiry: Inquiry, url: str, record: Recall) -> None:
    kept = inquiry.parts.memory.document_at(url)
    if kept is None:
        return
    try:
        refuse_unfit(inquiry, kept.document)
    except ReadError:
        return
    # A paper does not change, and every run asks anew whether it has been retracted.
    if kept.document.info.kind != "paper" and not is_fresh(inquiry, kept):
        record.stale.append(url)
    elif take_in(inquiry, kept.document, MEMORY, remembered=True):
        record.sources.append(kept.document.info.url)
