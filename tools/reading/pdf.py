"""Read a PDF: pages -> lines in column order -> paragraphs -> blocks under headings."""

import re
from collections import Counter
from contextlib import closing
from itertools import islice
from typing import Any

import pypdfium2
import pypdfium2.raw as raw

from tools.reading.omissions import scanned_page
from tools.reading.pdf_columns import lines_of
from tools.reading.pdf_margins import remove_heads_and_feet, remove_line_numbers
from tools.reading.pdf_metadata import describe, imprint
from tools.reading.pdf_pages import Page, read_page
from tools.reading.pdf_paragraphs import Joiner, paragraphs_of
from tools.reading.pdf_sections import Bookmark, blocks_of, squash
from tools.records.source import Document, SourceInfo
from utils.errors import LastingReadError, ReadError

MOST_PAGES = 2000
_MOST_BOOKMARKS = 5000
_BROKEN = "The PDF is broken or incomplete."
_ENCRYPTED = "The PDF is encrypted. Save a copy without the password."
_SCANNED = "The PDF is scanned: its pages are pictures without text. Run it through OCR first."
# A scan's page may still carry a stamp or a page number of this many characters.
_STAMP = 200


def parse_pdf(body: bytes, info: SourceInfo) -> Document:
    """The text of a PDF. `info` holds what is known without it. Raises ReadError."""
    try:
        with closing(pypdfium2.PdfDocument(body)) as pdf:
            pages, pictures = _pages(pdf)
            fields, outline, truncated = _fields(pdf), _outline(pdf), len(pdf) > MOST_PAGES
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise LastingReadError(_ENCRYPTED) from error
        raise ReadError(_BROKEN) from error
    for page in pages:
        remove_line_numbers(page)
    body_size = _body_size(pages)
    info = info.model_copy(update=imprint(pages[0], fields))
    remove_heads_and_feet(pages, body_size)
    scans = _scans(pages, pictures)
    _refuse_without_text(pages, len(scans))
    lines = [line for page in pages for line in lines_of(page)]
    joiner = Joiner(lines)
    paragraphs = paragraphs_of(lines, body_size, joiner)
    info = describe(info, fields, paragraphs, body_size)
    title = squash(info.title)
    rest = [p for p in paragraphs if p.page > paragraphs[0].page or squash(p.text) != title]
    blocks = blocks_of(rest or paragraphs, outline, body_size, joiner)
    if not blocks:
        raise LastingReadError("The PDF has no text apart from a bibliography.")
    return Document(info, (*blocks, *map(scanned_page, scans)), truncated)


def _pages(pdf: Any) -> tuple[list[Page], set[int]]:
    """The pages, and the numbers of those that are one large picture with hardly any text."""
    pages, pictures = [], set()
    for index in range(min(len(pdf), MOST_PAGES)):
        with closing(pdf[index]) as source:
            page = read_page(source, index + 1)
            pages.append(page)
            if sum(len(span.text) for span in page.spans) < _STAMP and _is_picture(source, page):
                pictures.add(page.number)
    return pages, pictures


def _is_picture(source: Any, page: Page) -> bool:
    width, height = source.get_size()
    boxes = [image.get_bounds() for image in source.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(boxes) and (not page.spans or bool(area > 0.6 * width * height))


def _scans(pages: list[Page], pictures: set[int]) -> list[int]:
    # Text that recurs on a scan's pages is a stamp. Any other is its OCR, or a slide's.
    texts = [" ".join(span.text for span in page.spans) for page in pages]
    uses = Counter(re.sub(r"\d+", "", text) for text in texts)
    return [
        page.number
        for page, text in zip(pages, texts, strict=True)
        if page.number in pictures and (len(text) < 40 or uses[re.sub(r"\d+", "", text)] > 1)
    ]


def _refuse_without_text(pages: list[Page], scans: int) -> None:
    text = "".join(word for page in pages for span in page.spans for word in span.text.split())
    if scans > 0.8 * len(pages) or (scans and not text):
        raise LastingReadError(_SCANNED)
    if not text:
        raise LastingReadError("The PDF has no text: its pages are empty, or hold only drawings.")
    if sum(map(str.isalnum, text)) < 0.3 * len(text.replace(".", "")):
        raise LastingReadError(
            "The PDF's fonts do not say which letters they show. Run it through OCR."
        )


def _body_size(pages: list[Page]) -> float:
    """The font size of the running text. Small print counts for less, as references can be long."""
    sizes: Counter[float] = Counter()
    for page in pages:
        for span in page.spans:
            sizes[span.size] += len(span.text) // (4 if span.face == "mono" else 1)
    most = max(sizes.values(), default=0)
    common = [size for size, count in sizes.items() if count >= 0.5 * most and size < 13]
    return max(common or sizes, key=lambda size: size if common else sizes[size], default=10.0)


def _fields(pdf: Any) -> dict[str, str]:
    fields = {}
    for name in ("Title", "Author", "Subject", "Keywords", "doi"):
        try:
            fields[name] = pdf.get_metadata_value(name)
        except UnicodeError:
            continue  # The first page stands in for a garbled field.
    return fields


def _outline(pdf: Any) -> list[Bookmark]:
    marks = []
    for entry in islice(pdf.get_toc(), _MOST_BOOKMARKS):
        target = entry.get_dest()
        index = target.get_index() if target else None
        try:
            if index is not None:
                marks.append(Bookmark(entry.get_title(), index + 1, entry.level + 1))
        except UnicodeError:
            continue  # Its heading can still be told by its looks.
    return marks
