"""Walk a page's tree and set its text down as a browser lays it out."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from tools.reading.html_tree import HEADING_TAGS, Element, names_of
from tools.records.source import Block, BlockKind
from utils.text import printable, shorten

_BLOCK_TAGS = frozenset(
    "address article aside blockquote body caption center dd details dir div dl dt fieldset "  # noqa: SIM905
    "figcaption figure form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu ol p pre "
    "section summary table tbody td tfoot th thead tr ul".split()
)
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

    @property
    def is_links(self) -> bool:
        """Whether it is a menu or an index: mostly links, and no sentence around them."""
        if not self.linked or self.kind == "code":
            return False
        letters = _letters(self.text)
        plain = letters - self.linked
        if self.kind == "table":
            return plain < 0.15 * letters
        if self.text.endswith((".", "。", ":")) and plain >= 6 * len(self.lines):
            return plain < 0.1 * letters
        return plain < 0.45 * letters and plain < 25 * len(self.lines)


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
        elif tag in _BLOCK_TAGS:
            with self._block(element):
                self._visit_block(element)
        else:
            outer = self._in_link
            self._in_link = outer or _is_link(element)
            self._run.append(_gap_before(element))
            self._visit_content(element)
            self._in_link = outer

    def _visit_block(self, element: Element) -> None:
        tag = element.tag
        titles = tag == "p" and element.get("class") == "admonition-title"
        if titles or (tag in HEADING_TAGS and not _holds_text_blocks(element)):
            self._add_heading(_line(element), 6 if titles else int(tag[1]), element)
        elif tag == "pre":
            code = textwrap.dedent(printable("".join(_texts(element, "\n")))).strip("\n").rstrip()
            self._add("code", element, code.split("\n"), 0)
        elif tag == "table" and _is_data_table(element):
            self._add_table(element)
        elif tag == "dl":
            self._visit_definitions(element)
        else:
            if tag in ("ul", "ol", "menu", "dir") and self._list is None:
                self._list = element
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
        name = ", ".join(filter(None, map(_line, terms)))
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
            self._linked += _letters(text) if self._in_link else 0

    def _end_line(self) -> None:
        if not self._run:
            return
        line, linked = " ".join("".join(self._run).split()), self._linked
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

    def _add_table(self, table: Element) -> None:
        self._visit_all(table.findall("caption"))
        rows: list[str] = []
        covered: dict[int, int] = {}  # Column -> the last row that a cell from above reaches.
        for number, row in enumerate(table.iter("tr")):
            cells: list[str] = []
            for cell in row.iterchildren("td", "th"):
                while covered.get(len(cells), -1) >= number:
                    cells.append("")
                for text in [_line(cell), *[""] * (_span(cell, "colspan") - 1)]:
                    covered[len(cells)] = number + _span(cell, "rowspan") - 1
                    cells.append(text)
            if any(cells):
                rows.append("\t".join(cells).rstrip("\t"))
        linked = sum(_letters(a.text_content()) for a in table.iter("a") if _is_link(a))
        self._add("table" if any("\t" in row for row in rows) else "list", table, rows, linked)


def _entries(definitions: Element) -> Iterator[Element]:
    for child in definitions:
        if child.tag == "div" and child.find("dt") is not None:
            yield from child
        else:
            yield child


def _texts(element: Element, gap: str) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        block = child.tag in _BLOCK_TAGS
        yield " " if block and gap == " " else _gap_before(child)
        yield from _texts(child, gap)
        yield gap if block or child.tag == "br" else ""
        yield child.tail or ""


def _line(element: Element) -> str:
    return " ".join("".join(_texts(element, " ")).split())


def _gap_before(element: Element) -> str:
    """A space where a raised number would otherwise run into the one before it: 10⁶ is not 106."""
    if element.tag != "sup" or not re.match(r"[-−+]?\d", element.text_content()):
        return ""
    previous = element.getprevious()
    if previous is None:
        before = element.getparent().text
    else:
        before = previous.tail or previous.text_content()
    return " " if before and before[-1].isdigit() else ""


def _holds_text_blocks(element: Element) -> bool:
    """Whether a heading or term was left open, so that it swallowed what follows."""
    return len(element.text_content()) > 300 and bool(element.xpath(".//p|.//pre|.//ul|.//table"))


def _is_data_table(table: Element) -> bool:
    if table.get("role") == "presentation" or table.xpath(".//table|.//h1|.//h2|.//h3"):
        return False
    if len(table.findall(".//tr")) < 2 or table.xpath("*[self::td or self::p]|tr/p|tr/div"):
        return False
    if table.find(".//th") is not None:
        return True
    return not table.xpath(".//pre|.//td[count(.//p) > 3 or string-length(.) > 1500]")


def _is_link(element: Element) -> bool:
    return element.tag == "a" and element.get("href") is not None


def _span(cell: Element, name: str) -> int:
    value = cell.get(name, "")
    return min(max(int(value), 1), 50) if re.fullmatch("[0-9]{1,4}", value) else 1


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))
