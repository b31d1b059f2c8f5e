"""Parse HTML, and remove what nobody sees and what is never content."""

import re
from typing import Any, TypeAlias

from lxml import etree, html

from utils.errors import LastingReadError, ReadError
from utils.text import printable

Element: TypeAlias = Any  # lxml ships no types.

HEADING_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_HEAD_TAGS = ("title", "meta", "link", "base", "style", "script", "noscript", "template")
_MAX_DEPTH = 250
_UNSEEN_TAGS = frozenset(
    "script style template noscript svg canvas iframe object video audio map select "  # noqa: SIM905
    "textarea input annotation annotation-xml rt rp title".split()
)
_UNSEEN_STYLE = re.compile(
    r"(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)"
    r"|(?:opacity|font-size)\s*:\s*0(?:\.0+)?(?:px|pt|r?em|%)?\s*(?:!important\s*)?(?:;|$)"
    r"|(?:left|top|text-indent)\s*:\s*-\d{4}|color\s*:\s*transparent)",
    re.IGNORECASE,
)
_UNSEEN_CLASSES = frozenset(
    "hidden d-none invisible sr-only visually-hidden visuallyhidden screen-reader-text "  # noqa: SIM905
    "katex-html headerlink permalink mw-editsection linenos lineno".split()
)
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table)")
_FURNITURE_TAGS = frozenset({"nav", "footer", "dialog", "button"})
_FURNITURE_ROLES = frozenset(
    "navigation banner contentinfo search dialog alertdialog menu menubar doc-toc".split()  # noqa: SIM905
)
_FURNITURE_NAME = re.compile(
    r"(?:.*[-_])?(?:toc|breadcrumbs?|navbar|navbox|navheader|navfooter|footer|pagination)"
    r"|(?:user-|reader-|post-|article-)?comments(?:[-_](?:area|section|list|container|wrapper))?"
    r"|comment(?:[-_]?(?:list|body|form|thread|section))?|disqus_thread|table-of-contents"
    r"|.*(?:cookie|consent|gdpr)[-_]?(?:banner|notice|bar|popup|modal|consent|wall|dialog).*"
    r"|toctree-wrapper|onetrust-.*|reflist|references|catlinks|hatnote|ambox|printfooter"
)
_INLINE_OR_CODE = frozenset({"span", "a", "code", "em", "i", "b", "font", "pre", "dt", "dd"})


def load(text: str) -> tuple[Element, bool]:
    """The page's tree, and whether the parser had to stop early."""
    parser = html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    # Browsers go on reading after an early end tag, where lxml would stop.
    source = re.sub(r"(?i)</(?:body|html)\s*>", "", printable(text.replace("\f", " ")))
    try:
        root = html.document_fromstring(source.encode(), parser=parser)
    except etree.ParserError as error:
        raise ReadError("The page is empty.") from error
    _open_body(root)
    stopped = any("depth" in entry.message for entry in parser.error_log)
    if stopped and len(root.text_content().strip()) < 200:
        raise LastingReadError("The page's tags are nested too deeply to read.")
    depth = 0
    has_references = "&#" in source
    too_deep = []
    for event, element in etree.iterwalk(root, events=("start", "end")):
        depth += 1 if event == "start" else -1
        if event == "start" and depth == _MAX_DEPTH:
            too_deep.append(element)
        # Character references can spell the control characters that the source was cleared of.
        if event == "end" and has_references:
            _clear_controls(element)
    for element in too_deep:
        _flatten(element)
    return root, stopped


def _open_body(root: Element) -> None:
    """The body tag may be left out. Then lxml keeps tags that it does not know in the head."""
    strays = [child for child in root.iterfind("head/*") if child.tag not in _HEAD_TAGS]
    if strays:
        body = root.find("body")
        body = etree.SubElement(root, "body") if body is None else body
        body[:0] = strays


def remove_unseen(root: Element) -> None:
    """Remove what a visitor cannot see, and the marks that link to a heading."""
    _remove([element for element in root.iterfind("body//*") if _is_unseen(element)])


def remove_furniture(root: Element) -> None:
    """Remove navigation, footers, tables of contents, banners and readers' comments."""
    _remove([element for element in root.iterfind("body//*") if _is_furniture(element)])


def names_of(element: Element) -> list[str]:
    """An element's classes and id. An id that is just made from its heading does not count."""
    names: list[str] = element.get("class", "").lower().split()
    if own := element.get("id", "").lower():
        titled = element.tag in HEADING_TAGS or element.tag == "section"
        if not titled and not any(name.startswith(("sect", "refsect")) for name in names):
            names.append(own)
    return names


def _is_unseen(element: Element) -> bool:
    if element.tag in _UNSEEN_TAGS:
        return True
    if not element.attrib:
        return False
    if element.tag == "a" and element.text_content().strip() in ("¶", "#", "§", "🔗"):
        return True
    classes = element.get("class", "")
    hidden = (
        element.get("hidden") not in (None, "until-found")
        or _UNSEEN_STYLE.search(element.get("style", ""))
        or not (_UNSEEN_CLASSES.isdisjoint(classes.split()) or _SHOWN_WHEN_WIDE.search(classes))
    )
    # Hidden MathML is the text of a formula that is shown as a picture.
    formula = len(element) == 1 and element[0].tag == "math" and not (element.text or "").strip()
    return bool(hidden) and not formula


def _is_furniture(element: Element) -> bool:
    if element.tag == "button" and element.getparent().tag in (*HEADING_TAGS, "dt", "p"):
        return False
    if element.tag in _FURNITURE_TAGS or element.get("role") in _FURNITURE_ROLES:
        return not element.xpath(".//main")
    if element.tag == "p" and element.find("a[@hreflang][@rel='alternate']") is not None:
        return len(element.text_content()) < 200  # A choice of languages.
    if element.tag in _INLINE_OR_CODE or not element.attrib:
        return False
    names = names_of(element)
    if element.tag == "section" and element.get("id") == "comments":
        # A manual's section on comments in code has no entries of its own, and no form.
        names += ["comments"] if element.xpath(".//article|.//form|.//time") else []
    if not any(_FURNITURE_NAME.fullmatch(name) for name in names):
        return False
    # A wrapper of the whole page may be named after a part of it, as in "has-toc".
    return not element.xpath("self::main|.//main|.//*[@role='main']|.//h1|ancestor::pre")


def _remove(elements: list[Element]) -> None:
    for element in elements:
        # Emptied, not dropped: joining the texts around many dropped siblings is quadratic.
        inline = element.tag not in ("div", "p", "section", "nav", "footer", "ul", "ol", "table")
        element.clear(keep_tail=True)
        element.tag = "span" if inline else "div"


def _flatten(element: Element) -> None:
    _remove([inner for inner in element.iterdescendants() if _is_unseen(inner)])
    text = " ".join(element.itertext())
    del element[:]
    element.text = printable(text)


def _clear_controls(element: Element) -> None:
    for part in ("text", "tail"):
        if (text := getattr(element, part)) and (clean := printable(text)) != text:
            setattr(element, part, re.sub("[\ufffe\uffff]", "", clean))
