"""Lay one clause beside the places that could back it, and measure how well their words agree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from tools.evidence.checker.agreement import (
    borrowed,
    differ_in_negation,
    misrounded,
    replaced,
    unconditioned,
)
from tools.evidence.checker.anchors import anchors, has, lacking, lacking_digits
from tools.evidence.checker.clauses import Clause
from tools.evidence.checker.joins import brought_along
from tools.evidence.checker.places import Evidence, Place, as_prose, held_by, share
from tools.evidence.checker.tokens import Token, keys, meaning, tokens
from tools.models.small import SmallModels
from tools.records.source import Passage
from utils.language import detect_language

_SAME_LANGUAGE = 0.6  # The share of its words that shows a text to be in its source's language.


@dataclass(frozen=True)
class Reading:
    """A clause beside its places, which a model reads as `premise`. Shares run from 0 to 1.

    `coverage` is the share of its words in all the places, `focus` that in the best one, and
    `scatter` what other sources add to the best source. An `objection` to a name or figure
    is final, while `swap` and `negated` are only signs.
    """

    places: tuple[Place, ...]
    premise: str
    is_english: bool
    coverage: float
    focus: float
    scatter: float
    similarity: float
    anchors: int
    objection: str
    swap: str
    negated: bool

    @property
    def is_far(self) -> bool:
        """Whether even these places, the nearest, are about something else."""
        return self.coverage < 0.34 and self.similarity < 0.25


class Reader:
    """Reads the clauses of one `sentence` against one body of evidence.

    Names in `topic`, the user's question, go without saying.
    """

    def __init__(self, sentence: str, evidence: Evidence, models: SmallModels, topic: str) -> None:
        self.evidence = evidence
        self._models = models
        self._topic = tokens(topic)
        cited = [place for place in evidence.sentences if place.passage in evidence.cited]
        theirs = set(map(self._language, {place.passage.url for place in cited})) or {"en"}
        own, wanted = detect_language(sentence), keys(sentence)
        # A few words, or names alone, are easily taken for another language.
        if own not in theirs and len(wanted & held_by(cited)) >= _SAME_LANGUAGE * len(wanted):
            own = min(theirs)
        self._is_english, self._is_across = own == "en", own not in theirs

    def unheard_of(self, text: str) -> list[str]:
        """A text's figures, and then its names, that are nowhere in the evidence or the topic."""
        if not self._is_english or self._is_across:  # Capitals mark names in English only.
            topic = " ".join(token.text for token in self._topic)
            return lacking_digits(text, f"{_text_of(self.evidence.passages)} {topic}")
        new = lacking(self._tokens(text), [*self.evidence.rows(), self._topic])
        return [token.text for token in sorted(new, key=lambda token: token.kind != "number")]

    def read(self, clause: Clause) -> Reading:
        """The clause beside the sentences that hold most of it."""
        evidence, weights = self.evidence, self.evidence.weights(clause.text)
        alike = partial(self._models.similarity, english=self._is_english and not self._is_across)
        found = evidence.places(clause, alike, self._is_across)
        places = tuple(found)
        urls = {place.passage.url for place in places}
        coverage = share(held_by(places), weights)
        by_source = (held_by(p for p in places if p.passage.url == url) for url in urls)
        reading = Reading(
            places=places,
            premise=evidence.premise(clause, places),
            is_english=self._is_english and all(self._language(url) == "en" for url in urls),
            coverage=coverage,
            focus=max(share(place.keys, weights) for place in places),
            scatter=coverage - max(share(held, weights) for held in by_source),
            similarity=found[places[0]],
            anchors=len(anchors(tokens(clause.text))),
            objection="",
            swap="",
            negated=False,
        )
        claim, said = self._tokens(clause.text), [self._tokens(place.quote) for place in places]
        nearest = max(said, key=lambda row: len(meaning(row) & meaning(claim)))
        frame = [tokens(part) for place in places for part in place.frame]
        if reading.is_english:
            unsourced = [token.text for token in self._unsourced(clause, evidence.rows(urls))]
            joined = brought_along(claim, nearest, places, said)
            faults = [*borrowed(claim, nearest, [*frame, joined]), *unconditioned(claim, nearest)]
            faults += misrounded(claim, evidence.rows(urls))
            reading = replace(reading, swap=next(replaced(claim, said + frame), ""))
        else:
            sources = _text_of([passage for passage in evidence.passages if passage.url in urls])
            unsourced, faults = lacking_digits(clause.text, sources), []
        faults += (f"the nearest source does not mention {each}" for each in unsourced)
        return replace(
            reading,
            objection=faults[0] if faults else "",
            negated=differ_in_negation(claim, nearest),
        )

    def widened(self, clause: Clause, reading: Reading) -> Reading | None:
        """The clause beside the one passage that holds most of it, whole.

        Sentences are chosen by their words, and so miss what a passage says in others.
        """
        if not reading.is_english:
            return self._with_neighbours(clause, reading)
        weights, first = self.evidence.weights(clause.text), reading.places[0].passage

        def holds(passage: Passage) -> tuple[float, str]:
            return share(keys(passage.with_context), weights) + 0.1 * (
                passage == first
            ), passage.text

        best = max(self.evidence.cited | {first}, key=holds)
        places = tuple(place for place in self.evidence.sentences if place.passage == best)
        if reading.coverage < 0.3 or self._unsourced(clause, self.evidence.rows({best.url})):
            return None
        premise = f"An article, {best.context}, says: {as_prose(best.lead)} {as_prose(best.text)}"
        return replace(reading, places=places, premise=premise, scatter=0.0) if places else None

    def _with_neighbours(self, clause: Clause, reading: Reading) -> Reading | None:
        """The multilingual model pieces a false clause together from a whole passage."""
        best = reading.places[0]
        own = (place for place in self.evidence.sentences if place.passage == best.passage)
        places = tuple(place for place in own if abs(place.first - best.first) <= 1)
        if lacking_digits(clause.text, best.passage.with_context):
            return None
        premise = as_prose("\n".join(place.quote for place in places))
        return replace(reading, places=places, premise=premise, scatter=0.0)

    def _unsourced(self, clause: Clause, source: Sequence[tuple[Token, ...]]) -> list[Token]:
        lacked = lacking(self._tokens(clause.text), source)
        wanted = [t for t in lacked if t.kind == "number" or not has([self._topic], t)]
        if clause.opens_on_pronoun:
            subject = [t for t in anchors(self._tokens(clause.before)[:1]) if t.kind == "name"]
            wanted += [name for name in subject if not has([*source, self._topic], name)]
        return wanted

    def _tokens(self, text: str) -> tuple[Token, ...]:
        """A text's tokens, with its first word a name if the evidence treats it as one."""
        return tuple(
            replace(token, kind="name")
            if token.kind == "opener" and token.key in self.evidence.names
            else token
            for token in tokens(text)
        )

    def _language(self, url: str) -> str:
        """That of a whole source, since a passage may be too short to tell."""
        return _language_of(_text_of([p for p in self.evidence.passages if p.url == url]))


def _text_of(passages: Sequence[Passage]) -> str:
    return "\n".join(passage.with_context for passage in passages)


_language_of = lru_cache(maxsize=256)(detect_language)
