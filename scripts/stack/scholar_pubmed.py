"""A stand-in for PubMed's E-utilities: esearch, efetch and elink."""

from collections.abc import Iterable
from functools import partial
from html import escape

from scripts.stack.scholar_papers import EVERY_COLUMN, TEXT, Paper, Shelf, in_years
from scripts.stack.scholar_query import bounds, search
from scripts.stack.scholar_wire import NOT_FOUND, XML, Asked, Said

_DTDS = {
    "eSearchResult": '"-//NLM//DTD esearch 20060628//EN" '
    '"https://eutils.ncbi.nlm.nih.gov/eutils/dtd/20060628/esearch.dtd"',
    "eLinkResult": '"-//NLM//DTD elink 20101123//EN" '
    '"https://eutils.ncbi.nlm.nih.gov/eutils/dtd/20101123/elink.dtd"',
    "PubmedArticleSet": '"-//NLM//DTD PubMedArticle, 1st January 2025//EN" '
    '"https://dtd.nlm.nih.gov/ncbi/pubmed/out/pubmed_250101.dtd"',
}
_COLUMNS = {
    **dict.fromkeys(("mh", "majr", "mesh", "mesh terms", "mesh major topic"), "mesh"),
    **dict.fromkeys(("ti", "title"), "title"),
    **dict.fromkeys(("tiab", "title/abstract"), TEXT),
    **dict.fromkeys(("au", "author"), "authors"),
}


def answer(shelf: Shelf, asked: Asked) -> Said:
    """Answer one request."""
    tools = {"esearch.fcgi": _esearch, "efetch.fcgi": _efetch, "elink.fcgi": _elink}
    tool = tools.get(asked.path.removeprefix("/entrez/eutils/"))
    return tool(shelf, asked) if tool else NOT_FOUND


def publication_types(paper: Paper) -> dict[str, str]:
    """Return a paper's types by their MeSH ids."""
    retracted = {"D016441": "Retracted Publication"} if paper.retracted else {}
    return {"D016428": "Journal Article", **retracted}


def _lookup(shelf: Shelf, field: str, value: str) -> Iterable[Paper]:
    if field in ("pmid", "uid", "doi", "aid", "lid", "pmc", "pmcid") or (
        not field and shelf.find(value)
    ):
        return filter(None, [shelf.find(value)])
    if field in ("dp", "pdat", "date - publication"):
        return in_years(shelf.papers, *bounds(value))
    if field in ("pt", "publication type"):
        return [p for p in shelf.papers if value.title() in publication_types(p).values()]
    return shelf.with_phrase(value, _COLUMNS.get(field, EVERY_COLUMN))


def _esearch(shelf: Shelf, asked: Asked) -> Said:
    term, sort = asked.text("term"), asked.text("sort")
    if not term.strip():
        return _xml("eSearchResult", "<ERROR>Empty term and query_key - nothing todo</ERROR>")
    found = [paper for paper in search(shelf, term, partial(_lookup, shelf)) if paper.pmid]
    if asked.text("mindate") and asked.text("maxdate"):  # One without the other is ignored.
        found = in_years(found, asked.text("mindate"), asked.text("maxdate"))
    if sort == "pub_date":
        found.sort(key=lambda paper: -(paper.year or 0))
    elif sort != "relevance":
        found.sort(key=lambda paper: -int(paper.pmid or 0))
    warnings = [] if found else ["No items found."]
    if sort not in ("", "relevance", "pub_date", "Author", "JournalName"):
        warnings.append(f"Unknown sort schema '{sort}' ignored")
    start = asked.number("retstart", 0)
    page = found[start:][: asked.number("retmax", 20)]
    return _xml(
        "eSearchResult",
        f"<Count>{len(found)}</Count><RetMax>{len(page)}</RetMax><RetStart>{start}</RetStart>"
        f"<IdList>{_each('Id', (paper.pmid for paper in page))}</IdList><TranslationSet/>"
        f"<QueryTranslation>{escape(term)}</QueryTranslation>"
        + _unless_empty("WarningList", _each("OutputMessage", warnings)),
    )


def _efetch(shelf: Shelf, asked: Asked) -> Said:
    if asked.text("db") == "pmc":  # As when a publisher withholds the text.
        return Said("<pmc-articleset><article><front/></article></pmc-articleset>", 200, XML)
    papers = _named(shelf, ",".join(asked.params.get("id", [])))
    return _xml("PubmedArticleSet", "".join(map(_article, papers)))


