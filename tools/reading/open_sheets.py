"""OpenDocument spreadsheets, which hold each cell's text as it is shown."""

from collections.abc import Iterable, Iterator
from html import escape
from itertools import product

from tools.reading.archives import ENCRYPTED, unpack
from tools.reading.html_blocks import html_blocks
from tools.reading.html_tree import Element
from tools.reading.office_html import TAGS
from tools.reading.office_xml import edited, tree
from tools.reading.rows import Row, refuse_beyond_limit, sheet_blocks
from tools.records.source import Block, Document, SourceInfo
from utils.errors import LastingReadError

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def parse_open_sheets(body: bytes, info: SourceInfo) -> Document:
    """What the sheets show, without hidden and struck cells. Raises ReadError."""
    parts = unpack(body)
    if b"encryption-data" in parts.get("META-INF/manifest.xml", b""):
        raise LastingReadError(ENCRYPTED)
    refuse_beyond_limit(
        *map(parts["content.xml"].count, (b"</table:table-row>", b"</table:table-cell>"))
    )
    root = tree(edited(parts)["content.xml"])
    hidden = root.xpath("//*[*/@*[local-name()='display']='false']/@*[local-name()='name']")
    for gap in root.iter("{*}s", "{*}tab", "{*}line-break"):
        gap.text = " "
    blocks: list[Block] = []
    size = 0
    for table in root.iter(f"{_TABLE}table"):
        unseen = [s for each, s in _spans(table.iter("{*}table-column")) if _is_hidden(each)]
        sheet: dict[int, Row] = {}
        for row, numbers in _spans(table.iter("{*}table-row")):
            for cell, columns in _spans(row) if not _is_hidden(row) else ():
                text = _text(cell)
                if text and cell.tag == f"{_TABLE}table-cell":
                    down = range(numbers.start, numbers.stop + _count(cell, "rows-spanned") - 1)
                    along = range(columns.start, columns.stop + _count(cell, "columns-spanned") - 1)
                    size += len(down) * len(along)
                    refuse_beyond_limit(len(sheet) + len(down) - 1, size)
                    for number, column in product(down, along):
                        if not any(column in span for span in unseen):
                            sheet.setdefault(number, {})[column] = text
        if table.get(f"{_TABLE}style-name") not in hidden:
            blocks += sheet_blocks(table.get(f"{_TABLE}name", ""), sheet)
    return Document(info, tuple(blocks))


def _text(cell: Element) -> str:
    text = " ".join("".join(p.itertext()) for p in cell.iterchildren("{*}p"))
    if text.translate(TAGS) == text:
        return text
    return " ".join(block.text for block in html_blocks(f"<p>{escape(text).translate(TAGS)}"))


def _spans(elements: Iterable[Element]) -> Iterator[tuple[Element, range]]:
    """Rows, columns or cells with their numbers. One may stand for many that are alike."""
    span = range(1)
    for each in elements:
        count = _count(each, "rows-repeated") * _count(each, "columns-repeated")
        yield each, (span := range(span.stop, span.stop + count))


def _count(element: Element, name: str) -> int:
    return int(element.get(f"{_TABLE}number-{name}", 1))


def _is_hidden(line: Element) -> bool:
    return line.get(f"{_TABLE}visibility") in ("collapse", "filter")
