"""Show the plan to the user, who may edit it before anything is searched."""

import re
from collections.abc import Sequence

from tools.records.brief import Brief, SubQuestion
from utils.errors import Cancelled
from utils.text import shorten

REVIEW = (
    "Enter starts, and n stops. Edit with “drop 2”, “2: QUERY” or “add QUERY”, "
    "or say in words what to change."
)
MOST_QUERIES = 12
_LONGEST = 400
_ACCEPTS = re.compile(r"(?i)(?:|y|yes|ok(?:ay)?|go(?: ahead| on)?|accept|start|fine|looks good)\W*")
_REFUSES = re.compile(r"(?i)(?:n|no|stop|cancel|quit|q)\W*")


def queries_of(brief: Brief) -> list[str]:
    """The plan as the user sees it."""
    subs = (sub for sub in brief.sub_questions if sub.side != "own")
    return list(dict.fromkeys(query for sub in subs for query in sub.queries))


def answered(brief: Brief, answer: str | None) -> Brief | None:
    """The Brief after the user's answer, or None if that is a wish in words.

    Raises Cancelled if they will not have it, and ValueError for an edit that cannot be made.
    """
    if answer is None or _REFUSES.fullmatch(answer := answer.strip()):
        raise Cancelled
    if _ACCEPTS.fullmatch(answer):
        return brief.but(approved=True)
    texts = _edited(queries_of(brief), answer)
    if texts is None:
        return None
    main, *rest = (
        sub.model_copy(update={"queries": tuple(q for q in sub.queries if q in texts)})
        for sub in brief.sub_questions
    )
    known = queries_of(brief)
    new = (SubQuestion(text=t, queries=(t,), kind="user") for t in texts if t not in known)
    # The question itself stays, with or without a query: all evidence is measured against it.
    own = [sub for sub in brief.sub_questions if sub.side == "own"]
    return brief.but(sub_questions=(main, *(sub for sub in rest if sub.queries), *own, *new))


def _edited(texts: list[str], answer: str) -> list[str] | None:
    if answer.lower().startswith("queries:"):  # The whole list, one to a line.
        texts = answer[len("queries:") :].splitlines()
    elif match := re.fullmatch(
        r"(?i)(?:drop|remove|delete|-) ?(\d+(?:(?:[ ,]|and)+\d+)*)\.?", answer
    ):
        gone = [_place(number, texts) for number in re.findall(r"\d+", match[1])]
        texts = [text for place, text in enumerate(texts) if place not in gone]
    elif match := re.fullmatch(r"(\d+)(?:[:)] ?|\. )(.+)", answer):
        texts[_place(match[1], texts)] = match[2]
    elif match := re.fullmatch(r"(?i)(?:add |\+ ?)(.+)", answer):
        texts.append(match[1])
    else:
        return None
    texts = [shorten(text, _LONGEST) for text in texts if re.search(r"\w", text)]
    if not 0 < len(texts) <= MOST_QUERIES:
        raise ValueError(f"A plan needs from 1 to {MOST_QUERIES} queries, so it stays as it was.")
    return list(dict.fromkeys(texts))


def _place(number: str, texts: Sequence[str]) -> int:
    if len(number) > 3 or not 1 <= int(number) <= len(texts):
        raise ValueError(f"The plan has no query {shorten(number, 10)}.")
    return int(number) - 1
