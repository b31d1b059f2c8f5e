import os
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest

from tests.fakes.server import Reply
from tests.papers import replies as r
from tools.search.papers.pubmed import PubMed
from tools.search.query import Scope
from utils.http import ServiceFault

POOL = {r.ESEARCH: r.esearch(11, 12, 13), r.EFETCH: r.efetch_any}


def read(services, record, doctype=""):
    routes = {r.ESEARCH: r.esearch(11), r.EFETCH: r.efetch(record, doctype=doctype)}
    (hit,) = services(routes).search(PubMed).hits
    return hit


def counts(answer):
    return [(hit.info.pmid, hit.info.citation_count) for hit in answer.hits]


def test_an_article_keeps_its_text_and_only_its_own_ids(services):
    article = """<Abstract><AbstractText Label="AIM">CO<sub>2</sub> at p &lt; 0.05, n &gt; 3.
    </AbstractText><AbstractText Label="UNLABELLED">10<sup>6</sup> owls, <m:math
    xmlns:m="http://www.w3.org/1998/Math/MathML"><m:mi>x</m:mi></m:math>.</AbstractText></Abstract>
    <AuthorList><Author><LastName>Tyto</LastName><ForeName>Ada</ForeName></Author>
    <Author><CollectiveName>Owl <i>Group</i></CollectiveName></Author></AuthorList>"""
    data = f"""<ArticleIdList><ArticleId IdType="doi">{r.DOI}</ArticleId></ArticleIdList>
    <ReferenceList><Reference><ArticleIdList><ArticleId IdType="pmc">PMC9</ArticleId>
    </ArticleIdList></Reference></ReferenceList>"""
    dated = "<MedlineDate>1998 Dec-1999 Jan</MedlineDate>"
    hit = read(services, r.pubmed_article(11, "On <i>Tyto</i>.", dated, article, data=data))
    assert hit.snippet == "AIM\tCO2 at p < 0.05, n > 3.\n10\u20006 owls, x."
    assert (hit.info.title, hit.info.authors) == ("On Tyto", ["Ada Tyto", "Owl Group"])
    assert (hit.info.year, hit.info.doi, hit.info.pmcid) == (1998, r.DOI, None)
    assert (hit.info.url, hit.info.venue) == ("https://pubmed.ncbi.nlm.nih.gov/11/", "Owl science")


def test_a_book_chapter_is_by_its_authors(services):
    hit = read(
        services,
        """<PubmedBookArticle><BookDocument><PMID>11</PMID><Book><BookTitle>Owl Atlas</BookTitle>
        <PubDate><Year>1993</Year></PubDate><AuthorList Type="editors"><Author><LastName>Bubo
        </LastName></Author></AuthorList></Book><ArticleTitle>Sleep</ArticleTitle>
        <AuthorList Type="authors"><Author><LastName>Tyto</LastName></Author></AuthorList>
        <Abstract><AbstractText>By day.</AbstractText></Abstract></BookDocument>
        </PubmedBookArticle>""",
    )
    assert (hit.info.title, hit.info.venue, hit.info.year) == ("Sleep", "Owl Atlas", 1993)
    assert (hit.info.authors, hit.snippet) == (["Tyto"], "By day.")


@pytest.mark.parametrize(
    ("kind", "link", "retracted"),
    [
        ("Retracted Publication", "ErratumIn", True),
        ("Journal Article", "RetractionIn", True),
        ("Retraction of Publication", "RetractionOf", False),
    ],
)
def test_retractions(services, kind, link, retracted):
    types = f"<PublicationTypeList><PublicationType>{kind}</PublicationType></PublicationTypeList>"
    note = f'<CommentsCorrections RefType="{link}"><RefSource>x</RefSource></CommentsCorrections>'
    notes = f"<CommentsCorrectionsList>{note}</CommentsCorrectionsList>"
    record = r.pubmed_article(11, article=types, citation=notes)
    assert read(services, record).info.retracted is retracted


def test_a_newer_dtd_is_not_fetched_and_its_tags_do_no_harm(services, serve):
    dtds = serve()
    doctype = f'<!DOCTYPE PubmedArticleSet SYSTEM "{dtds.url}/pubmed_990101.dtd">'
    novel = '<Novelty><Year>1</Year></Novelty><Year>2</Year><n:x xmlns:n="urn:new"/>'
    assert read(services, r.pubmed_article(11, article=novel), doctype).info.title == r.TITLE
    assert dtds.requests == []


def test_parsing_writes_nothing_into_the_home_folder(tmp_path):
    script = (
        "from tools.search.papers.pubmed_records import Reply, read_records\n"
        "print(read_records(Reply(200, {}, b'<PubmedArticleSet/>')).hits)"
    )
    not_a_folder = tmp_path / "file"
    not_a_folder.touch()
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=Path(__file__).parents[2],
        env={**os.environ, "HOME": str(not_a_folder)},
        capture_output=True,
        text=True,
    )
    assert (done.stdout, done.stderr) == ("()\n", "")


