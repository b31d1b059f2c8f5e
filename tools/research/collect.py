"""Run a round's searches, read the most promising pages, and rank what they say."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import TypeVar

from tools.evidence.headings import is_navigation
from tools.evidence.quality import spam_reason
from tools.reading.passages import cut
from tools.records.events import QuerySearched, SourceRead
from tools.records.source import Block, Document, Hit, Passage, Source
from tools.research.inquiry import Inquiry, Question
from tools.search.query import Query, Results
from utils.control import Control
from utils.errors import Cancelled, ReadError
from utils.urls import canonical_url

T = TypeVar("T")

ALWAYS_READ = 2
_SPARE_PAGES = 2
_THREADS = 6


@dataclass(frozen=True)
class Reach:
    """How far a round goes. `threshold` is the similarity from which a hit is worth reading."""

    pages: int
    results: int
    threshold: float
    seconds: float
    max_sources: int
    engines: tuple[str, ...] = ()
    fetch: bool = True


class Collector:
    """Searches and downloads run in parallel. Their results are taken in a fixed order, so that
    the same web gives the same run."""

    def __init__(self, inquiry: Inquiry, reach: Reach) -> None:
        self._inquiry = inquiry
        self._reach = reach
        self._tried: set[str] = set()
        self._deadline = 0.0

    def collect(self, questions: Sequence[Question]) -> None:
        """Search for each question, and add what is read to the library."""
        inquiry, reach = self._inquiry, self._reach
        with ThreadPoolExecutor(_THREADS) as pool, inquiry.control.child() as control:
            queries = [Query(q.text, reach.results, reach.engines) for q in questions]
            searches = [pool.submit(inquiry.parts.searcher.search, q, control) for q in queries]
            # Loading the small models is not searching, so the clock starts after it.
            inquiry.wait_for_embedder()
            self._deadline = time.monotonic() + reach.seconds
            rounds = []
            for question, search in zip(questions, searches, strict=True):
                hits = self._hits(question, search)
                if not reach.fetch:
                    self._take_snippets(hits)
                    continue
                # The user's own question deserves a longer look than one that we made up.
                wanted = reach.pages + 2 * (question.kind == "topic" and len(questions) > 1)
                worthy = self._worth_reading(hits)
                reads = self._start(worthy, wanted, pool, control)
                rounds.append((reads, (hit for hit, _ in hits)))
            for reads, spares in rounds:
                planned = len(reads)
                for hit, read in reads:  # Grows by a spare for each page that fails.
                    if not self._take(hit, read) and len(reads) < planned + _SPARE_PAGES:
                        reads += self._start(spares, 1, pool, control)

    def read(self, url: str) -> Source:
        """Add one page to the library. Raises ReadError."""
        library = self._inquiry.library
        document = self._inquiry.parts.reader.read(url, self._inquiry.control)
        self._add(document, None)
        return library.twin(document) or library.source(document.info.url)

    def rank(self, question: Question) -> None:
        """Find the best passages for a question in all that has been read."""
        self._inquiry.control.check()
        limit = 24 if question.is_core else 8
        library = self._inquiry.library
        question.ranked = self._inquiry.ranker.search(question.text, library, limit)

    def _hits(self, question: Question, search: Future[Results]) -> list[tuple[Hit, float]]:
        inquiry = self._inquiry
        results = self._result(search)
        if results is None:
            inquiry.journal.fail("search", question.text, self._why_unfinished())
            return []
        for failure in results.failures:
            inquiry.journal.fail(failure.stage, failure.target, failure.reason)
        if results.answered:
            inquiry.searches_answered += 1
            inquiry.parts.events.emit(QuerySearched(question.text, len(results.hits)))
        hits = [hit for hit in results.hits if not is_navigation(hit.info.title)]
        return inquiry.ranker.hits(question.text, hits)

    def _worth_reading(self, hits: Sequence[tuple[Hit, float]]) -> Iterator[Hit]:
        new = [pair for pair in hits if canonical_url(pair[0].info.url) not in self._tried]
        for place, (hit, similarity) in enumerate(new):
            if place < ALWAYS_READ or similarity >= self._reach.threshold:
                yield hit

    def _start(
        self, hits: Iterator[Hit], count: int, pool: ThreadPoolExecutor, control: Control
    ) -> list[tuple[Hit, Future[Document]]]:
        started: list[tuple[Hit, Future[Document]]] = []
        while len(started) < count and not self._out_of_time() and (hit := next(hits, None)):
            key = canonical_url(hit.info.url)
            if key not in self._tried:
                self._tried.add(key)
                read = pool.submit(self._inquiry.parts.reader.read, hit.info.url, control)
                started.append((hit, read))
        return started

    def _take(self, hit: Hit, read: Future[Document]) -> bool:
        """Add a downloaded page to the library. False if another should be read in its place."""
        if len(self._inquiry.library.entries) >= self._reach.max_sources:
            read.cancel()
            return True
        try:
            document = self._result(read)
            if document is None:
                raise ReadError(self._why_unfinished())
            if reason := spam_reason(document):
                raise ReadError(f"Set aside, because {reason}.")
        except ReadError as error:
            self._inquiry.journal.fail("read", hit.info.url, str(error))
            return False
        return self._add(_with_details(document, hit), hit.provider)

    def _take_snippets(self, hits: Sequence[tuple[Hit, float]]) -> None:
        for hit, _ in hits:
            if hit.snippet:
                info = hit.info.model_copy(update={"read_as": "snippet"})
                self._add(Document(info, (Block(hit.snippet),)), hit.provider)

    def _add(self, document: Document, provider: str | None) -> bool:
        inquiry, info = self._inquiry, document.info
        self._tried.add(canonical_url(info.url))
        if inquiry.library.twin(document):
            return False
        passages = passages_of(document, inquiry)
        inquiry.library.add(document, passages, provider)
        inquiry.journal.log.sources = inquiry.library.sources
        if info.read_as != "snippet":
            inquiry.parts.memory.keep(document, passages)
            inquiry.parts.events.emit(SourceRead(info.url, info.title))
        if document.truncated:
            inquiry.journal.fail("read", info.url, "Only its start was read, because it is huge.")
        return True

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


def passages_of(document: Document, inquiry: Inquiry) -> list[Passage]:
    """A document in pieces that the embedder reads whole."""
    rag = inquiry.parts.config.rag
    count, window = inquiry.parts.small.piece_counter()
    scale = min(1.0, 0.8 * window / rag.chunk_size)
    size = int(rag.chunk_size * scale)
    return cut(document, count, size, min(int(rag.chunk_overlap * scale), size // 2))


def _with_details(document: Document, hit: Hit) -> Document:
    """Fill in what the search service knows about a page and the page does not say."""
    known = hit.info.model_dump(exclude_defaults=True, exclude={"url", "read_as"})
    stated = document.info.model_dump(exclude_defaults=True)
    info = document.info.model_copy(update={k: v for k, v in known.items() if not stated.get(k)})
    return Document(info, document.blocks, document.truncated)
