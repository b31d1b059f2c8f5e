"""Make one list of the hits of several providers."""

from collections.abc import Sequence

from tools.records.source import Hit, SourceInfo
from tools.search.merge import merge_hits
from tools.search.papers.identifiers import ids_of
from tools.search.query import Query
from utils.urls import canonical_url
from utils.words import words

# With the customary 60, every hit of a list would come before all of one with half its priority.
# With 5, the latter's first hit is level with the former's seventh.
_DAMPING = 5


def fuse(lists: Sequence[tuple[float, Sequence[Hit]]], query: Query) -> tuple[Hit, ...]:
    """Merge lists, each with its priority, and order by weighted reciprocal rank.

    A query that is sorted by date or citations keeps that order across the lists.
    """
    lists = sorted((pair for pair in lists if pair[1]), key=lambda pair: -pair[0])
    merged = merge_hits(hit for _, hits in lists for hit in hits)
    if len(lists) < 2:
        return merged
    ranked = [(priority, _ranks(hits)) for priority, hits in lists]

    def merit(hit: Hit) -> tuple[int, float]:
        names, score = _names(hit.info), 0.0
        for priority, ranks in ranked:
            if places := [ranks[name] for name in names if name in ranks]:
                score += priority / (_DAMPING + min(places))
        first = {"date": hit.info.year, "citations": hit.info.citation_count}.get(query.sort)
        return first or 0, score

    return tuple(sorted(merged, key=merit, reverse=True))


def _ranks(hits: Sequence[Hit]) -> dict[str, int]:
    ranks: dict[str, int] = {}
    for rank, hit in enumerate(hits, start=1):
        for name in _names(hit.info):
            ranks.setdefault(name, rank)
    return ranks


def _names(info: SourceInfo) -> list[str]:
    """All that a merged hit can have in common with the hits that it was made of."""
    title = [" ".join(words(info.title))] if info.kind == "paper" else []
    return [canonical_url(info.url), *map(str, ids_of(info).values()), *title]
