"""Which figures are charted, and the chart in each format."""

import io
import sys

import docx
import pypdfium2
import pytest
from lxml.html import fromstring
from pptx import Presentation

from tests.export.grids import MISSING, grid_log, lamps, trials
from tests.export.reports import HOSTILE
from tools.export.document import document_of
from tools.export.figures import figures_in
from tools.export.formats import FORMATS, render
from tools.export.styles import AS_SAVED, Copy, style_named
from tools.export.tree import Chart


def charts_in(log, copy=AS_SAVED):
    return [block for block in document_of(log, copy).blocks if isinstance(block, Chart)]


def column(heading, cells, **options):
    cells = cells.split("|") if isinstance(cells, str) else cells
    return grid_log(["Lamp", heading], list(zip("ABCDEFG", cells, strict=False)), **options)


@pytest.mark.parametrize(
    ("text", "language", "read"),
    [
        ("1,204 patients", "en", (1204, 1204, "people")),
        ("n = 96.", "en", (96, 96, "people")),
        ("83 consecutive elderly patients", "en", (83, 83, "people")),
        ("12 345 km", "en", (12345, 12345, "km")),
        ("1,234,567.5 kg", "en", (1234567.5, 1234567.5, "kg")),
        ("3,5 kg", "en", (3.5, 3.5, "kg")),
        ("0.125 g", "en", (0.125, 0.125, "g")),
        ("1.234 kg", "de", (1234, 1234, "kg")),
        ("1.234,5 €", "fr", (1234.5, 1234.5, "€")),
        ("2 Billionen", "de", (2, 2, "Billionen")),
        ("about $1.5bn", "en", (1.5e9, 1.5e9, "$")),
        ("5 m", "en", (5, 5, "m")),
        ("1-2 million tonnes", "en", (1e6, 2e6, "tonne")),
        ("$10–$20/month", "en", (10, 20, "$per month")),
        ("10%–20%", "en", (10, 20, "%")),
        ("−0.5 percent", "en", (-0.5, -0.5, "%")),
    ],
)
def test_a_figure_is_read(text, language, read):
    assert figures_in([text], language) == [read]


def test_what_could_be_read_in_two_ways_is_not():
    texts = "<5%|up to 9 kg|5+|5 kg or more|1.234 kg|1,00,000|007|3.1.4|v2|Phase 3|4th|5G|1990s"
    texts += "|3 March|12:30|1/2|20-10 kg|900,000 to 1.2 million|2024-01-02|500 BC|5 ± 2|5 and 6 kg"
    assert [text for text in texts.split("|") if figures_in([text], "en") != [None]] == []
    assert figures_in(["1,234 kg"], "de") == [None]
    assert figures_in(["1,234 kg", "3,5 kg"], "en")[0] is None


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("Launched", "1999|2005|2021"),
        ("Sample period", "1999–2003|2005–2006|2010–2021"),
        ("Python", "3.9|3.11|3.12"),
        ("Latest release", "20.04 LTS|22.04 LTS|24.04 LTS"),
        ("Weight", "10² kg|10³ kg|10⁴ kg"),
        ("PMID", "31234567|28765432|19876543"),
        ("Patient ID", "12|57|31"),
        ("Main result", "23% reduction|15% reduction|40% reduction"),
        ("What did they show", "23%|15%|40%"),
        ("Cost", "$10 per month|$120 per year|€9 per month"),
        ("Cost", [("$10", "It is $10 a month."), ("$99", "Pay $99/year."), "$12"]),
        ("Population", "68 million (2021)|84 million (2023)|59 million (2019)"),
        ("Speed", "10 MB/s|20 Mb/s|30 MB/s"),
        ("Weight", "1 kg|2 kg|3 kg?"),
        ("Weight in kg or lb", "1 kg|2 lb|3"),
        ("Visits", "1 visit per day|2 visits per week|3 visits"),
        ("Weight", "2 kg|2 kg|2 kg"),
        ("Weight", "1 kg|2 kg|3 kg|4 lb|5 lb"),
    ],
)
def test_what_cannot_be_compared_has_no_chart(heading, cells):
    assert charts_in(column(heading, cells)) == []


