"""The engine's events as the messages of a run's socket, in plain words."""

from collections.abc import Iterable, Iterator
from typing import Any

from tools.records import events
from tools.records.brief import SubQuestion
from tools.records.file_names import file_name, is_file_url
from tools.records.log import ResearchLog, Status
from tools.research.steps.gathering import undo_unfinished_round
from tools.runs.carrying import WRITTEN_ANEW
from ui.progress import site
from ui.server.questions import Questions
from ui.server.shapes import Progress, ProgressType
from utils.text import counted, one_line, shorten


def step(type: ProgressType, kind: str, message: str, **details: Any) -> Progress:
    """A message. `kind` tells apart what shares a type."""
    return Progress(type=type, message=one_line(message), details={"kind": kind, **details})


def ending(status: Status, reason: str) -> Progress:
    """The last message of a run. Advice on mending keeps its lines."""
    last = step("error" if status == "failed" else "phase_completed", "end", "", status=status)
    return last.model_copy(update={"message": reason})


class Narrator:
    """Keeps track of the phase, so that each one that starts is also completed."""

    def __init__(self) -> None:
        self.phase: events.StageStarted | None = None
        self._obstacles = 0
        self._found: set[str] = set()
        self._questions = Questions()
        self._retold: list[tuple[str, object]] = []

    def resume(self, log: ResearchLog) -> Iterator[Progress]:
        """What a run goes on from.

        The engine goes through a round that was cut off again, from what it has kept of it. That is
        told now and not then, so that no count falls back.
        """
        left = log.model_copy(deep=True)
        undo_unfinished_round(left)
        failures = [f for f in left.failures if f.stage not in WRITTEN_ANEW]
        kept = (log if log.sources else left).model_copy(update={"failures": failures})
        told = [message for message in retell(kept, self) if message.details["kind"] != "run"]
        self._retold = list(filter(None, map(_identity, told)))
        for message in retell(left, Narrator()):  # Finished rounds do not come again.
            self._is_retold(message)
        yield from told
        if log.rounds and not log.revision:
            wishes = "".join(f" Still heeded: “{shorten(d.text, 200)}”." for d in log.directions)
            text = f"Resumed. What was searched and read is kept, and not fetched again.{wishes}"
            yield step("phase_completed", "note", text)

    def _is_retold(self, message: Progress) -> bool:
        if is_retold := (identity := _identity(message)) in self._retold:
            self._retold = [each for each in self._retold if each != identity]
        return is_retold

    def tell(self, event: events.Event) -> Iterator[Progress]:
        """The messages for an event. Many have none."""
        yield from (m for m in self._words_for(event) if not self._is_retold(m))
        if states := self._questions.changed_by(event):
            text = f"{sum(s['state'] == 'covered' for s in states)} of {len(states)} covered"
            yield step("phase_completed", "questions", f"Sub-questions: {text}", questions=states)

    def _words_for(self, event: events.Event) -> Iterator[Progress]:
        match event:
            case events.RunStarted(id, topic, rounds, revision):
                aim = f"Following up: {revision.request}" if revision else f"Researching: {topic}"
                yield step(
                    "phase_started",
                    "run",
                    shorten(aim, 240),
                    most_rounds=rounds,
                    id=id,
                    topic=topic,
                )
            case events.StageStarted(stage, detail):
                yield from self.complete_phase()
                self.phase = event
                yield step("phase_started", "phase", detail, phase=stage)
            case events.RoundPlanned(number, plan, queries):
                text = f"Round {number}: {shorten(plan, 300)}"
                yield step("phase_completed", "round", text, round=number, queries=queries)
            case events.QuerySearched(query, hits):
                text = f"Searched for “{shorten(query, 200)}”: {counted(hits, 'hit')}"
                yield step("source_queried", "search", text, query=query, hits=hits)
            case events.SourceRead(url, title, remembered):
                verb = "Recalled" if remembered else "Read"
                text = f"{verb} {shorten(title or url, 100)} ({site(url)})"
                yield step("source_queried", "read", text, url=url, title=title, site=site(url))
            case events.FindingMade(query, text, source) if text not in self._found:
                self._found.add(text)
                found = f"“{shorten(text, 300)}” ({shorten(source, 80)})"
                yield step("phase_completed", "finding", found, query=query)
            case events.StepFailed(failure):
                self._obstacles += 1
                name = file_name(failure.target) if is_file_url(failure.target) else failure.target
                text = f"{shorten(name, 100)}: {shorten(failure.reason, 400)}"
                details = {**failure.model_dump(), "name": name}
                yield step("obstacle_encountered", "failure", text, **details)
            case events.Notice(text, "warning"):
                yield step("obstacle_encountered", "warning", text, text=text)
            case events.Notice(text):
                yield step("phase_completed", "note", text)
            case events.Recalled(recall):
                for run in recall.runs:
                    text = f"Recalled earlier research on “{shorten(run.topic, 120)}”"
                    yield step("phase_completed", "note", text, id=run.id)
                yield from (step("phase_completed", "note", text) for text in recall.changes)
            case events.RoundEvaluated():
                yield _evaluation(event)
            case events.SectionChecked(heading, kept, removed):
                counts = f"{counted(kept, 'sentence')} kept, {removed} removed"
                text = f"Checked “{shorten(heading, 80)}”: {counts}"
                yield step("phase_completed", "section", text, kept=kept, removed=removed)
            case events.SectionGrown(heading, state, text):
                details = {"heading": heading, "state": state, "text": text}
                yield step("phase_completed", "text", f"{heading or 'Answer'}: {state}", **details)
            case events.RowsSet(rows):
                listed = [{"name": name, "cells": cells} for name, cells in rows]
                yield step("phase_completed", "rows", counted(len(rows), "row"), rows=listed)
            case events.CellFilled(row, column, text, done, total):
                details = {"row": row, "column": column, "text": shorten(text, 300)}
                yield step("phase_completed", "cell", f"Cell {done} of {total}", **details)

    def complete_phase(self) -> Iterator[Progress]:
        """The phase in hand has come to its end, whatever stood in its way."""
        obstacles, self._obstacles = self._obstacles, 0
        phase, self.phase = self.phase, None
        if obstacles:
            text = f"Went on in spite of {counted(obstacles, 'problem')}"
            yield step("obstacle_resolved", "recovery", text, problems=obstacles)
        if phase:
            yield step("phase_completed", "phase", phase.detail, phase=phase.stage)


