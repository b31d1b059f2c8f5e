"""How questions, passages and a model's prose are taken apart."""

from dataclasses import replace

import pytest
from tools.research.labels import finding_label, labelled, under_their_headings
from tools.research.model_prose import read_prose
from tools.research.retelling import is_faithful, shifts
from tools.research.statement import Statement
from tools.research.topic import read_topic

from tools.evidence.notes import Note, excerpts_in, leans_back
from tools.records.source import Passage


@pytest.mark.parametrize(
    ("text", "sides"),
    [
        ("Redis vs Memcached for session storage", ("Redis", "Memcached")),
        ("How do warfarin and apixaban differ in bleeding risk?", ("warfarin", "apixaban")),
        ("Compare Rust, Go and Zig", ("Rust", "Go", "Zig")),
        ("比较猫和狗的寿命", ("猫", "狗")),
        ("Is ibuprofen better than paracetamol?", ("ibuprofen", "paracetamol")),
        ("Does surgery give better sleep and mood than rest?", ()),
        ("salt and pepper in cooking", ()),
    ],
)
def test_the_sides_of_a_comparison(text, sides):
    assert read_topic(text).sides == sides


@pytest.mark.parametrize(
    ("text", "is_lookup"),
    [
        ("Who designed the bridge that crosses the Tay at Dundee?", True),
        ("Why did the Tay Bridge fall?", False),
        ("What is Kubernetes?", False),
        ("Is Tylenol safe for pregnant women in Canada?", False),
        ("Are Dundee and Perth both on the Tay?", True),
    ],
)
def test_a_question_for_one_fact(text, is_lookup):
    assert read_topic(text).is_lookup == is_lookup


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("My loaves are flat. How does a rye starter work?", "How does a rye starter work?"),
        ("Rye and ergot. Is the mould a danger?", "Rye and ergot. Is the mould a danger?"),
        (
            "My rye loaves are flat. How do I fix that?",
            "My rye loaves are flat. How do I fix that?",
        ),
    ],
)
def test_the_story_around_a_question_is_no_part_of_it(text, query):
    topic = read_topic(text)
    assert (topic.text, topic.query, topic.parts) == (text, query, ())


def test_each_part_of_a_double_question_names_the_subject():
    topic = read_topic("What is Kafka compaction, and when does it run?")
    assert len(topic.parts) == 2
    assert all("Kafka" in part for part in topic.parts)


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


def test_this_command_is_quoted_only_at_the_top_of_its_page_and_is_then_named():
    text = "This command drains the lock chamber within a few minutes."
    top = Passage("http://a.test", "sluicectl", text, ("Description",))
    [note] = excerpts_in(top)
    assert labelled([Statement.quoting(note)], None)[0].label == "sluicectl"
    assert excerpts_in(replace(top, headings=("Flooding",), position=9)) == []


def test_what_only_points_elsewhere_is_not_quoted():
    text = "Useful tools for the upkeep of weirs and locks."
    assert excerpts_in(Passage("http://a.test", "Weirs", text, ("Upkeep",)))
    assert not excerpts_in(Passage("http://a.test", "Weirs", text, ("See also", "Tools")))
    onward = "To learn how a weir holds back a flood, keep reading."
    assert not excerpts_in(Passage("http://a.test", "Weirs", onward))


@pytest.mark.parametrize(
    ("theme", "label", "shown"),
    [
        ("Weirs", "", "Weirs"),
        ("Weirs", "Fish passes", "Weirs – Fish passes"),
        ("Weirs and related points", "", "Weirs"),
        ("Weirs and related points", "Locks", "Locks"),
        ("Building and keeping up weirs on tidal rivers", "Fish passes", "Fish passes"),
        ("canal: Weirs and related points", "Locks", "canal: Locks"),
    ],
)
def test_a_key_finding_has_one_short_label(theme, label, shown):
    assert finding_label(theme, label, ("canal", "river")) == shown


def test_related_quotations_from_under_one_heading_share_its_label():
    def quotation(heading):
        passage = Passage("http://a.test", "Rivers", "A fact.", (heading,))
        return Statement.quoting(Note(passage, passage.text, 0))

    shown = under_their_headings([*map(quotation, ("Weirs", "Locks", "Weirs"))])
    assert [(s.label, s.opens_note) for s in shown] == [
        ("Weirs", True),
        ("", False),
        ("Locks", True),
    ]


@pytest.mark.parametrize(
    ("note", "retelling", "is_shifted"),
    [
        ("A weir usually slows the river.", "A weir slows the river.", True),
        ("A weir usually slows the river.", "A weir often slows the river.", False),
        ("A weir slows the river. Eels usually climb it.", "Weirs slow rivers.", False),
        ("A weir that lacks a pass stops eels.", "A weir with a pass stops eels.", True),
        ("A weir that lacks a pass stops eels.", "A weir with no pass stops eels.", False),
        ("Millers prefer stone weirs.", "Millers prefer stone weirs due to their cost.", True),
        ("Stone is cheap, so millers use it.", "Millers use stone because it is cheap.", False),
        ("There is one more weir, at Orrin.", "There is a weir at Orrin.", False),
        ("There is another weir at Orrin.", "There is a higher weir at Orrin.", True),
    ],
)
def test_a_retelling_may_not_shift_its_notes_sense(note, retelling, is_shifted):
    assert shifts(note, [retelling]) == is_shifted


@pytest.mark.parametrize(("subject", "holds"), [("A fish lift", True), ("A lift", False)])
def test_a_retelling_keeps_the_term_that_its_note_is_about(subject, holds):
    passage = Passage("http://a.test", "Fish lifts", "Fish lifts carry eels over a tall dam.")
    told = Statement(f"{subject} takes eels over a tall dam.", "supported")
    assert is_faithful(Note(passage, passage.text, 0), [told]) == holds


@pytest.mark.parametrize(
    "text",
    [
        "The user is asking about a weir.",
        "The user's text discusses their time at the mill.",
        "The text describes a weir.",
        "The text mentions three weirs.",
    ],
)
def test_talk_about_the_prompt_is_no_part_of_a_report(text):
    assert read_prose(f"{text} The user can open the sluice.")[1] == [
        ["The user can open the sluice."]
    ]


def test_a_models_prose_loses_its_chatter_links_and_broken_end():
    text = (
        "## Weirs\n\nSure, here it is:\n- **Weirs** raise [rivers](http://a.test) [2].\n"
        "The text says that boats pass (doi:10.1000/x). Millers used to"
    )
    assert read_prose(text, cut_short=True) == ("Weirs", [["Weirs raise rivers.", "Boats pass."]])
