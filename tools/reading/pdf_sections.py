"""Find a PDF's headings and its bibliography, and set the rest down as blocks."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from tools.reading.pdf_paragraphs import CAPTION, SENTENCE_END, Joiner, Paragraph
from tools.reading.titles import (
    BIBLIOGRAPHY,
    SECTION_NUMBER,
    USUAL_SECTION,
    is_section_name,
    unnumbered,
)
from tools.records.source import Block
from utils.sentences import sentence_spans

Outline = dict[tuple[int, str], int]  # The level of each entry, by its page and squashed name.
ABSTRACT = re.compile(r"(?:Abstract|ABSTRACT)(?:$|\s?[.:—–])")
_CITES = re.compile(r"(?<!\d)(?:1[6-9]|20)\d\d(?!\d)|://")
# A number in brackets, or a bare one before an author with initials.
_ENTRY = re.compile(
    r"\[\d{1,3}\] |(?:\d{1,3}\.?|[⁰¹²³⁴-⁹]+) ?(?:[A-Z]\.[ -]|[A-Z][\w'’-]+, [A-Z]\.)"
)


@dataclass
class _Section:
    text: str = ""
    look: tuple[float, bool, bool] = (0, False, False)  # The greater, the more it stands out.
    level: int | None = None  # In the outline.
    depth: int | None = None  # By its number, as 2 for "3.1".
    stray: bool = False
    content: list[Paragraph] = field(default_factory=list)

    def outranks(self, other: "_Section") -> bool:
        if self.stray or other.stray:
            return not self.stray
        if self.level and other.level:
            return self.level < other.level
        if self.depth and other.depth:
            return self.depth < other.depth
        ends = USUAL_SECTION.fullmatch(self.text) and (
            other.depth == 1 or ABSTRACT.match(self.text)
        )
        return (
            not (ends or other.level == 1 or other.text.startswith("Appendi"))
            and self.look > other.look
        )


def blocks_of(
    paragraphs: list[Paragraph], outline: Outline, body_size: float, joiner: Joiner, whole: bool
) -> tuple[Block, ...]:
    """The text under its headings, without the bibliography unless it is to be `whole`."""
    kept = (lambda content: content) if whole else _without_entries
    front, *sections = _sections(paragraphs, outline, body_size)
    blocks = _joined(kept(front.content), [], joiner)
    looks = Counter(section.look for section in sections)
    for section in sections if max(looks.values(), default=0) > 3 else ():
        # Or one large label in a figure would head all the sections after it.
        section.stray = looks[section.look] == 1 and not (
            section.level or is_section_name(section.text)
        )
    path: list[_Section] = []
    for section, after in zip_longest(sections, sections[1:]):
        while path and not path[-1].outranks(section):
            path.pop()
        is_list = BIBLIOGRAPHY.fullmatch(unnumbered(section.text)) and _cite(section.content[1:])
        if is_list and whole:
            blocks += _entries(section, joiner)
        elif is_list:
            blocks += _joined(list(filter(_is_no_entry, section.content[1:])), path, joiner)
        elif len(section.content) > 1 or (after and section.outranks(after)):
            path.append(section)
            blocks += _joined(kept(section.content[1:]), path, joiner)
        else:  # It heads nothing, so it is text.
            blocks += _joined([replace(section.content[0], kind="paragraph")], path, joiner)
    return tuple(blocks)


def squash(text: str) -> str:
    """Only the letters and digits, in lower case: a text as it is compared."""
    return "".join(filter(str.isalnum, text.casefold()))


def _sections(paragraphs: list[Paragraph], outline: Outline, body_size: float) -> list[_Section]:
    """What stands before the first heading, and then each heading with the text after it."""
    sections, in_front = [_Section()], True
    abstract = next(
        (n for n, p in enumerate(paragraphs) if p.page == 1 and ABSTRACT.match(p.text)), 0
    )
    for place, (paragraph, below) in enumerate(zip_longest(paragraphs, paragraphs[1:])):
        found = _heading(paragraph, outline, body_size)
        if found and not (found.level or is_section_name(found.text)):
            # Looks alone also mark authors' names, and the labels in a figure.
            opens_prose = below and (below.lines[1:] or SENTENCE_END.search(below.text))
            small = below is None or below.size < 0.85 * body_size
            if small or place < abstract or (in_front and not (opens_prose and found.look[1])):
                found = None
        in_front &= not (found or paragraph.page > 1 or SENTENCE_END.search(paragraph.text[-20:]))
        sections += [found] if found else []
        sections[-1].content.append(paragraph)
    return sections


def _heading(paragraph: Paragraph, outline: Outline, body_size: float) -> _Section | None:
    text = paragraph.text
    if len(text) > 160 or paragraph.lines[3:] or paragraph.kind in ("table", "code"):
        return None
    name = unnumbered(text)
    if sum(map(str.isalpha, name)) < max(2, len(name) / 2) or CAPTION.match(text):
        return None
    number = SECTION_NUMBER.match(text)
    bold, capitals = paragraph.face == "bold", name.isupper()
    large = paragraph.size > 1.12 * body_size
    usual = bool(USUAL_SECTION.fullmatch(name)) and not name[0].islower() and not text.endswith(".")
    level = outline.get((paragraph.page, squash(name))) or outline.get(
        (paragraph.page, squash(text))
    )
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
    return _Section(text, (round(paragraph.size * 2) / 2, bold, capitals), level, depth)


def _joined(content: list[Paragraph], path: list[_Section], joiner: Joiner) -> list[Block]:
    """Mend paragraphs that a column or page break cut, and gather items into lists."""
    kept: list[Paragraph] = []
    for paragraph in content:
        if start := _start_of(paragraph, kept):
            end = len(text := paragraph.text)
            if start.page != paragraph.page:  # Then only the broken sentence moves, if it is short.
                end = sentence_spans(text[:1000])[0][1]
                end = end if end <= 400 else len(text.split()[0]) * start.text.endswith("-")
            if end:
                start.text, start.full = joiner.join(start.text, text[:end]), paragraph.full
                start.recognised |= paragraph.recognised
            paragraph.text = text[end:].strip()
        kept += [paragraph] if paragraph.text else []
    blocks: list[Block] = []
    headings = tuple(section.text for section in path)
    for p in kept:
        if blocks and blocks[-1].kind == p.kind == "list" and blocks[-1].page == p.page:
            blocks[-1] = replace(blocks[-1], text=f"{blocks[-1].text}\n{p.text}")
        elif any(map(str.isalnum, p.text)):
            blocks.append(Block(p.text, p.kind, headings, p.page, recognised=p.recognised))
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
            flows = earlier.full and (
                lower or (crossed and len(earlier.lines + paragraph.lines) > 2)
            )
            near = paragraph.page - earlier.page <= 1
            if unfinished and near and (flows or (lower and crossed and not found)):
                found = earlier
            # A single line may be a first page's footer or a figure's label. Look behind it.
            if not (
                found is earlier and len(earlier.lines) == 1 and earlier.text[0].isupper() and lower
            ):
                return found
        crossed = crossed or earlier.opens_column
    return found


def _entries(section: _Section, joiner: Joiner) -> list[Block]:
    """A block for each entry of a bibliography. A hanging indent shows best where one begins."""
    lines = [(p, line) for p in section.content[1:] for line in p.lines]
    lefts = {round(line.left) for _, line in lines}
    hang = [any(0.8 < (x.left - left) / x.size < 5 for left in lefts) for _, x in lines]
    blocks: list[Block] = []
    for (p, line), is_indented in zip(lines, hang, strict=True):
        text = line.text.replace("\t", " ")
        if blocks and not _ENTRY.match(text) and (is_indented if any(hang) else line != p.lines[0]):
            # An address is broken anywhere, and holds no space.
            last = blocks[-1].text
            is_address = re.search(r"(?:://|\b10\.\d{4})\S*$", last) and re.match(
                r"\S+(?: \(|$)", text
            )
            glued = is_address and re.match(
                r"\d|[a-z]\S*[./]\w" if last[-1] == "." else "[^(]", text
            )
            blocks[-1] = replace(blocks[-1], text=last + text if glued else joiner.join(last, text))
        else:
            blocks.append(Block(text, headings=(section.text,), page=p.page))
    return blocks


def _cite(content: list[Paragraph]) -> bool:
    """Whether text cites works. A manual's section on references in code names no years."""
    text = " ".join(paragraph.text for paragraph in content)[:3000]
    return len(_CITES.findall(text)) > len(text) / 700


def _is_no_entry(p: Paragraph) -> bool:
    """Whether this is a table, caption or text that only stands among or after the references."""
    is_long = p.kind == "table" or (p.kind == "paragraph" and len(p.text) > 300)
    return bool(CAPTION.match(p.text)) or (is_long and not _CITES.search(p.text))


def _without_entries(content: list[Paragraph]) -> list[Paragraph]:
    """Leave out runs of numbered references, which some journals print without a heading."""
    entries = [place for place, paragraph in enumerate(content) if _ENTRY.match(paragraph.text)]
    dropped: set[int] = set()
    for first, _, third in zip(entries, entries[1:], entries[2:], strict=False):
        run = content[first : third + 1]
        scraps = [p for p in run if not _ENTRY.match(p.text)]
        small = all(p.size < run[0].size + 0.3 and len(p.text) <= 300 for p in scraps)
        dropped.update(range(first, third + 1) if small and _cite(run) else ())
    return [p for place, p in enumerate(content) if place not in dropped or _is_no_entry(p)]
