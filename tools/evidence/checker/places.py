"""Find, by words alone, where in the evidence a clause could have come from."""

import heapq
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from tools.evidence.checker.anchors import anchors, has
from tools.evidence.checker.clauses import Clause, points_back, split_phrases
from tools.evidence.checker.tokens import Token, keys, tokens
from tools.records.source import Passage
from utils.sentences import sentence_spans

_MOST_SENTENCES = 4
_MOST_CHARACTERS = 750
_SENTENCE_COST = 0.06  # The share of a clause that one more sentence must bring.
_SEEDS = 12
_MOST_PLACES = 4
_LONGEST_PREMISE = 900
_DATELINE_WORDS = 14


@dataclass(frozen=True)
class Place:
    """The sentences of a passage from `first` to `last`, both included."""

    passage: Passage
    first: int
    last: int

    @property
    def quote(self) -> str:
        """The sentences as they stand in the passage."""
        spans = _spans(self.passage.text)
        return self.passage.text[spans[self.first][0] : spans[self.last][1]]

    @property
    def sentences(self) -> list[str]:
        """The sentences one by one."""
        spans = _spans(self.passage.text)[self.first : self.last + 1]
        return [self.passage.text[start:end] for start, end in spans]

    @property
    def frame(self) -> list[str]:
        """What the sentences stand under: title, headings, and a list's or table's opening."""
        return [part for part in (self.passage.context, self.passage.lead) if part]

    @property
    def keys(self) -> frozenset[str]:
        """The keys of the sentences and their frame."""
        return frozenset().union(*map(keys, self.frame + self.sentences))

    def widened(self, back: int, forward: int) -> "Place":
        """The place with more sentences around it, as far as they are there and fit."""
        last = min(self.last + forward, len(_spans(self.passage.text)) - 1)
        first = max(self.first - back, 0)
        options = (
            Place(self.passage, a, b) for a in (first, self.first) for b in (last, self.last)
        )
        return next((each for each in options if len(each.quote) <= _MOST_CHARACTERS), self)

    def overlaps(self, other: "Place") -> bool:
        """Whether two places share a sentence."""
        same = self.passage == other.passage
        return same and self.first <= other.last and other.first <= self.last


