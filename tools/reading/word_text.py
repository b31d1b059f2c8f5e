"""The text and styles of a Word file's paragraphs and tables.

python-docx's own `text` leaves out tracked insertions and content controls, so this walks the XML.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from docx.oxml.ns import qn

from tools.reading.html_tree import Element
from utils.text import gap_before_raised, single_spaced

_WRAPPERS = frozenset(
    map(qn, ("w:sdt", "w:sdtContent", "w:customXml", "w:ins", "w:moveTo", "w:smartTag"))
)
_RUN_WRAPPERS = ("w:hyperlink", "w:fldSimple", "w:dir", "w:bdo", "m:oMathPara")
_MARKS = {qn(f"w:{name}"): " " for name in ("tab", "ptab", "br", "cr")} | {
    qn("w:noBreakHyphen"): "-"
}
_OFF = ("0", "false", "off")


class Style(NamedTuple):
    """`name` is in lower case, and `level` is a heading's, from 0."""

    name: str
    level: int | None
    listed: bool


class Styles:
    """A file's styles. Their ids are in the language of the user's Word, but not their names."""

    def __init__(self, root: Element) -> None:
        self._by_id = {style.get(qn("w:styleId")): style for style in root.iter(qn("w:style"))}

    def of(self, paragraph: Element) -> Style:
        """What a paragraph is, by its own settings and those that it inherits."""
        chain = [paragraph]
        parent = _value(paragraph, "w:pPr/w:pStyle")
        while (style := self._by_id.get(parent)) is not None and style not in chain:
            chain.append(style)
            parent = _value(style, "w:basedOn")
        names = [(_value(style, "w:name") or "").lower() for style in chain[1:]]
        levels = [_value(element, "w:pPr/w:outlineLvl") for element in chain]
        levels += [str(int(name[-1]) - 1) for name in names if re.fullmatch("heading [1-9]", name)]
        level = next(filter(None, levels), "9")  # Level 9 is body text.
        numbering = next(filter(None, (_value(e, "w:pPr/w:numPr/w:numId") for e in chain)), "0")
        return Style(
            names[0] if names else "",
            int(level) if re.fullmatch("[0-8]", level) else None,
            listed=numbering != "0",
        )


def children(element: Element, *names: str) -> Iterator[Element]:
    """The children with these names, also inside insertions and content controls."""
    tags = [qn(name) for name in names]
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag in _WRAPPERS:
            yield from children(child, *names)


def text_of(paragraph: Element) -> str:
    """A paragraph's visible text. A raised number after a digit is set off: 10⁶ is not 106."""
    text = ""
    shown = (run for run in _runs(paragraph) if not _is_on(run, "w:vanish"))
    # Word may split one raised number over several runs.
    for raised, runs in groupby(shown, lambda r: _value(r, "w:rPr/w:vertAlign") == "superscript"):
        piece = "".join(map(_run_text, runs))
        apart = raised and re.search(r"\d[.,]?$", text[-2:]) and re.match(r"[-−+]?\d", piece)
        text += gap_before_raised(piece) + piece if apart else piece
    return text


def _run_text(run: Element) -> str:
    if run.tag == qn("m:oMath"):
        return " ".join(part.text or "" for part in run.iter(qn("m:t")))
    return "".join(
        child.text or "" if child.tag == qn("w:t") else _MARKS.get(child.tag, "") for child in run
    )


def is_bold(paragraph: Element) -> bool:
    """Whether all of a paragraph was made bold by hand, as people do for a heading."""
    worded = (run for run in _runs(paragraph) if (run.findtext(qn("w:t")) or "").strip())
    return {_is_on(run, "w:b") for run in worded} == {True}


def table_rows(table: Element) -> list[str]:
    """The rows, with tabs between cells. Merged cells leave gaps, so that columns line up."""
    rows = []
    for row in children(table, "w:tr"):
        cells: list[str] = []
        for cell in children(row, "w:tc"):
            parts = (
                text_of(part) if part.tag == qn("w:p") else " ".join(table_rows(part))
                for part in children(cell, "w:p", "w:tbl")
            )
            span = _value(cell, "w:tcPr/w:gridSpan") or ""
            gaps = int(span) - 1 if re.fullmatch("[0-9]{1,2}", span) else 0
            cells += [single_spaced(" ".join(parts)), *[""] * gaps]
        if any(cells):
            rows.append("\t".join(cells).rstrip("\t"))
    return rows


def _runs(element: Element) -> Iterator[Element]:
    for child in children(element, "w:r", "m:oMath", *_RUN_WRAPPERS):
        if child.tag in (qn("w:r"), qn("m:oMath")):
            yield child
        else:
            yield from _runs(child)


def _is_on(run: Element, setting: str) -> bool:
    found = run.find(f"{qn('w:rPr')}/{qn(setting)}")
    return found is not None and found.get(qn("w:val")) not in _OFF


def _value(element: Element, path: str) -> str | None:
    found = element.find("/".join(map(qn, path.split("/"))))
    return None if found is None else str(found.get(qn("w:val"), ""))
