"""Which of a query's hits to read, and in what order."""

from collections.abc import Sequence, Set
from itertools import zip_longest

from tools.evidence.headings import is_navigation
from tools.evidence.rank import Ranker
from tools.records.log import Asked
from tools.records.source import Hit
from tools.research.gather.intake import Intake, keys_of
from tools.search.query import Scope
from tools.search.scope import allows
from tools.search.years import within_years
from utils.urls import site_of

_MOST_OF_A_KIND = 25  # Embedding an abstract takes a moment.
_WORTH_THE_FULL_TEXT = 0.5
_SITE_WEIGHT = 0.3


class ReadingList:
    """Files, papers and pages take turns, so that no kind of source crowds the others out.

    `ranked` holds all hits, and `worthy` the new ones that are among the best `always` of their
    kind or reach the `threshold`.
    """

    def __init__(
        self,
        intake: Intake,
        ranker: Ranker,
        question: Asked,
        hits: Sequence[Hit],
        always: int,
        threshold: float,
        tried: Set[str],
    ) -> None:
        self._intake, self._ranker = intake, ranker
        files, papers, pages = (self._ranked(question, kind) for kind in self._by_kind(hits))
        kinds = [files, papers, pages] if intake.profile.prefers_papers else [files, pages, papers]
        new = [[pair for pair in kind if tried.isdisjoint(keys_of(pair[0].info))] for kind in kinds]
        self.kinds = max(sum(map(bool, kinds)), 1)
        self.ranked = _in_turns([[hit for hit, _ in kind] for kind in kinds])
        self.worthy = _in_turns(
            [
                [hit for i, (hit, fit) in enumerate(kind) if i < always or fit >= threshold]
                for kind in new
            ]
        )
        close = [hit for hit, fit in papers if fit >= _WORTH_THE_FULL_TEXT]
        self._key_papers = close[: 2 if question.kind in ("topic", "part") else 1]

    def is_key(self, hit: Hit) -> bool:
        """Whether a hit is among the few papers whose full text is worth the download."""
        return hit in self._key_papers

    def _by_kind(self, hits: Sequence[Hit]) -> tuple[list[Hit], list[Hit], list[Hit]]:
        intake = self._intake
        usual = None if intake.scope.since else intake.parts.config.academic.default_year_filter
        years = within_years(Scope(), usual)
        public = [hit for hit in hits if hit.info.origin == "public"]
        return (
            [hit for hit in hits if hit.info.origin == "local"],
            [hit for hit in public if hit.info.kind == "paper" and allows(years, hit.info)],
            [h for h in public if h.info.kind != "paper" and not is_navigation(h.info.title)],
        )

    def _ranked(self, question: Asked, hits: list[Hit]) -> list[tuple[Hit, float]]:
        intake = self._intake
        hits = sorted(hits, key=lambda hit: not intake.profile.trusts(hit.info))
        useful = intake.parts.memory.experience.usefulness(intake.profile.name)

        def weight(hit: Hit) -> float:
            # Gentle, since a site's record says less than how well this page fits the query.
            return 1 + _SITE_WEIGHT * (useful.site(site_of(hit.info.url)) - 0.5)

        return self._ranker.hits(question.text, hits[:_MOST_OF_A_KIND], weight)


def _in_turns(lists: Sequence[Sequence[Hit]]) -> list[Hit]:
    return [hit for turn in zip_longest(*lists) for hit in turn if hit]
