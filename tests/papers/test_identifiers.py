import pytest

from tools.search.papers.identifiers import paper_id, paper_ids_in

SPELLINGS = {
    "doi:10.5555/owl(21)7-x": [
        " 10.5555/Owl(21)7-X ",
        "DOI: 10.5555/owl(21)7-x",
        "https://doi.org/10.5555/owl%2821%297-x?via=mail",
        "dx.doi.org/10.5555/owl(21)7-x",
    ],
    "PMID:123": [
        "PMID: 123",
        "pmid 123",
        "https://pubmed.ncbi.nlm.nih.gov/123/",
        "http://www.ncbi.nlm.nih.gov/pubmed/123",
        "https://europepmc.org/article/MED/123",
    ],
    "PMC123": [
        "pmc123",
        "PMCID: PMC123",
        "https://pmc.ncbi.nlm.nih.gov/articles/PMC123/pdf/owl.pdf",
        "https://www.ncbi.nlm.nih.gov/pmc/articles/123",
    ],
    "arXiv:2101.00001": [
        "2101.00001",
        "arXiv: 2101.00001v3",
        "https://arxiv.org/pdf/2101.00001v2.pdf",
        "10.48550/arXiv.2101.00001",
        "https://doi.org/10.48550/ARXIV.2101.00001",
    ],
    "arXiv:math/0309136": ["math.GT/0309136", "https://arxiv.org/abs/math/0309136v1"],
    "arXiv:hep-th/9901001": ["hep-th/9901001"],
}


@pytest.mark.parametrize("expected", SPELLINGS)
def test_every_spelling_gives_one_id_whose_page_gives_it_back(expected):
    assert {str(paper_id(text)) for text in SPELLINGS[expected]} == {expected}
    assert str(paper_id(paper_id(expected).url)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "",
        "123",
        "2024.1234",
        "10.5/10",
        "10.5555/",
        "10.5555/../../other",
        "https://doi.org/10.5555/%2E%2E/other",
        "10.5555/owl and more",
        "10.5555/a\x1bb",
        "docs/0101001",
        "https://notdoi.org/10.5555/owl",
        "https://arxiv.org.owls.example/abs/2101.00001",
        "http://[",
    ],
)
def test_other_text_is_no_id(text):
    assert paper_id(text) is None


def test_ids_in_a_sentence_come_without_its_punctuation():
    text = (
        "Compare (10.5555/owl(21)7), PMID: 123, pmid 123 and PMC9 with arXiv:0704.0001, "
        "2101.00001 or “doi:10.5555/b”."
    )
    assert paper_ids_in(text) == [
        "10.5555/owl(21)7",
        "PMID: 123",
        "PMC9",
        "arXiv:0704.0001",
        "2101.00001",
        "doi:10.5555/b",
    ]
    assert paper_ids_in("总结10.5555/owl，谢谢") == ["10.5555/owl"]


def test_numbers_and_addresses_in_a_sentence_are_no_ids():
    text = "It cost $2101.00001, rose to 2012.3456, see https://doi.org/10.5555/owl or 10.5555/."
    assert paper_ids_in(text) == []
