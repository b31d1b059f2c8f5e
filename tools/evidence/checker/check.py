"""Give a sentence its verdict, and the quotes behind it: exact match, rules, then two models."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from tools.evidence.checker.anchors import anchors, has
from tools.evidence.checker.arithmetic import is_computed
from tools.evidence.checker.clauses import Clause, plain, split_clauses
from tools.evidence.checker.places import Evidence, Place, as_prose
from tools.evidence.checker.reading import Reader, Reading
from tools.evidence.checker.tokens import keys, tokens
from tools.evidence.checker.weights import FIRM, SCALES, Scale, by_words_alone
from tools.models import small
from tools.models.small_deberta import Entailment
from tools.records.source import Passage
from utils.language import detect_language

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
_SURE = 0.9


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
    A doubt that `is_final` is about a number, a name or a negation, and no judge may clear it.
    It is `by_rule` if code found the fault, and no model's reading of the places is needed for it.
    """

    verdict: Outcome
    supports: tuple[Support, ...]
    reason: str
    score: float
    is_final: bool = False
    by_rule: bool = False

    @property
    def is_firm(self) -> bool:
        """Whether it is supported so clearly that no judge need look."""
        return self.verdict == "supported" and self.score >= FIRM


class Checker:
    """Checks sentences against passages. docs/benchmark.md says how well.

    A sentence is as good as its weakest clause, and a clause must rest on one place in one source.
    Otherwise a false sentence that is made of the evidence's own words would pass.
    """

    def __init__(
        self, models: small.SmallModels, scales: Mapping[small.Reader, Scale] = SCALES
    ) -> None:
        self._models = models
        self._scales = scales

    def check(
        self,
        sentence: str,
        passages: Sequence[Passage],
        before: str = "",
        topic: str = "",
        *,
        cited: Sequence[Passage] = (),
        quickly: bool = False,
    ) -> Check:
        """Check a sentence, first against those of the passages that are `cited`.

        `before` is the sentence that precedes it, for pronouns. Names in `topic`, the user's
        question, go without saying. Checked `quickly`, a doubt gets no second reading.
        """
        text, evidence = plain(sentence), Evidence(passages, cited)
        if not evidence.sentences:
            return Check("baseless", (), "there is no evidence to check it against", 0.0)
        if place := _verbatim(text, evidence):
            return Check("supported", _supports([place], 1.0), "the source has these words", 1.0)
        if not keys(text):
            return Check("baseless", (), "it states nothing that could be checked", 0.0)
        if len(text) > _LONGEST_SENTENCE:
            return Check("unconfirmed", (), "it is too long to check as one sentence", 0.0)
        reader = Reader(text, evidence, self._models, topic)
        clauses = split_clauses(text, plain(before))
        return _joined([self._check_clause(clause, reader, quickly) for clause in clauses])

    def as_reasoning(
        self,
        sentence: str,
        check: Check,
        passages: Sequence[Passage],
        before: str,
        topic: str,
        *,
        was_a_fact: bool = False,
    ) -> Check:
        """The verdict on a writer's own judgement, conclusion or sum, after its `check`.

        It may bring in no name, and no figure but one that follows from those around it. If it
        `was_a_fact` until it was doubted, only such a sum may keep a figure or a final doubt.
        """
        if check.is_firm or check.verdict == "contradicted":
            return check
        text, evidence = plain(sentence), Evidence(passages)
        new, rows = self.unheard_of(text, passages, topic), evidence.rows()
        around = anchors(tokens(f"{plain(before)} {text}"))
        given = [token for token in around if token.kind == "number" and has(rows, token)]
        if len(given) < 2:
            given += anchors(tokens(" ".join(support.quote for support in check.supports)))
        computed = {token.text for token in tokens(text) if is_computed(token, given)}
        if invented := [each for each in new if each not in computed]:
            return replace(check, verdict="baseless", reason=f"no source mentions {invented[0]}")
        has_figure = any(token.kind == "number" for token in anchors(tokens(text)))
        if was_a_fact and not new and (check.is_final or has_figure):
            return check
        return replace(check, verdict="inference", reason="it is the writer's own reasoning")

    def unheard_of(self, sentence: str, passages: Sequence[Passage], topic: str = "") -> list[str]:
        """The names and figures of a sentence that neither the passages nor the topic have."""
        text = plain(sentence)
        return Reader(text, Evidence(passages), self._models, topic).unheard_of(text)

    def is_translation(self, original: str, translation: str) -> bool:
        """Whether a translation follows from its original, as far as a model can be asked."""
        answer = self._models.entailment(original, translation, "multilingual")
        return answer is None or answer.entailed >= 0.5

    def limits(self, text: str) -> str | None:
        """What the reader should know if this text could only be checked by its words."""
        role = "entailment" if detect_language(text) == "en" else "multilingual entailment"
        if role not in self._models.problems():
            return None
        return (
            "The checking model could not be loaded, so sentences were checked by their words and "
            "numbers alone."
        )

    def _check_clause(self, clause: Clause, reader: Reader, quickly: bool) -> Check:
        reading = reader.read(clause)
        score, answers = self._scored(clause, reading, quickly)
        last = _readers(reading)[-1]
        is_read = len(answers) == len(_readers(reading)) and not quickly
        if score < 0.5 and is_read and answers[-1].contradicted < _SURE:
            whole = None if reading.objection else reader.widened(clause, reading)
            if whole and (answer := self._ask(clause, whole, last)):
                again = self._scales[last].score(whole, answer)
                score, reading = (again, whole) if again >= 0.5 else (score, reading)
        places = reader.evidence.citable(clause, reading.places)
        supports = _supports(reader.evidence.joined(places), score)
        if score >= 0.5:
            return Check("supported", supports, "the source says so", score)
        denied = min((answer.contradicted for answer in answers), default=1.0)
        is_negated = reading.negated and denied >= 0.5
        by_rule = bool(reading.objection) or (bool(reading.swap) and denied >= 0.5)
        is_final = by_rule or is_negated
        # Rules and models each see conflicts that are none, so a contradiction takes all of them.
        if denied >= _SURE and reading.focus >= 0.6 and (answers or is_final):
            reason = reading.swap or "the source says the opposite"
            return Check("contradicted", supports, reason, score, True, by_rule)
        if new := reader.unheard_of(clause.text):
            near = supports if reading.coverage >= _NEAR else ()
            return Check("baseless", near, f"no source mentions {new[0]}", score, True, True)
        if reading.is_far and (answers or reading.is_english):
            return Check("baseless", (), "nothing in the sources is about this", score)
        if clause.concludes and not is_final and not (answers and denied >= 0.5):
            return Check("inference", supports, "it draws a conclusion from the sources", score)
        negation = "the source and the sentence differ in a negation" if is_negated else ""
        reason = reading.objection or negation or (reading.swap if is_final else "")
        reason = reason or "the nearest passage does not say this"
        return Check("unconfirmed", supports, reason, score, is_final, by_rule)

    def _scored(
        self, clause: Clause, reading: Reading, quickly: bool
    ) -> tuple[float, list[Entailment]]:
        """The score, and the answers of the models that it took."""
        score, answers = by_words_alone(reading), []
        for reader in _readers(reading):
            if (answer := self._ask(clause, reading, reader)) is None:
                break
            score = self._scales[reader].score(reading, answer)
            answers.append(answer)
            is_settled = score >= FIRM or quickly or reading.objection or reading.is_far
            if is_settled and answer.contradicted < _SURE:
                break
        return 0.0 if reading.objection else score, answers

    def _ask(self, clause: Clause, reading: Reading, reader: small.Reader) -> Entailment | None:
        return self._models.entailment(reading.premise, as_prose(clause.text), reader)


