"""Reports and replies as HTML in which no text can be markup, and the passages behind them."""

from collections.abc import Sequence

from markdown_it import MarkdownIt

from tools.export import html
from tools.export.appendix import quote_of, whereabouts
from tools.export.plain import clean, clean_line, place_of
from tools.records.claim import Citation, Claim
from tools.records.log import ResearchLog
from tools.records.source import Source
from ui.server.problems import NotNow
from ui.server.shapes import Evidence, Passage, Piece, Report
from ui.spans import supporting_spans
from utils.urls import is_web_url


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return is_web_url(url)


def reply_html(markdown: str) -> str:
    """A model's Markdown, without its HTML, its images, or links that are not to the web."""
    parser = _Markdown("commonmark", {"html": False}).enable("table").disable("image")
    return str(parser.render(clean(markdown)))


def with_report(log: ResearchLog) -> ResearchLog:
    """The log itself. Raises NotNow if it has no report."""
    if not log.report:
        raise NotNow(f"{log.id} has no report. {log.stop_reason}".strip())
    return log


def report_of(log: ResearchLog) -> Report:
    """A run's report with its evidence. Raises NotNow if it has none."""
    claims = evidence_of(with_report(log).claims, log.sources)
    return Report(id=log.id, markdown=log.report, html=html.body(log), claims=claims)


def evidence_of(claims: Sequence[Claim], sources: Sequence[Source]) -> list[Evidence]:
    """Each claim with its passages."""
    numbered = {source.n: source for source in sources}
    return [
        Evidence(
            text=clean_line(claim.text),
            verdict=claim.verdict,
            quoted=claim.quoted,
            passages=[_passage(claim, each, numbered[each.source]) for each in claim.citations],
        )
        for claim in claims
    ]


def _passage(claim: Claim, citation: Citation, source: Source) -> Passage:
    quote = quote_of(citation)
    spans = supporting_spans(quote, claim.original or claim.text)
    cuts = [0, *(place for span in spans for place in span), len(quote)]
    pieces = (
        Piece(text=quote[cuts[n] : cuts[n + 1]], matches=n % 2 == 1) for n in range(len(cuts) - 1)
    )
    link = place_of(source, citation)
    return Passage(
        source=source.n,
        title=clean_line(source.title or source.url),
        url=source.url,
        place=whereabouts(source, citation),
        link=link if link and is_web_url(link) else None,  # No page may open a file: address.
        quote=[piece for piece in pieces if piece.text],
    )
