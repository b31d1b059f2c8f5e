"""Find a PDF's headings and its bibliography, and set the rest down as blocks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import NamedTuple

from tools.reading.pdf_paragraphs import CAPTION, SENTENCE_END, Joiner, Paragraph
from tools.reading.pdf_references import (
    are_references,
    is_no_reference,
    without_numbered_references,
)
from tools.reading.titles import (
    BIBLIOGRAPHY,
    SECTION_NUMBER,
    USUAL_SECTION,
    is_section_name,
    unnumbered,
)
from tools.records.source import Block
from utils.sentences import sentence_spans

_ABSTRACT = re.compile(r"(?:Abstract|ABSTRACT)(?:$|\s?[.:—–])")
_LONGEST_HEADING = 160
# So much of a sentence may be carried back to the page on which it began.
_LONGEST_CARRY = 400


class Bookmark(NamedTuple):
    """An entry of a PDF's outline. Levels count from 1."""

    title: str
    page: int
    level: int


@dataclass(frozen=True)
class _Heading:
    text: str
    look: tuple[float, bool, bool]  # The greater, the more it stands out.
    outline_level: int | None
    depth: int | None  # By its number, as 2 for "3.1".
    stray: bool = False  # It looks like no other heading, so nothing shows where it belongs.

    def outranks(self, other: "_Heading") -> bool:
        if self.stray or other.stray:
            return not self.stray
        if self.outline_level and other.outline_level:
            return self.outline_level < other.outline_level
        if self.depth and other.depth:
            return self.depth < other.depth
        if other.outline_level == 1 or other.text.startswith("Appendi"):
            return False
        if USUAL_SECTION.fullmatch(self.text) and (
            other.depth == 1 or self.text.lower() == "abstract"
        ):
            return False
        return self.look > other.look


class _Section(NamedTuple):
    heading: _Heading | None
    page: int
    content: list[Paragraph]


def blocks_of(
    paragraphs: list[Paragraph], outline: Sequence[Bookmark], body_size: float, joiner: Joiner
) -> tuple[Block, ...]:
    """The text under its headings, without the bibliography."""
    blocks: list[Block] = []
    path: list[_Heading] = []
    sections = _with_strays_marked(list(_sections(paragraphs, outline, body_size)))
    for number, (heading, page, content) in enumerate(sections):
        if heading:
            while path and not path[-1].outranks(heading):
                path.pop()
            if BIBLIOGRAPHY.fullmatch(unnumbered(heading.text)) and are_references(content):
                kept = [paragraph for paragraph in content if is_no_reference(paragraph)]
                blocks += _joined(kept, tuple(h.text for h in path), joiner)
                continue
            after = sections[number + 1].heading if number + 1 < len(sections) else None
            if not content and not (after and heading.outranks(after)):
                # It heads nothing, so it is text.
                blocks.append(Block(heading.text, "paragraph", tuple(h.text for h in path), page))
                continue
            path.append(heading)
        blocks += _joined(without_numbered_references(content), tuple(h.text for h in path), joiner)
    return tuple(blocks)


def squash(text: str) -> str:
    """Only the letters and digits, in lower case: a text as it is compared."""
    return "".join(filter(str.isalnum, text.casefold()))


def _sections(
    paragraphs: list[Paragraph], outline: Sequence[Bookmark], body_size: float
) -> Iterator[_Section]:
    levels: defaultdict[int, dict[str, int]] = defaultdict(dict)
    for mark in outline:
        levels[mark.page].setdefault(squash(unnumbered(mark.title)), mark.level)
    heading: _Heading | None = None
    page = 1
    content: list[Paragraph] = []
    in_front = True
    openings = (n for n, p in enumerate(paragraphs) if p.page == 1 and _ABSTRACT.match(p.text))
    abstract = next(openings, 0)
    for place, (paragraph, following) in enumerate(zip_longest(paragraphs, paragraphs[1:])):
        found = _heading(paragraph, levels[paragraph.page], body_size)
        if found and not (found.outline_level or is_section_name(found.text)):
            # Looks alone also mark authors' names, and the labels in a figure.
            opens_prose = following and (following.lines > 1 or SENTENCE_END.search(following.text))
            small = following is None or following.size < 0.85 * body_size
            if small or place < abstract or (in_front and not (opens_prose and found.look[1])):
                found = None
        if found or paragraph.page > 1 or SENTENCE_END.search(paragraph.text[-20:]):
            in_front = False
        if found:
            yield _Section(heading, page, content)
            heading, page, content = found, paragraph.page, []
        else:
            content.append(paragraph)
    yield _Section(heading, page, content)


