"""The versions of a report: the latest, what each changed, and taking a change back."""

from contextlib import suppress

from tools.parts import Parts
from tools.records.difference import between, compared
from tools.records.events import AnswerReady, Notice
from tools.records.log import ResearchLog, Revision, Usage
from tools.records.log_store import LogStore, read_log
from tools.records.numbers import numbers_of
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
    return compared(_before(store, log, "there is no difference to show"), log)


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
        if undone.revision and undone.revision.kind == "undo":  # Taking that back would redo.
            raise UsageError(
                "The last undo went back to a version that has since been deleted, so there is no "
                "way further back from here. Open an earlier version to go on from it."
            )
        old = _before(store, undone, "there is nothing to undo")
        request = undone.revision.request if undone.revision else ""
        revision = Revision(of=log.id, request="Undo", kind="undo", restores=old.id)
        return _again(parts, old, log, revision, f"Undid “{shorten(request, 120)}”. ")


def restore(parts: Parts, log: ResearchLog, control: Control) -> ResearchLog:
    """Save an older version again as the newest. Undo takes that back. Raises as `undo` does."""
    with at_work(parts.config.home, control):
        line = versions_of(parts.logs, log)
        if line[-1].id == log.id:
            raise UsageError(f"{log.id} is the newest version already.")
        request = f"Restore version {numbers_of(line)[log.id]}"
        revision = Revision(of=line[-1].id, request=request, kind="edit")
        old, newest = (_version(parts.logs, each.id) for each in (log, line[-1]))
        return _again(parts, old, newest, revision)


def _again(
    parts: Parts, old: ResearchLog, log: ResearchLog, revision: Revision, lead: str = ""
) -> ResearchLog:
    """Save `old` as the version after `log`, with the sources that were read since."""
    fresh = {"revision": revision, "usage": Usage(), "lost_model": False, "changes": []}
    new, known = old.model_copy(update=fresh, deep=True), {source.url for source in old.sources}
    for source in (source for source in log.sources if source.url not in known):
        new.sources.append(source.model_copy(update={"n": len(new.sources) + 1}))
    parts.logs.start(new)
    parts.logs.save(new)
    workbook_of(parts, new).discard()
    parts.events.emit(Notice(f"{lead}{new.id} is {old.id} again, word for word.", "info"))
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
