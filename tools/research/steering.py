"""The user's say in a run: directions in words, and the review of its plan."""

import re
from collections.abc import Callable, Sequence

from tools.definitions import without_focus
from tools.records.events import Notice, PlanProposed
from tools.records.log import Direction
from tools.research.inquiry import Inquiry, Question
from tools.research.supply import route_of
from utils.errors import Cancelled
from utils.text import one_line, shorten
from utils.words import coverage, terms

REVIEW = (
    "Enter starts, and n stops. Edit with “drop 2”, “2: QUERY” or “add QUERY”, "
    "or say in words what to change."
)
MOST_QUERIES = 12
_LONGEST = 200
_AVOID = re.compile(
    r"(?:^|[,;]\s*(?:but |and )?|\b(?:but|and) )(?:not|no|skip|ignore|avoid|forget|drop|exclude"
    r"|leave out|less|nothing|(?:don['’]t|do not) (?:cover|include|mention))\b(?: (?:on|about))?"
    r"|\b(?:rather than|instead of)\b",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(
    r"(?:(?:please|also|and|but|just|only|i (?:want|care|am interested)(?: to know)?|focus|more"
    r"|concentrate|look|cover|include|add|dig|go deeper|what about|how about|on|at|into|about|in"
    r"|mainly|mostly|the)\b[\s,]*)*",
    re.IGNORECASE,
)
_ACCEPTS = re.compile(r"(?i)(?:|y|yes|ok(?:ay)?|go(?: ahead| on)?|accept|start|fine|looks good)\W*")
_REFUSES = re.compile(r"(?i)(?:n|no|stop|cancel|quit|q)\W*")


def note_direction(inquiry: Inquiry, text: str) -> None:
    """Put a wish on record. Planning and writing read it from there."""
    log, text = inquiry.journal.log, shorten(text, 2 * _LONGEST)
    rest, profile = without_focus(text)
    if named := re.fullmatch(
        r"(?i)(?:use (?:the )?)?(?:profile[ =:]+(\w+)|(\w+) profile)\W*", rest
    ):
        rest, profile = "", (named[1] or named[2]).lower()
    if profile in inquiry.parts.profiles:
        inquiry.profile = inquiry.parts.profiles[profile]
        log.settings |= {"profile": profile, "profile_chosen_by": "a direction"}
    elif profile:
        names = ", ".join(inquiry.parts.profiles)
        inquiry.parts.warn(f"There is no profile {profile!r}. Use {names}.")
        return
    cover, avoid = (_subject(half) for half in [*_AVOID.split(rest, 1), ""][:2])
    if avoid and coverage(avoid, inquiry.topic.text) == 1:
        inquiry.parts.warn(f"“{avoid}” is the topic itself, so it cannot be left out.")
        avoid = ""
    if not (cover or avoid or profile):
        inquiry.parts.warn(f"“{text}” names nothing to look into, so it changes nothing.")
        return
    log.directions.append(
        Direction(text=text, after_round=len(log.rounds), cover=cover, avoid=avoid)
    )
    effects = {f"cover “{cover}”": cover, f"leave out “{avoid}”": avoid}
    effects[f"use the {profile} profile"] = profile or ""
    told = " and ".join(effect for effect, given in effects.items() if given)
    inquiry.parts.events.emit(Notice(f"The research will {told}.", "info"))


def review(inquiry: Inquiry, plan: Callable[[], list[Question]]) -> list[Question]:
    """Show the plan until the user accepts it. Raises Cancelled if they will not have it."""
    questions = plan()
    while True:
        proposal = PlanProposed(tuple(q.text for q in questions), _sources(inquiry))
        inquiry.parts.events.emit(proposal)
        answer = inquiry.control.ask(REVIEW)
        if answer is None or _REFUSES.fullmatch(answer.strip()):
            raise Cancelled
        if _ACCEPTS.fullmatch(answer.strip()):
            return questions
        try:
            edited = _edited(inquiry, questions, answer.strip())
        except ValueError as error:
            inquiry.parts.warn(str(error))
            continue
        if edited is None:
            note_direction(inquiry, answer)
            own = [q for q in questions if q.kind == "user" and not inquiry.avoids(q.text)]
            edited = [*plan(), *own]
        questions = list({question.text: question for question in edited}.values())


def _edited(inquiry: Inquiry, questions: Sequence[Question], answer: str) -> list[Question] | None:
    """The plan after an edit, or None if the answer is none. Raises ValueError with the fault."""
    texts = [question.text for question in questions]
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
    known = {question.text: question for question in questions}
    edited = [known.get(text) or Question(text, "user", inquiry.topic.query) for text in texts]
    if not any(question.is_core for question in edited):  # Evidence is measured against those.
        edited[0] = Question(edited[0].text, "topic")
    return edited


def _place(number: str, texts: Sequence[str]) -> int:
    if len(number) > 3 or not 1 <= int(number) <= len(texts):
        raise ValueError(f"The plan has no query {shorten(number, 10)}.")
    return int(number) - 1


def _subject(text: str) -> str:
    line = one_line(text).strip(" ,;.?!")
    subject = re.sub(r"(?i)\s+(?:too|as well|please)$", "", _LEAD_IN.sub("", line, count=1))
    return shorten(subject, _LONGEST) if terms(subject) else ""


def _sources(inquiry: Inquiry) -> tuple[str, ...]:
    parts = inquiry.parts
    route = route_of(inquiry) if parts.use_web else {}
    names = parts.searcher.first_asked(route) if route else []
    return (*(["Your files"] if parts.files.in_use else []), *names)
