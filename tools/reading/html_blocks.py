"""Set a page's tree down as paragraphs, lists, tables and code, each under its headings."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from lxml import etree

from tools.reading.html_shown import show
from tools.reading.html_tables import LAYS_OUT, table_rows
from tools.reading.html_text import line_of, texts_of, tidy
from tools.reading.html_tree import BLOCK_TAGS, HEADING_TAGS, Element, load, names_of
from tools.records.source import Block, BlockKind
from utils.text import printable, shorten

# A heading inside one of these holds only to its end.
_BOX = re.compile(
    r"aside|blockquote|details|figure|li|dl|dd|note|tip|warning|caution|important|example"
    r"|admonition|callout|alert|sidebar"
)
_IS_LABEL = etree.XPath(
    "self::summary|self::dt[following-sibling::dd[1][normalize-space()]]|self::p[@class = 'rubric'"
    " or @class = 'admonition-title' or normalize-space(b|strong) = normalize-space()]"
    "[following-sibling::*[1][not(self::hr or normalize-space(b|strong) = normalize-space())]]"
    "[not(.//@href)]"
)
_LONGEST_HEADING, _LABEL_LEVEL = 160, 7


@dataclass(eq=False)
class Piece:
    """A block and its element. The headings of `path` from `floor` on stand in the same box."""

    kind: BlockKind
    element: Element
    path: list[tuple[int, str, Element]]
    floor: int = 0
    lines: list[str] = field(default_factory=list)
    linked: int = 0  # So many characters are links, or the commas between them.

    @property
    def text(self) -> str:
        """The lines as one text."""
        return "\n".join(self.lines)

    @property
    def is_links(self) -> bool:
        """Whether it is a menu or an index: mostly links, and no sentence around them."""
        size, lines = len(self.text), len(self.lines)
        plain = size - self.linked
        if self.kind == "table" or (self.text.endswith((".", "。", ":")) and plain >= 5 * lines):
            return plain < 0.12 * size
        return plain < 0.4 * size and plain < 30 * lines


def html_blocks(markup: str, title: str = "") -> tuple[Block, ...]:
    """All the text of HTML that is not hidden or struck out, for formats that convert to it."""
    root, _ = load(markup.strip() or "<body>")
    show(root)
    return to_blocks(find_pieces(root), title)


def to_blocks(pieces: Sequence[Piece], title: str) -> tuple[Block, ...]:
    """The pieces as blocks. A top heading that only repeats the title is left out."""
    level, text, top = next((piece.path[0] for piece in pieces if piece.path), (0, "", None))
    top = top if text in title or (title in text and level == 1) else None
    return tuple(
        Block(p.text, p.kind, tuple({name: 0 for _, name, e in p.path if e is not top}))
        for p in pieces
    )


def find_pieces(root: Element) -> list[Piece]:
    """Every paragraph, list, table and piece of code of a page, in order."""
    pieces: list[Piece] = []
    around = [Piece("paragraph", root, [])]  # For each open block, what its text will become.
    run, linked = "", 0
    walk = etree.iterwalk(root.find("body"), events=("start", "end"))
    for event, element in walk:
        is_block = element.tag in BLOCK_TAGS
        if is_block or (
            element.tag == "br" and event == "start" and run.rstrip(" \n")[-1:] == "\r"
        ):
            _add(pieces, around[-1], [tidy(run)], linked)
            run, linked = "", 0
        if event == "end":
            del around[len(around) - is_block :]
            run += "\r" * (element.tag == "br") + (element.tail or "")
            linked += len(line_of(element)) + 2 if element.get("href") and run.strip() else 0
            continue
        around += [_enter(element, around[-1])] if is_block else []
        if is_block and _take_whole(element, around[-1], pieces):
            walk.skip_subtree()
        else:
            run += element.text or ""
    return pieces


def _enter(block: Element, outer: Piece) -> Piece:
    path, floor, label = outer.path, outer.floor, block.get("opened-by")
    if label or any(map(_BOX.fullmatch, (block.tag, *names_of(block)))):
        path = [*path, (0, shorten(label, _LONGEST_HEADING), block)] if label else [*path]
        floor = len(path)
    if outer.kind == "list" and block.tag != "dd":
        return Piece("list", outer.element, path, floor)
    # Items of several paragraphs are sections, and read better as paragraphs.
    is_list = block.tag in ("ul", "ol", "menu") and not block.xpath("li[count(p|div/p) > 2]")
    return Piece("list" if is_list else "paragraph", block, path, floor)


def _take_whole(block: Element, place: Piece, pieces: list[Piece]) -> bool:
    """Take in code, a table of data, or a heading. Whether nothing of the block is left."""
    if block.tag == "pre":
        code = textwrap.dedent(printable("".join(text for _, text in texts_of(block, "\n"))))
        _add(pieces, replace(place, kind="code"), code.strip("\n").rstrip().split("\n"))
        return True
    if block.tag == "table" and not block.xpath(LAYS_OUT):
        _add(pieces, replace(place, kind="paragraph"), list(map(line_of, block.findall("caption"))))
        rows, links = table_rows(block), map(line_of, block.iterfind(".//a[@href]"))
        kind: BlockKind = "table" if "\t" in "".join(rows) else "list"
        _add(pieces, replace(place, kind=kind), rows, sum(map(len, links)))
        return True
    if block.tag not in (*HEADING_TAGS, "hr") and not _IS_LABEL(block):
        return False
    path, text = place.path, line_of(block).strip("¶ ").removeprefix("# ").removesuffix(" #")
    if block.tag == "p" and (len(text) > _LONGEST_HEADING or text.endswith((".", "!", ":", "。"))):
        text = ""
    elif block.tag == "dt" and path[place.floor :] and path[-1][2].getnext() is block:
        text = f"{path[-1][1]}, {text}"
    level = int(block.tag[1]) if text and block.tag in HEADING_TAGS else _LABEL_LEVEL
    path[place.floor :] = [heading for heading in path[place.floor :] if heading[0] < level]
    path += [(level, shorten(text, _LONGEST_HEADING), block)] if text else []
    return 0 < len(text) <= _LONGEST_HEADING


def _add(pieces: list[Piece], place: Piece, lines: list[str], linked: int = 0) -> None:
    if not any(lines):
        return
    goes_on = pieces and place.kind == pieces[-1].kind == "list"
    if not (goes_on and (pieces[-1].element, pieces[-1].path) == (place.element, place.path)):
        pieces.append(replace(place, path=[*place.path], lines=[]))
    pieces[-1].lines += lines
    pieces[-1].linked += linked
