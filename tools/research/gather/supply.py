"""A run's searches and pages, from the nearest place that has them: workbook, memory, then web."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial

from tools.evidence.own_work import is_own, subject_of_files
from tools.local_files import PROVIDER
from tools.memory.recollection import Remembered
from tools.parts import Parts
from tools.records.brief import Brief
from tools.records.log import Failure
from tools.records.source import Hit, SourceInfo
from tools.research.gather.fetch import Fetched, fetch_hit, with_details
from tools.research.gather.intake import Intake
from tools.search.papers.identifiers import dois_in_address, paper_id
from tools.search.profiles import Profile
from tools.search.query import Query, Results
from tools.search.routes import Route, chain_of
from tools.search.stack_exchange import post_at
from utils.control import Control
from utils.errors import LastingReadError, PageGone, ReadError

MEMORY = "memory"  # The provider of a source that no search found.
_OWN_FILES = 6
_FRESH_IF_A_PAPER = timedelta(days=90)
_LONGEST_IF_TIMELY = timedelta(hours=6)


class Supply:
    """Safe across threads."""

    def __init__(self, intake: Intake, timely: bool) -> None:
        self._parts = intake.parts
        self._workbook = intake.recorder.workbook
        self._profile = intake.profile
        self._timely = timely
        self._memory = intake.parts.memory
        self._fetch = partial(fetch_hit, intake.parts, intake.sites)

    def search(self, query: Query, control: Control, brief: Brief | None = None) -> Results:
        """The hits in the user's files and on the web, or on the query's side of a `brief`."""
        parts, side = self._parts, brief.side_of(query.text) if brief else "any"
        results = Results((), (), answered=False)
        if parts.use_web and side in ("any", "published"):
            key = f"{self._profile.name} {query.text}"
            done = self._workbook.get(Results, key)
            results = done or parts.searcher.search(query, control, route_of(parts, self._profile))
            if results.answered and results.web != "lost" and not done:
                self._workbook.put(key, results)
        if parts.files.in_use:
            if brief and side == "own":
                hits = own_files(parts, brief, control)
            else:
                text = query.text
                if brief and side == "related":
                    text = own_subject(parts, brief, control)
                hits = parts.files.search(text, query.limit, control)
                hits = [hit for hit in hits if side == "any" or not is_own(hit.info)]
            searched = (*results.searched, ("Your files", len(hits)))
            results = replace(
                results, hits=(*hits, *results.hits), answered=True, searched=searched
            )
        return results

    def fetch(self, hit: Hit, control: Control, whole: bool) -> Fetched:
        """The text behind a hit. Unless `whole`, a paper's abstract will do. Raises ReadError."""
        url = hit.info.url
        if hit.info.origin == "local":
            return self._fetch(hit, control)
        if done := self._workbook.get(Fetched, url):
            return done
        kept = self._remembered(hit, whole)
        if kept and self._is_fresh(kept):
            return Fetched(kept.document, remembered=True)
        experience = self._memory.experience
        # That a site once refused a page says nothing of the other ways to its text.
        has_a_way = kept or hit.info.read_as == "abstract" or dois_in_address(url) or post_at(url)
        if not has_a_way and (known := experience.known_failure(url)):
            raise ReadError(
                f"Not tried again, since it failed on {known.at:%Y-%m-%d}: {known.reason}"
            )
        try:
            if kept and not _is_from_a_service(kept.document.info):
                fetched = self._checked(kept, hit, control)
            else:
                fetched = self._fetch(hit, control, whole)
        except ReadError as error:
            experience.note_failure(url, str(error), isinstance(error, LastingReadError))
            raise
        self._workbook.put(url, fetched)
        experience.clear_failure(url)
        return fetched

    def recalled(self, kept: Remembered, control: Control) -> Fetched:
        """A remembered document as it is now. Raises ReadError if it is gone."""
        if not self.needs_check(kept):
            return Fetched(kept.document, remembered=True)
        hit = Hit(SourceInfo(url=kept.document.info.url, title=""), "", MEMORY)
        return self.fetch(hit, control, whole=True)

    def needs_no_download(self, hit: Hit) -> bool:
        """Whether a hit's text is on this machine, unless it has changed."""
        is_at_hand = hit.info.origin == "local" or hit.info.read_as == "abstract"
        return is_at_hand or self._remembered(hit, whole=True) is not None

    def needs_check(self, kept: Remembered) -> bool:
        """Whether `recalled` will ask the document's site."""
        is_lasting = _is_from_a_service(kept.document.info) and not _needs_new_reading(kept)
        return not (is_lasting or self._is_fresh(kept))

    def _is_fresh(self, kept: Remembered) -> bool:
        if _needs_new_reading(kept):
            return False
        is_paper = _is_from_a_service(kept.document.info)
        seconds = _FRESH_IF_A_PAPER.total_seconds() if is_paper else self._parts.config.cache.ttl
        age = datetime.now(UTC) - kept.read_at
        return 0 <= age.total_seconds() <= seconds and not (
            self._timely and age > _LONGEST_IF_TIMELY
        )

    def _checked(self, kept: Remembered, hit: Hit, control: Control) -> Fetched:
        """What the site has now in the place of a copy, or the copy if the site does not tell."""
        old, url = kept.document, kept.document.info.url
        listed = replace(hit, info=hit.info.model_copy(update={"url": url}))
        try:
            new = self._fetch(listed, control, copy=old).document
        except PageGone:
            self._memory.drop(url)
            raise
        except ReadError as error:
            reason = f"An earlier copy was used, since the site did not confirm it. {error}"
            failure = Failure(stage="recall", target=url, reason=reason)
            return Fetched(old, (failure,), remembered=True, read_on=kept.day)
        if is_same := new.content_hash == old.content_hash:
            new = with_details(new, old.info)
        if new.info.url != url:
            self._memory.drop(url)
        # At once, or the old text would outlive a new one that this run sets aside.
        self._memory.keep(new, ())
        return Fetched(new, remembered=is_same)

    def _remembered(self, hit: Hit, whole: bool) -> Remembered | None:
        if hit.info.retracted or (hit.info.read_as == "abstract" and not whole):
            return None  # The hit itself has all that is needed, and is newer.
        kept = self._memory.document_at(hit.info.url)
        return kept if kept and kept.document.info.read_as == "full" else None


