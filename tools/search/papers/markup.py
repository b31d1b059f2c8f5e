"""The plain text of XML, and of the bits of HTML that services put into JSON.

It is the source's own text, so it may hold `utils.text.RAISED`. Titles go through `one_line`.
"""

import html
import re
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from utils.http import Reply, ServiceFault
from utils.text import gap_before_raised, single_spaced

Element: TypeAlias = Any  # lxml has no type hints.

# Tags are known by name, because abstracts also hold a bare "p<0.05" or "vector<int>".
_ATTRIBUTES = r"""(?:\s+[\w:-]+=(?:"[^"]*"|'[^']*'))*\s*/?"""
_TAG = re.compile(
    r"</?(?:(?:jats|mml|ns\d):[\w-]+|[abipu]|br|em|strong|su[bp]|scp?|span|div|h[1-6]|[ou]l|li|inf"
    rf"|italic|bold|underline|title|sec|ext-link|math|m[inos]|mrow|msu[bp]){_ATTRIBUTES}>",
    re.IGNORECASE,
)
_HEADING = re.compile(rf"<(h[1-6]|(?:jats:)?title){_ATTRIBUTES}>([^<]*)</\1>", re.IGNORECASE)
_BREAK = re.compile(rf"</?(?:jats:)?(?:p|br|li|div|sec){_ATTRIBUTES}>", re.IGNORECASE)
_SET_OFF = re.compile(rf"(?is)<((?:jats:)?(?:sup|xref)){_ATTRIBUTES}>(.{{0,500}}?)</\1>")
_LINK = re.compile(r"(?i)<(?:a|(?:jats:)?xref)\b")
# MathML's power of a number: the base, then the exponent.
_POWER = re.compile(
    rf"(?s)<(mml:|)msup{_ATTRIBUTES}>(?:<\1mrow>)?<\1mn>([^<]*)</\1mn>(.{{0,500}}?)</\1msup>"
)
_FIGURE = re.compile(r"[-−+]?\d")
_APART = frozenset({"p", "break", "title", "label", "list-item", "term", "def", "disp-formula"})
_UNSEEN = frozenset({"annotation", "annotation-xml", "object-id", "alt-text", "long-desc"})


def xml_root(reply: Reply, *names: str) -> Element:
    """A reply's root, which must have one of these names. No DTD is loaded, no entity expanded."""
    from lxml import etree

    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(reply.body.lstrip(), parser)
    except etree.XMLSyntaxError:
        root = None
    if root is not None and (error := text_of(root.find("ERROR"))):
        raise ServiceFault("upstream", f"reported an error ({error})")
    if root is None or name_of(root) not in names:
        raise ServiceFault("bad_reply", "did not answer with the XML it was asked for")
    return root


def name_of(element: Element) -> str:
    """An element's tag without its namespace. Empty for an entity."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def text_of(element: Element | None) -> str:
    """All the text in an element, as one line."""
    return "" if element is None else run_of_text(element.text, element)


def run_of_text(start: str | None, elements: Iterable[Element]) -> str:
    """Some text and the inline elements that follow it, with their tails, as one line."""
    return single_spaced("".join(_pieces(start, elements)))


def plain(markup: str) -> str:
    """One line without tags and entities."""
    text = re.sub(r"&#?\w{1,10};", lambda entity: html.unescape(entity[0]), markup)
    first, *rest = _SET_OFF.split(_POWER.sub(r"\2<sup>\3</sup>", _BREAK.sub(" ", text)))
    line = _TAG.sub("", first)
    for name, marked, tail in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        inner = _TAG.sub("", marked)
        is_reference = bool(_LINK.search(f"<{name}>{marked}"))
        line += _gap(line, inner, is_reference) + inner + _TAG.sub("", tail)
    return single_spaced(line)


def labelled_parts(markup: str) -> list[tuple[str, str]]:
    """An abstract's parts, each with the heading that stands before it."""
    pieces = _HEADING.split(markup)
    labels = ["", *map(plain, pieces[2::3])]
    return [
        ("" if label.lower() == "abstract" else label, plain(text))
        for label, text in zip(labels, pieces[::3], strict=True)
    ]


def _pieces(start: str | None, elements: Iterable[Element]) -> Iterator[str]:
    before = start or ""
    yield before
    for element in elements:
        name = name_of(element)
        if not name:
            yield html.unescape(element.text)
        elif name not in _UNSEEN and not _is_tex_document(element):
            inner = "".join(_pieces(element.text, element))
            if name in ("sup", "xref") or _is_exponent(element):
                yield _gap(before, inner, name == "xref" or element.find(".//{*}xref") is not None)
            yield f" {inner} " if name in _APART else inner
            before = inner
        yield element.tail or ""
        before = element.tail or before


def _gap(before: str, figure: str, is_reference: bool) -> str:
    """What keeps "10" and a raised or cited "6" from reading as "106". Only a power is RAISED."""
    if not (re.search(r"\d[.,]?$", before[-2:]) and _FIGURE.match(figure)):
        return ""
    # After a full stop or a comma, a raised number is a reference even without a link.
    return " " if is_reference or before[-1] in ".," else gap_before_raised(figure)


def _is_exponent(element: Element) -> bool:
    return name_of(element.getparent()) == "msup" and element.getprevious() is not None


def _is_tex_document(element: Element) -> bool:
    """Publishers repeat a formula as a whole LaTeX file, preamble and all."""
    return name_of(element) == "tex-math" and "\\documentclass" in (element.text or "")
