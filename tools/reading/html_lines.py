"""A page line by line, to find what it says about itself above and below its text."""

from dataclasses import dataclass

from lxml import etree

from tools.reading.html_tree import BLOCK_TAGS, Element
from tools.reading.titles import is_prose
from utils.text import one_line

# A row's cells stay on one line, so that a value is never seen without its label.
_BREAKS = (BLOCK_TAGS | {"br"}) - {"td", "th", "dd"}
_ABOVE_THE_HEADING = 4


@dataclass(frozen=True)
class Line:
    """Text between two breaks, with the elements that begin in it."""

    text: str
    elements: list[Element]

    def lies_in(self, *tags: str) -> bool:
        """Whether it begins in an element with one of these tags."""
        around = (outer for e in self.elements[:1] for outer in (e, *e.iterancestors(*tags)))
        return any(element.tag in tags for element in around)


def lines_of(root: Element) -> list[Line]:
    """The lines of a page or a part of one, without its asides and its links to other pages."""
    runs: list[tuple[list[str], list[Element]]] = [([], [])]
    for event, element in etree.iterwalk(root, events=("start", "end")):
        starts = event == "start"
        if element.tag in _BREAKS:
            runs.append(([], [] if starts or element is root else [element.getparent()]))
        texts, elements = runs[-1]
        texts.append((element.text if starts else element.tail) or "")
        elements += [element] * starts
    tidy = (Line(one_line(" ".join(texts)).replace(" ,", ","), each) for texts, each in runs)
    return [line for line in tidy if line.text and not line.lies_in("aside", "a")]


def opening(lines: list[Line], title: str, more: int = 0) -> list[Line]:
    """The lines from just above the main heading to the first sentence, and `more` after that."""
    headings = [i for i, line in enumerate(lines) if line.lies_in("h1")]
    headings = headings or [
        i for i, line in enumerate(lines) if line.text in title and line.lies_in("h2", "h3")
    ]
    # The site's name may be a main heading too.
    start = max(headings, key=lambda i: len(lines[i].text) * (lines[i].text in title), default=0)
    first = start + bool(headings)
    end = next((i for i in range(first, len(lines)) if is_prose(lines[i].text)), len(lines))
    return lines[max(start - _ABOVE_THE_HEADING, 0) : end + 1 + more]
