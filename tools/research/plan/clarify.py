"""Ask the user what a request means, but only when it names nothing at all."""

import re
from collections.abc import Sequence

from tools.definitions import LONGEST_TOPIC
from tools.records.log import Clarification
from utils.control import Control
from utils.text import one_line, shorten
from utils.words import keywords

_MOST_QUESTIONS = 2
# In lower case only: "IT" and "Them" may be names.
_POINTER = re.compile(
    r"\b(?:(?:the|these|those|this|that) (?:same|above|other|former|latter|last|previous|two)"
    r"(?: (?:ones?|things?|topics?))?|(?:the|this|that) (?:ones?|things?|topics?)"
    r"|them|it|this|that|these|those|they|both)\b|它们|他们|这些|那些|这个|那个|它"
)
_EMPTY = re.compile(
    r"(?i)\b(?:look|find|dig|deep(?:er)?|dive|depth|detail|further|again|more|check|stuff"
    r"|something|pros|cons|compare|contrast|differences?|explain|describe|tell|write|research"
    r"|investigate|analy[sz]e|report|summari[sz]e|please|better|best|works?)\b|比较|对比|研究|解释|一下|请"
)


def is_blocked(text: str) -> bool:
    """Whether a request only points at something, and names nothing."""
    rest = _EMPTY.sub(" ", _POINTER.sub(" ", text))
    return bool(_POINTER.search(text)) and not keywords(rest, 1)


def clarified(
    topic: str, earlier: Sequence[Clarification], control: Control
) -> tuple[str | None, list[Clarification]]:
    """The question, after asking if need be, and all that was asked. None if it names nothing."""
    text, asked = topic, list(earlier)
    for entry in asked:
        text = _filled(text, entry.answer or "")
    while is_blocked(text):
        if sum(entry.answer is not None for entry in asked) >= _MOST_QUESTIONS:
            return None, asked
        pointer = next(_POINTER.finditer(text))[0]
        entry = Clarification(
            question=f"What do you mean by “{pointer}”?",
            reason=f"The request names no subject: “{pointer}” points at something not given.",
        )
        answer = control.ask(entry.question)
        entry.answer = None if answer is None else shorten(answer, LONGEST_TOPIC)
        asked.append(entry)
        if not entry.answer:
            return None, asked
        text = _filled(text, entry.answer)
    return text, asked


def _filled(text: str, answer: str) -> str:
    if not answer or is_blocked(answer):
        return text
    return one_line(_POINTER.sub(lambda _: answer, text, count=1))