def _with_strays_marked(sections: list[_Section]) -> list[_Section]:
    """Or one large label in a figure would head all the sections after it."""
    looks = Counter(section.heading.look for section in sections if section.heading)
    if max(looks.values(), default=0) < 4:
        return sections
    return [
        _Section(replace(heading, stray=True), page, content)
        if heading
        and looks[heading.look] == 1
        and not (heading.outline_level or is_section_name(heading.text))
        else _Section(heading, page, content)
        for heading, page, content in sections
    ]


def _heading(paragraph: Paragraph, levels: dict[str, int], body_size: float) -> _Heading | None:
    text = paragraph.text
    if len(text) > _LONGEST_HEADING or paragraph.lines > 3 or paragraph.kind in ("table", "code"):
        return None
    name = unnumbered(text)
    if sum(map(str.isalpha, name)) < max(2, len(name) / 2) or CAPTION.match(text):
        return None
    number = SECTION_NUMBER.match(text)
    bold, capitals = paragraph.face == "bold", name.isupper()
    large = paragraph.size > 1.12 * body_size
    usual = bool(USUAL_SECTION.fullmatch(name)) and not name[0].islower() and not text.endswith(".")
    level = levels.get(squash(name)) or levels.get(squash(text))
    depth = None
    if number and (not number[3] or "." in number[0]):
        depth = number[1].count(".") + 1 if number[1] else None if number[3] else 1
    if not (level or usual):
        if text.endswith((".", ",", ";", "。")) or not text[0].isalnum() or text[0].islower():
            return None
        marked = capitals or paragraph.face == "italic" or (depth or 0) > 1
        numbered = number and (depth or "." in number[0]) and marked and name[0].isupper()
        if not (large or bold or numbered) or paragraph.size < 0.85 * body_size:
            return None
    return _Heading(text, (round(paragraph.size * 2) / 2, bold, capitals), level, depth)


def _joined(content: list[Paragraph], path: tuple[str, ...], joiner: Joiner) -> list[Block]:
    """Mend paragraphs that a column or page break cut, and gather items into lists."""
    kept: list[Paragraph] = []
    for paragraph in content:
        rest: Paragraph | None = paragraph
        if start := _start_of(paragraph, kept):
            rest = _carry(start, paragraph, joiner)
        if rest:
            kept.append(rest)
    blocks: list[Block] = []
    for paragraph in kept:
        last = blocks[-1] if blocks else None
        if last and last.kind == paragraph.kind == "list" and last.page == paragraph.page:
            blocks[-1] = replace(last, text=f"{last.text}\n{paragraph.text}")
        elif any(map(str.isalnum, paragraph.text)):
            blocks.append(Block(paragraph.text, paragraph.kind, path, paragraph.page))
    return blocks


def _start_of(paragraph: Paragraph, before: list[Paragraph]) -> Paragraph | None:
    """The unfinished paragraph that this one carries on, past footnotes, tables and captions."""
    if paragraph.kind != "paragraph" or CAPTION.match(paragraph.text):
        return None
    lower = paragraph.text[0].islower()
    crossed = paragraph.opens_column
    found = None
    for earlier in reversed(before[-30:]):
        aside = earlier.kind == "table" or CAPTION.match(earlier.text)
        if abs(earlier.size - paragraph.size) < 0.3 and not aside:
            unfinished = earlier.kind != "code" and not SENTENCE_END.search(earlier.text[-20:])
            flows = earlier.full and (lower or (crossed and earlier.lines + paragraph.lines > 2))
            near = paragraph.page - earlier.page <= 1
            if unfinished and near and (flows or (lower and crossed and not found)):
                found = earlier
            # A single line may be a first page's footer or a figure's label. Look behind it.
            if not (
                found is earlier and earlier.lines == 1 and earlier.text[0].isupper() and lower
            ):
                return found
        crossed = crossed or earlier.opens_column
    return found


def _carry(start: Paragraph, paragraph: Paragraph, joiner: Joiner) -> Paragraph | None:
    """Join a paragraph to its start. From a later page, only the broken sentence moves."""
    text = paragraph.text
    end = len(text) if start.page == paragraph.page else sentence_spans(text[:1000])[0][1]
    if start.page != paragraph.page and end > _LONGEST_CARRY:
        end = len(text.split()[0]) if start.text.endswith("-") else 0
    if end:
        start.text = joiner.join(start.text, text[:end])
        start.full = paragraph.full
    rest = text[end:].strip()
    return replace(paragraph, text=rest) if rest else None
