"""A stand-in for Europe PMC's search."""

from collections.abc import Iterable
from functools import partial
from html import escape
from typing import Any

from scripts.stack.scholar_papers import EVERY_COLUMN, TEXT, Paper, Shelf, in_years
from scripts.stack.scholar_pubmed import publication_types
from scripts.stack.scholar_query import bounds, search
from scripts.stack.scholar_wire import NOT_FOUND, Asked, Said

_VERSION = {"version": "6.9"}
_COLUMNS = {
    "title": "title",
    "abstract": "abstract",
    "title_abs": TEXT,
    "auth": "authors",
    "mesh": "mesh",
    "kw": "mesh",
}


def answer(shelf: Shelf, asked: Asked) -> Said:
    """Answer one request. As the real service does, it reports a bad one with a 200."""
    if asked.path != "/europepmc/webservices/rest/search":
        return NOT_FOUND
    query, sort, size = asked.text("query"), asked.text("sort"), asked.number("pageSize", 25)
    if not query.strip():
        return Said({"errCode": 404, "errMsg": "No search criteria provided."})
    found = [paper for paper in search(shelf, query, partial(_lookup, shelf)) if paper.pmid]
    if sort == "CITED desc":
        found.sort(key=lambda paper: -paper.citation_count)
    elif sort in ("P_PDATE_D desc", "FIRST_PDATE_D desc", "PUB_YEAR desc"):
        found.sort(key=lambda paper: -(paper.year or 0))
    elif sort:
        return Said(_VERSION)
    kind, cursor = asked.text("resultType", "lite"), asked.text("cursorMark", "*")
    start = 0 if cursor == "*" else int(cursor)
    request = {"queryString": query, "resultType": kind, "cursorMark": cursor, "pageSize": size}
    return Said(
        {
            **_VERSION,
            "hitCount": len(found),
            **({"nextCursorMark": str(start + size)} if found[start + size :] else {}),
            "request": {**request, "sort": sort, "synonym": False},
            "resultList": {"result": [_result(p, kind == "core") for p in found[start:][:size]]},
        }
    )


def _lookup(shelf: Shelf, field: str, value: str) -> Iterable[Paper]:
    if field in ("ext_id", "doi", "pmcid"):
        return filter(None, [shelf.find(value)])
    if field == "src":
        return shelf.papers if value.upper() == "MED" else []
    if field in ("pub_year", "first_pdate"):
        return in_years(shelf.papers, *bounds(value))
    return shelf.with_phrase(value, _COLUMNS.get(field, EVERY_COLUMN))


def _result(paper: Paper, core: bool) -> dict[str, Any]:
    authors = [
        {"fullName": f"{family} {given[:1]}", "firstName": given, "lastName": family}
        for given, _, family in (name.rpartition(" ") for name in paper.authors)
    ]
    types = list(publication_types(paper).values())
    in_pmc = "Y" if paper.pmcid else "N"
    result: dict[str, Any] = {
        "id": paper.pmid,
        "source": "MED",
        "pmid": paper.pmid,
        "pmcid": paper.pmcid,
        "doi": paper.doi,
        "title": escape(paper.title, quote=False),
        "authorString": ", ".join(author["fullName"] for author in authors) + ".",
        "pubYear": paper.year and str(paper.year),
        "isOpenAccess": "N",
        "inEPMC": in_pmc,
        "inPMC": in_pmc,
        "citedByCount": paper.citation_count,
        "firstPublicationDate": paper.year and f"{paper.year}-01-01",
    }
    if core:
        abstract = "".join(
            (label and f"<h4>{escape(label.capitalize())}</h4>") + escape(text, quote=False)
            for label, text in paper.abstract
        )
        pdf = {"availabilityCode": "OA", "documentStyle": "pdf", "url": paper.pdf_url}
        result |= {
            "authorList": {"author": authors},
            "journalInfo": {"yearOfPublication": paper.year, "journal": {"title": paper.venue}},
            "abstractText": abstract or None,
            "pubTypeList": {"pubType": types},
            "fullTextUrlList": paper.pdf_url and {"fullTextUrl": [pdf]},
        }
    else:
        result |= {"journalTitle": paper.venue, "pubType": "; ".join(types).lower()}
    return {key: value for key, value in result.items() if value is not None}
