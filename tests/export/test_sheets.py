import io

import pytest
from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from tests.export import reports, stress
from tools.export import xlsx


def book_of(log):
    return load_workbook(io.BytesIO(xlsx.render(log).content))


def records(sheet):
    header, *rows = sheet.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def cells(book):
    return [cell for sheet in book for row in sheet.iter_rows() for cell in row]


@pytest.fixture(scope="module")
def formulas():
    return book_of(stress.formulas())


def test_the_workbook_holds_the_run():
    book = book_of(reports.lighthouses())
    assert book.sheetnames == ["Overview", "Report", "Findings", "Claims", "Sources", "Queries"]
    overview = set(book["Overview"].values)
    assert {("Why it ended", reports.STOP), ("Limitation", reports.LIMIT)} <= overview
    (finding,) = records(book["Findings"])
    assert (finding["Confidence"], finding["Sources"]) == ("medium", "[2]")
    claims = records(book["Claims"])
    assert [(row["No."], row["Verdict"], row["Source"]) for row in claims[:6]] == [
        *((1, "supported", 1), (2, "supported", 2), (2, "supported", 2)),
        *((3, "inference", 1), (3, "inference", 2), (4, "unconfirmed", None)),
    ]
    assert claims[1]["Quote"] == "LED lamps were seen from 24 miles."
    assert book["Claims"]["G3"].hyperlink.target == "https://lamps.example/range.pdf#page=7"
    sources = records(book["Sources"])
    assert [row["Cited"] for row in sources] == ["yes", "yes", "yes", "no"]
    assert (sources[1]["Year"], sources[1]["DOI"]) == (2021, "10.5555/a_b")


def test_queries_and_disagreements():
    log = stress.log_of(["Lenses", "Lamps"])
    log.findings[1].parent = "Lenses"
    book = book_of(log)
    assert list(book["Queries"].values)[2] == (1, "Lamps", "Lenses", "SearXNG: 7", "[2]", "Lamps")
    assert [row["Source"] for row in records(book["Disagreements"])] == [1, 2]


def test_every_sheet_is_ready_to_read(formulas):
    for sheet in formulas:
        assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", sheet.dimensions)
        assert all(cell.alignment.wrap_text for cell in sheet[2])
    heights = [row.height for row in formulas["Findings"].row_dimensions.values()]
    assert heights[-1] > 4 * heights[2]  # 300 letters against 4.


def test_no_cell_is_or_can_become_a_formula(formulas):
    assert {cell.data_type for cell in cells(formulas)} == {"s", "n"}
    risky = [cell for cell in cells(formulas) if str(cell.value)[0] in "=+-@＝"]
    assert {cell.value for cell in risky} >= {text.strip() for text in stress.FORMULAS}
    assert not any(cell.hyperlink for cell in risky)
    assert all(cell.quotePrefix and cell.number_format == "\\'@" for cell in risky)
    titles = [unescape(row["Title"]) for row in records(formulas["Sources"])]
    assert titles[6:8] == ["#N/A", "_x003D_1+1"]
    assert "Bell null escape turn end.\nER  - \nTY  - JOUR" in titles


def test_only_the_web_is_linked(formulas):
    targets = [cell.hyperlink.target for cell in cells(formulas) if cell.hyperlink]
    assert targets
    assert all(link.startswith("https://") and len(link) <= 2000 for link in targets)


def test_a_text_too_long_for_a_cell_goes_on_below():
    log = reports.lighthouses()
    quote = "🌊" * 16_000 + "=1+1 " + "word " * 5000 + "end"
    log.claims[0].citations[0].quote = quote
    sheet = book_of(log)["Claims"]
    parts = [row["Quote"] for row in records(sheet) if row["No."] == 1]
    assert "".join(parts) == quote
    assert max(len(part.encode("utf-16-le")) // 2 for part in parts) <= 32_767
    assert sheet["E3"].quotePrefix
    assert sheet.row_dimensions[2].height <= 409


def test_the_report_sheet_has_steps_code_and_tables():
    book = book_of(reports.manual())
    rows = {(row["Section"], row["Kind"], row["Text"]) for row in records(book["Report"])}
    assert rows >= {
        ("Lighting the lamp", "step", "3. Watch the first flash. [1]"),
        ("Lighting the lamp", "code", reports.CODE.expandtabs(4)),
        ("Choosing a lamp", "table row", "Lamp: LED\nLife: Ten years [1]"),
    }
    assert ("Summary", "Run lampctl --on at dusk. [1]") in set(book["Overview"].values)
    assert [row["Cited"] for row in records(book["Sources"])] == ["yes", "yes"]
