"""The steps of a run, in order. Each is passed over where the log shows it done."""

from dataclasses import replace

from tools.models.privacy import recommend
from tools.records.events import Notice
from tools.records.log import Privacy, ResearchLog
from tools.research.addition import add_to_report
from tools.research.clarify import clarified, reading_of
from tools.research.evaluate import has_evidence
from tools.research.first_look import first_look
from tools.research.inquiry import Inquiry
from tools.research.recall import recall
from tools.research.restore import restore
from tools.research.rounds import Rounds
from tools.research.routing import add_english, by_its_words, classify, named_profile
from tools.research.settings import RunSettings
from tools.research.synthesize import synthesize
from tools.research.topic import read_topic
from tools.search.profiles import GENERAL
from utils.text import counted


def take_course(inquiry: Inquiry, settings: RunSettings, earlier: ResearchLog | None) -> str:
    """Bring a run to its end, and set its status. Returns what is new to the user, as Markdown."""
    log = inquiry.journal.log
    _reopen(inquiry)
    inquiry.parts.warm_up(checker=False)  # It would hold the first findings up.
    _advise_on_privacy(inquiry)
    if not _understand(inquiry, settings):
        log.status = "failed"
        log.stop_reason = "The request does not say what to research. Name the subject in it."
        return ""
    begun = restore(inquiry)
    if log.recalled is None and not log.rounds:
        with inquiry.journal.stage("recall", "Consulting memory"):
            recall(inquiry, settings.max_sources)
    rounds = Rounds(inquiry, settings)
    if earlier and log.revision and log.revision.kind != "rewrite":
        if news := add_to_report(inquiry, rounds, earlier, log.revision):
            log.status, log.stop_reason = "complete", earlier.stop_reason
        else:
            _end_without_addition(inquiry, earlier, log.revision.subject)
        return news
    rounds.rank_again()
    # Kept apart from `stop_reason`, which an interruption overwrites.
    if earlier:
        log.settings["search_ended"] = earlier.stop_reason
    elif not (log.settings.get("search_ended") and log.sources):
        log.settings["search_ended"] = rounds.search(begun)
    log.stop_reason = log.settings["search_ended"]
    rounds.follow_directions()
    if has_evidence(inquiry) and synthesize(inquiry, settings, rounds.follow_directions):
        log.status = "complete"
    else:
        _end_without_report(inquiry)
    return log.report


def _reopen(inquiry: Inquiry) -> None:
    """Take out of the log whatever an earlier write-up put in."""
    log, writer = inquiry.journal.log, inquiry.writer
    log.status, log.stop_reason, log.report, log.lost_model = "running", "", "", False
    log.claims, log.key_findings, log.conflicts, log.papers, log.removed = [], [], [], [], []
    log.failures = [f for f in log.failures if f.stage not in ("write", "check", "save")]
    planner = inquiry.model_for("plan")
    log.settings["model"] = writer.name if writer else None
    log.settings["no_model"] = not (writer or inquiry.parts.wants_model)
    log.settings.setdefault("planning_model", planner.name if planner else None)
    inquiry.journal.save()


def _understand(inquiry: Inquiry, settings: RunSettings) -> bool:
    """Settle the topic, the profile and the languages. False if the request names no topic."""
    log, events = inquiry.journal.log, inquiry.parts.events
    text = clarified(log, inquiry.control)
    if text is None:
        return False
    log.settings["understood_as"] = text
    inquiry.topic, inquiry.scope = read_topic(text), settings.scope
    inquiry.language = log.settings["language"] = settings.language or inquiry.topic.language
    is_new = not (log.reading or log.rounds)
    if name := log.settings.get("profile"):
        inquiry.profile = named_profile(inquiry.parts.profiles, name)
    reviews = settings.review_plan and inquiry.control.can_ask
    if is_new and inquiry.model_for("plan") and not reviews:
        with inquiry.journal.stage("search", "Taking a first look"):
            first_look(inquiry, is_profile_known=bool(name))
    with inquiry.journal.stage("plan", "Choosing the sources" if is_new else ""):
        by = log.settings.get("profile_chosen_by", "the request")
        if not name and inquiry.parts.use_web:  # The user's files alone leave no sources to choose.
            inquiry.profile, by = classify(inquiry)
        log.settings |= {"profile": inquiry.profile.name, "profile_chosen_by": by}
        if inquiry.profile.prefers_papers:  # In the literature, no question is one fact.
            inquiry.topic = replace(inquiry.topic, is_lookup=False)
        log.reading = reading_of(inquiry.topic)
        if "parts" in log.settings:
            inquiry.topic = replace(inquiry.topic, parts=tuple(log.settings["parts"]))
        else:
            add_english(inquiry)
            log.settings["parts"] = list(inquiry.topic.parts)
    if is_new:
        using = f" Using the {inquiry.profile.name} profile, chosen by {by}."
        events.emit(Notice(log.reading + using * (inquiry.profile.name != GENERAL), "info"))
    return True


def _advise_on_privacy(inquiry: Inquiry) -> None:
    """With a hosted model, say which mode suits the question, before the model sees any of it."""
    parts, log = inquiry.parts, inquiry.journal.log
    if hosted := parts.hosted:
        field = log.settings.get("profile") or by_its_words(parts.profiles, log.topic).name
        advice = recommend(log.topic, uses_files=parts.files.in_use, field=field)
        mode = parts.config.privacy_mode
        log.privacy = Privacy(
            mode=mode, hosted_models=hosted, recommended=advice.mode, reason=advice.reason
        )
        text = (
            f"Privacy mode is {mode}. Recommended for this question: {advice.mode}. {advice.reason}"
        )
        is_safe = mode in (advice.mode, "local_only")
        parts.events.emit(Notice(text, "info" if is_safe else "warning"))


def _end_without_addition(inquiry: Inquiry, earlier: ResearchLog, subject: str) -> None:
    log = inquiry.journal.log
    failed = [f.reason for f in log.failures if f.stage == "search" and f not in earlier.failures]
    log.status = "no_evidence"
    log.stop_reason = " ".join(
        [f"Nothing more was found on “{subject}”, so the report stays as it was.", *failed]
    )


def _end_without_report(inquiry: Inquiry) -> None:
    log = inquiry.journal.log
    if reason := inquiry.why_nothing_was_reached():
        log.status, log.stop_reason = "failed", f"{reason} No report was written."
        return
    searched = counted(len(inquiry.questions), "search", "searches")
    log.status = "no_evidence"
    log.stop_reason = (
        f"No evidence was found in {searched} and {counted(len(log.sources), 'source')}, "
        "so no report was written. Try other words."
    )
    if retracted := sum(source.retracted for source in log.sources):
        log.stop_reason += f" Not used because retracted: {counted(retracted, 'paper')}."
