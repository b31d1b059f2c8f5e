"""Show the plan to the user, who may edit it before anything is searched."""

import re
from collections.abc import Mapping, Sequence

from tools.records.brief import Brief, SubQuestion
from utils.errors import Cancelled
from utils.text import one_line, shorten

REVIEW = (
    "Enter starts, and n stops. Edit with “drop 2”, “2: QUERY” or “add QUERY”, "
    "or say in words what to change."
)
MOST_QUERIES = 12
_LONGEST = 400
_LIST = "queries:"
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
    plan = _edited(queries_of(brief), answer)
    if plan is None:
        return None
    main, *rest = (_with_queries(sub, plan) for sub in brief.sub_questions)
    served = {query for sub in (main, *rest) for query in sub.queries}
    new = (SubQuestion(text=t, queries=(t,), kind="user") for t in plan if t not in served)
    own = [sub for sub in brief.sub_questions if sub.side == "own"]
    # The question itself stays, with or without a query: all evidence is measured against it.
    main = brief.main.model_copy(update={"queries": main.queries})
    return brief.but(sub_questions=(main, *(sub for sub in rest if sub.queries), *own, *new))


def whole_list(queries: Sequence[str], reworded: Mapping[str, str]) -> str:
    """The answer that sets all queries. `reworded` has the earlier wording of some."""
    lines = (f"{one_line(query)}\t{one_line(reworded.get(query, query))}" for query in queries)
    return "\n".join([_LIST, *lines])


def _with_queries(sub: SubQuestion, plan: Mapping[str, str]) -> SubQuestion:
    """One that was no more than its query is reworded with it."""
    now = {was: text for text, was in plan.items()} | {text: text for text in plan}
    queries = tuple(dict.fromkeys(now[query] for query in sub.queries if query in now))
    if sub.text in sub.queries and (text := now.get(sub.text, sub.text)) != sub.text:
        sub = sub.model_copy(update={"text": text, "kind": "user"})
    return sub.model_copy(update={"queries": queries})


def _edited(texts: list[str], answer: str) -> dict[str, str] | None:
    """Each query of the edited plan, with the wording that it had before."""
    pairs = [(text, text) for text in texts]
    if answer.lower().startswith(_LIST):  # One to a line.
        lines = (line.partition("\t") for line in answer[len(_LIST) :].splitlines())
        pairs = [(text, was or text) for text, _, was in lines]
    elif match := re.fullmatch(
        r"(?i)(?:drop|remove|delete|-) ?(\d+(?:(?:[ ,]|and)+\d+)*)\.?", answer
    ):
        gone = [_place(number, texts) for number in re.findall(r"\d+", match[1])]
        pairs = [pair for place, pair in enumerate(pairs) if place not in gone]
    elif match := re.fullmatch(r"(\d+)(?:[:)] ?|\. )(.+)", answer):
        place = _place(match[1], texts)
        pairs[place] = (match[2], texts[place])
    elif match := re.fullmatch(r"(?i)(?:add |\+ ?)(.+)", answer):
        pairs.append((match[1], match[1]))
    else:
        return None
    plan = {shorten(text, _LONGEST): was for text, was in pairs if re.search(r"\w", text)}
    if not 0 < len(plan) <= MOST_QUERIES:
        raise ValueError(f"A plan needs from 1 to {MOST_QUERIES} queries, so it stays as it was.")
    return plan | {text: text for text in texts if text in plan}


def _place(number: str, texts: Sequence[str]) -> int:
    if len(number) > 3 or not 1 <= int(number) <= len(texts):
        raise ValueError(f"The plan has no query {shorten(number, 10)}.")
    return int(number) - 1
