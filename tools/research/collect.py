"""Run a round's searches, read the most promising results, and rank what they say."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import TypeVar

from tools.records.events import QuerySearched
from tools.records.log import Search
from tools.records.source import Block, Document, Hit, Source, SourceInfo
from tools.research.evaluate import STRONG
from tools.research.fetch import Fetched, fetch_address, fetch_hit
from tools.research.inquiry import Inquiry, Question
from tools.research.intake import keys_of, refuse_unfit, take_in
from tools.research.reading_list import ReadingList
from tools.research.scholarship import Scholar
from tools.research.supply import MEMORY, Supply
from tools.search.query import Query, Results
from utils.control import Control
from utils.errors import Cancelled, ReadError
from utils.language import detect_language
from utils.urls import canonical_url

T = TypeVar("T")
Reads = list[tuple[Hit, Future[Fetched]]]

_SPARE_PAGES = 2
_THREADS = 6


@dataclass(frozen=True)
class Reach:
    """How far a round goes. `threshold` is the similarity from which a hit is worth reading.

    With `deep`, each further kind of source adds to `pages`, and papers' references are followed.
    """

    pages: int
    results: int
    threshold: float
    seconds: float
    max_sources: int
    engines: tuple[str, ...] = ()
    fetch: bool = True
    deep: bool = False


class Collector:
    """Searches and downloads run in parallel. Their results are taken in a fixed order, so that
    the same web gives the same run."""

    def __init__(self, inquiry: Inquiry, reach: Reach) -> None:
        self._inquiry = inquiry
        self._reach = reach
        self._scholar = Scholar(inquiry)
        self._supply = Supply(inquiry)
        self._deadline = 0.0
        # A resumed run has tried what its log has.
        log = inquiry.journal.log
        self._tried = {canonical_url(f.target) for f in log.failures if f.stage == "read"}
        self._tried.update(key for s in log.sources if s.round != 0 for key in keys_of(s))

    def collect(self, questions: Sequence[Question], stale: Sequence[str] = ()) -> None:
        """Search for each question, and add what is read to the library, `stale` pages too."""
        inquiry, reach, supply = self._inquiry, self._reach, self._supply
        with ThreadPoolExecutor(_THREADS) as pool, inquiry.control.child() as control:
            searches = [pool.submit(supply.search, self._query(q), control) for q in questions]
            # Loading the small models is not searching, so the clock starts after it.
            inquiry.wait_for_embedder()
            self._deadline = time.monotonic() + reach.seconds

            def start(hits: Iterable[Hit], is_key: Callable[[Hit], bool]) -> Reads:
                return [(h, pool.submit(supply.fetch, h, control, is_key(h))) for h in hits]

            old = (Hit(SourceInfo(url=url, title=""), "", MEMORY) for url in stale)
            again = start(self._untried(old, len(stale)), lambda _: True)
            rounds = []
            for question, search in zip(questions, searches, strict=True):
                hits = self._hits(question, search)
                listed = ReadingList(inquiry, question, hits, reach.threshold, self._tried)
                if not reach.fetch:
                    self._take_snippets(listed.ranked)
                    continue
                # The user's own question deserves a longer look than one that we made up.
                wanted = reach.pages + 2 * (question.kind == "topic" and len(questions) > 1)
                wanted += 2 * (listed.kinds - 1) * reach.deep
                chosen = self._untried(self._spared(question, listed.worthy, wanted), wanted)
                rounds.append((start(chosen, listed.is_key), listed))
            for hit, read in again:
                self._take(hit, read)
            for reads, listed in rounds:
                planned, spares = len(reads), iter(listed.ranked)
                for hit, read in reads:  # Grows by a spare for each page that fails.
                    if not self._take(hit, read) and len(reads) < planned + _SPARE_PAGES:
                        reads += start(self._untried(spares, 1), listed.is_key)

            def in_time(job: Callable[[Control], T]) -> T | None:
                return self._result(pool.submit(job, control))

            if reach.deep and not self._out_of_time():
                room = reach.max_sources - len(inquiry.library.entries)
                self._tried |= self._scholar.follow(in_time, min(reach.pages, room))
        self._scholar.flag_retractions()

    def read(self, address: str) -> Source:
        """Add the page or paper that the user named to the library. Raises ReadError."""
        inquiry = self._inquiry
        fetched = fetch_address(inquiry.parts, address, inquiry.control)
        inquiry.journal.fail_all(fetched.failures)
        take_in(inquiry, fetched.document, None)
        self._tried |= keys_of(fetched.document.info)
        self._scholar.flag_retractions()
        source = inquiry.library.twin(fetched.document)
        return source or inquiry.library.source(fetched.document.info.url)

    def rank(self, question: Question) -> None:
        """Find the best passages for a question in all that has been read."""
        self._inquiry.control.check()
        limit = 24 if question.is_core else 8
        library = self._inquiry.library
        question.ranked = self._inquiry.ranker.search(question.text, library, limit)

    def _query(self, question: Question) -> Query:
        text, reach = question.text, self._reach
        return Query(text, reach.results, reach.engines, self._inquiry.scope, detect_language(text))

    def _spared(self, question: Question, hits: Sequence[Hit], wanted: int) -> Iterator[Hit]:
        """The hits to read. Each remembered source that answers a query spares it a download."""
        inquiry = self._inquiry
        recall = inquiry.journal.log.recalled
        if not (recall and (known := {*recall.sources, *recall.reused})):
            yield from hits
            return
        ranked = inquiry.ranker.search(question.text, inquiry.library, 8)
        answering = {r.passage.url for r in ranked if r.score >= STRONG} & known
        downloads = max(wanted - len(answering), 1)
        for hit in [hit for hit in hits if self._tried.isdisjoint(keys_of(hit.info))][:wanted]:
            is_free = self._supply.needs_no_download(hit)
            if is_free or downloads > 0:
                downloads -= not is_free
                yield hit

    def _hits(self, question: Question, search: Future[Results]) -> Sequence[Hit]:
        inquiry = self._inquiry
        results = self._result(search)
        if results is None:
            inquiry.journal.fail("search", question.text, self._why_unfinished())
            return ()
        inquiry.journal.fail_all(results.failures)
        inquiry.journal.log.searches += [
            Search(query=question.text, service=name, hits=hits) for name, hits in results.searched
        ]
        if results.answered:
            inquiry.searches_answered += 1
            inquiry.parts.events.emit(QuerySearched(question.text, len(results.hits)))
        return results.hits

    def _untried(self, hits: Iterator[Hit], count: int) -> Iterator[Hit]:
        while count and not self._out_of_time() and (hit := next(hits, None)):
            if self._tried.isdisjoint(keys := keys_of(hit.info)):
                self._tried |= keys
                count -= 1
                yield hit

    def _take(self, hit: Hit, read: Future[Fetched]) -> bool:
        """Add a downloaded page to the library. False if another should be read in its place."""
        inquiry = self._inquiry
        if len(inquiry.library.entries) >= self._reach.max_sources:
            read.cancel()
            return True
        try:
            fetched = self._result(read)
            if fetched is None and hit.info.read_as == "abstract":
                inquiry.journal.fail("read", hit.info.url, "Its full text did not come in time.")
                fetched = fetch_hit(inquiry.parts, hit, inquiry.control, whole=False)
            if fetched is None:
                raise ReadError(self._why_unfinished())
            inquiry.journal.fail_all(fetched.failures)
            refuse_unfit(inquiry, fetched.document)
        except ReadError as error:
            inquiry.journal.fail("read", hit.info.url, str(error))
            return False
        document, recall = fetched.document, inquiry.journal.log.recalled
        self._tried |= keys_of(document.info)
        if not take_in(inquiry, document, hit.provider, remembered=fetched.remembered):
            return bool(recall and document.info.url in recall.sources)
        if recall and fetched.remembered:
            recall.reused.append(document.info.url)
        return True

    def _take_snippets(self, hits: Sequence[Hit]) -> None:
        for hit in hits:
            if hit.snippet:
                info = hit.info.model_copy(update={"read_as": "snippet"})
                take_in(self._inquiry, Document(info, (Block(hit.snippet),)), hit.provider)

    def _result(self, future: Future[T]) -> T | None:
        """The outcome of a job, or None if the round ends first."""
        while not wait([future], timeout=0.05).done:
            self._inquiry.control.check()
            if self._out_of_time():
                return None
        try:
            return future.result()
        except Cancelled:
            self._inquiry.control.check()
            return None

    def _out_of_time(self) -> bool:
        return self._inquiry.control.writing_now or time.monotonic() > self._deadline

    def _why_unfinished(self) -> str:
        if self._inquiry.control.writing_now:
            return "Not finished when the report was asked for."
        return f"Not finished within the round's {self._reach.seconds:g} seconds."
