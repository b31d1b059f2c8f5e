"""BibTeX and RIS, read back by bibtexparser and rispy."""

import re

import bibtexparser
import pytest
import rispy
from bibtexparser.middlewares import SeparateCoAuthors, SplitNameParts

from tests.export.reports import (
    HOSTILE,
    LIMIT,
    STOP,
    Writer,
    hostile,
    lighthouses,
    manual,
    on,
    paragraph,
)
from tools.export import bibtex, ris


def entries(log):
    text = bibtex.render(log).content.decode()
    layers = [SeparateCoAuthors(), SplitNameParts()]
    library = bibtexparser.parse_string(text, append_middleware=layers)
    assert not library.failed_blocks
    return library.entries


def records(log):
    return rispy.loads(ris.render(log).content.decode())


def citing(*sources):
    w = Writer()
    added = [w.source(f"https://a.example/{n}", "Lamps", **info) for n, info in enumerate(sources)]
    said = w.say("Lit.", *(on(s, "Lit.") for s in added))
    return w.log("Lamps", [w.part("summary", paragraph(said))])


def test_bibtex_has_the_cited_sources_and_the_notes_on_the_run():
    log = lighthouses()
    page, paper, _ = entries(log)
    assert (page.entry_type, page["url"]) == ("misc", "https://lamps.example/lenses")
    assert (paper.key, paper["year"]) == ("vanderexample2021range", "2021")
    assert (paper["journal"], paper["doi"]) == (r"Optics \& Sea", "10.5555/a_b")
    assert [(name.first, name.von, name.last) for name in paper["author"]] == [
        (["Ann"], ["van", "der"], ["Example"]),
        (["Bo"], [], ["Müller"]),
        ([], [], ["{Lamp and Lens Study Group}"]),
    ]
    assert "Confidence: medium (one source)." in paper["annote"]
    comment = bibtex.render(log).content.decode().partition("@")[0]
    assert comment.count(STOP) == comment.count(LIMIT) == 1


def test_ris_has_the_cited_sources_and_the_notes_on_the_run():
    page, paper, _ = records(lighthouses())
    assert page["urls"] == ["https://lamps.example/lenses"]
    assert [STOP in page["notes"][1], LIMIT in page["notes"][2]] == [True, True]
    assert paper["authors"] == ["van der Example, Ann", "Müller, Bo", "Lamp and Lens Study Group"]
    assert (paper["secondary_title"], paper["doi"]) == ("Optics & Sea", "10.5555/a_b")
    assert paper["notes"][-1].endswith("Confidence: medium (one source).")


@pytest.mark.parametrize(
    ("info", "in_bibtex", "venue_field", "in_ris"),
    [
        ({}, "article", "journal", "JOUR"),
        ({"publication_types": ["Case Reports", "Journal Article"]}, "article", "journal", "JOUR"),
        ({"publication_types": ["Proceedings Article"]}, "inproceedings", "booktitle", "CPAPER"),
        ({"publication_types": ["Book Chapter"]}, "incollection", "booktitle", "CHAP"),
        ({"publication_types": ["Monograph"]}, "book", "publisher", "BOOK"),
        ({"publication_types": ["Dissertation"]}, "phdthesis", "school", "THES"),
        ({"publication_types": ["Report"]}, "techreport", "institution", "RPRT"),
        ({"preprint": True, "arxiv_id": "2401.00001"}, "misc", "howpublished", "UNPB"),
        ({"kind": "encyclopedia"}, "misc", "howpublished", "ENCYC"),
        ({"kind": "discussion"}, "misc", "howpublished", "ELEC"),
    ],
)
def test_entry_types(info, in_bibtex, venue_field, in_ris):
    log = citing({"kind": "paper", "venue": "Optics", **info})
    assert [(e.entry_type, e[venue_field]) for e in entries(log)] == [(in_bibtex, "Optics")]
    assert [record["type_of_reference"] for record in records(log)] == [in_ris]


def test_names_are_parted_only_where_that_is_sure():
    names = ["Ann B. Example Jr.", "王小明", "a, b, c", "World Lamp Organization", "Bo,", "\x07"]
    log = citing({"authors": names})
    assert records(log)[0]["authors"] == ["Example, Ann B., Jr.", *names[1:5]]
    assert [name.jr for name in entries(log)[0]["author"]] == [["Jr."], [], [], [], []]


def test_a_source_that_only_a_mark_names_is_listed():
    assert [record["title"] for record in records(manual())] == ["The keeper's guide", "flash.py"]


def test_keys_differ():
    log = citing(*[{"authors": ["Bo Müller"], "year": 2020}] * 3)
    keys = ["muller2020lamps", "muller2020lamps-2", "muller2020lamps-3"]
    assert [entry.key for entry in entries(log)] == [r["id"] for r in records(log)] == keys


def test_hostile_text_adds_no_entry_and_no_command():
    log = hostile()
    assert len(entries(log)) == len(records(log)) == 7
    assert [record["title"] for record in records(log)][:5] == ["灯塔的历史", *HOSTILE[:4]]
    comment, _, body = bibtex.render(log).content.decode().partition("\n\n")
    assert "@" not in comment
    assert all(command.startswith("text") for command in re.findall(r"\\([a-zA-Z]+)", body))
    assert "^" not in body
    assert entries(log)[3]["journal"].startswith(
        r"\textbraceright{}, {@}misc\textbraceleft{}planted, title=\textbraceleft{}x"
    )
    assert r"\textbackslash{}input\textbraceleft{}notes\textbraceright{} 100\% a\_b" in body
