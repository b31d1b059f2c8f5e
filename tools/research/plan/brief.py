"""Have the model understand a request and split it up."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date

from tools.evidence.names import mentions
from tools.records.brief import Brief, SubQuestion
from tools.records.private import Detail
from tools.research import prompts
from tools.research.models import Job, Models
from tools.research.plan.own_work import comparing, own_work_in, subject_in
from tools.research.replies import BriefReply, FilesBriefReply
from tools.search.private.details import public_part
from tools.search.profiles import GENERAL, Profile
from utils.language import detect_language, language_code
from utils.text import shorten
from utils.words import coverage, keywords, terms

_MOST_SUB_QUESTIONS = 7


def write_brief(
    question: str,
    conversation: Sequence[str],
    profiles: Mapping[str, Profile],
    models: Models,
    send_private: bool = False,
    has_files: bool = False,
    own: str = "",
) -> Brief | None:
    """The model's Brief. It sees nothing but what the user typed, since its queries go out.

    `own` is the user's work, if they have just been asked what it is about.
    """
    fields = (f"{p.name}: {p.about}{_usual(p)}" for p in profiles.values())
    system = "\n".join([prompts.BRIEF, "Fields:", *fields, *[prompts.WITH_FILES] * has_files])
    typed = [message for message in conversation if message != question]
    request = [f"Today is {date.today()}.", f"Request: {question}"]
    if send_private:
        request.append(prompts.MAY_SEND_PRIVATE)
    if typed:
        request += ["The user's own messages, the latest first:", *reversed(typed)]
    job = Job(
        "plan",
        "the brief",
        "The question was searched as it was asked",
        lambda room: prompts.fitted(room, system, "\n".join(request)),
        cap=800 + 150 * has_files,
    )
    reply = models.fill(job, FilesBriefReply if has_files else BriefReply)
    if reply is None:
        return None
    if not terms(reply.question):
        models.fault(job, f"The reply named no question. {job.instead}.")
        return None
    asked_in = detect_language(conversation[-1] if conversation else question)
    queries = [reply.query if terms(reply.query) else reply.question]
    if asked_in != "en" and detect_language(queries[0]) != asked_in:
        queries.append(keywords(public_part(question), 12))
    brief = Brief(
        question=question,
        sub_questions=(SubQuestion(text=reply.question, queries=tuple(queries), kind="topic"),),
        kind=reply.kind,
        timely=reply.timely,
        profile=reply.field if reply.field in profiles else GENERAL,
        language=asked_in,
        private=_private_names(reply, " ".join([question, *typed])),
        by_model=True,
    ).adding(
        *(
            SubQuestion(
                text=sub.question, queries=(sub.query if terms(sub.query) else sub.question,)
            )
            for sub in reply.sub_questions[:_MOST_SUB_QUESTIONS]
            if terms(sub.question)
        )
    )
    if reply.kind == "comparison":
        brief = brief.but(sides=_distinct(reply.sides), criteria=_distinct(reply.criteria))
    # A model fills in every field that it is shown, so a wish counts only in the user's words.
    said = " ".join([question, *typed])
    is_wished = coverage(reply.wishes, said) >= 0.8
    if isinstance(reply, FilesBriefReply):
        asks, subject = list(filter(terms, reply.own_questions[:4])), subject_in(reply.subject)
        if own:
            brief = comparing(brief, own, True, asks)
        elif mentions(said, reply.own_work):
            brief = comparing(brief, reply.own_work, coverage(subject, said) >= 0.5, asks)
        elif own := own_work_in(question):
            brief = comparing(brief, own, bool(subject_in(question)), asks)
    return _as_wished(brief, reply) if is_wished else brief


def reading_of(brief: Brief) -> str:
    """How the question is understood, in a sentence."""
    if len(brief.sides) > 1:
        return f"Read as a comparison of {', '.join(brief.sides[:-1])} and {brief.sides[-1]}."
    kinds = {
        "fact": "a question about one fact",
        "explanation": "a request for an explanation",
        "contested": "an open question, with evidence on both sides",
        "how-to": "a request for the steps",
    }
    return f"Read as {kinds.get(brief.kind, 'a request for an overview')}: “{brief.main.text}”"


def _private_names(reply: BriefReply, typed: str) -> tuple[Detail, ...]:
    """A small model fills the field regardless, so a name that it searches for is the subject."""
    names = (name for name in reply.private_names if coverage(name, typed) == 1)
    names = (name for name in names if not name.isupper())  # It lists abbreviations too.
    return tuple(Detail(kind="name", text=n) for n in names if not coverage(n, reply.query))


def _distinct(names: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, names)))


def _usual(profile: Profile) -> str:
    return f" (cover {', '.join(profile.covers)}, where they apply)" if profile.covers else ""


def _as_wished(brief: Brief, reply: BriefReply) -> Brief:
    with suppress(ValueError):  # None was named.
        brief = brief.but(language=language_code(reply.language))
    words = reply.words if reply.words > 0 else None
    return brief.but(wishes=(shorten(reply.wishes, 400),), words=words, in_depth=reply.in_depth)
