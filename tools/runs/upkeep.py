"""Keep memory in step with the runs: learn from each, and rebuild the index."""

from contextlib import suppress
from functools import partial

from tools.parts import Parts
from tools.records.events import StageStarted
from tools.records.log import ResearchLog
from tools.records.log_store import read_log
from tools.records.markdown import Markdown
from tools.records.report import Role
from tools.records.source import Document
from tools.research.gather.intake import passages_of
from tools.research.gather.supply import MEMORY
from tools.research.workbook import Workbook, is_in_use
from tools.search.profiles import GENERAL
from utils.at_work import at_work
from utils.control import Control
from utils.errors import StoreError, UsageError
from utils.urls import site_of


def learn_from(parts: Parts, log: ResearchLog) -> list[str]:
    """Index a finished run, and note what proved useful. Returns the problems."""
    if log.report and not log.revision:  # A follow-up would count the same sources again.
        parts.memory.keep_report(log.id, log.topic, _sections(log))
        cited = {citation.source for claim in log.claims for citation in claim.citations}
        public = [source for source in log.sources if source.origin == "public"]
        providers = {s.provider: False for s in public if s.provider and s.provider != MEMORY}
        sites = {site_of(source.url): False for source in public}
        for source in (source for source in public if source.n in cited):
            sites[site_of(source.url)] = True
            if source.provider in providers:
                providers[source.provider] = True
        profile = str(log.settings.get("profile") or GENERAL)
        parts.memory.experience.record(profile, providers, sites)
    return parts.memory.flush()


def catch_up(parts: Parts) -> list[str]:
    """Learn from the runs that were killed between their report and that. Returns the problems."""
    problems: list[str] = []
    for folder in list(parts.logs.work.glob("research_*")):
        workbook = Workbook(folder, parts.warn)
        # `history` tells of a damaged log, and a run that is going on learns by itself.
        with suppress(StoreError, UsageError):
            if is_in_use(folder) or (log := read_log(parts.logs.path(folder.name))).is_unfinished:
                continue
            with workbook.held():
                for source in log.sources:
                    if document := workbook.get(Document, source.content_hash):
                        parts.memory.queue(document, passages_of(parts, document))
                problems += learn_from(parts, log)
                workbook.discard()
    return problems


def rebuild_index(parts: Parts, control: Control) -> int:
    """Make the index again from the documents and the logs, and return its size."""

    def progress(done: int, total: int) -> None:
        parts.events.emit(StageStarted("recall", f"Rebuilding the index: {done:,} of {total:,}"))

    logs = (log for log in parts.logs.all(parts.warn) if log.report and not log.revision)
    reports = ((log.id, log.topic, _sections(log)) for log in logs)
    with at_work(parts.config.home, control):
        return parts.memory.rebuild(partial(passages_of, parts), reports, control, progress)


def _sections(log: ResearchLog) -> list[str]:
    markdown = Markdown(log.claims, log.sources)
    roles: tuple[Role, ...] = ("summary", "findings", "comparison", "related", "theme", "evidence")
    sections = log.tree.having(*roles) if log.tree else []
    return [f"{section.heading}\n{markdown.blocks(section.blocks)}" for section in sections]
