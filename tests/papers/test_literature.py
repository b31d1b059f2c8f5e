import pytest

from tests.fakes.server import Reply
from tests.papers import replies as r
from tools.records.source import Hit, SourceInfo
from tools.search.papers.identifiers import paper_id
from tools.search.papers.literature import FullText, Neighbours
from utils.control import Control
from utils.errors import Cancelled

DOI = r.DOI.lower()
EUROPE = f"{r.EUROPE}/search"
UNPAYWALL = f"/v2/{DOI}"
EMAIL = {"pubmed_email": "ada@owls.test"}
NOTHING = {EUROPE: r.europe_list(), r.ESEARCH: r.esearch(), r.EFETCH: r.efetch()}


def info(name="a", **known):
    return SourceInfo(url=f"https://{name}.example/", title=r.TITLE, kind="paper", **known)


@pytest.mark.parametrize(
    ("written", "path", "reply"),
    [
        (r.DOI, f"/works/doi:{DOI}", Reply(r.openalex_work())),
        (r.DOI, EUROPE, r.europe_list(r.europe_result(doi=DOI))),
        (r.DOI, f"/crossref/works/{DOI}", r.crossref_work()),
        (r.DOI, f"{r.SCHOLAR}/DOI:{DOI}", Reply(r.scholar_paper())),
        ("PMID 11", r.EFETCH, r.efetch_any),
        ("PMC22", EUROPE, r.europe_list(r.europe_result(pmcid="PMC22"))),
        ("2101.00001v1", r.ARXIV, r.arxiv_feed(r.arxiv_entry())),
    ],
)
def test_any_one_service_is_enough_to_look_a_paper_up(services, written, path, reply):
    found = services({**NOTHING, path: reply}).literature.look_up(paper_id(written), Control())
    assert [hit.info.title for hit in found.hits] == [r.TITLE]
    assert (found.failures, found.answered) == ((), True)


def test_a_look_up_goes_on_until_it_has_an_abstract(services):
    abstract = "<jats:title>Abstract</jats:title><jats:p>Owls.</jats:p><jats:p>Sleep.</jats:p>"
    authors = [{"given": "Ada", "family": "Tyto"}, {"name": "Owl Group"}]
    web = services(
        {
            f"/works/doi:{DOI}": Reply(
                r.openalex_work(abstract_inverted_index=None, authorships=[])
            ),
            EUROPE: Reply("oops", 500),
            f"/crossref/works/{DOI}": r.crossref_work(
                "retraction", abstract=abstract, author=authors
            ),
        }
    )
    found = web.literature.look_up(paper_id(DOI), Control())
    (hit,) = found.hits
    assert (hit.snippet, hit.info.authors) == ("Owls. Sleep.", ["Ada Tyto", "Owl Group"])
    assert (hit.info.retracted, hit.info.citation_count) == (True, 9)
    assert [failure.target for failure in found.failures] == ["Europe PMC"]
    assert web.paths[-1].startswith("/crossref")


def test_another_paper_is_not_taken_for_an_unknown_one(services):
    routes = {EUROPE: r.europe_list(r.europe_result()), r.ESEARCH: r.esearch(11)}
    web = services({**routes, r.EFETCH: r.efetch_any})
    found = web.literature.look_up(paper_id(DOI), Control())
    assert (found.hits, found.failures, found.answered) == ((), (), True)


def test_a_look_up_names_the_services_that_it_would_need(services):
    found = services(providers="pubmed").literature.look_up(paper_id("2101.00001"), Control())
    assert not found.answered
    assert "search.providers needs one of arxiv" in found.failures[0].reason


def test_only_missing_counts_are_asked_for(services):
    infos = [info(pmid="11"), info(pmid="12", citation_count=0), info(doi=DOI), info()]
    counted = r.europe_list(r.europe_result("11", citedByCount=4))
    routes = {EUROPE: counted, f"{r.SCHOLAR}/batch": Reply([None])}
    web = services({**routes, "/works": r.openalex_list(r.openalex_work())})
    found = web.literature.with_counts([Hit(each, "", "x") for each in infos], Control())
    assert [hit.info.citation_count for hit in found.hits] == [4, 0, 9, None]
    assert (web.sent(EUROPE, "query"), found.failures) == (["(EXT_ID:11) AND SRC:MED"], ())


