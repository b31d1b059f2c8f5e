"""When a web page was written or last updated, by its own word."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta
from typing import Any

from htmldate.core import (
    DATE_ATTRIBUTES,
    ITEMPROP_ATTRS,
    NAME_MODIFIED,
    PROPERTY_MODIFIED,
)

from tools.reading.dates import DAY, LONGEST_LINE, When, labelled, read_date
from tools.reading.html_lines import Line, opening
from tools.reading.html_tree import HEADING_TAGS
from tools.reading.titles import is_prose
from tools.records.source import SourceInfo

_OF_PAPERS = ("citation_publication_date", "citation_date", "citation_online_date", "citation_year")
_META_NAMES = DATE_ATTRIBUTES | ITEMPROP_ATTRS | NAME_MODIFIED | PROPERTY_MODIFIED
_NAMES_A_DATE = re.compile(r"date|publish|posted|byline|meta\b")
_NAMES_THE_POSTING = re.compile(r"published|(?:entry|post|article)[-_](?:date|meta)|byline")
# A date with nothing but a byline, a weekday or a time of day around it.
_BARE = re.compile(
    rf"(?:[^\d:]{{1,60}}, |(?:by|von|par|por) [^\d:]{{1,60}} )?({DAY})"
    r"(?:,? (?:\w+ )?\d\d?[:.h]\d\d.{0,14}|,? (?:by|von|par|por) .{1,60})?",
    re.IGNORECASE,
)
_AFTER_A_LABEL = re.compile(rf": ?{DAY}")
_IN_ADDRESS = re.compile(r"/((?:19|20)\d\d/\d\d/\d\d)/")
_FIRST_WEB_YEAR = 1995
_CLOSING_LINES = 8
_BELOW_THE_LEAD = 3


def in_metadata(meta: Mapping[str, Sequence[str]], work: Mapping[str, Any]) -> When | None:
    """The date in meta tags and JSON-LD. A paper's is that of its publication."""
    for name in _OF_PAPERS:
        if when := next(filter(None, map(read_date, meta.get(name, ()))), None):
            return when
    texts = [meta[name][0] for name in _META_NAMES if meta.get(name)]
    texts += [str(work.get(name, "")) for name in ("datePublished", "dateModified")]
    found = set(filter(None, map(read_date, texts)))
    return max(list(filter(_is_past, found)) or found, default=None)


def date_of(info: SourceInfo, lines: list[Line], footer: list[Line]) -> When | None:
    """The latest date that a page calls its own, or failing that one that its place makes so.

    `info` has the date that is in the metadata.
    """
    stated = [When(info.year, info.date or "")] if info.year else []
    if stated and info.kind == "paper":
        return stated[0]
    top, wider = opening(lines, info.title), opening(lines, info.title, _BELOW_THE_LEAD)
    last = max((i for i, line in enumerate(lines) if is_prose(line.text)), default=0)
    bottom = lines[last : last + _CLOSING_LINES]
    shown = [*labelled(_texts(top)), *labelled(_texts(bottom), updates_only=True)]
    own = [*filter(_is_past, stated), *shown] or stated
    guesses = (
        labelled(_texts(wider)),
        _plausible(_bare(top)),
        _plausible(_marked(wider, _NAMES_A_DATE)),
        _plausible(_IN_ADDRESS.findall(info.url)),
        # Several would be those of other pages, in a list.
        _alone(_plausible(_marked([*lines, *footer], _NAMES_THE_POSTING))),
        _alone(labelled(_texts(bottom))),
        _alone(labelled(_texts([*lines, *footer]), updates_only=True)),
    )
    return max(own) if own else next((when for each in guesses for when in each), None)


def _texts(lines: Sequence[Line]) -> Iterator[str]:
    return (line.text for line in lines)


def _bare(lines: Sequence[Line]) -> Iterator[str]:
    for line in lines:
        if not (is_prose(line.text) or line.lies_in(*HEADING_TAGS, "li")):
            parts = re.split(r" ?[|·•] ?| [–—/-] ", line.text)
            yield from (found[1] for part in parts if (found := _BARE.fullmatch(part)))


def _marked(lines: Sequence[Line], names: re.Pattern[str]) -> Iterator[str]:
    for line in (line for line in lines if len(line.text) <= LONGEST_LINE):
        # After another label, as in "Deadline:", even a marked date is not the page's.
        if is_prose(line.text) or _AFTER_A_LABEL.search(line.text) or line.lies_in("h1"):
            continue
        for element in line.elements:
            named = f"{element.get('class', '')} {element.get('itemprop', '')}".lower()
            if names.search(f"{named} date" if element.tag == "time" else named):
                yield element.get("datetime") or " ".join(re.findall(DAY, line.text))


def _is_past(when: When) -> bool:
    """Many sites stamp a page with the moment at which they serve it, in their own time zone."""
    return when.day < (date.today() - timedelta(1)).isoformat()


def _plausible(texts: Iterable[str]) -> Iterator[When]:
    """Today's date may be the site's clock, and an early one that of what is told."""
    found = filter(None, map(read_date, texts))
    return (when for when in found if when.year >= _FIRST_WEB_YEAR and _is_past(when))


def _alone(dates: Iterable[When]) -> Iterator[When]:
    found = set(dates)
    yield from found if len(found) == 1 else ()
