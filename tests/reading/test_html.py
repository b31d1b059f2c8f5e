"""What a page shows, in each of the ways in which pages are written."""

import json

import pytest

from tests.reading.samples import sentences
from tools.reading.html_blocks import html_blocks
from tools.reading.omissions import omissions
from tools.reading.parse import parse
from tools.reading.walls import LITTLE_READ
from utils.text import one_line

STORY = "".join(f"<p>{sentences(n, 4)}</p>" for n in (0, 4, 8))
FACT = "The ferry to the reef takes 38 minutes in calm weather."
SHEET = (
    "<style>.old{text-decoration:underline line-through} .up{vertical-align:super}"
    ".seo,.x{display:none} @media print{.a{color:red} .screen{display:none}}"
    ".pane{display:none} .pane.on{display:block}</style>"
)


def read(body, url="http://site.test/page"):
    return parse(f"<!doctype html><title>Reef</title>{SHEET}<body>{body}".encode(), "", url)


def in_article(part):
    return read(f"<article><h1>Reef</h1>{STORY}{part}<p>{sentences(20, 2)}</p></article>")


def math(source):
    return f"<math>\n  {source}\n</math>".replace("[", "<mn>").replace("]", "</mn>")


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("<s>4</s>6 <strike>m</strike>km", "6 km"),
        ("<span style='text-decoration: line-through'>4</span>6", "6"),
        ("<span class=old>4</span><span class='a line-through'>5</span>6", "6"),
        ("<span class=hover:line-through>6</span>", "6"),
        ("H<sub>&#x1g</sub>", "Hg"),
        ("10<span class=up>6</span>", "10⁶"),
        ("10<sup>2</sup>5 10<sup>3</sup>m", "10² 5 10³ m"),
        ("2<sup>1.5</sup>, 2<sup>n</sup>, 2<sup>k+1</sup>", "2^1.5, 2ⁿ, 2^(k+1)"),
        ("5 m s<sup>-1</sup> of <sup>14</sup>CO<sub>2</sub>", "5 m s⁻¹ of ¹⁴CO₂"),
        ("1<sup>st</sup>, 2<sup>e</sup>, 7<sup><a href=#n>[3]</a></sup>", "1st, 2e, 7[3]"),
        ("2<sup>5</sup>/<sub>16</sub> or <sup>3</sup>&frasl;<sub>4</sub>", "2 5⁄16 or ¾"),
        ("2<span class=sr-only>+</span>1<span class=sr-only>/</span>2", "2+1/2"),
        ("noon on <time>3 May</time> <span class=meta>2009</span>", "noon on 3 May 2009"),
        ("2" + math("<mfrac>[1][2]</mfrac>").replace("\n", "").replace(" ", ""), "2 1/2"),
        (math("<mfrac><mrow>[1]<mo>+</mo>[2]</mrow>[4]</mfrac>"), "(1+2)/4"),
        (math("[3]<mo>×</mo><msup>[10]<mrow><mo>−</mo>[6]</mrow></msup>"), "3×10⁻⁶"),
        (math("<msubsup><mi>x</mi>[1][2]</msubsup><msub><mi>p</mi><mi>i</mi></msub>"), "x₁²p_i"),
        (math("[2]<msqrt>[3]</msqrt><mo>=</mo><mroot>[8][3]</mroot>"), "2√(3)=8^(1/3)"),
        (math("[2]<mo>&#x2062;</mo>[3]<mspace/><mi>m</mi>"), "2 3 m"),
        (math("<semantics>[7]<annotation>7.0</annotation></semantics>"), "7"),
        ("<m:math><m:msup><m:mn>10</m:mn><m:mn>6</m:mn></m:msup></m:math>", "10⁶"),
        (f"<span style=display:none>{math('[7]')}</span><img class=math alt=7>", "7"),
        ("<img class=latex alt='10^6'> <script type=math/tex>2^8</script>", "10^6 2^8"),
    ],
)
def test_a_value_reads_as_it_is_shown(source, shown):
    text = in_article(f"<p>The gauge read {source}.</p>").blocks[3].text
    assert one_line(text) == f"The gauge read {shown}."


@pytest.mark.parametrize(
    "frame",
    [
        "<details><summary>Ferry</summary>{}</details>",
        "<button>Ferry</button><div class=panel style=display:none>{}</div>",
        "<h3><button aria-controls=a>Ferry</button></h3><div id=a hidden>{}</div>",
        "<a role=tab href=#a>Ferry</a><a role=tab href=#b>Bus</a><div id=a class=hidden>{}</div>",
        "<button onclick=\"open('a')\">Ferry</button><hr><div id=a style=display:none>{}</div>",
        "<dl><dt>Ferry</dt><dd hidden>{}</dd></dl>",
    ],
)
def test_what_a_click_opens_is_read_under_its_label(frame):
    found = in_article(frame.format(f"<p>{FACT}</p>")).blocks
    assert [block.headings for block in found if block.text == FACT] == [("Ferry",)]


@pytest.mark.parametrize(
    ("attributes", "is_read"),
    [
        ("role=tabpanel hidden aria-hidden=true", True),
        ("hidden=until-found", True),
        ("class=faq-answer style=display:none", True),
        ("data-aos=fade-up style=opacity:0", True),
        ("style='opacity:0;transform:translateY(9px)'", True),
        ("class='wow fadeIn' style=visibility:hidden", True),
        ("class='hidden md:block'", True),
        ("class=screen", True),
        ("class=pane", True),
        ("hidden", False),
        ("class=seo", False),
        ("class=sr-only", False),
        ("style=opacity:0", False),
        ("style=visibility:collapse", False),
        ("style='display:none;transition:all 1s'", False),
        ("role=tabpanel style='font-size:0'", False),
        ("class=tab style='position:absolute;left:-9999px'", False),
    ],
)
def test_text_is_read_only_if_a_visitor_comes_to_see_it(attributes, is_read):
    document = in_article(f"<div {attributes}><p>{FACT}</p></div>")
    assert (FACT in document.text, omissions(document)) == (is_read, [])


