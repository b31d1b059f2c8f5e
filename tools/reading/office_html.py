"""anydoc's tree as HTML. What it does not know of, such as raised text, passes it as marks."""

import re
from collections.abc import Iterable
from html import escape

from anydoc import Block, Cell, Document, Inline
from latex2mathml.converter import convert
from mammoth.docx.dingbats import dingbats

# Unicode keeps these characters for a program's own use.
SLIDE, HIDDEN, TITLE, SPACE, _LESS, _UP, _UP_END, _DOWN, _DOWN_END = map(chr, range(0xFDD0, 0xFDD9))
TAGS = str.maketrans({_UP: "<sup>", _UP_END: "</sup>", _DOWN: "<sub>", _DOWN_END: "</sub>"})
_SYMBOLS = dingbats | {("Symbol", ord("m")): ord("µ")}  # The micro sign, as keyboards type it.


def as_shown(text: str, font: str, height: float = 0) -> str:
    """Text as a font such as Symbol shows it, and marked if it is above or below the line."""
    if known := re.match(r"\W*(Symbol(?![a-z])|Webdings|Wingdings(?: [23])?)", font):
        codes = ((c, ord(c) - 0xF000 * (c >= "\uf000")) for c in text)
        text = "".join(chr(_SYMBOLS.get((known[1], code), ord(c))) for c, code in codes)
    start, end = (_UP, _UP_END) if height > 0 else (_DOWN, _DOWN_END)
    return start + text + end if height and text else text


def to_html(document: Document) -> str:
    """A line for each block, and then of the notes that the text still refers to."""
    cited: set[str | None] = set()

    def text_of(part: Inline | Block) -> str:
        text = (_formula if part.kind == "math" else escape)(part.text) if part.text else ""
        return text + "".join(map(inline, part.content or ())).replace("</b><b>", "")

    def inline(part: Inline) -> str:
        cited.add(part.note_id)
        sign = {"line_break": " ", "checkbox": "☒" if part.checked else "☐"}.get(part.kind, "")
        return f"<b>{text_of(part)}</b>" if part.style and part.style.bold else text_of(part) + sign

    def blocks(parts: Iterable[Block]) -> str:
        return "".join(map(block, parts))

    def cell(part: Cell, tag: str) -> str:
        text = re.sub(r"</?(?:h\d|table|t[rdh])\b[^>]*>", " ", blocks(part.blocks))
        return f"<{tag} rowspan={part.row_span} colspan={part.col_span}>{text}"

    def block(part: Block) -> str:
        if part.list:
            return f"<ul>{''.join(f'<li>{blocks(i.blocks)}</li>' for i in part.list.items)}</ul>"
        rows = [[s.cell for s in row if s.cell] for row in part.table.grid] if part.table else []
        if len(rows) > 1:  # One row is a box or a page's layout.
            lines = ("".join(cell(c, "th" if r is rows[0] else "td") for c in r) for r in rows)
            return f"<table><tr>{'<tr>'.join(lines)}</table>"
        text = re.sub(f"{_UP_END}{_UP}|{_DOWN_END}{_DOWN}", "", text_of(part))  # Runs of a number.
        tag = f"h{min(part.level, 6)}" if part.level and len(text) <= 160 else "p"
        own = f"<{tag}>{text.translate(TAGS)}</{tag}>" if text.strip() else ""
        return own + blocks(part.blocks or [b for row in rows for c in row for b in c.blocks])

    body = "".join(html.replace("\n", " ") + "\n" for html in map(block, document.blocks) if html)
    notes = blocks(part for note in document.notes if note.id in cited for part in note.blocks)
    return f"{body}<h1>Notes</h1>{notes}" if notes else body


def _formula(latex: str) -> str:
    try:  # The converter leaves "<" unescaped.
        return convert(latex.replace("<", _LESS)).replace(_LESS, "&lt;").replace(SPACE, "&nbsp;")
    except Exception:  # Its errors have no common class. The formula stays as LaTeX.
        return escape(latex.replace(SPACE, " "))
