import json
from datetime import date

import pytest

from tests.reading.samples import Pdf, sentences
from tools.reading.parse import parse

FEE = "<p>The parking fee at Velmar marsh is 2 euros a day. Tickets come from the machine.</p>"
TODAY = date.today().isoformat()


def dated(top="", head="", bottom="", url="https://marsh.example/parking"):
    body = f"<article><h1>Parking</h1>{top}{FEE * 5}</article>{bottom}"
    page = f"<html><head><title>Parking</title>{head}</head><body>{body}</body></html>"
    info = parse(page.encode(), "text/html; charset=utf-8", url).info
    assert info.date is None or info.date.startswith(str(info.year))
    return info.date or info.year


def meta(name, content):
    return f'<meta name="{name}" content="{content}">'


def linked(**fields):
    data = json.dumps({"@type": "Article", **fields})
    return f'<script type="application/ld+json">{data}</script>'


@pytest.mark.parametrize(
    "top",
    [
        "<p>Published 3 March 2009</p>",
        "<p><b>PUBLISHED: MARCH 3, 2009</b></p>",
        "<p>This article was first published on 3 March 2009.</p>",
        "<p>Posted by Ann Lee on Tuesday, March 3rd, 2009</p>",
        "<p>By Ann Lee | Mar. 3, 2009 | 4 min</p>",
        "<dl><dt>Published</dt><dd>2009-03-03</dd></dl>",
        '<p><time datetime="2009-03-03T10:00:00Z">Long ago</time></p>',
        "<p>Written by Ann Lee on the 3rd of March 2009</p>",
        "<p>Created: 3 March 2009</p>",
        "<p>Erstellt am 3. März 2009</p>",
        "<p>Veröffentlicht am 03.03.2009</p>",
        "<p>Publicado el 3 de marzo de 2009</p>",
        "<p>发布时间：2009年3月3日</p>",
    ],
)
def test_a_dateline_dates_the_page(top):
    assert dated(top) == "2009-03-03"


@pytest.mark.parametrize(
    "where",
    [
        {"top": "<p>The marsh was opened on 3 March 2009.</p>"},
        {"top": "<p>The rule was published on 3 March 2009.</p>"},
        {"top": "<p>The rule, published on 3 March 2009, is still in force.</p>"},
        {"top": "<p>Published on 3 March 2009, the rule is still in force.</p>"},
        {"top": "<p>Published in 2009, the rule is still in force at the marsh.</p>"},
        {"top": '<p>Deadline: <time datetime="2009-03-03">3 March 2009</time></p>'},
        {"top": "<table><tr><th>Opened</th><td>3 March 2009</td></tr></table>"},
        {"top": "<h2>3 March 2009</h2>"},
        {"top": f"<p>{TODAY}</p>"},
        {"top": "<p>Published 3 March 2099</p>"},
        {"head": '<meta itemprop="copyrightYear" content="2021">'},
        {"head": meta("date", "1970-01-01T00:00:00Z")},
        {"bottom": "<footer>© 2009-2024 Velmar Trust</footer>"},
        {"bottom": '<div class="comments"><p>Posted on 3 March 2021</p></div>'},
        {"bottom": "<aside><p>Updated 3 March 2021</p></aside>"},
    ],
)
def test_other_dates_do_not(where):
    assert dated(**where) is None


@pytest.mark.parametrize(
    "where",
    [
        {"top": "<p>Published 3 March 2009 | Updated 5 May 2021</p>"},
        {"top": "<p>Published 3 March 2009</p>", "bottom": "<p>Last updated: May 5, 2021</p>"},
        {"head": linked(datePublished="2009-03-03", dateModified="2021-05-05T08:00:00Z")},
        {"head": meta("date", "2009-03-03") + meta("article:modified_time", "2021-05-05")},
        {"bottom": "<footer>This page was last edited on 5 May 2021, at 10:00.</footer>"},
        {"top": "<p>This post was published on 3 March 2009 and updated on 5 May 2021.</p>"},
        {"url": "https://marsh.example/2021/05/05/parking"},
    ],
)
def test_the_last_update_counts(where):
    assert dated(**where) == "2021-05-05"


def test_neither_the_time_of_serving_nor_a_papers_new_page_is_an_update():
    assert dated(head=linked(datePublished="2009-03-03", dateModified=TODAY)) == "2009-03-03"
    stamp = meta("article:modified_time", TODAY)
    assert dated("<p>Published 3 March 2009</p>", head=stamp) == "2009-03-03"
    assert dated(head=stamp) == str(TODAY)
    paper = meta("citation_date", "1959 Mar 3") + meta("article:modified_time", "2021-05-05")
    assert dated(head=paper) == "1959-03-03"


@pytest.mark.parametrize(
    "where",
    [
        {"head": meta("citation_publication_date", "2009")},
        {"head": meta("citation_publication_date", "2009/03")},
        {"head": meta("citation_publication_date", "2009 Mar-Apr")},
        {"top": "<p>Last reviewed: March 2009</p>"},
        {"top": "<p>Published 03/04/2009</p>"},
    ],
)
def test_no_day_is_made_up(where):
    assert dated(**where) == 2009


def test_a_pdf_has_the_day_that_it_states():
    pdf = Pdf()
    pdf.line("Published: 3 March 2009").text(sentences(0, 6), y=130)
    info = parse(pdf.save(), "", "https://marsh.example/fees.pdf").info
    assert (info.year, info.date) == (2009, "2009-03-03")
