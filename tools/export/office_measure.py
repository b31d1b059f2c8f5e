"""How many lines a text takes on a slide or in a cell.

A file cannot know the fonts of the machine that shows it. So text is measured in DejaVu Sans,
which comes with matplotlib and is wider than Arial, Calibri and their usual stand-ins.
"""

import re
import unicodedata
from functools import cache
from itertools import accumulate
from pathlib import Path

from matplotlib import get_data_path
from matplotlib.ft2font import FT2Font, LoadFlags

from tools.export.tree import Inline, Line, Run, text_of
from tools.export.wrapping import Span, line_spans
from utils.words import CJK

_CJK = re.compile(f"[{CJK}]")
# Signs that are as wide as several letters: Arabic ligatures, long dashes, cuneiform.
_VERY_WIDE = re.compile("[\ufdf0-\ufdfd\u2e3a\u2e3b\ua9c1-\ua9c5\U00012000-\U0001254f]")


def spans_of(line: Line, width: float, size: float) -> list[Span]:
    """Where a paragraph breaks in a box. `width` and the type's `size` are in points."""
    text = text_of(line)
    asian = bool(_CJK.search(text))
    ems = [_em(character, _face(inline), asian) for inline in line for character in inline.text]
    # Office programs put a thin space between Asian and Western letters.
    for edge in re.finditer(f"[{CJK}](?=[!-~])|[!-~](?=[{CJK}])", text):
        ems[edge.start()] += 0.3
    ends = [0.0, *accumulate(ems)]
    return line_spans(text, width / size, lambda start, end: ends[end] - ends[start])


def _face(inline: Inline) -> str:
    if isinstance(inline, Run) and (inline.code or inline.bold):
        return "DejaVuSansMono" if inline.code else "DejaVuSans-Bold"
    return "DejaVuSans"


@cache
def _em(character: str, face: str, asian: bool) -> float:
    """A character's width, as a share of the type's size."""
    if unicodedata.category(character) in ("Mn", "Cf"):
        return 0
    if _VERY_WIDE.match(character):
        return 11 if character == "\ufdfd" else 4.5
    shape = unicodedata.east_asian_width(character)
    if shape in ("W", "F") or (asian and shape == "A"):
        return 1.3 if unicodedata.category(character) == "So" else 1.02
    broad = "\u0b80" <= character <= "\u0dff"  # The scripts of South India and Sri Lanka.
    return _advances(face).get(character, 1.2 if broad else 0.9)


@cache
def _advances(face: str) -> dict[str, float]:
    font = FT2Font(str(Path(get_data_path(), "fonts", "ttf", f"{face}.ttf")))
    font.set_size(100, 72)
    glyphs = {chr(c): font.load_char(c, LoadFlags.NO_HINTING) for c in font.get_charmap()}
    # FreeType gives widths in 65,536ths of a point.
    return {each: glyph.linearHoriAdvance / 65_536 / 100 for each, glyph in glyphs.items()}
