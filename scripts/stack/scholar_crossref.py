"""A stand-in for Crossref's works."""

from html import escape
from typing import Any

from scripts.stack.scholar_papers import Paper, Shelf
from scripts.stack.scholar_wire import Asked, Said


def answer(shelf: Shelf, asked: Asked) -> Said:
    """Answer one request. A query gets its nearest titles, even if none is the paper meant."""
    if asked.path == "/works":
        query = " ".join(asked.text(name) for name in asked.params if name.startswith("query"))
        dois = [part.removeprefix("doi:") for part in asked.text("filter").split(",")]
        found = shelf.with_any(query, "title") if query else map(shelf.find, dois)
        items = [_work(shelf, paper) for paper in found if paper and paper.doi]
        rows = asked.number("rows", 20)
        listed = {"total-results": len(items), "items": items[:rows], "items-per-page": rows}
        return _message("work-list", listed)
    doi = asked.path.removeprefix("/works/").lower()
    paper = shelf.find(doi)
    if paper and doi == (paper.doi or "").lower():
        return _message("work", _work(shelf, paper))
    return Said("Resource not found.", 404, "text/plain")


def _message(kind: str, message: dict[str, Any]) -> Said:
    return Said(
        {"status": "ok", "message-type": kind, "message-version": "1.0.0", "message": message}
    )


def _work(shelf: Shelf, paper: Paper) -> dict[str, Any]:
    notice = {"DOI": f"{paper.doi}.notice", "type": "retraction", "source": "retraction-watch"}
    optional = {
        "author": [
            {"given": given, "family": family}
            for given, _, family in (name.rpartition(" ") for name in paper.authors)
        ],
        "abstract": "".join(
            (label and f"<jats:title>{escape(label)}</jats:title>")
            + f"<jats:p>{escape(text, quote=False)}</jats:p>"
            for label, text in paper.abstract
        ),
        "reference": [{"key": p.sha, "DOI": p.doi} for p in shelf.references(paper) if p.doi],
        "updated-by": [{**notice, "label": "Retraction"}] if paper.retracted else [],
    }
    return {
        "DOI": (paper.doi or "").lower(),
        "URL": f"https://doi.org/{paper.doi}",
        "type": "journal-article",
        "title": [escape(paper.title, quote=False)],
        "container-title": [paper.venue],
        "issued": {"date-parts": [[paper.year]]},
        "is-referenced-by-count": paper.citation_count,
        **{name: value for name, value in optional.items() if value},
    }
