"""Made-up replies in the formats of the scholarly services. No paper here exists."""

from tests.fakes.server import Reply

SCHOLAR = "/graph/v1/paper"
EUROPE = "/europepmc/webservices/rest"
ESEARCH, EFETCH, ELINK = (f"/entrez/eutils/{name}.fcgi" for name in ("esearch", "efetch", "elink"))
ARXIV = "/api/query"
TITLE = "Night shifts and sleep in barn owls"
DOI = "10.5555/Owl.1"


def scholar_paper(**changes):
    return {
        "paperId": "abc123",
        "url": "https://www.semanticscholar.org/paper/abc123",
        "title": TITLE,
        "abstract": "Owls slept by day.",
        "authors": [{"name": "Ada Tyto"}],
        "year": 2021,
        "venue": "Owl Science",
        "citationCount": 12,
        "externalIds": {"DOI": DOI},
        **changes,
    }


def scholar_list(*papers):
    return Reply({"total": len(papers), "offset": 0, **({"data": list(papers)} if papers else {})})


def openalex_work(**changes):
    return {
        "id": "https://openalex.org/W7",
        "doi": f"https://doi.org/{DOI.lower()}",
        "title": TITLE,
        "publication_year": 2021,
        "authorships": [{"author": {"display_name": "Ada Tyto"}}],
        "primary_location": {"source": {"display_name": "Owl Science"}},
        "abstract_inverted_index": {"by": [2], "Owls": [0], "day": [3, 5], "slept": [1], "&": [4]},
        "cited_by_count": 9,
        "is_retracted": False,
        "type": "article",
        **changes,
    }


def openalex_list(*works):
    return Reply({"meta": {"count": len(works)}, "results": list(works)})


def europe_result(pmid="11", **changes):
    known = {"id": pmid, "source": "MED", "pmid": pmid, "title": f"{TITLE}.", "pubYear": "2021"}
    return {**known, **changes}


def europe_list(*results):
    return Reply({"version": "6.9", "hitCount": len(results), "resultList": {"result": results}})


def crossref_work(*updates, **changes):
    work = {
        "DOI": DOI,
        "title": [TITLE],
        "container-title": ["Owl Science"],
        "issued": {"date-parts": [[2021]]},
        "updated-by": [{"type": kind} for kind in updates],
        **changes,
    }
    return Reply({"status": "ok", "message": work})


def arxiv_entry(number="2101.00001v2", title=TITLE, more=""):
    return f"""<entry><id>http://arxiv.org/abs/{number}</id><title>{title}</title>
    <summary>  Owls slept
    by day.</summary><published>2021-01-04T10:00:00Z</published>
    <author><name>Ada Tyto</name></author>
    <link title="pdf" href="https://arxiv.org/pdf/{number}"/>{more}</entry>"""


def arxiv_feed(*entries):
    spaces = 'xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom"'
    return Reply(f"<feed {spaces}>{''.join(entries)}</feed>")


def esearch(*pmids, more=""):
    ids = "".join(f"<Id>{pmid}</Id>" for pmid in pmids)
    count = f"<Count>{len(pmids)}</Count>"
    return Reply(f"<eSearchResult>{count}<IdList>{ids}</IdList>{more}</eSearchResult>")


def pubmed_article(pmid, title=TITLE, date="<Year>2021</Year>", article="", citation="", data=""):
    return f"""<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article>
    <Journal><JournalIssue><PubDate>{date}</PubDate></JournalIssue><Title>Owl science</Title>
    </Journal><ArticleTitle>{title}</ArticleTitle>{article}</Article>{citation}</MedlineCitation>
    <PubmedData>{data}</PubmedData></PubmedArticle>"""


def efetch(*records, doctype=""):
    body = f"<PubmedArticleSet>{''.join(records)}</PubmedArticleSet>"
    return Reply(f'<?xml version="1.0" ?>\n{doctype}{body}')


def efetch_any(request):
    return efetch(*(pubmed_article(pmid) for pmid in sorted(request.query["id"].split(","))))


def elink(name, links):
    sets = (
        f"<LinkSet><IdList><Id>{pmid}</Id></IdList><LinkSetDb><LinkName>{name}</LinkName>"
        + "".join(f"<Link><Id>{other}</Id></Link>" for other in others)
        + "</LinkSetDb></LinkSet>"
        for pmid, others in links.items()
    )
    return Reply(f"<eLinkResult>{''.join(sets)}</eLinkResult>")


def jats(body="<p>Owls slept.</p>", front="", back=""):
    body = f"<body>{body}</body>" if body else ""
    return f"<article><front><article-meta>{front}</article-meta></front>{body}{back}</article>"
