"""Release 1 had no Brief. Give its runs the one that their logs imply."""

import re
from collections.abc import Mapping

from tools.records.brief import Brief, SubQuestion
from tools.records.log import Asked, Direction, ResearchLog, Round
from tools.records.private import FORGOTTEN
from tools.research.extract.by_words import anchored, plain_brief, searching
from tools.search.profiles import Profile
from utils.words import keywords


def upgrade(log: ResearchLog, profiles: Mapping[str, Profile]) -> None:
    """Bring a log of release 1 up to date, in place. One that has planned nothing is left alone."""
    if log.brief or not (log.rounds or _taken_up(log)):
        return
    settings, revision = log.settings, log.revision
    brief = _brief(log, profiles)
    if revision and revision.kind == "expand":  # Its heading was kept as Markdown.
        revision.subject = re.sub(r"\\(.)", r"\1", revision.subject)
    if revision and revision.kind == "add":
        brief = brief.adding(_subject(revision.subject, brief))
    if revision and revision.kind == "rewrite" and (words := _words_of(settings.get("size"))):
        brief, settings["length"] = brief.but(words=words), None
    log.brief, log.search_ended = brief, str(settings.get("search_ended") or "")
    settings["profile"] = brief.profile


def _brief(log: ResearchLog, profiles: Mapping[str, Profile]) -> Brief:
    settings = log.settings
    question = str(settings.get("understood_as") or log.topic)
    brief = plain_brief(question, profiles, settings.get("profile"))
    brief = brief.but(
        language=settings.get("language") or brief.language,
        wishes=tuple(direction.text for direction in _taken_up(log)),
        avoid=tuple(direction.avoid for direction in log.directions if direction.avoid),
        approved=bool(log.rounds and settings.get("review_plan")),
    )
    # The first round is the plan, which the user may have edited. The last may be unfinished.
    asked = [query for record in log.rounds[:1] for query in _asked(record)]
    # The user's later queries are those of directions, or of expansions, which are not kept.
    asked += [q for record in log.rounds[1:][-1:] for q in _asked(record) if q.kind != "user"]
    if asked := [query for query in asked if query.text != FORGOTTEN]:
        whole = tuple(query.text for query in asked if query.kind == "topic")[:1]
        brief = brief.but(sub_questions=(brief.main.model_copy(update={"queries": whole}),))
        asked = [query for query in asked if query.text not in whole]
    return brief.adding(
        *(_directed(direction, log, brief) for direction in log.directions if direction.cover),
        *(searching(q.text, q.kind if q.kind in ("part", "user") else "angle") for q in asked),
    )


def _taken_up(log: ResearchLog) -> list[Direction]:
    return [direction for direction in log.directions if not direction.waiting]


def _asked(record: Round) -> list[Asked]:
    """A round's queries. The earliest logs do not say where each came from."""
    return record.questions or [
        Asked(text=text, kind="angle" if place else "topic")
        for place, text in enumerate(record.queries)
    ]


def _directed(direction: Direction, log: ResearchLog, brief: Brief) -> SubQuestion:
    """What a direction wants covered, under the query that it has had, if any."""
    own = (q.text for record in log.rounds for q in record.questions if q.kind == "user")
    query = next((text for text in own if direction.cover in text), None)
    return _subject(direction.cover, brief, query)


def _subject(subject: str, brief: Brief, query: str | None = None) -> SubQuestion:
    query = query or anchored(subject, keywords(brief.main.text, 6))
    return SubQuestion(text=query, queries=(query,), kind="user", subject=subject)


def _words_of(size: object) -> int:
    parts = (size.get("summary"), size.get("body")) if isinstance(size, dict) else ()
    return sum(part for part in parts if isinstance(part, int))
