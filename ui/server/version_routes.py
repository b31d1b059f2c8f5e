"""Edit, update and undo a report, and compare its versions."""

from collections.abc import Callable
from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from tools.definitions import Length, ReviseArgs, UpdateArgs, parse_arguments
from tools.export.document import document_of
from tools.parts import Parts
from tools.records.difference import compared
from tools.records.log import Edit, ResearchLog
from tools.records.numbers import numbers_of
from tools.records.report import Role
from tools.research.follow_up.request import NeedsAModel, NotAnEdit, body_of, editable
from tools.runs.lifecycle import revise
from tools.runs.updating import update
from tools.runs.versions import latest, restore, undo, versions_of
from ui.server.evidence import reply_html, with_report
from ui.server.problems import NotNow
from ui.server.runs import Runs
from ui.server.shapes import Body, Started, Words
from utils.at_work import at_work
from utils.control import Control
from utils.errors import UsageError

_NO_MODEL = (
    "That change takes a model of 3B parameters or more, which you can choose in the settings. "
    "Without one you can ask “what about …?”, add a source by its address, expand a section, and "
    "remove a section, a sentence or a source."
)


class EditRequest(Body):
    """A change in words. With `section`, it is made to that section alone."""

    request: Words
    section: int | None = None
    length: Length | None = None
    send_private: bool = Field(default=False, description="Let searches carry private details")


class Expansion(Body):
    """A section, by its `number` under /sections."""

    section: int


class Removal(Body):
    """One of these: a section, a sentence by its index in `claims`, or a source by its number."""

    section: int | None = None
    sentence: int | None = None
    source: int | None = None


class Section(BaseModel):
    """A section. Its heading is empty if it has none."""

    number: int
    role: Role
    heading: str
    can_change: bool
    can_expand: bool


class Version(BaseModel):
    """A version was made from the one it `follows`. An undo `restores` an earlier one.

    Its `number` stays when others are deleted.
    """

    id: str
    number: int
    timestamp: str
    follows: str | None = None
    request: str | None = None
    kind: Literal["first", "rewrite", "add", "expand", "edit", "undo", "update"] = "first"
    restores: str | None = None


class Difference(BaseModel):
    """By section, the sentences and sources that came, went or were reworded."""

    markdown: str
    html: str


def queue_version(
    runs: Runs, log: ResearchLog, work: Callable[[Parts, Control], ResearchLog]
) -> Started:
    """Queue work on a log in hand. It would write back whatever was deleted before it began."""

    def unless_deleted(parts: Parts, control: Control) -> ResearchLog:
        with at_work(parts.config.home, control):
            now = runs.log(log.id)
            if (now.report, now.sources) != (log.report, log.sources):
                raise NotNow("The report has changed meanwhile. Look at it, and ask again.")
            return work(parts, control)

    return Started(id=runs.queue(log.topic, unless_deleted, log.id))