def test_retractions_are_asked_in_batches_and_crossref_gets_the_rest(services):
    works = [r.openalex_work(doi=f"10.5555/{name}", is_retracted=name == "a") for name in "ab"]
    types = "<PublicationType>Retracted Publication</PublicationType>"
    record = r.pubmed_article(12, article=f"<PublicationTypeList>{types}</PublicationTypeList>")
    web = services(
        {
            "/works": r.openalex_list(*works),
            r.EFETCH: r.efetch(record),
            "/crossref/works/10.5555/d": r.crossref_work("correction", "retraction"),
            "/crossref/works/10.5555/e%2Cf": r.crossref_work("correction"),
        }
    )
    infos = [
        info("a", doi="10.5555/A", pmid="11"),
        info("b", doi="10.5555/b"),
        info("c", pmid="12"),
        info("d", doi="10.5555/d"),
        info("e", doi="10.5555/e,f"),
        info("arxiv", doi="10.48550/arXiv.2101.00001"),
        info("known", doi="10.5555/k", retracted=True),
    ]
    urls, failures = web.literature.retracted(infos, Control())
    assert (urls, failures) == ({info(name).url for name in ("a", "c", "d", "known")}, [])
    assert web.sent("/works", "filter") == ["doi:10.5555/a|10.5555/b|10.5555/d"]
    assert web.sent(r.EFETCH, "id") == ["12"]
    assert len(web.paths) == 4


def test_a_later_fault_loses_no_retraction(services):
    routes = {"/crossref/works/10.5555/a": r.crossref_work("retraction"), "*": Reply("oops", 500)}
    infos = [info(name, doi=f"10.5555/{name}") for name in "abc"]
    urls, (failure,) = services(routes, "crossref").literature.retracted(infos, Control())
    assert urls == {infos[0].url}
    assert failure.reason.startswith("Asked for retractions, Crossref at")


def test_full_text_comes_from_europe_pmc_once_the_pmc_id_is_known(services):
    found = r.europe_list(r.europe_result(pmcid="PMC22"))
    web = services({EUROPE: found, f"{r.EUROPE}/PMC22/fullTextXML": Reply(r.jats())})
    text = web.literature.full_text(info(pmid="11", read_as="abstract"), Control())
    assert (text.document.text, text.urls, text.failures) == ("Owls slept.", (), ())
    assert text.document.info == info(pmid="11", pmcid="PMC22", read_as="full")


def test_a_manuscript_comes_from_pubmed_central(services):
    web = services({r.EFETCH: Reply(f"<pmc-articleset>{r.jats()}</pmc-articleset>")})
    text = web.literature.full_text(info(pmcid="PMC22"), Control())
    assert (text.document.text, text.failures) == ("Owls slept.", ())
    assert (web.sent(r.EFETCH, "db"), web.sent(r.EFETCH, "id")) == (["pmc"], ["22"])


def test_arxivs_pdf_follows_endpoints_and_providers(services):
    paper = info(arxiv_id="2101.00001", pdf_url="https://arxiv.org/pdf/2101.00001v2")
    web = services()
    assert web.literature.full_text(paper, Control()).urls == (f"{web.server.url}/pdf/2101.00001",)
    assert services(providers="pubmed").literature.full_text(paper, Control()).urls == ()


def test_open_copies_are_pdfs_first(services):
    page = {"url": "https://owls.example/page", "url_for_pdf": None}
    places = [page, {"url_for_pdf": "https://owls.example/2.pdf", "url": "file:///2.pdf"}]
    copies = Reply({"is_oa": True, "best_oa_location": page, "oa_locations": places})
    web = services({**NOTHING, UNPAYWALL: copies}, **EMAIL)
    text = web.literature.full_text(info(doi=DOI, pdf_url="https://owls.example/1.pdf"), Control())
    assert [url.rpartition("/")[2] for url in text.urls] == ["1.pdf", "2.pdf", "page"]
    assert web.sent(UNPAYWALL, "email") == ["ada@owls.test"]


