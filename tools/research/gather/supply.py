"""A run's searches and pages, from the nearest place that has them: workbook, memory, then web."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from tools.memory.recollection import Remembered
from tools.parts import Parts
from tools.records.source import Hit
from tools.research.gather.fetch import Fetched, fetch_hit
from tools.research.workbook import Workbook
from tools.search.profiles import Profile
from tools.search.query import Query, Results
from tools.search.routes import Route, chain_of
from utils.control import Control
from utils.errors import LastingReadError, ReadError

MEMORY = "memory"  # The provider of a source that no search found.
_FRESH = timedelta(days=90)
_FRESH_IF_TIMELY = timedelta(hours=6)


class Supply:
    """Safe across threads."""

    def __init__(self, parts: Parts, workbook: Workbook, profile: Profile, timely: bool) -> None:
        self._parts = parts
        self._workbook = workbook
        self._profile = profile
        self._timely = timely
        self._memory = parts.memory

    def search(self, query: Query, control: Control) -> Results:
        """The hits in the user's files and on the web."""
        parts = self._parts
        results = Results((), (), answered=False)
        if parts.use_web:
            key = f"{self._profile.name} {query.text}"
            done = self._workbook.get(Results, key)
            results = done or parts.searcher.search(query, control, route_of(parts, self._profile))
            if results.answered and not done:
                self._workbook.put(key, results)
        if parts.files.in_use:
            own = parts.files.search(query.text, query.limit, control)
            searched = (*results.searched, ("Your files", len(own)))
            results = replace(results, hits=(*own, *results.hits), answered=True, searched=searched)
        return results

    def fetch(self, hit: Hit, control: Control, whole: bool) -> Fetched:
        """The text behind a hit. Unless `whole`, a paper's abstract will do. Raises ReadError."""
        url = hit.info.url
        if hit.info.origin == "local":
            return fetch_hit(self._parts, hit, control)
        if done := self._workbook.get(Fetched, url):
            return done
        kept = self._remembered(hit, whole)
        if kept and is_fresh(kept, self._timely):
            return Fetched(kept.document, remembered=True)
        experience = self._memory.experience
        if hit.info.read_as != "abstract" and (known := experience.known_failure(url)):
            raise ReadError(
                f"Not tried again, since it failed on {known.at:%Y-%m-%d}: {known.reason}"
            )
        try:
            fetched = fetch_hit(self._parts, hit, control, whole, fresh=kept is not None)
        except ReadError as error:
            experience.note_failure(url, str(error), isinstance(error, LastingReadError))
            raise
        self._workbook.put(url, fetched)
        experience.clear_failure(url)
        return fetched

    def needs_no_download(self, hit: Hit) -> bool:
        """Whether a hit's text is on this machine."""
        if hit.info.origin == "local" or hit.info.read_as == "abstract":
            return True
        kept = self._remembered(hit, whole=True)
        return bool(kept and is_fresh(kept, self._timely))

    def _remembered(self, hit: Hit, whole: bool) -> Remembered | None:
        if hit.info.retracted or (hit.info.read_as == "abstract" and not whole):
            return None  # The hit itself has all that is needed, and is newer.
        kept = self._memory.document_at(hit.info.url)
        return kept if kept and kept.document.info.read_as == "full" else None


def is_fresh(kept: Remembered, timely: bool) -> bool:
    """Whether a remembered document is recent enough for this question."""
    age = datetime.now(UTC) - kept.read_at
    return timedelta() <= age <= (_FRESH_IF_TIMELY if timely else _FRESH)


def route_of(parts: Parts, profile: Profile) -> Route:
    """The profile's sources, each with its priority times its usefulness, the best first."""
    sources, useful = profile.sources, parts.memory.experience.usefulness(profile.name)

    def worth(source: str) -> float:
        known = [useful.provider(name) for step in chain_of(source, sources) for name in step]
        # Only the provider that has been answering for a source has moved from the start value.
        usefulness = max(known, key=lambda value: abs(value - 0.5))
        return sources[source] * max(usefulness, 0.05)  # Never 0, or it could not recover.

    return {source: worth(source) for source in sorted(sources, key=worth, reverse=True)}
