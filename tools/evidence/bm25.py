"""BM25 over a growing set of texts."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable

_SATURATION = 1.2
_LENGTH_WEIGHT = 0.6


class Bm25:
    """Texts are lists of terms, known by the order in which they were added."""

    def __init__(self) -> None:
        self._counts: defaultdict[str, dict[int, int]] = defaultdict(dict)
        self._lengths: list[int] = []

    def add(self, terms: list[str]) -> None:
        """Add one text."""
        for term, count in Counter(terms).items():
            self._counts[term][len(self._lengths)] = count
        self._lengths.append(len(terms))

    def rarity(self, term: str) -> float:
        """The inverse document frequency. It stays positive for a term that is everywhere."""
        found = len(self._counts.get(term, ()))
        return math.log(1 + (len(self._lengths) - found + 0.5) / (found + 0.5))

    def search(self, terms: Iterable[str]) -> list[int]:
        """The texts that hold any of the terms, best first."""
        average = sum(self._lengths) / max(len(self._lengths), 1)
        scores: defaultdict[int, float] = defaultdict(float)
        for term in dict.fromkeys(terms):
            rarity = self.rarity(term)
            for index, count in self._counts.get(term, {}).items():
                length = 1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * self._lengths[index] / average
                scores[index] += rarity * count / (count + _SATURATION * length)
        return sorted(scores, key=lambda index: -scores[index])
