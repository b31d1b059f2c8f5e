import random

import pytest

from tools.reading.passages import cut
from tools.records.source import Block, Document, SourceInfo


def words(text):
    return len(text.split())


def passages(*blocks, size=20, overlap=0, count=words):
    info = SourceInfo(url="http://site.test/", title="T", origin="local")
    return cut(Document(info, blocks), count, size, overlap)


def sentences(number, start=0):
    return " ".join(f"Sentence number {n} ends here." for n in range(start, start + number))


def test_neighbours_merge_but_never_across_headings_or_pages():
    found = passages(
        Block("One.", headings=("A",)),
        Block("Two.", headings=("A",)),
        Block("Three.", headings=("B",)),
        Block("Four.", headings=("B",), page=2),
    )
    assert [(p.text, p.headings, p.page, p.position) for p in found] == [
        ("One.\nTwo.", ("A",), None, 0),
        ("Three.", ("B",), None, 1),
        ("Four.", ("B",), 2, 2),
    ]
    assert {p.origin for p in found} == {"local"}


def test_a_long_paragraph_is_split_at_sentences_with_overlap():
    found = passages(Block(sentences(5)), size=16, overlap=5)
    assert [p.text for p in found] == [sentences(3), sentences(3, 2)]


def test_a_list_takes_its_introduction_along():
    found = passages(Block(sentences(3)), Block("The kinds are:"), Block("oil\ngas\narc", "list"))
    assert [p.text for p in found] == [sentences(3), "The kinds are:\noil\ngas\narc"]


def test_the_parts_of_a_long_list_lead_with_its_introduction():
    items = "\n".join(f"item number {n}" for n in range(12))
    found = passages(Block("Lamps vary. The kinds are:"), Block(items, "list"))
    assert len(found) > 2
    assert {p.lead for p in found[1:]} == {"The kinds are:"}


def test_the_parts_of_a_long_table_lead_with_its_header():
    rows = "\n".join(f"tower{n}\t{n}" for n in range(30))
    found = passages(Block(f"Name\tHeight\n{rows}", "table"))
    assert found[0].text.startswith("Name\tHeight\ntower0\t0\n")
    assert [p.lead for p in found] == ["", *["Name\tHeight"] * (len(found) - 1)]


def test_code_stands_alone():
    found = passages(Block("Like so:"), Block("if x:\n\n    y()", "code"), Block("Done."))
    assert [(p.kind, p.lead, p.text) for p in found] == [
        ("paragraph", "", "Like so:"),
        ("code", "Like so:", "if x:\n\n    y()"),
        ("paragraph", "", "Done."),
    ]


def test_short_blocks_are_counted_once():
    counted = []
    passages(*[Block("A few words.")] * 50, count=lambda text: counted.append(text) or 3)
    assert len(counted) == 51


def random_document(rng):
    """No character comes twice, so that each passage has one place in the text."""
    fresh = (chr(code) for code in range(0x20000, 0x40000))

    def word():
        return "".join(next(fresh) for _ in range(rng.choice([1, 2, 3, 3, 3, 5, 5, 90])))

    def line():
        ends = [" ", " ", " ", " ", ". ", "。", "\t", ": "]
        return "".join(word() + rng.choice(ends) for _ in range(rng.choice([1, 4, 30]))).strip()

    blocks = []
    for _ in range(rng.randint(1, 12)):
        kind = rng.choice(["paragraph", "paragraph", "list", "table", "code"])
        lines = [line() for _ in range(1 if kind == "paragraph" else rng.randint(1, 8))]
        blocks.append(Block("\n".join(lines), kind, rng.choice([(), (), (), ("A", "B")])))
    return blocks


@pytest.mark.parametrize("seed", range(60))
def test_no_text_is_lost_and_every_passage_fits(seed):
    def squash(text):
        return "".join(text.split())

    def count(text):
        return len(squash(text))

    rng = random.Random(seed)
    blocks = random_document(rng)
    size, overlap = rng.choice([20, 60, 200]), rng.choice([0, 0, 15, 500])
    found = passages(*blocks, size=size, overlap=overlap, count=count)
    whole = squash("".join(block.text for block in blocks))
    headings = {char: block.headings for block in blocks for char in block.text}
    reached = 0
    for passage in found:
        text = squash(passage.text)
        start = (
            reached if whole.startswith(text, reached) else whole.rindex(text, 0, reached + size)
        )
        assert start == reached or (overlap and start < reached < start + len(text))
        reached = start + len(text)
        assert count(passage.with_context) <= size
        assert all(headings[char] == passage.headings for char in text if ord(char) > 0xFFFF)
    assert reached == len(whole)
