"""Judge what a run has in hand: the model says what is covered, and code makes a score of it."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import chain, zip_longest
from statistics import fmean

from tools.evidence.rank import RELEVANT, STRONG
from tools.models.messages import Message, prompt_size
from tools.records.brief import Brief, State, SubQuestion
from tools.records.source import Passage, origin_of
from tools.research import prompts
from tools.research.bank import Bank, gist
from tools.research.models import Job, Models
from tools.research.replies import ReviewReply
from utils.context import fitting
from utils.text import counted
from utils.words import terms

_AMPLE_SOURCES, _AMPLE_FOR_A_FACT = 20, 3  # So many strong sources give full marks for diversity.
_WORTH: dict[State, float] = {"covered": 1.0, "disputed": 0.9, "thin": 0.5, "open": 0.5}
_MARKS = ("coverage", "depth", "credibility", "coherence")
_MOST_SUB_QUESTIONS = 12
_EXCERPTS, _EXCERPT = 5, 320  # for each sub-question; characters
_REPLY_TOKENS = 600


@dataclass(frozen=True)
class Review:
    """The Brief with its states and further queries, and the score from 0 to 1 with its parts."""

    brief: Brief
    score: float
    scores: dict[str, float]
    reasoning: str
    by_model: bool


def review(
    brief: Brief, bank: Bank, asked: Collection[str], models: Models, tokens: int, use_web: bool
) -> Review:
    """Review the bank within `tokens`. A model may praise anything, so much of it is measured."""
    # The reply holds queries, so the user's files are shown only if no service will hear those.
    with_files = not use_web and models.may_see_files("evaluate")
    reply = _ask(brief, bank, asked, models, tokens, with_files)
    said = {standing.n: standing for standing in reply.sub_questions} if reply else {}
    subs = []
    for n, sub in enumerate(brief.sub_questions, 1):
        state: State = "covered" if bank.evidence(sub) else "thin"
        queries = sub.queries
        if (standing := said.get(n)) and sub.side != "own":
            is_unseen = not with_files and origin_of(bank.evidence(sub, STRONG)) == "local"
            state = "covered" if is_unseen and standing.state == "thin" else standing.state
            # With nothing to show for a sub-question, the model has answered it from memory.
            state = state if bank.evidence(sub, RELEVANT / 2) else "thin"
            is_spent = all(_is_among(query, asked) for query in queries)
            is_new = terms(standing.query) and not _is_among(standing.query, asked)
            queries += (standing.query,) * bool(is_spent and is_new)
        subs.append(sub.model_copy(update={"state": state, "queries": queries}))
    brief = brief.but(sub_questions=tuple(subs))
    score, scores, reasoning = _score(brief, bank, asked, reply)
    if reply:
        new = (n for n in reply.new[: max(_MOST_SUB_QUESTIONS - len(subs), 0)] if terms(n.question))
        brief = brief.adding(
            *(
                SubQuestion(text=n.question, queries=(n.query if terms(n.query) else n.question,))
                for n in new
            )
        )
    return Review(brief, score, scores, reasoning, by_model=reply is not None)


def _score(
    brief: Brief, bank: Bank, asked: Collection[str], reply: ReviewReply | None
) -> tuple[float, dict[str, float], str]:
    """Coverage of the sub-questions, scaled by the sources' diversity and the model's marks."""
    subs = brief.sub_questions

    def covered(sub: SubQuestion) -> float:
        best = max((ranked.score for ranked in bank.ranked(sub)), default=0.0)
        measured = min(0.5 + 0.5 * (best - RELEVANT) / (STRONG - RELEVANT), 1.0)
        is_searched = not sub.queries or any(_is_among(query, asked) for query in sub.queries)
        return min(measured * (best >= RELEVANT), _WORTH[sub.state if is_searched else "open"])

    weights = [2 if sub.kind in ("topic", "part") else 1 for sub in subs]
    coverage = fmean(map(covered, subs), weights) if bank.answers(brief) else 0.0
    strong = bank.sources(subs, STRONG)
    sites = bank.library.independent(list(strong))
    ample = _AMPLE_FOR_A_FACT if reply and brief.kind == "fact" else _AMPLE_SOURCES
    diversity = min(len(strong) / ample, 1) * (0.85 + 0.05 * min(sites, 3))
    marks = {name: (getattr(reply, name) - 1) / 4 for name in _MARKS} if reply else {}
    score = coverage * (0.3 + 0.45 * diversity + 0.25 * fmean(marks.values() or [diversity]))
    scores = {"measured_coverage": coverage, "source_diversity": diversity, **marks}
    answered = sum(sub.state != "thin" for sub in subs)
    reasoning = (
        f"{answered} of {counted(len(subs), 'sub-question')} answered, with "
        f"{counted(len(strong), 'strong source')} from {counted(sites, 'publisher')}."
    )
    reasoning += f" The model says: {reply.reasoning}" if reply and reply.reasoning else ""
    return round(score, 2), {name: round(value, 2) for name, value in scores.items()}, reasoning


def _ask(
    brief: Brief, bank: Bank, asked: Collection[str], models: Models, tokens: int, with_files: bool
) -> ReviewReply | None:
    if models.for_job("evaluate") is None or brief.main.side == "related":
        return None
    subs = brief.sub_questions
    best = [_one_a_source(bank, sub, with_files) for sub in subs]
    # In turns, so that a small budget still shows something for each sub-question.
    # A passage stands under each that it answers, or the others would look thin.
    excerpts = [
        (place, f"- ({bank.imprint(passage)}) {gist(subs[place].text, passage, _EXCERPT)}")
        for turn in zip_longest(*best)
        for place, passage in enumerate(turn)
        if passage
    ]
    # Sub-questions may have taken words from files that no excerpt is from.
    origin = origin_of([*chain(*best), *(bank.library.openings(1) if with_files else ())])
    heads = {
        n: f"{n + 1}. {sub.text}\nSearched: "
        + ("; ".join(query for query in sub.queries if query in asked) or "not yet")
        for n, sub in enumerate(subs)
        if with_files or sub.side != "own"
    }

    def prompt(room: int) -> list[Message]:
        room = min(room, tokens - _REPLY_TOKENS)
        opening = prompts.about(brief)
        spare = room - prompt_size(prompts.fitted(room, prompts.REVIEW, opening, [*heads.values()]))
        spare = int(spare * models.pace("evaluate")) - 4 * len(heads) - 8
        shown = fitting(excerpts, spare, lambda each: each[1])
        digests = [
            "\n".join([head, *(line for at, line in shown if at == place)])
            for place, head in heads.items()
        ]
        return prompts.fitted(room, prompts.REVIEW, opening, digests, origin=origin)

    job = Job("evaluate", "the review", "The score is measured only", prompt, _REPLY_TOKENS, origin)
    reply = models.fill(job, ReviewReply)
    numbers = {standing.n for standing in reply.sub_questions} if reply else set()
    if wrong := len(numbers - set(range(1, len(subs) + 1))):
        models.fault(job, f"It judged {counted(wrong, 'sub-question')} that the run does not have.")
    return reply


def _is_among(query: str, asked: Collection[str]) -> bool:
    """As the next round will see it, which asks no query again in another case."""
    return query.casefold() in map(str.casefold, asked)


def _one_a_source(bank: Bank, sub: SubQuestion, with_files: bool) -> list[Passage]:
    firsts: dict[str, Passage] = {}
    for passage in bank.evidence(sub, RELEVANT / 2):
        if with_files or passage.origin == "public":
            firsts.setdefault(passage.url, passage)
    return list(firsts.values())[:_EXCERPTS]