def test_bars_start_at_zero_and_the_note_names_what_is_left_out():
    (chart,) = charts_in(column("Cost", f"$1 million|$250,000|$500k|$9?|{MISSING}|< $5"))
    assert [(bar.name, bar.figure, bar.start, bar.end) for bar in chart.bars] == [
        ("A", "$1 million [1]", 0, 1),
        ("B", "$250,000 [2]", 0, 0.25),
        ("C", "$500k [3]", 0, 0.5),
    ]
    assert chart.note == (
        "Checked cells only. Left out (not confirmed): D. Left out (not found): E. "
        "Left out (no comparable figure): F."
    )


@pytest.mark.parametrize("cells", ["1 million|2 million|4 million", "500|1,000|2,000"])
def test_an_amount_needs_no_heading_to_name_it(cells):
    assert [bar.end for bar in charts_in(column("Users", cells))[0].bars] == [0.25, 0.5, 1]


def test_a_count_may_repeat_its_heading_or_not():
    (chart,) = charts_in(column("League titles", "40 league titles|20|10 league wins"))
    assert [bar.end for bar in chart.bars] == [1, 0.5, 0.25]


def test_a_range_and_a_figure_below_zero():
    (chart,) = charts_in(column("Growth", "-1%|1 to 3%|2%"))
    edges = [(bar.start, bar.solid_start, bar.solid_end, bar.end) for bar in chart.bars]
    assert edges == [(0, 0, 0.25, 0.25), (0.25, 0.25, 0.5, 1), (0.25, 0.25, 0.75, 0.75)]


def test_criteria_in_rows_are_charted_along_the_rows():
    rows = [["Efficiency", "1%", "2%", "3%"], ["Uptake", "9%", "8%", "7%"], ["Waste", *["5%"] * 3]]
    (chart,) = charts_in(grid_log(["", "LED", "Gas", "Oil"], rows, role="comparison"))
    assert chart.alt == "Bar chart: Efficiency. LED: 1% [1]; Gas: 2% [1]; Oil: 3% [1]"


def test_a_table_has_two_charts_at_most_and_they_cite_in_the_style():
    cost, life = charts_in(lamps(), Copy(style_named("apa"), clean=True))
    assert (cost.bars[1].figure, life.title) == ("$450,000 (A. Row2)", "Life")


def test_each_format_draws_the_chart_with_its_alt_text():
    log = trials()
    (chart,) = charts_in(log)
    page = fromstring(render(log, FORMATS["html"]).content.decode())
    assert page.xpath("//figure/div/@aria-label") == [chart.alt]
    assert len(page.xpath("//figure//svg")) == len(chart.bars) == 26
    pages = pypdfium2.PdfDocument(render(log, FORMATS["pdf"]).content)
    assert "Left out (not found)" in pages[2].get_textpage().get_text_range()
    word = docx.Document(io.BytesIO(render(log, FORMATS["docx"]).content))
    deck = Presentation(io.BytesIO(render(log, FORMATS["pptx"]).content))
    slides = [alt for slide in deck.slides for alt in slide.element.xpath(".//p:pic//@descr")]
    for alts in (word.element.xpath("//@descr"), slides):
        assert all(f"{bar.name}: {bar.figure}" in " ".join(alts) for bar in chart.bars)


@pytest.mark.parametrize("name", ["html", "pdf", "docx", "pptx"])
def test_names_in_a_chart_stay_text(name):
    log = grid_log(["Lamp", f"Cost {HOSTILE[0]}"], [[t, f"${n}"] for n, t in enumerate(HOSTILE)])
    assert len(charts_in(log)) == 1
    content = render(log, FORMATS[name]).content  # Typst would stop at the #panic.
    assert name != "html" or b"<script" not in content


def test_word_without_the_extra_says_that_its_charts_are_missing(monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    assert "charts were left out" in render(lamps(), FORMATS["docx"]).warnings[0]
