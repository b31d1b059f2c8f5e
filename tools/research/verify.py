"""Turn what a model wrote into statements: check each sentence, then keep, mark, mend or drop."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

from tools.evidence.checker.check import Check
from tools.evidence.notes import Note, leans_back, notes_in
from tools.records.log import Removal
from tools.records.source import Passage
from tools.research.inquiry import Inquiry
from tools.research.quoting import with_quotation_marks
from tools.research.retelling import is_faithful
from tools.research.statement import Statement
from utils.words import coverage, overlap

_IN_DOUBT = "Much of the model's text was not confirmed, so source wording took its place."


class Verifier:
    """Remembers what a report has said, so that it says nothing twice."""

    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self.strict = bool(inquiry.model and inquiry.model.is_small)
        self._said: list[Statement] = []

    def quote(self, notes: Sequence[Note]) -> list[Statement]:
        """Notes in their sources' words, apart from those that the report has said."""
        statements = []
        for note in notes:
            if not self._is_repeat(statement := Statement.quoting(note)):
                statements.append(statement)
                self._said.append(statement)
        return statements

    def verify(
        self,
        heading: str,
        paragraphs: Sequence[Sequence[str]],
        notes: Sequence[Note],
        passages: Sequence[Passage] = (),
        role: Literal["section", "summary", "reply"] = "section",
    ) -> list[Statement]:
        """A text, checked against its notes and further `passages`, and mended from the notes.

        A reply to the user's question may open on a pronoun. A summary opens with the answer,
        even where a section has given it.
        """
        evidence = list(dict.fromkeys([*(note.passage for note in notes), *passages]))
        sentences = [(s, i == 0) for paragraph in paragraphs for i, s in enumerate(paragraph)]
        checks = self._check([sentence for sentence, _ in sentences], evidence)
        in_doubt = self._is_in_doubt(heading, checks)
        spares = [n for note in notes for n in notes_in(note.passage) if n.overlaps(note)] or notes
        kept: list[Statement] = []
        follows = role == "reply"
        for (sentence, opens), check in zip(sentences, checks, strict=True):
            is_answer = role == "summary" and not kept
            statement = self._admit(sentence, check, in_doubt, follows, may_repeat=is_answer)
            follows = statement is not None
            if statement:
                kept.append(replace(statement, opens_paragraph=opens))
                self._said.append(statement)
                continue
            nearest = max(spares, key=lambda note: overlap(sentence, note.text))
            if coverage(sentence, nearest.text) >= 0.35 and not _is_told(nearest, self._said):
                kept += self.quote([nearest])
        if not any(statement.verdict == "supported" for statement in kept):
            kept = self.quote(notes) + kept
        return kept

    def verify_retellings(
        self, heading: str, retold: Mapping[Note, Sequence[str]]
    ) -> list[Statement]:
        """Each note in a small model's words if those hold and keep its point, else in its own."""
        evidence = list(dict.fromkeys(note.passage for note in retold))
        checks = {note: self._check(sentences, evidence) for note, sentences in retold.items()}
        in_doubt = self._is_in_doubt(heading, [c for each in checks.values() for c in each])
        kept: list[Statement] = []
        for note, sentences in retold.items():
            own: list[Statement] = []
            for place, (sentence, check) in enumerate(zip(sentences, checks[note], strict=True)):
                statement = self._admit(sentence, check, in_doubt, follows=0 < place == len(own))
                own += [statement] if statement else []
            if is_faithful(note, own):
                kept += [replace(own[0], opens_note=True), *own[1:]]
                self._said += own
                continue
            for statement in own:
                self._remove(
                    statement.text, "it strayed from what its source says, which is quoted"
                )
            kept += self.quote([note])
        return kept

    def _check(self, sentences: Sequence[str], evidence: Sequence[Passage]) -> list[Check]:
        inquiry, checks = self._inquiry, []
        for before, sentence in zip(["", *sentences], sentences, strict=False):
            inquiry.control.check()
            checks.append(inquiry.checker.check(sentence, evidence, before, inquiry.topic.text))
        return checks

    def _is_in_doubt(self, heading: str, checks: Sequence[Check]) -> bool:
        wrong = sum(check.verdict in ("contradicted", "baseless") for check in checks)
        unsure = sum(check.verdict == "unconfirmed" for check in checks)
        if self.strict:
            in_doubt = wrong + unsure > len(checks) / 4
        else:
            # The checker rejects many true sentences, so doubt alone weighs less than a fault.
            in_doubt = wrong + unsure / 2 > 0.4 * len(checks) and wrong + unsure > 1
        if in_doubt:
            self._inquiry.journal.fail("check", heading, _IN_DOUBT)
        return in_doubt

    def _admit(
        self, text: str, check: Check, in_doubt: bool, follows: bool, may_repeat: bool = False
    ) -> Statement | None:
        """The sentence as the report will have it. If it will not, the log says why."""
        verdict = check.verdict
        if verdict == "inference" and self.strict:
            verdict = "unconfirmed"  # A small model's conclusions are mostly made up.
        if verdict == "contradicted" or verdict == "baseless":
            reason = check.reason
        elif in_doubt and verdict != "supported":
            reason = f"{check.reason}, in a section with many such sentences"
        elif not follows and verdict != "inference" and leans_back(text):
            reason = "it leans on a sentence that is not there"
        else:
            supports = () if verdict == "unconfirmed" else check.supports
            statement = with_quotation_marks(Statement(text, verdict, supports))
            if may_repeat or not self._is_repeat(statement):
                return statement
            reason = "it was said before"
        self._remove(text, reason)
        return None

    def _remove(self, text: str, reason: str) -> None:
        self._inquiry.journal.log.removed.append(Removal(text=text, reason=reason))

    def _is_repeat(self, statement: Statement) -> bool:
        quotes = {support.quote for support in statement.supports}
        for earlier in self._said:
            same_place = quotes and quotes <= {support.quote for support in earlier.supports}
            if same_place and statement.verdict != "inference":
                if coverage(statement.text, earlier.text) >= 0.75:
                    return True
            elif overlap(statement.text, earlier.text) >= 0.85:
                return True
        return False


def _draws_on(statement: Statement, note: Note) -> bool:
    return any(
        support.passage.url == note.passage.url
        and (support.quote in note.text or note.text in support.quote)
        for support in statement.supports
    )


def _is_told(note: Note, statements: Sequence[Statement]) -> bool:
    told = " ".join(s.text for s in statements if s.verdict == "supported" and _draws_on(s, note))
    return coverage(note.text, told) >= 0.4
