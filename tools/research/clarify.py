"""Go on with a reasonable reading of a question and state it. Ask only when there is none."""

import re

from tools.definitions import LONGEST_TOPIC
from tools.records.log import Clarification, ResearchLog
from tools.research.topic import Topic, keywords
from utils.control import Control
from utils.text import one_line, shorten

_MOST_QUESTIONS = 2
# In lower case only: "IT" and "Them" may be names.
_POINTER = re.compile(
    r"\b(?:(?:the|these|those|this|that) (?:same|above|other|former|latter|last|previous|two)"
    r"(?: (?:ones?|things?|topics?))?|(?:the|this|that) (?:ones?|things?|topics?)"
    r"|them|it|this|that|these|those|they|both)\b|它们|他们|这些|那些|这个|那个|它"
)
_EMPTY = re.compile(
    r"(?i)\b(?:look|find|dig|deep(?:er)?|dive|depth|detail|further|again|more|check|stuff"
    r"|something|pros|cons)\b|比较|对比|研究|解释|一下|请"
)


def is_blocked(text: str) -> bool:
    """Whether a request only points at something, and names nothing."""
    rest = _EMPTY.sub(" ", _POINTER.sub(" ", text))
    return bool(_POINTER.search(text)) and not keywords(rest, 1)


def clarified(log: ResearchLog, control: Control) -> str | None:
    """The topic to research, after asking if need be. None if it still names nothing."""
    text = log.topic
    for earlier in log.clarifications:
        text = _filled(text, earlier.answer or "")
    while is_blocked(text):
        if sum(c.answer is not None for c in log.clarifications) >= _MOST_QUESTIONS:
            return None
        pointer = next(_POINTER.finditer(text))[0]
        entry = Clarification(
            question=f"What do you mean by “{pointer}”?",
            reason=f"The request names no subject: “{pointer}” points at something not given.",
        )
        answer = control.ask(entry.question)
        entry.answer = None if answer is None else shorten(answer, LONGEST_TOPIC)
        log.clarifications.append(entry)
        if not entry.answer:
            return None
        text = _filled(text, entry.answer)
    return text


def reading_of(topic: Topic) -> str:
    """How the question is understood, in a sentence."""
    if topic.sides:
        return f"Read as a comparison of {', '.join(topic.sides[:-1])} and {topic.sides[-1]}."
    if topic.is_lookup:
        return "Read as a question about one fact."
    if topic.parts:
        return f"Read as {len(topic.parts)} questions: {'; '.join(topic.parts).rstrip('?.')}."
    if topic.is_contested:
        return f"Read as an open question on “{topic.subject}”, with the evidence on both sides."
    if is_terse(topic):
        return f"Read as a request for an overview of “{topic.subject}”, in its best-known sense."
    return f"Read as a request to explain “{topic.subject}”."


def is_terse(topic: Topic) -> bool:
    """Whether a topic has too few words to rule out other senses of them."""
    return len(topic.text.split()) <= 2 and len(topic.text) < 30 and topic.text.isascii()


def _filled(text: str, answer: str) -> str:
    if not answer or is_blocked(answer):
        return text
    return one_line(_POINTER.sub(lambda _: answer, text, count=1))
