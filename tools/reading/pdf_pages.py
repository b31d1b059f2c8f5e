"""Gather a page's words into spans: the stretches of text that have no wide gap in them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from unicodedata import combining

from tools.reading.pdf_text import RIGHT_TO_LEFT, clean, in_reading_order, off_the_line
from tools.reading.pdf_words import Word


@dataclass(slots=True, eq=False)
class Span:
    """Text on one line. `face` is plain unless all of it is bold, italic or mono.

    `order` is its place in the file. Tabs in `text` stand for its `gaps`.
    """

    text: str
    left: float
    right: float
    base: float
    size: float
    face: str = "plain"
    order: int = 0
    gaps: tuple[tuple[float, float], ...] = ()


@dataclass
class Page:
    """A page's text in its main direction. `stamps` is the rest, such as a note up the margin."""

    number: int
    height: float
    spans: list[Span]
    stamps: str = ""
    recognised: bool = False


def page_of(words: list[Word], number: int, width: float, height: float) -> Page:
    """A page that is written from the right is mirrored, so that it reads like any other."""
    turns = Counter(word.style.turn for word in words if word.style.turn >= 0)
    turn = max(turns, key=turns.__getitem__, default=0)
    stamps = clean("".join(" " * (not w.glued) + w.text for w in words if w.style.turn != turn))
    mirrored = _is_from_right("".join(word.text for word in words), 0.5)
    spans = [_span(run, mirrored) for run in _runs([w for w in words if w.style.turn == turn])]
    recognised = sum(word.style.invisible for word in words) > len(words) / 2
    return Page(
        number, width if turn % 2 else height, [s for s in spans if s.text], stamps, recognised
    )


def shared_face(parts: list[tuple[str, str]]) -> str:
    """The face of texts that each have one. A word of code leaves a heading bold."""
    faces = {face for text, face in parts if any(map(str.isalpha, text))} or {parts[0][1]}
    return "bold" if faces == {"bold", "mono"} else faces.pop() if len(faces) == 1 else "plain"


def _is_from_right(text: str, share: float) -> bool:
    return len(RIGHT_TO_LEFT.findall(text)) > share * sum(map(str.isalpha, text))


def _runs(words: list[Word]) -> Iterator[list[Word]]:
    rows: list[list[Word]] = []
    for last, word in zip([None, *words], words, strict=False):
        if not last or abs(word.base - last.base) > 0.6 * max(word.style.size, last.style.size):
            rows.append([])
        rows[-1].append(word)
    for row in rows:
        if RIGHT_TO_LEFT.search("".join(word.text for word in row)):
            row = _from_left(row)
        run = row[:1]
        for word in row[1:]:
            last = run[-1]
            gap = word.left - last.right if word.left > last.left else last.left - word.right
            if gap > 0.8 * max(word.style.size, last.style.size):  # A gutter, or another cell.
                yield run
                run = []
            run.append(word)
        yield run


def _from_left(glyphs: list[Word]) -> list[Word]:
    """Each vowel mark stands left of its letter, so that it follows once the line is turned."""
    letters = [glyph for glyph in glyphs if not combining(glyph.text[0])] or glyphs
    for mark in (glyph for glyph in glyphs if combining(glyph.text[0])):
        middle = mark.left + mark.right
        near = min(letters, key=lambda g: (g.left != mark.left) * abs(g.left + g.right - middle))
        near.text = near.text if near is mark else mark.text + near.text
    letters.sort(key=lambda glyph: glyph.left + glyph.right)
    spaced = [not glyph.glued for glyph in letters]  # The file's spaces may be on either side.
    for n, (last, glyph) in enumerate(pairwise(letters)):
        widest = 0.12 if any(spaced[n : n + 2]) else 0.24
        glyph.glued = glyph.left - last.right < widest * glyph.style.size
    return letters


def _span(run: list[Word], mirrored: bool) -> Span:
    sizes = {word.style.size for word in run}
    size = max(sizes, key=lambda s: s * s * sum(len(w.text) for w in run if w.style.size == s))
    base = next(word.base for word in run if word.style.size == size)
    parts = [(0, run[0].text)] if run[0].base == base else []
    for last, word in list(zip([run[0], *run], run, strict=False))[len(parts) :]:
        # PDFium breaks a word where its letters go up or down, as in H₂O.
        moves = word.base != last.base or word.text[0] in ".,;:)"
        glued = word.glued or (moves and abs(word.left - last.right) < 0.12 * size)
        rise = (base - word.base) / size if glued or word.style.size < 0.9 * size else 0
        parts.append(((rise > 0.15) - (rise < -0.08), " " * (not glued) + word.text))
    text = ""
    for level, same in groupby(parts, lambda part: part[0]):
        piece = "".join(part[1] for part in same)
        text += off_the_line(text, piece, level) if level else piece
    if RIGHT_TO_LEFT.search(text):
        text = in_reading_order(text, _is_from_right(text, 0.25 if mirrored else 0.5))
    if re.fullmatch(r"(?:[A-Z] ){4,}[A-Z]", text := clean(text)):
        text = text.replace(" ", "")
    left, right = min(word.left for word in run), max(word.right for word in run)
    left, right = (-right, -left) if mirrored else (left, right)
    face = shared_face([(word.text, word.style.face) for word in run])
    return Span(text, left, right, base, size, face, run[0].index)
