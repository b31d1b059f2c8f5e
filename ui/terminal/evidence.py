"""Sentences beside their passages: /sources, /why and the result of `check`."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from rich.text import Text

from tools.records.claim import Claim
from tools.records.source import Source
from tools.records.wording import imprint_of, labels_of, where_in_source
from ui.spans import supporting_spans
from ui.terminal.screen import Channel, labelled
from utils.text import counted, one_line, shorten

if TYPE_CHECKING:
    from tools.drafts.findings import DraftCheck, DraftClaim

_DROPPED = ", dropped from the report"
_ALL_QUOTED = 20  # In a draft of more sentences, those that hold get one line each.
VERDICT_STYLES = {
    "supported": "green",
    "inference": "cyan",
    "unconfirmed": "yellow",
    "contradicted": "bold red",
    "unreachable": "magenta",
    "uncited": "dim",
}


def show_sources(
    out: Channel, sources: Sequence[Source], claims: Sequence[Claim], dropped: Sequence[Source] = ()
) -> None:
    """Each source with its address, and how many sentences rest on it."""
    uses = Counter(n for claim in claims for n in {c.source for c in claim.citations})
    for source in sorted(sources, key=lambda source: (not uses[source.n], source.n)):
        use = f"cited by {counted(uses[source.n], 'sentence')}" if uses[source.n] else "not cited"
        use += ", retracted" * source.retracted + ", snippet only" * source.is_snippet
        _show_source(out, source, f" ({use}{_DROPPED * (source in dropped)})")


def show_why(out: Channel, source: Source, claims: Sequence[Claim], dropped: bool = False) -> None:
    """Each sentence that cites a source, with the passage behind it."""
    _show_source(out, source, f" ({_DROPPED[2:]})" * dropped)
    out.say(one_line(imprint_of(source) + labels_of(source)), "dim", indent=4)
    for claim in claims:
        citations = [citation for citation in claim.citations if citation.source == source.n]
        if citations:
            out.say()
            _show_claim(out, claim.verdict, claim.text)
        for citation in citations:
            _show_quote(out, citation.quote, claim.text)
            page = where_in_source([citation], "page")
            if place := ", ".join(part for part in (one_line(citation.context), page) if part):
                out.say(f"From: {place}", "dim", indent=2, hang=2)


def show_check(out: Channel, checked: "DraftCheck") -> None:
    """The sentences that need attention, the worst first. Then the others, and the counts."""
    claims, flagged = checked.claims, checked.flagged
    if flagged:
        out.say(f"To look at: {len(flagged)} of {counted(len(claims), 'sentence')}", "bold")
        out.say()
    for claim in flagged:
        _show_finding(out, claim)
    rest = [claim for claim in claims if not claim.needs_attention]
    for heading, group in (
        ("Backed by their sources", [c for c in rest if c.verdict != "uncited"]),
        ("Uncited, but taken for the authors' own", [c for c in rest if c.verdict == "uncited"]),
    ):
        if group:
            out.say(heading, "bold")
        for claim in group:
            if len(claims) <= _ALL_QUOTED and claim.citations:
                _show_finding(out, claim)
            else:
                out.say(labelled(f"{claim.at}:", "dim", shorten(one_line(claim.text), 50)), hang=2)
        if group:
            out.say()
    if queries := [claim.query for claim in claims if claim.query]:
        out.say(f"Sent to search services: {'; '.join(f'“{query}”' for query in queries)}", hang=2)
    verdicts: Counter[str] = Counter(claim.verdict for claim in checked.claims)
    counts = ", ".join(f"{verdicts[name]} {name}" for name in VERDICT_STYLES if verdicts[name])
    total = counted(len(checked.claims), "sentence")
    out.say(f"{total}: {counts}." if counts else "The draft has no sentence to check.", "bold")
    if flagged and len(claims) > _ALL_QUOTED:
        out.say(f"The {len(flagged)} to look at are at the top. --json has every quote.")
    if checked.commented_copy:
        out.say_whole(f"A copy with comments: {checked.commented_copy}")


def _show_finding(out: Channel, claim: "DraftClaim") -> None:
    _show_claim(out, claim.verdict, claim.text)
    out.say(
        labelled(f"At {str(claim.at) or 'an unknown place'}.", "cyan", one_line(claim.reason)),
        indent=2,
    )
    for source, quotes in groupby((*claim.citations, *claim.found), str):
        for citation in quotes:
            _show_quote(out, citation.quote, claim.text)
        out.say_whole(one_line(source), "dim", indent=2)
    out.say()


def _show_source(out: Channel, source: Source, remark: str = "") -> None:
    title = labelled(f"[{source.n}]", "cyan", one_line(source.title))
    out.say(title + Text(remark, "dim"), hang=4)
    out.say_whole(one_line(source.url), "dim", indent=4)


def _show_claim(out: Channel, verdict: str, text: str) -> None:
    out.say(labelled(f"{verdict.capitalize()}:", VERDICT_STYLES[verdict], one_line(text)), hang=2)


def _show_quote(out: Channel, quote: str, sentence: str) -> None:
    plain = one_line(quote)
    if plain:
        text = Text(plain)
        for start, end in supporting_spans(plain, sentence):
            text.stylize("bold underline", start, end)
        out.say(Text.assemble('"', text, '"'), indent=2, hang=1)
