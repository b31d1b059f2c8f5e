"""The bodies and socket messages of the API. Their docstrings appear in the OpenAPI docs."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from tools.definitions import LONGEST_TOPIC, ResearchArgs
from tools.records.claim import Verdict
from tools.records.log import Status
from tools.research.plan.approval import MOST_QUERIES

ProgressType = Literal[
    "phase_started",
    "phase_completed",
    "source_queried",
    "obstacle_encountered",
    "obstacle_resolved",
    "saturation_update",
    "user_input_needed",
    "error",
]
RunState = Status | Literal["queued", "waiting"]
Words = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_TOPIC)
]


def now() -> str:
    """The time, in ISO 8601."""
    return datetime.now().astimezone().isoformat(timespec="milliseconds")


class Body(BaseModel):
    """A request. A misspelt field is an error, not a silent default."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class ResumeRequest(Body):
    """How to carry a run on."""

    ask_questions: bool = Field(default=False, description="Ask what an unclear topic means")


class StartRequest(ResearchArgs):
    """A topic and the options of `footnote research`. What is left out follows the settings."""

    model_config = ConfigDict(extra="forbid")

    ask_questions: bool = Field(default=False, description="Ask what an unclear topic means")

    @model_validator(mode="before")
    @classmethod
    def _has_a_topic(cls, values: object) -> object:
        # The tool takes any value as text, since a model may send a number. Null would be "None".
        if not (isinstance(values, dict) and isinstance(values.get("topic"), str)):
            raise ValueError("should be an object with a topic in words")
        return values


class Started(BaseModel):
    """The id of a run, which is also that of its log."""

    id: str


class Approval(Body):
    """Empty, it accepts the plan. `answer` answers a question, or says what to change."""

    approved: bool = Field(default=True, description="false stops the run")
    queries: list[Words] | None = Field(default=None, min_length=1, max_length=MOST_QUERIES)
    reworded: dict[Words, Words] = Field(
        default={}, description="For any of `queries`, the one whose sub-question it takes over"
    )
    answer: Words | None = None
    final: bool = Field(default=False, description="Search without showing the changed plan")


class DirectionRequest(Body):
    """What a run should cover or leave out, in words."""

    direction: Words


class Planned(BaseModel):
    """A sub-question of a plan, and those of the plan's queries that serve it."""

    text: str
    queries: list[str]


class Question(BaseModel):
    """What a run is waiting for. A plan has `queries`, and the `sources` that will be asked.

    With `own`, it asks what that work of the user's is about: "y" takes the `offer`, and "n"
    keeps the run to their files.
    """

    text: str
    queries: list[str] = []
    sources: list[str] = []
    sub_questions: list[Planned] = []
    own: str = ""
    offer: str = ""


class RunStatus(BaseModel):
    """Where a run stands. `position` counts from 1 in the queue."""

    id: str
    status: RunState
    topic: str
    timestamp: str
    message: str
    position: int | None
    question: Question | None
    rounds: int
    sources: int
    has_report: bool
    resumable: bool
    follows: str | None = Field(description="The run that this one follows up")


class Progress(BaseModel):
    """A step of a run. `details` always has `number` and `kind`."""

    type: ProgressType
    message: str
    details: dict[str, Any]
    timestamp: str = Field(default_factory=now)


class Piece(BaseModel):
    """A stretch of a quote. It `matches` if the sentence has its words."""

    text: str
    matches: bool


class Passage(BaseModel):
    """A quote. `link` leads to its place in the source."""

    source: int
    title: str
    url: str
    place: str
    link: str | None
    quote: list[Piece]


class Evidence(BaseModel):
    """A sentence and what stands behind it."""

    text: str
    verdict: Verdict
    quoted: bool
    passages: list[Passage]


class Report(BaseModel):
    """In `html`, each sentence has its index in `claims` as `data-claim`."""

    id: str
    markdown: str
    html: str
    claims: list[Evidence]


class Health(BaseModel):
    """`model` is null while none can be used. `queued` jobs wait behind the one in hand."""

    status: Literal["ok"] = "ok"
    model: str | None
    busy: bool
    queued: int
