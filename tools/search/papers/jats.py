"""Read an article in JATS, the XML of PubMed Central, into blocks."""

import re
from collections.abc import Iterator

from tools.records.source import Block
from tools.search.papers.markup import Element, name_of, run_of_text, text_of, xml_root
from utils.http import Reply
from utils.text import one_line, printable

Headings = tuple[str, ...]

_LEFT_OUT = frozenset({"ref-list", "title", "label", "sec-meta", "object-id", "graphic", "media"})
_SECTIONS = frozenset(
    {"sec", "app", "app-group", "boxed-text", "disp-quote", "statement", "caption", "fig-group"}
    | {"table-wrap-group", "table-wrap-foot", "fn", "fn-group", "ref-list"}
)
_LISTS = frozenset({"list", "def-list"})
_CODE = frozenset({"code", "preformat"})
_FLOATS = frozenset({"fig", "table-wrap", "supplementary-material"})
# These may stand inside a paragraph, and end it.
_BLOCKS = _SECTIONS | _LISTS | _CODE | _FLOATS | {"p", "table"}
_BIBLIOGRAPHY = re.compile(r"(?i)\W*(?:references|bibliography|literature cited)\W*")
_WIDEST_SPAN = 50


def read_article(reply: Reply) -> tuple[Block, ...]:
    """The abstract, body, appendices, figure captions and tables. Empty if the body is withheld."""
    root = xml_root(reply, "article", "pmc-articleset")
    article = root if name_of(root) == "article" else root.find("{*}article")
    if article is None or not text_of(article.find("{*}body")):
        return ()
    blocks: list[Block] = []
    for abstract in article.iterfind("{*}front/{*}article-meta/{*}abstract"):
        blocks += _children(abstract, (_title(abstract) or "Abstract",))
    for path in ("{*}body", "{*}back/{*}app-group", "{*}floats-group"):
        for part in article.iterfind(path):
            blocks += _children(part, ())
    # Manuscripts keep these at the back, among notes on funding and the like.
    for part in article.iterfind("{*}back/{*}sec/*"):
        if name_of(part) in _FLOATS:
            blocks += _float(part, ())
    return tuple(block for block in blocks if block.text.strip())


def _children(parent: Element, headings: Headings) -> Iterator[Block]:
    for child in parent:
        if name_of(child):
            yield from _blocks(child, headings)


def _blocks(element: Element, headings: Headings) -> Iterator[Block]:
    name = name_of(element)
    if name in _LEFT_OUT:
        return
    if name in _SECTIONS:
        title = _title(element)
        if not _BIBLIOGRAPHY.fullmatch(title):
            yield from _children(element, (*headings, title) if title else headings)
    elif name in _LISTS:
        yield Block("\n".join(filter(None, map(text_of, element))), "list", headings)
    elif name in _CODE:
        yield Block(printable("".join(element.itertext())).strip("\n"), "code", headings)
    elif name in _FLOATS:
        yield from _float(element, headings)
    elif name == "table":
        yield Block("\n".join(_rows(element)), "table", headings)
    else:
        yield from _paragraph(element, headings)


def _paragraph(element: Element, headings: Headings) -> Iterator[Block]:
    start = element.text
    inline: list[Element] = []
    for child in element:
        if name_of(child) in _BLOCKS:
            yield Block(run_of_text(start, inline), headings=headings)
            yield from _blocks(child, headings)
            start, inline = child.tail, []
        else:
            inline.append(child)
    yield Block(run_of_text(start, inline), headings=headings)


def _float(element: Element, headings: Headings) -> Iterator[Block]:
    """A figure or table, under its label: the caption, then any rows and notes."""
    if label := one_line(text_of(element.find("{*}label"))):
        headings = (*headings, label)
    yield Block(text_of(element.find("{*}caption")), headings=headings)
    for part in element.iter("{*}table", "{*}table-wrap-foot"):
        yield from _blocks(part, headings)


def _title(element: Element) -> str:
    return one_line(text_of(element.find("{*}title")))


def _rows(table: Element) -> Iterator[str]:
    """Rows with tabs between cells. Merged cells leave gaps, so that the columns line up."""
    reach: dict[int, int] = {}  # For each column, the last row that a cell from above covers.
    for number, row in enumerate(table.iter("{*}tr")):
        cells: list[str] = []
        for cell in row.iterchildren("{*}td", "{*}th"):
            while reach.get(len(cells), -1) >= number:
                cells.append("")
            for column in range(_span(cell, "colspan")):
                reach[len(cells)] = number + _span(cell, "rowspan") - 1
                cells.append("" if column else text_of(cell))
        if any(cells):
            yield "\t".join(cells).rstrip("\t")


def _span(cell: Element, name: str) -> int:
    value = cell.get(name, "")
    return min(int(value), _WIDEST_SPAN) if re.fullmatch("[1-9][0-9]{0,3}", value) else 1
