"""Search for sources of a draft's uncited claims. Only a few keywords of each are sent."""

from collections.abc import Iterator

from tools.records.brief import Brief, SubQuestion
from tools.records.log import Asked
from tools.records.source import Passage
from tools.research.gather.collect import Collector, Reach, why_nothing_was_read
from tools.research.steps.desk import Desk
from tools.search.private.details import details_in, without
from tools.search.profiles import GENERAL, by_its_words
from tools.search.query import Scope
from utils.words import keywords

_QUERY_WORDS = 9
_PAGES, _RESULTS, _PASSAGES = 4, 10, 8


class Finder:
    """What it reads for one claim serves the others too."""

    def __init__(self, desk: Desk, sentences: list[str], cites_papers: bool) -> None:
        self._desk = desk
        # A name that one sentence shows to be private is so in all.
        self._private = details_in(*sentences)
        scope = Scope(private=self._private)
        self._collector = Collector(desk.parts, desk.bank, desk.journal, scope, desk.control)
        profile = by_its_words(desk.parts.profiles, " ".join(sentences)).name
        self._profiles = dict.fromkeys([profile, *["academic"] * cites_papers, GENERAL])

    def query(self, claim: str) -> str:
        """A claim's keywords. Its figures stay here: they may be the user's own, or wrong."""
        words = keywords(without(claim, self._private)[0], 60).split()
        plain = list({word.lower(): word for word in words if not word[0].isdigit()}.values())
        kept = sorted(plain, key=lambda w: (w[1:].islower(), -len(w)))[:_QUERY_WORDS]
        return " ".join(word for word in plain if word in kept)

    def search(self, claim: str, query: str) -> Iterator[tuple[list[list[Passage]], str]]:
        """For each kind of search in turn: the best passages by source, and why it failed."""
        desk, library = self._desk, self._desk.bank.library
        seconds = desk.parts.config.deep_research.timeout_per_iteration
        reach = Reach(_PAGES, _RESULTS, 0.0, seconds, max_sources=10_000)
        for profile in self._profiles:
            brief = Brief(question=query, sub_questions=(SubQuestion(text=query),), profile=profile)
            haul = self._collector.collect(brief, [Asked(text=query, kind="model")], reach)
            found: dict[str, list[Passage]] = {}
            for ranked in desk.bank.ranker.search(claim, library, _PASSAGES):
                if ranked.passage.origin == "public":
                    found.setdefault(ranked.passage.url, []).append(ranked.passage)
            failed = why_nothing_was_read(haul.searches, haul.web, desk.journal.log.failures)
            yield list(found.values()), "" if haul.listed else failed or ""
