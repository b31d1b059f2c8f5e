"""Take the text off a PDF's pages, with where it stands and how it is set."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from ctypes import c_double, c_ushort, create_string_buffer
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import pypdfium2.raw as raw

from utils.text import RAISED, gap_before_raised, printable

Face = Literal["plain", "bold", "italic", "mono"]

# PDFium writes a hyphen at the end of a line as \x02, and no line break after it.
_WORD = re.compile("[^ \t\r\n\x02\xa0\u2000-\u200a\u3000]+\x02?|\x02")
_SEAM = re.compile(r"(?<=\d)(?=[-−+]?\d)|(?:(?<=\d[.,])|(?<=[a-z]{4}))(?=\d)")
_LETTER_SPACED = re.compile(r"(?:[A-Z] ){4,}[A-Z]")
_FACES: tuple[tuple[Face, str], ...] = (
    ("mono", r"mono(?!type)|courier|consol|menlo|nimbusmon|typewriter|(?:cm|sf|tx|t1x)tt|zi4"),
    ("bold", r"bold|black|heavy|demi|-medi|cmb|sfbx|sfsx|ssbx|[.-]bi?$|lin\w+t[bz]i?$"),
    ("italic", r"ital|obli|cmti|sfti|cmsl|[.-]it?$|lin\w+ti$"),
)
# TeX's older fonts give their ligatures as control codes, and put an accent before its letter.
_TEX_LIGATURE = re.compile(r"[\x0b\x0c\x0e\x1b-\x1f](?=[a-z])|(?<=[a-z])[\x0b\x1b]")
_TEX_LIGATURES = dict(
    zip("\x0b\x0c\x0e\x1b\x1c\x1d\x1e\x1f", "ff fi ffi ff fi fl ffi ffl".split(), strict=True)  # noqa: SIM905
)
_ACCENTS = dict(zip("´¨ˆ˜ˇ˚¸", "\u0301\u0308\u0302\u0303\u030c\u030a\u0327", strict=True))
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS)}])([aceinorsuyzACEINORSUZı])(?<!´s)")
_PLAIN = {
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},
    **dict.fromkeys((0x02, 0x2010), "-"),
    **dict.fromkeys((0xF0A7, 0xF0B7), "•"),  # Word's bullets, in its symbol fonts.
    **dict.fromkeys((0xFFFE, 0xFFFF), ""),
}
# In units of the font size: a wider gap may be a gutter, or part a table's cells.
_WIDEST_SPACE = 0.8


@dataclass(slots=True, eq=False)
class Span:
    """Words that stand close together on one line. `base` is measured down from the page's top.

    `order` is the place in the file, and `face` is plain unless all of the text shares another.
    """

    text: str
    left: float
    right: float
    base: float
    size: float
    face: Face
    order: int


@dataclass
class Page:
    """A page's text in its main direction. `stamps` is the rest, such as a note up the margin."""

    number: int
    height: float
    spans: list[Span] = field(default_factory=list)
    stamps: str = ""


class _Word(NamedTuple):
    text: str
    left: float
    right: float
    base: float
    size: float
    face: Face
    turn: int  # Quarter turns to the left, or -1 if it is set at a slant.


def read_page(source: Any, number: int) -> Page:
    """The text of a pypdfium2 page."""
    with closing(source.get_textpage()) as text_page:
        words = list(_words(text_page.raw, source.get_bbox()))
    turns = Counter(word.turn for word in words if word.turn >= 0)
    turn = turns.most_common(1)[0][0] if turns else 0
    left, bottom, right, top = source.get_bbox()
    page = Page(number, right - left if turn % 2 else top - bottom)
    page.stamps = _clean(" ".join(word.text for word in words if word.turn != turn))
    for run in _runs([word for word in words if word.turn == turn]):
        if span := _span(run, len(page.spans)):
            page.spans.append(span)
    return page


def shared_face(faces: set[Face]) -> Face:
    """The face of a text whose parts have these. A word of code leaves a heading bold."""
    if faces == {"bold", "mono"}:
        return "bold"
    return next(iter(faces)) if len(faces) == 1 else "plain"


