"""A deep-research run: plan, collect and evaluate in rounds, then write."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from tools.definitions import ResearchArgs
from tools.evidence.rank import RELEVANT
from tools.records.events import (
    AnswerReady,
    FindingMade,
    Notice,
    RoundEvaluated,
    RoundPlanned,
    RunEnded,
    RunStarted,
)
from tools.records.frame import frame_for
from tools.records.log import Finding, ResearchLog, Round
from tools.records.log_store import LogStore
from tools.research import plan
from tools.research.collect import Collector, Reach
from tools.research.evaluate import evaluate, gist, has_evidence, useful_sources
from tools.research.inquiry import Inquiry, Question
from tools.research.journal import Journal
from tools.research.parts import NOTHING_TO_SEARCH, Parts
from tools.research.profiles import GENERAL, Profile
from tools.research.routing import add_english, classify, named_profile
from tools.research.settings import PAGES_PER_QUERY, RunSettings, settle
from tools.research.stopping import stop_reason
from tools.research.synthesize import synthesize
from tools.research.topic import read_topic
from utils.control import Control
from utils.errors import Cancelled, UsageError
from utils.text import counted


def research(parts: Parts, args: ResearchArgs, control: Control) -> ResearchLog:
    """Research a topic and return its log, which is saved however the run ends."""
    profiles = parts.profiles  # A fault in them is an error before anything has started.
    named = named_profile(profiles, args.profile) if args.profile else None
    if not (parts.use_web or parts.files.in_use):
        raise UsageError(NOTHING_TO_SEARCH)
    parts.warm_up()
    settings = settle(args, parts.config.deep_research)
    store = LogStore(parts.config.home)
    log = store.start(args.topic)
    log.settings = {"model": parts.model.name if parts.model else None, **asdict(settings)}
    journal = Journal(parts, log, store)
    inquiry = Inquiry(parts, read_topic(args.topic), journal, control)
    inquiry.scope, inquiry.language = args.scope, args.language or inquiry.language
    log.settings |= {
        "sites": args.sites or [],
        "exclude_sites": args.exclude_sites or [],
        "since": args.since and args.since.isoformat(),
        "language": inquiry.language,
        "web": parts.use_web,
    }
    parts.events.emit(RunStarted(log.id, log.topic, settings.depth))
    try:
        _route(inquiry, named)
        log.stop_reason = _search(inquiry, settings)
        if has_evidence(inquiry) and synthesize(inquiry, settings):
            log.status = "complete"
        else:
            _end_without_report(inquiry)
    except (Cancelled, KeyboardInterrupt):
        log.status, log.stop_reason = "stopped", "Stopped by the user."
    except Exception as error:
        log.status, log.stop_reason = "failed", f"An unexpected error ended the run: {error!r}."
        raise
    finally:
        journal.save()
        if log.report:
            parts.events.emit(AnswerReady(log.report))
        parts.events.emit(RunEnded(log.status, log.stop_reason, journal.path))
    if log.status != "stopped":
        _index(inquiry)
    return log


def _route(inquiry: Inquiry, named: Profile | None) -> None:
    """Settle the profile and the languages of the search."""
    with inquiry.journal.stage("plan", "Choosing the sources"):
        by = "the request"
        if named:
            inquiry.profile = named
        elif inquiry.parts.use_web:  # The user's files alone leave no sources to choose.
            inquiry.profile, by = classify(inquiry)
        if inquiry.profile.prefers_papers:  # In the literature, no question is one fact.
            inquiry.topic = replace(inquiry.topic, is_lookup=False)
        add_english(inquiry)
    inquiry.journal.log.settings |= {"profile": inquiry.profile.name, "profile_chosen_by": by}
    if inquiry.profile.name != GENERAL:
        notice = f"Using the {inquiry.profile.name} profile, chosen by {by}."
        inquiry.parts.events.emit(Notice(notice, "info"))


def _search(inquiry: Inquiry, settings: RunSettings) -> str:
    """Go round until there is a reason to stop, and return that reason."""
    journal, search = inquiry.journal, inquiry.parts.config.search
    reach = Reach(
        pages=PAGES_PER_QUERY,
        results=search.max_search_results,
        threshold=search.auto_fetch_threshold,
        seconds=settings.round_seconds,
        max_sources=settings.max_sources,
        deep=True,
    )
    collector = Collector(inquiry, reach)
    gains: list[int] = []
    gaps: list[str] = []
    while True:
        count = min(settings.breadth, settings.max_queries - len(inquiry.questions))
        with journal.stage("plan", f"Planning round {len(gains) + 1}"):
            if gains:
                questions = plan.next_round(inquiry, gaps, count)
            else:
                questions = plan.first_round(inquiry, count, settings.round_tokens // 2)
        if not questions:
            return f"No new question was left after {counted(len(gains), 'round')}."
        gains.append(_collect(inquiry, collector, questions))
        gaps = _evaluate(inquiry, settings)
        if reason := stop_reason(inquiry, settings, gains):
            return reason


def _collect(inquiry: Inquiry, collector: Collector, questions: Sequence[Question]) -> int:
    """Run one round's queries. Returns how many relevant sources they added."""
    journal, log = inquiry.journal, inquiry.journal.log
    record = Round(plan=plan.describe(questions), queries=[q.text for q in questions])
    log.rounds.append(record)
    inquiry.questions += questions
    inquiry.parts.events.emit(RoundPlanned(len(log.rounds), record.plan, tuple(record.queries)))
    known = set(inquiry.library.entries)
    with journal.stage("search", "Searching and reading"):
        collector.collect(questions)
        record.new_sources = len(inquiry.library.entries) - len(known)
    with journal.stage("rank", "Finding the best passages"):
        for question in questions:
            collector.rank(question)
            log.findings.append(_finding(inquiry, question))
        # New pages may answer what earlier rounds could not.
        for question in inquiry.questions[: -len(questions)]:
            if question.is_core or not question.evidence:
                collector.rank(question)
        inquiry.note_missing_models()
    return len(useful_sources(inquiry, RELEVANT) - known)


