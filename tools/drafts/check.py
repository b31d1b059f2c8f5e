"""Check a Markdown draft from anywhere against the sources it cites. No chat model is used."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import BaseModel

from tools.drafts.references import Cited
from tools.drafts.sentences import Sentence, draft_sentences
from tools.evidence.checker.check import Checker
from tools.models.small_runtime import side_by_side
from tools.parts import Parts
from tools.reading.omissions import omissions
from tools.reading.passages import cut
from tools.records.claim import Verdict
from tools.records.events import SourceRead, StageStarted, StepFailed
from tools.records.log import Failure
from tools.records.source import Passage
from tools.records.wording import citation_of, where_in_source
from tools.research.gather.fetch import fetch_address
from utils.control import Control
from utils.encoding import as_text
from utils.errors import ReadError, UsageError
from utils.text import counted, printable
from utils.urls import clean_url

MOST_BYTES = 2_000_000
_THREADS = 6
_PASSAGE_WORDS, _OVERLAP_WORDS = 300, 60
_OTHER_FORMATS = {b"%PDF-": "a PDF", b"PK\x03\x04": "a Word or ZIP file", b"{\\rtf": "an RTF file"}


class DraftCitation(BaseModel):
    """An address as the draft gives it. `quote` is empty if the source has nothing to show."""

    url: str
    quote: str = ""
    place: str = ""  # Such as "p. 7" or "Counts, row 4", and whether it is recognised text.


class DraftClaim(BaseModel):
    """One sentence, without citation marks or Markdown, and its verdict."""

    text: str
    verdict: Verdict
    reason: str
    citations: list[DraftCitation] = []


class DraftCheck(BaseModel):
    """The document that `check --json` prints."""

    claims: list[DraftClaim]


@dataclass(frozen=True)
class _Page:
    passages: Sequence[Passage] = ()
    problem: str = ""
    retracted: bool = False


def check_draft(parts: Parts, path: Path, control: Control) -> DraftCheck:
    """Give each sentence of a draft its verdict. Raises UsageError or Cancelled."""
    return _check(parts, _load(path), control)


def check_text(parts: Parts, text: str, control: Control) -> DraftCheck:
    """As `check_draft`, for a draft that is in no file."""
    try:
        sentences = draft_sentences(_as_text(text.encode(errors="replace")))
    except ValueError as error:
        raise UsageError(f"Cannot check the draft: {error}.") from None
    return _check(parts, sentences, control)


def _check(parts: Parts, sentences: Sequence[Sentence], control: Control) -> DraftCheck:
    urls = [clean_url(c.url) for sentence in sentences for c in sentence.cited if not c.problem]
    pages = _read_all(parts, list(dict.fromkeys(urls)), control)
    checker = Checker(parts.small)
    parts.events.emit(StageStarted("check", f"Checking {counted(len(sentences), 'sentence')}"))

    def judge(sentence: Sentence) -> DraftClaim:
        control.check()
        return _judge(sentence, pages, checker)

    claims = side_by_side(judge, sentences)
    checked = [c.text for c in claims if c.verdict not in ("uncited", "unreachable")]
    if checked and (limits := checker.limits(" ".join(checked))):
        parts.warn(limits)
    return DraftCheck(claims=claims)


def _load(path: Path) -> list[Sentence]:
    try:
        return draft_sentences(_text_of(path))
    except FileNotFoundError:
        reason = "there is no such file"
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
    except ValueError as error:
        reason = str(error)
    raise UsageError(f"Cannot check {path}: {reason}.")


def _text_of(path: Path) -> str:
    if path.is_dir():
        raise ValueError("it is a folder. Name a Markdown file")
    with path.open("rb") as file:
        return _as_text(file.read(MOST_BYTES + 1))


def _as_text(raw: bytes) -> str:
    for start, kind in _OTHER_FORMATS.items():
        if raw.startswith(start):
            raise ValueError(f"it is {kind}, not text. Save it as Markdown first")
    if len(raw) > MOST_BYTES:
        raise ValueError(f"it is larger than {MOST_BYTES / 1e6:g} MB. Check it in parts")
    text = as_text(raw)
    visible = printable(text)
    if len(text) - len(visible) > 3 + len(text) // 10:
        raise ValueError("it holds binary data, not text")
    if not visible.strip():
        raise ValueError("it is empty")
    return text


def _read_all(parts: Parts, urls: Sequence[str], control: Control) -> dict[str, _Page]:
    if not urls:
        return {}
    parts.events.emit(StageStarted("read", f"Reading {counted(len(urls), 'source')}"))
    parts.warm_up()
    # The child is cancelled first on the way out, so the pool never waits for a download.
    with ThreadPoolExecutor(_THREADS) as pool, control.child() as child:
        reads = {pool.submit(_read, parts, url, child): url for url in urls}
        return {reads[read]: read.result() for read in as_completed(reads)}


def _read(parts: Parts, url: str, control: Control) -> _Page:
    try:
        document = fetch_address(parts, url, control).document
        retracted, failures = parts.literature.retracted([document.info], control)
        for failure in failures:
            parts.events.emit(StepFailed(failure))
    except ReadError as error:
        parts.events.emit(StepFailed(Failure(stage="read", target=url, reason=str(error))))
        return _Page(problem=f"{url} could not be read. {error}")
    parts.events.emit(SourceRead(url, document.info.title))
    if retracted:
        return _Page(problem=f"{url} has been retracted, so it backs nothing.", retracted=True)
    passages = cut(document, _word_count, _PASSAGE_WORDS, _OVERLAP_WORDS)
    part = "start" if document.truncated else document.info.read_as
    problems = [] if part == "full" else [f"Only the {part} of {url} was read."]
    problems += (f"{url}: {each}" for each in omissions(replace(document, truncated=False)))
    return _Page(passages, " ".join(problems))


def _word_count(text: str) -> int:
    """By length too, for scripts that are written without spaces."""
    return max(len(text.split()), len(text) // 8)


def _judge(sentence: Sentence, pages: Mapping[str, _Page], checker: Checker) -> DraftClaim:
    if sentence.cited:
        return _against(sentence, sentence.cited, pages, checker)
    reason = "It cites no source."
    if sentence.nearby:
        claim = _against(sentence, sentence.nearby, pages, checker)
        if claim.verdict == "supported":
            reason = "It has no citation of its own, but the next one in its paragraph backs it."
            quoted = [citation for citation in claim.citations if citation.quote]
            return claim.model_copy(update={"reason": reason, "citations": quoted})
        if claim.verdict != "unreachable":
            reason = "It cites no source, and the next one in its paragraph does not confirm it."
    return DraftClaim(text=sentence.text, verdict="uncited", reason=reason)


def _against(
    sentence: Sentence, cited: Sequence[Cited], pages: Mapping[str, _Page], checker: Checker
) -> DraftClaim:
    found = [(c.url, _Page((), c.problem) if c.problem else pages[clean_url(c.url)]) for c in cited]
    problems = list(dict.fromkeys(page.problem for _, page in found if page.problem))
    # After a redirect, a passage's own address is not the one in the draft.
    cited_as = {passage: url for url, page in reversed(found) for passage in page.passages}
    verdict: Verdict = "unconfirmed" if any(p.retracted for _, p in found) else "unreachable"
    reasons, citations = problems, []
    if cited_as:
        check = checker.check(sentence.text, list(cited_as), sentence.before)
        verdict = "unconfirmed" if check.verdict == "baseless" else check.verdict
        reasons = [f"{check.reason[:1].upper()}{check.reason[1:]}.", *problems]
        if not all(page.passages for _, page in found):
            reasons.append("It was checked against its other sources.")
        citations = [
            DraftCitation(
                url=cited_as[s.passage],
                quote=s.quote,
                place=where_in_source([citation_of(0, s.passage, s.quote)]),
            )
            for s in check.supports
        ]
    citations = citations or [DraftCitation(url=url) for url, _ in found if url]
    reason = " ".join(reasons) or "Its source has no text."
    return DraftClaim(text=sentence.text, verdict=verdict, reason=reason, citations=citations)
