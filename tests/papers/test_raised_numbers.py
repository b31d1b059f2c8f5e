import re

import pytest

from tests.papers import replies
from tests.papers.replies import EFETCH, ESEARCH, EUROPE, jats
from tools.evidence.notes import as_prose
from tools.reading.passages import cut
from tools.records.source import Document, SourceInfo
from tools.search.papers.jats import read_article
from tools.search.papers.literature import abstract_document
from tools.search.papers.markup import plain
from tools.search.query import Query
from tools.search.searcher import Searcher
from utils.control import Control
from utils.http import Reply
from utils.text import one_line

CASES = [
    ("10<sup>6</sup>", "10⁶"),
    ("1.5 × 10<sup>−3</sup> or 2<sup>64</sup>", "1.5 × 10⁻³ or 2⁶⁴"),
    ("<italic>10</italic><sup><bold>6</bold></sup>", "10⁶"),
    ("<math><msup><mn>10</mn><mrow><mo>−</mo><mn>6</mn></mrow></msup></math>", "10⁻⁶"),
    ("2<sup>1.5</sup>", "2 1.5"),
    ("4 m<sup>2</sup> on the 2<sup>nd</sup>", "4 m2 on the 2nd"),
    ("2019<sup><xref rid='b3'>3</xref></sup>", "2019 3"),
    ("2019<xref rid='b3'><sup>3</sup></xref>", "2019 3"),
    ("2019.<sup>3</sup>", "2019. 3"),
    ("2019<sup>3,4</sup>", "2019 3,4"),
]


def shown(document):
    return [as_prose(passage.text) for passage in cut(document, len, 500, 0)]


def article(body):
    blocks = read_article(Reply(200, {}, jats(body).encode()))
    return Document(SourceInfo(url="http://paper.test/", title="Owls"), blocks)


@pytest.mark.parametrize(("source", "expected"), CASES)
def test_a_power_is_shown_raised_and_a_reference_number_is_not(source, expected):
    document = article(f"<p>We saw {source} owls.</p>")
    assert shown(document) == [f"We saw {expected} owls."]
    assert "".join(re.sub("<.*?>", "", source).split()) in "".join(document.text.split())
    in_json = re.sub(r"<(/?)(sup|xref)", r"<\1jats:\2", source)
    in_json = re.sub(r"<(/?)m", r"<\1mml:m", in_json)
    assert one_line(plain(in_json)) == expected


def test_a_power_survives_in_lists_tables_and_headings():
    power = "10<sup>6</sup> owls"
    document = article(
        f"<sec><title>{power}</title><list><list-item><p>{power}</p></list-item></list>"
        f"<table><tr><td>Barn</td><td>{power}</td></tr></table></sec>"
    )
    assert [as_prose(block.text) for block in document.blocks] == ["10⁶ owls", "Barn – 10⁶ owls"]
    assert document.blocks[0].headings == ("10⁶ owls",)


@pytest.mark.parametrize("service", ["pubmed", "europe_pmc", "semantic_scholar", "openalex"])
def test_a_power_in_an_abstract_reaches_the_passage(services, service):
    title, text = "Sleep in 10<sup>6</sup> owls", "We saw 10<sup>6</sup> owls."
    abstract = f"<Abstract><AbstractText>{text}</AbstractText></Abstract>"
    index = {word: [place] for place, word in enumerate(text.split())}
    routes = {
        ESEARCH: replies.esearch("11"),
        EFETCH: replies.efetch(replies.pubmed_article("11", title, article=abstract)),
        f"{EUROPE}/search": replies.europe_list(
            replies.europe_result(title=title, abstractText=text)
        ),
        f"{replies.SCHOLAR}/search": replies.scholar_list(
            replies.scholar_paper(title=title, abstract=text)
        ),
        "/works": replies.openalex_list(
            replies.openalex_work(title=title, abstract_inverted_index=index)
        ),
    }
    searcher = Searcher(services(routes, service).config, pytest.fail)
    [hit] = searcher.search(Query("owl sleep"), Control(), {"scholar": 1, "pubmed": 1}).hits
    assert hit.info.title == "Sleep in 10⁶ owls"
    assert shown(abstract_document(hit)) == ["We saw 10⁶ owls."]
