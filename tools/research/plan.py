"""Decide a round's queries. The model proposes, and code keeps those that ask something new."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from pydantic import BaseModel, Field, create_model

from tools.evidence.names import names_in
from tools.models.chat import ChatModel
from tools.records.log import QuestionKind
from tools.research import prompts
from tools.research.inquiry import Inquiry, Question
from tools.research.leads import leads
from tools.research.model_prose import without_links
from tools.research.topic import ASKING, anchored, keywords
from utils.text import counted
from utils.words import stem, terms

ANGLES: dict[str, tuple[str, ...]] = {
    "en": (
        "introduction",
        "how it operates",
        "use cases",
        "limitations",
        "comparison",
        "recent work",
        "criticism",
    ),
    "zh": ("概述", "原理", "应用", "局限", "比较", "最新进展", "争议"),
}
PAPER_ANGLES = ("systematic review", "mechanism", "comparison", "long-term")
COUNTER_ANGLES = {"en": "evidence against", "zh": "反对 证据"}
_FILLER = frozenset(map(stem, ASKING | {"type", "kind", "common", "important", "example"}))
_SOURCES: dict[QuestionKind, str] = {
    "topic": "the question itself",
    "part": "{n} of its parts",
    "model": "{n} proposed by the model",
    "angle": "{n} from standard angles",
    "lead": "{n} following what was read",
    "counter": "one for the other side",
    "memory": "{n} from earlier research",
    "user": "{n} of yours",
}


class _Queries(BaseModel):
    queries: list[str]


def first_round(
    inquiry: Inquiry, count: int, tokens: int, remembered: Sequence[Question] = ()
) -> list[Question]:
    """The question as asked, its sides or parts, the user's wishes, and then other ways into it."""
    topic = inquiry.topic
    asked = [Question(topic.query, "topic")]
    asked += [Question(part, "part", topic.query) for part in topic.parts if part != topic.query]
    if topic.is_lookup:
        asked += [Question(name, "lead", topic.query) for name in names_in(topic.text)]
    if len(asked) > count and topic.sides:
        asked.pop(0)  # Every side needs its own evidence more than the whole does.
    asked = list({question.text: question for question in reversed(asked)}.values())[::-1][:count]
    asked += wished_for(inquiry, asked)
    # Only half of the room that is left, or the earlier question would draw this one away.
    asked += _fresh(inquiry, remembered, asked, max(count - len(asked), 0) // 2)
    if len(asked) < count:
        proposed = _proposals(inquiry, count - len(asked), tokens)
        asked += _fresh(inquiry, [*proposed, *_angles(inquiry)], asked, count - len(asked))
    return asked


def next_round(inquiry: Inquiry, gaps: Sequence[str], count: int) -> list[Question]:
    """Queries from the evaluation's gaps and from what was just read, in turns."""
    topic = inquiry.topic
    candidates = [Question(part, "part", topic.query) for part in topic.parts]
    if topic.is_contested:
        counter = COUNTER_ANGLES.get(topic.language, COUNTER_ANGLES["en"])
        candidates.append(Question(f"{topic.subject} {counter}", "counter", topic.query))
    for pair in zip_longest(leads(inquiry), _from_model(inquiry, gaps)):
        candidates += filter(None, pair)
    return _fresh(inquiry, [*candidates, *_angles(inquiry)], inquiry.questions, count)


def wished_for(inquiry: Inquiry, asked: Sequence[Question]) -> list[Question]:
    """A query for each subject that the user added, unless it is among those `asked`."""
    topic, texts = inquiry.topic, {question.text for question in asked}
    subjects = (direction.cover for direction in inquiry.journal.log.directions)
    queries = dict.fromkeys(anchored(subject, topic.subject) for subject in subjects if subject)
    return [Question(query, "user", topic.query) for query in queries if query not in texts]


def describe(questions: Sequence[Question]) -> str:
    """A round's plan in one sentence."""
    kinds = Counter(question.kind for question in questions)
    origins = ", ".join(_SOURCES[kind].format(n=n) for kind, n in kinds.items())
    return f"{counted(len(questions), 'query', 'queries')}: {origins}."


def _proposals(inquiry: Inquiry, count: int, tokens: int) -> list[Question]:
    # One more than needed, since a small model tends to ask the same thing twice.
    shape = create_model(
        "Queries",
        __base__=_Queries,
        queries=(list[str], Field(json_schema_extra={"minItems": count, "maxItems": count + 1})),
    )

    def propose(model: ChatModel) -> list[str]:
        cap = 40 * (count + 1)
        room = min(tokens - cap, model.room(cap))
        wishes = [direction.text for direction in inquiry.journal.log.directions]
        messages = prompts.plan(inquiry.topic, count + 1, inquiry.profile.covers, room, wishes)
        return model.structured(messages, shape, inquiry.control, max_tokens=cap).queries

    queries = inquiry.ask_model("plan", "the queries", "Standard angles were used", propose)
    return _from_model(inquiry, queries or [])


def _from_model(inquiry: Inquiry, queries: Iterable[str]) -> list[Question]:
    topic = inquiry.topic
    texts = (
        without_links(query.replace("_", " ") if " " not in query else query) for query in queries
    )
    short = (text if len(text) <= 160 else keywords(text, 12) for text in texts if terms(text))
    return [Question(anchored(text, topic.subject), "model", topic.query) for text in short]


def _angles(inquiry: Inquiry) -> list[Question]:
    topic = inquiry.topic
    if topic.is_lookup:
        return [Question(keywords(topic.text, 12), "angle", topic.query)]
    angles = ANGLES.get(topic.language, ANGLES["en"])
    if topic.language == "en":
        profile = inquiry.profile
        angles = (*profile.covers, *(PAPER_ANGLES if profile.prefers_papers else angles))
    return [Question(f"{topic.subject} {angle}", "angle", topic.query) for angle in angles]


def _fresh(
    inquiry: Inquiry, candidates: Iterable[Question], asked: Sequence[Question], count: int
) -> list[Question]:
    """The first `count` candidates that add a word of substance to everything asked before."""
    common = set() if inquiry.topic.is_lookup else set(terms(inquiry.topic.subject))

    def substance(question: Question) -> set[str]:
        return set(terms(question.text)) - common - _FILLER

    texts = {question.text.casefold() for question in asked}
    seen = [substance(question) for question in asked]
    chosen: list[Question] = []
    for candidate in candidates:
        own = substance(candidate)
        is_repeat = not own or any(len(own & old) / len(own | old) > 0.6 for old in seen)
        is_wanted = candidate.is_core or not (is_repeat or inquiry.avoids(candidate.text))
        if candidate.text.casefold() not in texts and is_wanted:
            chosen.append(candidate)
            texts.add(candidate.text.casefold())
            seen.append(own)
    return chosen[:count]
