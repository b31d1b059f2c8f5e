"""See a run to its end. Its log is saved however that comes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from tools.local_files import LocalFiles
from tools.models.catalog import open_model
from tools.models.chat import ChatModel
from tools.parts import Parts
from tools.reading.folders import shown
from tools.records.events import AnswerReady, Notice, RunEnded, RunStarted
from tools.records.log import ResearchLog, Usage
from tools.records.log_store import read_log
from tools.records.source import Source
from tools.research.extract.by_words import model_named
from tools.research.journal import Journal
from tools.research.settings import RunSettings, recorded
from tools.research.steps.desk import Desk
from tools.research.workbook import Workbook
from tools.runs.upkeep import catch_up, learn_from, rebuild_index
from utils.control import Control
from utils.errors import Cancelled, ModelError, StoreError, UsageError

# Brings the desk's run to its end. It returns what to show, if that is not the whole report.
Work = Callable[[Desk, RunSettings], str | None]
WRITTEN_ANEW = ("write", "check", "save")  # A resumed run does these stages again.


def workbook_of(parts: Parts, log: ResearchLog) -> Workbook:
    """What an unfinished run has fetched and written."""
    return Workbook(parts.logs.workbook(log.id), parts.warn)


def as_saved(parts: Parts, log: ResearchLog) -> ResearchLog:
    """The home's own log of a run. One from elsewhere must not choose files on this machine."""
    path = parts.logs.path(log.id)
    if not path.is_file():
        log.settings["docs"] = []
        log.settings.pop("libraries", None)
        return log
    saved = read_log(path)
    if (saved.topic, saved.timestamp) != (log.topic, log.timestamp):
        raise UsageError(f"Another run in {parts.logs.folder} has the id {log.id}.")
    return log if saved == log else saved


def next_version(earlier: ResearchLog, read: Sequence[Source], to: str) -> ResearchLog:
    """A copy to work on, with what the chat has `read` since. Raises UsageError."""
    if not earlier.report:
        cure = " Resume it first." if earlier.is_unfinished else ""
        what = "table" if earlier.table else "report"
        raise UsageError(f"{earlier.id} has no {what} to {to}.{cure}")
    log = earlier.model_copy(deep=True)
    log.sources += [source for source in read if source.n > len(earlier.sources)]
    log.usage, log.changes = Usage(), []
    return log


@contextmanager
def as_before(parts: Parts, log: ResearchLog, control: Control) -> Iterator[Parts]:
    """Parts for one run alone, with the files that it had and the model that it names."""
    own = parts.copy()
    own.writer = _model_asked_for(parts, log) or parts.writer
    # Once off the web, always: its queries may have taken words from the user's files.
    own.use_web = log.settings["web"] = parts.use_web and bool(log.settings.get("web", True))
    now = parts.files.recorded()
    had = {kind: list(log.settings.get(kind, ())) for kind in ("docs", "libraries")}
    new = {kind: [each for each in had[kind] if each not in now.get(kind, ())] for kind in had}
    with ExitStack() as stack:
        docs = (shown(Path(path).name or path) for path in new["docs"])
        if named := [*docs, *(f"the library “{name}”" for name in new["libraries"])]:
            parts.events.emit(Notice(f"Searching {', '.join(named)} too, as before.", "info"))
            files = LocalFiles(parts.config, parts.reader, parts.events, parts.small)
            own.files = stack.enter_context(closing(files))
            for problem in (*files.add_again(now, control), *files.add_again(new, control)):
                parts.warn(problem)
        yield own


def _model_asked_for(parts: Parts, log: ResearchLog) -> ChatModel | None:
    name = model_named(log.revision.request) if log.revision and not log.table else None
    try:
        return open_model(name, parts.config) if name else None
    except ModelError as error:
        raise UsageError(f"“{name}” was taken for the model to rewrite with. {error}") from error


def carry_out(parts: Parts, log: ResearchLog, control: Control, work: Work) -> ResearchLog:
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
        log.status, log.stop_reason = "stopped", desk.control.root.why_stopped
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
    log.failures = [f for f in log.failures if f.stage not in WRITTEN_ANEW]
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
