"""Edit an Office file's XML to hold only what a reader sees. No converter does that in full."""

import re
from collections.abc import Callable
from functools import cache

from lxml import etree

from tools.reading.html_tree import Element
from tools.reading.office_html import HIDDEN, SLIDE, SPACE, TITLE, as_shown

Look = dict[str, str]
_OFF = ("0", "false", "off", "none", "noStrike")
_TEXTS = re.compile(r"(word/(document|\w+notes)\d*|ppt/(slides|notesSlides)/[^/]+|content)\.xml")
_DRAWING = "http://schemas.openxmlformats.org/drawingml/2006/main"
_ODF_UNSEEN = ("annotation", "table-of-content", "hidden-text", "page-number", "unseen")


def tree(xml: bytes | str) -> Element:
    """XML, read without its entities. A part that is absent is an empty tree."""
    root = etree.fromstring(xml or "<none/>", etree.XMLParser(resolve_entities=False))
    etree.strip_tags(root, etree.Entity, etree.Comment, etree.PI)
    return root


def edited(parts: dict[str, bytes]) -> dict[str, bytes]:
    """The parts of an archive, with all tracked changes accepted."""
    styles = tree(parts.get("word/styles.xml") or parts.get("styles.xml", b""))
    for name in filter(_TEXTS.fullmatch, parts):
        edit = {"word": _word, "ppt": _slide}.get(name.partition("/")[0], _open_document)
        edit(root := tree(parts[name]), styles)
        for text in root.iterfind(".//{*}oMath//{*}t"):  # LaTeX would close up "2 1/2".
            text.text = (text.text or "").replace(" ", SPACE)
        parts[name] = etree.tostring(root, encoding="utf-8")
    return parts


def word_looks(styles: Element) -> Callable[[Element], Look]:
    """Gives the settings that hold for a run or a paragraph. "name" is the paragraph's style."""
    style = _styles(styles)

    def look(part: Element) -> Look:
        paragraph = next(part.iterancestors("{*}p"), part)
        layout, own = _settings(paragraph, "{*}pPr/*"), _settings(part)
        outer = style(layout.get("pStyle"))
        if part is paragraph:
            return outer | layout | _settings(part, "{*}pPr/{*}numPr/*")
        return outer | style(own.get("rStyle")) | own | {"name": outer.get("name", "")}

    return look


def _word(root: Element, styles: Element) -> None:
    look_of, word = word_looks(styles), etree.QName(root).namespace
    for run in root.findall(".//{*}r[{*}ruby]"):  # anydoc would drop a word with its reading aid.
        run.tag = "ins"
    etree.strip_elements(root, "{*}del", "{*}moveFrom", "{*}rt")
    etree.strip_tags(root, "{*}ins", "{*}ruby", "{*}rubyBase")
    for run in list(root.iter("{*}r")):
        look = look_of(run)
        name = look.get("name", "").lower()
        if is_out(look) or re.match("toc |table of figures", name):
            run.getparent().remove(run)
        moved = int(float(look.get("position", "0").rstrip("ptcmin")) / 5)  # Less is a nudge.
        height = {"superscript": 1, "subscript": -1}.get(look.get("vertAlign", ""), moved)
        for text in run.iterchildren(*(f"{{{word}}}{n}" for n in ("t", "sym", "noBreakHyphen"))):
            if (symbol := _own(text)).get("char") or text.tag.endswith("Hyphen"):
                text.tag, text.text = f"{{{word}}}t", chr(int(symbol.get("char", "2d"), 16))
            font = symbol.get("font") or look.get("ascii", "")
            text.text = TITLE * (name == "title") + as_shown(text.text or "", font, height)


