"""Join a PDF's lines into paragraphs, lists, tables and pieces of code."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise

from tools.reading.pdf_columns import columns_of
from tools.reading.pdf_pages import Page, Span, shared_face
from tools.records.source import BlockKind
from utils.words import CJK

_Steps = dict[float, float]  # By font size, the distance between a paragraph's lines.
CAPTION = re.compile(r"(?:fig(?:ure|\.)|table|tab\.|図|表|图)\s*[A-Z]?[\dIVX]+\b", re.IGNORECASE)
SENTENCE_END = re.compile(
    r"[.!?:؟。！？：][\"'”’)\]」）]*(?:\s?\[?\d{1,3}(?:[,–-]\d{1,3})*\]?|[⁰¹²³⁴-⁹][⁰¹²³⁴-⁹,–⁻]*)?$"
)
_BULLET = re.compile(r"[•◦▪■●○‣∙·►➢✓]|[-–*] ")
_NUMBERED = re.compile(r"(?:\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})[.)]|\[\d{1,3}\]) ")
_ITEM = re.compile(f"{_BULLET.pattern}|{_NUMBERED.pattern}")
_UNSPACED = re.compile(f"[{CJK}\u3000-\u303f\uff00-\uff65](?<![\uac00-\ud7af])")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN_ADDRESS = re.compile(r"(?:https?:|www\.)(?:\S*[./_-])?$")
_LAST_WORD = re.compile(r"(?<![^\W\d_])[^\W\d_]+(?=-$)")


@dataclass
class Paragraph:
    """Lines that belong together. `full` says that the last one runs to its column's edge."""

    text: str
    kind: BlockKind
    page: int
    size: float
    face: str
    lines: list[Span]
    full: bool
    opens_column: bool
    recognised: bool


class Joiner:
    """Joins the end of a line to the next. The document's own words tell which hyphens stay."""

    def __init__(self, lines: Sequence[Span]) -> None:
        self._words: Counter[str] = Counter()
        broken = False
        for line in lines:
            words = _WORD.findall(line.text.lower())
            ends_broken = line.text.endswith("-")
            self._words.update(words[broken : len(words) - ends_broken])
            broken = ends_broken

    def join(self, first: str, second: str) -> str:
        """Two stretches of text as one."""
        if _UNSPACED.match(first[-1]) or _UNSPACED.match(second[0]):
            return first + second
        if _BROKEN_ADDRESS.search(first[-200:]) and re.match(r"[\w/-]*[./]\w", second):
            return first + second
        if not re.search(r"\S[-–—/]$", first[-2:]) or re.match(r"(?:and|or|und|oder) ", second):
            return f"{first} {second}"
        start, end = _LAST_WORD.search(first[-60:]), _WORD.match(second)
        if start and end and self._is_one_word(start[0], end[0]):
            return first[:-1] + second
        return first + second

    def _is_one_word(self, start: str, end: str) -> bool:
        if end[0].isupper() != start[-1].isupper():
            return False
        start, end = start.lower(), end.lower()
        closed, hyphenated = self._words[start + end], self._words[f"{start}-{end}"]
        if closed or hyphenated:
            return closed >= hyphenated
        end = end.partition("-")[0]
        return not all(len(half) > 2 and self._words[half] for half in (start, end))


