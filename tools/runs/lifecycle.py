"""Start, resume or revise a run, and see it to its end. Its log is saved however that comes."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from tools.definitions import ResearchArgs, ReviseArgs
from tools.local_files import LocalFiles
from tools.models.catalog import open_model
from tools.models.chat import ChatModel
from tools.parts import NOTHING_TO_SEARCH, Parts
from tools.records.events import AnswerReady, Notice, RunEnded, RunStarted
from tools.records.log import ResearchLog, Usage
from tools.records.log_store import read_log
from tools.research.course import take_course
from tools.research.follow_ups import model_named, understand
from tools.research.inquiry import Inquiry
from tools.research.journal import Journal
from tools.research.routing import named_profile
from tools.research.settings import RunSettings, recorded, settle
from tools.research.sizes import size_of_rewrite
from tools.research.topic import read_topic
from tools.research.upkeep import catch_up, learn_from
from tools.research.workbook import Workbook
from utils.control import Control
from utils.errors import Cancelled, ModelError, UsageError


def research(parts: Parts, args: ResearchArgs, control: Control) -> ResearchLog:
    """Research a topic and return its log."""
    log = prepare(parts, args)
    with _workbook(parts, log).held():
        return _carry_out(parts, log, control)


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
    if log.is_unfinished:
        with _workbook(parts, log).held():
            log = _as_saved(parts, log)  # Another Footnote may have got further meanwhile.
            if log.is_unfinished:
                if log.report and not parts.models:
                    raise UsageError(
                        f"{log.id} has a report of quotations. Only a model can add to that."
                    )
                with _as_before(parts, log, control) as own:
                    return _carry_out(own, log, control)
            _workbook(parts, log).discard()
    parts.events.emit(Notice(f"{log.id} is finished. {log.stop_reason}", "info"))
    if log.report:
        parts.events.emit(AnswerReady(log.report))
    return log


def revise(
    parts: Parts, earlier: ResearchLog, args: ReviseArgs, control: Control, whole: bool = False
) -> ResearchLog:
    """Follow a report up, in a run of its own. Unless `whole`, only what changed is shown."""
    earlier = _as_saved(parts, earlier)
    if not earlier.report:
        cure = f" Finish it with `resume {earlier.id}`." if earlier.is_unfinished else ""
        raise UsageError(f"{earlier.id} has no report to follow up.{cure}")
    revision = understand(earlier, args.request, args.length)
    log = earlier.model_copy(deep=True, update={"revision": revision, "usage": Usage()})
    log.status, log.report, log.tree = "running", "", None
    if revision.kind == "rewrite":
        log.settings["size"] = size_of_rewrite(earlier, args)
        log.settings["length"] = args.length or log.settings.get("length")
    with _as_before(parts, log, control) as own:
        parts.logs.start(log)
        with _workbook(parts, log).held():
            return _carry_out(own, log, control, earlier, whole)


def _workbook(parts: Parts, log: ResearchLog) -> Workbook:
    return Workbook(parts.logs.workbook(log.id), parts.warn)


def _as_saved(parts: Parts, log: ResearchLog) -> ResearchLog:
    """The home's own log of a run. One from elsewhere must not choose files on this machine."""
    path = parts.logs.path(log.id)
    if not path.is_file():
        log.settings["docs"] = []
        return log
    saved = read_log(path)
    if (saved.topic, saved.timestamp) != (log.topic, log.timestamp):
        raise UsageError(f"Another run in {parts.logs.folder} has the id {log.id}.")
    return log if saved == log else saved


@contextmanager
def _as_before(parts: Parts, log: ResearchLog, control: Control) -> Iterator[Parts]:
    """Parts for one run alone, with the files that it had and the model that it names."""
    own = parts.copy()
    own.writer = _model_asked_for(parts, log) or parts.writer
    # Once off the web, always: its queries may have taken words from the user's files.
    own.use_web = log.settings["web"] = parts.use_web and bool(log.settings.get("web", True))
    paths = [Path(path) for path in log.settings.get("docs", [])]
    with ExitStack() as stack:
        if new := [path for path in paths if path not in parts.files.roots]:
            named = ", ".join(map(str, new))
            parts.events.emit(Notice(f"Searching {named} too, as before.", "info"))
            files = LocalFiles(parts.config, parts.reader, parts.events)
            own.files = stack.enter_context(closing(files))
            for path in (*parts.files.roots, *new):
                try:
                    files.add([path], control)
                except UsageError as error:
                    parts.warn(str(error))
        yield own


def _model_asked_for(parts: Parts, log: ResearchLog) -> ChatModel | None:
    name = model_named(log.revision.request) if log.revision else None
    try:
        return open_model(name, parts.config) if name else None
    except ModelError as error:
        raise UsageError(f"“{name}” was taken for the model to rewrite with. {error}") from error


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
    _see_through(Inquiry(parts, read_topic(log.topic), journal, control), settings, earlier, whole)
    if log.status != "stopped":  # This comes after the report, so that nobody waits for it.
        for problem in [*learn_from(parts, log), *catch_up(parts)]:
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
        for text in inquiry.control.take_directions():
            inquiry.parts.warn(f"“{text}” came too late for this run. Ask for it as a follow-up.")
        events.emit(RunEnded(status, reason, journal.path, journal.log.is_unfinished))
