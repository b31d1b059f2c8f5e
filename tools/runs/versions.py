"""The versions of a report: the latest, what each changed, and taking a change back."""

from contextlib import suppress

from tools.parts import Parts
from tools.records.difference import between
from tools.records.events import AnswerReady, Notice
from tools.records.log import ResearchLog, Revision, Usage
from tools.records.log_store import LogStore, read_log
from tools.runs.carrying import as_saved, workbook_of
from utils.at_work import at_work
from utils.control import Control
from utils.errors import StoreError, UsageError
from utils.text import shorten


def latest(store: LogStore, log: ResearchLog) -> ResearchLog:
    """The newest finished version that descends from a log, or else the log."""
    line = _descent(store, log)
    return read_log(store.path(line[-1].id)) if line[1:] else log


def earliest(store: LogStore, log: ResearchLog) -> ResearchLog:
    """The first version that a log descends from, of those that are still there."""
    seen = {log.id}
    with suppress(StoreError):
        while log.revision and log.revision.of not in seen:
            seen.add(log.revision.of)
            log = read_log(store.path(log.revision.of), migrate=False)
    return log


def versions_of(store: LogStore, log: ResearchLog) -> list[ResearchLog]:
    """All finished versions of a report, the oldest first. An old one may lack its tree."""
    line = _descent(store, earliest(store, log))
    # Ids go by the clock, which may have been put back.
    return line if any(each.id == log.id for each in line) else [*line, log]


def _descent(store: LogStore, log: ResearchLog) -> list[ResearchLog]:
    ids, line = store.ids(), {log.id: log}
    for run_id in reversed(ids[: ids.index(log.id)] if log.id in ids else []):
        with suppress(StoreError):  # `history` tells of a damaged log.
            later = read_log(store.path(run_id), migrate=False)
            if later.report and later.revision and later.revision.of in line:
                line[run_id] = later
    return list(line.values())


def difference(store: LogStore, log: ResearchLog) -> str:
    """What a version changed, in Markdown. Raises UsageError."""
    if not log.tree:
        raise UsageError(f"{log.id} has no report, so it changed nothing.")
    return between(_before(store, log, "there is no difference to show"), log)


def undo(parts: Parts, log: ResearchLog, control: Control) -> ResearchLog:
    """Save a version that is the one before, word for word. Raises UsageError and StoreError."""
    store = parts.logs
    with at_work(parts.config.home, control):
        undone = log = as_saved(parts, log)
        seen = set()
        # An undo stands for the version that it restored, so the next one goes further back.
        while undone.revision and (name := undone.revision.restores) and name not in seen:
            seen.add(name)
            undone = _version(store, name)
        new = _before(store, undone, "there is nothing to undo")
        restored, request = new.id, undone.revision.request if undone.revision else ""
        new.revision = Revision(of=log.id, request="Undo", kind="undo", restores=restored)
        known = {source.url for source in new.sources}
        for source in (source for source in log.sources if source.url not in known):
            new.sources.append(source.model_copy(update={"n": len(new.sources) + 1}))
        new.usage, new.lost_model, new.changes = Usage(), False, []
        store.start(new)
        store.save(new)
        workbook_of(parts, new).discard()
    told = f"Undid “{shorten(request, 120)}”. {new.id} is {restored} again, word for word."
    parts.events.emit(Notice(told, "info"))
    parts.events.emit(AnswerReady(between(log, new)))
    return new


def _before(store: LogStore, log: ResearchLog, otherwise: str) -> ResearchLog:
    if not log.revision:
        raise UsageError(f"The report stands at its first version, {log.id}, so {otherwise}.")
    return _version(store, log.revision.of)


def _version(store: LogStore, run_id: str) -> ResearchLog:
    if not (store.path(run_id).is_file() and (log := read_log(store.path(run_id))).tree):
        raise UsageError(f"The earlier version, {run_id}, has no report in {store.folder}.")
    return log
