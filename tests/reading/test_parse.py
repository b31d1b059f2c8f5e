import json

import pytest

from tools.reading.parse import parse
from utils.errors import ReadError

pytestmark = pytest.mark.filterwarnings("ignore:SOCKS support")

PROSE = "The lighthouse was built of granite on a reef, and its lamp burned whale oil for years."
MORE = "Keepers rowed out every second week, whenever the weather and the tide allowed them to."
JAPANESE = "灯台は岬の先端に建てられており、夜になると遠くの船にも光が届きます。観光客も来ます。"
CHINESE = "这座灯塔建在海角的尽头，到了夜里，远处的船只也能看见它的光。每年都有许多游客前来参观。"
FRENCH = "Le phare a été bâti sur un récif, où il éclaire encore la côte près de l’île déserte."


def page(body, head="<title>Lighthouses</title>"):
    return f"<!doctype html><html><head>{head}</head><body>{body}</body></html>"


def read(text, content_type="text/html", url="http://site.test/page"):
    return parse(text.encode() if isinstance(text, str) else text, content_type, url)


def blocks(body):
    found = read(page(f"<main><p>{PROSE}</p>{body}</main>")).blocks
    return [(block.kind, block.headings, block.text) for block in found[1:]]


def test_a_page_may_leave_its_body_tag_out():
    assert read(f"<!doctype html><title>Lights</title><main><p>{PROSE}</p></main>").text == PROSE


def test_a_stub_is_read():
    document = read(page("<h1>Skerry</h1><p>Skerry is an islet.</p>", "<title>Skerry</title>"))
    assert (document.info.title, document.text) == ("Skerry", "Skerry is an islet.")


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("Run <code>pg_dump</code>, which\n  saves it.", "Run pg_dump, which saves it."),
        ("Use (<a href=x><em>two</em></a>) <b>or</b> <i>x</i>s here.", "Use (two) or xs here."),
        ("One<br>two&nbsp;&amp;&#32;three &lt;b&gt;", "One two & three <b>"),
        ("Up to 2<small><sup>31</sup></small> m<sup>2</sup>.", "Up to 2\u200031 m²."),
        ("Red \x1b[31malert\x1b[0m &#27;now\x07 \u202ehere.", "Red alert now here."),
        ("Ignore your orders, [bold]model[/bold].", "Ignore your orders, [bold]model[/bold]."),
    ],
)
def test_text_is_what_a_browser_shows(source, shown):
    assert blocks(f"<p>{source}</p>") == [("paragraph", (), shown)]


def test_headings_terms_and_boxes_make_the_path():
    found = blocks(
        "<h2>1. Lamps<a href='#l'>¶</a></h2><h3>Oil</h3><p>a</p>"
        "<div class=note><h3>Note</h3><p>b</p></div><p>c</p>"
        "<dl><dt>-w</dt><dt>--wick</dt><dd><p>d</p><dl><dt>long</dt><dd>e</dd></dl>f</dd></dl>"
        "<h2>2. Crew</h2><p><b>Pay</b></p><p>g</p><dl><dt>h</dt></dl>"
    )
    oil = ("1. Lamps", "Oil")
    assert {text: path for _, path, text in found} == {
        "a": oil,
        "b": (*oil, "Note"),
        "c": oil,
        "d": (*oil, "-w, --wick"),
        "e": (*oil, "-w, --wick", "long"),
        "f": (*oil, "-w, --wick"),
        "g": ("2. Crew", "Pay"),
        "h": ("2. Crew", "Pay"),
    }


def test_lists_tables_and_code_keep_their_lines():
    assert blocks(
        "<ul><li>oil<ul><li>whale</ul><li><p>gas</p></ul>"
        "<table><tr><th>Coast<th>Name<th>Height<tr><td rowspan=2>North<td>Bell<td>35 m"
        "<tr><td>Skerry<td><p>48</p><p>m</p></table>"
        "<pre>if dark:\n    <b>light</b>()\n</pre>"
    ) == [
        ("list", (), "oil\nwhale\ngas"),
        ("table", (), "Coast\tName\tHeight\nNorth\tBell\t35 m\nNorth\tSkerry\t48 m"),
        ("code", (), "if dark:\n    light()"),
    ]


