"""The model writes each section from its own passages, and then the summary from the sections."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from tools.models.messages import Message
from tools.models.small_runtime import side_by_side
from tools.records import report as tree
from tools.records.brief import Brief, Theme
from tools.records.claim import Citation, Claim
from tools.records.events import SectionChecked, SectionGrown
from tools.records.log import Removal
from tools.records.markdown import Markdown
from tools.records.source import Origin, Passage, origin_of
from tools.research import prompts
from tools.research.bank import Bank, language_of
from tools.research.draft import Part, origin_among
from tools.research.journal import Recorder
from tools.research.models import Job, Models
from tools.research.replies import SummaryReply
from tools.research.write.ahead import checking_ahead
from tools.research.write.checked import Assembly
from tools.research.write.disagreements import notes
from tools.research.write.prose import Prose
from tools.research.write.qualify import qualified
from tools.research.write.verify import Verifier, tells_of_a_gap
from utils.context import clip, estimate_tokens
from utils.text import shorten
from utils.words import overlap

QUOTED_INSTEAD = "The sources are quoted instead"
_LONG_ENOUGH = 900  # words. In a shorter report, many key findings would say it all twice.
_DRAFT_SECONDS = 0.7  # Between two looks at a section that is being written.
TOKENS_A_WORD = 2.4  # With its marks, and room to run over.


@dataclass(frozen=True)
class Opening:
    """A report's answer, key findings and closing verdict, and what its reader should doubt."""

    answer: Part
    findings: Part
    verdict: Part
    caveats: tuple[str, ...]


