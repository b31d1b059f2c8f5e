"""The rows of a sheet as blocks in which each value stands beside its column's name."""

import re
from collections.abc import Iterable, Iterator, Sequence

from tools.records.source import Block
from utils.errors import LastingReadError
from utils.text import shorten, single_spaced

MOST_ROWS, MOST_CELLS = 100_000, 500_000
Row = dict[int, str]  # Cells by column. All that are merged into one have its text.
# A year or a date can head a column, so it does not show that a row is data.
_FIGURE = re.compile(r"(?!.*\b(?:19|20)\d\d\b)\W*+\d[\d.,\s']*+(?:[eE][-+]?\d+)?\W*+[^\W\d]{0,3}")
_NONE = re.compile(r"(?i)\W*(?:n\W?[ad]n?|null|none|x|#.+)?\W*")
_LINE = 300  # Characters, so that a line is short enough to quote.


def refuse_beyond_limit(rows: int, cells: int) -> None:
    """Raise LastingReadError for a file with too many rows or cells."""
    if rows > MOST_ROWS or cells > MOST_CELLS:
        raise LastingReadError(f"It has over {MOST_ROWS:,} rows or {MOST_CELLS:,} cells. Split it.")


def row_blocks(cells: Iterable[str], headings: tuple[str, ...], place: str) -> Iterator[Block]:
    """One row. A wide one takes several lines, and each repeats the cells that name the row."""
    lines: list[list[str]] = [[]]
    for cell in cells:
        if lines[-1][2:] and sum(map(len, lines[-1])) + len(cell) > _LINE:
            lines.append([first for first in lines[0][:2] if len(first) < _LINE / 4])
        lines[-1].append(cell)
    return (Block("\t".join(line), "row", headings, place=place) for line in lines if line)


def sheet_blocks(name: str, sheet: dict[int, Row]) -> Iterator[Block]:
    """The rows of a sheet, which are given by their numbers. It may hold several tables."""
    numbers = [n for n in sorted(sheet) if re.search(r"[^\W_]", "".join(sheet[n].values()))]
    rows = [{c: t for c in sorted(sheet[n]) if (t := single_spaced(sheet[n][c]))} for n in numbers]
    has_figure = [any(map(_FIGURE.fullmatch, row.values())) for row in rows]
    header: Row = {}
    caption, title, section, start = "", "", "", 0
    for i, (number, row) in enumerate(zip(numbers, rows, strict=True)):
        place = f"{name}, " * bool(name) + f"row {number}"
        is_first = not header and (i == 0 or len(rows[i - 1]) < len(row))
        is_apart = is_first or bool(caption) or number > numbers[i - 1] + 1
        if i < start:
            continue
        if len(texts := set(row.values())) == 1 and not has_figure[i]:
            yield Block(text := texts.pop(), headings=(name,) * bool(name), place=place)
            caption = caption or shorten(text, 100) * bool(is_apart or section or i == start)
            continue
        depth = _header_rows(rows[i : i + 4], has_figure[i : i + 4]) if is_apart else 0
        names = _names(rows[i : i + depth]) if depth else {}
        if names and header:  # Further down, a header stands between figures, after an empty row.
            has_gap = number - numbers[above := max(i - 3, start - 1)] > i - above
            is_between = any(has_figure[start : start + 4]) and _fits(
                names, rows[i + depth : i + 4]
            )
            names = names if has_gap and is_between else {}
        if names:
            header, start, caption, title, section = names, i + depth, "", caption, ""
            continue
        caption, section = "", caption or section
        cells = (f"{header[c]}: {text}" if c in header else text for c, text in row.items())
        yield from row_blocks(cells, tuple(filter(None, (name, title, section))), place)


def _header_rows(rows: Sequence[Row], has_figure: Sequence[bool]) -> int:
    """How many of these rows name the columns of the others: with groups above and units below."""
    if has_figure[0] or len(rows) == 1:
        return 0
    wordy = has_figure.index(True) if any(has_figure) else 1
    is_grouped = len(set(rows[0].values())) <= max(rows[0]) - min(rows[0])
    depth = 2 if wordy > 1 and is_grouped else 1
    if 2 * len(rows[depth - 1]) <= len(rows[depth]) and len(rows[depth - 1]) < 3:
        return 0  # Such as "Exported", "3 March" above the table.
    first = min(rows[-1])
    return depth + (wordy > depth and rows[depth].get(first) in (None, rows[0].get(first)))


def _fits(names: Row, rows: Sequence[Row]) -> bool:
    """Whether each column of figures has a name, and not a gap or "n/a" as a row of data might."""
    columns = {c for row in rows for c, text in row.items() if _FIGURE.fullmatch(text)}
    return bool(columns) and not any(_NONE.fullmatch(names.get(c, "")) for c in columns)


def _names(rows: Sequence[Row]) -> Row:
    top = rows[0]
    if rows[1:] and len(rows[1]) > len(top):  # A group's name holds up to the next one.
        top = top | {c: top[max(k for k in top if k <= c)] for c in rows[1] if c > min(top)}
    above = {c: [row[c] for row in (top, *rows[1:]) if c in row] for row in rows for c in row}
    return {c: shorten(" ".join(dict.fromkeys(names)), 120) for c, names in above.items()}
