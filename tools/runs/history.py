"""The saved runs: list them, search them, and tell which are waiting to be resumed."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache
from pathlib import Path

from pydantic import BaseModel

from tools.records.log import ResearchLog, Status
from tools.records.log_store import LogStore, read_log
from tools.records.numbers import number_after
from tools.research.workbook import is_in_use
from utils.errors import StoreError
from utils.words import has_words

_WORTH_MENTIONING = timedelta(days=7)


class Entry(BaseModel):
    """A run in a list. `resumable` is false while some process is working on it.

    One that is `superseded` has a later version. All versions have the same `first`.
    """

    id: str
    topic: str
    timestamp: str
    status: Status
    resumable: bool
    request: str | None
    superseded: bool = False
    sources: int
    path: str
    is_table: bool
    first: str = ""
    version: int | None = None  # An edit has none until it has a report.


def history(store: LogStore, words: str, warn: Callable[[str], None]) -> Iterator[Entry]:
    """The runs, the latest first. With `words`, those that have them all in topic or report."""
    heads = []
    for run_id, written in store.times().items():
        try:
            heads.append(_head(store.path(run_id), written))
        except StoreError as error:
            warn(str(error))
    parents = {entry.id: of for entry, of, _ in heads if of}
    superseded = {of for _, of, has_report in heads if has_report}
    numbers, last = {}, Counter[str]()
    for entry, of, has_report in reversed(heads):
        if has_report or not of:
            first = first_version(entry.id, parents)
            numbers[entry.id] = last[first] = number_after(last[first], entry.version or 0)
    for entry, _, _ in heads:
        first, version = first_version(entry.id, parents), numbers.get(entry.id)
        if not (version or entry.resumable):
            continue  # An edit that changed nothing.
        now = {"first": first, "version": version, "superseded": entry.id in superseded}
        if not words.strip() or _is_found(entry, words):
            resumable = entry.resumable and not is_in_use(store.workbook(entry.id))
            yield entry.model_copy(update=now | {"resumable": resumable})


def first_version(run_id: str, parents: Mapping[str, str]) -> str:
    """Where a run's line began. `parents` has what each later version was made from."""
    seen = set()
    while run_id in parents and run_id not in seen:
        seen.add(run_id)
        run_id = parents[run_id]
    return run_id


@lru_cache(maxsize=10_000)  # The page asks for the list every few seconds.
def _head(path: Path, written: int) -> tuple[Entry, str | None, bool]:
    """What a log alone tells: its entry, what it was made from, and whether it has a report."""
    log = read_log(path, migrate=False)
    entry = Entry(
        **log.model_dump(include={"id", "topic", "timestamp", "status"}),
        resumable=log.is_unfinished,
        request=log.revision.request if log.revision else None,
        sources=len(log.sources),
        path=str(path),
        is_table=log.table is not None,
        version=log.number,
    )
    return entry, log.revision.of if log.revision else None, bool(log.report)


def _is_found(entry: Entry, words: str) -> bool:
    if re.search(r"\d{6}", words) and words in entry.id:  # Its day, its time or all of it.
        return True
    with suppress(StoreError):  # Deleted meanwhile.
        report = read_log(Path(entry.path), migrate=False).report
        return has_words(f"{entry.topic} {entry.request or ''} {report}", words)
    return False


def is_resumable(store: LogStore, log: ResearchLog) -> bool:
    """Whether a run is unfinished, and nobody is at work on it."""
    return log.is_unfinished and not is_in_use(store.workbook(log.id))


def waiting(store: LogStore) -> ResearchLog | None:
    """The latest run of the past week that can be resumed. Only those with a workbook are read."""
    oldest = f"research_{datetime.now() - _WORTH_MENTIONING:%Y%m%d}"
    for folder in sorted(store.work.glob("research_*"), reverse=True):
        with suppress(StoreError):  # `history` tells of a damaged log.
            if folder.name >= oldest and is_resumable(
                store, log := read_log(store.path(folder.name))
            ):
                return log
    return None
