"""Run a round's searches, and read the most promising results into the bank."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

from tools.evidence.rank import STRONG
from tools.parts import Parts
from tools.reading.walls import is_refusal
from tools.records.brief import Brief
from tools.records.events import QuerySearched
from tools.records.log import Asked, CitationEdge, Failure, Recall, Search, WebState
from tools.records.source import Hit, Source
from tools.research.bank import Bank
from tools.research.gather.fetch import Fetched, fetch_address, fetch_hit
from tools.research.gather.intake import Intake, keys_of
from tools.research.gather.reading_list import ReadingList
from tools.research.gather.scholarship import Scholar
from tools.research.gather.sites import Sites
from tools.research.gather.snippets import take_snippets
from tools.research.gather.supply import Supply
from tools.research.journal import Recorder
from tools.search.private.details import details_of
from tools.search.profiles import GENERAL
from tools.search.query import Query, Results, Scope
from utils.control import Control
from utils.errors import Cancelled, ReadError
from utils.language import detect_language
from utils.urls import canonical_url

T = TypeVar("T")

_SPARE_PAGES = 2
_THREADS = 6
_ALWAYS_READ = 2
_FIRST_READING = 3  # pages
# The question as a whole finds the pages that matter most, so a run reads far down its hits.
_PAGES_FOR_THE_WHOLE = 10


@dataclass(frozen=True)
class Reach:
    """How far a round goes. `threshold` is the similarity from which a hit is worth reading.

    With `deep`, the best `pages` are read whatever their snippets say, each further kind of source
    adds to them, and papers' references are followed.
    """

    pages: int
    results: int
    threshold: float
    seconds: float
    max_sources: int
    engines: tuple[str, ...] = ()
    fetch: bool = True
    deep: bool = False


@dataclass
class Haul:
    """What a round did beside filling the bank. `reused` pages came from memory."""

    searches: list[Search] = field(default_factory=list)
    web: list[WebState] = field(default_factory=list)
    edges: list[CitationEdge] = field(default_factory=list)
    reused: list[str] = field(default_factory=list)
    listed: list[str] = field(default_factory=list)


class Collector:
    """Searches and downloads run in parallel. Their results are taken in a fixed order, so that
    the same web gives the same run."""

    def __init__(
        self, parts: Parts, bank: Bank, recorder: Recorder, scope: Scope, control: Control
    ) -> None:
        self._parts = parts
        self._bank = bank
        self._recorder = recorder
        self._scope = scope
        self._control = control
        self._scholar = Scholar(bank.library, bank.ranker)
        self._sites = Sites(parts.reader, scope)
        self._tried: set[str] = set()
        self._deadline = self._seconds = 0.0

    def intake(self, brief: Brief, number: int) -> Intake:
        """The door to the bank in the round of this number."""
        parts = self._parts
        profile = parts.profiles.get(brief.profile) or parts.profiles[GENERAL]
        library = self._bank.library
        return Intake(parts, self._sites, library, self._recorder, profile, self._scope, number)

    def pass_over(self, urls: Iterable[str]) -> None:
        """Never try these addresses, as when they failed before a run was resumed."""
        self._tried.update(map(canonical_url, urls))

    def collect(
        self,
        brief: Brief,
        questions: Sequence[Asked],
        reach: Reach,
        number: int = 1,
        recall: Recall | None = None,
    ) -> Haul:
        """Search for each question and read."""
        intake, haul, library = self.intake(brief, number), Haul(), self._bank.library
        supply = Supply(intake, brief.timely)
        recall = recall or Recall()
        scope = replace(self._scope, private=self._scope.private + details_of(brief))
        had = (source for source in library.sources if source.round != 0 and not source.is_snippet)
        self._tried.update(key for source in had for key in keys_of(source))
        with ThreadPoolExecutor(_THREADS) as pool, self._control.child() as control:
            queries = (
                Query(each.text, reach.results, reach.engines, scope, detect_language(each.text))
                for each in questions
            )
            half = reach.seconds / 2  # The other half is for reading.
            searches = [
                pool.submit(supply.search, replace(q, place=place, seconds=half), control, brief)
                for place, q in enumerate(queries)
            ]
            # Loading the small models is not searching, so the clock starts after it.
            self.wait_for_embedder()
            self._seconds, self._deadline = reach.seconds, time.monotonic() + reach.seconds

            reads: list[tuple[Hit, Future[Fetched], ReadingList]] = []

            def start(hits: Iterable[Hit], count: int, listed: ReadingList) -> None:
                for hit in self._untried(iter(hits), count):
                    read = pool.submit(supply.fetch, hit, control, listed.is_key(hit))
                    reads.append((hit, read, listed))

            for question, search in zip(questions, searches, strict=True):
                hits = self._hits(question, search, haul)
                is_ours = brief.side_of(question.text) == "own"
                is_whole = is_ours or (reach.deep and question.kind == "topic")
                wanted = _PAGES_FOR_THE_WHOLE if is_whole else reach.pages
                always = wanted if reach.deep or is_ours else _ALWAYS_READ
                listed = ReadingList(
                    intake, self._bank.ranker, question, hits, always, reach.threshold, self._tried
                )
                if not reach.fetch:
                    take_snippets(listed.ranked, intake)
                    continue
                wanted += 2 * (listed.kinds - 1) * reach.deep
                worthy = self._spared(question, listed.worthy, wanted, supply, recall)
                start(worthy, wanted, listed)
            refused, failed = [], Counter[ReadingList]()
            for hit, read, listed in reads:  # Grows by a spare for each page that fails.
                if library.pages_read >= reach.max_sources:
                    read.cancel()
                elif (outcome := self._take(hit, read, intake, haul, recall)) != "read":
                    refused += [hit] * (outcome == "refused")
                    failed[listed] += outcome == "failed"
                    if outcome == "refused" or failed[listed] <= _SPARE_PAGES:
                        start(listed.ranked, 1, listed)
            take_snippets(refused, intake)

            def in_time(job: Callable[[Control], T]) -> T | None:
                return self._result(pool.submit(job, control))

            if reach.deep and not self._out_of_time():
                room = min(reach.pages, reach.max_sources - library.pages_read)
                haul.edges = self._scholar.follow(intake, brief.main.text, in_time, room)
        self._scholar.flag_retractions(intake, self._control)
        return haul

    def read(self, brief: Brief, address: str) -> Source:
        """Add the page or paper that the user named to the bank. Raises ReadError."""
        intake, library = self.intake(brief, 1), self._bank.library
        fetched = fetch_address(self._parts, address, self._control)
        self._recorder.fail_all(fetched.failures)
        intake.take(fetched.document, None)
        self._scholar.flag_retractions(intake, self._control)
        return library.twin(fetched.document) or library.source(fetched.document.info.url)

    def wait_for_embedder(self) -> None:
        """Return once the embedder has loaded or failed to. A cancel does not wait for that."""
        loading = threading.Thread(target=self._parts.small.embed, args=([],), daemon=True)
        loading.start()
        while loading.is_alive():
            loading.join(0.05)
            self._control.check()

    def _spared(
        self, question: Asked, hits: Sequence[Hit], wanted: int, supply: Supply, recall: Recall
    ) -> Iterator[Hit]:
        """The hits to read. Each remembered source that answers a query spares it a download."""
        if not (known := {*recall.sources, *recall.reused}):
            yield from hits
            return
        ranked = self._bank.ranker.search(question.text, self._bank.library, 8)
        answering = {r.passage.url for r in ranked if r.score >= STRONG} & known
        downloads = max(wanted - len(answering), 1)
        for hit in [hit for hit in hits if self._tried.isdisjoint(keys_of(hit.info))][:wanted]:
            is_free = supply.needs_no_download(hit)
            if is_free or downloads > 0:
                downloads -= not is_free
                yield hit

    def _hits(self, question: Asked, search: Future[Results], haul: Haul) -> Sequence[Hit]:
        results = self._result(search)
        if results is None:
            self._recorder.fail("search", question.text, self._why_unfinished())
            is_lost = self._parts.use_web and not self._is_cut_short()
            haul.web += ["lost" if is_lost else "unasked"]
            return ()
        haul.web += [results.web]
        self._recorder.fail_all(results.failures)
        self._recorder.tell_held_back(results.held)
        haul.searches += [
            Search(query=question.text, service=name, hits=hits, sent=results.sent)
            for name, hits in results.searched
        ]
        if results.answered:
            self._recorder.emit(QuerySearched(results.sent or question.text, len(results.hits)))
        haul.listed += [hit.info.url for hit in results.hits if hit.info.origin == "public"]
        return results.hits

    def _untried(self, hits: Iterator[Hit], count: int) -> Iterator[Hit]:
        while count and not self._out_of_time() and (hit := next(hits, None)):
            if self._tried.isdisjoint(keys := keys_of(hit.info)):
                self._tried |= keys
                count -= 1
                yield hit

    def _take(
        self, hit: Hit, read: Future[Fetched], intake: Intake, haul: Haul, recall: Recall
    ) -> Literal["read", "refused", "failed"]:
        """Add a downloaded page to the bank, or put on record why not."""
        recorder = self._recorder
        try:
            fetched = self._result(read)
            if fetched is None and hit.info.read_as == "abstract":
                recorder.fail("read", hit.info.url, "Its full text did not come in time.")
                fetched = fetch_hit(self._parts, self._sites, hit, self._control, whole=False)
            if fetched is None:
                raise ReadError(self._why_unfinished())
            recorder.fail_all(fetched.failures)
            intake.refuse_unfit(fetched.document)
        except ReadError as error:
            recorder.fail("read", hit.info.url, str(error))
            return "refused" if is_refusal(str(error)) else "failed"
        info = fetched.document.info
        self._tried |= keys_of(info)
        copy, day = fetched.remembered, fetched.read_on
        if not intake.take(fetched.document, hit.provider, remembered=copy, read_on=day):
            return "read" if info.url in recall.sources else "failed"
        haul.reused += [info.url] * fetched.remembered
        return "read"

    def _result(self, future: Future[T]) -> T | None:
        """The outcome of a job, or None if the round ends first."""
        while not wait([future], timeout=0.05).done:
            self._control.check()
            if self._out_of_time():
                return None
        try:
            return future.result()
        except Cancelled:
            self._control.check()
            return None

    def _is_cut_short(self) -> bool:
        """A report that is asked for at once still needs something to be written from."""
        return self._control.writing_now and self._bank.library.pages_read >= _FIRST_READING

    def _out_of_time(self) -> bool:
        return self._is_cut_short() or time.monotonic() > self._deadline

    def _why_unfinished(self) -> str:
        if self._is_cut_short():
            return "Not finished when the report was asked for."
        return f"Not finished within the round's {self._seconds:g} seconds."


def why_nothing_was_read(
    searches: Sequence[Search], web: Sequence[WebState], failures: Sequence[Failure]
) -> str | None:
    """For an empty bank: a sentence if failures are the cause, and not a lack of results."""
    if not searches or set(web) - {"unasked"} == {"lost"}:
        stage, what = "search", "no web search ran" if searches else "no search ran"
    else:
        stage, what = "read", "none of the pages found could be read"
    reasons = list(dict.fromkeys(f.reason.rstrip(".") for f in failures if f.stage == stage))
    return f"Nothing could be reached: {what} ({'; '.join(reasons[:3])})." if reasons else None
