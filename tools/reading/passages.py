"""Cut a document into passages along its headings and paragraphs."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from tools.records.source import Block, BlockKind, Document, Passage, SourceInfo
from utils.sentences import sentence_spans
from utils.text import shorten, single_spaced

Count = Callable[[str], int]


@dataclass(frozen=True)
class _Part:
    """A stretch of text and its size. `glue` is the white space that stands before it."""

    text: str
    size: int
    glue: str = "\n"
    kind: BlockKind = "paragraph"
    lead: str = ""
    lead_size: int = 0


def cut(document: Document, count: Count, size: int, overlap: int) -> list[Passage]:
    """The passages of a document, in order, with no text lost.

    A passage with its context and lead measures at most `size` by `count`, unless the context
    alone takes more than half of that. Only the parts of a split paragraph overlap.
    """
    passages: list[Passage] = []
    for blank, blocks in groupby(document.blocks, lambda block: _blank(document.info, block)):
        room = max(size - count(blank.context), size // 2, 1)
        cutter = _Cutter(count, room, min(overlap, room // 2))
        for block in blocks:
            cutter.add(block)
        for part in cutter.parts:
            passages.append(
                replace(
                    blank, text=part.text, kind=part.kind, lead=part.lead, position=len(passages)
                )
            )
    return passages


def _blank(info: SourceInfo, block: Block) -> Passage:
    """All that the blocks of one passage have in common."""
    passage = Passage(info.url, info.title, "", block.headings, page=block.page, origin=info.origin)
    return replace(passage, place=block.place, recognised=block.recognised)


class _Cutter:
    """Packs the blocks under one heading into parts of at most `room`."""

    def __init__(self, count: Count, room: int, overlap: int) -> None:
        self.parts: list[_Part] = []
        self._count = count
        self._room = room
        self._overlap = overlap
        self._previous: _Part | None = None

    def add(self, block: Block) -> None:
        if not block.text.strip():
            return
        text = single_spaced(block.text) if block.kind == "paragraph" else block.text
        whole = _Part(text, self._count(text), kind=block.kind)
        previous, self._previous = self._previous, whole
        if block.kind == "paragraph":
            self._add_paragraph(whole)
            return
        introduction = previous if previous and _introduces(previous, whole) else None
        fits = block.kind != "code" and whole.size <= self._room
        if fits and (self._merge(whole) or (introduction and self._move_down(introduction, whole))):
            return
        self._add_lines(whole, introduction)

    def _add_paragraph(self, whole: _Part) -> None:
        if whole.size > self._room:
            sentences = list(self._sentences(whole, self._room))
            self.parts += _pack(sentences, self._room, self._overlap)
        elif not self._merge(whole):
            self.parts.append(whole)

    def _merge(self, part: _Part) -> bool:
        last = self.parts[-1] if self.parts else None
        if not last or last.kind == "code" or last.lead_size + last.size + part.size > self._room:
            return False
        self.parts[-1] = _join([last, part])
        return True

    def _move_down(self, introduction: _Part, whole: _Part) -> bool:
        """Take the introduction off the last part and put it before its list, if both fit."""
        last = self.parts[-1]
        rest = last.text.removesuffix(f"\n{introduction.text}")
        if rest == last.text or introduction.size + whole.size > self._room:
            return False
        self.parts[-1] = replace(last, text=rest, size=last.size - introduction.size)
        self.parts.append(_join([introduction, whole]))
        return True

    def _add_lines(self, whole: _Part, introduction: _Part | None) -> None:
        """Add a list, table or piece of code on its own, split between lines if it is long."""
        opening = _last_sentence(introduction.text) if introduction else ""
        header = _header_row(whole.text) if whole.kind == "table" else ""
        first, later = self._lead(opening), self._lead(header or opening)
        if whole.size + first.size <= self._room:
            groups = [whole]
        else:
            room = self._room - max(first.size, later.size)
            groups = _pack(list(self._lines(whole, room)), room, 0)
        for number, group in enumerate(groups):
            if number == 0 and whole.kind != "code" and introduction and self._merge(group):
                continue
            lead = later if number else first
            self.parts.append(replace(group, lead=lead.text, lead_size=lead.size))

    def _lead(self, text: str) -> _Part:
        size = self._count(text) if text else 0
        while size > self._room // 3 and text:
            text = shorten(text, len(text) * 2 // 3) if len(text) > 12 else ""
            size = self._count(text) if text else 0
        return _Part(text, size)

    def _lines(self, whole: _Part, room: int) -> Iterator[_Part]:
        for line in re.finditer(r"((?:[ \t]*\n)*)(.*\S.*)", whole.text):
            part = _Part(line[2], self._count(line[2]), line[1] or "\n", whole.kind)
            yield from [part] if part.size <= room else self._sentences(part, room)

    def _sentences(self, whole: _Part, room: int) -> Iterator[_Part]:
        for sentence in self._slices(whole, sentence_spans(whole.text)):
            yield from self._fitted(sentence, room)

    def _fitted(self, part: _Part, room: int) -> Iterator[_Part]:
        """Split what has no sentence ends at spaces, or anywhere if it has none of those."""
        if part.size <= room or len(part.text) == 1:
            yield part
            return
        width = max(len(part.text) // math.ceil(1.2 * part.size / room), 1)
        stretches = re.finditer(
            rf"\S(?:.{{0,{width - 1}}}(?<=\S)(?!\S)|\S{{0,{width - 1}}})", part.text
        )
        for piece in self._slices(part, [stretch.span() for stretch in stretches]):
            yield from self._fitted(piece, room)

    def _slices(self, whole: _Part, spans: Sequence[tuple[int, int]]) -> Iterator[_Part]:
        done = 0
        for start, end in spans:
            text = whole.text[start:end]
            glue = whole.text[done:start] if done else whole.glue
            yield _Part(text, self._count(text), glue, whole.kind)
            done = end


def _pack(parts: Sequence[_Part], room: int, overlap: int) -> list[_Part]:
    """Join neighbours up to `room`. Each group begins with up to `overlap` of the one before."""
    groups: list[_Part] = []
    held: list[_Part] = []
    size = 0
    for part in parts:
        if held and size + part.size > room:
            groups.append(_join(held))
            while held and (size > overlap or size + part.size > room or not overlap):
                size -= held.pop(0).size
        held.append(part)
        size += part.size
    return [*groups, _join(held)]


def _join(parts: Sequence[_Part]) -> _Part:
    """Neighbours as one part, of the kind that most of it is."""
    text = parts[0].text + "".join(part.glue + part.text for part in parts[1:])
    kind = max(parts, key=lambda part: part.size).kind
    return replace(parts[0], text=text, size=sum(part.size for part in parts), kind=kind)


def _introduces(before: _Part, block: _Part) -> bool:
    if before.kind != "paragraph":
        return False
    return block.kind != "code" or before.text.endswith((":", "："))


def _last_sentence(text: str) -> str:
    return text[sentence_spans(text)[-1][0] :]


def _header_row(table: str) -> str:
    """The first row, unless it reads like data: a label with its value, a sentence, a number."""
    row = table.partition("\n")[0]
    cells = row.split("\t")
    is_data = any(cell.endswith((":", ".")) or len(cell) > 80 for cell in cells)
    return "" if is_data or not any(map(str.isalpha, row)) else row
