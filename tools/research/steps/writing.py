"""Weighing, outline, sections and summary: by the model or, failing that, by quoting."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from tools.evidence.rank import RELEVANT, STRONG
from tools.records.brief import Brief, Outline, SubQuestion, Theme
from tools.records.events import Notice, SectionGrown
from tools.records.log import Removal
from tools.records.source import Origin
from tools.records.weighing import Weighing
from tools.research.draft import Part
from tools.research.extract.by_words import is_about
from tools.research.extract.digest import Digest, as_heading
from tools.research.length import words_for
from tools.research.settings import RunSettings
from tools.research.steps.desk import Desk
from tools.research.write.disagreements import disagreements
from tools.research.write.outline import outline
from tools.research.write.qualify import qualified
from tools.research.write.translate import translated
from tools.research.write.verify import tells_of_a_gap
from tools.research.write.weigh import weigh
from tools.research.write.writer import QUOTED_INSTEAD
from utils.text import counted, shorten

_ADDED_WORDS = 250
_OWN_QUERIES = 3  # So many of the queries that the user put into a plan get a section.
_DIGEST_PACE = 0.85  # Quotations make heavier reading than prose.
_TOKENS_A_WORD = 2.5  # With the summary and the repairs.


class Writing:
    """What the model wrote and the report will not show is entered in the log as it goes."""

    def __init__(self, desk: Desk, settings: RunSettings, brief: Brief) -> None:
        self._desk = desk
        self._log = desk.journal.log
        desk.bank.own = brief.own
        pace = desk.models.pace("write") if desk.models.for_job("write") else _DIGEST_PACE
        self._words = words_for(brief, settings, pace)
        self._writer = desk.writer(brief.question)
        self._digest = Digest(brief, desk.bank, self._words)
        if weighing := self._log.weighing:
            # A rewrite may be another model's, which may not see what the first one did.
            is_private = weighing.origin == "local" and not desk.models.may_see_files("write")
            desk.bank.weighing = Weighing(genres=weighing.genres) if is_private else weighing

    def weigh(self, brief: Brief) -> None:
        """Have the model class the sources and find their disputes, unless it has done so."""
        desk, log = self._desk, self._log
        is_done = log.weighing == desk.bank.weighing  # One that was withheld is made anew.
        if not is_done and desk.models.for_job("write") and desk.bank.answers(brief):
            with desk.journal.stage("write", "Weighing the sources"):
                log.weighing = weigh(brief, desk.bank, self._words, desk.models, desk.today)
                desk.bank.weighing = log.weighing or Weighing()

    def outline(self, brief: Brief) -> Outline | None:
        """The outline that the run has, or a new one. None if there is nothing to write from."""
        desk, log = self._desk, self._log
        if log.outline is None and desk.bank.answers(brief):
            with desk.journal.stage("write", "Outlining the report"):
                planned = outline(
                    brief, desk.bank, self._words, desk.models, desk.journal, desk.today
                )
                log.outline = planned or self._with_wishes(self._digest.outline(), brief)
        for theme in log.outline.themes if log.outline else ():
            desk.journal.emit(SectionGrown(theme.heading, "planned"))
        model = desk.models.for_job("write")
        if log.outline and not log.outline.is_short and model and model.speed:
            words = sum(theme.words for theme in log.outline.themes)
            minutes = counted(max(round(_TOKENS_A_WORD * words / model.speed / 60), 1), "minute")
            estimate = f"Writing about {round(words, -2):,} words, which takes {minutes} or more."
            desk.journal.emit(Notice(estimate, "info"))
        return log.outline

    def section(
        self, brief: Brief, theme: Theme, others: Sequence[Theme], done: Sequence[Part]
    ) -> Part:
        """A theme, written, checked and repaired. It has no blocks if nothing could be said."""
        written = self._writer.section(brief, theme, others, done)
        self._log.removed += written.removed if written else []
        if written and written.is_backed:
            self._show(theme, written, "checked")
            return written
        desk = self._desk
        if written and tells_of_a_gap(written):
            # The model has read the passages and found them beside the point, as quotes would be.
            instead = "The section was left out" if theme.heading else QUOTED_INSTEAD
            reason = f"The model found nothing on it in the sources. {instead}."
            desk.journal.fail("write", theme.heading or "the answer", reason)
            why = "nothing around it could be confirmed"
            self._log.removed += [Removal(text=claim.text, reason=why) for claim in written.said]
            if theme.heading:
                self._show(theme, empty := Part.of("theme", theme.heading, ()), "checked")
                return empty
        with desk.journal.stage("write"):
            quoted = self._digest.section(theme, done)
        if desk.bank.weighing.genres:  # An interested party's words pass for fact in a quote too.
            quoted = qualified(quoted, desk.bank, desk.today.year)
        self._show(theme, quoted, "quoted")
        return replace(quoted, origin="local") if theme.origin == "local" else quoted

    def disagreements(self) -> Part:
        """The section on the disputes that pass the check. It has no blocks if none does."""
        desk = self._desk
        if not desk.bank.weighing.disputes:
            return Part.of("disagreements", "", ())
        with desk.journal.stage("check", "Checking where the sources disagree"):
            part, self._log.conflicts = disagreements(desk.bank.weighing, self._writer.verifier)
        self._log.removed += part.removed
        return qualified(part, desk.bank, desk.today.year)

    def with_summary(self, brief: Brief, sections: Sequence[Part], disputes: Part) -> list[Part]:
        """The answer and the key findings, and then the rest. A short report is its answer."""
        sections = [part for part in sections if part.is_backed]
        if not sections or sections[0].section.role == "summary":
            return sections and [*sections, disputes]
        # Not the length aimed at, which a resumed run would work out from another speed.
        words = sum(len(claim.text.split()) for part in sections for claim in part.said)
        opening = self._writer.summary(brief, [*sections, disputes], words)
        if opening and (outline := self._log.outline):
            self._log.removed += opening.answer.removed
            self._log.outline = outline.model_copy(update={"caveats": opening.caveats})
            if opening.answer.said:
                return [opening.answer, opening.findings, *sections, disputes, opening.verdict]
        with self._desk.journal.stage("write"):
            answer, findings, *rest = self._digest.opening(sections)
        if opening and opening.findings.is_backed:
            return [answer, opening.findings, *sections, disputes]
        return [answer, findings, *rest, disputes]

    def translated(self, brief: Brief, parts: Sequence[Part]) -> list[Part]:
        """The parts in the report's language."""
        desk, checker = self._desk, self._writer.verifier.checker
        return [translated(p, brief.language, desk.models, checker, desk.journal) for p in parts]

    def theme_on(
        self,
        heading: str,
        sub: SubQuestion,
        done: Sequence[Part],
        origin: Origin = "public",
        going_on: Part | None = None,
    ) -> Theme:
        """A theme for a subject of the user's, from passages with something still unsaid.

        To a section that is `going_on`, all that stands under the headings it cites belongs too.
        """
        bank, question = self._desk.bank, self._log.brief.question if self._log.brief else ""
        quotes = {c.quote for part in done for claim in part.said for c in claim.citations}
        alone = bank.ranker.search(heading, bank.library, 12)
        # The topic's words in the query would let any passage on the topic pass for an answer.
        fitting = [each.passage for each in alone if each.score >= STRONG] + [
            p for p in bank.evidence(sub, RELEVANT) if is_about(p.with_context, sub, question)
        ]
        if going_on:
            cited = bank.behind(c for claim in going_on.said for c in claim.citations).values()
            entries = bank.library.entries
            fitting += [p for c in cited for p in entries[c.url].passages if p.context == c.context]
        fresh = [
            passage
            for passage in dict.fromkeys(fitting)
            if sum(len(q) for q in quotes if q in passage.text) < 0.8 * len(passage.text)
        ][:8]
        return Theme(
            heading=heading,
            point=sub.text,
            passages=tuple(map(bank.id_of, fresh)),
            words=min(_ADDED_WORDS, 70 * len(fresh)),
            origin=origin,
        )

    def wished_themes(self, brief: Brief, done: Sequence[Part]) -> list[Theme]:
        """Themes for the user's subjects that the outline lacks. They join it in the log."""
        log = self._log
        if log.outline is None:
            return []
        if themes := self._for_wishes(brief, log.outline.themes, done):
            log.outline = Outline(title=log.outline.title, themes=(*log.outline.themes, *themes))
            self._desk.journal.save()
        return themes

    def _show(self, theme: Theme, part: Part, state: Literal["checked", "quoted"]) -> None:
        backed = " ".join(claim.text for claim in part.said if claim.citations)
        self._desk.journal.emit(SectionGrown(theme.heading, state if backed else "empty", backed))

    def _for_wishes(
        self, brief: Brief, planned: Sequence[Theme], done: Sequence[Part]
    ) -> list[Theme]:
        own = [sub for sub in brief.sub_questions if sub.kind == "user"]
        queries = [sub for sub in own if not sub.subject][:_OWN_QUERIES]
        share = max(self._words // 3, 60)  # A report that is to be short stays so.
        themes: list[Theme] = []
        for sub in (sub for sub in own if sub.subject or sub in queries):
            heading = shorten(as_heading(sub.subject or sub.text), 120)
            covered = (f"{theme.heading} {theme.point}" for theme in (*planned, *themes))
            has_its_own = any(theme.point == sub.text for theme in planned)
            if not (has_its_own or any(is_about(text, sub, brief.question) for text in covered)):
                theme = self.theme_on(heading, sub, done)
                sized = theme.model_copy(update={"words": min(theme.words, share)})
                themes += [sized] if theme.passages else []
        return themes

    def _with_wishes(self, found: Outline | None, brief: Brief) -> Outline | None:
        """Clustering knows nothing of the user's subjects, so they choose their passages first."""
        if found is None:
            return None
        wished = self._for_wishes(brief, (), ())
        taken = {name for theme in wished for name in theme.passages}
        headings = {theme.heading for theme in wished}
        rest = (
            theme.model_copy(
                update={"passages": tuple(p for p in theme.passages if p not in taken)}
            )
            for theme in found.themes
        )
        kept = (t for t in rest if not t.heading or (t.passages and t.heading not in headings))
        return Outline(title=found.title, themes=(*kept, *wished))
