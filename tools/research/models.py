"""Give the chat models their jobs. A job that fails is put on record, and never ends the run."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from pydantic import BaseModel

from tools.models.caller import Listener
from tools.models.chat import ChatModel
from tools.models.messages import Message, Reply
from tools.records.events import Notice
from tools.records.log import Stage
from tools.records.source import Origin
from tools.research.journal import Recorder
from utils.control import Control
from utils.errors import ModelError, ModelUnreachable

T = TypeVar("T")
Shape = TypeVar("Shape", bound=BaseModel)

_MOST_OUTAGES = 2  # One may be a restart. After two in a row, waiting for more only costs time.
_FULL_SPEED = 20  # tokens a second
_LEAST_PACE = 0.4
_REPORT_READS, _REPORT_WRITES = 47_600, 5_800  # The tokens of a long report on full pages.


def report_seconds(reads: float | None, writes: float) -> float:
    """Roughly how long a report keeps a model busy, given its tokens a second."""
    return _pace(writes) * (_REPORT_WRITES / writes + (_REPORT_READS / reads if reads else 0))


def _pace(speed: float) -> float:
    return round(min(max(speed / _FULL_SPEED, _LEAST_PACE), 1.0), 1)


@dataclass(frozen=True)
class Job:
    """`prompt` builds the messages for so many tokens of room. `cap` bounds the reply.

    `instead` tells the user what happens if the job fails.
    """

    stage: Stage
    target: str
    instead: str
    prompt: Callable[[int], Sequence[Message]]
    cap: int
    origin: Origin = "public"


class Models:
    """The models of one run. Those under 3B parameters get no job: they invent as they join."""

    def __init__(
        self,
        planners: Sequence[ChatModel | None],
        writers: Sequence[ChatModel | None],
        recorder: Recorder,
        control: Control,
    ) -> None:
        """Each list is in the order of preference."""
        self.lost_writer = False
        self._planners = [model for model in planners if model and not model.is_small]
        self._writers = [model for model in writers if model and not model.is_small]
        self._recorder = recorder
        self._control = control
        self._outages: Counter[str] = Counter()

    def for_job(self, stage: Stage, origin: Origin = "public") -> ChatModel | None:
        """The first model for a stage that is not lost, and may see text of this origin."""
        models = self._planners if stage in ("plan", "evaluate") else self._writers
        usable = [model for model in models if self._outages[model.name] < _MOST_OUTAGES]
        # If none may see it, the first is given the job, so that the gate's refusal is on record.
        return next((m for m in usable if m.may_see(origin)), usable[0] if usable else None)

    def may_see_files(self, stage: Stage) -> bool:
        """Whether the user's own files may be shown to a model at this stage."""
        model = self.for_job(stage, "local")
        return model is None or model.may_see("local")

    def pace(self, stage: Stage) -> float:
        """The share of the full budget that the model's measured speed allows."""
        model = self.for_job(stage)
        return _pace(model.speed if model and model.speed else _FULL_SPEED)

    def fill(self, job: Job, shape: type[Shape]) -> Shape | None:
        """A reply of this shape. None means that the fallback has to do the job."""

        def ask(model: ChatModel, messages: Sequence[Message], cap: int) -> Shape:
            return model.structured(messages, shape, self._control, max_tokens=cap)

        return self._do(job, shape, ask)

    def write(self, job: Job, listener: Listener | None = None) -> Reply | None:
        """A text, which `listener` hears as it comes. None leaves the job to the fallback."""

        def ask(model: ChatModel, messages: Sequence[Message], cap: int) -> Reply:
            return model.write(messages, self._control, max_tokens=cap, listener=listener)

        return self._do(job, Reply, ask)

    def fault(self, job: Job, what: str) -> None:
        """Put on record what is wrong with a reply that has the right shape."""
        self._recorder.fail(job.stage, job.target, what)

    def _do(
        self, job: Job, kind: type[T], ask: Callable[[ChatModel, Sequence[Message], int], T]
    ) -> T | None:
        model, workbook = self.for_job(job.stage, job.origin), self._recorder.workbook
        if model is None:
            return None
        try:
            if news := model.settle(self._control):
                self._recorder.emit(Notice(news))
            cap = min(job.cap, model.window // 3)
            messages = job.prompt(model.room(cap))
            # The model is the slowest part, so a resumed run takes what it said before.
            key = "\n".join([model.name, *(message.content for message in messages)])
            if (result := workbook.get(kind, key)) is None:
                workbook.put(key, result := ask(model, messages, cap))
        except ModelError as error:
            self._note(job, model, error)
            return None
        self._outages[model.name] = 0
        return result

    def _note(self, job: Job, model: ChatModel, error: ModelError) -> None:
        instead = job.instead
        if isinstance(error, ModelUnreachable):
            self._outages[model.name] += 1
            self.lost_writer |= job.stage == "write"
        if self._outages[model.name] >= _MOST_OUTAGES:
            self.lost_writer |= model in self._writers[:1]
            instead = "The run went on without the model"
        self._recorder.fail(job.stage, job.target, f"{error} {instead}.")
