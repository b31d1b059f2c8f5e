"""Settle the Brief: understand the question, show the plan, and take up the user's directions."""

import re
from collections.abc import Sequence
from typing import Literal

from tools.models.privacy import recommend
from tools.records.brief import Brief, SubQuestion, Theme
from tools.records.events import Notice, PlanProposed, QuestionsSet, SubjectWanted
from tools.records.log import Direction, Privacy
from tools.research.draft import Part
from tools.research.extract.by_words import is_about, plain_brief, plain_wish
from tools.research.gather.supply import own_subject, route_of
from tools.research.plan.approval import REVIEW, answered, queries_of
from tools.research.plan.brief import reading_of, write_brief
from tools.research.plan.clarify import clarified
from tools.research.plan.own_work import ask_subject, comparing, own_work_in, subject_in
from tools.research.plan.wishes import heeding, read_wish
from tools.research.report.notice import UNNAMED
from tools.research.settings import RunSettings
from tools.research.steps.desk import Desk
from tools.search.private.details import details_in, details_of, for_ranking, taken_up, with_details
from tools.search.profiles import GENERAL, by_its_words
from utils.text import one_line
from utils.words import coverage

_PROFILE = re.compile(r"(?i)(?:use (?:the )?)?(?:profile[ =:]+(\w+)|(\w+) profile)\W*")


