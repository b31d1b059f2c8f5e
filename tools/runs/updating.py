"""Bring a report up to date. A version is saved only if something has changed, and only whole."""

from datetime import datetime

from tools.definitions import UpdateArgs
from tools.parts import Parts
from tools.records import report as tree
from tools.records.events import AnswerReady, Notice
from tools.records.file_names import by_name
from tools.records.log import ResearchLog, Revision
from tools.records.markdown import Markdown
from tools.research.follow_up.aligning import UNALIGNED, align
from tools.research.journal import Journal
from tools.research.settings import recorded
from tools.research.steps.desk import Desk
from tools.research.update.account import Account
from tools.research.update.news import Past
from tools.research.update.review import Review
from tools.runs.carrying import as_before, as_saved, next_version, workbook_of
from tools.runs.release_1 import upgrade
from tools.runs.versions import earliest, latest
from utils.at_work import at_work
from utils.control import Control
from utils.errors import ServiceError, UsageError
from utils.text import counted, escape_markdown


def update(parts: Parts, log: ResearchLog, args: UpdateArgs, control: Control) -> ResearchLog:
    """The next version of a report's newest one, with its `changes`.

    With none, it is that newest version, with this check's `usage`, and nothing is saved. Raises
    ServiceError if nothing could be checked, and UsageError, StoreError or Cancelled.
    """
    with at_work(parts.config.home, control):
        current = latest(parts.logs, as_saved(parts, log))
        if current.table:
            raise UsageError(
                f"{current.id} is an evidence table, which is not updated. Make it again for "
                "today's answers, or add a row or a column to it."
            )
        log = next_version(current, args.read, "update")
        upgrade(log, parts.profiles)
        if not (log.tree and log.brief):
            raise UsageError(f"{log.id} has no plan to update.")
        log.revision = Revision(of=current.id, request="Update it", kind="update")
        log.timestamp = datetime.now().astimezone().isoformat(timespec="seconds")
        # An edit has a date of its own, and may search nothing.
        began = datetime.fromisoformat(earliest(parts.logs, current).timestamp)
        past = Past(current.sources, current.listed, began)
        with as_before(parts, log, control) as own:
            own.reader.warm_up()
            desk = Desk.of(own, Journal(own, log, None), control, own.writer or own.model)
            writer, settings = desk.models.for_job("write"), recorded(log, own.config.deep_research)
            log.settings["model"] = writer.name if writer else None
            review = Review(
                desk, settings, log.brief.but(language=log.tree.language), current, log.tree
            )
            review.look(past)
            checked = _tell_what_was_checked(own, log, review)
            account = review.judge()
        desk.journal.tick()
        if not account:
            read = review.read
            if not read.texts and (read.unchecked or not review.searched.answered):
                cause = next(iter(read.unchecked.values()), "No search was answered.")
                raise ServiceError(f"None of the sources of {current.id} could be checked. {cause}")
            line = f"Nothing has changed in {current.id}. {checked}"
            parts.events.emit(AnswerReady(line))
            return current.model_copy(update={"changes": [], "usage": log.usage})
        _save(current, review, account, checked)
        return log


def account_of(log: ResearchLog) -> str:
    """In Markdown: what an update changed, the sources that this cites, and the version's id."""
    report = log.tree or tree.Report(title=log.topic, sections=())
    (section,) = report.having("changes")
    cited = {change.source for change in log.changes}
    cited.update(tree.sources_in(tree.spans_in(section.blocks), log.claims))
    markdown = Markdown(log.claims, log.sources, report.language)
    listed = markdown.blocks([tree.References(sources=tuple(cited))])
    title = f"# {escape_markdown(report.title)}"
    return f"{title}\n\n{markdown.section(section)}\n\n{listed}\n\nSaved as `{log.id}`.\n"


def _tell_what_was_checked(parts: Parts, log: ResearchLog, review: Review) -> str:
    """Warn of each thing that could not be checked, and return a sentence on the rest."""
    read, searched, named = review.read, review.searched, by_name(log.sources)
    for n, cause in sorted(read.unchecked.items()):
        parts.warn(f"Not checked: [{n}] {named[n - 1].url}. {cause}")
    failures = (*read.failures, *(each for each in searched.failures if each.stage != "read"))
    for reason in dict.fromkeys(failure.reason for failure in failures):
        parts.warn(reason)
    if unread := sum(failure.stage == "read" for failure in searched.failures):
        parts.events.emit(Notice(f"{counted(unread, 'further hit')} could not be used.", "info"))
    done = len(read.texts) + len(read.gone) + len(read.retracted)
    sources = counted(done + len(read.unchecked), "cited source")
    searches = counted(len(review.queries), "search", "searches")
    return f"Checked {done} of {sources}, and repeated {searched.answered} of {searches}."


def _save(current: ResearchLog, review: Review, account: Account, checked: str) -> None:
    version = account.version
    parts, log = version.desk.parts, version.log
    remarks = f"Compared on {log.timestamp[:10]} with the version of {current.timestamp[:10]}. "
    remarks += checked if align(version, account.before) else f"{checked} {UNALIGNED}"
    log.listed = list(dict.fromkeys([*log.listed, *review.searched.listed])) if log.listed else []
    log.settings["web"] = current.settings.get("web", True)  # It has asked no query of its own.
    parts.logs.start(log)
    try:
        version.finish(lambda: account.part(remarks))
        log.stop_reason, log.lost_model = current.stop_reason, False  # Nothing is left to resume.
        version.desk.control.check()
        if (new := latest(parts.logs, current)).id != current.id:
            raise UsageError(f"{new.id} was saved meanwhile, so this update was not. Run it again.")
        parts.logs.save(log)
    finally:
        with (workbook := workbook_of(parts, log)).held():
            workbook.discard()
    parts.events.emit(AnswerReady(account_of(log)))
    # Only now, since memory lets go of the texts that the last version quotes.
    for document, passages in review.kept:
        parts.memory.keep(document, passages)
    for problem in parts.memory.flush():
        parts.warn(problem)
