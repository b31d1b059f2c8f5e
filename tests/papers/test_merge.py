from tests.papers.replies import TITLE
from tools.records.source import Hit, SourceInfo
from tools.search.papers.literature import abstract_document
from tools.search.papers.merge import merge_papers


def paper(name, title=None, abstract="", **known):
    read_as = "abstract" if abstract else "snippet"
    url = f"https://{name}.example/"
    title = title or f"A long title of {name}"
    return Hit(
        SourceInfo(url=url, title=title, kind="paper", read_as=read_as, **known), abstract, name
    )


def page(url, title=TITLE):
    return Hit(SourceInfo(url=url, title=title), "From a search engine", "web")


def providers(hits):
    return [hit.provider for hit in merge_papers(hits)]


def test_a_later_record_joins_two_earlier_ones():
    first, other = merge_papers(
        [
            paper("a", doi="10.5555/OWL", citation_count=0, abstract="Long and without labels."),
            paper("other"),
            paper("b", pmid="11", retracted=True, abstract="AIM\tShort.", authors=["Ada Tyto"]),
            paper("c", doi="10.5555/owl", pmid="11", pmcid="PMC2"),
        ]
    )
    assert (first.provider, other.provider, first.info.url) == ("a", "other", "https://a.example/")
    assert (first.info.doi, first.info.pmid, first.info.pmcid) == ("10.5555/OWL", "11", "PMC2")
    assert (first.snippet, first.info.read_as) == ("AIM\tShort.", "abstract")
    assert first.info.retracted
    assert (first.info.citation_count, first.info.authors) == (0, ["Ada Tyto"])


def test_a_preprint_merges_with_its_published_version_by_title():
    early = paper("a", TITLE, arxiv_id="2101.00001", venue="arXiv", year=2020, preprint=True)
    late = paper("b", f"RETRACTED: {TITLE.upper()}.", doi="10.5555/owl", venue="Owls", year=2021)
    (hit,) = merge_papers([early, late])
    assert (hit.info.venue, hit.info.year, hit.info.preprint) == ("Owls", 2021, False)
    assert (hit.info.arxiv_id, hit.info.doi) == ("2101.00001", "10.5555/owl")


def test_one_title_is_two_papers_if_ids_disagree():
    hits = [
        paper("a", TITLE, doi="10.5555/1"),
        paper("b", TITLE),
        paper("c", TITLE, doi="10.5555/2"),
    ]
    assert providers(hits) == ["a", "c"]


def test_a_short_title_needs_the_same_year_and_author():
    hits = [
        paper("a", "Editorial", year=2020, authors=["Ada Tyto"]),
        paper("b", "Editorial", year=2020, authors=["Bo Bubo"]),
        paper("c", "Editorial", year=2020, authors=["A. Tyto"]),
    ]
    assert providers(hits) == ["a", "b"]


def test_a_web_hit_merges_only_by_the_address_of_an_id():
    blog, pdf = page("https://blog.example/"), page("https://arxiv.org/pdf/2101.00001v2")
    known = paper("a", TITLE, "Owls slept.", doi="10.48550/arXiv.2101.00001")
    merged, passed = merge_papers([pdf, blog, known])
    assert (merged.info.kind, merged.snippet, passed) == ("paper", "Owls slept.", blog)
    pages = [pdf, blog, page("https://arxiv.org/abs/2101.00001")]
    assert merge_papers(pages) == pages


def test_an_abstracts_labels_become_headings():
    document = abstract_document(paper("a", abstract="Owls.\nRESULTS\tThey slept."))
    blocks = [(block.headings, block.text) for block in document.blocks]
    assert blocks == [(("Abstract",), "Owls."), (("RESULTS",), "They slept.")]
    assert document.info.read_as == "abstract"
    assert abstract_document(paper("a")).blocks == ()
    assert abstract_document(page("https://blog.example/")).info.read_as == "snippet"
