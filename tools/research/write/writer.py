"""The model writes each section from its own passages, and then the summary from the sections."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import mode

from tools.models.messages import Message
from tools.records import report as tree
from tools.records.brief import Brief, Theme
from tools.records.claim import Citation, Claim
from tools.records.events import SectionChecked
from tools.records.log import Removal
from tools.records.markdown import Markdown
from tools.records.source import Origin, Passage, origin_of
from tools.research import prompts
from tools.research.bank import Bank
from tools.research.draft import Part, origin_among
from tools.research.journal import Recorder
from tools.research.models import Job, Models
from tools.research.replies import SummaryReply
from tools.research.write.checked import Assembly
from tools.research.write.prose import Prose
from tools.research.write.verify import Verifier
from utils.context import clip
from utils.language import detect_language, language_name
from utils.text import shorten
from utils.words import overlap

_INSTEAD = "The sources are quoted instead"
_TOKENS_A_WORD = 2.4  # With its marks, and room to run over.


@dataclass(frozen=True)
class Opening:
    """A report's answer and key findings, and what its reader should doubt."""

    answer: Part
    findings: Part
    caveats: tuple[str, ...]


@dataclass(frozen=True)
class Writer:
    """A part that it gives is checked. One that is not backed has to give way to quotations."""

    bank: Bank
    models: Models
    verifier: Verifier
    recorder: Recorder

    def section(
        self, brief: Brief, theme: Theme, others: Sequence[Theme], done: Sequence[Part]
    ) -> Part | None:
        """A theme's section, after those that are `done`. None without a usable reply."""
        passages, name = self.bank.passages(theme.passages), theme.heading or "the answer"
        origin = origin_among(theme.origin, origin_of(passages))
        if not passages or self.models.for_job("write", origin) is None:
            return None
        entries = [self.bank.shown(n, passage) for n, passage in enumerate(passages, 1)]
        task = _task(theme, passages)
        context = _context(theme, others, done, origin)

        def prompt(room: int) -> list[Message]:
            system = prompts.SECTION if theme.heading else prompts.ANSWER
            opening = "\n".join([prompts.about(brief), *context])
            messages = prompts.fitted(room, system, opening, entries, task, origin)
            if left := sum(entry not in messages[-1].content for entry in entries):
                reason = f"{left} of its {len(entries)} passages did not fit the model's window."
                self.recorder.fail("write", name, reason)
            return messages

        cap = int(_TOKENS_A_WORD * theme.words) + 200 * (1 + (theme.form != "prose"))
        with self.recorder.stage("write", f"Writing “{name}”" if theme.heading else "Writing"):
            reply = self.models.write(Job("write", name, _INSTEAD, prompt, cap, origin))
        if reply is None:
            return None
        if reply.cut_short:
            self.recorder.fail("write", name, "The reply was cut short, so its end is missing.")
        said = [claim for part in done for claim in part.said]
        return self.checked(theme.heading, reply.content, reply.cut_short, passages, origin, said)

    def checked(
        self,
        heading: str,
        markdown: str,
        cut_short: bool,
        passages: Sequence[Passage],
        origin: Origin,
        said: Sequence[Claim] = (),
    ) -> Part:
        """A text that cites `passages` by their places from 1, as far as it holds."""
        name, prose = heading or "the answer", Prose(passages, self.verifier.question)
        written = prose.blocks(markdown, heading, cut_short)
        with self.recorder.stage(
            "check", f"Checking “{name}”" if heading else "Checking the answer"
        ):
            verdicts = self.verifier.verdicts(name, prose.sentences, passages, origin)
        assembly = Assembly(verdicts.claims, passages, self.bank, said)
        blocks = assembly.blocks(written)
        part = Part.of("theme" if heading else "summary", heading, blocks, assembly.claims, origin)
        removed = [*prose.removed, *verdicts.removed, *assembly.removed]
        return self._told(name, part, removed, part.is_backed)

    def summary(self, brief: Brief, sections: Sequence[Part], words: int) -> Opening | None:
        """What opens a report of these checked sections. None without a usable reply."""
        may_see = self.models.may_see_files("write")
        sections = [part for part in sections if may_see or part.origin == "public"]
        origin = origin_among(*(part.origin for part in sections))
        said = [claim for part in sections for claim in part.said]
        behind = self.bank.behind(c for claim in said for c in claim.citations)
        passages = list(dict.fromkeys(behind.values()))
        if not passages or self.models.for_job("write", origin) is None:
            return None
        numbers = {key: passages.index(passage) + 1 for key, passage in behind.items()}
        texts = [_citing_passages(part, numbers) for part in sections]
        task = (
            f"Write about {min(max(words // 14, 70), 120)} words of answer, and "
            f"{'3' if words < 700 else '4 or 5'} findings, in {_language_of(passages)}."
        )

        def prompt(room: int) -> list[Message]:
            share = (room - 700) // len(texts)  # Every section gets its say.
            shown = [clip(text, max(share, 60)) for text in texts]
            return prompts.fitted(room, prompts.SUMMARY, prompts.about(brief), shown, task, origin)

        name = "the summary"
        with self.recorder.stage("write", "Writing the summary"):
            reply = self.models.fill(
                Job("write", name, _INSTEAD, prompt, 900, origin), SummaryReply
            )
        if reply is None:
            return None
        prose = Prose(passages, brief.question)
        answer = prose.blocks(reply.answer)
        labels = (f"{shorten(f.label, 90).strip('*:. ')}:" for f in reply.findings)
        items = [
            (*prose.label(label, "bold"), *prose.line(finding.text))
            for label, finding in zip(labels, reply.findings, strict=True)
        ]
        with self.recorder.stage("check", "Checking the summary"):
            verdicts = self.verifier.verdicts(name, prose.sentences, passages, origin, said)
            claims = [claim and self.verifier.corroborated(claim) for claim in verdicts.claims]
        lines = [prose.label(caveat) for caveat in reply.caveats]
        caveats = tuple(s.text for line in lines for s in line if isinstance(s, tree.Text))
        first = Assembly(claims, passages, self.bank)
        second = Assembly(claims, passages, self.bank, only_backed=True)
        opening = Part.of("summary", "", first.blocks(answer), first.claims, origin)
        blocks = second.blocks([tree.Items(items=tuple(items))])
        removed = [*prose.removed, *verdicts.removed, *first.removed, *second.removed]
        findings = Part.of("findings", "", blocks, second.claims, origin)
        # An answer sums up more than any one passage says. Marked, it is still the writer's
        # conclusion, and a source's statement in its place would not be.
        return Opening(self._told(name, opening, removed, bool(opening.said)), findings, caveats)

    def _told(self, name: str, part: Part, removed: list[Removal], stands: bool) -> Part:
        """Tell the user of a part. The check may have found it a source among their files."""
        sources = self.bank.library.sources
        origins = (sources[c.source - 1].origin for claim in part.said for c in claim.citations)
        backed = " ".join(claim.text for claim in part.said if claim.citations)
        self.recorder.emit(SectionChecked(name, len(part.said), len(removed), backed))
        if not stands:
            self.recorder.fail("check", name, f"No sentence could be confirmed. {_INSTEAD}.")
            reason = "nothing around it could be confirmed"
            removed += [Removal(text=claim.text, reason=reason) for claim in part.said]
        return replace(part, origin=origin_among(part.origin, *origins), removed=removed)


def _task(theme: Theme, passages: Sequence[Passage]) -> str:
    what = f"the section “{theme.heading}”" if theme.heading else "the answer"
    pieces = (
        f"Write {what}: about {theme.words} words, in {_language_of(passages)}.",
        f"Its point, as far as the passages bear it out: {theme.point}" if theme.point else "",
        prompts.FORMS[theme.form],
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


def _language_of(passages: Sequence[Passage]) -> str:
    """A sentence can be checked only in its source's language. It is translated afterwards."""
    return language_name(mode(detect_language(passage.text) for passage in passages))


def _citing_passages(part: Part, numbers: dict[tuple[int, str], int]) -> str:
    """A section as Markdown whose marks are the numbers of passages."""

    def recited(claim: Claim) -> Claim:
        found = (numbers.get((c.source, c.quote)) for c in claim.citations)
        citations = [Citation(source=number, quote="") for number in found if number]
        return claim.model_copy(update={"citations": citations})

    return Markdown(list(map(recited, part.claims))).section(part.section)