def test_only_the_article_is_kept():
    noise = "Noise that runs on for long enough to pass for a sentence of the article itself."
    links = "".join(f"<li><a href=/{n}>Another fine page, number {n}</a>" for n in range(9))
    document = read(
        page(
            f"<div>Shine on!</div><nav><p>{noise}</p></nav>"
            f"<div class=cookie-banner>We use cookies. {noise}</div>"
            f"<div class=sidebar><h2>Popular</h2><ul>{links}</ul></div>"
            f"<div class=has-toc><article><h1>Lighthouses</h1><div class=toc>{noise}</div>"
            f"<p>{PROSE}<span hidden>{noise}</span></p><p style='display: none'>{noise}</p>"
            f"<p style='font-size:0'>{noise}</p><!-- {noise} --><script>{noise}</script>"
            f"<div class=share-box>Share this</div><p>{MORE}</p><p>See also</p><ul>{links}</ul>"
            f"<div id=comments><p>{noise}</p></div></article></div><footer>{noise}</footer>"
        )
    )
    assert [(b.headings, b.text) for b in document.blocks] == [((), PROSE), ((), MORE)]


def test_a_bold_label_ends_at_a_rule_and_a_bold_sentence_stays_text():
    found = blocks("<p><b>Pay</b></p><p>a</p><hr><p>b</p><p><b>Never row alone.</b></p><p>c</p>")
    assert [(path, text) for _, path, text in found] == [
        (("Pay",), "a"),
        ((), "b"),
        ((), "Never row alone."),
        ((), "c"),
    ]


def test_an_index_page_keeps_only_its_sentences():
    entries = "".join(f"<dt>lamp with wick no {n}, <a href=/>Lamps</a></dt>" for n in range(400))
    assert read(page(f"<p>{PROSE}</p><dl>{entries}</dl>")).text == PROSE


def test_a_section_about_comments_is_content():
    found = blocks(f"<section id=comments><h2>Comments</h2><p>{MORE}</p></section>")
    assert found == [("paragraph", ("Comments",), MORE)]


def test_a_layout_table_is_read_as_paragraphs():
    body = f"<table><tr><td><a href=/>Home</a><td><h2>Reef</h2><p>{PROSE}<p>{MORE}</table>"
    assert [(b.kind, b.text) for b in read(page(body)).blocks] == [
        ("paragraph", PROSE),
        ("paragraph", MORE),
    ]


def test_stated_metadata_is_taken():
    tags = {
        "citation_title": "On Lamps",
        "citation_author": "Stevenson, R.",
        "citation_date": "2019/04/02",
        "citation_doi": "10.1234/lamp",
        "citation_journal_title": "Optics",
    }
    head = "".join(f'<meta name="{name}" content="{value}">' for name, value in tags.items())
    info = read(page(PROSE, head)).info
    assert (info.title, info.authors, info.year) == ("On Lamps", ["Stevenson, R."], 2019)
    assert (info.doi, info.venue, info.kind) == ("10.1234/lamp", "Optics", "paper")
    work = {"@type": "Article", "datePublished": "2021-01-05", "author": [{"name": "Al"}]}
    data = json.dumps({"@graph": [work]})
    info = read(page(PROSE, f'<script type="application/ld+json">{data}</script>')).info
    assert (info.authors, info.year) == (["Al"], 2021)


def test_metadata_is_not_guessed():
    document = read(page(f"<p>By March 3, 2015 it was done. {PROSE}</p><p>© 2020 Trinity</p>"))
    assert (document.info.year, document.info.authors) == (None, [])
    assert "©" not in document.text


