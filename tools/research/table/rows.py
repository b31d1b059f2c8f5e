"""Read what a table's rows need: the one document that a row is, or the pages about an option."""

from collections.abc import Sequence
from dataclasses import replace

from tools.evidence.names import subject_of
from tools.records.brief import Brief, SubQuestion
from tools.records.log import Grid, Round, Row, Search, WebState
from tools.records.source import Hit, SourceInfo
from tools.research.gather.collect import Collector
from tools.research.gather.fetch import fetch_address
from tools.research.gather.supply import Supply
from tools.research.settings import RunSettings
from tools.research.steps.desk import Desk
from tools.search.papers.identifiers import is_address
from tools.search.private.details import details_of
from tools.search.query import Query
from utils.errors import ReadError
from utils.text import shorten
from utils.words import keywords, words

_SHORTEST_TITLE = 5  # words. Some paper is called "Heat pumps", and the user does not mean it.
_NO_PRODUCT = 8  # words. A web page with a shorter title is named for its subject.


def is_option(row: Row) -> bool:
    """Whether a row is to be searched for, rather than one document."""
    return not (row.url or is_address(row.name))


def question_of(grid: Grid, row: Row, column: str) -> SubQuestion:
    """An option's cell as something to find out. It has only words that the user gave."""
    text = f"{row.name}: {column}" + f" ({grid.about})" * bool(grid.about)
    query = f"{row.name} {keywords(f'{column} {grid.about}', 12)}"
    return SubQuestion(text=text, queries=(query,), kind="part")


def web_states(rounds: Sequence[Round]) -> dict[str, WebState]:
    """How the web served each query when it was last asked."""
    return {q: state for r in rounds for q, state in zip(r.queries, r.web, strict=False)}


def read_document(desk: Desk, settings: RunSettings, brief: Brief, row: Row) -> None:
    """Put a row's file or paper into the bank, and its address into the row, if it has one."""
    parts, journal, library = desk.parts, desk.journal, desk.bank.library
    if row.url in library.entries or (is_option(row) and len(words(row.name)) < _SHORTEST_TITLE):
        return
    collector = Collector(parts, desk.bank, journal, settings.scope, desk.control)
    intake = collector.intake(brief.but(profile="academic") if is_option(row) else brief, 0)
    supply, target = Supply(intake, timely=False), row.url or row.name
    with journal.stage("read", f"Reading {shorten(row.name, 80)}"):
        try:
            if row.url and not is_address(row.url):
                own = Hit(SourceInfo(url=row.url, title="", origin="local"), "", "files")
                fetched = supply.fetch(own, desk.control, whole=True)
            elif not is_option(row):
                fetched = fetch_address(parts, target, desk.control)
            elif hit := _with_title(desk, settings, brief, supply, row.name):
                row.url = target = hit.info.url
                fetched = supply.fetch(hit, desk.control, whole=True)
            else:
                return
        except ReadError as error:
            journal.fail("read", target, str(error))
            return
        journal.log.failures = [f for f in journal.log.failures if f.target != target]
        journal.fail_all(fetched.failures)
        document = fetched.document
        if intake.take(document, None):
            library.source(document.info.url).round = None  # No round may take it back.
        row.url = (library.twin(document) or document.info).url
        journal.log.sources = library.sources
        if document.info.origin == "public":
            retracted, failures = parts.literature.retracted([document.info], desk.control)
            journal.fail_all(failures)
            if retracted:
                library.retract(row.url)


def _with_title(
    desk: Desk, settings: RunSettings, brief: Brief, supply: Supply, title: str
) -> Hit | None:
    scope = replace(settings.scope, private=details_of(brief))
    found = supply.search(Query(title, scope=scope), desk.control)
    desk.journal.fail_all(found.failures)
    desk.journal.log.searches += [
        Search(query=title, service=name, hits=n, sent=found.sent) for name, n in found.searched
    ]
    for hit in found.hits:
        info = hit.info
        is_titled = words(title) in (words(info.title), words(subject_of(info.title)))
        if is_titled and (info.kind in ("paper", "file") or len(words(title)) >= _NO_PRODUCT):
            return hit
    return None
