"""Settle the Brief: understand the question, show the plan, and take up the user's directions."""

import re
from collections.abc import Sequence
from typing import Literal

from tools.models.privacy import recommend
from tools.records.brief import Brief
from tools.records.events import Notice, PlanProposed
from tools.records.log import Direction, Privacy
from tools.research.extract.by_words import plain_brief, plain_wish
from tools.research.gather.supply import route_of
from tools.research.plan.approval import REVIEW, answered, queries_of
from tools.research.plan.brief import reading_of, write_brief
from tools.research.plan.clarify import clarified
from tools.research.plan.wishes import heeding, read_wish
from tools.research.settings import RunSettings
from tools.research.steps.desk import Desk
from tools.search.profiles import GENERAL, by_its_words
from utils.text import shorten
from utils.words import coverage

_PROFILE = re.compile(r"(?i)(?:use (?:the )?)?(?:profile[ =:]+(\w+)|(\w+) profile)\W*")


class Planning:
    """Each Brief that it gives is in the log."""

    def __init__(self, desk: Desk, settings: RunSettings, conversation: Sequence[str]) -> None:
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
        if self._settings.review_plan and control.can_ask and not log.rounds:
            while not brief.approved:
                brief = self._reviewed(brief)
        return brief

    def steered(self, brief: Brief) -> Brief:
        """The Brief after the directions that the user has given meanwhile."""
        for text in self._desk.control.take_directions():
            brief = self._directed(brief, text)
        return brief

    def _understood(self, question: str) -> Brief:
        desk, log, settings = self._desk, self._log, self._settings
        profiles = desk.parts.profiles
        with desk.journal.stage("plan", "Planning the research"):
            brief = write_brief(question, self._conversation, profiles, desk.models)
            by = "the request" if settings.profile else "the model" if brief else "its words"
            named = settings.profile or (None if desk.parts.use_web else GENERAL)
            brief = brief or plain_brief(question, profiles, named)
            brief = brief.but(
                profile=named or brief.profile, language=settings.language or brief.language
            )
            for earlier in log.directions:  # A run of the first release has these and no Brief.
                brief = heeding(brief, earlier.text, plain_wish(earlier.text, brief, (), 0))
            log.reading = reading_of(brief)
            log.settings.setdefault("profile_chosen_by", by)
            self._keep(brief)
        using = f" Using the {brief.profile} profile, chosen by {by}." * (brief.profile != GENERAL)
        desk.journal.emit(Notice(log.reading + using, "info"))
        return brief

    def _reviewed(self, brief: Brief) -> Brief:
        parts = self._desk.parts
        route = route_of(parts, parts.profiles[brief.profile]) if parts.use_web else {}
        services = parts.searcher.first_asked(route) if route else []
        sources = (*["Your files"] * parts.files.in_use, *services)
        self._desk.journal.emit(PlanProposed(tuple(queries_of(brief)), sources))
        answer = self._desk.control.ask(REVIEW)
        try:
            edited = answered(brief, answer)
        except ValueError as error:
            parts.warn(str(error))
            return brief
        return self._keep(edited) if edited else self._directed(brief, answer or "")

    def _directed(self, brief: Brief, text: str) -> Brief:
        """Take a wish in words up, and save it at once."""
        desk, log, text = self._desk, self._log, shorten(text, 400)
        direction = Direction(text=text, after_round=len(log.rounds))
        if named := _PROFILE.fullmatch(text):
            if (name := (named[1] or named[2]).lower()) not in desk.parts.profiles:
                known = ", ".join(desk.parts.profiles)
                desk.parts.warn(f"There is no profile {name!r}. Use {known}.")
                return brief
            brief, effects = brief.but(profile=name), [f"use the {name} profile"]
            log.settings["profile_chosen_by"] = "a direction"
        else:
            with desk.journal.stage("plan"):
                read = read_wish(text, brief, (), 0, desk.models)
            wish = read or plain_wish(text, brief, (), 0)
            if wish.avoid and coverage(wish.avoid, brief.question) == 1 and not read:
                desk.parts.warn(f"“{wish.avoid}” is the topic itself, so it cannot be left out.")
                wish.avoid = ""
            direction.cover, direction.avoid = wish.subject, wish.avoid
            effects = [f"cover “{wish.subject}”"] * bool(wish.subject)
            effects += [f"leave out “{wish.avoid}”"] * bool(wish.avoid)
            if not (effects or read):
                desk.parts.warn(f"“{text}” names nothing to look into, so it changes nothing.")
                return brief
            brief = heeding(brief, text, wish)
        log.directions.append(direction)
        told = " and ".join(effects) or "heed that in what is still to be written"
        desk.journal.emit(Notice(f"The research will {told}.", "info"))
        return self._keep(brief)

    def _keep(self, brief: Brief) -> Brief:
        self._log.brief = brief
        self._log.settings |= {"profile": brief.profile, "language": brief.language}
        self._desk.journal.save()
        return brief

    def _advise_on_privacy(self) -> None:
        """With a hosted model, say which mode suits the question, before the model sees it."""
        parts, log = self._desk.parts, self._log
        if hosted := parts.hosted:
            field = self._settings.profile or by_its_words(parts.profiles, log.topic).name
            advice = recommend(log.topic, uses_files=parts.files.in_use, field=field)
            mode = parts.config.privacy_mode
            log.privacy = Privacy(
                mode=mode, hosted_models=hosted, recommended=advice.mode, reason=advice.reason
            )
            text = f"Privacy mode is {mode}. Recommended for this question: {advice.mode}."
            level: Literal["info", "warning"] = (
                "info" if mode in (advice.mode, "local_only") else "warning"
            )
            parts.events.emit(Notice(f"{text} {advice.reason}", level))
