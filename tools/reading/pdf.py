"""Read a PDF or a picture: pages -> lines in column order -> paragraphs -> blocks."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from io import BytesIO
from itertools import islice
from typing import Any

import pypdfium2
import pypdfium2.raw as raw
from PIL import Image, ImageOps, ImageStat

from tools.reading import ocr
from tools.reading.omissions import partly_read
from tools.reading.pdf_margins import remove_heads_and_feet, remove_line_numbers
from tools.reading.pdf_metadata import describe, imprint
from tools.reading.pdf_ocr import LONGEST_SIDE, may_hold_text, recognise
from tools.reading.pdf_pages import Page, Span, page_of
from tools.reading.pdf_paragraphs import paragraphs_of
from tools.reading.pdf_sections import Outline, blocks_of, squash
from tools.reading.pdf_text import UNKNOWN
from tools.reading.pdf_words import share_pictured, words_of
from tools.reading.titles import unnumbered
from tools.records.source import Document, SourceInfo
from utils.errors import LastingReadError, ReadError
from utils.text import shorten

MOST_PAGES = 2000
_SCANNED = "It is scanned, or a picture."
_UNMAPPED = "Its fonts do not say which letters they show."
_DOUBTFUL = (
    "OCR reads only clear print in Latin, Greek, Chinese or Japanese script. "
    "Get a better copy, or add its text with another OCR program."
)


def parse_pdf(body: bytes, info: SourceInfo, whole: bool = False) -> Document:
    """The text of a PDF. `info` holds what is known without it. Raises ReadError.

    The bibliography is left out, unless it is read `whole`.
    """

    def picture(number: int) -> Any:
        with closing(pdf[number - 1]) as page:
            return page.render(LONGEST_SIDE / max(page.get_size())).to_pil()

    try:
        with closing(pypdfium2.PdfDocument(body)) as pdf:
            read = [_read(pdf[index], index + 1) for index in range(min(len(pdf), MOST_PAGES))]
            pages = [page for page, _ in read]
            unread = _recognise([(page, why) for page, why in read if why], picture, info)
            document = _document(pages, unread, info, *_fields_and_outline(pdf), whole)
            return replace(document, truncated=len(pdf) > MOST_PAGES)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            cause = "The PDF is encrypted. Save a copy without the password."
            raise LastingReadError(cause) from error
        raise ReadError("The PDF is broken or incomplete. Get a new copy.") from error


def parse_picture(body: bytes, info: SourceInfo) -> Document:
    """The text in a picture, or in each page of a TIFF. Raises ReadError."""

    def picture(number: int, side: int = LONGEST_SIDE) -> Image.Image:
        with Image.open(BytesIO(body)) as image:
            image.seek(number - 1)
            image.draft(None, (side, side))  # A JPEG is quick to decode at a smaller size.
            shown = ImageOps.exif_transpose(image)
        shown = shown.point(lambda tone: tone / 256) if shown.mode == "I;16" else shown
        shown = shown.convert("RGBA" if shown.has_transparency_data else "RGB")
        shown.thumbnail((side, side))
        paper = Image.new("RGB", shown.size, "white")
        paper.paste(shown, mask=shown if shown.mode == "RGBA" else None)
        return paper

    try:
        file = Image.open(BytesIO(body))
        count = min(getattr(file, "n_frames", 1), MOST_PAGES) if file.format == "TIFF" else 1
        if max(file.size) < 200 or (count == 1 and not may_hold_text(picture(1, 640))):
            raise LastingReadError(ocr.NO_TEXT)
        pages = [Page(number + 1, 1, []) for number in range(count)]
        unread = _recognise([(page, _SCANNED) for page in pages], picture, info)
    except Image.DecompressionBombError as error:
        raise LastingReadError("The picture has too many pixels. Scale it down.") from error
    except OSError as error:
        raise ReadError("The picture is broken or incomplete. Get a new copy.") from error
    document = _document(pages, unread, info, {}, {})
    unpaged = tuple(replace(block, page=None) for block in document.blocks)
    return document if count > 1 else replace(document, blocks=unpaged)


def _read(source: Any, number: int) -> tuple[Page, str]:
    """A page, and why it needs OCR if it does."""
    with closing(source):
        left, bottom, right, top = source.get_bbox()
        page = page_of(words_of(source), number, right - left, top - bottom)
        # A scan may carry a stamp in its margin, and letters may be drawn as shapes.
        inner = sum(len(s.text) for s in page.spans if 0.1 < s.base / page.height < 0.9)
        least = 0.5 if inner else 0.2 if page.spans else 0
        drawn = not page.spans and raw.FPDFPage_CountObjects(source) > 10
        if drawn or (inner < 40 and share_pictured(source) > least):
            return page, _SCANNED
    text = "\n".join(span.text for span in page.spans)  # A few lost signs are those of formulas.
    garbled = re.search(f"(?:{UNKNOWN}{{4,}} ?){{3}}", text) or 3 * text.count(UNKNOWN) > len(text)
    return page, _UNMAPPED if garbled else ""


def _recognise(
    needy: list[tuple[Page, str]], picture: Callable[[int], Image.Image], info: SourceInfo
) -> dict[str, list[int]]:
    """Read these pages by OCR. Returns those that stay unread, by cause and cure."""
    most, missing = ocr.MOST_PAGES[info.origin], ocr.what_is_missing()
    unread: defaultdict[str, list[int]] = defaultdict(list)
    cure = "Split the file." if info.origin == "local" else "Download it, and add it as a file."
    for place, (page, why) in enumerate(needy, 1):
        if missing or place > most:
            unread[f"{why} {missing or f'OCR stops after {most} pages. {cure}'}"] += [page.number]
            continue
        ocr.announce(place, min(len(needy), most))
        if max(ImageStat.Stat(shown := picture(page.number)).stddev) < 1 and why == _SCANNED:
            continue  # The back of a sheet.
        spans, height = recognise(shown)
        # Scraps of a script that OCR lacks are no text, and must not replace what could be read.
        if _known(spans) > max(0.6 * sum(len(s.text) for s in spans), 0.9 * _known(page.spans)):
            page.spans, page.height, page.recognised = spans, height, True
        if not page.recognised or any(UNKNOWN * 6 in span.text for span in spans):
            unread[f"{why} {_DOUBTFUL}"] += [page.number]
    return unread


def _known(spans: list[Span]) -> int:
    return sum(len(span.text) - span.text.count(UNKNOWN) for span in spans)


def _document(
    pages: list[Page],
    unread: dict[str, list[int]],
    info: SourceInfo,
    fields: dict[str, str],
    outline: Outline,
    whole: bool = False,
) -> Document:
    sizes: Counter[float] = Counter()
    for page in pages:
        page.spans = [s for s in page.spans if 2 * s.text.count(UNKNOWN) < len(s.text)]
        remove_line_numbers(page)
        for span in page.spans:
            sizes[span.size] += len(span.text) // (4 if span.face == "mono" else 1)
    # Of the common sizes the largest is that of the running text, as references can be long.
    common = [size for size in sizes if 2 * sizes[size] >= max(sizes.values()) and size < 13]
    body_size = max(common) if common else max(sizes, key=sizes.__getitem__, default=10)
    info = info.model_copy(update=imprint(pages[0], fields))
    remove_heads_and_feet(pages, body_size)
    paragraphs, joiner = paragraphs_of(pages, body_size)
    only_stamps = sum(len(p.text) for p in paragraphs) < 80 * len(pages)
    failed = {n for numbers in unread.values() for n in numbers if not pages[n - 1].recognised}
    if len(failed) == len(pages) and only_stamps:
        raise (ReadError if ocr.what_is_missing() else LastingReadError)(next(iter(unread)))
    if not paragraphs:
        raise LastingReadError("It has no text: its pages are empty, or hold only drawings.")
    info = describe(info, fields, paragraphs, body_size)
    title = squash(info.title)
    rest = [p for p in paragraphs if p.page > paragraphs[0].page or squash(p.text) != title]
    document = Document(info, blocks_of(rest or paragraphs, outline, body_size, joiner, whole))
    if not document.blocks:
        raise LastingReadError("It has no text apart from a bibliography.")
    for why, numbers in unread.items():
        named = f"Page{'s' * (len(numbers) > 1)} {shorten(', '.join(map(str, numbers)), 40)}"
        note = f"{named} of {len(pages)} could not be read in full. {why}"
        document = partly_read(document, note)
    return document


def _fields_and_outline(pdf: Any) -> tuple[dict[str, str], Outline]:
    fields: dict[str, str] = {}
    outline: Outline = {}
    for name in ("Title", "Author", "Subject", "Keywords", "doi"):
        with suppress(UnicodeError):  # The first page stands in for a garbled field.
            fields[name] = pdf.get_metadata_value(name)
    for entry in islice(pdf.get_toc(), 5000):
        with suppress(UnicodeError):  # Its heading can still be told by its looks.
            if (target := entry.get_dest()) and (index := target.get_index()) is not None:
                name = squash(unnumbered(entry.get_title()))
                outline.setdefault((index + 1, name), entry.level + 1)
    return fields, outline