def _readers(reading: Reading) -> tuple[small.Reader, ...]:
    return ("quick", "careful") if reading.is_english else ("multilingual",)


def _joined(checks: list[Check]) -> Check:
    """A sentence is as good as its weakest clause."""
    worst = max(checks, key=lambda check: (_BEST_FIRST.index(check.verdict), -check.score))
    is_final, by_rule = any(c.is_final for c in checks), any(c.by_rule for c in checks)
    worst = replace(worst, is_final=is_final, by_rule=by_rule)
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
    """The whole sentences that are this very text. A part of one may have lost a "not"."""
    wanted = _letters(text)
    for place in sorted(evidence.sentences, key=lambda p: p.passage not in evidence.cited):
        run: Place | None = place
        while run and (found := _letters(plain(run.quote))) and wanted.startswith(found):
            if found == wanted:
                return run
            run = run.longer
    return None


def _letters(text: str) -> str:
    """Case counts only in the unit after a number: 5 mW is not 5 MW."""
    parts = re.split(r"(?<=\d)([^\W\d]{1,3}\b)", re.sub(r"(?<=\d) ", "", text))
    text = "".join(part if i % 2 else part.casefold() for i, part in enumerate(parts))
    return re.sub(r"""[\s"'“”‘’*]""", "", text).rstrip(".。")


def _supports(places: Sequence[Place], score: float) -> tuple[Support, ...]:
    return tuple(Support(place.passage, place.quote, score) for place in places)