class Evidence:
    """Passages, sentence by sentence."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = passages
        self.sentences = [
            Place(passage, i, i) for passage in passages for i in range(len(_spans(passage.text)))
        ]
        self._keys = [keys(place.quote) for place in self.sentences]
        self._counts = Counter(key for found in self._keys for key in found)

    def rows(self, url: str | None = None) -> list[tuple[Token, ...]]:
        """The tokens of every sentence, frame and address, of one source or of all."""
        places = [place for place in self.sentences if url in (None, place.passage.url)]
        texts = (text for p in places for text in (p.quote, *p.frame, _spaced(p.passage.url)))
        return [tokens(text) for text in dict.fromkeys(texts)]

    def best_places(self, clause: Clause, count: int) -> list[tuple[float, Place]]:
        """The places that hold most of a clause in fewest sentences, with the share they hold."""
        weights = self._weights(clause.text)
        if clause.opens_on_pronoun:
            weights = {k: w / 6 for k, w in self._weights(clause.before).items()} | weights
        scored = [
            (_worth(window, weights), window)
            for seed in self._seeds(weights)
            for window in _windows(seed)
        ]
        best: list[tuple[float, Place]] = []
        for worth, place in sorted(scored, key=lambda pair: -pair[0]):
            if len(best) < count and not any(place.overlaps(other) for _, other in best):
                best.append((worth, place))
        return [(worth, _with_antecedent(place)) for worth, place in best]

    def completed(self, clause: Clause, main: Place) -> tuple[Place, ...]:
        """A place, and others for those whole phrases of the clause that it leaves out.

        A phrase is never pieced together from two places, and another source counts only if it
        speaks of the same subject. Otherwise any sentence made of the evidence's words would pass.
        """
        places = [main]
        phrases = split_phrases(clause.text)
        subject = [t for t in tokens(clause.text) if t.carries_meaning][:2]
        about = keys(" ".join(t.text for t in [t for t in subject if t.kind == "name"] or subject))
        for phrase in phrases if len(phrases) > 1 else ():
            weights = self._weights(phrase)
            held = max(_share(place.keys, weights) for place in places)
            # One missing word is as likely a rewording as a fact from elsewhere.
            missing = min(len(weights.keys() - place.keys) for place in places)
            if held > 0.75 or missing < 2 or len(places) == _MOST_PLACES:
                continue
            for seed in self._seeds(weights):
                related = seed.passage.url == main.passage.url or about <= seed.keys & main.keys
                better = _share(seed.keys, weights) >= max(0.5, held + 0.25)
                if related and better and not any(seed.overlaps(place) for place in places):
                    places.append(seed)
                    break
        for token in anchors(tokens(clause.text)):
            known = [tokens(text) for place in places for text in (*place.frame, *place.sentences)]
            if len(places) < _MOST_PLACES and not has(known, token, tokens(clause.text)):
                found = self._introducing(token, clause, main.passage.url)
                places += [new for new in found if not any(map(new.overlaps, places))]
        return tuple(places)

    def further(self, clause: Clause, places: tuple[Place, ...]) -> tuple[Place, ...]:
        """Other sentences of the same source that bring the words which `places` lack."""
        weights, found = self._weights(clause.text), list(places)
        while len(found) <= _MOST_PLACES and sum(len(p.quote) for p in found) < _LONGEST_PREMISE:
            held = frozenset().union(*(place.keys for place in found))
            lacking = {key: weight for key, weight in weights.items() if key not in held}
            gains = [
                (sum(weights[k] * (1.2 if k in lacking else 0.2) for k in sorted(shared)), place)
                for place, own in zip(self.sentences, self._keys, strict=True)
                if place.passage.url == places[0].passage.url
                and (shared := own & weights.keys()) & lacking.keys()
            ]
            if not gains:
                break
            found.append(max(gains, key=lambda pair: pair[0])[1])
        return tuple(found[len(places) :])

    def in_order(self, places: Sequence[Place]) -> list[Place]:
        """Places as they follow each other in the evidence."""
        return sorted(places, key=lambda place: (self.passages.index(place.passage), place.first))

    def _introducing(self, token: Token, clause: Clause, url: str) -> list[Place]:
        """The sentence of a source that ties a name or figure to the clause, or that dates it."""
        weights = self._weights(clause.text)
        wanted = keys(token.text)

        def ties(held: frozenset[str]) -> bool:
            # Acronyms come in families, and the words that a family shares tie none to the clause.
            needed = 0.25 if token.kind == "name" and token.text.isupper() else 0
            return len(held & weights.keys()) > 1 and _share(held, weights) >= needed

        found = [
            (_share(held, weights), place)
            for place, held in zip(self.sentences, self._keys, strict=True)
            if wanted <= held
            and place.passage.url == url
            and (ties(held - wanted) or _dates(place, token))
        ]
        return [max(found, key=lambda pair: pair[0])[1]] if found else []

    def _weights(self, text: str) -> dict[str, float]:
        total = len(self.sentences) + 10
        return {key: math.log(total / (self._counts[key] + 2)) for key in sorted(keys(text))}

    def _seeds(self, weights: dict[str, float]) -> list[Place]:
        def worth(i: int) -> float:
            frame = keys(self.sentences[i].passage.context)
            return _share(self._keys[i], weights) + _share(self._keys[i] | frame, weights)

        return [self.sentences[i] for i in heapq.nlargest(_SEEDS, range(len(self._keys)), worth)]


@lru_cache(maxsize=4096)
def _spans(text: str) -> list[tuple[int, int]]:
    return sentence_spans(text)


def _spaced(url: str) -> str:
    """The words of an address. Its numbers say nothing about the text."""
    return " ".join("".join(c if c.isalpha() else " " for c in url).split())


def _dates(place: Place, token: Token) -> bool:
    """Whether a place is a dateline, which says what "today" and "this year" mean on its page."""
    short = len(place.quote.split()) <= _DATELINE_WORDS
    return (token.is_year or token.is_month) and short and not place.quote.endswith(".")


def _share(found: frozenset[str], weights: dict[str, float]) -> float:
    return sum(w for key, w in weights.items() if key in found) / (sum(weights.values()) or 1)


def _worth(place: Place, weights: dict[str, float]) -> float:
    own = frozenset().union(*map(keys, place.sentences))
    held = 0.8 * _share(place.keys, weights) + 0.2 * _share(own, weights)
    return held - _SENTENCE_COST * (place.last - place.first)


def _windows(seed: Place) -> Iterator[Place]:
    for back in range(_MOST_SENTENCES):
        for forward in range(_MOST_SENTENCES - back):
            yield seed.widened(back, forward)


def _with_antecedent(place: Place) -> Place:
    return place.widened(1, 0) if points_back(place.quote) else place