def paragraphs_of(pages: list[Page], body: float) -> tuple[list[Paragraph], Joiner]:
    """The paragraphs of each column, where `body` is the size of the running text."""
    columns = [(page, column) for page in pages for column in columns_of(page.spans)]
    lines = [line for _, column in columns for line in column]
    joiner, steps, found = Joiner(lines), _steps(lines), []
    typewritten = sum(len(x.text) * ((x.face == "mono") - 0.7) for x in lines) > 0
    for page, column in columns:
        edge = sorted(line.right for line in column)[len(column) * 9 // 10]  # A few stick out.
        runs: list[tuple[BlockKind, list[Span]]] = []
        for place, line in enumerate(column):
            kind, after = _kind(column, place, typewritten), column[place + 1 : place + 2]
            same = runs[-1][1] if runs and kind == runs[-1][0] else []
            if not same or (kind == "paragraph" and _begins(line, same, after, edge, steps, body)):
                runs.append((kind, []))
            runs[-1][1].append(line)
        for kind, run in runs:
            texts = [line.text if kind == "table" else line.text.replace("\t", " ") for line in run]
            text = reduce(joiner.join, texts) if kind == "paragraph" else "\n".join(texts)
            kind = "list" if kind == "paragraph" and _ITEM.match(text) else kind
            size = max(run, key=lambda line: len(line.text)).size
            face = shared_face([(line.text, line.face) for line in run])
            full = edge - run[-1].right < 0.25 * (edge - run[-1].left) and len(texts[-1]) > 20
            opens = run[0] is column[0]
            found.append(
                Paragraph(text, kind, page.number, size, face, run, full, opens, page.recognised)
            )
    return found, joiner


def _steps(lines: Sequence[Span]) -> _Steps:
    steps: defaultdict[float, Counter[float]] = defaultdict(Counter)
    for above, line in pairwise(lines):
        step = line.base - above.base
        if line.size == above.size and 0.8 < step / line.size < 2.6:
            runs_on = line.text[0].islower() or not SENTENCE_END.search(above.text[-20:])
            steps[line.size][round(step)] += runs_on and len(above.text) > 25
    return {size: c.most_common(1)[0][0] for size, c in steps.items() if c.total()}


def _kind(column: list[Span], number: int, typewritten: bool) -> BlockKind:
    """It takes two lines to make a table or a piece of code."""
    line = column[number]
    beside = [column[n] for n in (number - 1, number + 1) if 0 <= n < len(column)]
    near = [other for other in beside if abs(other.base - line.base) < 3 * line.size]
    if line.face == "mono" and not typewritten and any(other.face == "mono" for other in near):
        return "code"
    others = [gap for other in near for gap in other.gaps]
    if any(min(gap[1], other[1]) > max(gap[0], other[0]) for gap in line.gaps for other in others):
        return "table"
    return "paragraph"


def _begins(
    line: Span, run: list[Span], after: list[Span], edge: float, steps: _Steps, body: float
) -> bool:
    """Whether a line begins a new paragraph after the lines of `run`."""
    above, size = run[-1], line.size
    usual = max(1.25, steps.get(body, 0) / body * (size > body))
    spaced = line.base - above.base > steps.get(size, size * usual) + 0.3 * size
    if spaced or abs(size - above.size) > 0.09 * size:
        return True
    first_word = 1 if _UNSPACED.match(line.text) else len(line.text.split()[0])
    needed = (first_word + 1) * (line.right - line.left) / len(line.text)
    short = edge - above.right > needed + size
    ended = bool(SENTENCE_END.search(above.text[-20:]))
    if _BULLET.match(line.text):
        return line.text[0] not in "-–*·" or short or ended or bool(_BULLET.match(run[0].text))
    if _NUMBERED.match(line.text) and (short or ended or _NUMBERED.match(run[0].text)):
        return True
    if line.text[0].islower():
        return False
    if size > 1.3 * body and not line.text[0].isdigit():
        return False  # A title breaks its lines anywhere.
    if (line.face == "bold") != (above.face == "bold") and (short or ended):
        return True
    shift = line.left - above.left
    if abs(shift + line.right - above.right) < size and abs(shift) > size and above.text[-1] != ".":
        return False  # Centred lines.
    if short and (ended or edge - above.right > 0.3 * (edge - above.left)):
        return True
    if len(run) == 1 and _ITEM.match(above.text):
        return False  # The rest of an item is indented.
    returns = all(below.left < line.left - 0.5 * size for below in after)
    if ended and shift > 0.7 * size and returns:
        return True
    return ended and len(run) > 1 and shift < -0.7 * size  # After a hanging indent.
