"""What the engine tells the outside. Views, servers and tests all read this one stream.

Text in an event may come from a page or the model. A view must treat it as text; only fields
named `markdown`, and the model's own reply, are meant to be rendered.
"""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from tools.records.brief import SubQuestion
from tools.records.log import Failure, Recall, Revision, Saturation, Stage, Status


@dataclass(frozen=True)
class Event:
    """Anything that happened. The stream numbers events from 1."""

    number: int = field(default=0, kw_only=True, compare=False)


@dataclass(frozen=True)
class Notice(Event):
    """Something the user should know that is no result."""

    text: str
    level: Literal["info", "warning"] = "warning"


@dataclass(frozen=True)
class TextDelta(Event):
    """The next piece of the model's reply, in Markdown."""

    text: str


@dataclass(frozen=True)
class ThinkingDelta(Event):
    """The next piece of the model's thinking."""

    text: str


@dataclass(frozen=True)
class ToolStarted(Event):
    """A tool was called, with these checked arguments."""

    name: str
    arguments: Mapping[str, object]


@dataclass(frozen=True)
class AnswerReady(Event):
    """A finished result, such as a report or a checked short answer, to be shown as written."""

    markdown: str


@dataclass(frozen=True)
class RunStarted(Event):
    """A research run began, or went on. `rounds` is the most it may take."""

    id: str
    topic: str
    rounds: int
    revision: Revision | None = None


@dataclass(frozen=True)
class StageStarted(Event):
    """The work moved on. `detail` says to what, in plain words."""

    stage: Stage
    detail: str


@dataclass(frozen=True)
class Recalled(Event):
    """Memory held something on the topic."""

    recall: Recall


@dataclass(frozen=True)
class QuestionsSet(Event):
    """The sub-questions as they now stand. The first is the question as a whole."""

    sub_questions: tuple[SubQuestion, ...]


@dataclass(frozen=True)
class SubjectWanted(Event):
    """The user is next asked what their `own` work is about. Their files suggest `offer`."""

    own: str
    offer: str


@dataclass(frozen=True)
class PlanProposed(Event):
    """The first round's queries and the sources to be asked. The user's verdict is asked next."""

    queries: tuple[str, ...]
    sources: tuple[str, ...]
    sub_questions: tuple[SubQuestion, ...] = ()


@dataclass(frozen=True)
class RoundPlanned(Event):
    """A round's queries are decided. `round` counts from 1."""

    round: int
    plan: str
    queries: tuple[str, ...]


@dataclass(frozen=True)
class QuerySearched(Event):
    """A search came back."""

    query: str
    hits: int


@dataclass(frozen=True)
class SourceRead(Event):
    """A source was read. One that is `remembered` came from memory, not from its site."""

    url: str
    title: str
    remembered: bool = False


@dataclass(frozen=True)
class FilesProgress(Event):
    """`done` of the user's `total` files are dealt with. `name` is the latest, if any."""

    done: int
    total: int
    name: str


@dataclass(frozen=True)
class Recognising(Event):
    """OCR begins `page` of the `pages` that need it in the user's file `name`."""

    name: str
    page: int
    pages: int


@dataclass(frozen=True)
class StepFailed(Event):
    """A step failed or fell back, and the work goes on."""

    failure: Failure


@dataclass(frozen=True)
class FindingMade(Event):
    """The best sentence for a query so far, in the words of the source named."""

    query: str
    text: str
    source: str


@dataclass(frozen=True)
class RoundEvaluated(Event):
    """A round was scored, from 0 to 1."""

    round: int
    score: float
    threshold: float
    new_sources: int
    gaps: tuple[str, ...]
    saturation: Saturation | None = None


@dataclass(frozen=True)
class SectionGrown(Event):
    """A section's sentences so far. A `draft` is the model's, and may be wrong in every word."""

    heading: str
    state: Literal["planned", "draft", "checked", "quoted", "empty"]
    text: str = ""


@dataclass(frozen=True)
class SectionChecked(Event):
    """A section was written and checked. `text` has its sentences, which are not numbered yet."""

    heading: str
    kept: int
    removed: int
    text: str = ""


@dataclass(frozen=True)
class RowsSet(Event):
    """The rows that a table has to fill, each with the number of its open cells."""

    rows: tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class CellFilled(Event):
    """Cell number `done` of the `total` that a table has to fill reads `text`, without marks."""

    row: str
    column: str
    text: str
    done: int
    total: int


@dataclass(frozen=True)
class RunEnded(Event):
    """A run ended. `log_path` is None if its log could not be written."""

    status: Status
    reason: str
    log_path: Path | None
    can_resume: bool = False


@dataclass(frozen=True)
class Exported(Event):
    """The run `id` was written to a file."""

    id: str
    format: str
    path: Path
    style: str | None = None
    clean: bool = False


class EventStream:
    """Numbers events and hands them to listeners, one at a time, from any thread."""

    def __init__(self) -> None:
        self._listeners: list[Callable[[Event], None]] = []
        self._count = 0
        self._lock = threading.RLock()

    def emit(self, event: Event) -> None:
        """Pass an event to every listener."""
        with self._lock:
            self._count += 1
            numbered = replace(event, number=self._count)
            for listener in list(self._listeners):
                listener(numbered)

    @contextmanager
    def listening(self, listener: Callable[[Event], None]) -> Iterator[None]:
        """Call `listener` with each event during the block."""
        with self._lock:
            self._listeners.append(listener)
        try:
            yield
        finally:
            with self._lock:
                self._listeners.remove(listener)
