"""A checked draft in the shape of a report: its own text as HTML, and each sentence's evidence."""

import re
from collections.abc import Iterator
from html import escape
from itertools import accumulate, groupby

from pydantic import BaseModel, Field

from tools.drafts.blocks import draft_blocks
from tools.drafts.check import FOUND
from tools.drafts.findings import DraftCheck, DraftClaim, FoundSource
from tools.drafts.places import AFTER_SENTENCE, FIRST_NOTE, Manuscript, Place
from tools.records.claim import Citation, Claim
from tools.records.source import Source
from ui.server.evidence import evidence_of
from ui.server.shapes import Evidence

_NOTE = re.compile(r"\[\^(\d{4,})\]:?")
_SIGNS = {"supported": "✓", "inference": "✓", "uncited": "○"}


class DraftEvidence(Evidence):
    """A sentence of a draft. Its passages have no number, since the draft has its own."""

    reason: str
    at: str
    needs_attention: bool


class CheckedDraft(BaseModel):
    """In `html`, each sentence has its index in `claims` as `data-claim`."""

    name: str
    html: str
    claims: list[DraftEvidence]
    queries: list[str] = Field(description="What was sent to search services")
    commented_copy: str | None = Field(description="The name of the copy, if there is one")
    judging: str = Field(default="", description="What part the chat model had")
    findings: str = Field(default="", description="All that needs attention, as text to save")
    warnings: list[str] = []


def checked_draft(name: str, found: DraftCheck) -> CheckedDraft:
    """The result of a check as the page shows it."""
    return CheckedDraft(
        name=name,
        html=f"<header><h1><bdi>{escape(name)}</bdi></h1></header>{''.join(_body(found))}",
        claims=list(map(_evidence, found.claims)),
        queries=[claim.query for claim in found.claims if claim.query],
        commented_copy=found.commented_copy,
        judging=found.judging,
        findings=f"{name}\n\n{found.as_text()}",
    )


def _evidence(claim: DraftClaim) -> DraftEvidence:
    cited = [*claim.citations, *claim.found]
    sources = [Source(n=n, url=each.url, title=each.title) for n, each in enumerate(cited)]
    quotes = [Citation(source=n, quote=each.quote) for n, each in enumerate(cited)]
    as_reported = Claim(text=claim.text, verdict=claim.verdict, citations=quotes)
    (shown,) = evidence_of([as_reported], sources)
    for passage, each in zip(shown.passages, cited, strict=True):
        lead = f"Not cited, and {FOUND[each.verdict]}: " if isinstance(each, FoundSource) else ""
        passage.source, passage.place = 0, lead + ", ".join(filter(None, (each.title, each.place)))
    more = {"reason": claim.reason, "at": str(claim.at), "needs_attention": claim.needs_attention}
    return DraftEvidence.model_validate(dict(shown) | more)


def _body(found: DraftCheck) -> Iterator[str]:
    blocks, marks = draft_blocks(found.markdown)
    rows = (b.cells if b.kind == "row" else [b.text] for b in blocks)
    texts = [[_NOTE.sub(_as_note, marks.as_written(cell)) for cell in row] for row in rows]
    marked = iter(_marked([text for row in texts for text in row], found.claims))
    for header, group in groupby(blocks, lambda block: block.header):
        heads = "".join(f"<th>{escape(marks.as_written(cell))}</th>" for cell in header)
        yield f'<div class="table"><table><thead><tr>{heads}</tr></thead>' * bool(header)
        for block in group:
            if block.kind == "row":
                yield f"<tr>{''.join(f'<td>{next(marked)}</td>' for _ in block.cells)}</tr>"
                continue
            tag = f"h{min(block.level + 1, 4)}" if block.level else "p"
            text = f'<{tag} dir="auto">{next(marked)}</{tag}>'
            if block.in_list:
                kind = "ul" if block.number is None else "ol"
                text = f'<{kind} start="{block.number or 0}"><li>{text}</li></{kind}>'
            yield text
        yield "</table></div>" * bool(header)


def _as_note(match: re.Match[str]) -> str:
    """A Word or LaTeX citation became a note, whose label would mean nothing to its author."""
    return f" [note {int(match[1]) - FIRST_NOTE + 1}]"


def _marked(texts: list[str], claims: list[DraftClaim]) -> Iterator[str]:
    """Each text as HTML, with every claim in one of them. One that is not found has only a mark."""
    lines = Manuscript("", [(f"{text}\n", Place()) for text in texts])
    spans = list(enumerate(lines.locate([c.text.removeprefix(c.frame) for c in claims])))
    spans.sort(key=lambda each: each[1][1], reverse=True)
    offsets = accumulate((len(text) + 1 for text in texts), initial=0)
    for text, offset in zip(texts, offsets, strict=False):
        html, done = "", 0
        while spans and spans[-1][1][1] <= offset + len(text):
            n, (_, start, end) = spans.pop()
            limit = min(spans[-1][1][1] - offset if spans else len(text), len(text))
            start, end = max(start - offset, done), max(min(end - offset, limit), done)
            end = rest.end() if (rest := AFTER_SENTENCE.match(text, end, limit)) else end
            sign = "!" if claims[n].needs_attention else _SIGNS.get(claims[n].verdict, "!")
            html += f'{escape(text[done:start])}<span data-claim="{n}">{escape(text[start:end])}'
            html, done = f'{html}<span class="mark">{sign}</span></span>', end
        yield html + escape(text[done:])
