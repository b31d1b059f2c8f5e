"""Check a draft from anywhere against the sources it cites. No chat model is needed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, Field

from tools.drafts.finding import Finder
from tools.drafts.manuscript import load, text_of
from tools.drafts.places import COPY, Manuscript, Place, by_line
from tools.drafts.references import Cited
from tools.drafts.sentences import Sentence, draft_sentences
from tools.drafts.sources import Page, Sources
from tools.drafts.statements import stated
from tools.drafts.verdicts import Verdicts
from tools.evidence.checker.check import Check, Checker
from tools.models.small_runtime import side_by_side
from tools.parts import Parts
from tools.records.claim import Verdict
from tools.records.events import StageStarted
from tools.records.file_names import file_name
from tools.records.log import ResearchLog
from tools.records.wording import where_in_source
from tools.research.journal import Journal
from tools.research.steps.desk import Desk
from tools.research.write.repair import may_judge
from utils.control import Control
from utils.errors import StoreError, UsageError
from utils.text import counted, shorten

BACKED = ("supported", "inference")


class DraftCitation(BaseModel):
    """An address as the draft gives it, or a file's name. `quote` may be empty."""

    url: str
    quote: str = ""
    place: str = ""  # Such as "p. 7" or "Counts, row 4", and whether it is recognised text.
    title: str = ""

    def __str__(self) -> str:
        title = f"{shorten(self.title, 100)}, " * (self.title not in self.url)
        return f"{title}{self.url}" + f" ({self.place})" * bool(self.place)


class FoundSource(DraftCitation):
    """A source that the draft does not cite for a sentence."""

    verdict: Verdict


class DraftClaim(BaseModel):
    """One sentence, without citation marks or Markdown, and its verdict."""

    text: str
    verdict: Verdict
    reason: str
    citations: list[DraftCitation] = []
    at: Place = Place()
    needs_attention: bool = True
    found: list[FoundSource] = []
    query: str = ""  # What was sent to search for a source.
    span: tuple[int, int] = Field(default=(0, 0), exclude=True)  # In the manuscript's stretches.

    def as_comment(self) -> list[str]:
        """The verdict with its reason, then each quote and its source."""
        lines = [f"{self.verdict.capitalize()}. {self.reason}"]
        for each in (*self.citations, *self.found):
            lines += [f"“{each.quote}”"] * bool(each.quote) + [f"Source: {each}"]
        return lines


class DraftCheck(BaseModel):
    """The document that `check --json` prints."""

    claims: list[DraftClaim]
    commented_copy: str | None = None


def check_draft(
    parts: Parts, path: Path, control: Control, find: bool = False, output: Path | None = None
) -> DraftCheck:
    """Give each sentence its verdict, and if asked to, `find` sources for uncited claims.

    A Word draft gets a copy with comments at `output`. Raises UsageError, StoreError or Cancelled.
    """
    draft = load(path, parts.reader, control)
    # A draft may lie among the user's files, and must not back itself.
    own = {path.resolve().as_uri(), path.absolute().as_uri()}
    own |= {f.url for f in parts.files.listed() if file_name(f.url).startswith(path.stem + COPY)}
    if isinstance(draft, Manuscript):
        if output:
            raise UsageError(f"--output is for the copy of a Word draft, and {path} is none.")
        own |= {(path.parent / at.file).resolve().as_uri() for _, at in draft.stretches if at.file}
        return _check(parts, draft, own, find, control)
    from tools.drafts.comments import path_for_copy, save_with_comments

    path_for_copy(path, output)  # A name that is taken is told before the work.
    checked = _check(parts, draft.manuscript, own, find, control)
    comments = {c.span: c.as_comment() for c in checked.claims if c.needs_attention}
    try:
        save_with_comments(draft, comments, copy := path_for_copy(path, output))
        checked.commented_copy = str(copy)
    except (StoreError, UsageError) as error:
        parts.warn(f"The copy with comments was not saved. {error}")
    return checked


def check_text(parts: Parts, text: str, control: Control) -> DraftCheck:
    """As `check_draft`, for a draft that is in no file."""
    try:
        text = text_of(text.encode(errors="replace"))
    except ValueError as error:
        raise UsageError(f"Cannot check the draft: {error}.") from None
    return _check(parts, Manuscript(text, by_line(text)), set(), False, control)