def _finding(inquiry: Inquiry, question: Question) -> Finding:
    log = inquiry.journal.log
    passages = [ranked.passage for ranked in question.evidence]
    told = "\n".join(finding.content for finding in log.findings)
    gists = {gist(question, passage): passage for passage in passages[:5]}
    fresh = [text for text in gists if text not in told] or list(gists)
    if fresh:
        inquiry.parts.events.emit(FindingMade(question.text, fresh[0], gists[fresh[0]].title))
    return Finding(
        query=question.text,
        depth=len(log.rounds) - 1,
        content="\n".join(fresh[:3]) or "No evidence was found.",
        parent=question.parent,
        sources=list(dict.fromkeys(inquiry.library.source(p.url).n for p in passages)),
    )


def _evaluate(inquiry: Inquiry, settings: RunSettings) -> list[str]:
    """Score the round, and return what the model thinks is still missing."""
    log = inquiry.journal.log
    record = log.rounds[-1]
    with inquiry.journal.stage("evaluate", "Judging the evidence"):
        evaluation = evaluate(inquiry, settings.round_tokens // 2)
        record.quality_score, record.scores = evaluation.score, evaluation.scores
        record.reasoning = evaluation.reasoning
        record.gaps = evaluation.unanswered + evaluation.missing
    inquiry.parts.events.emit(
        RoundEvaluated(
            round=len(log.rounds),
            score=record.quality_score,
            threshold=settings.quality_threshold,
            new_sources=record.new_sources,
            gaps=tuple(record.gaps),
        )
    )
    return evaluation.missing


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


def _index(inquiry: Inquiry) -> None:
    """Put the run into memory. This comes after the report, so that nobody waits for it."""
    log, memory = inquiry.journal.log, inquiry.parts.memory
    if log.report:
        body = log.report.split(f"\n## {frame_for(inquiry.language).limitations}")[0]
        memory.keep_report(log.id, log.topic, body.split("\n#"))
    for problem in memory.flush():
        inquiry.journal.fail("save", "memory", problem)
        inquiry.journal.save()
