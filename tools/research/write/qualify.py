"""Say whose claim a sentence is, or of what time, where the writer has stated it as plain fact."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tools.evidence.standing import STANDINGS, is_weak
from tools.records import report as tree
from tools.records.claim import Claim
from tools.records.source import Source
from tools.research.bank import Bank
from tools.research.draft import Part
from utils.urls import site_of
from utils.words import coverage, words

_YEAR = re.compile(r"\b(?:19|20)\d\d\b")


def qualified(part: Part, bank: Bank, year: int | None = None) -> Part:
    """A part with a few words before each such sentence. Its claims stay as they were checked.

    `year` is the present one, if the part opens with an answer that changes from year to year.
    """
    said = part.said

    def qualify(line: tree.Line) -> Iterator[tree.Span]:
        before = ""  # Within a paragraph, a source is named once.
        for span in line:
            if isinstance(span, tree.Sentence):
                claim = part.claims[span.claim]
                earlier = said[: said.index(claim)]
                sources = [bank.library.sources[c.source - 1] for c in claim.citations]
                before += f" {claim.text}"
                if claim.verdict == "supported":
                    when = _outdated(claim, earlier, bank)
                    when = when or ("" if earlier else _as_of(claim, sources, year))
                    if lead := ", ".join(filter(None, (when, _whose(sources, before, bank)))):
                        before += f" {lead}"
                        yield tree.Text(text=f"{lead[0].upper()}{lead[1:]}: ")
            yield span

    # A table has no room for this, and each of its cells leads to a reference with the genre.
    blocks = tuple(
        b if isinstance(b, tree.Table) else tree.with_lines(b, lambda line: tuple(qualify(line)))
        for b in part.section.blocks
    )
    return replace(part, section=part.section.model_copy(update={"blocks": blocks}))


def _outdated(claim: Claim, earlier: Sequence[Claim], bank: Bank) -> str:
    """After the current value, an older one reads as history. Before it, it reads as current."""
    for each in (dispute for dispute in bank.weighing.disputes if dispute.supersedes):
        is_told = any(bank.side_of(other, each) == each.first for other in earlier)
        if bank.side_of(claim, each) == each.second and not is_told:
            return "since superseded"
    return ""


def _as_of(claim: Claim, sources: Sequence[Source], year: int | None) -> str:
    newest = max(source.year or 0 for source in sources)
    is_past = year and 0 < newest < year
    return f"as of {newest}" if is_past and not _YEAR.search(claim.text) else ""


def _whose(sources: Sequence[Source], text: str, bank: Bank) -> str:
    """An attribution, if all of these sources are weak and the text names none of them."""
    genres = [bank.genre(source.url) for source in sources]
    if not all(map(is_weak, genres)) or any(source.origin == "local" for source in sources):
        return ""
    names = list(dict.fromkeys(s.venue or s.publisher or site_of(s.url) for s in sources))
    kinds = list(dict.fromkeys(STANDINGS[genre].noun for genre in genres if genre))
    run = "".join(words(text))
    # A site is also named without its ending: "Job Board" for jobboard.com.
    is_named = any("".join(words(re.sub(r"\.[a-z.]+$", "", name))) in run for name in names)
    if is_named or any(coverage(kind, text) == 1 for kind in kinds):
        return ""
    who = " and ".join(names) if len(names) <= 2 else f"{names[0]} and others"
    return f"according to {who} ({', '.join(kinds)})"
