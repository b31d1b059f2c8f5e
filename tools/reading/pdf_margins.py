"""Remove what a PDF prints around its text: running heads, footers, page and line numbers."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import pairwise

from tools.reading.pdf_columns import bands_of, rows_of
from tools.reading.pdf_pages import Page, Span

_PAGE_NUMBER = re.compile(
    r"[-–—\s]*(?:(?:page|seite|página|p\.)\s*)?(?:\d{1,4}|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3}))"
    r"(?:\s*(?:of|von|de|sur|/)\s*\d{1,4})?[-–—\s]*",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"(?<![0-9])[0-9]{1,6}(?![0-9])")
# Heads and feet lie within this share of the page's height from its edge.
_MARGIN = 0.2


def remove_line_numbers(page: Page) -> None:
    """Remove numbers that count up evenly in a strip of their own, beside running text."""
    numbers = [span for span in page.spans if _NUMBER.fullmatch(span.text)]
    if len(numbers) < 4:
        return
    text = [span for span in page.spans if not _NUMBER.fullmatch(span.text)]
    lines = [span for span in text if span.right - span.left > 12 * span.size]
    if sum(len(span.text) for span in lines) < 0.5 * sum(len(span.text) for span in text):
        return  # A table may number its rows.
    strips: list[list[Span]] = []
    for span in sorted(numbers, key=lambda span: span.left):
        if not strips or span.left > strips[-1][0].right:
            strips.append([])
        strips[-1].append(span)
    counters: set[Span] = set()
    for strip in strips:
        values = [int(span.text) for span in sorted(strip, key=lambda span: span.base)]
        steps = [second - first for first, second in pairwise(values)]
        even = max(map(steps.count, (1, 5, 10)))
        crossing = sum(s.left < strip[0].right and s.right > strip[0].left for s in text)
        if even >= max(3, 0.7 * len(steps)) and crossing <= len(text) / 20:
            counters.update(strip)
    page.spans = [span for span in page.spans if span not in counters]


def remove_heads_and_feet(pages: list[Page], body_size: float) -> None:
    """Remove outer lines that are a page number, or that return at the same height."""
    outer = [(page, row) for page in pages for row in _outer_rows(page, body_size)]
    seen: defaultdict[Hashable, set[int]] = defaultdict(set)
    for page, row in outer:
        for mark in _marks(row, page):
            seen[mark].add(page.number)
    needed = 2 if len(pages) <= 6 else 3
    furniture: set[Span] = set()
    for page, row in outer:
        if any(len(seen[mark]) >= needed for mark in _marks(row, page)):
            furniture.update(row)
    for page in pages:
        rows = rows_of(page.spans)
        for row in (rows[0], rows[-1]) if len(rows) > 1 else ():
            for span in row:
                certain = len(row) == 1 or span.text.startswith("Page")
                if certain and _PAGE_NUMBER.fullmatch(span.text) and _in_margin(span, page):
                    furniture.add(span)
        page.spans = [span for span in page.spans if span not in furniture]


def _outer_rows(page: Page, body_size: float) -> Iterator[list[Span]]:
    """The few lines at the top and the bottom that stand apart from the text."""
    bands = bands_of(page.spans, 0.7)
    for side in (bands[:-1][:2], bands[:0:-1][:2]):
        for depth, band in enumerate(side):
            rows = rows_of(band)
            if len(rows) > 3 or not all(_in_margin(span, page, depth) for span in band):
                break
            for row in rows:
                # Large text is a heading, unless a page number stands beside it.
                if max(span.size for span in row) < body_size * (1.25 if len(row) == 1 else 1.6):
                    yield row


def _in_margin(span: Span, page: Page, depth: int = 0) -> bool:
    """A second line from the edge has to be nearer to it, or it would be the text's first."""
    return min(span.base, page.height - span.base) < page.height * _MARGIN / (1 + 1.5 * depth)


def _marks(row: list[Span], page: Page) -> Iterator[Hashable]:
    """What a line would share with its like on other pages. Only a page number may differ."""
    text = " ".join(span.text for span in row)
    for height in {round(row[0].base / 8), round(row[0].base / 8 + 0.5)}:
        yield height, text
        if row[0].face != "bold" or len(row) > 1:  # Or it is a heading, with one section a page.
            for number in _NUMBER.finditer(text):
                rest = text[: number.start()], text[number.end() :]
                yield height, rest, int(number[0]) - page.number
        # A book's running head changes with the chapter, and keeps only its page number.
        for span in (row[0], row[-1]) if len(row) <= 3 else ():
            if _NUMBER.fullmatch(span.text) and (len(row) == 1 or _stands_apart(span, row)):
                yield height, int(span.text) - page.number


def _stands_apart(span: Span, row: list[Span]) -> bool:
    others = (other for other in row if other is not span)
    return all(max(o.left - span.right, span.left - o.right) > 2 * span.size for o in others)
