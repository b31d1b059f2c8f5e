"""Give a sentence its verdict, and the quotes behind it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from tools.evidence.checker.clauses import Clause, plain, points_back, split_clauses
from tools.evidence.checker.places import Evidence, Place
from tools.evidence.checker.reading import Reader, Reading
from tools.evidence.checker.tokens import keys
from tools.evidence.checker.weights import Weights
from tools.models.small import SmallModels
from tools.records.source import Passage
from utils.language import detect_language, language_name

Outcome = Literal["supported", "inference", "unconfirmed", "contradicted", "baseless"]

_BEST_FIRST: tuple[Outcome, ...] = (
    "supported",
    "inference",
    "unconfirmed",
    "baseless",
    "contradicted",
)
_LONGEST_SENTENCE = 2000
_NEAR = 0.5  # The share of a clause's words that makes a place worth showing beside it.


@dataclass(frozen=True)
class Support:
    """Whole sentences of a passage, as one unbroken stretch of its text."""

    passage: Passage
    quote: str
    score: float


@dataclass(frozen=True)
class Check:
    """A verdict with its reason. `score` runs from 0 to 1, and is 0.5 or more if supported.

    `supports` back the sentence; if it is not confirmed, they are the places that come near it.
    """

    verdict: Outcome
    supports: tuple[Support, ...]
    reason: str
    score: float


class Checker:
    """Checks sentences against passages. docs/checking.md says how, and how well."""

    def __init__(self, models: SmallModels, weights: Weights | None = None) -> None:
        self._models = models
        self._weights = weights or Weights()

    def check(
        self, sentence: str, passages: Sequence[Passage], before: str = "", topic: str = ""
    ) -> Check:
        """Check a sentence. `before` is the one that precedes it, for pronouns.

        Names in `topic`, the user's question, do not count as invented when no passage has them.
        """
        text, evidence = plain(sentence), Evidence(passages)
        if not evidence.sentences:
            return Check("baseless", (), "there is no evidence to check it against", 0.0)
        if not keys(text):
            return Check("baseless", (), "it states nothing that could be checked", 0.0)
        if len(text) > _LONGEST_SENTENCE:
            return Check("unconfirmed", (), "it is too long to check as one sentence", 0.0)
        if not (before and points_back(text)) and (place := _verbatim(text, evidence)):
            return Check("supported", _supports([place], 1.0), "the source has these words", 1.0)
        language = detect_language(text)
        reader = Reader(evidence, self._models if language == "en" else None, topic)
        clauses = split_clauses(text, plain(before))
        return _joined([self._check_clause(clause, reader, language) for clause in clauses])

    def unheard_of(self, sentence: str, passages: Sequence[Passage], topic: str = "") -> list[str]:
        """The names and figures of a sentence that neither the passages nor the topic have."""
        new = Reader(Evidence(passages), None, topic).unheard_of(Clause(plain(sentence)))
        is_english = detect_language(sentence) == "en"  # Capitals mark names in English only.
        return [token.text for token in new if is_english or token.kind == "number"]

    def objection(self, sentence: str, passages: Sequence[Passage], topic: str = "") -> str | None:
        """What the rules on numbers, names and negations hold against a sentence, if anything."""
        if new := self.unheard_of(sentence, passages, topic):
            return f"no source mentions {new[0]}"
        reader = Reader(Evidence(passages), None, topic)
        found = (o for c in split_clauses(plain(sentence)) for o in reader.read(c).objections)
        return next((objection.reason for objection in found if objection.conflicts), None)

    def limits(self, text: str) -> str | None:
        """What the reader should know if this text can only be checked by its words."""
        language = detect_language(text)
        if language != "en":
            cause = f"The checking model does not read {language_name(language)}"
        elif "entailment" in self._models.problems():
            cause = "The checking model could not be loaded"
        else:
            return None
        return f"{cause}, so sentences were checked by their words and numbers alone."

    def _check_clause(self, clause: Clause, reader: Reader, language: str) -> Check:
        nearest = reader.read(clause)
        score = self._weights.score(nearest)
        if score >= 0.5:
            # Further sentences are quoted only if the verdict needs them.
            narrow = reader.narrowed(clause, nearest)
            needed = narrow if self._weights.score(narrow) >= 0.5 else nearest
            supports = _supports(needed.places + needed.further, score)
            return Check("supported", supports, "the source says so", score)
        verdict, reason = _shortfall(clause, nearest, reader, language)
        places = list(nearest.places)
        if verdict == "inference":
            found = reader.evidence.best_places(clause, 3)
            places += [p for worth, p in found if worth > 0.15 and not p.overlaps(places[0])]
        shown = verdict != "baseless" or nearest.coverage >= _NEAR
        return Check(verdict, _supports(places[:3], score) if shown else (), reason, score)


def _shortfall(
    clause: Clause, nearest: Reading, reader: Reader, language: str
) -> tuple[Outcome, str]:
    """The verdict on a clause that no place confirms."""
    objection = nearest.objections[0] if nearest.objections else None
    # Rules and model each see conflicts that are none, so a contradiction takes both.
    seconded = nearest.entailment is None or nearest.entailment.affirmed < 0.5
    if objection and objection.plain and seconded and nearest.coverage >= 0.6:
        return "contradicted", objection.reason
    translated = language != detect_language(nearest.places[0].passage.text)
    new = reader.unheard_of(clause)
    if language != "en":  # Capitals mark names in English only.
        new = [token for token in new if token.kind == "number"]
    if new:
        missing = f"no source mentions {new[0].text}"
        return "baseless", objection.reason if objection and objection.plain else missing
    if translated and nearest.coverage < 0.5:
        return "unconfirmed", "its source is in another language"
    if nearest.is_far:
        return "baseless", "nothing in the sources is about this"
    answer = nearest.entailment
    doubted = answer and answer.contradicted > 0.9 and answer.affirmed < 0.15
    if clause.concludes and not doubted and not (objection and objection.conflicts):
        return "inference", "it draws a conclusion from the sources"
    return "unconfirmed", objection.reason if objection else "the nearest passage does not say this"


def _joined(checks: list[Check]) -> Check:
    """A sentence is as good as its weakest clause."""
    worst = max(checks, key=lambda check: (_BEST_FIRST.index(check.verdict), -check.score))
    if worst.verdict in ("baseless", "contradicted"):
        return worst
    found = list({(s.passage, s.quote): s for c in checks for s in c.supports}.values())
    supports = tuple(
        each
        for each in found
        if not any(
            o is not each and o.passage == each.passage and each.quote in o.quote for o in found
        )
    )
    return replace(worst, supports=supports)


def _verbatim(text: str, evidence: Evidence) -> Place | None:
    """The place that is this very sentence. A part of one may have lost a "not" or an "if"."""
    wanted = _letters(text)
    return next((p for p in evidence.sentences if _letters(plain(p.quote)) == wanted), None)


def _letters(text: str) -> str:
    return re.sub(r"""[\s"'“”‘’]""", "", text).rstrip(".。").casefold()


def _supports(places: Sequence[Place], score: float) -> tuple[Support, ...]:
    return tuple(Support(place.passage, place.quote, score) for place in places)
