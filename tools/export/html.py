"""One HTML file that needs nothing else and runs nothing, and its body for the web page."""

import base64
import hashlib
import itertools
from collections.abc import Iterator
from functools import partial
from html import escape
from pathlib import Path

from tools.export.appendix import Appendix, appendix_of, quote_of, whereabouts
from tools.export.document import document_of
from tools.export.layout import byline, glued, right_to_left
from tools.export.plain import address_of, place_of
from tools.export.rendered import Rendered
from tools.export.styles import AS_SAVED, Copy
from tools.export.tree import (
    Block,
    Chart,
    Code,
    Document,
    Heading,
    Inline,
    Items,
    Line,
    Mark,
    Paragraph,
    References,
    Run,
    Table,
    marks_in,
    text_of,
)
from tools.records.log import ResearchLog

TABLE_STYLE = Path(__file__).with_name("tables.css")


def render(log: ResearchLog, copy: Copy = AS_SAVED) -> Rendered:
    """The report, with each quote on its citation and again in an appendix."""
    document = document_of(log, copy)
    appendix = appendix_of(log, document)
    writer = _Writer(with_quotes=True)
    content = [*writer.report(log, document), *writer.appendix(appendix)]
    sheets = (TABLE_STYLE.with_name("report.css"), TABLE_STYLE)
    style = "".join(sheet.read_text(encoding="utf-8") for sheet in sheets)
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'"
    page = [
        "<!doctype html>",
        f'<html lang="{document.language}">',
        '<head>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(document.title)}</title>",
        f"<style>{style}</style>\n</head>",
        '<body class="styled">' if document.is_styled else "<body>",
        '<nav aria-label="Contents">',
        *writer.contents,
        "</nav>\n<main>",
        *content,
        "</main>\n</body>\n</html>\n",
    ]
    return Rendered("\n".join(page).encode())


def body(log: ResearchLog) -> str:
    """The report alone, safe to put into a page that shows the evidence itself.

    Each claim is a `span` whose `data-claim` is its index in the log.
    """
    return "\n".join(_Writer(with_quotes=False).report(log, document_of(log)))


