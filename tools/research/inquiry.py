"""The working state of one piece of research, which every step reads and adds to."""

import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from tools.evidence.checker.check import Checker
from tools.evidence.library import Library
from tools.evidence.rank import RELEVANT, Ranked, Ranker
from tools.memory.experience import Usefulness
from tools.models.chat import ChatModel
from tools.parts import Parts
from tools.records.log import QuestionKind, Stage
from tools.records.source import Origin, Passage
from tools.research.journal import Journal
from tools.research.topic import Topic
from tools.search.profiles import GENERAL
from tools.search.query import Scope
from utils.control import Control
from utils.errors import ModelError, ModelUnreachable
from utils.words import coverage

T = TypeVar("T")

_MOST_OUTAGES = 2


@dataclass
class Question:
    """One query, and the best passages for it."""

    text: str
    kind: QuestionKind
    parent: str | None = None
    ranked: list[Ranked] = field(default_factory=list)

    @property
    def is_core(self) -> bool:
        """Whether the user asked this."""
        return self.kind in ("topic", "part")

    @property
    def evidence(self) -> list[Ranked]:
        """The passages that are relevant enough to count."""
        return [ranked for ranked in self.ranked if ranked.score >= RELEVANT]


class Inquiry:
    """A topic, the questions asked about it, and what has been read."""

    def __init__(self, parts: Parts, topic: Topic, journal: Journal, control: Control) -> None:
        self.parts = parts
        self.topic = topic
        self.journal = journal
        self.control = control
        self.profile = parts.profiles[GENERAL]
        self.scope = Scope()
        self.language = topic.language  # Of the report.
        self.writer = parts.writer or parts.model
        self.library = Library()
        self.ranker = Ranker(parts.small)
        self.checker = Checker(parts.small)
        self.questions: list[Question] = []
        self.searches_answered = 0
        self._outages: Counter[str] = Counter()

    @property
    def model(self) -> ChatModel | None:
        """The model that writes, unless it has been lost."""
        return self.model_for("write")

    @property
    def usefulness(self) -> Usefulness:
        """How often each provider and site has ended up cited in this run's field."""
        return self.parts.memory.experience.usefulness(self.profile.name)

    def model_for(self, stage: Stage, origin: Origin = "public") -> ChatModel | None:
        """The model for a job, or another where that one is lost or may not see the text."""
        parts = self.parts
        first = self.writer if stage == "write" else parts.planner or parts.model
        models = (model for model in (first, *parts.models) if model)
        usable = [model for model in models if self._outages[model.name] < _MOST_OUTAGES]
        # If none may see it, the first is given the job, so that the gate's refusal is on record.
        return next((m for m in usable if m.may_see(origin)), usable[0] if usable else None)

    def ask_model(
        self,
        stage: Stage,
        target: str,
        instead: str,
        job: Callable[[ChatModel], T],
        origin: Origin = "public",
    ) -> T | None:
        """Give a model a job. None means that the caller's fallback has to do it."""
        model = self.model_for(stage, origin)
        if model is None:
            return None
        try:
            result = job(model)
        except ModelError as error:
            # One outage may be a restart. After two in a row, waiting for more only costs time.
            if isinstance(error, ModelUnreachable):
                self._outages[model.name] += 1
                self.journal.log.lost_model |= stage == "write"
            if self._outages[model.name] >= _MOST_OUTAGES:
                self.journal.log.lost_model |= model is self.writer
                instead = "The run went on without the model"
            self.journal.fail(stage, target, f"{error} {instead}.")
            return None
        self._outages[model.name] = 0
        return result

    def avoids(self, text: str) -> bool:
        """Whether a text is about something that the user asked to leave out."""
        wishes = (direction.avoid for direction in self.journal.log.directions)
        return any(wish and coverage(wish, text) == 1 for wish in wishes)

    def may_ask_about(self, passage: Passage) -> bool:
        """Whether a passage's words may go into a query. Local text may if no service hears it."""
        return passage.origin == "public" or not self.parts.use_web

    def wait_for_embedder(self) -> None:
        """Return once the embedder has loaded or failed to. A cancel does not wait for that."""
        loading = threading.Thread(target=self.parts.small.embed, args=([],), daemon=True)
        loading.start()
        while loading.is_alive():
            loading.join(0.05)
            self.control.check()

    def note_missing_models(self) -> None:
        """Put on record which small models could not be loaded."""
        for role, problem in self.parts.small.problems().items():
            self.journal.fail("check" if role == "entailment" else "rank", role, problem)

    def why_nothing_was_reached(self) -> str | None:
        """A sentence if the library is empty because of failures, not for lack of results."""
        failures = self.journal.log.failures
        stage = "read" if self.searches_answered else "search"
        reasons = dict.fromkeys(f.reason.rstrip(".") for f in failures if f.stage == stage)
        if self.library.entries or not reasons:
            return None
        what = (
            "none of the pages found could be read" if self.searches_answered else "no search ran"
        )
        return f"Nothing could be reached: {what} ({'; '.join(list(reasons)[:3])})."
