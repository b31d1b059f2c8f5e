"""The engine's events as the messages of a run's socket, in plain words."""

from collections.abc import Iterator
from typing import Any

from tools.records import events
from tools.records.log import ResearchLog, Status
from ui.progress import site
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

    def tell(self, event: events.Event) -> Iterator[Progress]:
        """The messages for an event. Many have none."""
        match event:
            case events.RunStarted(id, topic, rounds, revision):
                aim = f"Following up: {revision.request}" if revision else f"Researching: {topic}"
                yield step("phase_started", "run", shorten(aim, 240), most_rounds=rounds, id=id)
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
                yield step("source_queried", "read", text, url=url, title=title)
            case events.FindingMade(query, text, source) if text not in self._found:
                self._found.add(text)
                found = f"“{shorten(text, 300)}” ({shorten(source, 80)})"
                yield step("phase_completed", "finding", found, query=query)
            case events.StepFailed(failure):
                self._obstacles += 1
                text = f"{shorten(failure.target, 100)}: {shorten(failure.reason, 400)}"
                yield step("obstacle_encountered", "failure", text, **failure.model_dump())
            case events.Notice(text, "warning"):
                yield step("obstacle_encountered", "warning", text)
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

    def complete_phase(self) -> Iterator[Progress]:
        """The phase in hand has come to its end, whatever stood in its way."""
        obstacles, self._obstacles = self._obstacles, 0
        phase, self.phase = self.phase, None
        if obstacles:
            text = f"Went on in spite of {counted(obstacles, 'problem')}"
            yield step("obstacle_resolved", "recovery", text, problems=obstacles)
        if phase:
            yield step("phase_completed", "phase", phase.detail, phase=phase.stage)


def retell(log: ResearchLog) -> Iterator[Progress]:
    """What the log keeps of a run's course, without its ending. All bear the time of its start."""
    narrator = Narrator()
    for event in _events_in(log):
        for message in narrator.tell(event):
            yield message.model_copy(update={"timestamp": log.timestamp})


def _events_in(log: ResearchLog) -> Iterator[events.Event]:
    yield events.RunStarted(log.id, log.topic, len(log.rounds), log.revision)
    target = log.settings.get("quality_threshold")
    for number, each in enumerate(log.rounds, 1):
        yield events.RoundPlanned(number, each.plan, tuple(each.queries))
        yield from (events.SourceRead(s.url, s.title) for s in log.sources if s.round == number)
        if each.reasoning and isinstance(target, int | float):
            score, gaps = each.quality_score, tuple(each.gaps)
            yield events.RoundEvaluated(
                number, score, target, each.new_sources, gaps, each.saturation
            )
    yield from (events.SourceRead(s.url, s.title, s.round == 0) for s in log.sources if not s.round)
    yield from map(events.StepFailed, log.failures)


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
