"""Parse HTML, and remove what is never content."""

import re
from collections.abc import Iterable
from typing import Any, TypeAlias

from lxml import etree, html

from utils.errors import LastingReadError, ReadError
from utils.text import printable

Element: TypeAlias = Any  # lxml ships no types.

HEADING_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCK_TAGS = frozenset(
    "address article aside blockquote body caption center dd details dir div dl dt fieldset "  # noqa: SIM905
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol "
    "p pre section summary table tbody td tfoot th thead tr ul".split()
)
_HEAD_TAGS = ("title", "meta", "link", "base", "style", "script", "noscript", "template")
# An early end tag, at which lxml would stop; MathML's prefix; React's "Loading…"; non-characters.
_SKIPPED = re.compile(
    r"</(?i:body|html)\s*>|(</?)m(?:ml)?:|[\ufffe\uffff]"
    r'|(<template id="B:\w+"></template>)(?s:(?!<template).){0,9999}?<!--/\$-->'
)
# References to characters that lxml reads, but refuses to write.
_CONTROL = re.compile(
    r"(?i)&#(?:0*([12]?\d|3[01]|6553[45])(?!\d)|x0*(1?[\da-f]|fff[ef])(?![\da-f]));?"
)
_FURNITURE_ROLE = re.compile(r"navigation|banner|contentinfo|search|\w*dialog|menu(bar)?|doc-toc")
_FURNITURE_NAME = re.compile(
    r"(?:.*[-_])?(?:toc|breadcrumbs?|navbar|navbox|navheader|navfooter|footer|pagination)"
    r"|(?:user-|reader-|post-|article-)?comments(?:[-_](?:area|section|list|container|wrapper))?"
    r"|comment(?:[-_]?(?:list|body|form|thread|section))?|disqus_thread|table-of-contents"
    r"|.*(?:cookie|consent|gdpr)[-_]?(?:banner|notice|bar|popup|modal|consent|wall|dialog).*"
    r"|toctree-wrapper|onetrust-.*|reflist|references|catlinks|hatnote|ambox|printfooter"
)


def load(text: str) -> tuple[Element, bool]:
    """The page's tree, and whether the parser had to stop early."""
    parser = html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    text = _CONTROL.sub(lambda n: chr(int(n[1]) if n[1] else int(n[2], 16)), text)
    text = text.replace("\f", " ")
    source = _SKIPPED.sub(r"\1\2", printable(text))
    try:
        root = html.document_fromstring(source.encode(), parser=parser)
    except etree.ParserError as error:
        raise ReadError("The page is empty.") from error
    # The body tag may be left out. Then lxml keeps tags that it does not know in the head.
    body = etree.SubElement(root, "body") if root.find("body") is None else root.find("body")
    body[:0] = [child for child in root.iterfind("head/*") if child.tag not in _HEAD_TAGS]
    stopped = any("depth" in entry.message for entry in parser.error_log)
    if stopped and len(root.text_content().strip()) < 200:
        raise LastingReadError("The page's tags are nested too deeply to read.")
    return root, stopped


def remove_furniture(root: Element, is_forum: bool) -> None:
    """Remove navigation, footers, tables of contents, banners and, outside forums, comments."""
    empty([element for element in root.iterfind("body//*") if _is_furniture(element, is_forum)])


def empty(elements: Iterable[Element], text: str = "") -> None:
    """Leave only `text` in elements. To drop them would join their tails, which is quadratic."""
    for element in elements:
        element.clear(keep_tail=True)
        element.tag, element.text = element.tag if element.tag in BLOCK_TAGS else "span", text


def names_of(element: Element) -> list[str]:
    """An element's classes and id. An id that is just made from its heading does not count."""
    names: list[str] = element.get("class", "").lower().split()
    titled = element.tag in (*HEADING_TAGS, "section") or any("sect" in n[:7] for n in names)
    return names if titled else names + element.get("id", "").lower().split()


def _is_furniture(element: Element, is_forum: bool) -> bool:
    if element.tag == "button" and element.getparent().tag in (*HEADING_TAGS, "dt", "p", "th"):
        return False
    role = element.get("role", "")
    if element.tag in ("nav", "footer", "dialog", "button") or _FURNITURE_ROLE.fullmatch(role):
        return not element.xpath(".//main")
    if element.tag == "p" and element.find("a[@hreflang][@rel='alternate']") is not None:
        return len(element.text_content()) < 200  # A choice of languages.
    if element.tag in ("span", "a", "code", "em", "i", "b", "font", "pre", "dt", "dd", "td", "th"):
        return False
    names = [name for name in names_of(element) if not (is_forum and "comment" in name)]
    # A manual's section on comments in code has no entries of its own, and no form.
    if element.get("id") == "comments" and element.xpath(".//article|.//form|.//time"):
        names += [] if is_forum else ["comments"]
    # A wrapper of the whole page may be named after a part of it, as in "has-toc".
    wrapper = "self::main|.//main|.//*[@role='main']|.//h1|ancestor::pre"
    return any(map(_FURNITURE_NAME.fullmatch, names)) and not element.xpath(wrapper)
