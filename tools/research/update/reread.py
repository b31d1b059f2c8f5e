"""Read a report's sources again, and tell one that is gone from one that is only out of reach."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TypeVar

from tools.reading.folders import path_of
from tools.reading.omissions import omissions
from tools.reading.retractions import flagged
from tools.records.log import Failure
from tools.records.source import Document, Hit, Source, SourceInfo
from tools.research.gather.fetch import fetch_hit
from tools.research.gather.intake import Intake
from tools.search.papers.identifiers import paper_id
from utils.control import Control
from utils.errors import PageGone, ReadError
from utils.text import one_line
from utils.words import coverage

T = TypeVar("T")
R = TypeVar("R")

_THREADS = 4
_SAME_PAGE = 0.3  # With less of a page's words, a text is a notice or a teaser in its place.


@dataclass
class Rereading:
    """What became of the sources, by their numbers. `unchecked` has the causes."""

    texts: dict[int, Document] = field(default_factory=dict)
    gone: set[int] = field(default_factory=set)
    retracted: set[int] = field(default_factory=set)
    unchecked: dict[int, str] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)


def reread(
    quotes: Mapping[int, Sequence[str]],
    sources: Sequence[Source],
    old: Mapping[int, Document],
    intake: Intake,
    control: Control,
) -> Rereading:
    """Read each source that has `quotes`. `old` has the earlier texts that are still known."""
    parts, found = intake.parts, Rereading()
    cited = [source for source in sources if source.n in quotes]

    def read(source: Source, control: Control) -> None:
        try:
            document = _read(source, intake, control)
            if document.info.retracted:
                found.retracted.add(source.n)
                return
            _refuse_stand_in(document, source, quotes[source.n], old.get(source.n))
            found.texts[source.n] = document
        except ReadError as error:
            # A paper outlives the address that its id leads to.
            if isinstance(error, PageGone) and not paper_id(source.url):
                found.gone.add(source.n)
            else:
                found.unchecked[source.n] = str(error)

    each_of(cited, read, control)
    if parts.use_web:
        urls, found.failures = parts.literature.retracted(cited, control)
        found.retracted |= {source.n for source in cited if source.url in urls}
    for number in found.retracted:
        found.texts.pop(number, None)
        found.unchecked.pop(number, None)
    found.gone -= found.retracted
    return found


def each_of(items: Sequence[T], job: Callable[[T, Control], R], control: Control) -> list[R]:
    """The job's result for each item, a few at a time. Whatever ends one early ends them all."""
    with ThreadPoolExecutor(_THREADS) as pool, control.child() as own:
        return list(pool.map(lambda item: job(item, own), items))


def stands_in(quote: str, text: str) -> bool:
    """Whether a text has a quote in whole words: "rose by 4" is not in "rose by 45"."""
    return f" {one_line(quote)} " in f" {one_line(text)} "


def _read(source: Source, intake: Intake, control: Control) -> Document:
    parts = intake.parts
    if source.origin == "local":
        path = path_of(source.url)
        is_named = any(path.is_relative_to(root) for root in parts.files.roots)
        # Without its folder, it may be on a drive that is not mounted today.
        if not path.exists() and (is_named or any(path.parent.glob("*"))):
            raise PageGone
        return parts.files.read(source.url, control)
    if not parts.use_web:
        raise ReadError("The web is switched off.")
    hit = Hit(SourceInfo(url=source.url, title=source.title), "", source.provider or "")
    whole = source.read_as != "abstract"
    return flagged(fetch_hit(parts, intake.sites, hit, control, whole).document)


def _refuse_stand_in(
    document: Document, source: Source, quotes: Sequence[str], old: Document | None
) -> None:
    """That a quote is missing from a part of a page, or from another page, says nothing."""
    if all(stands_in(quote, document.text) for quote in quotes):
        return
    if source.is_snippet:
        raise ReadError("The report has only a search engine's snippet of it.")
    if missing := omissions(document):
        raise ReadError(missing[0])
    if document.info.read_as != "full" and source.read_as == "full":
        raise ReadError("Only its abstract could be read today.")
    if coverage(old.text if old else " ".join([source.title, *quotes]), document.text) < _SAME_PAGE:
        raise ReadError("The site shows other text in its place, as it may during maintenance.")