def _words(handle: Any, frame: tuple[float, float, float, float]) -> Iterator[_Word]:
    """Calls into PDFium cost more than all else here, so it is asked by the word."""
    text = _characters(handle)
    left, bottom, right, top = frame
    x, y, box = c_double(), c_double(), raw.FS_RECTF()
    styles: dict[bytes, tuple[float, Face, int]] = {}
    for start, end in _word_ranges(handle, text):
        raw.FPDFText_GetCharOrigin(handle, start, x, y)
        if not (left - 2 <= x.value <= right and bottom <= y.value <= top):
            continue
        raw.FPDFText_GetLooseCharBox(handle, end - 1, box)
        owner = bytes(raw.FPDFText_GetTextObject(handle, start))  # The pointer's value.
        if owner not in styles:
            styles[owner] = _style(handle, start, box.top - box.bottom)
        size, face, turn = styles[owner]
        if turn <= 0:
            begins, ends, base = x.value, box.right, top - y.value
        elif turn == 1:
            begins, ends, base = y.value, box.top, x.value - left
        elif turn == 2:
            begins, ends, base = -x.value, -box.left, y.value - bottom
        else:
            begins, ends, base = -y.value, -box.bottom, right - x.value
        if ends < begins:  # Written from right to left.
            begins, ends = ends - size / 2, begins + size / 2
        yield _Word(text[start:end], begins, ends, base, size, face, turn)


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


def _style(handle: Any, index: int, height: float) -> tuple[float, Face, int]:
    """A character's size, face and turn."""
    matrix, font = raw.FS_MATRIX(), create_string_buffer(128)
    raw.FPDFText_GetMatrix(handle, index, matrix)
    raw.FPDFText_GetFontInfo(handle, index, font, len(font), None)
    size = abs(raw.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d)
    if size < 2:  # Bitmap fonts state no real size.
        size = max(height, 1)
    quarters = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
    turn = round(quarters) % 4 if abs(quarters - round(quarters)) < 0.1 else -1
    return round(size, 1), _face(font.value), turn


def _word_ranges(handle: Any, text: str) -> Iterator[tuple[int, int]]:
    """A raised number after a digit or a word stands alone: 10⁶ is not 106."""
    x, y = c_double(), c_double()

    def height(index: int) -> float:
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        return y.value

    for word in _WORD.finditer(text):
        start, end = word.span()
        if not word[0].isalpha():
            for at in (seam.start() for seam in _SEAM.finditer(text, start + 1, end)):
                if abs(height(at) - height(at - 1)) > 1.5 and _is_level(handle, start):
                    yield start, at
                    start = at
        yield start, end


def _is_level(handle: Any, index: int) -> bool:
    return bool(abs(math.cos(raw.FPDFText_GetCharAngle(handle, index))) > 0.9)


@lru_cache(maxsize=1000)
def _face(font: bytes) -> Face:
    name = font.decode("latin-1").rpartition("+")[2].lower()
    return next((face for face, pattern in _FACES if re.search(pattern, name)), "plain")


def _runs(words: list[_Word]) -> Iterator[list[_Word]]:
    run: list[_Word] = []
    for word in words:
        if run:
            last = run[-1]
            size = word.size if word.size > last.size else last.size
            gap = word.left - last.right if word.left > last.left else last.left - word.right
            if abs(word.base - last.base) > 0.6 * size or gap > _WIDEST_SPACE * size:
                yield run
                run = []
        run.append(word)
    if run:
        yield run


def _span(run: list[_Word], order: int) -> Span | None:
    rest = "".join(_gap(last, word) + word.text for last, word in pairwise(run))
    text = RAISED.join(map(_clean, (run[0].text + rest).split(RAISED)))
    if not text:
        return None
    if _LETTER_SPACED.fullmatch(text):
        text = text.replace(" ", "")
    sizes: Counter[float] = Counter()
    for word in run:
        sizes[word.size] += len(word.text)
    size = sizes.most_common(1)[0][0]
    base = next(word.base for word in run if word.size == size)
    faces = {word.face for word in run if any(map(str.isalpha, word.text))}
    face = shared_face(faces or {run[0].face})
    left, right = min(word.left for word in run), max(word.right for word in run)
    return Span(text, left, right, base, size, face, order)


def _gap(last: _Word, word: _Word) -> str:
    if _is_glued(last, word):
        return ""
    raised = last.base - word.base > 1.5 and abs(word.left - last.right) < 0.2 * last.size
    if raised and last.text.rstrip(".,")[-1:].isdigit():
        return gap_before_raised(word.text.rstrip(".,;:)"))
    return " "


def _is_glued(last: _Word, word: _Word) -> bool:
    """PDFium breaks a word where its letters go up or down, as in H₂O."""
    if abs(word.left - last.right) > 0.1 * word.size:
        return False
    if word.base == last.base:
        return word.text[0] in ".,;:)"
    return not _SEAM.match(last.text + word.text, len(last.text))


def _clean(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    # PDFium gives a character beyond 16 bits as two surrogates.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _TEX_LIGATURE.sub(lambda code: _TEX_LIGATURES[code[0]], text)
    text = _LOOSE_ACCENT.sub(lambda pair: pair[2].replace("ı", "i") + _ACCENTS[pair[1]], text)
    text = re.sub("\xad$", "-", text.translate(_PLAIN))
    return " ".join(unicodedata.normalize("NFC", printable(text)).split())
