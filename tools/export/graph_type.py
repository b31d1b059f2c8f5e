"""The type of the graph's picture: which fonts have a label's characters, and how wide it is."""

import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from matplotlib import font_manager
from matplotlib.font_manager import FontProperties
from matplotlib.ft2font import FT2Font
from matplotlib.textpath import text_to_path

from tools.export.wrapping import line_spans
from utils.text import counted

_FAMILY = "DejaVu Sans"  # Comes with matplotlib.
_NO_GLYPH = "□"
_SLACK = 1.03  # Hinting makes text in a PNG a little wider than its outlines.


@dataclass(frozen=True)
class Line:
    """One line of a label, ready to be drawn."""

    text: str
    font: FontProperties
    colour: str

    @property
    def height(self) -> float:
        """The room that the line takes, in points."""
        return 1.4 * self.font.get_size_in_points()


class Typesetter:
    """Sets the labels of one picture, and remembers the characters that no font has."""

    def __init__(self) -> None:
        self._bold = _characters(_FAMILY, "bold")
        self._families = {_FAMILY: _characters(_FAMILY, "normal")}
        self._missing: set[str] = set()
        self._unopened = _system_fonts()
        self._opened: list[tuple[str, set[str]]] = []

    @property
    def warnings(self) -> tuple[str, ...]:
        """What the reader of the picture should be told."""
        if not self._missing:
            return ()
        some = " ".join(f"U+{ord(character):04X}" for character in sorted(self._missing)[:3])
        return (
            f"No font on this machine has {counted(len(self._missing), 'character')} of the graph "
            f"(such as {some}), so boxes stand for them. Install the Noto fonts and export again.",
        )

    def lines(
        self, text: str, width: float, size: float, colour: str, most: int, bold: bool = False
    ) -> list[Line]:
        """A label in at most `most` lines of `width` points, with "…" if there was more."""
        # No glyph is so narrow that more than this could be shown.
        shown = "".join(map(self._drawable, text[: int(5 * most * width / size)]))
        needed = [name for name, has in self._families.items() if not has.isdisjoint(shown)]
        # A fallback font may have no bold face, or one with fewer characters.
        weight = "bold" if bold and self._bold.issuperset(shown) else "normal"
        font = _font(list(dict.fromkeys([_FAMILY, *needed])), weight, size)
        spans = line_spans(shown, width, lambda start, end: _width(shown[start:end], font))
        rows = [shown[start:end].strip() for start, end in spans[:most] if end > start]
        if len(spans) > most:
            while rows[-1] and _width(f"{rows[-1]}…", font) > width:
                rows[-1] = rows[-1][:-1]
            rows[-1] = rows[-1].rstrip(" .,;:") + "…"
        return [Line(row, font, colour) for row in rows]

    def _drawable(self, character: str) -> str:
        if any(character in has for has in self._families.values()):
            return character
        if unicodedata.category(character) == "Cf" or "\ufe00" <= character <= "\ufe0f":
            return ""  # It has no shape of its own.
        if character not in self._missing and self._fall_back(character):
            return character
        self._missing.add(character)
        return _NO_GLYPH

    def _fall_back(self, character: str) -> bool:
        """Take on the first font that has a character."""
        manager = font_manager.fontManager
        for path in self._files_with(character):
            # Bitmap fonts, such as those of coloured emoji, cannot be drawn at any size.
            with suppress(OSError, RuntimeError, ValueError):
                entry = font_manager.ttfFontProperty(FT2Font(path))
                # matplotlib's list of fonts is as old as its first start on this machine.
                if all(known.fname != path for known in manager.ttflist):
                    manager.addfont(path)
                if character in (has := _characters(entry.name, "normal")):
                    self._families[entry.name] = has
                    return True
        return False

    def _files_with(self, character: str) -> Iterator[str]:
        yield from (path for path, has in self._opened if character in has)
        for path, has in self._unopened:
            self._opened.append((path, has))
            if character in has:
                yield path


def _system_fonts() -> Iterator[tuple[str, set[str]]]:
    """Each font file with its characters, the plain sans-serif ones first."""

    def order(path: str) -> tuple[bool, bool, str]:
        name = Path(path).name.lower()
        return "sans" not in name, "regular" not in name, name

    for path in sorted(font_manager.findSystemFonts(), key=order):
        # A last-resort font has every character, but only as a box.
        if "lastresort" not in path.lower():
            with suppress(OSError, RuntimeError):
                yield path, set(map(chr, FT2Font(path).get_charmap()))


def _font(families: list[str], weight: str, size: float) -> FontProperties:
    return FontProperties(family=families, style="normal", weight=weight, size=size)


def _characters(family: str, weight: str) -> set[str]:
    path = font_manager.findfont(_font([family], weight, 10), fallback_to_default=False)
    return set(map(chr, font_manager.get_font(path).get_charmap()))


@lru_cache(4096)
def _width(text: str, font: FontProperties) -> float:
    return _SLACK * text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
