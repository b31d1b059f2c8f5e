"""A stand-in for arXiv's query API."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import partial
from html import escape

from scripts.stack.scholar_papers import EVERY_COLUMN, Paper, Shelf, in_years
from scripts.stack.scholar_query import bounds, search
from scripts.stack.scholar_wire import NOT_FOUND, Asked, Said

_ID = re.compile(r"(\d{4}\.\d{4,5}|[a-z.-]+/\d{7})(v\d+)?", re.IGNORECASE)
_COLUMNS = {"ti": "title", "abs": "abstract", "au": "authors"}


def answer(shelf: Shelf, asked: Asked) -> Said:
    """Answer one request. An error is a feed too, and words without an operator are ORed."""
    if asked.path != "/api/query":
        return NOT_FOUND
    found = search(shelf, asked.text("search_query"), partial(_lookup, shelf), implied="OR")
    for name in filter(None, asked.text("id_list").split(",")):
        if not (wellformed := _ID.fullmatch(name)):
            return _error(f"incorrect id format for {name}")
        found += filter(None, [shelf.find(wellformed[1])])
    found = [paper for paper in found if paper.arxiv_id]
    if asked.text("sortBy") in ("submittedDate", "lastUpdatedDate"):
        newest_first = asked.text("sortOrder") != "ascending"
        found.sort(key=lambda paper: paper.year or 0, reverse=newest_first)
    start = asked.number("start", 0)
    page = found[start:][: asked.number("max_results", 10)]
    return _feed([_entry(paper) for paper in page], len(found), start)


def _lookup(shelf: Shelf, field: str, value: str) -> Iterable[Paper]:
    if field == "submitteddate":
        return in_years(shelf.papers, *bounds(value))
    if field == "cat":
        return [paper for paper in shelf.papers if fnmatchcase(paper.category, value)]
    return shelf.with_phrase(value, _COLUMNS.get(field, EVERY_COLUMN))


def _entry(paper: Paper) -> str:
    name, date = f"{paper.arxiv_id}v1", f"{paper.year or 1991}-01-01T00:00:00Z"
    authors = "".join(f"<author><name>{escape(each)}</name></author>" for each in paper.authors)
    doi = f"<arxiv:doi>{escape(paper.doi)}</arxiv:doi>" if paper.doi else ""
    return (
        f"<id>http://arxiv.org/abs/{name}</id><title>{escape(paper.title)}</title>"
        f"<updated>{date}</updated><published>{date}</published>"
        f'<link href="https://arxiv.org/abs/{name}" rel="alternate" type="text/html"/>'
        f'<link href="https://arxiv.org/pdf/{name}" rel="related" type="application/pdf" '
        f'title="pdf"/><summary>{escape(paper.text)}</summary>{authors}{doi}'
        f'<arxiv:primary_category term="{escape(paper.category)}"/>'
    )


def _error(message: str) -> Said:
    address = escape(f"https://arxiv.org/api/errors#{message.replace(' ', '_')}")
    entry = f"<id>{address}</id><title>Error</title><summary>{escape(message)}</summary>"
    return _feed([entry], 1, 0, status=400)


def _feed(entries: list[str], total: int, start: int, status: int = 200) -> Said:
    return Said(
        "<?xml version='1.0' encoding='UTF-8'?>\n"
        '<feed xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/" '
        'xmlns:arxiv="http://arxiv.org/schemas/atom" xmlns="http://www.w3.org/2005/Atom">'
        "<id>https://arxiv.org/api/</id><title>arXiv Query</title>"
        f"<opensearch:itemsPerPage>{len(entries)}</opensearch:itemsPerPage>"
        f"<opensearch:totalResults>{total}</opensearch:totalResults>"
        f"<opensearch:startIndex>{start}</opensearch:startIndex>"
        f"{''.join(f'<entry>{entry}</entry>' for entry in entries)}</feed>\n",
        status,
        "application/atom+xml; charset=utf-8",
    )
