import pytest

from tests.reading.samples import Pdf, sentences
from tools.reading.omissions import omissions
from tools.reading.parse import parse
from tools.reading.passages import cut


def read(layout):
    pdf = Pdf()
    for number, kind in enumerate(layout):
        if kind == "t":
            pdf.text(sentences(10 * number, 6))
        elif kind == "s":
            pdf.picture()
        pdf.page()
    return parse(pdf.save(), "", "http://site.test/a.pdf")


@pytest.mark.parametrize(
    ("layout", "said"),
    [
        ("t t", []),
        ("tst", ["Page 2 is a picture or a scan, and was not read."]),
        (
            "ttt" + "s" * 10,
            ["Pages 4, 5, 6, 7, 8, 9, 10, 11 and 2 more are pictures or scans, and were not read."],
        ),
    ],
)
def test_scanned_pages_among_text_are_named_and_blank_ones_are_not(layout, said):
    document = read(layout)
    assert omissions(document) == said
    pages = {passage.page for passage in cut(document, len, 2000, 0)}
    assert pages == {number for number, kind in enumerate(layout, 1) if kind == "t"}