class Planning:
    """Each Brief that it gives is in the log."""

    def __init__(self, desk: Desk, settings: RunSettings, conversation: Sequence[str] = ()) -> None:
        self._desk = desk
        self._log = desk.journal.log
        self._settings = settings
        self._conversation = conversation

    def brief(self) -> Brief | None:
        """The Brief that the run has, or a new one. None if the request names nothing."""
        log, control = self._log, self._desk.control
        self._advise_on_privacy()
        question, log.clarifications = clarified(log.topic, log.clarifications, control)
        if question is None:
            log.status = "failed"
            log.stop_reason = "The request does not say what to research. Name the subject in it."
            return None
        brief = log.brief or self._understood(question)
        if self._desk.parts.use_web and not self._settings.send_private:
            typed = details_in(*self._conversation[-1:])
            self._desk.journal.tell_held_back(typed + details_of(brief))
        if self._settings.review_plan and control.can_ask and not log.rounds:
            while not brief.approved:
                brief = self._reviewed(self.steered(brief))
        return brief

    def steered(self, brief: Brief) -> Brief:
        """The Brief after the directions that the user has given meanwhile."""
        while self.is_directed():
            brief = self._keep(self._directed(brief, self._log.waiting_directions[0]))
        # A review may have raised again what is to be left out.
        return brief if (kept := _without_avoided(brief)) == brief else self._keep(kept)

    def is_directed(self) -> bool:
        """Whether a direction is waiting. While the user is choosing, this waits too."""
        self._desk.control.wait_for_choice()
        return bool(self._log.waiting_directions)

    def trimmed(self, brief: Brief, theme: Theme) -> Theme:
        """A theme without the passages that the user has ruled out since it was outlined."""
        bank = self._desk.bank
        kept = (
            bank.id_of(passage)
            for passage in bank.passages(theme.passages)
            if not _is_avoided(theme.heading, brief)
            and not _is_avoided(passage.with_context, brief)
        )
        return theme.model_copy(update={"passages": tuple(kept)})

    def with_unmet_wishes(self, brief: Brief, sections: Sequence[Part]) -> Brief:
        """The Brief in which a subject of the user's is thin if no section speaks of it."""
        texts = [_all_of(part) for part in sections if part.is_backed]

        def judged(sub: SubQuestion) -> SubQuestion:
            if sub.kind != "user" or any(is_about(t, sub, brief.question) for t in texts):
                return sub
            return sub.model_copy(update={"state": "thin"})

        return self._keep(brief.but(sub_questions=tuple(map(judged, brief.sub_questions))))

    def _understood(self, question: str) -> Brief:
        desk, log, settings = self._desk, self._log, self._settings
        profiles = desk.parts.profiles
        with desk.journal.stage("plan", "Planning the research"):
            named = settings.profile or (None if desk.parts.use_web else GENERAL)
            if named and named not in profiles:  # It was taken out of the config meanwhile.
                named = GENERAL
            brief = self._planned(question, named)
            if brief.main.side == "related" and desk.parts.use_web:
                offer = own_subject(desk.parts, brief, desk.control)
                desk.journal.emit(SubjectWanted(brief.own, offer))
                asked = ask_subject(brief.own, offer, desk.control)
                if asked.answer:
                    brief = self._planned(question, named, brief.own, asked.answer)
                else:
                    desk.parts.warn(UNNAMED.format(brief.own))
                log.clarifications.append(asked)
            by = "the model" if brief.by_model else "its words"
            by = "the request" if settings.profile else by
            known = brief.private + details_in(*self._conversation)
            brief = brief.but(
                profile=named or brief.profile,
                language=settings.language or brief.language,
                private=taken_up(brief, known),
            )
            brief = for_ranking(brief, (), desk.parts.files.in_use or settings.send_private)
            log.reading = reading_of(brief)
            by = log.settings.setdefault("profile_chosen_by", by)
            self._keep(brief)
        using = f" Using the {brief.profile} profile, chosen by {by}." * (brief.profile != GENERAL)
        desk.journal.emit(Notice(log.reading + using, "info"))
        return brief

    def _planned(
        self, question: str, profile: str | None, own: str = "", subject: str = ""
    ) -> Brief:
        """The model's Brief, or the plain one. `subject` is what the user said `own` is about."""
        parts, send = self._desk.parts, self._settings.send_private
        question += f" (Subject: {subject})" * bool(subject)
        has_files, said = parts.files.in_use, self._conversation
        models = self._desk.models
        if brief := write_brief(question, said, parts.profiles, models, send, has_files, own):
            return brief
        if own := own or own_work_in(question) * has_files:
            subject = subject or subject_in(question)
            plain = plain_brief(subject or question, parts.profiles, profile)
            return comparing(plain.but(question=question), own, bool(subject))
        return plain_brief(question, parts.profiles, profile)

    def _reviewed(self, brief: Brief) -> Brief:
        parts = self._desk.parts
        profile = parts.profiles.get(brief.profile) or parts.profiles[GENERAL]
        is_sent = parts.use_web and any(map(brief.is_sent, queries_of(brief)))
        route = route_of(parts, profile) if is_sent else {}
        services = parts.searcher.first_asked(route) if route else []
        sources = (*["Your files"] * parts.files.in_use, *services)
        self._desk.journal.emit(
            PlanProposed(tuple(queries_of(brief)), sources, brief.sub_questions)
        )
        answer = self._desk.control.ask(REVIEW)
        try:
            edited = answered(brief, answer)
        except ValueError as error:
            parts.warn(str(error))
            return brief
        if edited is None:
            self._desk.control.direct(answer or "")
        return self._keep(edited or brief)

    def _directed(self, brief: Brief, direction: Direction) -> Brief:
        """Take a waiting direction up. If the run is stopped meanwhile, it goes on waiting."""
        desk, log, text = self._desk, self._log, one_line(direction.text)
        if named := _PROFILE.fullmatch(text):
            if (name := (named[1] or named[2]).lower()) not in desk.parts.profiles:
                known = ", ".join(desk.parts.profiles)
                desk.parts.warn(f"There is no profile {name!r}. Use {known}.")
                log.directions.remove(direction)
                return brief
            brief, effects = self._in_profile(brief, name), [f"use the {name} profile"]
            log.settings["profile_chosen_by"] = "a direction"
        else:
            with desk.journal.stage("plan"):
                read = read_wish(text, brief, desk.models)
            wish = read or plain_wish(text, brief, (), 0)
            if wish.avoid and coverage(wish.avoid, brief.question) == 1:
                desk.parts.warn(f"“{wish.avoid}” is the topic itself, so it cannot be left out.")
                wish.avoid = ""
            direction.cover, direction.avoid = wish.subject, wish.avoid
            effects = [f"cover “{wish.subject}”"] * bool(wish.subject)
            effects += [f"leave out “{wish.avoid}”"] * bool(wish.avoid)
            if not (effects or read):
                desk.parts.warn(f"“{text}” names nothing to look into, so it changes nothing.")
                log.directions.remove(direction)
                return brief
            brief = _without_avoided(heeding(brief, text, wish))
        direction.waiting, direction.after_round = False, len(log.rounds)
        told = " and ".join(effects) or "heed that in what is still to be written"
        desk.journal.emit(Notice(f"The research will {told}.", "info"))
        return brief

    def _in_profile(self, brief: Brief, name: str) -> Brief:
        """Unless a model has planned, a Brief's angles are those of its field."""
        if brief.by_model or self._log.rounds:
            return brief.but(profile=name)
        own = tuple(sub for sub in brief.sub_questions if sub.kind != "angle")
        usual = plain_brief(brief.question, self._desk.parts.profiles, name).sub_questions
        angles = (sub for sub in usual if sub.kind == "angle")
        return _without_avoided(brief.but(profile=name, sub_questions=own).adding(*angles))

    def _keep(self, brief: Brief) -> Brief:
        self._log.brief = brief = with_details(brief, self._conversation)
        self._log.settings |= {"profile": brief.profile, "language": brief.language}
        self._desk.journal.save()
        self._desk.journal.emit(QuestionsSet(brief.sub_questions))
        return brief

    def _advise_on_privacy(self) -> None:
        """With a hosted model, say which mode suits the question, before the model sees it."""
        parts, log = self._desk.parts, self._log
        if hosted := parts.hosted:
            field = self._settings.profile or by_its_words(parts.profiles, log.topic).name
            advice = recommend(
                log.topic, details_in(log.topic), uses_files=parts.files.in_use, field=field
            )
            mode = parts.config.privacy_mode
            log.privacy = Privacy(
                mode=mode, hosted_models=hosted, recommended=advice.mode, reason=advice.reason
            )
            text = f"Privacy mode is {mode}. Recommended for this question: {advice.mode}."
            level: Literal["info", "warning"] = (
                "info" if mode in (advice.mode, "local_only") else "warning"
            )
            parts.events.emit(Notice(f"{text} {advice.reason}", level))


def _is_avoided(text: str, brief: Brief) -> bool:
    return any(coverage(what, text) == 1 for what in brief.avoid)


def _without_avoided(brief: Brief) -> Brief:
    """The Brief without the sub-questions on what is to be left out, as long as a query remains."""
    main, *rest = brief.sub_questions
    wanted = (sub for sub in rest if not _is_avoided(" ".join([sub.text, *sub.queries]), brief))
    kept = brief.but(sub_questions=(main, *wanted))
    return kept if queries_of(kept) else brief


def _all_of(part: Part) -> str:
    """A section's heading and sentences, with the places that they come from."""
    cited = (f"{c.context} {c.quote}" for claim in part.said for c in claim.citations)
    return " ".join([part.section.heading, *(claim.text for claim in part.said), *cited])