def test_answers_are_read_outside_the_article_too():
    answer = f"<div><div><button>Ferry?</button><div hidden><p>{FACT}</p></div></div></div>"
    assert FACT in read(f"<div><article><h1>Reef</h1>{STORY}</article></div>{answer}").text


def test_only_a_cross_is_read_before_an_item():
    items = "<li><i class=fa-check></i>Oil<li><i class=fa-times></i>Gas"
    assert html_blocks(f"<ul>{items}</ul>")[0].text == "Oil\n✗ Gas"


def test_text_for_visitors_without_scripts_is_left_out_beside_an_article():
    assert FACT not in in_article(f"<noscript><p>{FACT}</p></noscript>").text


def test_streamed_parts_take_the_place_of_their_placeholders():
    document = read(
        '<main><h2>Ferry</h2><!--$?--><template id="B:0"></template><p>0 trips</p><!--/$-->'
        f"<h2>Crew</h2>{STORY}</main>"
        '<div hidden id="S:0"><p>It makes <template id="P:1"></template> trips.</p></div>'
        '<div hidden id="S:1">12</div>'
    )
    assert [b.text for b in document.blocks if b.headings == ("Ferry",)] == ["It makes 12 trips."]


@pytest.mark.parametrize(
    ("post", "url"),
    [
        ("<article><p>{}</p></article>", "/page"),
        ("<div class=post><div class=post-content>{}</div></div>", "/page"),
        ("<table class=post><tr><td>Ann<td><div class=postbody>{}</div></table>", "/page"),
        ("<div class=comment><p>{}</p></div>", "/forum/7"),
        ("<div class=comment itemtype=//schema.org/DiscussionForumPosting>{}</div>", "/page"),
    ],
)
def test_every_post_of_a_thread_is_read(post, url):
    posts = [sentences(0, 30), "Try oil.", FACT]
    text = read("<h1>Reef</h1>" + "".join(map(post.format, posts)), f"http://site.test{url}").text
    assert all(each in text for each in posts)


@pytest.mark.parametrize("length", [3, 40])
def test_a_story_is_read_beside_a_teaser_of_any_length(length):
    teaser = f"<article><p>{sentences(50, length)}</p><p>{sentences(99, 2)}</p></article>"
    assert FACT in read(f"<h1>Reef</h1>{teaser}<div>{STORY}</div><div>{FACT}</div>").text


@pytest.mark.parametrize(
    ("rows", "text"),
    [
        ("<tr><td>a<td rowspan=2>1<tr><td>b", "a 1|b 1"),
        ("<tr><td rowspan=2 colspan=2>a<td>1<tr><td>2", "a a 1|a a 2"),
        ("<tbody><tr><td rowspan=0>a<td>1<tr><td>2</tbody><tbody><tr><td>b<td>3", "a 1|a 2|b 3"),
        ("<tr><td colspan=2>All<tr><td>a<td>1", "All|a 1"),
        (
            "<tr><th rowspan=2>Boat<th colspan=2>Fare<tr><th>May<th>June<tr><td>a<td colspan=2>1",
            "Boat Fare May Fare June|a 1 1",
        ),
        ("<tr><td>a<td><svg><title>Yes</title></svg><tr><td>b<td><i title=No></i>", "a Yes|b No"),
        ("<tr><td>a<td><i class='fa fa-check'></i><tr><td>b<td><img src=cross.png>", "a ✓|b ✗"),
        ("<tr><td>a<td><svg></svg><b class=sr-only>Yes</b><tr><td>b<td><img alt=No>", "a Yes|b No"),
        ("<tr><td>a<td class=yes><tr><td>b<td><a href=#n><img alt=No></a>", "a ✓|b No"),
        ("<tr><td>a<td>1<i class=no-wrap style=font:times></i><tr><td>b<td>2", "a 1|b 2"),
        ("<tr><td><img alt=Peru> Peru<td>1<tr><td>b<td><img alt=No hidden>2", "Peru 1|b 2"),
    ],
)
def test_each_row_of_a_table_is_whole(rows, text):
    (block,) = html_blocks(f"<table>{rows}</table>")
    assert block.text.replace("\t", " ").replace("\n", "|") == text


@pytest.mark.parametrize(
    "rest",
    [
        "<div id=root></div><script src=app.js></script>",
        "<main><p>Loading…</p></main>",
        f"<div hidden>{STORY}</div>",
        f"<script type=application/json>{json.dumps({'body': STORY})}</script>",
    ],
    ids=["shell", "waiting", "hidden", "data"],
)
def test_a_page_that_holds_much_more_than_was_read_is_marked(rest):
    document = read(f"<p>{FACT}</p>{rest}")
    assert FACT in document.text and omissions(document) == [LITTLE_READ]


def test_a_short_page_with_scripts_is_not_marked():
    assert omissions(read(f"<p>{FACT}</p><script src=count.js></script>")) == []


def test_converted_html_keeps_what_a_page_would_lose():
    found = html_blocks("<h1>Log</h1><footer>Ann</footer><a href=/>Map</a><del>x</del>", "Log")
    assert [(block.headings, block.text) for block in found] == [((), "Ann"), ((), "Map")]
