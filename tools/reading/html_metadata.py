"""What a page states about itself. Nothing is guessed from its running text."""

import html
import json
import re
from collections import defaultdict
from datetime import UTC, datetime
from typing import Any

from tools.reading.html_tree import Element
from tools.records.source import SourceInfo
from utils.text import one_line, shorten

_DATE_NAMES = (
    "citation_publication_date",
    "citation_date",
    "article:published_time",
    "datepublished",
    "dc.date.issued",
    "dcterms.issued",
    "dc.date",
    "dcterms.date",
    "date",
    "pubdate",
)
_SHOWN_DATE = (
    "//*[@itemprop='datePublished']/@*[name()='datetime' or name()='content']"
    "|//time[@pubdate or contains(@class, 'publish')]/@datetime"
    "|(//h1)[1]/parent::*[self::header or self::article]//time[not(ancestor::li)]/@datetime"
)
_WORK_TYPE = re.compile("Article|Posting|Report|WebPage")


def describe(root: Element, info: SourceInfo) -> tuple[SourceInfo, bool]:
    """`info` filled in from the page, and whether the page says that it must be paid for."""
    meta: dict[str, list[str]] = defaultdict(list)
    for element in root.iter("meta"):
        name = element.get("name") or element.get("property") or ""
        if content := one_line(element.get("content", "")):
            meta[name.lower()].append(content)
    work = _linked_data(root)
    titles = [
        *meta["citation_title"],
        *(title for title in meta["og:title"] if title not in meta["og:site_name"]),
        root.xpath("string(//title[not(ancestor::svg)])"),
        root.xpath("string(//h1)").strip("¶ \n"),
        info.title,
    ]
    dates = [
        *(date for name in _DATE_NAMES for date in meta[name]),
        str(work.get("datePublished", "")),
        *root.xpath(_SHOWN_DATE),
    ]
    authors = meta["citation_author"] or _names(work.get("author")) or meta["author"]
    doi = re.search(r"\b10\.\d{4,9}/\S+", " ".join(meta["citation_doi"] + meta["dc.identifier"]))
    venues = meta["citation_journal_title"] + meta["citation_conference_title"]
    stated = {
        "title": next((shorten(title, 300) for title in titles if one_line(title)), ""),
        "authors": [shorten(name, 100) for name in dict.fromkeys(authors) if "://" not in name],
        "year": next(filter(None, map(_year, dates)), None),
        "doi": doi[0] if doi else None,
        "venue": shorten(venues[0], 200) if venues else None,
        "publisher": next((shorten(name, 100) for name in meta["og:site_name"]), None),
        "kind": "paper" if venues else info.kind,
    }
    return info.model_copy(update=stated), str(work.get("isAccessibleForFree")).lower() == "false"


def _linked_data(root: Element) -> dict[str, Any]:
    """The JSON-LD record of the article, or failing that of the page."""
    works = []
    for script in root.xpath("//script[@type='application/ld+json']"):
        try:
            data = json.loads(script.text or "", strict=False)
        except (ValueError, RecursionError):
            continue
        for entry in _as_list(data.get("@graph", data) if isinstance(data, dict) else data):
            if isinstance(entry, dict) and _WORK_TYPE.search(str(entry.get("@type"))):
                works.append(entry)
    return min(works, key=lambda work: work["@type"] == "WebPage", default={})


def _names(authors: object) -> list[str]:
    names = (entry.get("name") if isinstance(entry, dict) else entry for entry in _as_list(authors))
    return [one_line(html.unescape(name)) for name in names if isinstance(name, str) and name]


def _as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _year(date: str) -> int | None:
    found = re.search(r"(?<!\d)(1[6-9]\d\d|20\d\d)(?:\d{4})?(?!\d)", date)
    return int(found[1]) if found and int(found[1]) <= datetime.now(UTC).year + 1 else None
