"""Walk a page's tree and set its text down as a browser lays it out."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

from tools.reading.html_tables import is_data_table, table_rows
from tools.reading.html_text import (
    BLOCK_TAGS,
    count_letters,
    gap_before,
    is_link,
    line_of,
    texts_of,
)
from tools.reading.html_tree import HEADING_TAGS, Element, load, names_of, remove_unseen
from tools.records.source import Block, BlockKind
from utils.text import printable, shorten, single_spaced

# A heading inside one of these holds only to its end.
_BOX_TAGS = frozenset({"aside", "blockquote", "details", "figure", "li"})
_BOX_NAMES = frozenset(
    "note tip warning caution important example admonition callout alert sidebar".split()  # noqa: SIM905
)
_ASIDE_NAME = re.compile(
    r"(?:^|[-_])(?:sidebar|related|share|sharing|social|newsletter|subscribe|signup|promo|ads?"
    r"|advert\w*|sponsor\w*|banner|widget|menu|nav|navigation|byline|author|tags|meta|popup"
    r"|modal|cookies?|consent|recommend\w*|feedback|cta|masthead|copyright)(?:$|[-_])"
)
_LONGEST_HEADING = 160
_LABEL_LEVEL = 7


@dataclass(frozen=True, eq=False)
class Heading:
    """A heading or a defined term. Level 0 is never ended by a later heading."""

    text: str
    level: int
    element: Element


@dataclass(eq=False)
class Piece:
    """A block, with what is needed to judge whether it is content."""

    kind: BlockKind
    element: Element
    path: tuple[Heading, ...]
    aside: bool
    lines: list[str] = field(default_factory=list)
    linked: int = 0

    @property
    def text(self) -> str:
        """The lines as one text."""
        return "\n".join(self.lines)

    @cached_property
    def letters(self) -> int:
        """How many letters and digits it has, of which `linked` are in links."""
        return count_letters(self.text)

    @property
    def is_links(self) -> bool:
        """Whether it is a menu or an index: mostly links, and no sentence around them."""
        if not self.linked or self.kind == "code":
            return False
        letters = self.letters
        plain = letters - self.linked
        if self.kind == "table":
            return plain < 0.15 * letters
        if self.text.endswith((".", "。", ":")) and plain >= 6 * len(self.lines):
            return plain < 0.1 * letters
        return plain < 0.45 * letters and plain < 25 * len(self.lines)


def html_blocks(markup: str, title: str = "") -> tuple[Block, ...]:
    """All the text of HTML that is not hidden or struck out, for formats that convert to it.

    A top heading that only repeats `title` is left out of the heading paths.
    """
    root, _ = load(markup.strip() or "<body>")
    remove_unseen(root)
    return to_blocks(find_pieces(root), title)


def find_pieces(root: Element) -> list[Piece]:
    """Every paragraph, list, table and piece of code of a page, in order."""
    body = root.find("body")
    if body is None:
        return []
    walker = _Walker(body)
    walker.visit(body)
    return walker.pieces


def to_blocks(pieces: Sequence[Piece], title: str) -> tuple[Block, ...]:
    """The pieces as blocks. A top heading that only repeats the title is left out."""
    top = next((piece.path[0] for piece in pieces if piece.path), None)
    if top and not (top.text in title or (title in top.text and top.element.tag == "h1")):
        top = None
    return tuple(
        Block(piece.text, piece.kind, tuple(h.text for h in piece.path if h is not top))
        for piece in pieces
    )


class _Walker:
    def __init__(self, body: Element) -> None:
        self.pieces: list[Piece] = []
        self._page_size = len(body.text_content())
        self._path: tuple[Heading, ...] = ()
        self._fixed = 0  # So many headings at the start of the path lie outside the current box.
        self._owner = body
        self._list: Element | None = None
        self._aside = False
        self._in_link = False
        self._run: list[str] = []
        self._linked = 0

    def visit(self, element: Element) -> None:
        tag = element.tag
        if tag == "br":
            if "".join(self._run[-2:]).rstrip(" \n\t").endswith("\r"):
                self._end_line()
            self._run.append("\r")
        elif tag in BLOCK_TAGS:
            with self._block(element):
                self._visit_block(element)
        else:
            outer = self._in_link
            self._in_link = outer or is_link(element)
            self._run.append(gap_before(element))
            self._visit_content(element)
            self._in_link = outer

    def _visit_block(self, element: Element) -> None:
        tag = element.tag
        if tag in HEADING_TAGS and not _holds_text_blocks(element):
            self._add_heading(line_of(element), int(tag[1]), element)
        elif tag == "hr" or _is_bold(element):
            self._end_label()
            if _is_label(element):
                self._add_heading(line_of(element), _LABEL_LEVEL, element)
            else:
                self._visit_content(element)
        elif tag == "pre":
            code = textwrap.dedent(printable("".join(texts_of(element, "\n")))).strip("\n").rstrip()
            self._add("code", element, code.split("\n"), 0)
        elif tag == "table" and is_data_table(element):
            self._add_table(element)
        elif tag == "dl":
            self._visit_definitions(element)
        else:
            if tag in ("ul", "ol", "menu", "dir") and self._list is None:
                # Items of several paragraphs are sections, and read better as paragraphs.
                self._list = None if element.xpath("li[count(p|div/p) > 2]") else element
            self._visit_content(element)

    def _visit_content(self, element: Element) -> None:
        self._add_text(element.text)
        for child in element:
            self.visit(child)
            self._add_text(child.tail)

    def _visit_definitions(self, element: Element) -> None:
        terms: list[Element] = []
        described = False
        self._add_text(element.text)
        for child in _entries(element):
            if child.tag == "dt" and not _holds_text_blocks(child):
                terms = [child] if described else [*terms, child]
                described = False
            elif child.tag == "dd" and terms:
                self._visit_description(terms, child, first=not described)
                described = True
            else:
                self.visit(child)
            self._add_text(child.tail)
        for term in [] if described else terms:
            self.visit(term)

    def _visit_description(self, terms: list[Element], element: Element, first: bool) -> None:
        name = ", ".join(filter(None, map(line_of, terms)))
        with self._block(element, box=True):
            self._list = None
            self._add_heading(name, 0, terms[0])
            self._fixed = len(self._path)
            count = len(self.pieces)
            if first and len(name) > _LONGEST_HEADING:
                self._visit_all(terms)
            self._visit_content(element)
            self._end_line()
            if first and len(self.pieces) == count:
                self._path = self._path[: -1 if name else None]
                self._visit_all(terms)

    def _visit_all(self, elements: list[Element]) -> None:
        for element in elements:
            self.visit(element)

    @contextmanager
    def _block(self, element: Element, box: bool = False) -> Iterator[None]:
        self._end_line()
        outer = self._owner, self._list, self._aside, self._fixed
        path = self._path
        names = names_of(element)
        aside = element.tag in ("aside", "form") or any(map(_ASIDE_NAME.search, names))
        aside = aside and not any(name.startswith("footnote") for name in names)
        if aside and len(element.text_content()) < self._page_size / 2:
            self._aside = box = True
        box = box or element.tag in _BOX_TAGS or not _BOX_NAMES.isdisjoint(names)
        self._owner = element
        if box:
            self._fixed = len(path)
        yield
        self._end_line()
        self._owner, self._list, self._aside, self._fixed = outer
        if box:
            self._path = path

    def _add_text(self, text: str | None) -> None:
        if text:
            self._run.append(text)
            self._linked += count_letters(text) if self._in_link else 0

    def _end_line(self) -> None:
        if not self._run:
            return
        line, linked = single_spaced("".join(self._run)), self._linked
        self._run, self._linked = [], 0
        last = self.pieces[-1] if self.pieces else None
        if self._list is None:
            self._add("paragraph", self._owner, [line], linked)
        elif line and last and last.element is self._list and last.path == self._path:
            last.lines.append(line)
            last.linked += linked
        else:
            self._add("list", self._list, [line], linked)

    def _add(self, kind: BlockKind, element: Element, lines: list[str], linked: int) -> None:
        if any(lines):
            self.pieces.append(Piece(kind, element, self._path, self._aside, lines, linked))

    def _add_heading(self, text: str, level: int, element: Element) -> None:
        if text := text.strip("¶ ").removeprefix("# ").removesuffix(" #"):
            inner = (h for h in self._path[self._fixed :] if h.level < level)
            heading = Heading(shorten(text, _LONGEST_HEADING), level, element)
            self._path = (*self._path[: self._fixed], *inner, heading)

    def _end_label(self) -> None:
        if len(self._path) > self._fixed and self._path[-1].level == _LABEL_LEVEL:
            self._path = self._path[:-1]

    def _add_table(self, table: Element) -> None:
        self._visit_all(table.findall("caption"))
        rows = table_rows(table)
        linked = sum(count_letters(a.text_content()) for a in table.iter("a") if is_link(a))
        self._add("table" if any("\t" in row for row in rows) else "list", table, rows, linked)


def _entries(definitions: Element) -> Iterator[Element]:
    for child in definitions:
        if child.tag == "div" and child.find("dt") is not None:
            yield from child
        else:
            yield child


def _is_bold(element: Element) -> bool:
    """Whether this is a paragraph that stands out as a whole, such as the title of a box."""
    if element.tag != "p":
        return False
    if element.get("class") in ("admonition-title", "rubric"):
        return True
    if (element.text or "").strip() or not element.xpath("b|strong"):
        return False
    return not element.xpath(
        "text()[normalize-space()]|*[not(self::b|self::strong|self::i)]/text()"
    )


def _is_label(bold: Element) -> bool:
    """Whether a bold paragraph serves as the heading of what follows it."""
    text, following = line_of(bold), bold.getnext()
    if not text or len(text) > _LONGEST_HEADING or text.endswith((".", "!", ":", "。")):
        return False
    if following is None or bold.find(".//a[@href]") is not None:
        return False
    return following.tag not in (*HEADING_TAGS, "hr") and not _is_bold(following)


def _holds_text_blocks(element: Element) -> bool:
    """Whether a heading or term was left open, so that it swallowed what follows."""
    return len(element.text_content()) > 300 and bool(element.xpath(".//p|.//pre|.//ul|.//table"))
