"""Read one clause against the places that could back it, and measure how well they do."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import chain, pairwise

from tools.evidence.checker.agreement import objections
from tools.evidence.checker.anchors import anchors, has, lacking
from tools.evidence.checker.clauses import Clause, points_back, split_phrases
from tools.evidence.checker.objection import Objection
from tools.evidence.checker.places import Evidence, Place
from tools.evidence.checker.tokens import Row, Token, keys, tokens
from tools.models.small import Entailment, SmallModels

_CANDIDATES = 4
_WELL_ANCHORED = 8
_CLOSE = 0.15


@dataclass(frozen=True)
class Reading:
    """A clause beside its places. All measures run from 0 to 1.

    `coverage` is the share of its words that are there, `cohesion` the share of its neighbouring
    words that also share a sentence there, and `similarity` the embedder's. `anchoring` grows with
    its names and numbers, each a chance to have been caught out. `entailment` is None if the models
    were not asked; they read the `further` sentences too, the rules only the `places`.
    """

    places: tuple[Place, ...]
    coverage: float
    cohesion: float
    anchoring: float
    similarity: float
    objections: tuple[Objection, ...]
    further: tuple[Place, ...] = ()
    entailment: Entailment | None = None

    @property
    def is_far(self) -> bool:
        """Whether even these places, the nearest, are about something else."""
        return self.coverage < 0.34 and self.similarity < 0.25


class Reader:
    """Reads clauses against one body of evidence. Without `models`, by their words alone."""

    def __init__(self, evidence: Evidence, models: SmallModels | None, topic: str = "") -> None:
        self.evidence = evidence
        self._models = models
        self._topic = tokens(topic)
        self._names = _known_names(evidence)

    def tokens(self, text: str) -> tuple[Token, ...]:
        """A clause's tokens, with its first word a name if the evidence treats it as one."""
        row = tokens(text)
        return tuple(
            replace(token, kind="name")
            if token.kind == "opener" and token.key in self._names
            else token
            for token in row
        )

    def unheard_of(self, clause: Clause) -> list[Token]:
        """The names and numbers of a clause that are nowhere in the evidence or the topic."""
        return lacking(self.tokens(clause.text), [*self.evidence.rows(), self._topic])

    def read(self, clause: Clause) -> Reading:
        """The reading at the best place; at a close second if only that bears the clause out."""
        ranked = self._ranked(clause)
        close = (each for each in ranked[:2] if each[0] > ranked[0][0] - _CLOSE)
        readings = [self._compared(clause, place, similarity) for _, similarity, place in close]
        best = readings[0]
        if not any(objection.conflicts for objection in best.objections):
            best = next((reading for reading in readings if not reading.objections), best)
        if best.objections:
            # An objection settles the matter, unless the models are needed to second a plain one.
            return self._asked(clause, best) if best.objections[0].plain else best
        if best.is_far or not self._models:
            return best
        further = self.evidence.further(clause, best.places)
        answered = self._asked(clause, replace(best, further=further))
        others = (self._asked(clause, r) for r in readings if r is not best and not r.objections)
        return next(filter(_convinces, chain([answered], others)), answered)

    def narrowed(self, clause: Clause, reading: Reading) -> Reading:
        """The reading without its further sentences."""
        return self._asked(clause, replace(reading, further=())) if reading.further else reading

    def _asked(self, clause: Clause, reading: Reading) -> Reading:
        places = self.evidence.in_order(reading.places + reading.further)
        pair = (_premise(places), _as_prose(clause.text))
        answers = self._models.entailment([pair]) if self._models else None
        return replace(reading, entailment=answers[0]) if answers else reading

    def _ranked(self, clause: Clause) -> list[tuple[float, float, Place]]:
        found = self.evidence.best_places(clause, _CANDIDATES)
        found = [(worth, place) for worth, place in found if worth >= found[0][0] - 0.25]
        quotes = [place.quote for _, place in found]
        cosines = self._models.exact_similarity(clause.text, quotes) if self._models else None
        alike = cosines or [0.0] * len(found)
        ranked = [
            (worth + 0.7 * similarity + 0.5 * _same_wording(clause, place), similarity, place)
            for (worth, place), similarity in zip(found, alike, strict=True)
        ]
        return sorted(ranked, key=lambda each: -each[0])

    def _compared(self, clause: Clause, place: Place, similarity: float) -> Reading:
        places = self.evidence.completed(clause, place)
        phrases = [keys(phrase) for phrase in split_phrases(clause.text)]
        # Each phrase counts against the one place that holds most of it.
        held = [(max(len(phrase & p.keys) for p in places), len(phrase)) for phrase in phrases]
        return Reading(
            places=places,
            coverage=sum(found for found, _ in held) / (sum(size for _, size in held) or 1),
            cohesion=_cohesion(clause, places),
            anchoring=min(len(anchors(self.tokens(clause.text))) / _WELL_ANCHORED, 1.0),
            similarity=similarity,
            objections=tuple(self._objections(clause, places)),
        )

    def _objections(self, clause: Clause, places: tuple[Place, ...]) -> Iterator[Objection]:
        claim = self.tokens(clause.text)
        said = [self.tokens(sentence) for place in places for sentence in place.sentences]
        frame = [tokens(part) for place in places for part in place.frame]
        yield from objections(claim, said, frame)
        framed = said + frame
        wanted = lacking(claim, framed)
        if clause.opens_on_pronoun:
            subject = [t for t in anchors(self.tokens(clause.before)[:3]) if t.kind == "name"]
            wanted += [name for name in subject[:1] if not has(framed, name)]
        for token in wanted:
            if token.kind == "number" or not self._goes_without_saying(token, places[0], claim):
                yield Objection(
                    f"the nearest passage does not mention {token.text}", conflicts=False
                )

    def _goes_without_saying(self, name: Token, place: Place, claim: Row) -> bool:
        """A manual does not name its product in every paragraph."""
        subjects = {token.key for token in anchors(self._topic)}
        if subjects == {name.key}:
            return True
        url = place.passage.url
        mentions = sum(has([row], name) for row in self.evidence.rows(url))
        is_usual = mentions > 2 and not self._belongs_elsewhere(name, place, claim)
        return not name.is_month and (is_usual or name.text.lower() in re.split(r"[\W\d]", url))

    def _belongs_elsewhere(self, name: Token, place: Place, claim: Row) -> bool:
        """Whether a name heads another part of the page, or the place has its like in its stead."""
        own = place.passage
        others = (p for p in self.evidence.passages if p.url == own.url)
        if any(has([tokens(heading)], name) for p in others for heading in p.headings):
            return True
        rivals = (t for t in tokens(place.quote) if t.kind == "name" and not has([claim], t))
        return _is_acronym(name) and any(map(_is_acronym, rivals))


