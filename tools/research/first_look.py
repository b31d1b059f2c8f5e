"""Show a first finding before the model has planned, which on a laptop takes half a minute.

Nothing here is wasted or on record: the first round finds the search and the pages in the
workbook, and meets any failure for itself.
"""

import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from copy import copy
from typing import TypeVar

from tools.evidence.library import Library
from tools.records.events import FindingMade
from tools.research.evaluate import gist
from tools.research.inquiry import Inquiry, Question
from tools.research.intake import passages_of, refuse_unfit
from tools.research.reading_list import ReadingList
from tools.research.routing import by_its_words
from tools.research.supply import Supply
from tools.search.query import Query
from utils.control import Control
from utils.errors import Cancelled, ReadError

T = TypeVar("T")

_PAGES = 2
_SECONDS = 4  # For the search, and again for the pages.


def first_look(inquiry: Inquiry, is_profile_known: bool) -> None:
    """Search for the question as it was asked, and tell the best sentence of the top pages."""
    parts, scout = inquiry.parts, copy(inquiry)
    if not is_profile_known:
        # The profile that is yet to be chosen might keep the question from these services.
        scout.profile = by_its_words(parts.profiles, inquiry.topic.text)
        if not all(profile.sources.get("web") for profile in parts.profiles.values()):
            return
    question, library = Question(inquiry.topic.query, "topic"), Library()
    supply, settings = Supply(scout), parts.config.search
    query = Query(
        question.text, settings.max_search_results, (), inquiry.scope, inquiry.topic.language
    )
    with ThreadPoolExecutor(_PAGES) as pool, inquiry.control.child() as control:
        search = pool.submit(supply.search, query, control)
        inquiry.wait_for_embedder()
        hits = [hit for results in _in_time([search], control) for hit in results.hits]
        listed = ReadingList(scout, question, hits, settings.auto_fetch_threshold, set())
        # No paper, since none has been checked for a retraction yet.
        pages = [hit for hit in listed.worthy if hit.info.kind != "paper"][:_PAGES]
        reads = [pool.submit(supply.fetch, hit, control, False) for hit in pages]
        for fetched in (f for f in _in_time(reads, control) if f.document.info.kind != "paper"):
            with suppress(ReadError):
                refuse_unfit(scout, fetched.document)
                library.add(fetched.document, passages_of(parts, fetched.document), None)
    question.ranked = inquiry.ranker.search(question.text, library, 6)
    for ranked in question.evidence[:1]:
        passage = ranked.passage
        parts.events.emit(FindingMade(question.text, gist(question, passage), passage.title))


def _in_time(jobs: list[Future[T]], control: Control) -> list[T]:
    deadline = time.monotonic() + _SECONDS
    while wait(jobs, timeout=0.05).not_done and time.monotonic() < deadline:
        control.check()
    results = []
    for job in jobs:
        with suppress(ReadError, Cancelled):
            results += [job.result()] if job.done() else []
    control.check()
    return results
