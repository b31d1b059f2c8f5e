"""Start, resume or revise a run, and see it to its end. Its log is saved however that comes."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

from tools.definitions import ResearchArgs, ReviseArgs
from tools.local_files import LocalFiles
from tools.models.catalog import open_model
from tools.models.chat import ChatModel
from tools.parts import NOTHING_TO_SEARCH, Parts
from tools.records.events import AnswerReady, Notice, RunEnded, RunStarted
from tools.records.log import ResearchLog, Usage
from tools.records.log_store import read_log
from tools.research.extract.by_words import model_named
from tools.research.follow_up import add_to_report, understand
from tools.research.journal import Journal
from tools.research.run import run
from tools.research.settings import RunSettings, recorded, settle
from tools.research.steps.desk import Desk
from tools.research.workbook import Workbook
from tools.runs.release_1 import upgrade
from tools.runs.upkeep import catch_up, learn_from, rebuild_index
from tools.search.private.details import with_details
from tools.search.profiles import named_profile
from utils.at_work import at_work
from utils.control import Control
from utils.errors import Cancelled, ModelError, StoreError, UsageError

# Brings the desk's run to its end. It returns what to show, if that is not the whole report.
Work = Callable[[Desk, RunSettings], str | None]


def research(parts: Parts, args: ResearchArgs, control: Control) -> ResearchLog:
    """Research a topic and return its log."""
    with at_work(parts.config.home, control):
        log = prepare(parts, args)
        with _workbook(parts, log).held():
            return _carry_out(parts, log, control, partial(run, conversation=args.conversation))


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
        **({"profile_chosen_by": "the request"} if named else {}),
    }
    parts.logs.start(log)
    return log


def resume(parts: Parts, log: ResearchLog, control: Control) -> ResearchLog:
    """Carry a run on from its last finished step. A finished one is only shown."""
    if log.is_unfinished:
        with at_work(parts.config.home, control), _workbook(parts, log).held():
            log = _as_saved(parts, log)  # Another Footnote may have got further meanwhile.
            if log.is_unfinished:
                return _carry_on(parts, log, control)
            _workbook(parts, log).discard()
    parts.events.emit(Notice(f"{log.id} is finished. {log.stop_reason}", "info"))
    if log.report:
        parts.events.emit(AnswerReady(log.report))
    return log


def revise(
    parts: Parts, earlier: ResearchLog, args: ReviseArgs, control: Control, whole: bool = False
) -> ResearchLog:
    """Follow a report up, in a run of its own. Unless `whole`, only what changed is shown."""
    with at_work(parts.config.home, control):
        earlier = _as_saved(parts, earlier)
        log = _follow_up_log(parts, earlier, args, control)
        with _as_before(parts, log, control) as own:
            parts.logs.start(log)
            with _workbook(parts, log).held():
                return _carry_out(own, log, control, partial(_follow_up, earlier, whole))


def _carry_on(parts: Parts, log: ResearchLog, control: Control) -> ResearchLog:
    upgrade(log, parts.profiles)
    work: Work = run
    if log.revision:
        work = partial(_follow_up, read_log(parts.logs.path(log.revision.of)), True)
    with _as_before(parts, log, control) as own:
        if log.report and all(model.is_small for model in own.models):
            raise UsageError(
                f"{log.id} has a report of quotations. Only a model of 3B or more can add to that."
            )
        return _carry_out(own, log, control, work)


def _follow_up_log(
    parts: Parts, earlier: ResearchLog, args: ReviseArgs, control: Control
) -> ResearchLog:
    """A copy of the earlier log that says what is to change. It has no id of its own yet."""
    log = earlier.model_copy(deep=True)
    upgrade(log, parts.profiles)
    if not (earlier.report and (before := log.brief)):
        cure = f" Finish it with `resume {earlier.id}`." if earlier.is_unfinished else ""
        raise UsageError(f"{earlier.id} has no report to follow up.{cure}")
    log.status, log.report, log.tree, log.usage = "running", "", None, Usage()
    log.settings["send_private"] = args.send_private  # Leave to send is given for one request.
    desk = Desk.of(parts, Journal(parts, log, None), control, None)
    with desk.journal.stage("plan"):
        log.revision, brief = understand(earlier, before, args, desk.models)
    log.brief = with_details(brief, (*args.conversation, args.request), args.request)
    if log.revision.kind == "rewrite":
        log.outline = None
        if args.length or log.brief.words != before.words:  # A named length wins over words.
            log.settings["length"] = args.length
    return log


def _follow_up(earlier: ResearchLog, whole: bool, desk: Desk, settings: RunSettings) -> str | None:
    log = desk.journal.log
    log.search_ended = earlier.stop_reason or "The search was that of the earlier run."
    if log.revision and log.revision.kind != "rewrite":
        news = add_to_report(desk, settings, log.revision, earlier)
        return None if whole else news
    run(desk, settings)
    return None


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


def _carry_out(parts: Parts, log: ResearchLog, control: Control, work: Work) -> ResearchLog:
    """Do a run's work, and then let memory learn from it."""
    settings = recorded(log, parts.config.deep_research)
    journal = Journal(parts, log, parts.logs)
    _see_through(Desk.of(parts, journal, control, parts.writer or parts.model), settings, work)
    if log.status != "stopped":  # This comes after the report, so that nobody waits for it.
        for problem in [*learn_from(parts, log), *catch_up(parts)]:
            journal.fail("save", "memory", problem)
            journal.save()
    if not log.is_unfinished:
        journal.workbook.discard()
    return log