def _slide(root: Element, _: Element) -> None:
    for text in root.iterfind(".//{*}p/{*}r/{*}t"):
        look = _settings(text.getparent(), "{*}rPr") | _settings(text.getparent())
        # The font for symbols holds only for the characters that are set aside for them.
        fonts = ((c, look.get("sym" if c >= "\uf000" else "latin", "")) for c in text.text or "")
        shown = "" if is_out(look) else "".join(as_shown(*pair) for pair in fonts)
        text.text = as_shown(shown, "", float(look.get("baseline", "0").rstrip("%")))
    for shape in root.xpath("//*[*/*[@hidden='1' or @hidden='true']]"):
        shape.clear()
    if root.tag.endswith("}sld"):
        mark = SLIDE + HIDDEN * (root.get("show") in _OFF)
        text = f'<txBody><p xmlns="{_DRAWING}"><r><t>{mark}</t></r></p></txBody>'
        root.find(".//{*}spTree").insert(0, tree(f'<sp xmlns="{root.tag[1:-4]}">{text}</sp>'))


def _open_document(root: Element, styles: Element) -> None:
    style = _styles(styles, root)

    def edit(element: Element, outer: Look) -> None:
        own, tag = _own(element), etree.QName(element)
        look = ({} if tag.localname in ("note", "frame") else outer) | style(own.get("style-name"))
        hidden = any("true" in e.values() for e in element.iterchildren("{*}hidden-paragraph"))
        if hidden or own.get("display") == "none" or (tag.localname == "note" and is_out(outer)):
            element.tag = "unseen"
        font = look.get("font-name") or look.get("font-family", "")
        position = look.get("text-position", "0").replace("super", "1").replace("sub", "-1")
        height, seen = float(position.split()[0].rstrip("%")), not is_out(look)
        title = tag.localname == "p" and "Title" in map(look.get, ("name", "parent-style-name"))
        element.text = TITLE * title + as_shown((element.text or "") * seen, font, height)
        for child in element:
            edit(child, look)
            child.tail = as_shown((child.tail or "") * seen, font, height)
        if tag.localname == "page":  # The mark gets a page of its own, since titles come first.
            mark = SLIDE + HIDDEN * (look.get("visibility") == "hidden")
            box = f'<frame><text-box><p xmlns="{root.nsmap["text"]}">{mark}</p></text-box></frame>'
            element.addprevious(tree(f'<page xmlns="{tag.namespace}">{box}</page>'))

    edit(root.find("{*}body"), {})
    etree.strip_elements(root, *(f"{{*}}{name}" for name in _ODF_UNSEEN), with_tail=False)
    for boxed in reversed(root.findall(".//{*}p//{*}custom-shape/{*}p")):
        next(boxed.iterancestors("{*}p")).addnext(boxed)


def _styles(*parts: Element) -> Callable[[str | None], Look]:
    """Gives a style's settings over its ancestors'. Each is taken once, since they may loop."""
    found = (each for part in parts for each in part.iter("{*}style"))
    styles = {_own(each).get("styleId") or _own(each).get("name"): each for each in found}

    @cache
    def style(name: str | None) -> Look:
        if not name or (each := styles.pop(name, None)) is None:
            return {}
        look = _own(each) | _settings(each, "*") | _settings(each, "{*}pPr/*") | _settings(each)
        return style(look.get("basedOn") or look.get("parent-style-name")) | look

    return style


def _own(element: Element) -> Look:
    return {name.rpartition("}")[2]: value for name, value in element.items()}


def _settings(element: Element, path: str = "{*}rPr/*") -> Look:
    """The values of the elements at `path` by their tags, and their attributes by name."""
    look: Look = {}
    for each in element.iterfind(path):
        own = _own(each)
        look |= own | {etree.QName(each).localname: own.get("val", own.get("typeface", ""))}
    return look


def is_out(look: Look) -> bool:
    """Whether text with these settings is hidden or struck out."""
    marks = ("vanish", "strike", "dstrike", "text-line-through-style", "text-line-through-type")
    return look.get("display") == "none" or any(look.get(name, "0") not in _OFF for name in marks)
