"""Check a draft from anywhere against the sources it cites. No chat model is needed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tools.drafts.findings import DraftCheck, DraftCitation, DraftClaim, FoundSource
from tools.drafts.manuscript import load, text_of
from tools.drafts.places import COPY, Manuscript, by_line
from tools.drafts.references import Cited
from tools.drafts.searching import Finder
from tools.drafts.sentences import Sentence, draft_sentences
from tools.drafts.sources import Page, Sources
from tools.drafts.statements import leads_on, stated
from tools.drafts.verdicts import Verdicts
from tools.evidence.checker.check import Check, Checker
from tools.models.small_runtime import side_by_side
from tools.parts import Parts
from tools.reading.folders import path_of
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
from utils.text import counted

FOUND = {
    "supported": "backs it",
    "contradicted": "says otherwise",
    "unconfirmed": "may bear on it, but that could not be confirmed",
}
BACKED = ("supported", "inference")


def check_draft(
    parts: Parts,
    path: Path,
    control: Control,
    find: bool = False,
    output: Path | None = None,
    folder: Path | None = None,
) -> DraftCheck:
    """Give each sentence its verdict, and if asked to, `find` sources for uncited claims.

    A Word draft gets a copy with comments at `output`, or else in `folder` or the current one.
    Raises UsageError, StoreError or Cancelled.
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
        save_with_comments(draft, comments, copy := path_for_copy(path, output or folder))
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
    told = {path_of(each.target) for each in parts.files.failures}  # On opening their library.
    for warning in (*draft.warnings, *(w for at, w in draft.broken.items() if at not in told)):
        parts.warn(warning)
    sources, checker = Sources(parts, own, control), Checker(parts.small)
    pages = sources.read_all(cited for sentence in sentences for cited in sentence.cited)
    journal = Journal(parts, ResearchLog(id="", topic="", timestamp=""), None)
    desk = Desk.of(parts, journal, control, parts.model)
    judge = _Judge(Verdicts(checker, parts.small, desk.models, pages), sources, desk)
    parts.events.emit(StageStarted("check", f"Checking {counted(len(sentences), 'sentence')}"))
    is_judged = may_judge(desk.models, "local")  # A model takes one job at a time.
    claims: list[DraftClaim] = []
    while batch := sentences[len(claims) : len(claims) + max(10, len(sentences) // 10)]:
        claims += map(judge.claim, batch) if is_judged else side_by_side(judge.claim, batch)
        if len(claims) < len(sentences):
            parts.events.emit(StageStarted("check", f"Checked {len(claims)} of {len(sentences)}"))
    places = draft.locate([each.text.removeprefix(each.frame) for each in sentences])
    if find and parts.use_web:
        cites_papers = any(cited.work and cited.work.authors for cited in pages)
        finder = Finder(desk, [sentence.text for sentence in sentences], cites_papers)
        for sentence, claim, (place, *_) in zip(sentences, claims, places, strict=True):
            if claim.verdict == "uncited" and claim.needs_attention and not claim.is_settled:
                parts.events.emit(StageStarted("search", f"Looking for a source: {place}"))
                judge.search(sentence, claim, finder)
    claims = list(map(judge.in_context, sentences, claims))
    for sentence, claim, (place, start, end) in zip(sentences, claims, places, strict=True):
        claim.at, claim.span, claim.frame = place, (start, end), sentence.frame
        found = (f" {each.url} {FOUND[each.verdict]}." for each in claim.found)
        claim.reason += "".join(dict.fromkeys(found))
    checked = [c.text for c in claims if c.verdict not in ("uncited", "unreachable")]
    if checked and (limits := checker.limits(" ".join(checked))):
        parts.warn(limits)
    answers = list(judge.verdicts.asked.values()) if is_judged else None
    return DraftCheck(claims=claims, markdown=draft.markdown, judged=answers)


@dataclass(frozen=True)
class _Judge:
    verdicts: Verdicts
    sources: Sources
    desk: Desk
    follow_ons: dict[Sentence, DraftClaim] = field(default_factory=dict)

    def claim(self, sentence: Sentence) -> DraftClaim:
        self.desk.control.check()
        if sentence.cited:
            return self._cited(sentence, sentence.cited)
        claim = DraftClaim(text=sentence.text, verdict="uncited", reason="It cites no source.")
        around: dict[tuple[Cited, ...], DraftClaim] = {}
        for cited in dict.fromkeys(filter(None, (sentence.earlier, sentence.later))):
            around[cited] = near = self._cited(sentence, cited)
            if near.verdict == "supported":
                near.reason = "It has no citation of its own, but one in its paragraph backs it."
                return near
        is_own, pages = sentence.kind == "own", self.verdicts.pages
        last = [passage for each in sentence.earlier for passage in pages[each].passages]
        if not is_own and self.verdicts.is_about(sentence.text, last):
            self.follow_ons[sentence] = around[sentence.earlier]
        nearby = [] if is_own else [pages[each] for cited in around for each in cited]
        files = self.sources.nearest_files(stated(sentence.text), self.desk.control)
        if self._offer(sentence, claim, [*nearby, *map(self.sources.page, files)]):
            found = claim.found[-1]
            if not pages:  # A draft that cites nothing has the files for its sources.
                claim.reason += f" {found.url} {FOUND[found.verdict]}."
                claim.citations = [each for each in claim.found if each.verdict == found.verdict]
                claim.verdict, claim.found = found.verdict, []
                claim.needs_attention = found.verdict == "contradicted"
        is_placed = claim.is_settled or claim.citations or sentence in self.follow_ons
        if is_own or (not is_placed and leads_on(sentence.text, self.verdicts.small)):
            claim.reason += " It seems to need none, as the authors' own work or words."
            verdicts = {claim.verdict, *(each.verdict for each in claim.found)}
            claim.needs_attention = "contradicted" in verdicts
        elif not claim.found and any(near.verdict != "unreachable" for near in around.values()):
            claim.reason = "It cites no source, and those cited beside it do not confirm it."
        return claim

    def in_context(self, sentence: Sentence, claim: DraftClaim) -> DraftClaim:
        """What goes on about the work just cited rests on it, unless another source backs it."""
        doubt = self.follow_ons.get(sentence)
        if not doubt or any(each.verdict == "supported" for each in claim.found):
            return claim
        reason = f"It has no citation of its own, and seems to rest on the last. {doubt.reason}"
        return doubt.model_copy(update={"reason": reason, "query": claim.query})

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
        claim.reason += f" {failed or 'The search confirmed none.'}"

    def _offer(self, sentence: Sentence, claim: DraftClaim, pages: Iterable[Page]) -> bool:
        """Add the first source that backs a claim and one that denies it, or else a near one."""
        cited = self.verdicts.pages.values()
        best: dict[Verdict, tuple[Check, Page]] = {}
        for page in pages:
            self.desk.control.check()
            check = self.verdicts.check(sentence.text, page.passages, sentence.before)
            if check.verdict == "supported" or check.verdict == "contradicted":
                best.setdefault(check.verdict, (check, page))
            elif not check.is_final and self.verdicts.is_about(sentence.text, page.passages):
                best.setdefault("unconfirmed", (replace(check, supports=check.supports[:1]), page))
            if "supported" in best:
                break
        if best.keys() - {"unconfirmed"}:
            best.pop("unconfirmed", None)
            claim.found = []
        for verdict, (check, page) in () if claim.found else best.items():
            is_private = page.passages[0].origin == "local" and page not in cited
            for each in _quotes(check, [page]):
                each.is_private = is_private
                claim.found.append(FoundSource(**dict(each), verdict=verdict))
        return claim.is_settled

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
        # One citation says that its source states it. Several may be the grounds of a conclusion.
        is_drawn = verdict == "inference" and bool(pages[1:] or sentence.kind == "inference")
        return DraftClaim(
            text=sentence.text,
            verdict=verdict,
            reason=" ".join(reasons) or "Its source has no text.",
            citations=citations
            or [DraftCitation(url=p.url, title=p.title, address=p.address) for p in pages if p.url],
            needs_attention=not (is_whole and (verdict == "supported" or is_drawn)),
        )


def _quotes(check: Check, pages: Sequence[Page]) -> list[DraftCitation]:
    """After a redirect, a passage's own address is not the one in the draft."""
    return [
        DraftCitation(
            url=page.url,
            title=page.title,
            quote=s.quote,
            place=where_in_source([s.passage]),
            address=page.address,
        )
        for s in check.supports
        for page in [page for page in pages if s.passage in page.passages][:1]
    ]
