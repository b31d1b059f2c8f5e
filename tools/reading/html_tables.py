"""Tables as lines of text, with tabs between cells."""

import re

from tools.reading.html_text import line_of
from tools.reading.html_tree import Element

LAYS_OUT = (
    "@role[. = 'presentation']|.//table|.//h1|.//h2|.//h3|td|p|tr/p|tr/div|self::*[count(.//tr)<2]"
    "|self::*[not(.//th)]//td[.//pre or count(.//p) > 3 or string-length(.) > 1500]"
)
_LONGEST_REPEAT, _MOST_COLUMNS = 300, 50


def table_rows(table: Element) -> list[str]:
    """The rows. A merged cell stands in each place that it covers, so that every row is whole."""
    rows: list[list[str]] = []
    above: dict[int, tuple[int, str]] = {}  # By column: the last row that a cell covers, its text.
    in_head = True
    for number, row in enumerate(table.iter("tr")):
        above = {} if row.getprevious() is None else above
        cells = {column: text for column, (last, text) in above.items() if last >= number}
        column, own = 0, row.xpath("td|th")
        is_cut_up = len(own) + len(cells) > 1  # A title across the table is not repeated.
        for cell in own:
            width = min(_span(cell, "colspan"), _MOST_COLUMNS - len(cells)) if is_cut_up else 1
            again = text if len(text := line_of(cell)) <= _LONGEST_REPEAT else ""
            for each in [text, *[again] * (width - 1)]:
                while column in cells:
                    column += 1
                cells[column] = each
                if column < _MOST_COLUMNS:
                    above[column] = number + (_span(cell, "rowspan") or 9999) - 1, again
        line = [cells.get(column, "") for column in range(max(cells, default=-1) + 1)]
        in_head = in_head and number < 4 and not row.xpath("td[normalize-space()]")
        # Header rows become one, since just one is carried to each part of a long table.
        if in_head and rows and len(rows[-1]) == len(line):
            line = [a if a == b else f"{a} {b}".strip() for a, b in zip(rows.pop(), line)]  # noqa: B905
        rows.append(line)
    return ["\t".join(cells).rstrip("\t") for cells in rows if any(cells)]


def _span(cell: Element, name: str) -> int:
    return int(found[1]) if (found := re.match(r"\s*([0-9]{1,4})", cell.get(name, ""))) else 1
