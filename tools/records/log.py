"""The log of a research run. docs/log-format.md describes it for programs."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from tools.records.brief import Brief, Outline, QuestionKind
from tools.records.claim import Claim, Conflict, KeyFinding
from tools.records.report import Report
from tools.records.source import Origin, Source
from tools.records.weighing import Weighing

LOG_FORMAT = 1
ENDED_ON_REQUEST = "The user asked for the report"  # How `search_ended` then begins.

Status = Literal["running", "complete", "stopped", "no_evidence", "failed"]
# How the web's engines served a query. A crippled answer came from few of them, or was off topic.
WebState = Literal["unasked", "answered", "crippled", "lost"]
Stage = Literal["recall", "plan", "search", "read", "rank", "evaluate", "write", "check", "save"]
Action = Literal[
    "rewrite", "translate", "change", "expand", "add", "remove", "move", "rename", "drop", "read"
]


class Failure(BaseModel):
    """Something that went wrong, or a fallback that was taken."""

    stage: Stage
    target: str
    reason: str


class Finding(BaseModel):
    """What one query brought. `depth` is its round, from 0; `parent` is the query it follows."""

    query: str
    depth: int
    content: str
    parent: str | None = None
    sources: list[int] = []


class Asked(BaseModel):
    """A query, where it came from, the query that it follows, and the sub-question it serves."""

    text: str
    kind: QuestionKind
    parent: str | None = None
    serves: str = ""


class Saturation(BaseModel):
    """Of the sources, facts and names in a round's evidence, the shares that were new."""

    sources: float
    facts: float
    names: float

    @property
    def in_words(self) -> str:
        """The three shares, for a reader."""
        return (
            f"{self.sources:.0%} of sources, {self.facts:.0%} of facts, {self.names:.0%} of names"
        )


class Round(BaseModel):
    """One pass of plan, search, read and evaluate. It is finished once it has its `reasoning`."""

    plan: str
    queries: list[str]
    questions: list[Asked] = []
    web: list[WebState] = []  # For each of the queries.
    new_sources: int = 0
    new_relevant_sources: int = 0
    saturation: Saturation | None = None
    quality_score: float = 0.0
    reasoning: str = ""
    gaps: list[str] = []
    scores: dict[str, float] = {}


class Spending(BaseModel):
    """Time and model tokens."""

    model_calls: int = 0
    prompt_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0


class Usage(Spending):
    """What a run cost, in all and by stage."""

    stages: dict[str, Spending] = {}


class Counts(BaseModel):
    """What became of the sentences that were written."""

    supported: int = 0
    inference: int = 0
    unconfirmed: int = 0
    removed: int = 0


class Removal(BaseModel):
    """A sentence of the model's that the report does not show."""

    text: str
    reason: str


class Search(BaseModel):
    """One query as one service answered it. It has `sent` if private details were taken out."""

    query: str
    service: str
    hits: int
    sent: str | None = None


class CitationEdge(BaseModel):
    """One paper that was read cites another. Both go by their `url`."""

    citing: str
    cited: str


class PaperRow(BaseModel):
    """A cited paper's design, sample and result, in its own words."""

    source: int
    design: str | None = None
    sample: str | None = None
    result: str | None = None


class PastRun(BaseModel):
    """An earlier run on a similar topic."""

    id: str
    topic: str


class Recall(BaseModel):
    """What memory gave a run. Sources go by their `url`, and `changes` are sentences.

    `sources` were in hand before the search, `stale` ones were checked with their sites for that,
    and `reused` ones were found by a search and had not changed.
    """

    runs: list[PastRun] = []
    sources: list[str] = []
    stale: list[str] = []
    reused: list[str] = []
    changes: list[str] = []


class Clarification(BaseModel):
    """A question for the user, and why. Without an `answer`, nobody was there to give one."""

    question: str
    reason: str
    answer: str | None = None


class Direction(BaseModel):
    """The user's wish in words, after so many rounds, and what it asks to cover and to avoid.

    One that is `waiting` has been accepted, and not yet read.
    """

    text: str
    after_round: int
    cover: str = ""
    avoid: str = ""
    waiting: bool = False


