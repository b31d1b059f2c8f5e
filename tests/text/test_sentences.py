import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from utils.sentences import sentence_spans, split_sentences

INSIDE = [
    *("Dr. Lee", "Ms. Lee", "St. Louis", "J. R. R. Tolkien", "e.g. Python", "i.e. GIN", "A vs. B"),
    *("Lee et al. (2020)", "Fig. 3", "No. 5", "pp. 10-12", "the U.S. Navy", "Acme Inc. shares"),
    *("5 p.m. today", "sys.path", "v1.2.3", "example.org/a.html", "Jan. 5", "(really?) so"),
]
inside = st.sampled_from(INSIDE) | st.decimals(0, 999, places=2).map(str)
english = st.builds(
    "{} {} and {} {}{}".format,
    st.sampled_from(["The list has", "Readers saw", "“We met"]),
    inside,
    inside,
    st.sampled_from(["today", "in 5 ms", "at 3.14", "in 1999", "at 20 ft"]),
    st.sampled_from([".", "?", "!", ".”", ".[1][2]", "..."]),
)
chinese = st.builds(
    "{}{}".format,
    st.sampled_from(["圆周率约为3.14左右", "灯塔建于1844年间", "これは灯台です"]),
    st.sampled_from(["。", "！", "？", "。」", "。[1]", "?"]),
)


@seed(1)
@settings(deadline=None, database=None)
@given(st.lists(english, min_size=1, max_size=4), st.sampled_from([" ", "  ", "\n", "\xa0"]))
def test_abbreviations_and_decimals_do_not_end_a_sentence(sentences, gap):
    assert split_sentences(gap.join(sentences)) == sentences


@seed(1)
@settings(deadline=None, database=None, max_examples=50)
@given(st.lists(chinese, min_size=1, max_size=4))
def test_cjk_needs_no_spaces(sentences):
    assert split_sentences("".join(sentences)) == sentences


@seed(1)
@settings(deadline=None, database=None)
@given(st.text("aA1.?!…。”[] \n\t中é"))
def test_only_white_space_is_lost(text):
    edges = [0, *(edge for span in sentence_spans(text) for edge in span), len(text)]
    assert edges == sorted(edges)
    assert not any(text[a:b].strip() for a, b in zip(edges[::2], edges[1::2], strict=True))
    assert all(s and s == s.strip() and "\n" not in s for s in split_sentences(text))


@pytest.mark.parametrize(
    "sentences",
    [
        ["1. Open the file.", "Then read it."],
        ["It stands on Main St.", "The door is red."],
        ["She moved to the U.S.", "It suited her."],
        ['She wrote "Help! A Memoir" in May.', "Why?", 'He said "no".'],
        ["Install it first.", "git then finds it."],
        ["यह पहला है।", "यह दूसरा है।"],
        ["." * 100_000 + "x"],
    ],
)
def test_hard_cases(sentences):
    assert split_sentences(" ".join(sentences)) == sentences
