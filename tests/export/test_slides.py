import io
import re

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
        *("How far does a lighthouse shine?", "Executive summary", "Range", "Papers"),
        *("Limitations and open questions", "References"),
    ]
    cover, summary, finding, papers, limitations, references = deck.slides
    assert reports.STOP in said(cover)
    assert "Keepers liked the change. (not confirmed)" in said(summary)
    assert "[1] “A Fresnel lens bends" in summary.notes_slide.notes_text_frame.text
    for expected in (
        *("Confidence: medium", "Basis: one source", "LED lamps reach 24 miles. [2] (p. 7)"),
        *("“LED lamps were seen from 24 miles.”", "From: Findings, p. 7", "Optics & Sea, 2021"),
    ):
        assert expected in said(finding)
    assert "https://lamps.example/range.pdf#page=7" in links(finding)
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


def test_a_report_without_key_findings_shows_its_analysis():
    log = reports.lighthouses()
    log.key_findings = []
    assert "Range: LED lamps reach 24 miles." in said(deck_of(log).slides[2])
    log.report = re.sub(r"## Key findings\n\n.*\n\n", "", log.report)
    slide = deck_of(log).slides[2]
    assert slide.shapes.title.text == "Detailed analysis"
    assert "At night\nThe log: “The lamp was lit at dusk." in said(slide)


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
    finding = reports.lighthouses().key_findings[0]
    parts = {
        "Key findings": f"- **{title}:** {w.say('Maybe.', verdict='unconfirmed')}",
        "Comparison": reports.table(["On", *sides], ["Cost", *"abcde"]),
    }
    slides = deck_of(w.log("Sides", parts, [finding])).slides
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
