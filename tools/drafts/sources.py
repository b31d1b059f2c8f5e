"""Find and read what a draft cites: by its address, among the user's files, or by its title."""

import re
from collections.abc import Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from tools.drafts.references import Cited
from tools.evidence.works import Work, folded
from tools.parts import Parts
from tools.reading.omissions import omissions
from tools.reading.passages import cut
from tools.records.events import SourceRead, StageStarted, StepFailed
from tools.records.file_names import names_of
from tools.records.log import Failure
from tools.records.source import Document, Passage, SourceInfo
from tools.records.wording import authors_of, imprint_of
from tools.research.gather.fetch import fetch_address, fetch_hit
from tools.research.gather.sites import Sites
from tools.search.papers.identifiers import ids_of, paper_id
from tools.search.query import Query, Scope
from utils.control import Control
from utils.errors import ReadError
from utils.text import counted
from utils.urls import clean_url

_THREADS = 6
_PASSAGE_WORDS, _OVERLAP_WORDS = 300, 60
_UNPUBLISHED = re.compile(
    r"(?i)personal comm|unpublished|in prep|submitted|under review|internal|confidential"
    r"|interview|e-?mail|your file"
)


@dataclass(frozen=True)
class Page:
    """A source as it was read. For one of the user's files, `url` is only its name.

    `address` is where it was really read.
    """

    url: str = ""
    title: str = ""
    passages: Sequence[Passage] = ()
    problem: str = ""
    retracted: bool = False
    address: str = ""


