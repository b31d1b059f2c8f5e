"""The rounds of a run. They go on from whatever the log holds, so resuming is no special case."""

import os
from collections.abc import Sequence

from tools.records.brief import Brief
from tools.records.events import FindingMade, QuestionsSet, Recalled, RoundEvaluated, RoundPlanned
from tools.records.log import ENDED_ON_REQUEST, Asked, Finding, Recall, ResearchLog, Round
from tools.records.source import Passage, Source
from tools.research.bank import gist
from tools.research.extract.phrases import leads
from tools.research.gather.collect import Collector, Reach
from tools.research.gather.recall import recall
from tools.research.gather.restore import restore
from tools.research.gather.review import review
from tools.research.gather.saturation import saturation
from tools.research.gather.stopping import pending, stop_reason
from tools.research.models import Models
from tools.research.settings import PAGES_PER_QUERY, RunSettings
from tools.research.steps.desk import Desk
from utils.text import counted


class Gathering:
    """Fills the desk's bank."""

    def __init__(self, desk: Desk, settings: RunSettings) -> None:
        self._desk = desk
        self._log = desk.journal.log
        self._settings = settings
        self._collector = Collector(
            desk.parts, desk.bank, desk.journal, settings.scope, desk.control
        )
        # A follow-up is a run of its own, so the sources that it starts with do not count.
        earlier = sum(not source.is_snippet for source in self._log.sources)
        self._most_sources = settings.max_sources + earlier * bool(self._log.revision)

    def recall(self, brief: Brief, searches_files: bool = True) -> None:
        """Open the sources that the run has read before, or else consult memory."""
        desk, log = self._desk, self._log
        undo_unfinished_round(log)
        if log.sources:
            with desk.journal.stage("recall", "Opening the sources read before"):
                library, index = desk.bank.library, not log.revision
                restore(log.sources, library, desk.parts, desk.journal, desk.control, index)
                log.sources = library.sources
                for source in (source for source in log.sources if source.n in log.dropped):
                    library.drop(source.url)
        if log.recalled is None and not log.rounds:
            with desk.journal.stage("recall", "Consulting memory"):
                log.recalled, most = Recall(), self._settings.max_sources
                if desk.parts.use_web:  # Without it, only the user's files may be evidence.
                    intake = self._collector.intake(brief, 0)
                    log.recalled = recall(brief, intake, desk.bank.ranker, most, desk.control)
                log.sources = desk.bank.library.sources
            if log.recalled.runs or log.recalled.changes:
                desk.journal.emit(Recalled(log.recalled.model_copy(deep=True)))
        failed = [f.target for f in log.failures if f.stage == "read"]
        # A file may be readable in part, or have been mended since.
        self._collector.pass_over(url for url in failed if not url.startswith("file:"))
        if searches_files:
            desk.journal.fail_all(desk.parts.files.failures)

    def next_queries(self, brief: Brief) -> list[Asked]:
        """The next round's queries. With none, the log says why the search has ended."""
        log, settings = self._log, self._settings
        queries = pending(
            brief, log.queries, min(settings.breadth, settings.max_queries - len(log.queries))
        )
        if log.rounds and not log.search_ended:
            log.search_ended = self._why_stop(brief, queries) or ""
        return [] if log.search_ended else queries

    def gather(self, brief: Brief, queries: Sequence[Asked]) -> None:
        """Search, read and rank for one round."""
        desk, log, bank = self._desk, self._log, self._desk.bank
        before = self._evidence(brief, log.rounds)
        # What memory recalled is new to the first round that has a use for it.
        known = {s.url for s in log.sources if s.round != 0} | {p.url for p in before}
        serves = counted(len({query.serves for query in queries}), "sub-question")
        plan = f"{counted(len(queries), 'query', 'queries')} for {serves}."
        record = Round(plan=plan, queries=[q.text for q in queries], questions=list(queries))
        log.rounds.append(record)
        desk.journal.save()
        desk.journal.emit(RoundPlanned(len(log.rounds), plan, tuple(record.queries)))
        self._collect(brief, queries)
        with desk.journal.stage("rank", "Finding the best passages"):
            for query in queries:
                desk.control.check()
                log.findings.append(self._finding(brief, query))
            record.saturation = saturation(self._evidence(brief, [record]), before)
            record.new_relevant_sources = len(bank.sources(brief.sub_questions) - known)
            desk.journal.note_missing_models()

    def review(self, brief: Brief) -> Brief:
        """Score the evidence, and revise the sub-questions."""
        desk, log, record = self._desk, self._log, self._log.rounds[-1]
        use_web, settings = desk.parts.use_web, self._settings
        # On two cores, Ollama's threads wait for each other while anything else has one.
        if desk.models.for_job("write") and (os.cpu_count() or 1) > 2:
            desk.parts.small.warm_up()
        with desk.journal.stage("evaluate", "Judging the evidence"):
            models = self._reviewers()
            found = review(brief, desk.bank, log.queries, models, settings.round_tokens, use_web)
            brief = found.brief
            if not found.by_model and brief.main.side != "related":
                wanted = settings.breadth - len(pending(brief, log.queries, settings.breadth))
                brief = brief.adding(*leads(brief, desk.bank, not use_web, max(wanted, 0)))
            record.quality_score, record.scores = found.score, found.scores
            record.gaps = [sub.text for sub in brief.sub_questions if sub.state == "thin"]
            record.reasoning, log.brief = found.reasoning, brief
        desk.journal.emit(QuestionsSet(brief.sub_questions))
        desk.journal.emit(
            RoundEvaluated(
                round=len(log.rounds),
                score=record.quality_score,
                threshold=settings.quality_threshold,
                new_sources=record.new_sources,
                gaps=tuple(record.gaps),
                saturation=record.saturation,
            )
        )
        return brief

    def gather_wishes(self, brief: Brief) -> None:
        """One more round, for the user's own queries. It leaves the run's score as it was."""
        log = self._log
        queries = [query for query in pending(brief, log.queries, 0) if query.kind == "user"]
        if queries and not self._desk.control.writing_now:
            last = log.rounds[-1]
            self.gather(brief, queries)
            record = log.rounds[-1]
            record.quality_score, record.gaps, record.saturation = (
                last.quality_score,
                last.gaps,
                None,
            )
            record.reasoning = "Asked for by the user, and not scored again."
            self._desk.journal.save()

    def read(self, brief: Brief, address: str) -> Source:
        """Read the page or paper that the user named. Raises ReadError."""
        with self._desk.journal.stage("read", "Reading the source"):
            try:
                return self._collector.read(brief, address)
            finally:
                self._log.sources = self._desk.bank.library.sources

    def _reviewers(self) -> Models:
        """Off the web, sub-questions take words from the user's files, and a review shows them."""
        desk = self._desk
        if desk.parts.use_web or desk.models.may_see_files("evaluate"):
            return desk.models
        reason = "Text from your files was not sent to a hosted model. The score is measured only."
        desk.journal.fail("evaluate", "the review", reason)
        return Models((), (), desk.journal, desk.control)

    def _collect(self, brief: Brief, queries: Sequence[Asked]) -> None:
        desk, log, search = self._desk, self._log, self._desk.parts.config.search
        reach = Reach(
            pages=PAGES_PER_QUERY,
            results=search.max_search_results,
            threshold=search.auto_fetch_threshold,
            seconds=self._settings.round_seconds,
            max_sources=self._most_sources,
            deep=True,
        )
        with desk.journal.stage("search", "Searching and reading"):
            try:
                haul = self._collector.collect(brief, queries, reach, len(log.rounds), log.recalled)
            finally:  # Memory has them now, and forgetting the run has to find them.
                log.rounds[-1].new_sources = len(desk.bank.library.entries) - len(log.sources)
                log.sources = desk.bank.library.sources
            log.searches += haul.searches
            log.listed = list(dict.fromkeys([*log.listed, *haul.listed]))
            log.rounds[-1].web = haul.web
            log.citation_edges += [edge for edge in haul.edges if edge not in log.citation_edges]
            if log.recalled:
                log.recalled.reused += haul.reused

    def _evidence(self, brief: Brief, rounds: Sequence[Round]) -> set[Passage]:
        served = {query.serves for record in rounds for query in record.questions}
        subs = (sub for sub in brief.sub_questions if sub.text in served)
        return {passage for sub in subs for passage in self._desk.bank.evidence(sub)}

    def _finding(self, brief: Brief, query: Asked) -> Finding:
        bank, log = self._desk.bank, self._log
        passages = bank.evidence(next(s for s in brief.sub_questions if s.text == query.serves))
        told = "\n".join(finding.content for finding in log.findings)
        gists = {gist(query.text, passage, 200): passage for passage in passages[:5]}
        fresh = [text for text in gists if text not in told] or list(gists)
        if fresh:
            self._desk.journal.emit(FindingMade(query.text, fresh[0], gists[fresh[0]].title))
        return Finding(
            query=query.text,
            depth=len(log.rounds) - 1,
            content="\n".join(fresh[:3]) or "No evidence was found.",
            parent=query.parent,
            sources=list(dict.fromkeys(bank.library.source(p.url).n for p in passages)),
        )

    def _why_stop(self, brief: Brief, queries: Sequence[Asked]) -> str | None:
        log, after = self._log, f"after {counted(len(self._log.rounds), 'round')}"
        if self._desk.control.writing_now:
            return f"{ENDED_ON_REQUEST} {after}."
        if not (log.searches or log.sources):
            return "No search service could be reached."
        found, read = self._desk.bank.answers(brief), self._desk.bank.library.pages_read
        reason = stop_reason(log.rounds, brief, read, found, self._settings)
        return reason or (None if queries else f"No new question was left {after}.")


def undo_unfinished_round(log: ResearchLog) -> None:
    """Take it out of the log. It is done again from the workbook, which gives the same."""
    if not log.sources:  # Nothing was reached, so every round is worth another try.
        log.rounds, log.search_ended = [], ""
    elif log.rounds and not log.rounds[-1].reasoning:
        log.rounds.pop()
    else:
        return
    done = len(log.rounds)
    log.findings = [finding for finding in log.findings if finding.depth < done]
    log.searches = [search for search in log.searches if search.query in log.queries]
    dropped = {source.url for source in log.sources if (source.round or 0) > done}
    log.sources = [source for source in log.sources if source.url not in dropped]
    log.citation_edges = [e for e in log.citation_edges if not {e.citing, e.cited} & dropped]
    if log.recalled:
        log.recalled.reused = [url for url in log.recalled.reused if url not in dropped]
    # A page with a failure on record would not be tried again.
    log.failures = [
        f
        for f in log.failures
        if f.target not in dropped and (done or f.stage not in ("search", "read"))
    ]
