"""Which of a query's hits to read, and in what order."""

from collections.abc import Sequence, Set
from itertools import zip_longest

from tools.evidence.headings import is_navigation
from tools.records.source import Hit
from tools.research.inquiry import Inquiry, Question
from tools.research.intake import keys_of
from tools.search.query import Scope
from tools.search.scope import allows
from tools.search.years import within_years
from utils.urls import site_of

_ALWAYS_READ = 2
_MOST_OF_A_KIND = 25  # Embedding an abstract takes a moment.
_WORTH_THE_FULL_TEXT = 0.5
_SITE_WEIGHT = 0.3


class ReadingList:
    """Files, papers and pages take turns, so that no kind of source crowds the others out.

    `ranked` holds all hits, and `worthy` those that are new and promising.
    """

    def __init__(
        self,
        inquiry: Inquiry,
        question: Question,
        hits: Sequence[Hit],
        threshold: float,
        tried: Set[str],
    ) -> None:
        self._inquiry = inquiry
        files, papers, pages = (self._ranked(question, kind) for kind in self._by_kind(hits))
        kinds = [files, papers, pages] if inquiry.profile.prefers_papers else [files, pages, papers]
        new = [[pair for pair in kind if tried.isdisjoint(keys_of(pair[0].info))] for kind in kinds]
        self.kinds = max(sum(map(bool, kinds)), 1)
        self.ranked = _in_turns([[hit for hit, _ in kind] for kind in kinds])
        self.worthy = _in_turns(
            [
                [hit for i, (hit, fit) in enumerate(kind) if i < _ALWAYS_READ or fit >= threshold]
                for kind in new
            ]
        )
        close = [hit for hit, fit in papers if fit >= _WORTH_THE_FULL_TEXT]
        self._key_papers = close[: 2 if question.is_core else 1]

    def is_key(self, hit: Hit) -> bool:
        """Whether a hit is among the few papers whose full text is worth the download."""
        return hit in self._key_papers

    def _by_kind(self, hits: Sequence[Hit]) -> tuple[list[Hit], list[Hit], list[Hit]]:
        inquiry = self._inquiry
        usual = None if inquiry.scope.since else inquiry.parts.config.academic.default_year_filter
        years = within_years(Scope(), usual)
        public = [hit for hit in hits if hit.info.origin == "public"]
        return (
            [hit for hit in hits if hit.info.origin == "local"],
            [hit for hit in public if hit.info.kind == "paper" and allows(years, hit.info)],
            [h for h in public if h.info.kind != "paper" and not is_navigation(h.info.title)],
        )

    def _ranked(self, question: Question, hits: list[Hit]) -> list[tuple[Hit, float]]:
        inquiry = self._inquiry
        hits = sorted(hits, key=lambda hit: not inquiry.profile.trusts(hit.info))
        useful = inquiry.usefulness

        def weight(hit: Hit) -> float:
            # Gentle, since a site's record says less than how well this page fits the query.
            return 1 + _SITE_WEIGHT * (useful.site(site_of(hit.info.url)) - 0.5)

        return inquiry.ranker.hits(question.text, hits[:_MOST_OF_A_KIND], weight)


def _in_turns(lists: Sequence[Sequence[Hit]]) -> list[Hit]:
    return [hit for turn in zip_longest(*lists) for hit in turn if hit]