def _identity(message: Progress) -> tuple[str, object] | None:
    kind = message.details["kind"]
    field = {"round": "queries", "search": "query", "read": "url"}.get(kind)
    return (kind, message.details[field]) if field else None


def retell(log: ResearchLog, narrator: Narrator, advice: Iterable[str] = ()) -> Iterator[Progress]:
    """What the log keeps of a run's course, without its ending. All bear the time of its start."""
    for event in (*_events_in(log), *map(events.Notice, advice)):
        for message in narrator.tell(event):
            yield message.model_copy(update={"timestamp": log.timestamp})


def _events_in(log: ResearchLog) -> Iterator[events.Event]:
    yield events.RunStarted(log.id, log.topic, len(log.rounds), log.revision)
    target, read = (
        log.settings.get("quality_threshold"),
        [s for s in log.sources if not s.is_snippet],
    )
    yield from (events.SourceRead(s.url, s.title, s.round == 0) for s in read if not s.round)
    for number, each in enumerate(log.rounds, 1):
        yield events.RoundPlanned(number, each.plan, tuple(each.queries))
        for query in each.queries:
            if asked := [search for search in log.searches if search.query == query]:
                yield events.QuerySearched(asked[0].sent or query, sum(s.hits for s in asked))
        yield from (events.SourceRead(s.url, s.title) for s in read if s.round == number)
        if each.reasoning and isinstance(target, int | float):
            score, gaps = each.quality_score, tuple(each.gaps)
            yield events.RoundEvaluated(
                number, score, target, each.new_sources, gaps, each.saturation
            )
    if log.brief and not log.table:
        # What the rounds served and the Brief has no more was dropped on the way.
        served = {query.serves: query.text for each in log.rounds for query in each.questions}
        had = (SubQuestion(text=text, queries=(query,)) for text, query in served.items() if text)
        yield events.QuestionsSet(log.brief.adding(*had).sub_questions)
        yield events.QuestionsSet(log.brief.sub_questions)
    yield from map(events.StepFailed, log.failures)
    yield events.RunEnded(log.status, log.stop_reason, None)


def _evaluation(event: events.RoundEvaluated) -> Progress:
    text = (
        f"Round {event.round} brought {counted(event.new_sources, 'new source')}. "
        f"The evidence scores {event.score:.2f}, and the aim is {event.threshold:.2f}."
    )
    if event.saturation and event.round > 1:
        text += f" New were {event.saturation.in_words}."
    if event.gaps:
        text += f" Still open: {shorten('; '.join(event.gaps), 240)}"
    return step(
        "saturation_update",
        "score",
        text,
        round=event.round,
        score=event.score,
        threshold=event.threshold,
        new_sources=event.new_sources,
        gaps=event.gaps,
        saturation=event.saturation.model_dump() if event.saturation else None,
    )
