"""Start, resume or revise a run, and see it to its end. Its log is saved however that comes."""

from collections.abc import Callable, Iterator, Sequence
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
from tools.research.extract.by_words import model_named
from tools.research.follow_up import add_to_report, understand
from tools.research.journal import Journal
from tools.research.run import run
from tools.research.settings import RunSettings, recorded, settle
from tools.research.steps.desk import Desk
from tools.research.workbook import Workbook
from tools.runs.upkeep import catch_up, learn_from, rebuild_index
from tools.search.profiles import named_profile
from utils.control import Control
from utils.errors import Cancelled, ModelError, StoreError, UsageError


def research(parts: Parts, args: ResearchArgs, control: Control) -> ResearchLog:
    """Research a topic and return its log."""
    log = prepare(parts, args)
    with _workbook(parts, log).held():
        return _carry_out(parts, log, control, conversation=args.conversation)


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
    log = earlier.model_copy(
        deep=True, update={"usage": Usage(), "status": "running", "report": "", "tree": None}
    )
    log.search_ended = earlier.stop_reason
    journal = Journal(parts, log, None)  # It has no id until the request proves to be sound.
    with journal.stage("plan"):
        models = Desk.of(parts, journal, control, None).models
        log.revision, log.brief = understand(earlier, args.request, parts.profiles, models)
    if log.revision.kind == "rewrite":
        log.outline = None
        is_resized = log.brief.words != (earlier.brief and earlier.brief.words)
        log.settings["length"] = args.length or (None if is_resized else log.settings.get("length"))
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
    conversation: Sequence[str] = (),
) -> ResearchLog:
    settings = recorded(log, parts.config.deep_research)
    if log.revision and not earlier:
        earlier = read_log(parts.logs.path(log.revision.of))
    journal = Journal(parts, log, parts.logs)
    desk = Desk.of(parts, journal, control, parts.writer or parts.model)

    def work() -> str:
        _reopen(desk)
        if earlier and log.revision and log.revision.kind != "rewrite":
            news = add_to_report(desk, settings, earlier)
            return log.report if whole else news
        run(desk, settings, conversation)
        return log.report

    _see_through(desk, settings, work)
    if log.status != "stopped":  # This comes after the report, so that nobody waits for it.
        for problem in [*learn_from(parts, log), *catch_up(parts)]:
            journal.fail("save", "memory", problem)
            journal.save()
    if not log.is_unfinished:
        journal.workbook.discard()
    return log


def _reopen(desk: Desk) -> None:
    """Take out of the log whatever an earlier write-up put in, and get the slow parts ready."""
    parts, log = desk.parts, desk.journal.log
    if log.lost_model:  # Its outline may be the fallback's.
        log.outline = None
    log.status, log.stop_reason, log.report, log.lost_model = "running", "", "", False
    log.claims, log.key_findings, log.conflicts, log.papers, log.removed = [], [], [], [], []
    log.tree = None
    log.failures = [f for f in log.failures if f.stage not in ("write", "check", "save")]
    writer, planner = desk.models.for_job("write"), desk.models.for_job("plan")
    log.settings["model"] = writer.name if writer else None
    log.settings["no_model"] = not (parts.models or parts.wants_model)
    log.settings.setdefault("planning_model", planner.name if planner else None)
    if parts.models and not writer:
        reason = "A model under 3B parameters invents when it writes, so the sources are quoted."
        desk.journal.fail("write", parts.models[0].name, reason)
    desk.journal.save()
    parts.warm_up(checker=False)  # The checker would hold the first findings up.
    if parts.use_web and not log.rounds and parts.memory.needs_rebuild():
        try:
            rebuild_index(parts, desk.control)
        except StoreError as error:
            desk.journal.fail("recall", "the index", str(error))


def _see_through(desk: Desk, settings: RunSettings, work: Callable[[], str]) -> None:
    """Do the work, which returns what is new to the user. However it ends, the log is saved."""
    journal, log, events = desk.journal, desk.journal.log, desk.parts.events
    before = log.model_copy(deep=True) if log.report else None
    news = ""
    try:
        events.emit(RunStarted(log.id, log.topic, settings.depth, log.revision))
        news = work()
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
            events.emit(AnswerReady(news))
        for text in desk.control.take_directions():
            desk.parts.warn(f"“{text}” came too late for this run. Ask for it as a follow-up.")
        events.emit(RunEnded(status, reason, journal.path, journal.log.is_unfinished))
