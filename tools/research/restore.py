"""Bring back a run's working state from its log, up to its last finished round."""

from typing import Literal

from tools.records.events import Notice
from tools.records.log import Asked, ResearchLog, Round
from tools.records.source import Document, Source, SourceInfo
from tools.research.fetch import fetch_address
from tools.research.inquiry import Inquiry, Question
from tools.research.intake import passages_of
from utils.errors import ReadError
from utils.text import counted


def restore(inquiry: Inquiry) -> list[Question]:
    """Fill the library and the questions. Returns the plan of a round that was not finished."""
    log = inquiry.journal.log
    if not log.sources:  # Nothing was reached, so the rounds are worth another try.
        log.rounds = [record.model_copy(update={"reasoning": ""}) for record in log.rounds[:1]]
    workbook = inquiry.journal.workbook
    if log.rounds and not log.rounds[-1].reasoning:
        # The plan leaves the log until its round starts again, and must outlive another stop.
        workbook.put(f"round {len(log.rounds)}", log.rounds[-1])
        unfinished: Round | None = log.rounds.pop()
        _undo_round(log)
    else:
        unfinished = workbook.get(Round, f"round {len(log.rounds) + 1}")
    inquiry.questions = [q for record in log.rounds for q in _questions(inquiry, record)]
    inquiry.searches_answered = len({search.query for search in log.searches})
    if log.sources:
        with inquiry.journal.stage("recall", "Opening the sources read before"):
            _fill_library(inquiry)
    return _questions(inquiry, unfinished) if unfinished else []


def _undo_round(log: ResearchLog) -> None:
    """The round is done again from the workbook, which gives what it gave before."""
    done = len(log.rounds)
    asked = {query for record in log.rounds for query in record.queries}
    log.findings = [finding for finding in log.findings if finding.depth < done]
    log.searches = [search for search in log.searches if search.query in asked]
    dropped = {source.url for source in log.sources if (source.round or 0) > done}
    log.sources = [source for source in log.sources if source.url not in dropped]
    kept = {source.url for source in log.sources}
    log.citation_edges = [e for e in log.citation_edges if {e.citing, e.cited} <= kept]
    if log.recalled:
        log.recalled.reused = [url for url in log.recalled.reused if url in kept]
    # A page with a failure on record would not be tried again.
    log.failures = [
        f
        for f in log.failures
        if f.target not in dropped and (done or f.stage not in ("search", "read"))
    ]


def _questions(inquiry: Inquiry, record: Round) -> list[Question]:
    topic = inquiry.topic

    def guessed(query: str) -> Asked:
        """The first release's logs have a query's words alone."""
        if query == topic.query:
            return Asked(text=query, kind="topic")
        kind: Literal["part", "lead"] = "part" if query in topic.parts else "lead"
        return Asked(text=query, kind=kind, parent=topic.query)

    return [
        Question(a.text, a.kind, a.parent) for a in record.questions or map(guessed, record.queries)
    ]


def _fill_library(inquiry: Inquiry) -> None:
    """Every source keeps its number, even one whose text is gone."""
    log, library, parts = inquiry.journal.log, inquiry.library, inquiry.parts
    sources = sorted(log.sources, key=lambda source: source.n)
    kept = {source.url: _kept(inquiry, source) for source in sources}
    if missing := sum(document is None for document in kept.values()):
        notice = f"Reading {counted(missing, 'source')} again, since memory does not hold the text."
        parts.events.emit(Notice(notice, "info"))
    for source in sources:
        inquiry.control.check()
        text = kept[source.url] or _read_again(inquiry, source)
        info = SourceInfo.model_validate(source.model_dump())
        document = Document(info, text.blocks if text else ())
        passages = passages_of(parts, document)
        added = library.add(document, passages, source.provider)
        added.round = source.round
        if not log.revision:  # The process that read it may have ended before indexing.
            parts.memory.queue(document, passages)
        if text is None:
            added.content_hash, added.reprint_of = source.content_hash, source.reprint_of
    log.sources = library.sources


def _kept(inquiry: Inquiry, source: Source) -> Document | None:
    in_hand = inquiry.journal.workbook.get(Document, source.content_hash)
    return in_hand or inquiry.parts.memory.document_with(source.content_hash, source.url)


def _read_again(inquiry: Inquiry, source: Source) -> Document | None:
    parts, control = inquiry.parts, inquiry.control
    try:
        if source.origin == "local":
            document = parts.files.read(source.url, control)
        else:
            document = fetch_address(parts, source.url, control).document
    except ReadError as error:
        inquiry.journal.fail("read", source.url, f"It could not be read again. {error}")
        return None
    inquiry.journal.workbook.put(source.content_hash, document)
    return document