def _check(
    parts: Parts, draft: Manuscript, own: set[str], find: bool, control: Control
) -> DraftCheck:
    try:
        sentences = draft_sentences(draft.markdown)
    except ValueError as error:
        raise UsageError(f"Cannot check the draft: {error}.") from None
    for warning in draft.warnings:
        parts.warn(warning)
    sources, checker = Sources(parts, own, control), Checker(parts.small)
    pages = sources.read_all(cited for sentence in sentences for cited in sentence.cited)
    journal = Journal(parts, ResearchLog(id="", topic="", timestamp=""), None)
    desk = Desk.of(parts, journal, control, parts.model)
    judge = _Judge(Verdicts(checker, desk.models, pages), sources, desk)
    parts.events.emit(StageStarted("check", f"Checking {counted(len(sentences), 'sentence')}"))
    is_judged = may_judge(desk.models, "local")  # A model takes one job at a time.
    claims = (
        list(map(judge.claim, sentences)) if is_judged else side_by_side(judge.claim, sentences)
    )
    places = draft.locate([each.text.removeprefix(each.frame) for each in sentences])
    for claim, (place, start, end) in zip(claims, places, strict=True):
        claim.at, claim.span = place, (start, end)
    if find and parts.use_web:
        cites_papers = any(cited.work and cited.work.authors for cited in pages)
        finder = Finder(desk, [sentence.text for sentence in sentences], cites_papers)
        for sentence, claim in zip(sentences, claims, strict=True):
            if claim.verdict == "uncited" and sentence.kind == "claim" and not claim.found:
                parts.events.emit(StageStarted("search", f"Looking for a source: {claim.at}"))
                judge.search(sentence, claim, finder)
    checked = [c.text for c in claims if c.verdict not in ("uncited", "unreachable")]
    if checked and (limits := checker.limits(" ".join(checked))):
        parts.warn(limits)
    return DraftCheck(claims=claims)


@dataclass(frozen=True)
class _Judge:
    verdicts: Verdicts
    sources: Sources
    desk: Desk

    def claim(self, sentence: Sentence) -> DraftClaim:
        self.desk.control.check()
        if sentence.cited:
            return self._cited(sentence, sentence.cited)
        claim = DraftClaim(text=sentence.text, verdict="uncited", reason="It cites no source.")
        if (
            sentence.nearby
            and (near := self._cited(sentence, sentence.nearby)).verdict == "supported"
        ):
            near.reason = "It has no citation of its own, but one in its paragraph backs it."
            return near
        if sentence.kind == "own":
            claim.reason += " It seems to need none, as the authors' own work or words."
            claim.needs_attention = False
        pages = self.verdicts.pages
        files = self.sources.nearest_files(stated(sentence.text), self.desk.control)
        self._offer(
            sentence,
            claim,
            [
                *(pages[c] for c in sentence.nearby if sentence.kind != "own"),
                *map(self.sources.page, files),
            ],
        )
        if claim.found and not pages:  # A draft that cites nothing has the files for its sources.
            claim.verdict, claim.citations, claim.found = (
                claim.found[0].verdict,
                [*claim.found[:1]],
                [],
            )
        claim.needs_attention = claim.verdict not in BACKED and (
            claim.needs_attention
            or "contradicted" in (claim.verdict, *(f.verdict for f in claim.found))
        )
        return claim

    def search(self, sentence: Sentence, claim: DraftClaim, finder: Finder) -> None:
        text = stated(sentence.text)
        claim.query, failed = finder.query(text), ""
        for found, failed in finder.search(text, claim.query) if claim.query else ():  # noqa: B007
            pages = (
                Page(each[0].url, each[0].title, list(map(self.desk.bank.with_record, each)))
                for each in found[:4]
            )
            if self._offer(sentence, claim, pages):
                return
        claim.reason += f" {failed or 'The search found none that backs it.'}"

    def _offer(self, sentence: Sentence, claim: DraftClaim, pages: Iterable[Page]) -> bool:
        """Add the first of these sources that backs a claim, and one before it that denies it."""
        for page in pages:
            self.desk.control.check()
            check = self.verdicts.check(sentence.text, page.passages, sentence.before)
            is_new = all(check.verdict != each.verdict for each in claim.found)
            if is_new and check.verdict in ("supported", "contradicted"):
                claim.found += [
                    FoundSource(**dict(c), verdict=check.verdict) for c in _quotes(check, [page])
                ]
                says = (
                    "backs it"
                    if check.verdict == "supported"
                    else f"contradicts it: {check.reason}"
                )
                claim.reason += f" {page.url} {says}."
                if check.verdict == "supported":
                    break
        return bool(claim.found)

    def _cited(self, sentence: Sentence, cited: Sequence[Cited]) -> DraftClaim:
        pages = [self.verdicts.pages[each] for each in cited]
        reasons = list(dict.fromkeys(page.problem for page in pages if page.problem))
        verdict: Verdict = "unconfirmed" if any(p.retracted for p in pages) else "unreachable"
        citations, is_whole = [], all(page.passages for page in pages)
        if any(page.passages for page in pages):
            check = self.verdicts.of(sentence, cited)
            verdict = "unconfirmed" if check.verdict == "baseless" else check.verdict
            reasons.insert(0, f"{check.reason[:1].upper()}{check.reason[1:]}.")
            reasons += ["It was checked against its other sources."] * (not is_whole)
            citations = _quotes(check, pages)
        return DraftClaim(
            text=sentence.text,
            verdict=verdict,
            reason=" ".join(reasons) or "Its source has no text.",
            citations=citations
            or [DraftCitation(url=p.url, title=p.title) for p in pages if p.url],
            # A citation says that the source states it, unless a report marks it as an inference.
            needs_attention=verdict not in ("supported", sentence.kind) or not is_whole,
        )


def _quotes(check: Check, pages: Sequence[Page]) -> list[DraftCitation]:
    """After a redirect, a passage's own address is not the one in the draft."""
    return [
        DraftCitation(
            url=page.url, title=page.title, quote=s.quote, place=where_in_source([s.passage])
        )
        for s in check.supports
        for page in [page for page in pages if s.passage in page.passages][:1]
    ]
