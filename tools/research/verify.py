"""Turn what a model wrote into statements: check each sentence, then keep, mark, mend or drop."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from tools.evidence.checker.check import Check
from tools.evidence.notes import Note, as_prose, leans_back, notes_in
from tools.records.log import Removal
from tools.records.source import Passage
from tools.research.inquiry import Inquiry
from tools.research.statement import Statement
from utils.words import coverage, overlap

# So many words in a row are a source's wording, and get quotation marks.
_QUOTED_RUN = 12


class Verifier:
    """Remembers what a report has said, so that it says nothing twice."""

    def __init__(self, inquiry: Inquiry, strict: bool) -> None:
        """With `strict`, for a small model, a few doubtful sentences put a section in doubt."""
        self._inquiry = inquiry
        self._strict = strict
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
        needed: Sequence[Note] = (),
        passages: Sequence[Passage] = (),
    ) -> list[Statement]:
        """The checked text. What it leaves out of `needed` is added in the source's words."""
        inquiry = self._inquiry
        evidence = list(dict.fromkeys([*(note.passage for note in notes), *passages]))
        sentences = [(s, i == 0) for paragraph in paragraphs for i, s in enumerate(paragraph)]
        checks: list[Check] = []
        for i, (sentence, _) in enumerate(sentences):
            inquiry.control.check()
            before = sentences[i - 1][0] if i else ""
            checks.append(inquiry.checker.check(sentence, evidence, before, inquiry.topic.text))
        in_doubt = self._is_in_doubt(checks)
        if in_doubt:
            reason = "Much of the model's text was not confirmed, so source wording took its place."
            inquiry.journal.fail("check", heading, reason)

        kept: list[Statement] = []
        repairs = list(needed)
        follows_kept = False
        for (sentence, opens), check in zip(sentences, checks, strict=True):
            statement = self._admit(sentence, check, in_doubt, follows_kept)
            follows_kept = isinstance(statement, Statement)
            if isinstance(statement, Statement):
                kept.append(replace(statement, opens_paragraph=opens))
                self._said.append(statement)
            else:
                inquiry.journal.log.removed.append(Removal(text=sentence, reason=statement))
                nearest = max(notes, key=lambda note: coverage(sentence, note.text))
                if coverage(sentence, nearest.text) >= 0.35:
                    repairs.append(nearest)
        if not any(statement.verdict == "supported" for statement in kept):
            repairs = list(notes)
        for note in notes:
            if note in repairs and not _is_told(note, self._said):
                place = _place_for(note, notes, kept)
                kept[place:place] = self.quote([note])
        return kept

    def _is_in_doubt(self, checks: Sequence[Check]) -> bool:
        wrong = sum(check.verdict in ("contradicted", "baseless") for check in checks)
        unsure = sum(check.verdict == "unconfirmed" for check in checks)
        if self._strict:
            return wrong + unsure > len(checks) / 5
        # The checker rejects many true sentences, so doubt alone weighs less than a fault.
        return wrong + unsure / 2 > 0.4 * len(checks) and wrong + unsure > 1

    def _admit(self, text: str, check: Check, in_doubt: bool, follows: bool) -> Statement | str:
        """The sentence as the report will have it, or why it will not."""
        if check.verdict == "contradicted" or check.verdict == "baseless":
            return check.reason
        if in_doubt and check.verdict != "supported":
            return f"{check.reason}, in a section with many such sentences"
        if not follows and check.verdict != "inference" and leans_back(text):
            return "it leans on a sentence that is not there"
        if check.verdict == "unconfirmed":
            statement = Statement(text, "unconfirmed")
        else:
            statement = _with_quotation_marks(Statement(text, check.verdict, check.supports))
        return "it was said before" if self._is_repeat(statement) else statement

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


def _with_quotation_marks(statement: Statement) -> Statement:
    """Show what the model copied as the quotation that it is."""
    own = statement.text.split()
    bare = [_bare(word) for word in own]
    for support in statement.supports:
        theirs = [_bare(word) for word in support.quote.split()]
        if bare == theirs or _bare(statement.text) == _bare(support.quote):
            return Statement(as_prose(support.quote), statement.verdict, (support,), quoted=True)
        run = SequenceMatcher(None, bare, theirs, autojunk=False).find_longest_match()
        if run.size == len(own):
            same = (n for n in notes_in(support.passage) if _bare(n.text) == _bare(statement.text))
            if note := next(same, None):
                return Statement.quoting(note)
        if run.size >= _QUOTED_RUN and not re.search("[“”]", statement.text):
            copied = " ".join(own[run.a : run.a + run.size])
            inner = copied.rstrip(".,;:")
            marked = f"“{inner}”{copied[len(inner) :]}"
            return replace(
                statement, text=" ".join([*own[: run.a], marked, *own[run.a + run.size :]])
            )
    return statement


def _bare(text: str) -> str:
    return re.sub(r"\W", "", text).casefold()


def _draws_on(statement: Statement, note: Note) -> bool:
    return any(
        support.passage.url == note.passage.url
        and (support.quote in note.text or note.text in support.quote)
        for support in statement.supports
    )


def _is_told(note: Note, statements: Sequence[Statement]) -> bool:
    told = " ".join(s.text for s in statements if s.verdict == "supported" and _draws_on(s, note))
    return coverage(note.text, told) >= 0.4


def _place_for(note: Note, notes: Sequence[Note], kept: Sequence[Statement]) -> int:
    """Before the first statement from a later note, but never between two that belong together."""
    earlier = notes[: notes.index(note) + 1]
    for place, statement in enumerate(kept):
        is_later = statement.supports and not any(_draws_on(statement, n) for n in earlier)
        if is_later and not leans_back(statement.text):
            return place
    return len(kept)
