"""Tell a source's own date from the dates that it only talks about.

htmldate reads the dates. Left to search a page by itself, it also takes those in running text and
the copyright year, and makes up a missing day. So it is given only what a source says of itself.
"""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from htmldate.extractors import try_date_expr

from tools.reading.titles import is_prose

_YEAR = r"(?:1[6-9]|20)\d\d"
_MONTH = r"[^\W\d_]{3,10}\.?"
DAY = (
    rf"(?<![\d.])(?:{_YEAR} ?[-/.年] ?\d\d? ?[-/.月] ?\d\d?日?|\d\d?[-/.] ?\d\d?[-/.] ?{_YEAR}"
    rf"|\d\d?(?:st|nd|rd|th|er|\.)?[ -](?:of |de )?{_MONTH},?[ -](?:de )?{_YEAR}"
    rf"|{_MONTH} \d\d?(?:st|nd|rd|th)?,? {_YEAR}|{_YEAR} [A-Z][a-z]{{2}} \d\d?)(?!\d)"
)
_WITHOUT_DAY = re.compile(rf"\D*(?:\d\d?[-/.])?({_YEAR})(?:[-/.]\d\d?|\W\D+)?\W*")
_EITHER_ORDER = re.compile(r"(0?[1-9]|1[0-2])[-/](?!\1\b)(?:0?[1-9]|1[0-2])[-/]\d{4}")
_THIS_PAGE = r"\bthis (?:page|article|post|entry) was"
# The label opens a line or a part of one, or has the page as its subject. In "The law was
# published on ..." it has another.
_LABELLED = re.compile(
    rf"(?:^|[|·•(,;.–—]|(?<=\d)(?: and)?|{_THIS_PAGE}|^(?:by|von|par|por) .{{3,60}}?) ?"
    r"(?:(?:first|originally|date(?: of)?|page|article|last|zuletzt|letzte|dernière|última) )*"
    r"(?:(?P<update>updated?|modified|revised|revision|reviewed|edited|aktualisier(?:t|ung)"
    r"|geändert|stand|mise? à jour|modifié|actualiza(?:do|ción)|更新(?:时间|日期|日|于)?)"
    r"|published|posted|written|created|publication date|^date|^datum|veröffentlicht|erstellt"
    r"|publié|publicado|发布(?:时间|日期|于)?)"
    r"(?: online| date)?(?: by [^\d:]{3,40}?)?(?: (?:on(?: the)?|am|le|el|em))?"
    r"[ :：]*(?:[^\W\d]+, )?"
    rf"(?P<date>{DAY}|(?:{_MONTH} )?{_YEAR}(?= ?(?:$|[|·•)]|\.$)))",
    re.IGNORECASE,
)
# Not "Published on 3 March 2009, the law ...", nor "The law, published on ...".
_ABOUT_ITSELF = re.compile(rf"(?i){_THIS_PAGE}|(?:\w+:? ){{1,3}}{DAY} ?(?:[.:|–—-]|by )")
LONGEST_LINE = 200


class When(NamedTuple):
    """A year, and its ISO day if that is known. The later of two is the greater."""

    year: int
    day: str = ""


def read_date(text: str) -> When | None:
    """The date in a text that holds little else. None if there is none, or it is yet to come."""
    tomorrow = datetime.now().replace(hour=23, minute=59, second=59, microsecond=0) + timedelta(1)
    if partial := _WITHOUT_DAY.fullmatch(text):
        # A journal's issue can be out before its year has begun.
        return When(int(partial[1])) if int(partial[1]) <= tomorrow.year + 1 else None
    if not (found := re.search(rf"{DAY}|^{_YEAR}\d{{4}}", text)):
        return None
    # htmldate takes three capitals for a currency, and does not know the Chinese way.
    written = re.sub(" ?[年月] ?", "-", found[0].title().rstrip("日"))
    day = try_date_expr(written, "%Y-%m-%d", True, datetime(1600, 1, 1), tomorrow)
    if day is None or day == "1970-01-01":  # What a program prints for a date that was never set.
        return None
    return When(int(day[:4]), "" if _EITHER_ORDER.fullmatch(found[0]) else day)


def labelled(lines: Iterable[str], updates_only: bool = False) -> Iterator[When]:
    """The dates in lines such as "Published 3 March 2009" and "Last updated: May 2020"."""
    for line in lines:
        if len(line) > LONGEST_LINE or (is_prose(line) and not _ABOUT_ITSELF.match(line)):
            continue
        for found in _LABELLED.finditer(line):
            if (found["update"] or not updates_only) and (when := read_date(found["date"])):
                yield when


def as_fields(when: When | None) -> dict[str, object]:
    """`year` and `date` for a SourceInfo, which are only ever set together."""
    return {"year": when.year, "date": when.day or None} if when else {}
