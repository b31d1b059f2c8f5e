"""Whether a source says that it has been retracted. One that reports a retraction does not."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from tools.reading.titles import is_prose
from tools.records.retraction import as_retracted, warns
from tools.records.source import Document

_WORK = (
    r"(?:article|paper|study|manuscript|preprint|chapter|publication|report|review|work|story"
    r"|post|guidance|guideline)"
)
_STAMP = re.compile(r"(?:RETRACTED|WITHDRAWN)(?: ARTICLE)?")
_DONE = r"(?:now |since |therefore |(?!mistaken|wrong|erroneous)\w+ly )?(?:retracted|withdrawn)"
_NOTICE = re.compile(
    r"\W*(?:[^.:]{3,30}[:.] |\d[^.]{5,20} |please note that )?"  # A label or a date.
    rf"(?:(?:this|the above|the following) {_WORK} (?:has (?:now |since )?been|was|is) {_DONE}"
    # Only those who issued a work speak of it as "this", and a notice has no "not" or "refused".
    r"|(?:we|the (?:\w+ )?(?:editors?|authors?|publishers?|journal)(?:-in-chief)?)"
    rf"(?: (?:of|and) [^.,]{{1,40}}?|, [^.]{{1,60}}?,)? "
    rf"(?:ha(?:s|ve) {_DONE}|(?:hereby )?retracts?)"
    rf" (?:this {_WORK}|their (?:manuscript|preprint))"
    rf"|a retraction (?:to|of) this {_WORK} was published|retracted(?: {_WORK})?$)\b",
    re.IGNORECASE,
)
_SAYS_SO = re.compile(r"(?:retracted|withdrawn)\b", re.IGNORECASE)
_HEADLINE = re.compile(r"(?i)\b(?:retract(?:s|ed|ions?)|withdr(?:aws|awn|ew))\b(?!:)")
_PARAGRAPHS_OF_A_PAPER = 3


def flagged(document: Document) -> Document:
    """A document that is marked as retracted if its title or its opening says so."""
    info, blocks = document.info, document.blocks
    is_paper = info.kind == "paper" or any(
        heading.casefold() == "abstract" for block in blocks for heading in block.headings
    )
    titles = [info.title, *(blocks[0].headings[:1] if blocks else ())]
    lines = (line for block in blocks for line in block.text.splitlines())
    top = _up_to(_PARAGRAPHS_OF_A_PAPER if is_paper else 1, lines)
    if info.retracted or says_retracted(titles, top, is_paper):
        return replace(document, info=as_retracted(info))
    return document


def says_retracted(titles: Sequence[str], top: Iterable[str], is_paper: bool) -> bool:
    """Whether a title has the warning, or one of the lines at the `top` is a notice.

    Further down, or under a headline about a retraction, "this study" is some other one.
    """
    if any(warns(title, is_paper) for title in titles):
        return True
    is_news = not is_paper and any(map(_HEADLINE.search, titles))
    return not is_news and any(_NOTICE.match(line) or _STAMP.fullmatch(line) for line in top)


def is_tagged(meta: Mapping[str, Sequence[str]]) -> bool:
    """Whether a page's meta tags give it the type or status of a retracted work."""
    return any(
        _SAYS_SO.match(value)
        if name.endswith(("type", "status"))
        else name.endswith(("retracted", "withdrawn")) and value.lower() in ("true", "yes", "1")
        for name, values in meta.items()
        for value in values
    )


def is_stamped(texts: Iterable[str]) -> bool:
    """Whether one of these texts is the stamp that publishers print across a retracted PDF."""
    return any(_STAMP.fullmatch(text) or _STAMP.fullmatch(text.replace(" ", "")) for text in texts)


def _up_to(paragraphs: int, lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        yield line
        if not (paragraphs := paragraphs - is_prose(line)):
            return
