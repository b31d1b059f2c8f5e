from itertools import pairwise

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tools.models.reply_text import ThinkSplitter, json_values
from utils.encoding import as_text
from utils.text import escape_markdown, one_line, printable, shorten
from utils.words import coverage, terms

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@seed(1)
@settings(deadline=None, database=None, max_examples=200)
@given(st.lists(st.sampled_from([*"a1 .)#>+-=*_`[]()<!|~\\&\n", "&amp;", "<b>"]), min_size=1))
def test_escaped_text_renders_as_itself(pieces):
    text = "".join(pieces)
    if one_line(text):
        opening, inline, _ = MARKDOWN.parse(escape_markdown(text))
        assert opening.type == "paragraph_open"
        assert [(t.type, t.content) for t in inline.children] == [("text", one_line(text))]


def test_escapes_and_invisible_text_are_removed():
    assert printable("a\x1b[2Jb\x1b]0;title\x07c\u202e\U000e0041\x9b\ud800\td\n") == "abc\td\n"
    assert shorten("one two\nthree four", 15) == "one two three…"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_file_is_read_in_any_usual_encoding(encoding):
    text = "The café’s menu is “naïve”.\nIt lists a crème brûlée.\n"
    assert as_text(text.replace("\n", "\r\n").encode(encoding)) == text


def test_terms():
    assert terms("The indexes were ３.５ times faster") == ["index", "3.5", "time", "faster"]
    assert coverage("灯塔建于", "这座灯塔建于1844年") == 1


@seed(1)
@settings(deadline=None, database=None, max_examples=50)
@given(
    st.sampled_from(["<think>a < b</think>\nNo <think> here <", "a < b</think>No <think> here <"]),
    st.data(),
)
def test_think_tags_are_found_wherever_the_stream_is_cut(text, data):
    cuts = [0, *sorted(data.draw(st.lists(st.integers(0, len(text))))), len(text)]
    splitter = ThinkSplitter(wary=True)
    heard = [splitter.feed(text[a:b]) for a, b in pairwise(cuts)] + [splitter.feed("", last=True)]
    assert ["".join(part) for part in zip(*heard, strict=True)] == ["No <think> here <", "a < b"]


def test_json_that_python_cannot_hold_is_passed_over():
    assert list(json_values("[" + "9" * 5000 + '] {"a": 1}')) == [{"a": 1}]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("item,price\nTea,£3.50\nCoffee,£4.10\nCake,£2.95\n", "cp1252"),
        ("Café prices rose by £5.", "cp1252"),
        ("miasto;liczba\nŁódź;5\nWrocław;7\n", "cp1250"),
    ],
)
def test_a_pound_sign_stays_one(text, encoding):
    assert as_text(text.encode(encoding)) == text
