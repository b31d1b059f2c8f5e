"""What search_academic and search_pubmed ask for, and the list that the user sees."""

from dataclasses import replace

from tools.definitions import AcademicArgs, PubmedArgs
from tools.parts import Parts
from tools.records.markdown import link
from tools.records.source import Hit
from tools.records.wording import authors_of
from tools.search.query import Query, Results, Scope
from tools.search.years import within_years
from utils.control import Control
from utils.text import counted, escape_inline, escape_markdown, shorten

_ABSTRACT_SHOWN = 600  # characters


def find_papers(
    parts: Parts, args: AcademicArgs | PubmedArgs, scope: Scope, control: Control
) -> Results:
    """The papers for a tool call, with their citation counts and retractions."""
    usual = None if scope.since else parts.config.academic.default_year_filter
    if isinstance(args, AcademicArgs):
        fields = tuple(args.fields_of_study or ())
        scope = within_years(scope, args.year_filter or usual)
        query = Query(args.query, args.limit, scope=scope, fields=fields)
        found = parts.searcher.search(query, control, {"scholar": 1}, exact=True)
    else:
        query = Query(args.query, args.limit, scope=within_years(scope, usual), sort=args.sort)
        found = parts.searcher.search(query, control, {"pubmed": 1}, exact=True)
    counts = parts.literature.with_counts(found.hits[: args.limit], control)
    # Not every service tells of retractions, and the reader will rely on these abstracts.
    retracted, unchecked = parts.literature.retracted([hit.info for hit in counts.hits], control)
    hits = tuple(
        replace(hit, info=hit.info.model_copy(update={"retracted": hit.info.url in retracted}))
        for hit in counts.hits
    )
    return replace(found, hits=hits, failures=(*found.failures, *counts.failures, *unchecked))


def paper_list(query: str, results: Results) -> str:
    """The papers as Markdown."""
    services = " and ".join(name for name, _ in results.searched)
    opening = f"{counted(len(results.hits), 'paper')} from {services} for “{escape_inline(query)}”:"
    return "\n\n".join([opening, *map(_entry, results.hits)]) + "\n"


def describe(hit: Hit) -> str:
    """A paper's authors, venue, year and standing, as plain text."""
    info = hit.info
    count = info.citation_count
    facts = (
        "RETRACTED" if info.retracted else "",
        authors_of(info),
        ", ".join(str(part) for part in (info.venue, info.year) if part),
        "preprint" if info.preprint else "",
        "" if count is None else counted(count, "citation"),
    )
    return " · ".join(filter(None, facts))


def _entry(hit: Hit) -> str:
    info = hit.info
    abstract = shorten(hit.snippet.replace("\t", ": "), _ABSTRACT_SHOWN) or "No abstract."
    links = link(info.url) + (f" · PDF: {link(info.pdf_url)}" if info.pdf_url else "")
    lines = (escape_markdown(describe(hit)), escape_markdown(abstract), links)
    return "  \n  ".join([f"- **{escape_inline(info.title)}**", *filter(None, lines)])
