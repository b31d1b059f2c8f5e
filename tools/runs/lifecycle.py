"""Start, resume or revise a run."""

from functools import partial

from tools.definitions import ResearchArgs, ReviseArgs
from tools.parts import NOTHING_TO_SEARCH, Parts
from tools.records.difference import between
from tools.records.events import AnswerReady, Notice
from tools.records.log import ResearchLog, Revision
from tools.records.log_store import read_log
from tools.research.draft import NotEdited
from tools.research.follow_up.edits import make_edits, refuse_quotations
from tools.research.follow_up.request import Request
from tools.research.journal import Journal
from tools.research.run import run
from tools.research.settings import RunSettings, settle
from tools.research.steps.desk import Desk
from tools.research.table.run import fill_table
from tools.runs.carrying import Work, as_before, as_saved, carry_out, next_version, workbook_of
from tools.runs.release_1 import upgrade
from tools.search.private.details import with_details
from tools.search.profiles import named_profile
from utils.at_work import at_work
from utils.control import Control
from utils.errors import UsageError

Sources = dict[str, bool | list[str]]  # The settings "web", "docs" and "libraries" of a log.


def research(parts: Parts, args: ResearchArgs, control: Control) -> ResearchLog:
    """Research a topic and return its log."""
    with at_work(parts.config.home, control):
        log = prepare(parts, args)
        with workbook_of(parts, log).held():
            return carry_out(parts, log, control, partial(run, conversation=args.conversation))


def prepare(parts: Parts, args: ResearchArgs, sources: Sources | None = None) -> ResearchLog:
    """The log of a run that has its id and has not begun. Once saved, `resume` carries it out.

    Without `sources`, it has those of `parts`.
    """
    profiles = parts.profiles  # A fault in them is an error before anything has started.
    named = named_profile(profiles, args.profile) if args.profile else None
    log = ResearchLog(id="", topic=args.topic, timestamp="")
    log.settings = {
        **settle(args, parts.config.deep_research).model_dump(mode="json"),
        **(sources or _sources_of(parts)),
        **({"profile_chosen_by": "the request"} if named else {}),
    }
    parts.logs.start(log)
    return log


def resume(parts: Parts, log: ResearchLog, control: Control, is_new: bool = False) -> ResearchLog:
    """Carry a run on from its last finished step. A finished one is only shown.

    One that `is_new` has waited in a queue, and takes the sources that are in use by now.
    """
    if log.is_unfinished:
        with at_work(parts.config.home, control), workbook_of(parts, log).held():
            log = as_saved(parts, log)  # Another Footnote may have got further meanwhile.
            if is_new and "model" not in log.settings:  # Which is entered as a run begins.
                log.settings.pop("libraries", None)
                log.settings |= _sources_of(parts)
            if log.is_unfinished:
                return _carry_on(parts, log, control)
            workbook_of(parts, log).discard()
    parts.events.emit(Notice(f"{log.id} is finished. {log.stop_reason}", "info"))
    if log.report:
        parts.events.emit(AnswerReady(log.report))
    return log


def revise(
    parts: Parts, earlier: ResearchLog, args: ReviseArgs, control: Control, whole: bool = False
) -> ResearchLog:
    """Make a report's next version. Unless `whole`, only what changed is shown."""
    with at_work(parts.config.home, control):
        earlier = as_saved(parts, earlier)
        log, revision = _follow_up_log(parts, earlier, args, control)
        with as_before(parts, log, control) as own:
            parts.logs.start(log)
            with workbook_of(parts, log).held():
                return carry_out(own, log, control, partial(_follow_up, revision, earlier, whole))


def _sources_of(parts: Parts) -> Sources:
    if not (parts.use_web or parts.files.in_use):
        raise UsageError(NOTHING_TO_SEARCH)
    return {"web": parts.use_web, **parts.files.recorded()}


def _carry_on(parts: Parts, log: ResearchLog, control: Control) -> ResearchLog:
    upgrade(log, parts.profiles)
    work: Work = run
    if log.table:
        work = fill_table
    elif log.revision:
        work = partial(_follow_up, log.revision, read_log(parts.logs.path(log.revision.of)), True)
    with as_before(parts, log, control) as own:
        if log.report and all(model.is_small for model in own.models):
            raise UsageError(
                f"{log.id} has a report of quotations. Only a model of 3B or more can add to that."
            )
        return carry_out(own, log, control, work)


def _follow_up_log(
    parts: Parts, earlier: ResearchLog, args: ReviseArgs, control: Control
) -> tuple[ResearchLog, Revision]:
    """A copy of the earlier log that says what is to change. It has no id of its own yet."""
    if earlier.table:
        raise UsageError(
            f"{earlier.id} is an evidence table, which is added to and not rewritten. Add a row or "
            f"a column: on its page, or in a terminal with `table {earlier.id} --row NAME`."
        )
    log = next_version(earlier, args.read, "follow up")
    upgrade(log, parts.profiles)
    if not (before := log.brief):
        raise UsageError(f"{earlier.id} has no plan to follow up.")
    log.status, log.report, log.tree = "running", "", None
    if not earlier.revision or earlier.revision.kind == "update":
        log.settings["searched_on"] = earlier.timestamp[:10]
    log.settings["send_private"] = args.send_private  # Leave to send is given for one request.
    desk = Desk.of(parts, Journal(parts, log, None), control, None)
    with desk.journal.stage("plan"):
        request = Request(earlier, log, before, args, desk.models)
        log.revision = request.revision()
    log.brief = with_details(request.brief, (*args.conversation, args.request), args.request)
    return log, log.revision


def _follow_up(
    revision: Revision, earlier: ResearchLog, whole: bool, desk: Desk, settings: RunSettings
) -> str | None:
    """Without edits, a rewrite is an ordinary run whose search has ended."""
    log = desk.journal.log
    log.search_ended = earlier.stop_reason or "The search was that of the earlier run."
    try:
        if revision.kind == "rewrite" and not revision.edits:
            run(desk, settings)
            refuse_quotations(log, earlier)
        else:
            make_edits(desk, settings, revision, earlier)
    except NotEdited as error:
        log.report, log.tree, log.claims, log.lost_model = "", None, [], False
        log.status, log.stop_reason = error.status, f"{error} The report stays as it was."
        revision.given_up = True
    return between(earlier, log) if log.report and not whole else None
