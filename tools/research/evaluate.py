"""Score what a run has in hand. A small model praises anything, so most of it is measured."""

from dataclasses import dataclass
from statistics import fmean

from pydantic import BaseModel, Field, field_validator

from tools.evidence.notes import as_prose, notes_in
from tools.evidence.rank import RELEVANT
from tools.models.chat import ChatModel
from tools.records.source import Passage, origin_of
from tools.research import prompts
from tools.research.inquiry import Inquiry, Question
from tools.research.model_prose import without_links
from utils.text import counted, one_line, shorten
from utils.words import coverage

# From this relevance up, a question counts as fully answered and a source as useful.
STRONG = 0.6
# So many useful sources give full marks for diversity.
AMPLE_SOURCES = 14
_REPLY_TOKENS = 220
_MARK = Field(json_schema_extra={"enum": [1, 2, 3, 4, 5]})


class Judgement(BaseModel):
    """The model's view of the evidence. Marks run from 1 to 5."""

    coverage: int = _MARK
    depth: int = _MARK
    credibility: int = _MARK
    coherence: int = _MARK
    gaps: list[str] = Field(json_schema_extra={"maxItems": 2})
    reasoning: str = Field(json_schema_extra={"maxLength": 240})

    @field_validator("coverage", "depth", "credibility", "coherence")
    @classmethod
    def _on_the_scale(cls, mark: int) -> int:
        return min(max(mark, 1), 5)


@dataclass(frozen=True)
class Evaluation:
    """`unanswered` are queries that found no evidence; `missing` is what the model would add."""

    score: float
    scores: dict[str, float]
    reasoning: str
    unanswered: list[str]
    missing: list[str]


def evaluate(inquiry: Inquiry, tokens: int) -> Evaluation:
    """Coverage of the questions, scaled by source diversity and the model's judgement."""
    questions = inquiry.questions
    unanswered = [question.text for question in questions if not question.evidence]
    weights = [2 if question.is_core else 1 for question in questions]
    covered = fmean(map(_covered, questions), weights) if has_evidence(inquiry) else 0.0
    useful = useful_sources(inquiry)
    sites = inquiry.library.independent(list(useful))
    diversity = min(len(useful) / AMPLE_SOURCES, 1) * (0.85 + 0.05 * min(sites, 3))
    scores = {"measured_coverage": covered, "source_diversity": diversity}
    reasoning = (
        f"{len(questions) - len(unanswered)} of {len(questions)} queries have evidence, with "
        f"{counted(len(useful), 'strong source')} from {counted(sites, 'publisher')}."
    )
    judged, missing = diversity, []
    if covered and (judgement := _judge(inquiry, tokens)):
        marks = judgement.model_dump(exclude={"gaps", "reasoning"})
        scores |= {name: (mark - 1) / 4 for name, mark in marks.items()}
        judged = fmean(scores[name] for name in marks)
        missing = [shorten(gap, 160) for gap in map(without_links, judgement.gaps[:4]) if gap]
        reasoning += f" The model says: {one_line(judgement.reasoning)}"
    score = covered * (0.3 + 0.45 * diversity + 0.25 * judged)
    rounded = {name: round(value, 2) for name, value in scores.items()}
    return Evaluation(round(score, 2), rounded, reasoning, unanswered, missing)


def has_evidence(inquiry: Inquiry) -> bool:
    """Whether anything read bears on what the user asked."""
    is_lookup = inquiry.topic.is_lookup
    return any(q.evidence for q in inquiry.questions if q.is_core or is_lookup)


def useful_sources(inquiry: Inquiry, level: float = STRONG) -> set[str]:
    """The addresses of sources with a passage of at least this relevance to some question."""
    ranked = (ranked for question in inquiry.questions for ranked in question.ranked)
    return {item.passage.url for item in ranked if item.score >= level}


def gist(question: Question, passage: Passage) -> str:
    """The sentence of a passage that says most about a question."""
    sentences = [note.text for note in notes_in(passage)] or [passage.text]
    return as_prose(max(sentences, key=lambda sentence: coverage(question.text, sentence)))


def _covered(question: Question) -> float:
    if not question.evidence:
        return 0.0
    return min(0.5 + 0.5 * (question.evidence[0].score - RELEVANT) / (STRONG - RELEVANT), 1.0)


def _judge(inquiry: Inquiry, tokens: int) -> Judgement | None:
    # Gaps become search queries, so the model judges only from text that may be sent.
    shown: dict[Passage, str] = {}
    for question in reversed(inquiry.questions):
        passages = (ranked.passage for ranked in question.evidence)
        if passage := next(
            (p for p in passages if inquiry.may_ask_about(p) and p not in shown), None
        ):
            shown[passage] = shorten(gist(question, passage), 170)

    if not shown:
        return None

    origin = origin_of(shown)

    def judge(model: ChatModel) -> Judgement:
        room = min(tokens - _REPLY_TOKENS, model.room(_REPLY_TOKENS))
        messages = prompts.evaluate(inquiry.topic, list(shown.values())[:8], room, origin)
        return model.structured(messages, Judgement, inquiry.control, max_tokens=_REPLY_TOKENS)

    return inquiry.ask_model(
        "evaluate", "the evidence", "The score is measured only", judge, origin
    )
