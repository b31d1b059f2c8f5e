"""Excel workbooks. openpyxl reads the cells, and anydoc applies their number formats."""

import re
from html import escape
from io import BytesIO
from typing import Any

from openpyxl import load_workbook
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.worksheet._reader import WorkSheetParser

from tools.reading.archives import pack, unpack
from tools.reading.excel_numbers import as_shown
from tools.reading.html_blocks import html_blocks
from tools.reading.rows import Row, refuse_beyond_limit, sheet_blocks
from tools.records.source import Block, Document, SourceInfo

_NO_RESULT = re.compile(rb"""<c (?![^>]*t="str")[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>""")
_UNREAD = Block("", unread="Some formulas have no saved result. Open the file and save it again.")


def parse_excel(body: bytes, info: SourceInfo) -> Document:
    """What the sheets show, without hidden and struck cells. Raises ReadError."""
    parts = unpack(body)
    sheets = [xml for name, xml in parts.items() if name.startswith("xl/worksheets/")]
    rows = sum(xml.count(b"/c></row>") for xml in sheets)
    refuse_beyond_limit(rows, sum(xml.count(b"/c>") for xml in sheets))
    book = load_workbook(BytesIO(pack(parts)), read_only=True, keep_links=False, rich_text=True)
    shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    blocks = [block for sheet in shown for block in sheet_blocks(sheet.title, _rows(sheet))]
    return Document(info, (*blocks, *[_UNREAD] * any(map(_NO_RESULT.search, sheets))))


def _rows(sheet: Any) -> dict[int, Row]:
    # The public ways either lose what is hidden and merged, or make every empty cell.
    parser = WorkSheetParser(sheet._get_source(), sheet._shared_strings, True, rich_text=True)
    found = (ReadOnlyCell(sheet, **cell) for _, row in parser.parse() for cell in row)
    cells = [cell for cell in found if cell.value is not None and cell.number_format != ";;;"]
    numbers = [(c.value, c.number_format) for c in cells if c.data_type == "n"]
    shown = as_shown(numbers, sheet.parent.epoch)
    rows: dict[int, Row] = {}
    for cell in cells:
        text = shown[cell.value, cell.number_format] if cell.data_type == "n" else _text(cell)
        if isinstance(cell.value, list) or not cell.font.strike:
            rows.setdefault(cell.row, {})[cell.column] = text
    size = len(cells)
    for area in parser.merged_cells.mergeCell if parser.merged_cells else ():
        if text := rows.get(area.min_row, {}).get(area.min_col, ""):
            refuse_beyond_limit(len(rows), size := size + area.size["rows"] * area.size["columns"])
            for row, column in area.cells:
                rows.setdefault(row, {})[column] = text
    spans = filter(_is_hidden, parser.column_dimensions.values())
    hidden = {c for s in spans for c in range(int(s["min"]), min(int(s["max"]), 2**14) + 1)}
    return {
        number: {column: text for column, text in row.items() if column not in hidden}
        for number, row in rows.items()
        if not _is_hidden(parser.row_dimensions.get(str(number), {}))
    }


def _is_hidden(line: dict[str, str]) -> bool:
    return line.get("hidden") in ("1", "true") or not float(line.get("ht", line.get("width", 1)))


def _text(cell: Any) -> str:
    if not isinstance(cell.value, list):
        return str(cell.value).upper() if cell.data_type == "b" else str(cell.value)
    html = ""
    for run in cell.value:
        font = getattr(run, "font", cell.font)
        tag = {"superscript": "sup", "subscript": "sub"}.get(font.vertAlign, "span")
        html += "" if font.strike else f"<{tag}>{escape(str(run))}</{tag}>"
    return " ".join(block.text for block in html_blocks(f"<p>{html}</p>"))
