"""Read what a table's rows need: the one document that a row is, or the pages about an option."""

from collections.abc import Sequence
from dataclasses import replace

from tools.evidence.names import subject_of
from tools.records.brief import Brief, SubQuestion
from tools.records.log import Grid, Round, Row, Search, WebState
from tools.research.gather.collect import Collector
from tools.research.gather.supply import Supply
from tools.research.settings import RunSettings
from tools.research.steps.desk import Desk
from tools.search.papers.identifiers import ids_of, is_address
from tools.search.private.details import details_of
from tools.search.query import Query
from utils.errors import ReadError
from utils.text import shorten
from utils.words import keywords, words

_SHORTEST_TITLE = 5  # words. Some paper is called "Heat pumps", and the user does not mean it.
_UNREAD = "Its row is empty. "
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
    journal, library = desk.journal, desk.bank.library
    if row.url in library.entries or (is_option(row) and len(words(row.name)) < _SHORTEST_TITLE):
        return
    collector = Collector(desk.parts, desk.bank, journal, settings.scope, desk.control)
    intake, known = collector.intake(brief.but(profile="academic"), 0), len(library.entries)
    with journal.stage("read", f"Reading {shorten(row.name, 80)}"):
        if is_option(row):
            query = Query(row.name, scope=replace(settings.scope, private=details_of(brief)))
            row.url = _with_title(desk, Supply(intake, timely=False), query)
        if is_option(row):
            return
        address = row.url or row.name
        try:
            if is_address(address):
                source = collector.read(brief, address)
            else:
                intake.take(document := desk.parts.files.read(address, desk.control), None)
                source = library.twin(document) or library.source(address)
        except ReadError as error:
            journal.fail("read", address, _UNREAD + str(error))
            return
        journal.log.failures = [
            f for f in journal.log.failures if not (f.target == address and _UNREAD in f.reason)
        ]
        if source.n > known:
            source.round = None  # Or it would be given up with an unfinished round.
        row.url, journal.log.sources = source.url, library.sources


def _with_title(desk: Desk, supply: Supply, query: Query) -> str:
    """The address of the paper that has this very title, if there is one."""
    found, title = supply.search(query, desk.control), words(query.text)
    desk.journal.fail_all(found.failures)
    desk.journal.log.searches += [
        Search(query=query.text, service=name, hits=n, sent=found.sent)
        for name, n in found.searched
    ]
    for info in (hit.info for hit in found.hits):
        is_titled = title in (words(info.title), words(subject_of(info.title)))
        if is_titled and (info.kind in ("paper", "file") or len(title) >= _NO_PRODUCT):
            ids = ids_of(info).values() if info.origin == "public" else ()
            return next((known.url for known in ids), info.url)
    return ""