def _see_through(desk: Desk, settings: RunSettings, work: Work) -> None:
    """However the work ends, the log is saved and the views are told."""
    journal, log, events = desk.journal, desk.journal.log, desk.parts.events
    before = log.model_copy(deep=True) if log.report else None
    news = None
    try:
        desk.control.send_directions(journal.accept_direction)
        events.emit(RunStarted(log.id, log.topic, settings.depth, log.revision))
        _reopen(desk)
        _get_ready(desk)
        news = work(desk, settings)
    except (Cancelled, KeyboardInterrupt):
        log.status, log.stop_reason = "stopped", "Stopped by the user."
    except Exception as error:
        log.status, log.stop_reason = "failed", f"An unexpected error ended the run: {error!r}."
        raise
    finally:
        status, reason = log.status, log.stop_reason
        if before and status != "complete":  # The report of quotations is better than none.
            journal.go_back_to(before)
        late = journal.drop_late_directions()
        journal.save()
        if status == "complete":
            events.emit(AnswerReady(news or log.report))
        for text in late:
            desk.parts.warn(f"“{text}” came too late for this run. Ask for it as a follow-up.")
        events.emit(RunEnded(status, reason, journal.path, journal.log.is_unfinished))


def _reopen(desk: Desk) -> None:
    """Take out of the log whatever an earlier write-up put in, and enter the models of this one."""
    parts, log = desk.parts, desk.journal.log
    writer, planner = desk.models.for_job("write"), desk.models.for_job("plan")
    name = writer.name if writer else None
    outline_failed = any(failure.target == "the outline" for failure in log.failures)
    if log.lost_model or outline_failed or log.settings.get("model") != name:
        log.outline = None  # It may be the fallback's, or lay out what this model may not see.
    log.status, log.stop_reason, log.report, log.tree = "running", "", "", None
    log.claims, log.key_findings, log.conflicts, log.papers, log.removed = [], [], [], [], []
    log.failures = [f for f in log.failures if f.stage not in ("write", "check", "save")]
    log.lost_model = False
    log.settings |= {"model": name, "no_model": not (parts.models or parts.wants_model)}
    log.settings.setdefault("planning_model", planner.name if planner else None)
    if parts.models and not writer:
        reason = "A model under 3B parameters invents when it writes, so the sources are quoted."
        desk.journal.fail("write", parts.models[0].name, reason)
    desk.journal.save()


def _get_ready(desk: Desk) -> None:
    """Start loading the small models, and mend the index before a new run consults it."""
    parts = desk.parts
    parts.warm_up(checker=False)  # The checker would hold the first findings up.
    if parts.use_web and not desk.journal.log.rounds and parts.memory.needs_rebuild():
        try:
            rebuild_index(parts, desk.control)
        except StoreError as error:
            desk.journal.fail("recall", "the index", str(error))