@dataclass(frozen=True)
class Writer:
    """A part that it gives is checked. One that is not backed has to give way to quotations."""

    bank: Bank
    models: Models
    verifier: Verifier
    recorder: Recorder
    today: date

    def section(
        self, brief: Brief, theme: Theme, others: Sequence[Theme], done: Sequence[Part]
    ) -> Part | None:
        """A theme's section, after those that are `done`. None without a usable reply."""
        passages, name = self.bank.passages(theme.passages), theme.heading or "the answer"
        origin = origin_among(theme.origin, origin_of(passages))
        if not passages or (model := self.models.for_job("write", origin)) is None:
            return None
        if any(self.bank.is_own(passage.url) for passage in passages):
            # One passage may hold the results for several sections.
            passages += (p for p in self.bank.own_work(brief, model.window) if p not in passages)
        entries = [self.bank.shown(n, passage) for n, passage in enumerate(passages, 1)]
        task = _task(theme, passages)
        context = [*_context(theme, others, done, origin), *notes(passages, self.bank, origin)]

        def prompt(room: int) -> list[Message]:
            system = prompts.SECTION if theme.heading else prompts.ANSWER
            opening = "\n".join([prompts.about(brief, self.today), *context])
            messages = prompts.fitted(room, system, opening, entries, task, origin)
            if left := sum(entry not in messages[-1].content for entry in entries):
                reason = f"{left} of its {len(entries)} passages did not fit the model's window."
                self.recorder.fail("write", name, reason)
            return messages

        pieces: list[str] = []
        shown_at = 0.0

        def show(draft: str) -> None:
            (prose := Prose(passages, self.verifier.question)).blocks(draft, theme.heading)
            text = " ".join(sentence.text for sentence in prose.sentences)
            self.recorder.emit(SectionGrown(theme.heading, "draft", text))

        def hear(text: str, thinking: str) -> None:
            nonlocal shown_at
            pieces.append(text)
            if checks_ahead:
                listener(text, thinking)
            if text and time.monotonic() > shown_at + _DRAFT_SECONDS:
                show("".join(pieces))
                shown_at = time.monotonic()

        cap = int(TOKENS_A_WORD * theme.words) + 200 * (1 + (theme.form != "prose"))
        with (
            self.recorder.stage("write", f"Writing “{name}”" if theme.heading else "Writing"),
            checking_ahead(self.verifier, passages) as listener,
        ):
            # A slower model runs on the CPU, and would all but stop if it had to share that.
            checks_ahead = self.models.pace("write") == 1
            reply = self.models.write(Job("write", name, QUOTED_INSTEAD, prompt, cap, origin), hear)
        if reply is None:
            return None
        show(reply.content)
        if reply.cut_short:
            self.recorder.fail("write", name, "The reply was cut short, so its end is missing.")
        said = [claim for part in done for claim in part.said]
        timely = brief.timely and not theme.heading
        return self.checked(
            theme.heading, reply.content, reply.cut_short, passages, origin, said, timely
        )

    def checked(
        self,
        heading: str,
        markdown: str,
        cut_short: bool,
        passages: Sequence[Passage],
        origin: Origin,
        said: Sequence[Claim] = (),
        timely: bool = False,
        premises: Sequence[Claim] = (),
        limitations: str = "",
    ) -> Part:
        """A text that cites `passages` by their places from 1, as far as it holds.

        A `timely` one opens with an answer that changes from year to year.
        """
        name = heading or "the answer"
        # A label may name a publisher. The digits of a date would let any small figure through.
        publishers = re.sub(r"\d", "", " ".join(map(self.bank.imprint, passages)))
        prose = Prose(passages, f"{self.verifier.question} {publishers}")
        written = prose.blocks(markdown, heading, cut_short)
        with self.recorder.stage(
            "check", f"Checking “{name}”" if heading else "Checking the answer"
        ):
            verdicts = self.verifier.verdicts(
                name, prose.sentences, passages, origin, premises, limitations
            )
        assembly = Assembly(verdicts.claims, passages, self.bank, said)
        blocks = assembly.blocks(written)
        part = Part.of("theme" if heading else "summary", heading, blocks, assembly.claims, origin)
        removed = [*prose.removed, *verdicts.removed, *assembly.removed]
        part = qualified(part, self.bank, self.today.year, timely)
        return self.told(name, part, removed, part.is_backed or tells_of_a_gap(part))

    def summary(self, brief: Brief, sections: Sequence[Part], words: int) -> Opening | None:
        """What opens and closes a report of these checked sections. None without a usable reply."""
        may_see = self.models.may_see_files("write")
        sections = [part for part in sections if part.said and (may_see or part.origin == "public")]
        origin = origin_among(*(part.origin for part in sections))
        said = [claim for part in sections for claim in part.said]
        behind = self.bank.behind(c for claim in said for c in claim.citations)
        passages = list(dict.fromkeys(behind.values()))
        if not passages or self.models.for_job("write", origin) is None:
            return None
        numbers = {key: passages.index(passage) + 1 for key, passage in behind.items()}
        texts = [_citing_passages(part, numbers) for part in sections]
        is_short = sum(len(claim.text.split()) for claim in said) < _LONG_ENOUGH
        task = (
            f"Write about {min(max(words // 16, 60), 100)} words of answer, and "
            f"{'3' if is_short else '4 or 5'} findings, in {language_of(passages)}."
        )

        def prompt(room: int) -> list[Message]:
            key = clip(key_to(passages, self.bank), room // 8)
            share = (room - 800 - estimate_tokens(key)) // len(texts)  # Every section gets its say.
            shown = [*(clip(text, max(share, 60)) for text in texts), key]
            about = prompts.about(brief, self.today)
            return prompts.fitted(room, prompts.SUMMARY, about, shown, task, origin)

        name = "the summary"
        with self.recorder.stage("write", "Writing the summary"):
            reply = self.models.fill(
                Job("write", name, QUOTED_INSTEAD, prompt, 1000, origin), SummaryReply
            )
        if reply is None:
            return None
        prose = Prose(passages, self.verifier.question)
        answer = prose.blocks(reply.answer)
        labels = (f"{shorten(f.label, 90).strip('*:. ')}:" for f in reply.findings)
        items = [
            (*prose.label(label, "bold"), *prose.line(finding.text))
            for label, finding in zip(labels, reply.findings, strict=True)
        ]
        close = prose.line(reply.verdict)
        with self.recorder.stage("check", "Checking the summary"):
            verdicts = self.verifier.verdicts(name, prose.sentences, passages, origin, said)
            claims = side_by_side(self.verifier.corroborated, verdicts.claims)
        lines = [prose.label(caveat) for caveat in reply.caveats]
        caveats = tuple(s.text for line in lines for s in line if isinstance(s, tree.Text))
        first = Assembly(claims, passages, self.bank)
        second = Assembly(claims, passages, self.bank, only_backed=True)
        opening = Part.of("summary", "", first.blocks(answer), first.claims, origin)
        blocks = second.blocks([tree.Items(items=tuple(items))])
        findings = Part.of("findings", "", blocks, second.claims, origin)
        third = Assembly(claims, passages, self.bank, first.claims)
        blocks = third.blocks([tree.Paragraph(line=close)])
        verdict = Part.of("verdict", "", blocks, third.claims, origin)
        removed = [r for each in (prose, verdicts, first, second, third) for r in each.removed]
        opening = qualified(opening, self.bank, self.today.year, brief.timely)
        # An answer sums up more than any one passage says. Marked, it is still the writer's
        # conclusion, and a source's statement in its place would not be.
        opening = self.told(name, opening, removed, bool(opening.said))
        findings, verdict = (qualified(p, self.bank, self.today.year) for p in (findings, verdict))
        return Opening(opening, findings, verdict, caveats)

    def told(self, name: str, part: Part, removed: list[Removal], stands: bool) -> Part:
        """Tell the user of a part. The check may have found it a source among their files."""
        sources = self.bank.library.sources
        origins = (sources[c.source - 1].origin for claim in part.said for c in claim.citations)
        backed = " ".join(claim.text for claim in part.said if claim.citations)
        # What has no heading is shown whole a moment later.
        preview = backed if part.section.heading else ""
        self.recorder.emit(SectionChecked(name, len(part.said), len(removed), preview))
        if not stands:
            self.recorder.fail("check", name, f"No sentence could be confirmed. {QUOTED_INSTEAD}.")
            reason = "nothing around it could be confirmed"
            removed += [Removal(text=claim.text, reason=reason) for claim in part.said]
        return replace(part, origin=origin_among(part.origin, *origins), removed=removed)


def _task(theme: Theme, passages: Sequence[Passage]) -> str:
    what = f"the section “{theme.heading}”" if theme.heading else "the answer"
    pieces = (
        f"Write {what}: about {theme.words} words, in {language_of(passages)}.",
        f"Its point, as far as the passages bear it out: {theme.point}" if theme.point else "",
        prompts.FORMS[theme.form],
        prompts.DISCREET * (origin_of(passages) == "local"),
    )
    return "\n".join(filter(None, pieces))


def _context(
    theme: Theme, others: Sequence[Theme], done: Sequence[Part], origin: Origin
) -> list[str]:
    """The rest of the outline, and what is said already, as far as this prompt may hold them."""
    headings = [t.heading for t in others if t != theme and t.origin in ("public", origin)]
    said = [c for part in done if part.origin in ("public", origin) for c in part.said]
    # The sentences that this section is most likely to say again are those nearest to its point.
    near = sorted(said, key=lambda c: -overlap(c.text, f"{theme.heading} {theme.point}"))[:8]
    return [
        *([f"Other sections, which you leave alone: {'; '.join(headings)}"] if headings else []),
        *(f"Already said: {shorten(claim.text, 160)}" for claim in near),
    ]


def key_to(passages: Sequence[Passage], bank: Bank) -> str:
    """Whose each passage is, by its place."""
    marks: dict[str, str] = {}
    for n, imprint in enumerate(map(bank.imprint, passages), 1):
        marks[imprint] = f"{marks.get(imprint, '')}[{n}]"
    return "Sources: " + "; ".join(f"{numbers} {imprint}" for imprint, numbers in marks.items())


def _citing_passages(part: Part, numbers: dict[tuple[int, str], int]) -> str:
    """A section as Markdown whose marks are the numbers of passages."""

    def recited(claim: Claim) -> Claim:
        found = (numbers.get((c.source, c.quote)) for c in claim.citations)
        citations = [Citation(source=number, quote="") for number in found if number]
        return claim.model_copy(update={"citations": citations})

    return Markdown(list(map(recited, part.claims))).section(part.section)
