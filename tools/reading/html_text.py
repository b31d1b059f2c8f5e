"""The text of single elements, with white space where a browser shows a gap."""

import re
from collections.abc import Iterator

from tools.reading.html_tree import Element
from utils.text import gap_before_raised, single_spaced

BLOCK_TAGS = frozenset(
    "address article aside blockquote body caption center dd details dir div dl dt fieldset "  # noqa: SIM905
    "figcaption figure form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu ol p pre "
    "section summary table tbody td tfoot th thead tr ul".split()
)


def texts_of(element: Element, gap: str) -> Iterator[str]:
    """The texts inside an element, with `gap` after each block and line break."""
    yield element.text or ""
    for child in element:
        block = child.tag in BLOCK_TAGS
        yield " " if block and gap == " " else gap_before(child)
        yield from texts_of(child, gap)
        yield gap if block or child.tag == "br" else ""
        yield child.tail or ""


def line_of(element: Element) -> str:
    """An element's text as one line."""
    return single_spaced("".join(texts_of(element, " ")))


def gap_before(element: Element) -> str:
    """A space where a raised number would otherwise run into the one before it: 10⁶ is not 106."""
    if element.tag != "sup" or not re.match(r"[-−+]?\d", element.text_content()):
        return ""
    gap = gap_before_raised(element.text_content())
    while element.getprevious() is None and not element.getparent().text:
        element = element.getparent()
        if element.tag in BLOCK_TAGS:
            return ""
    previous = element.getprevious()
    if previous is None:
        before = element.getparent().text
    else:
        before = previous.tail or previous.text_content()
    return gap if re.search(r"\d[.,]?$", (before or "")[-2:]) else ""


def is_link(element: Element) -> bool:
    """Whether an element leads somewhere, unlike a mere anchor."""
    return element.tag == "a" and element.get("href") is not None


def count_letters(text: str) -> int:
    """How many letters and digits a text has."""
    return sum(map(str.isalnum, text))