def version_routes(runs: Runs) -> APIRouter:
    """The routes that make a next version return an id to follow, as a run's start does."""
    router = APIRouter(prefix="/api/research/{id}", tags=["Versions"])

    def report(id: str) -> ResearchLog:
        log = with_report(runs.log(id))
        if log.table:
            raise NotNow("An evidence table is not edited or updated. Add rows or columns to it.")
        return log

    def edit(log: ResearchLog, **values: object) -> Started:
        args = parse_arguments(ReviseArgs, values)
        return queue_version(runs, log, lambda p, c: _revise(p, log, args, c))

    @router.post("/revise")
    def change_the_report(id: str, asked: EditRequest) -> Started:
        """Queues the version after exactly this one. A refused edit says why in its status."""
        log, pointed = report(id), None
        if asked.section is not None:
            pointed = Edit(action="change", asks=asked.request, section=_place(log, asked.section))
        return edit(log, pointed=pointed, **asked.model_dump(exclude={"section"}))

    @router.post("/expand")
    def expand_a_section(id: str, asked: Expansion) -> Started:
        """Queues a version with more at the section's end. It searches only if it has to."""
        log, request = report(id), "Expand a section"
        if _place(log, asked.section) not in body_of(log):
            raise UsageError("Only a section of the report's body can be expanded.")
        pointed = Edit(action="expand", asks=request, section=asked.section)
        return edit(log, request=request, pointed=pointed)

    @router.post("/remove")
    def remove_from_the_report(id: str, asked: Removal) -> Started:
        """Queues a version without it, and without what rests on it. No model is needed."""
        log = report(id)
        # A request is listed and searched, so it holds none of the words that are to go.
        match asked.section, asked.sentence, asked.source:
            case int(place), None, None:
                pointed = Edit(action="remove", section=_place(log, place))
                return edit(log, request="Remove a section", pointed=pointed)
            case None, int(index), None:
                if not 0 <= index < len(log.claims):
                    raise UsageError(f"The report has no sentence {index}.")
                pointed = Edit(action="remove", sentence=index)
                return edit(log, request="Remove a sentence", pointed=pointed)
            case None, None, int(number):
                if not 0 < number <= len(log.sources) or number in log.dropped:
                    raise UsageError(f"The report has no source {number}.")
                return edit(log, request=f"Drop source {number}")
        raise UsageError("Name exactly one of section, sentence and source.")

    @router.post("/update")
    def ask_what_has_changed(id: str) -> Started:
        """Queues a check of the newest version's sources. Only a change makes a new version."""
        log, args = latest(runs.logs, report(id)), UpdateArgs(send_private=False, read=())
        return queue_version(runs, log, lambda p, c: update(p, log, args, c))

    @router.post("/undo")
    def undo_the_last_change(id: str) -> Started:
        """Queues a version that is the one before the newest, word for word. Tables too."""
        log = latest(runs.logs, with_report(runs.log(id)))
        return queue_version(runs, log, lambda p, c: _undo(p, log, c))

    @router.post("/restore")
    def restore_this_version(id: str) -> Started:
        """Queues a newest version that is this older one, word for word. Tables too."""
        log = with_report(runs.log(id))
        return queue_version(runs, log, lambda p, c: restore(p, log, c))

    @router.get("/sections")
    def list_the_sections(id: str) -> list[Section]:
        """In the report's order. In its `html`, each heading is an h2 or an h3."""
        log = with_report(runs.log(id))
        own, body = {} if log.table else editable(log), body_of(log)
        sections = enumerate(document_of(log).sections)
        return [
            Section(
                number=n, role=s.role, heading=s.heading, can_change=n in own, can_expand=n in body
            )
            for n, s in sections
        ]

    @router.get("/versions")
    def list_the_versions(id: str) -> list[Version]:
        """All versions of this report or table, the oldest first."""
        line = versions_of(runs.logs, with_report(runs.log(id)))
        return list(map(_version, line, numbers_of(line).values()))

    @router.get("/difference")
    def compare_two_versions(id: str, since: str | None = None) -> Difference:
        """What changed from the version `since`, or else from the one that this was made from."""
        log = with_report(runs.log(id))
        if not (since := since or (log.revision.of if log.revision else None)):
            raise NotNow(f"{id} is the first version, so there is no difference to show.")
        markdown = compared(with_report(runs.log(since)), log)
        return Difference(markdown=markdown, html=reply_html(markdown))

    return router


def _place(log: ResearchLog, section: int) -> int:
    if section not in editable(log):
        raise UsageError(f"The report has no section {section} that can be changed.")
    return section


def _version(log: ResearchLog, number: int) -> Version:
    made = {"follows": log.revision.of, **dict(log.revision)} if log.revision else {}
    return Version(id=log.id, number=number, timestamp=log.timestamp, **made)


def _undo(parts: Parts, log: ResearchLog, control: Control) -> ResearchLog:
    """An edit that stood before it in the queue has made a newer version by now."""
    return undo(parts, latest(parts.logs, log), control)


def _revise(parts: Parts, log: ResearchLog, args: ReviseArgs, control: Control) -> ResearchLog:
    """Where the terminal would name another command, this carries it out."""
    try:
        return revise(parts, log, args, control)
    except NeedsAModel as error:
        raise UsageError(_NO_MODEL) from error
    except NotAnEdit as meant:
        if meant.action == "undo":
            return _undo(parts, log, control)
        return update(parts, log, UpdateArgs(send_private=False, read=()), control)
