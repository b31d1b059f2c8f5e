import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pptx import Presentation
from pptx.util import Pt

from tests.export import reports, stress
from tools.export import pptx
from tools.export.office_measure import spans_of
from tools.export.pptx_text import Text, height_of, take
from tools.export.tree import Run, text_of
from tools.records.report import Code, Rating


def deck_of(log):
    return Presentation(io.BytesIO(pptx.render(log).content))


def said(slide):
    texts = [shape.text for shape in slide.shapes if shape.has_text_frame]
    texts += [cell.text for table in tables(slide) for cell in table.iter_cells()]
    return "\n".join(texts).replace("\xa0", " ")


def tables(slide):
    return [shape.table for shape in slide.shapes if shape.has_table]


def links(slide):
    return [rel.target_ref for rel in slide.part.rels.values() if rel.is_external]


@pytest.fixture(scope="module")
def wordy():
    return deck_of(stress.wordy())


def test_the_deck_tells_the_report():
    deck = deck_of(reports.lighthouses())
    assert deck.slide_width * 9 == deck.slide_height * 16
    assert [slide.shapes.title.text for slide in deck.slides] == [
        *("How far does a lighthouse shine?", "Executive summary", "Range", "At night", "Papers"),
        *("Limitations and open questions", "References"),
    ]
    cover, summary, finding, night, papers, limitations, references = deck.slides
    assert reports.STOP in said(cover)
    assert "Keepers liked the change. (not confirmed)" in said(summary)
    assert "[1] “A Fresnel lens bends" in summary.notes_slide.notes_text_frame.text
    for expected in (
        *("Confidence: medium", "Basis: one source", "LED lamps reach 24 miles. [2] (p. 7)"),
        *("“LED lamps were seen from 24 miles.”", "From: Findings, p. 7", "Optics & Sea, 2021"),
    ):
        assert expected in said(finding)
    assert "https://lamps.example/range.pdf#page=7" in links(finding)
    assert "The log: “The lamp was lit at dusk." in said(night)
    assert "Lamps lasted ten years." in said(papers)
    assert reports.LIMIT in said(limitations)
    assert links(references) == ["https://lamps.example/lenses", "https://lamps.example/range.pdf"]


@pytest.mark.parametrize("make", [reports.hostile, stress.formulas])
def test_hostile_text_stays_text_and_only_the_web_is_linked(make):
    slides = deck_of(make()).slides
    assert reports.HOSTILE[0] in "".join(map(said, slides))
    targets = [link for slide in slides for link in links(slide)]
    assert targets
    assert all(link.startswith("https://") and len(link) <= 2000 for link in targets)


def test_a_finding_of_several_sentences_has_all_its_passages_under_one_source():
    slide = deck_of(reports.manual()).slides[2]
    assert slide.shapes.title.text == "Care"
    for expected in ("Confidence: low", "Basis: one guide", "cleaning. [1] Soot halves"):
        assert expected in said(slide)
    assert (said(slide).count("As the guide has it"), said(slide).count("Source [1]")) == (2, 1)


def test_themes_keep_their_steps_code_and_tables_in_order():
    lighting, before, table, after = list(deck_of(reports.manual()).slides)[3:7]
    assert lighting.shapes.title.text == "Lighting the lamp"
    code = reports.CODE.expandtabs(4).replace("\n\n", "\n \n")
    assert f"2. Set mode=auto in lamp.conf. [1]\n{code}\nFrom [2]\n3. Watch" in said(lighting)
    assert "In short: LED lamps" in said(before)
    assert [cell.text for cell in tables(table)[0].rows[1].cells] == ["LED", "Ten years\xa0[1]"]
    assert after.shapes.title.text == "Choosing a lamp (continued)"


def test_long_code_goes_on_and_an_unrated_finding_is_kept():
    w = reports.Writer()
    rows = [f"    step({n})" for n in range(60)]
    sections = [
        w.part("findings", reports.items("Unrated")),
        reports.theme("Code", Code(text="\n".join(rows))),
    ]
    shown = "\n".join(map(said, deck_of(w.log("Code", sections)).slides)).split("\n")
    assert [row for row in shown if "step" in row] == rows
    assert "Unrated" in shown


def test_long_findings_go_on_and_lose_nothing(wordy):
    columns = ["", ""]
    for slide in wordy.slides:
        for shape in slide.placeholders:
            if (index := shape.placeholder_format.idx) in (1, 2):
                columns[index - 1] += shape.text
    for text in stress.LONG:
        assert text in columns[0]
    assert f"“{stress.LONG[0]} (in the source)”" in columns[1]
    cells = [table.cell(1, 1).text for slide in wordy.slides for table in tables(slide)]
    assert len(cells) > 1
    assert "".join(cells) == f"{stress.LONG[0]}\xa0[1]"


def test_type_stays_readable_and_shapes_stay_on_the_slide(wordy):
    for slide in wordy.slides:
        assert min(map(int, slide.element.xpath(".//a:rPr/@sz"))) >= 1200
        assert all(shape.text for shape in slide.placeholders)
        assert len({shape.shape_id for shape in slide.shapes}) == len(slide.shapes)
        for shape in slide.shapes:
            assert shape.top + shape.height <= wordy.slide_height - Pt(16)


def test_a_wide_comparison_is_parted_and_a_long_title_is_kept():
    w = reports.Writer()
    sides = [f"Side {n}" for n in range(5)]
    title = stress.words(70)
    maybe = w.say("Maybe.", verdict="unconfirmed")
    finding = reports.line(reports.label(title), maybe, Rating(confidence="low", basis="none"))
    sections = [
        w.part("findings", reports.items(finding)),
        w.part("comparison", reports.table(["On", *sides], ["Cost", *"abcde"])),
    ]
    slides = deck_of(w.log("Sides", sections)).slides
    headers = [[cell.text for cell in t.rows[0].cells] for s in slides for t in tables(s)]
    assert headers == [["On", *sides[:3]], ["On", *sides[3:]]]
    assert slides[1].shapes.title.text.endswith("…")
    assert title in said(slides[1])


def test_lines_are_measured_by_their_letters():
    def lines(text):
        return [text[start:end] for start, end in spans_of((Run(text),), 105, 10)]

    assert lines("W" * 25) == ["W" * 10, "W" * 10, "W" * 5]
    assert lines("i" * 25) == ["i" * 25]
    assert lines("lamp lamp lamp lamp lamp") == ["lamp lamp lamp ", "lamp lamp"]
    assert lines("灯" * 10 + "。") == ["灯" * 9, "灯。"]


@settings(max_examples=60, deadline=None)
@given(
    st.lists(st.tuples(st.text("Wi 灯。é", min_size=1, max_size=120), st.booleans()), max_size=6)
)
def test_paging_ends_fits_and_keeps_every_character(paragraphs):
    rest = [Text((Run(text),), 16, heading=heading) for text, heading in paragraphs]
    shown = ""
    for _ in range(200):
        page, rest = take(rest, 100, 90)
        assert height_of(page, 100) <= 90
        shown += "".join(text_of(text.line) for text in page)
    assert shown == "".join(text for text, _ in paragraphs)
