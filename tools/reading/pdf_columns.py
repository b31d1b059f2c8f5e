"""Put a page's text into lines, in the order in which it is read."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from tools.reading.pdf_pages import Span, shared_face

# A bullet or a number that a tab sets off from its text.
_LABEL = re.compile(r"[^\w\s]|[(\[]?(?:\d{1,3}|[A-Za-z]|[IVXivx]{1,4})(?:\.\d{1,2})*[.)\]]?")


def columns_of(spans: list[Span]) -> Iterator[list[Span]]:
    """The lines of each column, with what spans the columns before or after them."""
    for column in _columns(spans, 0) if spans else ():
        rows = rows_of(column)
        lines = [_line(row, []) for row in rows]
        for place, draft in enumerate(drafts := lines[:]):
            near = drafts[max(place - 2, 0) : place + 3]
            if gaps := [g for o in near if abs(o.base - draft.base) < 4 * o.size for g in o.gaps]:
                lines[place] = _line(rows[place], gaps)
        yield lines


def rows_of(spans: Iterable[Span]) -> list[list[Span]]:
    """Spans that stand side by side, from the top down and from left to right."""
    rows: list[list[Span]] = []
    main: Span | None = None
    for span in sorted(spans, key=lambda span: span.base):
        if main and span.base - main.base < 0.55 * max(main.size, min(span.size, 1.6 * main.size)):
            rows[-1].append(span)
            main = span if len(span.text) > len(main.text) else main
        else:
            rows.append([span])
            main = span
    return [sorted(row, key=lambda span: span.left) for row in rows]


def bands_of(spans: Iterable[Span], gap: float) -> list[list[Span]]:
    """The spans from the top down, parted where `gap` times the font size is left empty."""
    bands: list[list[Span]] = []
    bottom = float("-inf")
    for span in sorted(spans, key=lambda span: span.base - span.size):
        if span.base - span.size - bottom > gap * min(span.size, 12):
            bands.append([])
        bands[-1].append(span)
        bottom = max(bottom, span.base)
    return bands


def _columns(spans: list[Span], depth: int) -> Iterator[list[Span]]:
    """Cut along the longest gutter, and then again above, below and on either side of it."""
    best = max(_gutters(spans), key=lambda sides: _length(sides[0] + sides[1]), default=None)
    if best is None or depth > 12:
        yield spans
        return
    left, right = best
    inside = {*left, *right}
    top = min(span.base for span in inside)
    above = [span for span in spans if span not in inside and span.base <= top]
    below = [span for span in spans if span not in inside and span.base > top]
    for part in (above, left, right, below):
        if part:
            yield from _columns(part, depth + 1)


def _gutters(spans: list[Span]) -> Iterator[tuple[list[Span], list[Span]]]:
    """What stands left and right of each empty strip that parts two columns."""
    margin = min((span.left for span in spans), default=0)
    starts = Counter(round(span.left) for span in spans if span.left > margin + 50)
    downwards = sorted(spans, key=lambda span: span.base)
    for edge, _ in starts.most_common(12):
        for stretch in _uncrossed(downwards, edge - 6, edge - 3):
            kept = _trimmed(stretch, edge)
            left = [span for span in kept if span.left < edge - 3]
            right = [span for span in kept if span.left >= edge - 3]
            if left and right and _are_columns(left, right):
                yield left, right


def _uncrossed(downwards: list[Span], start: float, end: float) -> Iterator[list[Span]]:
    """The stretches of the page in which nothing reaches into the strip from `start` to `end`."""
    stretch: list[Span] = []
    crossing: Span | None = None
    for span in downwards:
        if span.left < end and span.right > start:
            crossing = span
            yield [other for other in stretch if span.base - other.base > span.size / 2]
            stretch = []
        elif crossing is None or not _goes_with(span, crossing):
            stretch.append(span)
    yield stretch


def _goes_with(span: Span, wide: Span) -> bool:
    """Whether a span stands beside a wide line, or is the short last line of its paragraph."""
    drop = (span.base - wide.base) / wide.size
    return drop < 0.5 or (drop < 1.5 and abs(span.left - wide.left) < 2 * wide.size)


def _trimmed(stretch: list[Span], edge: float) -> list[Span]:
    """Without authors, tables and the like above or below, which miss the gutter by chance."""
    margin = min((span.left for span in stretch if _is_prose(span)), default=edge)

    def belongs(band: list[Span]) -> bool:
        flush = [s for s in band if min(abs(s.left - edge), abs(s.left - margin)) < 2 * s.size]
        return _length(filter(_is_prose, flush)) > 0.3 * _length(band) or len(flush) == len(band)

    bands = bands_of(stretch, 1.2)
    kept = [number for number, band in enumerate(bands) if belongs(band)]
    return [span for band in bands[kept[0] : kept[-1] + 1] for span in band] if kept else []


def _are_columns(left: list[Span], right: list[Span]) -> bool:
    """Tables are drawn row by row and columns seldom are, so then it takes more to be one."""
    sides = sorted([(span.order, 0) for span in left] + [(span.order, 1) for span in right])
    changes = sum(first[1] != second[1] for first, second in pairwise(sides))
    prose = [[span for span in side if _is_prose(span)] for side in (left, right)]
    if not all(prose) or max(map(len, prose)) < 2:
        return False
    if changes == 1 or changes < min(map(len, prose)) / 2:
        return min(s.base for s in right) < max(s.base for s in left) + right[0].size
    return all(
        len(lines) >= 4 and _length(lines) > 0.8 * _length(side) and _runs_on(lines)
        for lines, side in zip(prose, (left, right), strict=True)
    )


def _runs_on(lines: Sequence[Span]) -> bool:
    """Whether lines look like running text: long, or carrying a sentence on from the one above."""
    signs = sum(s.text[0].islower() or s.right - s.left > 14 * s.size for s in lines)
    return signs > 0.5 * len(lines)


def _is_prose(span: Span) -> bool:
    return span.right - span.left > 6 * span.size


def _length(spans: Iterable[Span]) -> int:
    return sum(len(span.text) for span in spans)


def _line(row: list[Span], near: list[tuple[float, float]]) -> Span:
    """A table's widest cells leave narrow gaps. These count beside the wide gaps `near`."""
    text = row[0].text
    gaps = []
    # A justified line may stretch all of its spaces, and then its pieces are ordinary words.
    stretched = len(row) > 2 and sum(span.text[0].islower() for span in row) > len(row) / 2
    for last, span in pairwise(row):
        gap = (span.left - last.right) / span.size
        if span.text == last.text and abs(span.left - last.left) < 1.5:
            continue  # Printed twice, to look bold.
        labelled = (
            len(row) == 2
            and gap < 4
            and _LABEL.fullmatch(last.text)
            and re.search(r"[^\W\d]", span.text)
        )
        run_on = span.text[0].islower() or last.text.endswith((".", ",", ":"))
        wide = gap > (2.5 if stretched else 1.5 if run_on else 1.1)
        lined_up = gap > 0.75 and any(start < span.left and last.right < end for start, end in near)
        if (wide or lined_up) and not labelled:
            text += "\t"
            gaps.append((last.right, span.left))
        elif gap > 0.12 or last.text[-1].isdigit():
            text += " "
        text += span.text
    main = max(row, key=lambda span: len(span.text))
    face = shared_face([(span.text, span.face) for span in row])
    right = max(span.right for span in row)
    return Span(text, row[0].left, right, main.base, main.size, face, gaps=tuple(gaps))