class Sources:
    """The sources of one draft. A file among its `own` addresses is never one."""

    def __init__(self, parts: Parts, own: Collection[str], control: Control) -> None:
        self._parts, self._control = parts, control
        self.files = {info.url: info for info in parts.files.listed() if info.url not in own}
        self._names = names_of(self.files)

    def read_all(self, all_cited: Iterable[Cited]) -> dict[Cited, Page]:
        """Each citation's source. An address is read once, however it is cited."""
        keys = {c: replace(c, url=c.url if c.problem else clean_url(c.url)) for c in all_cited}
        if not (wanted := dict.fromkeys(keys.values())):
            return {}
        self._parts.events.emit(StageStarted("read", f"Reading {counted(len(wanted), 'source')}"))
        self._parts.warm_up()
        # The child is cancelled first on the way out, so the pool never waits for a download.
        with ThreadPoolExecutor(_THREADS) as pool, self._control.child() as child:
            pages = dict(zip(wanted, pool.map(lambda c: self._read(c, child), wanted), strict=True))
        return {
            cited: replace(pages[key], url=cited.url) if pages[key].url == key.url else pages[key]
            for cited, key in keys.items()
        }

    def nearest_files(self, text: str, control: Control) -> list[Document]:
        """The user's files that best match a text."""
        hits = self._parts.files.search(text, 5, control) if self.files else []
        urls = [hit.info.url for hit in hits if hit.info.url in self.files]
        return [self._parts.files.read(url, control) for url in urls[:3]]

    def page(self, document: Document, url: str = "") -> Page:
        """A document cut into passages, which its record heads so that it backs an attribution."""
        info = document.info
        url = self._names.get(info.url) or url or info.url
        if info.retracted:
            problem = f"{url} has been retracted, so it backs nothing."
            return Page(url, info.title, (), problem, retracted=True, address=info.url)
        # A site is also named without its ending: "Forbes" for forbes.com.
        record = ", ".join([*info.authors[:3], imprint_of(info).replace(".", " ")])
        if info.read_as == "abstract":  # A paraphrase joins its methods to its results.
            document = replace(
                document, blocks=tuple(replace(b, headings=()) for b in document.blocks)
            )
        passages = cut(document, _word_count, _PASSAGE_WORDS, _OVERLAP_WORDS)
        title = f"{info.title} ({record})"
        part = "start" if document.truncated else info.read_as
        problems = [] if part == "full" else [f"Only the {part} of {url} was read."]
        problems += (f"{url}: {each}" for each in omissions(replace(document, truncated=False)))
        headed = [replace(p, title=title) for p in passages]
        return Page(url, info.title, headed, " ".join(problems), address=info.url)

    def _read(self, cited: Cited, control: Control) -> Page:
        parts, work, problem = self._parts, cited.work, cited.problem
        paper = paper_id(cited.url)
        same = [info for info in self.files.values() if paper and paper in ids_of(info).values()]
        # A paper's own copy is whole, where the publisher may show only its abstract.
        if not problem and not (same and (same[0].read_as == "full" or not parts.use_web)):
            try:
                return self._public(
                    fetch_address(parts, cited.url, control).document, cited, control
                )
            except ReadError as error:
                if parts.use_web:
                    parts.events.emit(
                        StepFailed(Failure(stage="read", target=cited.url, reason=str(error)))
                    )
                problem = f"{cited.url} could not be read. {error}"
        try:
            if files := same[:1] or (self._among_files(work, control) if work else []):
                if files[1:]:
                    names = " or ".join(self._names.get(f.url, f.title) for f in files[:4])
                    raise ReadError(f"It is ambiguous among your files: it could be {names}.")
                document = parts.files.read(files[0].url, control)
                if document.text == document.info.title:
                    raise ReadError("Your library has neither its file nor its abstract.")
                return self.page(document)
            problem += " None of the files in use fits it." * bool(self.files)
            if work and work.authors and work.year[:4].isdecimal() and (paper or not cited.url):
                return self._public(self._by_title(work, control), Cited(""), control)
        except ReadError as error:
            problem += f" {error}"
        return Page(cited.url, problem=problem.strip())

    def _public(self, document: Document, cited: Cited, control: Control) -> Page:
        retracted, failures = self._parts.literature.retracted([document.info], control)
        for failure in failures:
            self._parts.events.emit(StepFailed(failure))
        self._parts.events.emit(SourceRead(cited.url or document.info.url, document.info.title))
        info = document.info.model_copy(update={"retracted": bool(retracted)})
        return self.page(replace(document, info=info), cited.url)

    def _among_files(self, work: Work, control: Control) -> list[SourceInfo]:
        """The files that an entry names, or has the title of, or the author and year."""
        files, title = self.files.values(), " ".join(folded(work.title))
        named = [
            f
            for f in files
            if re.search(
                rf"(?:^|\s){re.escape(self._names.get(f.url, f.url))}(?! \(\d)(?!\w)", work.text
            )
        ]
        titled = [f for f in files if work.has_title_of(f)]
        if found := named or [f for f in titled if work.has_author_and_year_of(f)] or titled:
            return found[:1]
        for document in self.nearest_files(work.title, control) if title.count(" ") > 2 else ():
            if title in " ".join(folded(document.text[:600])):
                return [document.info]
        return [f for f in files if work.may_be(f)]

    def _by_title(self, work: Work, control: Control) -> Document:
        """Raises ReadError. Only the title is sent, and only that of a published work."""
        parts = self._parts
        if not work.title or _UNPUBLISHED.search(work.text.replace(work.title, "")):
            raise ReadError("")
        if not parts.use_web:
            raise ReadError("The web is switched off, so it was not looked up.")
        near, failures = "", []
        for service in ("scholar", "pubmed", "europe_pmc"):
            found = parts.searcher.search(Query(work.title, 8), control, {service: 1}, exact=True)
            failures += [] if found.answered else [f.reason for f in found.failures[:1]] or [""]
            for hit in (hit for hit in found.hits if work.has_title_of(hit.info)):
                if work.has_author_and_year_of(hit.info):
                    return fetch_hit(parts, Sites(parts.reader, Scope()), hit, control).document
                by = f"{authors_of(hit.info) or 'no author'}, {hit.info.year}"
                near = f"{hit.info.url} has its title, but is by {by}."
        failed = f"Its title could not be looked up. {failures[0]}" if failures[2:] else ""
        raise ReadError(near or failed or "No paper with its title, author and year was found.")


def _word_count(text: str) -> int:
    """By length too, for scripts that are written without spaces."""
    return max(len(text.split()), len(text) // 8)
