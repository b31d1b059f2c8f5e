"""Markdown drawn from a tree, read back by markdown-it."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from tests.export.reports import CODE, HOSTILE, items, lighthouses, manual, paragraph, table
from tests.properties.seeded import seeded
from tools.records.claim import Citation, Claim
from tools.records.markdown import Markdown
from tools.records.report import Cite, Code, Link, Rating, Section, Sentence, Text
from tools.records.wording import sentence_of

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
OURS = {"text", "strong", "em", "code_inline", "link", "inline"}


def read(markdown):
    return SyntaxTreeNode(PARSER.parse(markdown)).children


def text_in(node):
    return "".join(map(text_in, node.children)) if node.children else node.content


def squeezed(text):
    return "".join(text.split())


def test_each_kind_of_sentence():
    assert (
        "A lens gathers the light into a beam. [1] LED lamps reach 24 miles. [2] (pp. 7, 9) "
        "So small lamps will do. *(inference from [1][2] (p. 7))* "
        "Keepers liked the change. *(not confirmed)*\n\n## Key findings\n\n"
        "- **Range:** LED lamps reach 24 miles. [2] (p. 7) *Confidence: medium (one source).*\n"
    ) in lighthouses().report


def test_steps_code_and_references():
    report = manual().report
    assert (
        f"2. Set `mode=auto` in lamp.conf. [1]\n\n```python\n{CODE}\n```\n\nFrom [2]\n\n3. "
        in report
    )
    assert (
        "- [1] The keeper's guide. lamps.example, 2024. <https://lamps.example/guide>\n" in report
    )


def test_code_is_found_between_chinese_words_and_keeps_its_index():
    claim = Claim(text="运行ls查看also a.[0]的值.[3]", verdict="supported")
    pieces = [(piece.text, piece.style) for piece in sentence_of(claim, ["ls", "a.[0]"])]
    assert [text for text, style in pieces if style == "code"] == ["ls", "a.[0]"]
    assert pieces[-1] == ("的值.", "plain")


@pytest.mark.parametrize("text", [*HOSTILE[:4], "# a #", "1. a", "---", "[1]: a", "~~a~~", "a \\"])
def test_hostile_text_stays_text(text):
    blocks = (paragraph(text), items(text), table([text], [Text(text=text, style="code")]))
    nodes = read(Markdown().section(Section(role="other", heading=text, blocks=blocks)))
    assert [node.type for node in nodes] == ["heading", "paragraph", "bullet_list", "table"]
    lines = [each for node in nodes for each in node.walk() if each.type == "inline"]
    assert [[(c.type, c.content) for c in line.children] for line in lines] == [
        *[[("text", text)]] * 4,
        [("code_inline", text)],
    ]


@pytest.mark.parametrize("url", ["javascript:alert(1)", "script", "data:text/html,a", "!--"])
def test_only_the_web_and_files_become_links(url):
    (node,) = read(Markdown().line((Link(url=url),)))
    assert [(each.type, each.content) for each in node.children[0].children] == [("text", url)]


def test_lists_that_follow_one_another_stay_apart():
    lists = [items("a"), items("b"), items("c"), items("d", start=1), items("e", start=7)]
    nodes = read(Markdown().blocks(lists))
    assert [text_in(node) for node in nodes] == list("abcde")
    assert nodes[-1].attrs["start"] == 7


PIECES = [*"\\`*_[]()<>|~#&!:.-+= \n\t1a灯“€", "[2]", " [1, 3]", "amp;", "```", "<b>", "http://a.b"]
texts = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)
citations = st.builds(
    Citation, source=st.integers(1, 3), quote=st.just(""), page=st.none() | st.just(7)
)
claims = st.builds(
    Claim,
    text=texts,
    verdict=st.sampled_from(["supported", "inference", "unconfirmed"]),
    citations=st.lists(citations, min_size=1, max_size=2, unique_by=lambda each: each.source),
    quoted=st.booleans(),
)
spans = st.one_of(
    st.builds(Text, text=texts),
    st.builds(Text, text=texts, style=st.sampled_from(["bold", "italic", "code"])),
    st.builds(Cite, source=st.integers(1, 3)),
    st.builds(Rating, basis=texts),
    st.just(Link(url="https://a.example/_a_*b*")),
    st.builds(Sentence, claim=st.integers(0, 1), code=st.lists(texts, max_size=1).map(tuple)),
)


def expected(span, said):
    """A span's text, and the numbers that it cites."""
    match span:
        case Text():
            return span.text, []
        case Link():
            return span.url, []
        case Cite():
            return f"[{span.source}]", [span.source]
        case Rating():
            return f"Confidence: {span.confidence} ({span.basis}).", []
    claim = said[span.claim]
    words = "".join(piece.text for piece in sentence_of(claim, span.code))
    if claim.verdict == "unconfirmed":
        return f"{words} (not confirmed)", []
    marks = "".join(f"[{c.source}]" + " (p. 7)" * bool(c.page) for c in claim.citations)
    ending = f"(inference from {marks})" if claim.verdict == "inference" else marks
    return f"{words} {ending}", [citation.source for citation in claim.citations]


@seeded(300)
@given(st.tuples(claims, claims), st.lists(spans, max_size=4).map(tuple))
def test_a_reader_gets_the_same_text_and_marks(said, line):
    wanted = [expected(span, said) for span in line]
    text = squeezed("".join(text for text, _ in wanted))
    for block in (paragraph(line), items(line), items(line, start=2), table([line])):
        markdown = Markdown(said).blocks([block])
        lines = [each for node in read(markdown) for each in node.walk() if each.type == "inline"]
        assert [squeezed(text_in(each)) for each in lines if each.children] == [text] * bool(text)
        nodes = [node for each in lines for node in each.walk()]
        assert {node.type for node in nodes} <= OURS
        assert all(node.markup == "autolink" for node in nodes if node.type == "link")
    # Outside code, only marks have brackets that are not escaped.
    bare = re.sub(r"\\.|(`+).*?(?<!`)\1(?!`)", " ", Markdown(said).line(line))
    assert list(map(int, re.findall(r"\[(\d+)\]", bare))) == [n for _, ns in wanted for n in ns]


@seeded(100)
@given(texts, texts)
def test_nothing_breaks_out_of_a_block_of_code(text, language):
    code, after = read(Markdown().blocks([Code(text=text, language=language), paragraph("End")]))
    assert (code.content, text_in(after)) == (f"{text}\n", "End")
