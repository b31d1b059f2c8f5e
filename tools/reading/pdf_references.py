"""Tell the entries of a PDF's bibliography from its text."""

import re
from collections.abc import Iterator, Sequence

from tools.reading.pdf_paragraphs import CAPTION, Paragraph

_YEAR = re.compile(r"(?<!\d)(?:1[6-9]|20)\d\d(?!\d)")
# A number in brackets, or a bare one before an author with initials.
_ENTRY = re.compile(r"\[\d{1,3}\] |\d{1,3}\.? ?(?:[A-Z]\.[ -]|[A-Z][\w'’-]+, [A-Z]\.)")
_LONGEST_SCRAP = 300


def are_references(content: Sequence[Paragraph]) -> bool:
    """Whether text cites works. A manual's section on references in code names no years."""
    text = " ".join(paragraph.text for paragraph in content)[:3000]
    return len(_YEAR.findall(text)) + text.count("://") > len(text) / 700


def is_no_reference(paragraph: Paragraph) -> bool:
    """Whether this is a table, caption or text that only stands among or after the references."""
    if CAPTION.match(paragraph.text):
        return True
    cites = _YEAR.search(paragraph.text) or "://" in paragraph.text
    is_long = paragraph.kind == "paragraph" and len(paragraph.text) > _LONGEST_SCRAP
    return not cites and (paragraph.kind == "table" or is_long)


def without_numbered_references(content: list[Paragraph]) -> list[Paragraph]:
    """Leave out runs of numbered references, which some journals print without a heading."""
    dropped: set[int] = set()
    for entries in _runs(content):
        places = range(entries[0], entries[-1] + 1)
        if len(entries) >= 3 and are_references([content[place] for place in places]):
            dropped.update(place for place in places if not is_no_reference(content[place]))
    return [paragraph for place, paragraph in enumerate(content) if place not in dropped]


def _runs(content: list[Paragraph]) -> Iterator[list[int]]:
    """The places of entries that have no more than scraps in their own size between them."""
    run: list[int] = []
    for place, paragraph in enumerate(content):
        if not _ENTRY.match(paragraph.text):
            continue
        between = content[run[-1] + 1 : place] if run else []
        long = sum(len(other.text) for other in between) > _LONGEST_SCRAP
        if long or any(other.size > paragraph.size + 0.3 for other in between):
            yield run
            run = []
        run.append(place)
    if run:
        yield run