def _is_acronym(token: Token) -> bool:
    return 2 * sum(map(str.isupper, token.text)) > len(token.text) > 1


def _known_names(evidence: Evidence) -> set[str]:
    said = [token for place in evidence.sentences for token in tokens(place.quote)]
    titles = [token for passage in evidence.passages for token in tokens(passage.title)]
    named = {t.key for t in said if t.kind == "name"} | {t.key for t in titles}
    return named - {token.key for token in said if token.kind == "word"}


def _same_wording(clause: Clause, place: Place) -> float:
    """The share of a clause that stands in a place word for word and in one piece."""
    claimed, given = ([token.key for token in tokens(text)] for text in (clause.text, place.quote))
    run = SequenceMatcher(a=claimed, b=given, autojunk=False).find_longest_match()
    return run.size / (len(claimed) or 1)


def _convinces(reading: Reading) -> bool:
    answer = reading.entailment
    return answer is not None and min(answer.entailed, answer.affirmed) >= 0.5


def _premise(places: list[Place]) -> str:
    lines = (line for place in places for line in (*place.frame, place.quote))
    return " ".join(_as_prose(line) for line in dict.fromkeys(lines))


def _as_prose(text: str) -> str:
    """The model's tokenizer drops line breaks and tabs, so punctuation has to stand in."""
    lines = [line.strip().replace("\t", " | ") for line in text.splitlines() if line.strip()]
    return " ".join(line if re.search(r"[.:;,!?]\W?$", line) else f"{line}." for line in lines)


def _cohesion(clause: Clause, places: tuple[Place, ...]) -> float:
    units: list[frozenset[str]] = []
    for place in places:
        frame = frozenset().union(*map(keys, place.frame))
        for i, sentence in enumerate(place.sentences):
            units.append(keys(sentence) | (units[-1] if i and points_back(sentence) else frame))
    known = frozenset().union(*units)
    pairs = [
        first | second
        for phrase in split_phrases(clause.text)
        for first, second in pairwise(
            filter(None, (keys(token.text) & known for token in tokens(phrase)))
        )
    ]
    return sum(any(pair <= unit for unit in units) for pair in pairs) / len(pairs) if pairs else 1.0