def test_records_keep_the_order_of_the_search_and_odd_ones_are_counted(services):
    records = [r.pubmed_article(11), "<PubmedArticle/>", r.pubmed_article(13)]
    web = services({r.ESEARCH: r.esearch(13, 12, 11), r.EFETCH: r.efetch(*records)})
    answer = web.search(PubMed)
    assert [hit.info.pmid for hit in answer.hits] == ["13", "11"]
    assert answer.shortfalls == ("sent no readable record for 1 paper",)


@pytest.mark.parametrize("term", ['"Sleep"[MeSH] AND (owl OR bat)', "Tyto A[au]", "the noctur*"])
def test_syntax_is_sent_as_written_and_only_once(services, term):
    web = services({r.ESEARCH: r.esearch()})
    assert web.search(PubMed, term).hits == ()
    assert web.sent(r.ESEARCH, "term") == [term]


def test_a_question_is_asked_with_fewer_words_until_something_is_found(services):
    def search(request):
        return r.esearch(11) if "(melatonin insomnia)" in request.query["term"] else r.esearch()

    web = services({r.ESEARCH: search, r.EFETCH: r.efetch_any})
    assert len(web.search(PubMed, "Does melatonin improve insomnia in owls?").hits) == 1
    assert web.sent(r.ESEARCH, "term")[0] == "melatonin insomnia owls"
    assert web.paths == [r.ESEARCH, r.ESEARCH, r.EFETCH]


def test_a_word_that_pubmed_ignored_is_named(services):
    note = "<ErrorList><PhraseNotFound>owlz</PhraseNotFound></ErrorList>"
    web = services({**POOL, r.ESEARCH: r.esearch(11, more=note)})
    assert web.search(PubMed).shortfalls == ("ignored owlz in the query",)


def test_an_error_with_status_200_is_a_fault(services):
    web = services({r.ESEARCH: Reply("<eSearchResult><ERROR>Down</ERROR></eSearchResult>")})
    with pytest.raises(ServiceFault, match=r"reported an error \(Down\)"):
        web.search(PubMed)


@pytest.mark.parametrize(("sort", "sent"), [("relevance", "relevance"), ("date", "pub_date")])
def test_an_ordinary_search_costs_two_requests(services, sort, sent):
    web = services(POOL, pubmed_email="ada@owls.test", pubmed_api_key="k3y")
    answer = web.search(PubMed, sort=sort, limit=2, scope=Scope(since=date(2023, 5, 6)))
    assert counts(answer) == [("11", None), ("12", None)]
    assert web.paths == [r.ESEARCH, r.EFETCH]
    assert web.server.requests[0].query == {
        "db": "pubmed",
        "retmode": "xml",
        "term": "owl sleep",
        "retmax": "2",
        "sort": sent,
        "datetype": "pdat",
        "mindate": "2023/05/06",
        "maxdate": "2999/12/31",
        "tool": "footnote",
        "email": "ada@owls.test",
        "api_key": "k3y",
    }


def test_the_most_cited_of_a_pool_come_first(services):
    known = r.europe_list(
        r.europe_result("11", citedByCount=1), r.europe_result("12", citedByCount=5)
    )
    batch = f"{r.SCHOLAR}/batch"
    web = services({**POOL, f"{r.EUROPE}/search": known, batch: Reply([{"citationCount": 70}])})
    answer = web.search(PubMed, sort="citations", limit=2)
    assert counts(answer) == [("13", 70), ("12", 5)]
    assert (web.sent(r.ESEARCH, "retmax"), web.sent(r.ESEARCH, "sort")) == (["100"], ["relevance"])
    assert web.server.asked(batch)[0].json == {"ids": ["PMID:13"]}


def test_alone_pubmed_counts_its_own_links(services):
    links = r.elink("pubmed_pubmed_citedin", {11: [], 12: [1, 2], 13: [1]})
    web = services({**POOL, r.ELINK: links}, providers="pubmed")
    assert counts(web.search(PubMed, sort="citations")) == [("12", 2), ("13", 1), ("11", 0)]
    assert web.paths == [r.ESEARCH, r.ELINK, r.EFETCH]


def test_without_any_count_the_papers_still_come_and_that_is_said(services):
    web = services({**POOL, "*": Reply("oops", 500)}, providers="pubmed europe_pmc")
    answer = web.search(PubMed, sort="citations")
    assert len(answer.hits) == 3
    assert "from Europe PMC, which had an error (HTTP 500)" in answer.shortfalls[0]
    assert answer.shortfalls[-1].endswith("in order of relevance")
