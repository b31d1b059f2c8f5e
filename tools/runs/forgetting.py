"""Take runs and sources out of every store."""

from collections.abc import Collection, Set
from dataclasses import dataclass
from pathlib import Path

from tools.parts import Parts
from tools.records.log import ResearchLog
from tools.records.source import SourceInfo
from tools.research.workbook import Workbook, is_in_use
from tools.search.query import Scope
from tools.search.scope import allows, parse_site
from utils.cache import open_cache
from utils.errors import UsageError
from utils.text import shorten
from utils.urls import canonical_url, is_web_url


@dataclass(frozen=True)
class Forgotten:
    """The runs that were deleted, how many documents went, and the runs that still quote those."""

    runs: list[ResearchLog]
    documents: int
    still_quoting: list[str]
    urls: Set[str] = frozenset()


def with_follow_ups(parts: Parts, log: ResearchLog) -> list[ResearchLog]:
    """A run and all its versions, since each holds the same report."""
    logs = {each.id: each for each in parts.logs.all(parts.warn)}

    def first(each: ResearchLog) -> str:
        seen = {each.id}
        while each.revision and each.revision.of in logs and each.revision.of not in seen:
            each = logs[each.revision.of]
            seen.add(each.id)
        return each.revision.of if each.revision else each.id

    return [each for each in logs.values() if first(each) == first(log)]


def forget_runs(parts: Parts, runs: list[ResearchLog]) -> Forgotten:
    """Delete runs, with the sources that no other run has read."""
    ids = {log.id for log in runs}
    others = [log for log in parts.logs.all(parts.warn) if log.id not in ids]
    recalling = [log for log in others if _unrecall(log, ids)]
    _refuse_if_running(parts, [*ids, *(log.id for log in recalling)])
    shared = {url for log in others for url in _addresses(log)}
    documents = parts.memory.forget({url for log in runs for url in _addresses(log)} - shared, ids)
    _clear_cache(parts)
    for log in recalling:
        parts.logs.save(log)
    for run_id in ids:  # Last, so that a failure above leaves something to try again with.
        parts.logs.remove(run_id)
    return Forgotten(runs, documents, [])


def forget_sources(parts: Parts, target: str) -> Forgotten:
    """Delete what was read at an address, on a site, or from a file or folder. Reports stay."""
    logs = list(parts.logs.all(parts.warn))
    failed = (failure.url for failure in parts.memory.experience.failures())
    known = {*parts.memory.urls(), *failed, *(s.url for log in logs for s in log.sources)}
    urls = {url for url in known if _is_meant(target, url)}
    if not urls:
        raise UsageError(
            f"Memory holds no run, conversation, address, site or file {shorten(target, 80)!r}. "
            "/memory and /history show what there is."
        )
    reading = [log for log in logs if urls.intersection(source.url for source in log.sources)]
    _refuse_if_running(parts, [log.id for log in reading])
    documents = parts.memory.forget(urls, ())
    _clear_cache(parts)
    for log in reading:
        Workbook(parts.logs.workbook(log.id), parts.warn).discard()
    return Forgotten([], documents, [log.id for log in reading], urls)


def forget_everything(parts: Parts) -> None:
    """Delete all runs, and empty memory and the cache."""
    ids = {*parts.logs.ids(), *(folder.name for folder in parts.logs.work.glob("research_*"))}
    _refuse_if_running(parts, ids)
    parts.memory.forget_all()
    _clear_cache(parts)
    for run_id in ids:
        parts.logs.remove(run_id)


def _unrecall(log: ResearchLog, ids: Collection[str]) -> bool:
    """Take these runs' topics out of a later run's log. False if it recalled none of them."""
    if not (log.recalled and any(run.id in ids for run in log.recalled.runs)):
        return False
    log.recalled.runs = [run for run in log.recalled.runs if run.id not in ids]
    return True


def _addresses(log: ResearchLog) -> set[str]:
    failed = (failure.target for failure in log.failures if failure.stage == "read")
    return {*failed, *(source.url for source in log.sources)}


def _is_meant(target: str, url: str) -> bool:
    if url.startswith("file:"):
        try:
            place = (
                target
                if target.startswith("file:")
                else Path(target).expanduser().resolve().as_uri()
            )
        except (OSError, RuntimeError, ValueError):
            return False
        return url == place or url.startswith(f"{place.rstrip('/')}/")
    if is_web_url(target):
        return canonical_url(target) == canonical_url(url)
    return bool(parse_site(target)) and allows(Scope((target,)), SourceInfo(url=url, title=""))


def _refuse_if_running(parts: Parts, ids: Collection[str]) -> None:
    if running := [run_id for run_id in ids if is_in_use(parts.logs.workbook(run_id))]:
        raise UsageError(f"{running[0]} is running in another Footnote, so nothing was forgotten.")


def _clear_cache(parts: Parts) -> None:
    """Its keys are hashes, so it cannot be searched. Nothing in it is missed for long."""
    open_cache(parts.config, parts.warn).clear()