@pytest.mark.parametrize("address", [None, "you@example.com", "no address", "ada@owls.test"])
def test_a_closed_paper_is_no_failure_and_unpaywall_needs_a_real_address(services, address):
    closed = Reply({"is_oa": False, "best_oa_location": None})
    web = services({**NOTHING, UNPAYWALL: closed}, pubmed_email=address)
    assert web.literature.full_text(info(doi=DOI), Control()) == FullText(None, (), ())
    assert (UNPAYWALL in web.paths) == (address == "ada@owls.test")


def test_neighbours_are_the_most_cited_and_a_withheld_list_comes_from_openalex(services):
    citing = [
        {"paperId": None, "title": "An unmatched line"},
        r.scholar_paper(title="Little cited", citationCount=1),
        r.scholar_paper(title="Much cited"),
    ]
    web = services(
        {
            f"{r.SCHOLAR}/DOI:{DOI}/citations": Reply(
                {"data": [{"citingPaper": p} for p in citing]}
            ),
            f"{r.SCHOLAR}/DOI:{DOI}/references": Reply({"data": None}),
            f"/works/doi:{DOI}": Reply(r.openalex_work()),
            "/works": r.openalex_list(r.openalex_work(title="Earlier")),
        }
    )
    found = web.literature.neighbours(info(doi=DOI), 1, Control())
    assert [hit.info.title for hit in found.references + found.citations] == [
        "Earlier",
        "Much cited",
    ]
    assert (found.citations[0].snippet, found.failures) == ("Owls slept by day.", ())
    assert web.sent("/works", "filter") == ["cited_by:W7"]


def test_neighbours_fall_back_on_pubmeds_links(services):
    links = r.elink("pubmed_pubmed_refs", {11: [5, 4, 3]})
    web = services({r.ELINK: links, r.EFETCH: r.efetch_any, "*": Reply("slow down", 429)})
    found = web.literature.neighbours(info(pmid="11"), 2, Control())
    assert ([hit.info.pmid for hit in found.references], found.citations) == (["5", "4"], ())
    assert [failure.target for failure in found.failures] == ["Semantic Scholar", "OpenAlex"]


def everything(literature, paper, control):
    """The failures of each job."""
    return [
        literature.with_counts([Hit(paper, "", "x")], control).failures,
        literature.retracted([paper], control)[1],
        literature.full_text(paper, control).failures,
        literature.neighbours(paper, 3, control).failures,
    ]


def repeat_the_address(request):
    return Reply({"error": request.query.get("email") or request.query.get("mailto")}, 400)


@pytest.mark.parametrize("reply", [Reply("", 429), Reply("<html/>"), repeat_the_address])
def test_when_all_services_fail_each_job_says_so_and_keeps_the_address_out(services, reply):
    literature = services({"*": reply}, **EMAIL).literature
    found = literature.look_up(paper_id(DOI), Control())
    failures = [found.failures, *everything(literature, info(doi=DOI, pmid="11"), Control())]
    assert not found.answered
    assert [len(each) for each in failures] == [5, 4, 3, 2, 3]
    assert "owls.test" not in str(failures)


@pytest.mark.parametrize(("providers", "origin"), [("searxng", "public"), ("pubmed", "local")])
def test_nothing_is_sent_without_leave_or_about_a_local_file(services, providers, origin):
    web = services(providers=providers, **EMAIL)
    paper = info(doi=DOI, pmid="11", pmcid="PMC22", origin=origin)
    assert not any(everything(web.literature, paper, Control()))
    assert web.literature.neighbours(paper, 3, Control()) == Neighbours((), (), ())
    assert web.paths == []


def test_cancelling_is_not_swallowed(services):
    control = Control()
    control.cancel()
    with pytest.raises(Cancelled):
        services().literature.look_up(paper_id(DOI), control)