def _elink(shelf: Shelf, asked: Asked) -> Said:
    """Each `id` parameter gets a set of its own. Ids joined by commas share one."""
    kinds = {"pubmed_pubmed_citedin": shelf.citations, "pubmed_pubmed_refs": shelf.references}
    sets = ""
    for ids in asked.params.get("id", []):
        sets += f"<LinkSet><DbFrom>pubmed</DbFrom><IdList>{_each('Id', ids.split(','))}</IdList>"
        for name, linked in kinds.items():
            pmids = [other.pmid for paper in _named(shelf, ids) for other in linked(paper)]
            links = "".join(f"<Link><Id>{pmid}</Id></Link>" for pmid in pmids if pmid)
            if links and asked.text("linkname", name) == name:
                sets += f"<LinkSetDb><DbTo>pubmed</DbTo><LinkName>{name}</LinkName>"
                sets += f"{links}</LinkSetDb>"
        sets += "</LinkSet>"
    return _xml("eLinkResult", sets)


def _named(shelf: Shelf, ids: str) -> list[Paper]:
    return [paper for paper in map(shelf.find, ids.split(",")) if paper and paper.pmid]


def _article(paper: Paper) -> str:
    date = f"<Year>{paper.year}</Year>" if paper.year else "<MedlineDate>Undated</MedlineDate>"
    abstract = "".join(
        f"<AbstractText{label and f' Label={_quoted(label)}'}>{escape(text)}</AbstractText>"
        for label, text in paper.abstract
    )
    authors = "".join(
        f'<Author ValidYN="Y"><LastName>{escape(family)}</LastName><ForeName>{escape(given)}'
        f"</ForeName><Initials>{escape(given[:1])}</Initials></Author>"
        for given, _, family in (name.rpartition(" ") for name in paper.authors)
    )
    types = "".join(
        f'<PublicationType UI="{number}">{name}</PublicationType>'
        for number, name in publication_types(paper).items()
    )
    mesh = "".join(
        f'<MeshHeading><DescriptorName UI="D000000" MajorTopicYN="N">{escape(term)}'
        "</DescriptorName></MeshHeading>"
        for term in paper.mesh
    )
    ids = "".join(
        f'<ArticleId IdType="{kind}">{escape(value)}</ArticleId>'
        for kind, value in (("pubmed", paper.pmid), ("doi", paper.doi), ("pmc", paper.pmcid))
        if value
    )
    venue = escape(paper.venue)
    title = paper.title if paper.title.endswith((".", "?")) else f"{paper.title}."
    return (
        '<PubmedArticle><MedlineCitation Status="MEDLINE" Owner="NLM">'
        f'<PMID Version="1">{paper.pmid}</PMID><Article PubModel="Print"><Journal>'
        f'<JournalIssue CitedMedium="Print"><PubDate>{date}</PubDate></JournalIssue>'
        f"<Title>{venue}</Title><ISOAbbreviation>{venue}</ISOAbbreviation></Journal>"
        f"<ArticleTitle>{escape(title)}</ArticleTitle>"
        "<Pagination><MedlinePgn>1</MedlinePgn></Pagination>"
        f"{_unless_empty('Abstract', abstract)}{_unless_empty('AuthorList', authors)}"
        f"<Language>eng</Language><PublicationTypeList>{types}</PublicationTypeList></Article>"
        f"<MedlineJournalInfo><MedlineTA>{venue}</MedlineTA></MedlineJournalInfo>"
        f"{_unless_empty('MeshHeadingList', mesh)}</MedlineCitation><PubmedData>"
        f"<PublicationStatus>ppublish</PublicationStatus><ArticleIdList>{ids}</ArticleIdList>"
        "</PubmedData></PubmedArticle>"
    )


def _quoted(text: str) -> str:
    return f'"{escape(text)}"'


def _each(tag: str, texts: Iterable[str | None]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts if text)


def _unless_empty(tag: str, inner: str) -> str:
    return inner and f"<{tag}>{inner}</{tag}>"


def _xml(root: str, inner: str) -> Said:
    head = f'<?xml version="1.0" encoding="UTF-8" ?>\n<!DOCTYPE {root} PUBLIC {_DTDS[root]}>'
    return Said(f"{head}\n<{root}>{inner}</{root}>\n", content_type=XML)
