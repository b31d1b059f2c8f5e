"""Plan a comparison of the user's own work with the published evidence.

Its subject comes from the user alone. However common the words, one that was drawn from their
files could be the very secret, so it is only ever offered to them.
"""

import re
from collections.abc import Sequence

from tools.records.brief import Brief, SubQuestion
from tools.records.log import Clarification
from utils.control import Control
from utils.text import shorten
from utils.words import keywords

_OURS = r"(?:our|my) (?:[\w-]+ ){0,4}?"
_WORK = r"(?:pilot|stud(?:y|ies)|trial|results?|findings?|data|survey|experiment|audit|report)"
_THEIRS = r"(?:published|literature|evidence|research|studies|papers|elsewhere|others)"
_SETS_AGAINST = r"(?:compar\w+|stacks?|lines?|fits?|agrees?|differs?|consistent|match\w*|against)"
_OWN = re.compile(rf"(?i)\b(?:{_OURS}{_WORK}|(?:our|my) [\w-]+)\b")
_COMPARES = re.compile(rf"(?is)(?=.*\b{_SETS_AGAINST}\b).*\b{_THEIRS}\b")
_NO_SUBJECT = re.compile(
    rf"(?i)\b(?:{_WORK}|{_THEIRS}|{_SETS_AGAINST}|own|existing|wider|known|found|says?|well)\b"
)
_PROFILE = ("results", "participants, design and duration", "limitations")


def own_work_in(question: str) -> str:
    """By its words alone, what a question sets against published work, such as "our pilot"."""
    own = _OWN.search(question)
    return own[0] if own and _COMPARES.match(question.replace(own[0], "")) else ""


def subject_in(text: str) -> str:
    """What is left of such a question, or of a model's subject, that could be searched for."""
    return keywords(_NO_SUBJECT.sub(" ", text), 12)


def comparing(brief: Brief, own: str, is_named: bool, asks: Sequence[str] = ()) -> Brief:
    """A Brief on the published evidence, with the other side: what it `asks` of their `own` work.

    Unless the subject `is_named`, no query would be of use, and none is sent.
    """
    related = {"side": "related", "queries": (f"papers like {own}, in your files",)}
    named = (sub.model_copy(update={"side": "published"}) for sub in brief.sub_questions)
    texts = asks or [f"What were the {matter} of {own}?" for matter in _PROFILE]
    # One query reads the files. The other sub-questions rank what it has read.
    ours = (
        SubQuestion(text=text, queries=(f"{own}, in your files",) * (not place), side="own")
        for place, text in enumerate(texts)
    )
    return brief.but(
        sub_questions=tuple(named) if is_named else (brief.main.model_copy(update=related),),
        own=own,
        kind="comparison",
        sides=(own, "the published evidence"),
    ).adding(*ours)


def ask_subject(own: str, offer: str, control: Control) -> Clarification:
    """Ask what to search for. Only a plain yes takes the `offer`, which is not put on record."""
    asked = f"What is “{own}” about? Your answer is sent to the search services."
    how = f" Type a few words, y for “{offer}”," if offer else " Type a few words,"
    settled = control.root.settled
    if (answer := settled.get(own.casefold())) is None:
        answer = control.ask(f"{asked}{how} or n to keep to your files.")
    if answer is not None and re.fullmatch(r"(?i)\W*(y|yes|ok|okay|n|no|)\W*", answer):
        answer = offer if re.search("(?i)[yk]", answer) else ""
    if answer:
        settled[own.casefold()] = answer
    reason = "The request does not name its subject, and the files' words are never sent."
    return Clarification(question=asked, reason=reason, answer=answer and shorten(answer, 200))
