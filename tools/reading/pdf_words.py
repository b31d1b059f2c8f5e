"""Ask PDFium for the words that a page shows, with where they stand and how they are set."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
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
_SPACES = " \t\r\n\xa0\u3000" + "".join(map(chr, range(0x2000, 0x2010)))
_GLYPH = re.compile(f"[^{_SPACES}]")
_WORD = re.compile(_GLYPH.pattern + "+")
_PLAIN = re.compile("[A-Z]?[a-z]+[.,]?")  # Such a word hides no power or Greek letter within it.
_FACES = {
    "mono": r"mono(?!type)|courier|consol|menlo|nimbusmon|typewriter|(?:cm|sf|tx|t1x)tt|zi4",
    "bold": r"bold|black|heavy|demi|-medi|cmb|sfbx|sfsx|ssbx|[.-]bi?$|lin\w+t[bz]i?$",
    "italic": r"ital|obli|cmti|sfti|cmsl|[.-]it?$|lin\w+ti$",
}


class Style(NamedTuple):
    """`turn` is in quarters to the left, or -1 at a slant."""

    size: float
    face: str
    turn: int
    font: str
    unmapped: bool
    invisible: bool
    pale: bool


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


def share_pictured(page: Any) -> float:
    """How much of a page lies under pictures. It is slow where each letter is an object."""
    boxes = [image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
    return float(sum((r - x) * (t - y) for x, y, r, t in boxes) / math.prod(page.get_size()))


def words_of(page: Any) -> list[Word]:
    """In the file's order. What no font explains is UNKNOWN, and what nobody sees is left out."""
    text = page.get_textpage()
    words = list(_words(text.raw, page.get_bbox()))
    visible = [word for word in words if not word.style.invisible]
    pictured = share_pictured(page) if len(visible) < len(words) else 0
    is_scan = pictured > 0.5 and 2 * len(visible) < len(words)  # The invisible text is its OCR.
    words = words if pictured else visible
    if not is_scan and any(word.style.pale for word in words):
        picture = page.render(1200 / max(page.get_size()), grayscale=True)
        words = [w for w in words if not w.style.pale or _shows(picture, page, text, w)]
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
    x, y, box, font = c_double(), c_double(), raw.FS_RECTF(), create_string_buffer(128)
    styles: dict[object, Style] = {}

    def setting(index: int) -> tuple[float, bytes]:
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        raw.FPDFText_GetFontInfo(handle, index, font, 128, None)
        return y.value, font.value

    # PDFium's order for Arabic and Hebrew cannot be relied on, so each of their glyphs is placed.
    lines = ((_GLYPH if RIGHT_TO_LEFT.search(m[0]) else _WORD, m) for m in _LINE.finditer(text))
    for start, end in (w.span() for unit, m in lines for w in unit.finditer(text, *m.span())):
        owner = bytes(raw.FPDFText_GetTextObject(handle, start))  # The pointer's value.
        parts: list[Sequence[int]] = [range(start, end)]
        if end - start > 1 and bytes(raw.FPDFText_GetTextObject(handle, end - 1)) != owner:
            plain = _PLAIN.fullmatch(text, start, end) and setting(start) == setting(end - 1)
            parts = parts if plain else [list(places) for _, places in groupby(parts[0], setting)]
        for places in parts:
            at, last = places[0], places[-1]
            raw.FPDFText_GetCharOrigin(handle, at, x, y)
            raw.FPDFText_GetLooseCharBox(handle, last, box)
            key, across, up = owner if at == start else at, x.value, y.value
            style = styles.get(key) or styles.setdefault(key, _style(handle, at, box))
            if style.turn <= 0:
                place = across, box.right, top - up
            elif style.turn == 1:
                place = up, box.top, across - left
            elif style.turn == 2:
                place = -across, -box.left, up - bottom
            else:
                place = -up, -box.bottom, right - across
            if left - 2 <= across <= right and bottom <= up <= top:
                glued = at > 0 and text[at - 1] not in _SPACES
                yield Word(text[at : last + 1], *place, style, at, glued)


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
    invisible = mode in (3, 7) or colour[3].value < 10
    pale = invisible or min(tone.value for tone in colour[:3]) > 245
    size = abs(raw.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d)
    size = size if size >= 2 else max(box.top - box.bottom, 1)  # Bitmap fonts state no real size.
    quarters = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
    turn = round(quarters) % 4 if abs(quarters - round(quarters)) < 0.1 else -1
    font = name.value.decode("latin-1").rpartition("+")[2]
    unmapped = raw.FPDFText_HasUnicodeMapError(handle, index) == 1
    return Style(round(size, 1), _face(font), turn, font, unmapped, invisible, pale)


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
