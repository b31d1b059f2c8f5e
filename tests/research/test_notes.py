"""Which stretches of a passage can be quoted on their own."""

from dataclasses import replace

import pytest

from tools.evidence.notes import excerpts_in, leans_back
from tools.records.source import Passage


@pytest.mark.parametrize(
    ("sentence", "leans"),
    [
        ("This may be useful for large tables.", True),
        ("However, the lock is held.", True),
        ("It holds the lock.", True),
        ("It is possible to hold two locks.", False),
        ("Thistles hold the soil.", False),
        ("These locks and weirs need care.", True),
        ("Both need care.", True),
        ("Both locks and weirs need care.", False),
    ],
)
def test_sentences_that_lean_on_the_one_before(sentence, leans):
    assert leans_back(sentence) == leans


def test_a_tables_header_is_not_quoted():
    row = "A weir of stone\tRaises the river by two metres"
    text = f"Weirs differ.\nThe kind of weir\tWhat it does to the river\n{row}"
    passage = Passage("http://a.test", "Weirs", text, kind="table")
    assert [note.text for note in excerpts_in(passage)] == [row]


def test_an_excerpt_stands_alone_and_is_not_about_the_page():
    first = "A weir raises the level of a river upstream. This helps boats to pass the shallows."
    text = f"{first}\nThis is why the millers liked them so much.\nSee Section 4 for the details."
    assert [note.text for note in excerpts_in(Passage("http://a.test", "Weirs", text))] == [first]


def test_this_command_is_quoted_only_at_the_top_of_its_page():
    text = "This command drains the lock chamber within a few minutes."
    top = Passage("http://a.test", "sluicectl", text, ("Description",))
    assert [note.text for note in excerpts_in(top)] == [text]
    assert excerpts_in(replace(top, headings=("Flooding",), position=9)) == []


def test_what_only_points_elsewhere_is_not_quoted():
    text = "Useful tools for the upkeep of weirs and locks."
    assert excerpts_in(Passage("http://a.test", "Weirs", text, ("Upkeep",)))
    assert not excerpts_in(Passage("http://a.test", "Weirs", text, ("See also", "Tools")))
    onward = "To learn how a weir holds back a flood, keep reading."
    assert not excerpts_in(Passage("http://a.test", "Weirs", onward))
