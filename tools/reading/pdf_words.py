"""Ask PDFium for the words that a page shows, with where they stand and how they are set."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from ctypes import c_double, c_uint, c_ushort, create_string_buffer
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import pypdfium2.raw as raw
from mammoth.docx.dingbats import dingbats

from tools.reading.pdf_text import RIGHT_TO_LEFT, UNKNOWN, are_glyph_numbers

# PDFium writes a hyphen at the end of a line as \x02, and no line break after it.
_LINE = re.compile("[^\r\n\x02]*\x02|[^\r\n\x02]+")
_GLYPH = re.compile("[^ \t\r\n\xa0\u2000-\u200f\u3000]")
_WORD = re.compile(_GLYPH.pattern + "+")
_FACES = {
    "mono": r"mono(?!type)|courier|consol|menlo|nimbusmon|typewriter|(?:cm|sf|tx|t1x)tt|zi4",
    "bold": r"bold|black|heavy|demi|-medi|cmb|sfbx|sfsx|ssbx|[.-]bi?$|lin\w+t[bz]i?$",
    "italic": r"ital|obli|cmti|sfti|cmsl|[.-]it?$|lin\w+ti$",
}


class Style(NamedTuple):
    """`turn` is in quarters to the left, or -1 at a slant. `unseen` is invisible or white."""

    size: float
    face: str
    turn: int
    font: str
    unmapped: bool
    unseen: bool


@dataclass(slots=True)
class Word:
    """Letters in one style. `base` is measured down from the top; `glued` follows no space."""

    text: str
    left: float
    right: float
    base: float
    style: Style
    index: int
    glued: bool


def words_of(page: Any, is_scan: bool) -> list[Word]:
    """In the file's order. What no font explains is UNKNOWN, and what nobody sees is left out."""
    text = page.get_textpage()
    words = list(_words(text.raw, page.get_bbox()))
    if not is_scan and any(word.style.unseen for word in words):
        picture = page.render(1200 / max(page.get_size()), grayscale=True)
        words = [w for w in words if not w.style.unseen or _shows(picture, page, text, w)]
    shown = "".join(word.text for word in words)
    if len(re.findall(r"""[!"#$%&'+;<>?@^`~]""", shown)) > len(shown) / 2 - 1 > 1:
        return [replace(word, text=UNKNOWN * len(word.text)) for word in words]
    fonts = defaultdict(list)
    for word in words:
        fonts[None if word.style.unmapped else word.style.font].append(word)
    for font, same in fonts.items():
        if symbols := re.match(r"Symbol(?![a-z])|Wingdings", font or ""):
            for word in same:
                word.text = word.text.translate(_symbols(symbols[0]))
        elif are_glyph_numbers("".join(" " * (not w.glued) + w.text for w in same), font is None):
            for word in same:
                word.text = UNKNOWN * len(word.text)
    return words


def _words(handle: Any, frame: tuple[float, float, float, float]) -> Iterator[Word]:
    """Calls into PDFium cost more than all else here, so it is asked by the word."""
    text = _characters(handle)
    left, bottom, right, top = frame
    x, y, box = c_double(), c_double(), raw.FS_RECTF()
    styles: dict[bytes, Style] = {}

    def owner(index: int) -> bytes:
        return bytes(raw.FPDFText_GetTextObject(handle, index))  # The pointer's value.

    def pieces(start: int, end: int) -> Iterator[Word]:
        parts = [(first := owner(start), [start, end - 1])]
        if end - start > 1 and owner(end - 1) != first:  # The font or the height may change.
            parts = [(key, list(places)) for key, places in groupby(range(start, end), owner)]
        for key, places in parts:
            at, last = places[0], places[-1]
            raw.FPDFText_GetCharOrigin(handle, at, x, y)
            raw.FPDFText_GetLooseCharBox(handle, last, box)
            style = styles.get(key) or styles.setdefault(key, _style(handle, at, box))
            if style.turn <= 0:
                place = x.value, box.right, top - y.value
            elif style.turn == 1:
                place = y.value, box.top, x.value - left
            elif style.turn == 2:
                place = -x.value, -box.left, y.value - bottom
            else:
                place = -y.value, -box.bottom, right - x.value
            glued = at > 0 and bool(_GLYPH.match(text, at - 1))
            if left - 2 <= x.value <= right and bottom <= y.value <= top:
                yield Word(text[at : last + 1], *place, style, at, glued)

    for line in _LINE.finditer(text):
        # PDFium's order for Arabic and Hebrew cannot be relied on, so each glyph is placed.
        for word in (_GLYPH if RIGHT_TO_LEFT.search(line[0]) else _WORD).finditer(
            text, *line.span()
        ):
            yield from pieces(*word.span())


def _characters(handle: Any) -> str:
    """A page's text, with each character at the index that PDFium knows it by."""

    def character(index: int) -> str:
        return chr(min(raw.FPDFText_GetUnicode(handle, index), 0x10FFFF))

    count = max(raw.FPDFText_CountChars(handle), 0)
    units = (c_ushort * (2 * count + 1))()
    # This call is far quicker, but it leaves odd characters out and blurs the hyphens.
    if raw.FPDFText_GetText(handle, 0, count, units) != count + 1:
        return "".join(map(character, range(count)))
    return re.sub("\ufffe", lambda mark: character(mark.start()), "".join(map(chr, units[:count])))


def _style(handle: Any, index: int, box: Any) -> Style:
    matrix, name, colour = raw.FS_MATRIX(), create_string_buffer(128), [c_uint() for _ in "rgba"]
    raw.FPDFText_GetMatrix(handle, index, matrix)
    raw.FPDFText_GetFontInfo(handle, index, name, len(name), None)
    raw.FPDFText_GetFillColor(handle, index, *colour)
    mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(handle, index))
    unseen = mode in (3, 7) or colour[3].value < 10 or min(c.value for c in colour[:3]) > 245
    size = abs(raw.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d)
    size = size if size >= 2 else max(box.top - box.bottom, 1)  # Bitmap fonts state no real size.
    quarters = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
    turn = round(quarters) % 4 if abs(quarters - round(quarters)) < 0.1 else -1
    font = name.value.decode("latin-1").rpartition("+")[2]
    unmapped = raw.FPDFText_HasUnicodeMapError(handle, index) == 1
    return Style(round(size, 1), _face(font), turn, font, unmapped, unseen)


def _shows(picture: Any, page: Any, text: Any, word: Word) -> bool:
    """Whether anything is to be seen where a word stands, as with white on a dark ground."""
    first, last = (text.get_charbox(word.index + n, loose=True) for n in (0, len(word.text) - 1))
    place = picture.get_posconv(page).to_bitmap
    xs, ys = map(sorted, zip(place(*first[:2]), place(*last[2:]), strict=True))
    area = picture.to_numpy()[max(ys[0], 0) : ys[1] + 1, max(xs[0], 0) : xs[1] + 1]
    return bool(area.size and area.max() - area.min() > 30)


@lru_cache(maxsize=1000)
def _face(font: str) -> str:
    return next((face for face, sign in _FACES.items() if re.search(sign, font.lower())), "plain")


@lru_cache
def _symbols(font: str) -> dict[int, int]:
    """Such a font's signs come as the Latin letters with their codes, or as private characters."""
    signs = {code: sign for (name, code), sign in dingbats.items() if name == font}
    letters = {code: sign for code, sign in signs.items() if code < 128 and chr(code).isalpha()}
    return letters | {0xF000 + code: sign for code, sign in signs.items()}