def own_files(parts: Parts, brief: Brief, control: Control) -> list[Hit]:
    """The likeliest files with the user's own work. They need not use the Brief's word for it."""
    called = f"{brief.own} {brief.main.text * (brief.main.side == 'published')}"
    listed = (Hit(info, "", PROVIDER) for info in parts.files.listed())
    found: dict[str, Hit] = {}
    for hit in (*parts.files.search(called, 10 * _OWN_FILES, control), *listed):
        found.setdefault(hit.info.url, hit)
    return [hit for hit in found.values() if is_own(hit.info)][:_OWN_FILES]


def own_subject(parts: Parts, brief: Brief, control: Control) -> str:
    """A few words from those files. They may be shown to the user, and searched for locally."""
    texts = []
    for hit in own_files(parts, brief, control)[:2]:
        with suppress(ReadError):  # The round that reads it says so.
            texts.append(parts.files.read(hit.info.url, control).text)
    return subject_of_files(texts)


def _is_from_a_service(info: SourceInfo) -> bool:
    """Such a paper does not change, and every run asks anew whether it has been retracted."""
    is_archived = paper_id(info.url) or (info.pmcid and dois_in_address(info.url))
    return info.kind == "paper" and (info.read_as != "full" or bool(is_archived))


def _needs_new_reading(kept: Remembered) -> bool:
    """Of the papers that a service lists, only the PDFs went through the reader."""
    is_pdf = any(block.page for block in kept.document.blocks)
    return kept.by_older_reader and (is_pdf or not _is_from_a_service(kept.document.info))


def route_of(parts: Parts, profile: Profile) -> Route:
    """The profile's sources, each with its priority times its usefulness, the best first."""
    sources, useful = profile.sources, parts.memory.experience.usefulness(profile.name)

    def worth(source: str) -> float:
        known = [useful.provider(name) for step in chain_of(source, sources) for name in step]
        # Only the provider that has been answering for a source has moved from the start value.
        usefulness = max(known, key=lambda value: abs(value - 0.5))
        return sources[source] * max(usefulness, 0.05)  # Never 0, or it could not recover.

    return {source: worth(source) for source in sorted(sources, key=worth, reverse=True)}
