"""An evidence table in each format."""

import csv
import io

import docx
import pypdfium2
import pytest
from openpyxl import load_workbook
from pptx import Presentation

from tests.export.grids import MISSING, grid_log, lamps, trials
from tests.export.reports import Writer, manual, on, one_fact, table
from tests.export.test_private_paths import all_in
from tools.export.formats import FORMATS, render
from tools.export.styles import Copy
from tools.records.report import Section, Text

RISKY = ["1-2", "007", "=1+1", "@SUM(A1)", "-5 kg", "3.10", "1e5", "March 3", "None", "TRUE", "1/2"]
PLAIN = ["450", "-3.5", "12%", "1,204", "12 months", 'Größe, "灯"', "Marked in 2020"]


def made(log, name, clean=False):
    return io.BytesIO(render(log, FORMATS[name], Copy(None, clean)).content)


def records(log, clean=False):
    return list(csv.DictReader(io.StringIO(made(log, "csv", clean).read().decode("utf-8-sig"))))


def test_the_workbook_opens_on_the_grid_and_a_row_leads_to_its_quotes():
    book = load_workbook(made(trials(), "xlsx"))
    assert book.sheetnames == ["Table", "Quotes", "Overview", "Sources"]
    grid = book["Table"]
    assert (grid.freeze_panes, grid.auto_filter.ref) == ("B2", "A1:H31")
    assert [grid[name].value for name in ("C3", "F3", "H3", "C6", "C11", "H11")] == [
        *("567 participants", "[2]", 567, MISSING, "9,999 patients (not confirmed)", None)
    ]
    assert grid["G3"].hyperlink.location == "Quotes!A6"
    assert [cell.value for cell in book["Quotes"][7]][:7] == [
        *("Keeper2 et al. 1996", "Sample size", "567 participants", "supported", 2),
        *("The study gives 567 participants here.", "On Keeper2 et al. 1996 › Findings, p. 2"),
    ]


def test_cell_text_stays_text_in_a_spreadsheet():
    log = grid_log(["=Name", "=Name"], [[text, text] for text in RISKY + PLAIN])
    cells = [row[1] for row in load_workbook(made(log, "xlsx"))["Table"].rows]
    assert [(c.value, c.data_type) for c in cells] == [(t, "s") for t in ["=Name", *RISKY, *PLAIN]]
    rendered = render(log, FORMATS["csv"])
    assert rendered.content.startswith("\ufeff'=Name,".encode())
    _, *rows = csv.reader(io.StringIO(rendered.content.decode()))
    assert [row[1] for row in rows] == [f"'{text}" for text in RISKY] + PLAIN
    assert "apostrophe" in rendered.warnings[0]


def test_the_csv_has_the_grid_and_what_stands_behind_each_cell():
    led, halide, _ = records(lamps())
    assert list(led)[:3] == ["Lamp", "Cost", "Life"]
    assert {key: value for key, value in led.items() if key.startswith("Cost:")} == {
        "Cost: number": "1200000",
        "Cost: verdict": "supported",
        "Cost: quote": "The study gives $1.2 million here.",
        "Cost: source": "[1] On LED array",
        "Cost: place": "On LED array › Findings, p. 1",
        "Cost: link": "https://lamps.example/1#page=1",
    }
    assert led["Efficiency: number"] == ""  # A range.
    assert halide["Range"] == "22 nautical miles (not confirmed)"
    assert halide["Who makes it?: verdict"] == "not found"


def test_the_csv_of_a_report_is_its_table_or_else_its_sentences():
    assert [(row["Lamp"], row["Life"]) for row in records(manual())] == [
        *(("LED", "Ten years"), ("Halogen", "One year"))
    ]
    (row,) = records(one_fact())
    assert (row["sentence"], row["source"]) == ("It is 41 metres tall.", "[1] The tower")
    assert "has no table" in render(one_fact(), FORMATS["csv"]).warnings[0]


@pytest.mark.parametrize(("role", "kept"), [("evidence", ["A", "B"]), ("comparison", ["A"])])
def test_a_clean_copy_says_that_a_cell_was_doubted(role, kept):
    log = grid_log(["Lamp", "X", "Y"], [["A", "Red", "Wrong?"], ["B", "Wrong?", MISSING]], role)
    rows = records(log, clean=True)
    assert [row["Lamp"] for row in rows] == kept
    assert (rows[0]["Y"], rows[0]["Y: verdict"]) == ("Not confirmed", "not confirmed")
    text = made(log, "md", clean=True).read().decode()
    assert "| *Not confirmed* |" in text
    assert "Wrong" not in text


def test_a_clean_cell_keeps_those_of_its_values_that_hold():
    w = Writer()
    red = w.say("Red", on(w.source("https://lamps.example/", "Lamps"), "It is red."))
    cell = (w.say("Blue", verdict="unconfirmed"), Text(text="; "), red)
    section = Section(role="evidence", heading="", blocks=[table(["Lamp", "X"], ["A", cell])])
    log = w.log("Lamps", [section])
    assert records(log)[0]["X"] == "Blue (not confirmed); Red"
    assert records(log, clean=True)[0]["X"] == "Red"


@pytest.mark.parametrize("name", ["csv", "xlsx"])
def test_a_file_goes_by_its_name_alone(name):
    log = lamps()
    log.sources[0].url, log.sources[0].origin = "file:///home/keeper/led.txt", "local"
    assert "led.txt" in (text := all_in(log, name))
    assert "keeper" not in text


def test_a_wide_table_lies_on_its_side_and_a_long_one_repeats_its_header():
    width, height = pypdfium2.PdfDocument(made(lamps(), "pdf"))[0].get_size()
    word = docx.Document(made(lamps(), "docx"))
    assert width > height
    assert word.sections[0].page_width > word.sections[0].page_height
    assert "Cost: $450,000" in "\n".join(paragraph.text for paragraph in word.paragraphs)
    second = pypdfium2.PdfDocument(made(trials(), "pdf"))[1]
    assert second.get_textpage().get_text_range().startswith("Paper Design Sample size")


def test_long_cells_leave_a_short_column_room_for_its_words():
    row = ["LED", *["A whole sentence of the source. " * 6] * 3, MISSING]
    pages = pypdfium2.PdfDocument(made(grid_log([*"ABCD", "Funding"], [row]), "pdf"))
    assert pages[0].get_width() > pages[0].get_height()
    assert all(word in pages[0].get_textpage().get_text_range() for word in ("Funding", MISSING))


def test_columns_are_parted_evenly_and_each_part_names_the_rows():
    slides = Presentation(made(lamps(), "pptx")).slides
    tables = [shape.table for slide in slides for shape in slide.shapes if shape.has_table]
    log = grid_log(["Lamp", *"abcdefghij"], [["LED", *"abcdefghij"]])
    tables += docx.Document(made(log, "docx")).tables
    assert [(len(t.columns), t.cell(0, 0).text) for t in tables] == [
        *((5, "Lamp"), (5, "Lamp"), (6, "Lamp"), (6, "Lamp"))
    ]
