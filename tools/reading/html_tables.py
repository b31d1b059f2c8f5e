"""Tables as lines of text."""

import re

from tools.reading.html_text import line_of
from tools.reading.html_tree import Element


def is_data_table(table: Element) -> bool:
    """Whether a table holds data, and does not just lay the page out."""
    if table.get("role") == "presentation" or table.xpath(".//table|.//h1|.//h2|.//h3"):
        return False
    if len(table.findall(".//tr")) < 2 or table.xpath("*[self::td or self::p]|tr/p|tr/div"):
        return False
    if table.find(".//th") is not None:
        return True
    return not table.xpath(".//pre|.//td[count(.//p) > 3 or string-length(.) > 1500]")


def table_rows(table: Element) -> list[str]:
    """The rows, with tabs between cells. Merged cells leave gaps, so that columns line up."""
    rows: list[str] = []
    covered: dict[int, int] = {}  # Column -> the last row that a cell from above reaches.
    for number, row in enumerate(table.iter("tr")):
        cells: list[str] = []
        for cell in row.iterchildren("td", "th"):
            while covered.get(len(cells), -1) >= number:
                cells.append("")
            for text in [line_of(cell), *[""] * (_span(cell, "colspan") - 1)]:
                covered[len(cells)] = number + _span(cell, "rowspan") - 1
                cells.append(text)
        if any(cells):
            rows.append("\t".join(cells).rstrip("\t"))
    return rows


def _span(cell: Element, name: str) -> int:
    value = cell.get(name, "")
    return min(max(int(value), 1), 50) if re.fullmatch("[0-9]{1,4}", value) else 1
