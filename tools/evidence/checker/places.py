"""Find the sentences of the evidence that a clause could rest on."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby

from tools.evidence.checker.anchors import anchors
from tools.evidence.checker.clauses import Clause, points_back
from tools.evidence.checker.tokens import Token, keys, tokens
from tools.records.source import Passage
from utils.sentences import sentence_spans
from utils.text import one_line
from utils.words import plain_forms

Similarity = Callable[[str, Sequence[str]], list[float] | None]

_POWER = re.compile(r"(?<=\d)[⁰¹²³⁴-⁻]+")
_CANDIDATES = 20
_CANDIDATES_ACROSS = 400  # Across languages, shared words are no guide.
_LONGEST_PREMISE = 800  # characters
_LEAST_GAIN = 0.05  # The share of a clause that one more sentence must bring.


@dataclass(frozen=True)
class Place:
    """The sentences of a passage from `first` to `last`, both included."""

    passage: Passage
    first: int
    last: int

    @cached_property
    def quote(self) -> str:
        """The sentences as they stand in the passage."""
        spans = _spans(self.passage.text)
        return self.passage.text[spans[self.first][0] : spans[self.last][1]]

    @property
    def longer(self) -> "Place | None":
        """The place with the next sentence, if there is one."""
        has_next = self.last + 1 < len(_spans(self.passage.text))
        return Place(self.passage, self.first, self.last + 1) if has_next else None

    @property
    def frame(self) -> list[str]:
        """What the sentences stand under: title, headings, and a list's or table's opening."""
        return [part for part in (self.passage.context, self.passage.lead) if part]

    @cached_property
    def keys(self) -> frozenset[str]:
        """The keys of the sentences and their frame."""
        return keys(self.quote).union(*map(keys, self.frame))


class Evidence:
    """Passages, sentence by sentence. Those that the writer `cited` are looked at first."""

    def __init__(self, passages: Sequence[Passage], cited: Sequence[Passage] = ()) -> None:
        self.passages = passages
        self.sentences = [
            Place(passage, i, i) for passage in passages for i in range(len(_spans(passage.text)))
        ]
        self.cited = set(cited or passages)
        self._counts = Counter(key for place in self.sentences for key in keys(place.quote))

    @cached_property
    def names(self) -> set[str]:
        """The keys of the words that the evidence only ever writes with a capital."""
        said = [token for place in self.sentences for token in tokens(place.quote)]
        titles = {
            token.key
            for passage in self.passages
            for token in tokens(passage.title)
            if token.kind in ("name", "opener")
        }
        named = {token.key for token in said if token.kind == "name"} | titles
        return named - {token.key for token in said if token.kind == "word"}

    def rows(self, urls: Set[str] | None = None) -> list[tuple[Token, ...]]:
        """The tokens of every sentence, frame and address, of some sources or of all."""
        places = [place for place in self.sentences if urls is None or place.passage.url in urls]
        texts = (text for p in places for text in (p.quote, *p.frame, _spaced(p.passage.url)))
        return [tokens(text) for text in dict.fromkeys(texts)]

    def weights(self, text: str) -> dict[str, float]:
        """A text's keys. Those that are rare in the evidence count most."""
        total = len(self.sentences) + 10
        return {key: math.log(total / (self._counts[key] + 2)) for key in sorted(keys(text))}

    def places(self, clause: Clause, similarity: Similarity, across: bool) -> dict[Place, float]:
        """The few sentences that hold most of a clause, each with its likeness. Best first."""
        weights = self._wanted(clause)
        candidates = heapq.nlargest(
            _CANDIDATES_ACROSS if across else _CANDIDATES,
            self.sentences,
            lambda place: share(keys(place.quote), weights) + share(place.keys, weights),
        )
        cosines = similarity(clause.text, [place.quote for place in candidates])
        alike = dict(zip(candidates, cosines or [0.0] * len(candidates), strict=True))
        chosen: dict[Place, float] = {}

        def gain(place: Place) -> float:
            held = held_by(chosen)
            own, framed = keys(place.quote) - held, place.keys - held
            return 0.7 * share(own, weights) + 0.3 * share(framed, weights)

        def worth(place: Place) -> float:
            apart = [abs(place.first - p.first) for p in chosen if p.passage == place.passage]
            near = 0.05 * (bool(apart) + (1 in apart)) + 0.15 * (place.passage in self.cited)
            wording = gain(place) + 0.15 * share(keys(place.quote), weights)
            return wording + (1 if across else 0.35) * alike[place] + near

        def size(place: Place) -> int:
            return sum(len(each.quote) for each in (*chosen, place))

        while place := max((p for p in candidates if p not in chosen), key=worth, default=None):
            is_cited = place.passage in self.cited
            is_beside = any(place.passage.url == each.passage.url for each in chosen)
            # In other words than the clause's, a sentence may still say what is missing.
            may_help = alike[place] >= 0.5 and share(held_by(chosen), weights) < 0.85
            helps = gain(place) >= _LEAST_GAIN * (1 if is_cited else 3) or (
                may_help and is_beside and len(chosen) < 2 + across
            )
            if chosen and (size(place) > _LONGEST_PREMISE or not helps):
                break
            chosen[place] = alike[place]
        for place in [p for p in chosen if p.first and points_back(p.quote)]:
            earlier = Place(place.passage, place.first - 1, place.first - 1)
            if size(earlier) < 1.2 * _LONGEST_PREMISE:
                chosen.setdefault(earlier, 0.0)
        return chosen

    def premise(self, clause: Clause, places: Iterable[Place]) -> str:
        """Places as one text for a model to read, with what the clause needs of their frames."""
        ordered = self._in_order(places)
        lacking = self._wanted(clause).keys() - {key for p in ordered for key in keys(p.quote)}
        pieces = []
        for last, place in zip([None, *ordered], ordered, strict=False):
            # Run together, sentences from different places would make the very splice to be caught.
            if last and last.passage.url != place.passage.url:
                pieces.append("An unrelated article says:")
            elif last and (last.passage, last.last + 1) != (place.passage, place.first):
                pieces.append("[...]")
            for part in place.frame:
                if lacking & keys(part):
                    pieces.append(f"{as_prose(part).rstrip('.')}:")
                    lacking -= keys(part)
            pieces.append(as_prose(place.quote))
        return " ".join(pieces)

    def citable(self, clause: Clause, places: Sequence[Place]) -> list[Place]:
        """Without the further sources that were not cited and only lend the clause a word."""

        def backs(place: Place) -> bool:
            own = [each for each in places if each.passage.url == place.passage.url]
            holds = share(held_by(own), self.weights(clause.text)) >= 0.5
            return holds or places[0] in own or place.passage in self.cited

        return list(filter(backs, places))

    def joined(self, places: Sequence[Place]) -> list[Place]:
        """Sentences that follow each other, as one place. The order is kept as far as it can be."""
        runs: list[Place] = []
        for passage, group in groupby(self._in_order(places), lambda place: place.passage):
            numbers = enumerate(place.first for place in group)
            for _, run in groupby(numbers, lambda pair: pair[1] - pair[0]):
                found = [number for _, number in run]
                runs.append(Place(passage, found[0], found[-1]))
        return sorted(runs, key=lambda r: next(i for i, p in enumerate(places) if _within(p, r)))

    def _in_order(self, places: Iterable[Place]) -> list[Place]:
        return sorted(set(places), key=lambda p: (self.passages.index(p.passage), p.first))

    def _wanted(self, clause: Clause) -> dict[str, float]:
        """Names and figures count more, and what a pronoun stands for counts a little."""
        firm = {key for token in anchors(tokens(clause.text)) for key in keys(token.text)}
        own = {k: w * (1.5 if k in firm else 1) for k, w in self.weights(clause.text).items()}
        before = self.weights(clause.before) if points_back(clause.text) else {}
        return {key: weight / 4 for key, weight in before.items()} | own


def held_by(places: Iterable[Place]) -> frozenset[str]:
    """The keys of some places together."""
    return frozenset().union(*(place.keys for place in places))


def share(found: Set[str], weights: dict[str, float]) -> float:
    """How much of a text's weight lies in the keys that were found."""
    return sum(w for key, w in weights.items() if key in found) / (sum(weights.values()) or 1)


def as_prose(text: str) -> str:
    """The model's tokenizer drops line breaks and tabs, so punctuation has to stand in.

    It would also read 10⁶ as 106.
    """
    lines = [one_line(line.strip().replace("\t", " | ")) for line in text.splitlines()]
    lines = [_POWER.sub(lambda m: "^" + plain_forms(m[0]), line) for line in lines if line]
    return " ".join(line if re.search(r"[.:;,!?。]\W?$", line) else f"{line}." for line in lines)


def _within(place: Place, run: Place) -> bool:
    return place.passage == run.passage and run.first <= place.first <= run.last


@lru_cache(maxsize=4096)
def _spans(text: str) -> list[tuple[int, int]]:
    return sentence_spans(text)


def _spaced(url: str) -> str:
    """The words of an address. Its numbers say nothing about the text."""
    return " ".join("".join(c if c.isalpha() else " " for c in url).split())
