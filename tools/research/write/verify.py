"""Give each written sentence its verdict. The writer gets one chance to mend those in doubt."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tools.evidence.checker.anchors import anchors
from tools.evidence.checker.check import Check, Checker, Support
from tools.evidence.checker.tokens import tokens
from tools.evidence.checker.weights import FIRM
from tools.models.small_runtime import side_by_side
from tools.records.claim import Claim
from tools.records.log import Removal
from tools.records.report import Text, spans_in
from tools.records.source import Origin, Passage, origin_of
from tools.research.bank import Bank
from tools.research.draft import Part, origin_among
from tools.research.journal import Recorder
from tools.research.models import Models
from tools.research.replies import Judged, Mended
from tools.research.write.cells import SWAPPED, on_its_subject, swapped
from tools.research.write.premises import naming, premises_of, records_of
from tools.research.write.prose import Prose, Written
from tools.research.write.quoting import quote_in, with_quotation_marks
from tools.research.write.repair import doubt_about, may_judge, repairs
from utils.control import Control
from utils.text import counted
from utils.words import coverage, terms, words

_OWN_SENTENCES = 3
_SAME_POINT = 0.3  # The share of a sentence's words that its rewording, or its quotes, must have.
_STANDING = ("supported", "inference")
_LONGEST_LINK = 20  # words
_GAP = "(not in the sources)"


@dataclass(frozen=True)
class Verdicts:
    """For each sentence its claim, plain text if it states no fact, or None. `removed` says why."""

    claims: list[Claim | Text | None]
    removed: list[Removal]


@dataclass(frozen=True)
class Verifier:
    """Checks what is written in answer to one `question`."""

    question: str
    bank: Bank
    checker: Checker
    models: Models
    recorder: Recorder
    control: Control

    def verdicts(
        self,
        target: str,
        sentences: Sequence[Written],
        passages: Sequence[Passage],
        origin: Origin,
        premises: Sequence[Claim] = (),
        limitations: str = "",
    ) -> Verdicts:
        """Check sentences that cite `passages` by their places from 1.

        A conclusion may rest on the others, and on the `premises` that a report has already. A
        statement about the sources is held against their records and the report's `limitations`.
        """
        given = [self.bank.with_record(passage) for passage in passages]
        sentences = [self._if_comparing(sentence, given) for sentence in sentences]
        if wrong := {n for s in sentences for n in s.cited if not 1 <= n <= len(given)}:
            reason = f"The model cited {counted(len(wrong), 'passage')} that it had not been given."
            self.recorder.fail(
                "check", target, f"{reason} Those sentences were checked against all."
            )
        checked = list(zip(sentences, self.checks(sentences, passages), strict=True))
        texts = {n: _gap(s) for n, s in enumerate(sentences) if s.gap}
        names = {n: c for n, s in enumerate(sentences) if (c := naming(s, passages, self.bank))}
        # A text that is mostly the writer's own is not drawing conclusions, but making claims.
        spare = max(_OWN_SENTENCES, len(checked) // (2 if self.bank.own else 3))
        own = [n for n, (s, check) in enumerate(checked) if s.own and check.verdict == "inference"]
        # A judge is shown the narrow passes too. If it says nothing of one, that stands.
        is_strict = may_judge(self.models, origin_among(origin, origin_of(passages)))
        doubted = {
            n + 1: (sentence, check)
            for n, (sentence, check) in enumerate(checked)
            if not (check.is_firm or n in (*texts, *names, *own[:spare]))
            and (is_strict or check.verdict != "supported")
        }
        removed: list[Removal] = []
        cleared: set[int] = set()  # These do not count among the writer's own.
        for mended in repairs(target, doubted, passages, origin, self.bank, self.models):
            n = mended.n - 1
            if not (old := doubted.pop(mended.n, None)):
                self.recorder.fail(
                    "check", target, "A repair named a sentence that was not in doubt."
                )
            elif mended.verdict == "gap":
                texts[n] = _gap(old[0])
            elif mended.verdict == "link" and _may_be_a_link(*old):
                texts[n] = Text(text=old[0].text)
            elif mended.verdict == "sources":
                records = records_of(self.bank, limitations)
                if not (coverage(old[0].text, records.text) or (is_strict and old[0].own)):
                    continue  # It has no word for a source, so the doubt stands.
                checked[n] = old[0], self._of_sources(*old, given, records)
                cleared.add(n)
            else:
                checked[n] = new = self._mended(*old, mended, given)
                if is_strict and mended.verdict == "own" and old[0].own:
                    cleared.add(n)
                if new[0].text != old[0].text:
                    reason = f"{doubt_about(old[1])}, so the writer reworded it"
                    removed.append(Removal(text=old[0].text, reason=reason))
        claims = [self._claim(*pair) for pair in checked]
        kept: list[Claim | Text | None] = [
            names.get(n) or texts.get(n, claim) for n, claim in enumerate(claims)
        ]
        for n, (sentence, check) in enumerate(checked):
            if kept[n] is None:
                removed.append(Removal(text=sentence.text, reason=check.reason))
            elif kept[n] is claims[n] and check.verdict == "inference":
                spare -= n not in cleared
                # The sentences nearest before it come first, as its likeliest premises.
                near = list(filter(None, [*reversed(claims[:n]), *claims[n + 1 :], *premises]))
                citations = premises_of(sentence.text, _cited(sentence, given), near, self.bank)
                if citations and (spare >= 0 or n in cleared):
                    kept[n] = Claim(text=sentence.text, verdict="inference", citations=citations)
        return Verdicts(kept, removed)

    def checks(self, sentences: Sequence[Written], passages: Sequence[Passage]) -> list[Check]:
        """The checker's word on each sentence. The models remember, so a repeat is cheap."""
        given = [self.bank.with_record(passage) for passage in passages]
        return side_by_side(lambda sentence: self._check(sentence, given), sentences)

    def corroborated(self, claim: Claim | Text | None) -> Claim | Text | None:
        """A claim with the further sources in the bank that clearly say the same."""
        if not isinstance(claim, Claim) or claim.verdict != "supported" or claim.quoted:
            return claim
        cited, library = {citation.source for citation in claim.citations}, self.bank.library
        others = [
            p
            for p in library.search(claim.text, 6, 1)
            if library.source(p.url).n not in cited
            and self.bank.is_own(p.url) == self.bank.is_own(library.sources[min(cited) - 1].url)
        ]
        # The writer did not name these, so a narrow pass is not enough.
        firm = (each for each in self._agreeing(claim.text, others[:4]) if each.score >= FIRM)
        more = map(self.bank.citation, firm)
        return claim.model_copy(update={"citations": [*claim.citations, *more]})

    def _if_comparing(self, sentence: Written, given: Sequence[Passage]) -> Written:
        """No one source says how the two sides compare, so such a sentence is the writer's."""
        sides = {self.bank.is_own(passage.url) for passage in _cited(sentence, given)}
        return replace(sentence, own=sentence.own or len(sides) > 1)

    def _check(self, sentence: Written, given: Sequence[Passage]) -> Check:
        """A cited number is where the check starts: then come the other passages, and the bank."""
        self.control.check()
        sentence, given = on_its_subject(sentence, given, self.bank, self.checker)
        text, cited = sentence.frame + sentence.text, _cited(sentence, given)
        check = self.checker.check(
            text, given, sentence.before, self.question, cited=cited, quickly=sentence.own
        )
        if cited and {s.passage.url for s in check.supports}.isdisjoint(p.url for p in cited):
            check = replace(check, score=min(check.score, 0.5))  # That page's subject may differ.
        # The writer's own judgement is given to a source only if that plainly has it too.
        if check.verdict == "supported" and (check.is_firm or not sentence.own):
            used = {support.passage.url for support in check.supports}
            more = self._agreeing(text, [p for p in cited if p.url not in used])
            return replace(check, supports=(*check.supports, *more))
        if cited and not any(passage.text for passage in cited):
            reason = f"its passage is about {'another row' if sentence.row else 'other work'}"
            return Check("unconfirmed", (), reason, 0.0, True)
        if sentence.own or check.verdict == "contradicted":
            return self._as_own(sentence, check, given)
        best = max((coverage(text, passage.with_context) for passage in given), default=0.0)
        found = map(self.bank.with_record, self.bank.library.search(text, 3, 1))
        others = [passage for passage in found if coverage(text, passage.with_context) > best]
        if sentence.row or not all(p.text for p in given):  # Any source may have a word or two.
            others = [p for p in others if p.url in {q.url for q in given if q.text}]
            _, others = on_its_subject(replace(sentence, cited=()), others, self.bank, self.checker)
        # The bank may back a sentence, but its doubts would show the writer what it may not see.
        wider = self.checker.check(text, others, sentence.before, self.question)
        return wider if wider.verdict == "supported" else check

    def _agreeing(self, text: str, passages: Sequence[Passage]) -> list[Support]:
        """Little is lost with a further source, so only those count that plainly say the same."""
        likely = (p for p in passages if coverage(text, p.with_context) >= 0.5)
        checks = (self.checker.check(text, [p], topic=self.question, quickly=True) for p in likely)
        return [s for check in checks if check.verdict == "supported" for s in check.supports]

    def _as_own(
        self, sentence: Written, check: Check, given: Sequence[Passage], is_judged: bool = False
    ) -> Check:
        text, before = sentence.frame + sentence.text, sentence.before
        check = self.checker.as_reasoning(
            text, check, given, before, self.question, was_a_fact=not sentence.own
        )
        may_be = check.verdict == "inference" and not is_judged
        if may_be and (reason := swapped(text, _cited(sentence, given) or given, self.bank)):
            return replace(check, verdict="unconfirmed", reason=reason, is_final=True)
        return check

    def _of_sources(
        self, sentence: Written, doubt: Check, given: Sequence[Passage], records: Passage
    ) -> Check:
        """A statement about the sources. Unless their records bear it out, it is any judgement."""
        held = self.checker.check(sentence.text, [records], sentence.before, self.question)
        if held.verdict == "contradicted":
            return replace(held, reason="the sources' records say otherwise")
        # Such as "one news account": the figure in it is what is spoken of, and no finding.
        kinds = " ".join(filter(None, (self.bank.genre(passage.url) for passage in given)))
        is_on_them = coverage(kinds, sentence.text) > 0 and not doubt.is_final
        own = sentence.own or is_on_them or held.verdict == "supported"
        return self._as_own(replace(sentence, own=own), doubt, [*given, records])

    def _mended(
        self, old: Written, doubt: Check, mended: Mended | Judged, given: Sequence[Passage]
    ) -> tuple[Written, Check]:
        """The sentence after the writer's second try. If that fails too, the first one stands."""
        if mended.verdict == "withdrawn":
            return old, replace(doubt, verdict="baseless", reason="the writer withdrew it")
        if mended.verdict == "own":
            return old, self._as_own(old, doubt, given, isinstance(mended, Judged))
        if mended.verdict == "link":
            return old, doubt
        new, check = old, doubt
        if mended.verdict == "reworded":
            prose = Prose(given, self.question)
            prose.line(mended.text)
            text = " ".join(sentence.text for sentence in prose.sentences)
            # Any two sentences on the topic share the question's words, so those do not count.
            own = set(terms(text)) - set(terms(self.question)) or set(terms(text))
            if not own or len(own & set(terms(old.frame + old.text))) < _SAME_POINT * len(own):
                return old, doubt  # Another statement never takes a sentence's place.
            cited = tuple(n for sentence in prose.sentences for n in sentence.cited)
            new = replace(old, text=text, cited=cited or old.cited, own=False)
            new = self._if_comparing(new, given)
            check = self._check(new, given)
            if isinstance(mended, Judged) and check.reason.startswith(SWAPPED):
                check = self._as_own(new, check, given, doubt.reason.startswith(SWAPPED))
            # The writer has disowned its first wording, so that no longer counts as confirmed.
            doubt = replace(doubt, verdict="unconfirmed") if doubt.verdict in _STANDING else doubt
        if not check.is_firm and isinstance(mended, Judged):
            check = self._judged(new, check, mended.quotes, given)
        return (new, check) if check.verdict in _STANDING else (old, doubt)

    def _judged(
        self, sentence: Written, doubt: Check, quotes: Sequence[str], given: Sequence[Passage]
    ) -> Check:
        """A quote that code finds clears a doubt, but none on a number, name or negation."""
        sentence, given = on_its_subject(sentence, given, self.bank, self.checker)
        order = list(dict.fromkeys([*_cited(sentence, given), *given]))
        found = [quote_in(quote, order) for quote in quotes if re.search(r"\w", quote)]
        supports = tuple(dict.fromkeys(support for support in found if support))
        quoted = " ".join(f"{support.passage.context} {support.quote}" for support in supports)
        is_on_it = coverage(sentence.text, quoted) >= _SAME_POINT
        if None in found or not is_on_it or doubt.is_final:
            return doubt
        text, passages = sentence.frame + sentence.text, [support.passage for support in supports]
        if self.checker.unheard_of(text, passages, self.question):
            return doubt
        return Check("supported", supports, "the writer showed where its source says so", 0.5)

    def _claim(self, sentence: Written, check: Check) -> Claim | None:
        """A conclusion counts as unconfirmed until it has its premises."""
        if check.verdict == "supported":
            text, supports, quoted = with_quotation_marks(sentence.text, check.supports)
            citations = list(map(self.bank.citation, supports))
            return Claim(text=text, verdict="supported", citations=citations, quoted=quoted)
        if check.verdict in ("inference", "unconfirmed"):
            return Claim(text=sentence.text, verdict="unconfirmed")
        return None


def tells_of_a_gap(part: Part) -> bool:
    """Whether a checked text says that the sources lack something."""
    return any(isinstance(s, Text) and s.text.endswith(_GAP) for s in spans_in(part.section.blocks))


def _cited(sentence: Written, given: Sequence[Passage]) -> list[Passage]:
    return [given[n - 1] for n in sentence.cited if 1 <= n <= len(given)]


def _may_be_a_link(sentence: Written, doubt: Check) -> bool:
    """Whether a sentence is bare enough to take the writer's word that it states no fact."""
    has_facts = sentence.cited or sentence.frame or anchors(tokens(sentence.text)) or doubt.is_final
    return not has_facts and len(words(sentence.text)) <= _LONGEST_LINK


def _gap(sentence: Written) -> Text:
    """What the writer could not find. Its note is true even of a fact that was passed off so."""
    return Text(text=f"{sentence.text} {_GAP}", style="italic")