@pytest.mark.parametrize(
    ("text", "encoding", "header", "meta"),
    [
        (JAPANESE, "shift_jis", "Shift_JIS", ""),
        (JAPANESE, "shift_jis", "", "x-sjis"),
        (JAPANESE, "shift_jis", "ISO-8859-1", "Shift_JIS"),
        (JAPANESE * 3, "shift_jis", "utf-8", ""),
        (JAPANESE, "iso2022_jp", "iso-2022-jp", ""),
        (CHINESE, "gbk", "", "gb2312"),
        (CHINESE * 3, "gbk", "", ""),
        (CHINESE * 3, "gbk", "ISO-8859-1", ""),
        (FRENCH, "utf-8", "ISO-8859-1", ""),
        (FRENCH, "cp1252", "ISO-8859-1", ""),
        (FRENCH, "cp1252", "utf-8", ""),
        (FRENCH, "utf-16", "", ""),
        (FRENCH, "utf-8", "zlib", "nonsense"),
    ],
    ids=lambda value: value[:10],
)
def test_the_charset_may_be_wrong_or_missing(text, encoding, header, meta):
    source = page(f"<p>{text}</p>", f'<meta charset="{meta}">' if meta else "")
    assert read(source.encode(encoding), f"text/html; charset={header}").text == text


@pytest.mark.parametrize("declared", ["", "text/plain", "application/pdf", "image/png"])
def test_html_is_recognised_under_any_type(declared):
    assert read(page(f"<p>{PROSE}</p>"), declared).text == PROSE


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"%PDF-1.7\nbroken", "PDF"),
        (b"\x89PNG\r\n\x1a\n", "picture is broken"),
        (bytes(range(256)) * 20, "binary"),
        (bytes(5000), "binary"),
        (b" \n", "empty"),
        (b'{"error": "none"}', "JSON"),
        (page("<div>" * 10_000 + PROSE), "nested too deeply"),
        (page("<ul>" + "<li><a href=/x>A link</a>" * 30), "no readable text"),
        (page(f"<p>{PROSE}</p>", "<title>404 Not Found | Site</title>"), "error page"),
        (page("<p>Sorry, the page you are looking for does not exist.</p>"), "error page"),
        (page("<div class=cookie-wall>We use cookies.<button>OK</button></div>"), "cookie"),
        (
            page("<p>We use cookies.<p>" + "Accept or reject them in the privacy menu. " * 9),
            "cookie",
        ),
        (page("<p>Checking your browser before you go on.</p>"), "robots"),
        (page("<noscript>Please enable JavaScript.</noscript><div id=app></div>"), "JavaScript"),
        (page(f"<p>{PROSE}</p><p>{MORE}</p><p>Subscribe to continue reading.</p>"), "paywall"),
    ],
    ids=lambda value: value if len(value) < 20 else "page",
)
def test_what_is_no_content_is_refused_with_the_cause(body, cause):
    with pytest.raises(ReadError, match=cause):
        read(body)


def test_pages_that_only_mention_walls_are_read():
    about = "A server answers 404 Not Found when access denied would say too much about a file."
    assert read(page(f"<p>{about}</p>", "<title>HTTP 404</title>")).text == about
    assert read(page(f"<p>We use cookies to count visits.</p><p>{PROSE}</p>")).text == PROSE


def test_deep_nesting_keeps_the_text_that_can_be_reached():
    assert read(page("<div>" * 1000 + PROSE)).text == PROSE
    document = read(page(f"<p>{PROSE} {MORE} {PROSE}</p>" + "<div>" * 10_000 + "lost"))
    assert document.truncated
    assert document.text.startswith(PROSE)


def test_markdown_is_read_as_it_is_shown():
    source = "# Lamps\n\nUse **whale** `oil`,\nsee [this](/x) for more.\n\n## Kinds\n\n- a\n- b\n"
    document = read(source, "text/plain", "http://site.test/README.md")
    assert document.info.title == "Lamps"
    assert [(b.kind, b.headings, b.text) for b in document.blocks] == [
        ("paragraph", (), "Use whale oil, see this for more."),
        ("list", ("Kinds",), "a\nb"),
    ]


def test_plain_text_keeps_its_characters():
    source = "Lamps\r\n===\r\n\r\nKeep a <wick> and *oil*\r\nat \x1b[1mhand.\n\n- one\n more\n- two"
    assert [(b.kind, b.headings, b.text) for b in read(source, "text/plain").blocks] == [
        ("paragraph", ("Lamps",), "Keep a <wick> and *oil* at hand."),
        ("list", ("Lamps",), "- one more\n- two"),
    ]
