"""The log of a research run. docs/log-format.md describes it for programs."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from tools.records.claim import Claim, Conflict, KeyFinding
from tools.records.source import Source

LOG_FORMAT = 1

Status = Literal["running", "complete", "stopped", "no_evidence", "failed"]
Stage = Literal["plan", "search", "read", "rank", "evaluate", "write", "check", "save"]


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


class Round(BaseModel):
    """One pass of plan, search, read and evaluate."""

    plan: str
    queries: list[str]
    new_sources: int = 0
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
    """One query as one service answered it."""

    query: str
    service: str
    hits: int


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


class ResearchLog(BaseModel):
    """Everything about one run."""

    format_version: int = LOG_FORMAT
    id: str
    topic: str
    timestamp: str
    status: Status = "running"
    settings: dict[str, Any] = {}
    report: str = ""
    findings: list[Finding] = []
    rounds: list[Round] = []
    sources: list[Source] = []
    claims: list[Claim] = []
    key_findings: list[KeyFinding] = []
    conflicts: list[Conflict] = []
    papers: list[PaperRow] = []
    citation_edges: list[CitationEdge] = []
    searches: list[Search] = []
    removed: list[Removal] = []
    counts: Counts = Field(default_factory=Counts)
    stop_reason: str = ""
    failures: list[Failure] = []
    usage: Usage = Field(default_factory=Usage)
