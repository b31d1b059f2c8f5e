"""Start, resume or revise a run, and see it to its end. Its log is saved however that comes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tools.definitions import ResearchArgs, ReviseArgs
from tools.models.catalog import open_model
from tools.records.events import AnswerReady, Notice, RunEnded, RunStarted
from tools.records.log import ResearchLog, Usage
from tools.records.log_store import read_log
from tools.research.course import take_course
from tools.research.follow_ups import model_named, understand
from tools.research.inquiry import Inquiry
from tools.research.journal import Journal
from tools.research.parts import NOTHING_TO_SEARCH, Parts
from tools.research.routing import named_profile
from tools.research.settings import RunSettings, recorded, settle
from tools.research.sizes import size_of_rewrite
from tools.research.topic import read_topic
from tools.research.upkeep import learn_from
from utils.control import Control
from utils.errors import Cancelled, UsageError


def research(parts: Parts, args: ResearchArgs, control: Control) -> ResearchLog:
    """Research a topic and return its log."""
    return _carry_out(parts, prepare(parts, args), control)


def prepare(parts: Parts, args: ResearchArgs) -> ResearchLog:
    """The log of a run that has its id and has not begun. Once saved, `resume` carries it out."""
    profiles = parts.profiles  # A fault in them is an error before anything has started.
    named = named_profile(profiles, args.profile) if args.profile else None
    if not (parts.use_web or parts.files.in_use):
        raise UsageError(NOTHING_TO_SEARCH)
    log = ResearchLog(id="", topic=args.topic, timestamp="")
    log.settings = {
        **settle(args, parts.config.deep_research).model_dump(mode="json"),
        "web": parts.use_web,
        "docs": [str(path) for path in parts.files.roots],
        **({"profile": named.name, "profile_chosen_by": "the request"} if named else {}),
    }
    parts.logs.start(log)
    return log


def resume(parts: Parts, log: ResearchLog, control: Control) -> ResearchLog:
    """Carry a run on from its last finished step. A finished one is only shown."""
    if not log.is_unfinished:
        parts.events.emit(Notice(f"{log.id} is finished. {log.stop_reason}", "info"))
        if log.report:
            parts.events.emit(AnswerReady(log.report))
        return log
    if log.report and not parts.models:
        raise UsageError(f"{log.id} has a report of quotations. Only a model can add to that.")
    with _as_before(parts, log, control):
        return _carry_out(parts, log, control)


def revise(
    parts: Parts, earlier: ResearchLog, args: ReviseArgs, control: Control, whole: bool = False
) -> ResearchLog:
    """Follow a report up, in a run of its own. Unless `whole`, only what changed is shown."""
    if not earlier.report:
        cure = f" Finish it with `resume {earlier.id}`." if earlier.is_unfinished else ""
        raise UsageError(f"{earlier.id} has no report to follow up.{cure}")
    revision = understand(earlier, args.request, args.length)
    name, usual = model_named(args.request), parts.writer
    writer = open_model(name, parts.config) if name else usual
    log = earlier.model_copy(deep=True, update={"revision": revision, "usage": Usage()})
    log.status, log.report = "running", ""
    if revision.kind == "rewrite":
        log.settings["size"] = size_of_rewrite(earlier, args)
        log.settings["length"] = args.length or log.settings.get("length")
    with _as_before(parts, earlier, control):
        parts.logs.start(log)
        parts.writer = writer
        try:
            return _carry_out(parts, log, control, earlier, whole)
        finally:
            parts.writer = usual


@contextmanager
def _as_before(parts: Parts, log: ResearchLog, control: Control) -> Iterator[None]:
    """Give a run the files that it had, and keep it off the web if it was."""
    # A log from elsewhere must not choose files on this machine.
    is_own = parts.logs.path(log.id).is_file() and read_log(parts.logs.path(log.id)) == log
    paths = [Path(path) for path in log.settings.get("docs", [])] if is_own else []
    if new := [path for path in paths if path not in parts.files.roots]:
        parts.events.emit(Notice(f"Searching {', '.join(map(str, new))} too, as before.", "info"))
        try:
            parts.files.add(new, control)
        except UsageError as error:
            parts.warn(str(error))
    usual = parts.use_web
    parts.use_web = usual and bool(log.settings.get("web", True))
    try:
        yield
    finally:
        parts.use_web = usual


def _carry_out(
    parts: Parts,
    log: ResearchLog,
    control: Control,
    earlier: ResearchLog | None = None,
    whole: bool = True,
) -> ResearchLog:
    settings = recorded(log, parts.config.deep_research)
    if log.revision and not earlier:
        earlier = read_log(parts.logs.path(log.revision.of))
    journal = Journal(parts, log, parts.logs)
    with journal.workbook.held():
        inquiry = Inquiry(parts, read_topic(log.topic), journal, control)
        _see_through(inquiry, settings, earlier, whole)
        if log.status != "stopped":  # This comes after the report, so that nobody waits for it.
            for problem in learn_from(parts, log):
                journal.fail("save", "memory", problem)
                journal.save()
    if not log.is_unfinished:
        journal.workbook.discard()
    return log


def _see_through(
    inquiry: Inquiry, settings: RunSettings, earlier: ResearchLog | None, whole: bool
) -> None:
    journal, log, events = inquiry.journal, inquiry.journal.log, inquiry.parts.events
    before = log.model_copy(deep=True) if log.report else None
    news = ""
    try:
        events.emit(RunStarted(log.id, log.topic, settings.depth, log.revision))
        news = take_course(inquiry, settings, earlier)
    except (Cancelled, KeyboardInterrupt):
        log.status, log.stop_reason = "stopped", "Stopped by the user."
    except Exception as error:
        log.status, log.stop_reason = "failed", f"An unexpected error ended the run: {error!r}."
        raise
    finally:
        status, reason = log.status, log.stop_reason
        if before and status != "complete":  # The report of quotations is better than none.
            journal.log = before
        journal.save()
        if status == "complete":
            events.emit(AnswerReady(log.report if whole else news))
        events.emit(RunEnded(status, reason, journal.path, journal.log.is_unfinished))
