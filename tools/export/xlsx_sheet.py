"""Write a table as a worksheet in which text stays text."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.hyperlink import Hyperlink

from tools.export import palette
from tools.export.office_links import link_to
from tools.export.office_measure import spans_of
from tools.export.plain import clean
from tools.export.tree import Code, Run

# A cell holds 32,767 UTF-16 units, and an emoji or an escape doubles a text's length.
_LONGEST = 16_000
# Spreadsheets read "_x003D_" as "=", unless its underscore is escaped in the same way.
_LIKE_AN_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{1,4}_)")
# In points. A column's width counts digits.
_SIZE, _LEADING, _DIGIT, _TALLEST_ROW = 11, 15, 6, 409
_GOOD = (palette.GOOD, palette.GOOD_WASH)
_CAUTION = (palette.CAUTION, palette.CAUTION_WASH)
_ALERT = (palette.ALERT, palette.ALERT_WASH)
_TINTS = {"high": _GOOD, "supported": _GOOD, "medium": _CAUTION, "inference": _CAUTION}
_TINTS |= dict.fromkeys(("quoted", "not found", "no checked value"), (palette.MUTED, palette.WASH))
_WRAPPED = Alignment(horizontal="left", vertical="top", wrap_text=True, indent=1)
_RULED = Border(bottom=Side("thin", palette.RULE[1:]))


@dataclass(frozen=True)
class Link:
    """Text that leads to an address, if that is on the web, or to a `cell` of the workbook."""

    text: str
    address: str | None
    cell: str = ""


@dataclass(frozen=True)
class Rated:
    """A verdict or a level of confidence, which is coloured, or text coloured by its `level`."""

    text: str
    level: str = ""


Value = str | int | float | Link | Rated | Code | None


def add_sheet(
    book: Any, name: str, widths: Collection[tuple[str, int]], rows: Iterable[Sequence[Value]]
) -> Any:
    """Add a sheet with a frozen header and filters. `widths` follow the columns' headings."""
    sheet = book.create_sheet(name)
    for x, (heading, width) in enumerate(widths, 1):
        _write(cell := sheet.cell(1, x), heading[:_LONGEST], None)
        cell.font, cell.fill = _font(palette.WHITE, bold=True), _fill(palette.ACCENT)
        sheet.column_dimensions[get_column_letter(x)].width = width + 2  # With the indent.
    y = 2
    for row in rows:
        parts = [_parts(value) for value in row]
        height = max(map(len, parts))
        for x, (value, own) in enumerate(zip(row, parts, strict=True), 1):
            # Every row of an entry has its first cell, so that sorting keeps them together.
            filler = own[-1] if x == 1 else None
            for below, part in enumerate(own + [filler] * (height - len(own))):
                _write(sheet.cell(y + below, x), part, None if below else value)
        y += height
    _fit_rows(sheet, [width for _, width in widths])
    sheet.freeze_panes, sheet.auto_filter.ref = "A2", sheet.dimensions
    sheet.sheet_view.showGridLines = False
    sheet.print_title_rows = "1:1"
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
    sheet.sheet_properties.pageSetUpPr.fitToPage = True
    return sheet


def _fit_rows(sheet: Any, widths: Sequence[int]) -> None:
    """Not every program fits rows to their wrapped text when it opens a file."""
    for cells in sheet.iter_rows():
        lines = max(map(_lines, cells, widths))
        sheet.row_dimensions[cells[0].row].height = min(_LEADING * lines + 6, _TALLEST_ROW)


def _lines(cell: Any, width: int) -> int:
    paragraphs = str(cell.value or "").split("\n")
    return sum(len(spans_of((Run(each),), width * _DIGIT, _SIZE)) for each in paragraphs)


def _parts(value: Value) -> list[str | float | None]:
    """What goes into a cell, and into those below it if it is too long for one."""
    if value is None or isinstance(value, int | float):
        return [value]
    text = clean(value if isinstance(value, str) else value.text)
    text = text.expandtabs(4) if isinstance(value, Code) else text.strip()
    return [text[start : start + _LONGEST] or None for start in range(0, len(text) or 1, _LONGEST)]


def _write(cell: Any, content: str | float | None, value: Value) -> None:
    cell.alignment, cell.border, cell.font = _WRAPPED, _RULED, _font(palette.INK)
    if not isinstance(content, str):
        cell.value = content
        return
    cell.value = _LIKE_AN_ESCAPE.sub("_x005F_", content)
    cell.data_type = "s"  # openpyxl takes "=…" for a formula, and "#N/A" for an error.
    cell.quotePrefix = content[:1].isdigit()  # Or "1-2" would be a date once it is edited.
    if isinstance(value, Code):
        cell.font = _font(palette.INK, name="Consolas")
    if unicodedata.normalize("NFKC", content).lstrip().startswith(("=", "+", "-", "@")):
        # The prefix keeps it text when it is edited. CSV has no prefix but is saved as shown,
        # so the format shows an apostrophe, and the value itself stays word for word.
        cell.quotePrefix, cell.number_format = True, "\\'@"
        return  # It gets no link, as LibreOffice drops the format of a linked cell.
    if isinstance(value, Rated):
        ink, wash = _TINTS.get(value.level or content, _ALERT)
        cell.font, cell.fill = _font(ink, bold=not value.level), _fill(wash)
    elif isinstance(value, Link) and (link := value.cell or link_to(value.address)):
        cell.hyperlink = Hyperlink(cell.coordinate, location=link) if value.cell else link
        cell.font = _font(palette.LINK, underline="single")


def _font(colour: str, name: str = "Calibri", **style: Any) -> Any:
    return Font(name=name, size=_SIZE, color=f"FF{colour[1:]}", **style)


def _fill(colour: str) -> Any:
    return PatternFill("solid", fgColor=f"FF{colour[1:]}")
