"""The plain text of XML, and of the bits of HTML that services put into JSON."""

import html
import re
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from utils.http import Reply, ServiceFault
from utils.text import one_line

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
_RAISED_FIGURE = re.compile(r"(?<=\d)(?=<(?:jats:)?sup>[-−+]?\d)")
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
    return one_line("".join(_pieces(start, elements)))


def plain(markup: str) -> str:
    """One line without tags and entities."""
    text = re.sub(r"&#?\w{1,10};", lambda entity: html.unescape(entity[0]), markup)
    return one_line(_TAG.sub("", _RAISED_FIGURE.sub(" ", _BREAK.sub(" ", text))))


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
            # A raised figure or a reference number would make "10" and "6" read as "106".
            runs_on = name in ("sup", "xref") and before[-1:].isdigit() and _FIGURE.match(inner)
            yield f" {inner} " if name in _APART else f" {inner}" if runs_on else inner
            before = inner
        yield element.tail or ""
        before = element.tail or before


def _is_tex_document(element: Element) -> bool:
    """Publishers repeat a formula as a whole LaTeX file, preamble and all."""
    return name_of(element) == "tex-math" and "\\documentclass" in (element.text or "")
