"""The slides and the workbook in LibreOffice."""

import csv
import shutil
import subprocess

import pypdfium2
import pytest

from tests.export import reports, stress
from tools.export import pptx, xlsx
from tools.export import pptx_theme as theme

pytestmark = [
    pytest.mark.live,
    pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed"),
]
# UTF-8, with cells as they are shown (which is the default), and a file for each sheet.
CSV = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,true,false,false,-1"


@pytest.fixture
def convert(tmp_path):
    def run(name, content, form):
        (tmp_path / name).write_bytes(content)
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", form, name]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=300)
        return sorted(tmp_path.glob(f"*.{form[:3]}"))

    return run


def holds(area, x, y):
    return area.left - 9 < x < area.left + area.width + 20 and (
        area.top - 4 < y < area.top + area.height + 4
    )


@pytest.mark.parametrize("make", [stress.wordy, stress.large, stress.long_links, reports.hostile])
def test_no_letter_leaves_its_place(convert, make):
    (path,) = convert("deck.pptx", pptx.render(make()).content, "pdf")
    texts = []
    for number, page in enumerate(pypdfium2.PdfDocument(path)):
        footer = theme.FOOTER._replace(width=theme.BODY.width)
        areas = (
            [theme.TITLE, theme.BODY, footer] if number else [theme.COVER_TITLE, theme.COVER_TEXT]
        )
        letters = page.get_textpage()
        texts.append(letters.get_text_range())
        in_footer = set()
        for index in range(letters.count_chars()):
            left, bottom, right, top = letters.get_charbox(index)
            x, y = (left + right) / 2, theme.SLIDE.height - (top + bottom) / 2
            if top - bottom > 1:
                assert any(holds(area, x, y) for area in areas), (number + 1, x, y)
                if number and y > footer.top:
                    in_footer.add(top - bottom)
        assert max(in_footer, default=0) < 12, f"The body of slide {number + 1} is in its footer."
    assert "quality score 0.81" in texts[0]


def test_the_workbook_has_no_formula_even_as_csv(convert):
    paths = convert("book.xlsx", xlsx.render(stress.formulas()).content, CSV)
    assert len(paths) == 7
    rows = (row for path in paths for row in csv.reader(path.read_text("utf-8").splitlines(True)))
    cells = {cell for row in rows for cell in row}
    assert {f"'{text.strip()}" for text in stress.FORMULAS} <= cells
    assert {"#N/A", "_x003D_1+1", reports.STOP} <= cells
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]