class _Writer:
    def __init__(self, with_quotes: bool) -> None:
        self.contents: list[str] = []
        self._with_quotes = with_quotes
        self._cards = itertools.count(1)

    def report(self, log: ResearchLog, document: Document) -> Iterator[str]:
        opening = '<header class="grid">' if document.is_table else "<header>"
        yield f"{opening}{self._element('h1', (Run(document.title),))}"
        yield f'<p class="byline">{escape(byline(log, document))}</p></header>'
        yield from map(self._block, document.blocks)
        if notes := document.notes:
            items = (self._element("li", m.note, f' id="note-{m.text}"') for m in notes)
            yield f'<ol class="notes" role="doc-endnotes">{"".join(items)}</ol>'
        if footer := "".join(self._element("p", line) for line in document.footer):
            yield f"<footer>{footer}</footer>"

    def appendix(self, appendix: Appendix) -> Iterator[str]:
        if not appendix.sections:
            return
        yield f'<section class="appendix">{self._block(Heading(1, appendix.heading))}'
        for heading, entries in appendix.sections:
            yield f'{self._block(Heading(2, heading))}<ol start="{entries[0].number}">'
            for entry in entries:
                yield f"<li>{self._element('p', entry.sentence)}"
                for excerpt in entry.excerpts:
                    if excerpt.quote:
                        yield self._element("blockquote", (Run(excerpt.quote),))
                    yield self._element("p", excerpt.origin, ' class="origin"')
                yield "</li>"
            yield "</ol>"
        yield "</section>"

    def _block(self, block: Block) -> str:
        match block:
            case Heading(level=1):
                name = f"part-{len(self.contents) + 1}"
                self.contents.append(f'<a href="#{name}">{escape(block.text)}</a>')
                return self._element("h2", (Run(block.text),), f' id="{name}"')
            case Heading():
                return self._element("h3", (Run(block.text),))
            case Paragraph():
                return self._element("p", block.line)
            case Items():
                listed = "".join(self._element("li", item) for item in block.items)
                if block.start is None:
                    return f"<ul>{listed}</ul>"
                return f'<ol start="{block.start}">{listed}</ol>'
            case Code():
                return f'<pre dir="ltr"><code>{escape(block.text)}</code></pre>'
            case Table():
                return self._table(block)
            case Chart():
                return _chart(block)
            case References():
                attributes = ' id="source-{0}" value="{0}" data-label="{1}"'.format
                items = (
                    self._element("li", line, attributes(s.n, escape(label)))
                    for label, s, line in block.entries
                )
                return f'<ol class="references">{"".join(items)}</ol>'

    def _table(self, table: Table) -> str:
        head = "".join(self._element("th", cell, ' scope="col"') for cell in table.header)
        labels = [f' data-label="{escape(text_of(cell))}"' for cell in table.header]
        rows = ("".join(map(partial(self._element, "td"), row, labels)) for row in table.rows)
        return (
            f'<div class="table"><table><thead><tr>{head}</tr></thead>'
            f"<tbody>{''.join(f'<tr>{row}</tr>' for row in rows)}</tbody></table></div>"
        )

    def _element(self, tag: str, line: Line, attributes: str = "") -> str:
        pieces = []
        for claim, inlines in itertools.groupby(glued(line), lambda inline: inline.claim):
            text = "".join(map(self._inline, inlines))
            pieces.append(text if claim is None else f'<span data-claim="{claim}">{text}</span>')
        return f"<{tag}{attributes}{_direction(text_of(line))}>{''.join(pieces)}</{tag}>"

    def _inline(self, inline: Inline) -> str:
        text = f"<sup>{escape(inline.text)}</sup>" if inline.raised else escape(inline.text)
        if isinstance(inline, Mark):
            return self._mark(inline, f"<em>{text}</em>" if inline.italic else text)
        if inline.rating:
            return f'<em class="rating {inline.rating}">{text}</em>'
        for tag, wanted in (("code", inline.code), ("em", inline.italic), ("strong", inline.bold)):
            text = f"<{tag}>{text}</{tag}>" if wanted else text
        return _link(inline.url, text) if inline.url else text

    def _mark(self, mark: Mark, label: str) -> str:
        source = mark.source
        attributes, card = f' class="mark" data-source="{source.n}"', ""
        if mark.citations and self._with_quotes:
            name = f"quote-{next(self._cards)}"
            attributes += f' aria-describedby="{name}"'
            card = f'<span class="card" role="tooltip" id="{name}" hidden>{_quotes(mark)}</span>'
        if mark.note:
            link = f'<a href="#note-{mark.text}"{attributes}>{label}</a>'
        elif mark.citations and address_of(source):
            link = _link(place_of(source, mark.citations[0]) or "", label, attributes)
        else:
            link = f'<a href="#source-{source.n}"{attributes}>{label}</a>'
        return f'<span class="cite">{link}{card}</span>' if card else link


def _chart(chart: Chart) -> str:
    """Only the bars are drawn, so that the words wrap, scale and take the page's colours."""
    rows = []
    for bar in chart.bars:
        parts = {"range": (bar.start, bar.end), "bar": (bar.solid_start, bar.solid_end)}
        shapes = (f'<path class="{k}" d="M{a} .15H{b}V.85H{a}z"/>' for k, (a, b) in parts.items())
        end = max(bar.end, 0.001)
        rows.append(
            f'<bdi>{escape(bar.name)}</bdi><span><svg width="{end * 60:.2f}%" viewBox="0 0 {end} 1"'
            f' preserveAspectRatio="none">{"".join(shapes)}<path class="zero" d="M{bar.zero} 0v1"/>'
            f"</svg><bdi>{escape(bar.figure)}</bdi></span>"
        )
    return (
        f'<figure class="chart"><b>{escape(chart.title)}</b>'
        f'<div role="img" aria-label="{escape(chart.alt)}">{"".join(rows)}</div>'
        f"<figcaption>{escape(chart.note)}</figcaption></figure>"
    )


def _quotes(mark: Mark) -> str:
    pieces = []
    for source, citation in ((m.source, c) for m in marks_in([mark]) for c in m.citations):
        quote, origin = quote_of(citation), escape(whereabouts(source, citation))
        # The mark is the keyboard's stop. These links are in the appendix too.
        if place := place_of(source, citation):
            origin = _link(place, origin, ' tabindex="-1"')
        pieces.append(f'<span class="quote"{_direction(quote)}>{escape(quote)}</span>')
        pieces.append(f'<span class="origin">{origin}</span>')
    return " ".join(pieces)


def _link(url: str, content: str, attributes: str = "") -> str:
    return f'<a href="{escape(url)}" target="_blank" rel="noreferrer"{attributes}>{content}</a>'


def _direction(text: str) -> str:
    return ' dir="rtl"' if right_to_left(text) else ""
