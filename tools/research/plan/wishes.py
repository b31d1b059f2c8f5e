"""What a direction or a follow-up asks for, and the Brief that results."""

from collections.abc import Sequence

from tools.records.brief import Brief, SubQuestion
from tools.research import prompts
from tools.research.models import Job, Models
from tools.research.replies import WishReply
from utils.words import coverage


def read_wish(
    text: str, brief: Brief, headings: Sequence[str], words: int, models: Models
) -> WishReply | None:
    """The model's reading of a wish. `headings` and `words` describe the report, if there is one.

    The reply holds a query, so no heading may come from the user's files.
    """
    report = [f"Section {n}: {heading}" for n, heading in enumerate(headings, 1)]
    state = f"The report has {words} words." if words else "The report is not written yet."
    opening = "\n".join([f"The wish: {text}", f"Topic: {brief.question}", state, *report])
    job = Job(
        "plan",
        "the wish",
        "It was read by its words alone",
        lambda room: prompts.fitted(room, prompts.WISH, opening),
        cap=200,
    )
    return models.fill(job, WishReply)


def subject_of(wish: WishReply) -> SubQuestion:
    """What a wish wants covered, as a sub-question."""
    text = wish.question or wish.subject
    return SubQuestion(text=text, queries=(wish.query or text,), kind="user", subject=wish.subject)


def heeding(brief: Brief, text: str, wish: WishReply) -> Brief:
    """The Brief with a wish taken up."""
    is_the_topic = coverage(wish.avoid, brief.question) == 1  # Leaving that out leaves nothing.
    brief = brief.but(
        wishes=(*brief.wishes, text),
        avoid=tuple(filter(None, (*brief.avoid, "" if is_the_topic else wish.avoid))),
        words=wish.words if wish.action == "rewrite" and wish.words > 0 else brief.words,
    )
    return brief.adding(subject_of(wish)) if wish.subject else brief
