"""A stand-in for Semantic Scholar's Graph API: search, batch, paper, references and citations."""

import re
from typing import Any

from scripts.stack.scholar_papers import TEXT, Paper, Shelf, in_years
from scripts.stack.scholar_wire import NOT_FOUND, Asked, Said

_MOST_HITS = 100
_LINKS = re.compile(r"(.+)/(references|citations)")
_PREFIX = re.compile(r"^(DOI|ARXIV|PMID):", re.IGNORECASE)
_LINK_FIELDS = {"contexts", "intents", "isInfluential"}


def answer(shelf: Shelf, asked: Asked) -> Said:
    """Answer one request."""
    if not asked.path.startswith("/graph/v1/paper/"):
        return NOT_FOUND
    rest = asked.path.removeprefix("/graph/v1/paper/")
    fields = {"paperId", *(name.split(".")[0] for name in asked.text("fields", "title").split(","))}
    if unknown := ", ".join(sorted(fields - _record(Paper("")).keys() - _LINK_FIELDS)):
        return Said({"error": f"Unrecognized or unsupported fields: [{unknown}]"}, 400)

    def shown(paper: Paper) -> dict[str, Any]:
        return {name: value for name, value in _record(paper).items() if name in fields}

    offset, limit = asked.number("offset", 0), asked.number("limit", _MOST_HITS)
    if rest == "search":
        if limit > _MOST_HITS:
            return Said({"error": "Unacceptable query params: limit must be <= 100"}, 400)
        found = _search(shelf, asked)
        page = _page([shown(paper) for paper in found[: offset + limit + 1]], offset, limit)
        return Said({"total": len(found), **(page if page["data"] else {"offset": offset})})
    if rest == "batch":
        papers = (_find(shelf, name) for name in asked.json["ids"])
        return Said([paper and shown(paper) for paper in papers])
    links = _LINKS.fullmatch(rest)
    name = links[1] if links else rest
    if not (paper := _find(shelf, name)):
        return Said({"error": f"Paper with id {name} not found"}, 404)
    if not links:
        return Said(shown(paper))
    if links[2] == "references":
        rows = [{"citedPaper": shown(other)} for other in shelf.references(paper)]
    else:
        rows = [{"citingPaper": shown(other)} for other in shelf.citations(paper)]
    return Said(_page(rows, offset, limit))


def _search(shelf: Shelf, asked: Asked) -> list[Paper]:
    # At the real service too, a hyphenated term matches nothing.
    words = [word for word in asked.text("query").split() if "-" not in word]
    found = shelf.with_any(" ".join(words), TEXT)
    if years := asked.text("year", asked.text("publicationDateOrYear")):
        ends = years.split("-" if asked.text("year") else ":")
        found = in_years(found, ends[0], ends[-1])
    if fields := asked.text("fieldsOfStudy"):
        found = [paper for paper in found if paper.field in fields.split(",")]
    return found


def _find(shelf: Shelf, name: str) -> Paper | None:
    return shelf.find(_PREFIX.sub("", name).replace("CorpusId:", "W").replace("PMCID:", "PMC"))


def _page(rows: list[dict[str, Any]], offset: int, limit: int) -> dict[str, Any]:
    more = {"next": offset + limit} if rows[offset + limit :] else {}
    return {"offset": offset, **more, "data": rows[offset:][:limit]}


def _record(paper: Paper) -> dict[str, Any]:
    ids = {
        "DOI": paper.doi,
        "ArXiv": paper.arxiv_id,
        "PubMed": paper.pmid,
        "PubMedCentral": paper.pmcid and paper.pmcid.removeprefix("PMC"),
        "CorpusId": paper.number,
    }
    venue = "arXiv.org" if paper.is_preprint else paper.venue
    return {
        "paperId": paper.sha,
        "corpusId": paper.number,
        "externalIds": {name: value for name, value in ids.items() if value},
        "url": f"https://www.semanticscholar.org/paper/{paper.sha}",
        "title": paper.title,
        "abstract": paper.text or None,
        "venue": venue,
        "publicationVenue": None,
        "journal": {"name": venue},
        "year": paper.year,
        "publicationDate": paper.year and f"{paper.year}-01-01",
        "referenceCount": len(paper.references),
        "citationCount": paper.citation_count,
        "influentialCitationCount": 0,
        "isOpenAccess": bool(paper.pdf_url),
        "openAccessPdf": {"url": paper.pdf_url or "", "status": None, "license": None},
        "fieldsOfStudy": [paper.field],
        "s2FieldsOfStudy": [{"category": paper.field, "source": "external"}],
        "publicationTypes": ["JournalArticle"],
        "authors": [{"authorId": None, "name": name} for name in paper.authors],
    }
