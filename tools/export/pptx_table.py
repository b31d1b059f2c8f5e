"""A report's table over as many slides as it needs."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pptx.util import Pt

from tools.export.layout import bands, column_shares, glued
from tools.export.pptx_text import Text, height_of, take
from tools.export.pptx_theme import BODY
from tools.export.pptx_writing import write
from tools.export.tree import Line, Run, Table

Row = list[list[Text]]

_SIZE, _SMALL, _MANY_ROWS = 14, 12, 8
_MARGIN = 6
_MOST_COLUMNS = 4  # Beside the names.
_NARROWEST = 70
_STYLE = "{69012ECD-51FC-41F1-AA8D-1B2483CD663E}"  # "Light Style 2": a filled header, and rules.


def table_pages(table: Table) -> Iterator[tuple[list[float], list[Row]]]:
    """The widths of the columns, and the rows, of each slide. The first column is on them all."""
    size = _SMALL if len(table.rows) > _MANY_ROWS else _SIZE
    for band in bands(table, _MOST_COLUMNS):
        spare = BODY.width - _NARROWEST * len(band.header)
        widths = [_NARROWEST + spare * share for share in column_shares(band)]
        header, *rows = (
            [[_cell(line, size, bold=not y or not x)] for x, line in enumerate(row)]
            for y, row in enumerate((band.header, *band.rows))
        )
        for page in _pages(header, rows, widths):
            yield widths, page


def add_table(slide: Any, widths: list[float], rows: list[Row], language: str) -> None:
    """Put one slide's share of a table on it."""
    table = slide.shapes.add_table(len(rows), len(widths), *BODY.emu).table
    table._tbl.tblPr[0].text = _STYLE
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Pt(width)
    for drawn, row in zip(table.rows, rows, strict=True):
        drawn.height = Pt(_height(row, widths))
        for cell, texts in zip(drawn.cells, row, strict=True):
            cell.margin_left = cell.margin_right = Pt(_MARGIN)
            cell.margin_top = cell.margin_bottom = Pt(_MARGIN)
            write(cell.text_frame, texts or [Text((), _SIZE)], language)


def _pages(header: Row, rows: list[Row], widths: list[float]) -> Iterator[list[Row]]:
    # A header too tall to repeat is shown once, as a row like any other.
    repeated = [header] if _height(header, widths) < BODY.height / 3 else []
    waiting = rows if repeated else [header, *rows]
    while True:
        page = list(repeated)
        room = BODY.height - sum(_height(row, widths) for row in page)
        while waiting and (height := _height(waiting[0], widths)) <= room:
            page.append(waiting.pop(0))
            room -= height
        if waiting and page == repeated:  # One row is taller than a slide.
            cells = zip(waiting[0], widths, strict=True)
            parts = [take(cell, width - 2 * _MARGIN, room - 2 * _MARGIN) for cell, width in cells]
            page.append([shown for shown, _ in parts])
            waiting[0] = [rest for _, rest in parts]
        yield page
        if not waiting:
            return


def _cell(line: Line, size: int, bold: bool) -> Text:
    if bold:
        line = tuple(replace(each, bold=True) if isinstance(each, Run) else each for each in line)
    return Text(glued(line), size)


def _height(row: Row, widths: list[float]) -> float:
    cells = zip(row, widths, strict=True)
    return 2 * _MARGIN + max(height_of(cell, width - 2 * _MARGIN) for cell, width in cells)