class Edit(BaseModel):
    """One thing that a request `asks` for, in the user's words. Sections go by their place.

    `subject` is what to add, a new title or heading, or the address of a source. A `sentence` to
    remove goes by its place among the earlier version's claims.
    """

    action: Action
    asks: str = ""
    section: int | None = None
    sentence: int | None = None
    before: int | None = None
    subject: str = ""
    words: int = 0


class Revision(BaseModel):
    """What makes a version of the run `of`. `subject` is what to add, or the heading to expand.

    An undo `restores` an earlier version. What was `given_up` is not to be resumed.
    """

    of: str
    request: str
    kind: Literal["rewrite", "add", "expand", "edit", "undo", "update"]
    subject: str = ""
    edits: list[Edit] = []
    restores: str | None = None
    given_up: bool = False


class Change(BaseModel):
    """What an update found: the sentence as it `was` in the report, and what is said `now`."""

    kind: Literal["new", "changed", "retracted", "gone"]
    source: int
    url: str
    was: str = ""
    now: str = ""


class Privacy(BaseModel):
    """The privacy mode of a run with a hosted model, and the one that its question suggests."""

    mode: str
    hosted_models: list[str]
    recommended: str
    reason: str


class Row(BaseModel):
    """A row of an evidence table. One that is a single document has that source's `url`."""

    name: str
    url: str = ""


class Grid(BaseModel):
    """What an evidence table asks. Its cells stand in the report's tree."""

    about: str = ""
    rows: list[Row] = []
    columns: list[str] = []
    is_chosen: bool = False  # The user named its first rows, so it takes no file by itself.


class ResearchLog(BaseModel):
    """Everything about one run."""

    format_version: int = LOG_FORMAT
    id: str
    topic: str
    timestamp: str
    status: Status = "running"
    settings: dict[str, Any] = {}
    reading: str = ""
    brief: Brief | None = None
    table: Grid | None = None
    weighing: Weighing | None = None
    outline: Outline | None = None
    clarifications: list[Clarification] = []
    directions: list[Direction] = []
    recalled: Recall | None = None
    privacy: Privacy | None = None
    revision: Revision | None = None
    number: int = 0  # Its least number as a version. Set when an earlier one is deleted.
    changes: list[Change] = []
    dropped: list[int] = []  # Sources that the user took out. They keep their numbers.
    edited: bool = False  # The user has shaped its text, which is then never written anew.
    struck: list[str] = []  # Hashes of the sentences, quotes and sections that the user took out.
    lost_model: bool = False
    report: str = ""
    tree: Report | None = None
    findings: list[Finding] = []
    rounds: list[Round] = []
    sources: list[Source] = []
    claims: list[Claim] = []
    key_findings: list[KeyFinding] = []
    conflicts: list[Conflict] = []
    papers: list[PaperRow] = []
    citation_edges: list[CitationEdge] = []
    searches: list[Search] = []
    listed: list[str] = []  # The public addresses that its searches gave, read or not.
    removed: list[Removal] = []
    counts: Counts = Field(default_factory=Counts)
    search_ended: str = ""
    stop_reason: str = ""
    failures: list[Failure] = []
    usage: Usage = Field(default_factory=Usage)

    @property
    def is_unfinished(self) -> bool:
        """Whether there is anything left for `resume` to do."""
        if self.revision and self.revision.given_up:
            return False
        return self.status in ("running", "stopped", "failed") or self.lost_model

    @property
    def waiting_directions(self) -> list[Direction]:
        """The directions that the run has still to take up."""
        return [direction for direction in self.directions if direction.waiting]

    def add_direction(self, text: str) -> None:
        """Enter a direction as waiting, unless it is so already."""
        if all(direction.text != text for direction in self.waiting_directions):
            self.directions.append(Direction(text=text, after_round=len(self.rounds), waiting=True))

    @property
    def queries(self) -> list[str]:
        """All that the rounds have asked, in order."""
        return [query for record in self.rounds for query in record.queries]

    @property
    def web(self) -> list[WebState]:
        """How the web served each of the queries."""
        return [state for record in self.rounds for state in record.web]

    @property
    def origin(self) -> Origin:
        """The origin of any text that derives from this run."""
        return "local" if any(source.origin == "local" for source in self.sources) else "public"
