"""Get the text behind a hit, an address or a paper's id, by the best way that is open."""

from dataclasses import dataclass, replace
from functools import partial

from tools.parts import Parts
from tools.reading.retractions import flagged
from tools.records.log import Failure
from tools.records.source import Document, Hit, SourceInfo
from tools.research.gather.sites import Sites
from tools.research.gather.threads import read_thread
from tools.search.papers.identifiers import dois_in_address, paper_id
from tools.search.papers.literature import abstract_document
from tools.search.query import Scope
from tools.search.scope import allows
from utils.control import Control
from utils.errors import ReadError
from utils.urls import is_web_url
from utils.words import coverage, words

_MOST_COPIES = 2
_SAME_TITLE = 0.6  # A search engine cuts a title short, and adds the site's name.
_LONGEST_ABSTRACT = 600  # words


@dataclass(frozen=True)
class Fetched:
    """A document, and what failed on the way to it.

    A `remembered` one is memory's copy. That has `read_on` if its site could not confirm it.
    """

    document: Document
    failures: tuple[Failure, ...] = ()
    remembered: bool = False
    read_on: str | None = None


def fetch_address(parts: Parts, address: str, control: Control) -> Fetched:
    """Read what a URL or a paper's id names. Raises ReadError."""
    if not parts.use_web:
        raise ReadError("The web is switched off.")
    hit = Hit(SourceInfo(url=address, title=""), "", "")
    return fetch_hit(parts, Sites(parts.reader, Scope()), hit, control)


def fetch_hit(
    parts: Parts,
    sites: Sites,
    hit: Hit,
    control: Control,
    whole: bool = True,
    copy: Document | None = None,
) -> Fetched:
    """Read a search result. Raises ReadError.

    Unless `whole`, a paper's abstract will do. An earlier `copy` is checked with its site.
    """
    if hit.info.origin == "local":
        return Fetched(parts.files.read(hit.info.url, control))
    if hit.info.read_as != "abstract" and not copy and dois_in_address(hit.info.url):
        return _at_a_journal(parts, sites, hit, control)
    failures: tuple[Failure, ...] = ()
    if hit.info.read_as != "abstract" and (known := paper_id(hit.info.url)):
        found = parts.literature.look_up(known, control)
        url = hit.info.url if is_web_url(hit.info.url) else known.url
        # A page can simply be downloaded, so it is no failure that no service may be asked.
        failures = tuple(f for f in found.failures if f.target != str(known) or url != hit.info.url)
        named = hit.info.model_copy(update={"url": url, "kind": "paper", known.kind: known.value})
        hit = found.hits[0] if found.hits else replace(hit, info=named)
    if hit.info.kind == "paper" and not copy:
        paper = _paper(parts, sites, hit, control, whole)
        return Fetched(paper.document, failures + paper.failures)
    thread = read_thread(parts.searcher.client, hit.info.url, control)
    download = partial(sites.read, control=control, copy=copy)
    document = thread or parts.searcher.text_of(hit, control, download)
    return Fetched(with_details(document, hit.info))


def _at_a_journal(parts: Parts, sites: Sites, hit: Hit, control: Control) -> Fetched:
    """Most publishers refuse a download, so the paper is first sought by the address's DOI."""
    url = hit.info.url
    failures: list[Failure] = []
    for doi in dois_in_address(url):
        found = parts.literature.look_up(doi, control)
        failures += [failure for failure in found.failures if failure.target != str(doi)]
        if found.hits:
            break
    record = found.hits[0] if found.hits else None
    paper = None
    if record and _is_title_of(hit.info.title, record.info):
        # The address stays, since the user's limits and the profile's trust go by the site.
        here = replace(record, info=record.info.model_copy(update={"url": url}))
        paper = _paper(parts, sites, here, control, whole=True)
        failures += paper.failures
        known = paper.document.info  # The page may tell neither of a retraction nor of its age.
        if known.read_as == "full" or known.retracted or not allows(sites.scope, known):
            return Fetched(paper.document, tuple(failures))
    # The page is read as itself, since it may only be about the paper.
    try:
        page = with_details(sites.read(url, control), hit.info)
        if not paper or len(words(page.text)) > _LONGEST_ABSTRACT:
            return Fetched(page, tuple(failures))
    except ReadError as error:
        failures.append(Failure(stage="read", target=url, reason=str(error)))
        if not paper:
            if not (record and allows(sites.scope, record.info)):
                raise
            paper = _paper(parts, sites, record, control, whole=True)
            failures += paper.failures
    return Fetched(paper.document, tuple(failures))


def _is_title_of(shown: str, paper: SourceInfo) -> bool:
    """A comment or a correction repeats a paper's title, but after words of its own."""
    is_alike = max(coverage(shown, paper.title), coverage(paper.title, shown)) >= _SAME_TITLE
    return is_alike and (paper.retracted or words(shown)[:2] == words(paper.title)[:2])


def _paper(parts: Parts, sites: Sites, hit: Hit, control: Control, whole: bool) -> Fetched:
    info = hit.info
    has_abstract = info.read_as == "abstract"
    if info.retracted or (has_abstract and not whole):
        return Fetched(abstract_document(hit))
    text = parts.literature.full_text(info, control)
    failures = list(text.failures)
    if text.document:
        return Fetched(text.document, tuple(failures))
    copies = [url for url in text.urls if allows(sites.scope, info.model_copy(update={"url": url}))]
    for url in copies[:_MOST_COPIES]:
        try:
            copy = sites.read(url, control)
            if coverage(info.title, f"{copy.info.title} {copy.text[:5000]}") < 0.6 and info.title:
                raise ReadError("It does not hold the paper that it was listed for.")
        except ReadError as error:
            failures.append(Failure(stage="read", target=url, reason=str(error)))
        else:
            if copy.info.retracted or not has_abstract or len(words(copy.text)) > _LONGEST_ABSTRACT:
                return Fetched(_as_paper(copy, info), tuple(failures))
    if has_abstract:
        return Fetched(abstract_document(hit), tuple(failures))
    return Fetched(_as_paper(sites.read(info.url, control), info), tuple(failures))


def _as_paper(document: Document, known: SourceInfo) -> Document:
    """A service's record describes a paper better than its PDF does."""
    is_short = len(words(document.text)) <= _LONGEST_ABSTRACT
    record = {name: value for name, value in known if value and name != "url"}
    update = {**record, "read_as": "abstract" if is_short else "full"}
    if known.year and known.year != document.info.year:
        update["date"] = known.date
    return flagged(replace(document, info=document.info.model_copy(update=update)))


def with_details(document: Document, known: SourceInfo) -> Document:
    """Fill in what the search service knows about a page and the page does not say."""
    listed = known.model_dump(exclude_defaults=True, exclude={"url", "read_as"})
    stated = document.info.model_dump(exclude_defaults=True)
    update = {name: value for name, value in listed.items() if value and not stated.get(name)}
    if document.info.year not in (None, known.year):
        update.pop("date", None)
    return replace(document, info=document.info.model_copy(update=update))
