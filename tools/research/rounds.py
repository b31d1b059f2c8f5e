"""The rounds of a run: plan, collect and evaluate, until there is a reason to stop."""

import os
from collections.abc import Sequence

from tools.evidence.rank import RELEVANT
from tools.records.events import FindingMade, Recalled, RoundEvaluated, RoundPlanned
from tools.records.log import Asked, Finding, Round
from tools.research import plan
from tools.research.collect import Collector, Reach
from tools.research.evaluate import evaluate, gist, useful_sources
from tools.research.inquiry import Inquiry, Question
from tools.research.recall import remembered_questions
from tools.research.saturation import saturation
from tools.research.settings import PAGES_PER_QUERY, RunSettings
from tools.research.steering import note_direction, review
from tools.research.stopping import stop_reason
from utils.text import counted


class Rounds:
    """Goes on from whatever the log holds, so a new run and a resumed one are the same."""

    def __init__(self, inquiry: Inquiry, settings: RunSettings) -> None:
        self._inquiry = inquiry
        self._settings = settings
        self._log = inquiry.journal.log
        search = inquiry.parts.config.search
        reach = Reach(
            pages=PAGES_PER_QUERY,
            results=search.max_search_results,
            threshold=search.auto_fetch_threshold,
            seconds=settings.round_seconds,
            # A follow-up is a run of its own, so the sources that it starts with do not count.
            max_sources=settings.max_sources + len(self._log.sources) * bool(self._log.revision),
            deep=True,
        )
        self._collector = Collector(inquiry, reach)

    def rank_again(self) -> None:
        """Find the passages for the queries of a run that was restored from its log."""
        if self._inquiry.questions:
            with self._inquiry.journal.stage("rank", "Finding the best passages again"):
                for question in self._inquiry.questions:
                    self._collector.rank(question)

    def search(self, begun: Sequence[Question]) -> str:
        """Go round, and return the reason for stopping. `begun` is an unfinished round's plan."""
        inquiry, questions = self._inquiry, list(begun)
        while True:
            if not questions:
                wished = self._wishes()
                if self._log.rounds and (reason := stop_reason(inquiry, self._settings)):
                    return reason
                questions = self._plan(wished)
            if not questions:
                return f"No new question was left after {counted(len(self._log.rounds), 'round')}."
            self._collect(questions)
            # On two cores, Ollama's threads wait for each other while anything else has one.
            if not inquiry.parts.models or (os.cpu_count() or 1) > 2:
                inquiry.parts.small.warm_up()
            self._evaluate()
            questions = []

    def follow_directions(self) -> bool:
        """Search for what the user has added since the last round. False if there was nothing."""
        known = len(self._log.directions)
        wished = self._wishes()
        is_news = len(self._log.directions) > known
        # A rewrite makes do with the evidence that earlier directions had.
        if wished and (is_news or not self._log.revision) and not self._inquiry.control.writing_now:
            self.follow_up(wished)
        return is_news

    def follow_up(self, questions: Sequence[Question]) -> None:
        """One more round, for the user's own queries. It leaves the run's score as it was."""
        score = self._log.rounds[-1].quality_score
        self._collect(questions)
        record = self._log.rounds[-1]
        record.quality_score, record.saturation = score, None
        record.gaps = self._log.rounds[-2].gaps
        record.reasoning = "Asked for by the user, and not scored again."
        self._inquiry.journal.save()

    def _wishes(self) -> list[Question]:
        inquiry = self._inquiry
        for text in inquiry.control.take_directions():
            note_direction(inquiry, text)
        return plan.wished_for(inquiry, inquiry.questions)

    def _plan(self, wished: list[Question]) -> list[Question]:
        inquiry, settings, log = self._inquiry, self._settings, self._log
        count = min(settings.breadth, settings.max_queries - len(inquiry.questions))

        def first() -> list[Question]:
            with inquiry.journal.stage("plan", "Planning round 1"):
                remembered = remembered_questions(inquiry)
                return plan.first_round(inquiry, count, settings.round_tokens // 2, remembered)

        if log.rounds:
            with inquiry.journal.stage("plan", f"Planning round {len(log.rounds) + 1}"):
                asked = {question.text for question in inquiry.questions}
                gaps = [gap for gap in log.rounds[-1].gaps if gap not in asked]
                return wished + plan.next_round(inquiry, gaps, max(count - len(wished), 0))
        reviews = settings.review_plan and inquiry.control.can_ask
        questions = review(inquiry, first) if reviews else first()
        if record := log.recalled:
            if old := [f"“{q.text}”" for q in questions if q.kind == "memory"]:
                record.changes.append(f"Earlier research added to the plan: {', '.join(old)}.")
            if record.runs or record.changes:
                inquiry.parts.events.emit(Recalled(record.model_copy(deep=True)))
        return questions

    def _collect(self, questions: Sequence[Question]) -> None:
        inquiry, log, collector = self._inquiry, self._log, self._collector
        journal, earlier = inquiry.journal, list(inquiry.questions)
        record = Round(
            plan=plan.describe(questions),
            queries=[q.text for q in questions],
            questions=[Asked(text=q.text, kind=q.kind, parent=q.parent) for q in questions],
        )
        stale = log.recalled.stale if log.recalled and not log.rounds else []
        log.rounds.append(record)
        journal.save()
        inquiry.questions += questions
        inquiry.parts.events.emit(RoundPlanned(len(log.rounds), record.plan, tuple(record.queries)))
        read = len(inquiry.library.entries)
        # What memory recalled is new to the first round that has a use for it.
        known = {s.url for s in log.sources if s.round != 0} | useful_sources(inquiry, RELEVANT)
        with journal.stage("search", "Searching and reading"):
            collector.collect(questions, stale)
            record.new_sources = len(inquiry.library.entries) - read
        with journal.stage("rank", "Finding the best passages"):
            for question in questions:
                collector.rank(question)
                log.findings.append(self._finding(question))
            record.saturation = saturation(questions, earlier)
            # New pages may answer what earlier rounds could not.
            for question in earlier:
                if question.is_core or not question.evidence:
                    collector.rank(question)
            inquiry.note_missing_models()
            record.new_relevant_sources = len(useful_sources(inquiry, RELEVANT) - known)

    def _finding(self, question: Question) -> Finding:
        inquiry, log = self._inquiry, self._log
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

    def _evaluate(self) -> None:
        inquiry, record = self._inquiry, self._log.rounds[-1]
        with inquiry.journal.stage("evaluate", "Judging the evidence"):
            evaluation = evaluate(inquiry, self._settings.round_tokens // 2)
            record.quality_score, record.scores = evaluation.score, evaluation.scores
            record.reasoning = evaluation.reasoning
            record.gaps = evaluation.unanswered + evaluation.missing
        inquiry.parts.events.emit(
            RoundEvaluated(
                round=len(self._log.rounds),
                score=record.quality_score,
                threshold=self._settings.quality_threshold,
                new_sources=record.new_sources,
                gaps=tuple(record.gaps),
                saturation=record.saturation,
            )
        )
