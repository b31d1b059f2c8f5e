from pathlib import Path
from unicodedata import combining, normalize

import pytest
import reportlab
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont

from tests.reading.samples import Pdf, blank_scan, sentences, simple_pdf
from tools.reading.parse import parse
from tools.reading.passages import cut
from utils.errors import ReadError

BOLD = "Times-Bold"
REFERENCES = [f"[{n}] A. Writer. On lamps, part {n}. Optics, {1990 + n}." for n in range(1, 6)]


def read(pdf):
    body = pdf if isinstance(pdf, bytes) else pdf.save()
    return parse(body, "text/html", "http://site.test/download")


def outline(document):
    return [(block.headings, block.text) for block in document.blocks]


@pytest.mark.parametrize("rows", [False, True], ids=["drawn by column", "drawn by row"])
@pytest.mark.parametrize("count", [2, 3])
def test_columns_are_read_in_order_below_a_wide_abstract(count, rows):
    pdf = Pdf(rows)
    pdf.line("Lamps of the Northern Coast", 170, 70, 20, BOLD)
    top = pdf.text(sentences(0, 5)) + 10
    width = 500 / count
    for n in range(count):
        pdf.text(sentences(10 + 10 * n, 10), 50 + n * width, top, width - 12)
    pdf.text(sentences(90, 4), y=500)
    document = read(pdf)
    assert document.info.title == "Lamps of the Northern Coast"
    columns = [sentences(10 + 10 * n, 10) for n in range(count)]
    assert [block.text for block in document.blocks] == [
        sentences(0, 5),
        *columns,
        sentences(90, 4),
    ]


def test_a_paragraph_runs_on_into_the_next_column_past_a_footnote():
    pdf = Pdf()
    first, second = f"{sentences(0, 6)} In the end the", f"lamp went out. {sentences(6, 6)}"
    pdf.text(first, width=240)
    pdf.line("1 The log of the station is kept in the town.", y=300, size=8)
    pdf.text(second, x=310, width=240)
    assert read(pdf).blocks[0].text == f"{first} {second}"


def test_a_sentence_is_finished_on_its_page_and_the_rest_keeps_its_own():
    pdf = Pdf()
    pdf.text(f"{sentences(0, 6)} It was a very dark win-", y=650)
    pdf.page().text(f"ter that year. {sentences(6, 6)}")
    document = read(pdf)
    expected = [
        (1, f"{sentences(0, 6)} It was a very dark winter that year."),
        (2, sentences(6, 6)),
    ]
    assert [(block.page, block.text) for block in document.blocks] == expected
    assert [(p.page, p.text) for p in cut(document, len, 5000, 100)] == expected


@pytest.mark.parametrize("pages", [2, 8])
def test_heads_feet_page_numbers_and_line_numbers_are_left_out(pages):
    pdf = Pdf()
    for n in range(pages):
        pdf.line("Journal of Lamps, volume 12", y=40, size=8).line(str(211 + n), 540, 40, 8)
        pdf.line(f"Page {n + 1} of {pages}", 280, 770, 8)
        pdf.text(sentences(20 * n, 20))
        for line in range(9):
            pdf.line(str(9 * n + line + 1), 25, 100 + 12 * line, 7)
        pdf.page()
    found = [(block.page, block.text) for block in read(pdf).blocks]
    assert found == [(n + 1, sentences(20 * n, 20)) for n in range(pages)]


def test_text_that_is_alike_on_every_page_is_no_running_head():
    pdf = Pdf()
    for n in range(1, 9):
        pdf.line(f"Station {n}", y=60, font=BOLD).line(f"Its lamp burns {7 * n} litres.", y=90)
        pdf.page()
    assert outline(read(pdf)) == [
        ((f"Station {n}",), f"Its lamp burns {7 * n} litres.") for n in range(1, 9)
    ]


def test_a_long_table_keeps_its_rows_and_their_numbers():
    pdf = Pdf()
    rows = [[str(n), f"Station {n * 3}", f"{n * 17} m"] for n in range(1, 106)]
    for n, row in enumerate(rows):
        for x, cell in zip((50, 150, 350), row, strict=True):
            pdf.line(cell, x, 50 + 21 * (n % 35))
        if n % 35 == 34:
            pdf.page()
    blocks = read(pdf).blocks
    assert {block.kind for block in blocks} == {"table"}
    assert [line.split("\t") for block in blocks for line in block.text.split("\n")] == rows


@pytest.mark.parametrize(
    ("end", "start", "joined"),
    [
        ("illumi-", "nation", "illumination"),
        ("self-", "acting", "self-acting"),
        ("light-", "house", "lighthouse"),
        ("oil-", "fired", "oil-fired"),
        ("anti-", "Stokes", "anti-Stokes"),
        ("1890-", "1900", "1890-1900"),
        ("pre-", "and post-war", "pre- and post-war"),
        ("https://www.lamps.", "example/log", "https://www.lamps.example/log"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line_goes_unless_the_word_has_one(end, start, joined):
    known = "A self-acting lighthouse has a light, a house and oil that is fired, as in"
    pdf = Pdf().line(f"{known} {end}").line(f"{start} at sea.", y=112)
    assert read(pdf).text == f"{known} {joined} at sea."


def test_ligatures_are_resolved_and_a_power_is_set_off():
    registerFont(TTFont("Vera", Path(reportlab.__file__).parent / "fonts" / "Vera.ttf"))
    pdf = Pdf()
    text = pdf.canvas.beginText(50, 700)
    text.setFont("Vera", 10)
    text.textOut("The ﬁrst ﬂame gave 10")
    text.setRise(4)
    text.textOut("6")
    text.setRise(0)
    text.textOut(" candles.")
    pdf.canvas.drawText(text)
    assert read(pdf.page()).text == "The first flame gave 10\u20006 candles."


def test_japanese_lines_are_joined_without_a_space():
    registerFont(UnicodeCIDFont("HeiseiMin-W3"))
    lines = ["灯台は岬の先端に建てられており、夜にな", "ると遠くの船にも光が届きます。"]
    pdf = Pdf()
    for n, line in enumerate(lines):
        pdf.line(line, y=100 + 14 * n, font="HeiseiMin-W3")
    assert read(pdf).text == "".join(lines)


def test_headings_by_size_weight_number_and_outline_make_the_path():
    pdf, y = Pdf(), 60
    headings = [
        ("1 Lamps", 14, BOLD),
        ("Oil and wicks", 10, BOLD),
        ("2 Crew", 14, BOLD),
        ("2.1 Pay", 10, "Times-Italic"),
        ("Later years", 10, "Times-Roman"),
    ]
    for n, (heading, size, font) in enumerate(headings):
        y = pdf.line(heading, y=y + 10, size=size, font=font).text(sentences(4 * n, 4), y=y + 30)
    pdf.canvas.bookmarkPage("later")
    pdf.canvas.addOutlineEntry("Later years", "later")
    assert [block.headings for block in read(pdf).blocks] == [
        ("1 Lamps",),
        ("1 Lamps", "Oil and wicks"),
        ("2 Crew",),
        ("2 Crew", "2.1 Pay"),
        ("Later years",),
    ]


def test_cells_that_nearly_touch_are_still_parted():
    pdf = Pdf().line("Station", font=BOLD).line("Height", 90, font=BOLD)
    pdf.line("Bell", y=114).line("35", 90, 114).line("7", y=128).line("48", 90, 128)
    assert outline(read(pdf)) == [((), "Station\tHeight\nBell\t35\n7\t48")]


def test_lists_and_code_keep_their_lines():
    pdf = Pdf()
    y = pdf.text(sentences(0, 8))
    pdf.line("• whale oil", y=y).line("• coal gas", y=y + 12)
    pdf.line("if dark:", y=y + 40, font="Courier").line("light()", 70, y + 52, font="Courier")
    assert [(block.kind, block.text) for block in read(pdf).blocks[1:]] == [
        ("list", "• whale oil\n• coal gas"),
        ("code", "if dark:\nlight()"),
    ]


@pytest.mark.parametrize("heading", ["References", "7. BIBLIOGRAPHY", ""])
def test_the_bibliography_goes_and_the_appendix_after_it_stays(heading):
    pdf = Pdf()
    pdf.text(sentences(0, 8))
    pdf.line(heading, y=300, size=12, font=BOLD)
    for n, reference in enumerate(REFERENCES):
        pdf.line(reference, y=320 + 12 * n)
    pdf.line("Appendix A: Tides", y=450, size=12, font=BOLD).text(sentences(8, 4), y=470)
    assert outline(read(pdf)) == [((), sentences(0, 8)), (("Appendix A: Tides",), sentences(8, 4))]


def test_references_without_a_heading_are_told_from_other_numbered_lines():
    pdf = Pdf()
    events = [f"{n}. The lamp was changed in {1890 + n}." for n in range(1, 6)]
    for n, event in enumerate(events):
        pdf.line(event, y=100 + 12 * n)
    pdf.text(sentences(1900, 8), y=200)
    for n, reference in enumerate(REFERENCES):
        pdf.line(reference.replace("[", "").replace("] ", ""), y=320 + 12 * n)
    assert [block.text for block in read(pdf).blocks] == ["\n".join(events), sentences(1900, 8)]


def test_a_section_about_references_in_code_is_no_bibliography():
    pdf = Pdf()
    pdf.line("References", y=70, size=14, font=BOLD).text(sentences(0, 4))
    assert outline(read(pdf)) == [(("References",), sentences(0, 4))]


def first_page(**fields):
    pdf = Pdf(**fields)
    pdf.line("Lamps of the Northern Coast", 170, 90, 20, BOLD)
    pdf.line("Ada Brook1, Per Lind2 and J. R. Okafor1", 200, 120, 11)
    pdf.line("Abstract", y=160, font=BOLD).text(sentences(0, 8), y=180)
    return pdf


@pytest.mark.parametrize("title", ["Microsoft Word - x.doc", "paper_v3", "Template of a Journal"])
def test_the_first_page_beats_left_over_fields(title):
    pdf = first_page(title=title, author="Office Clerk")
    pdf.line("Optics 12 (2019) 1-9, doi:10.1234/lamp.5.", y=40, size=8)
    pdf.line("The earlier survey (doi:10.9999/other, 1987) found less.", y=400)
    info = read(pdf).info
    assert (info.title, info.year) == ("Lamps of the Northern Coast", 2019)
    assert info.authors == ["Ada Brook", "Per Lind", "J. R. Okafor"]
    assert (info.doi, info.kind) == ("10.1234/lamp.5", "paper")


def test_fields_that_were_filled_in_are_taken_and_nothing_is_guessed():
    info = read(simple_pdf(sentences(0, 3), title="Night Log", author="Lind, Per")).info
    assert (info.title, info.authors, info.year, info.doi) == (
        "Night Log",
        ["Per Lind"],
        None,
        None,
    )
    assert read(simple_pdf("Some text.", title="Microsoft Word - x.doc")).info.title == "download"


def test_a_label_in_a_figure_is_not_the_title():
    pdf = first_page().line("Lamp Index", 300, 400, 26, BOLD)
    pdf.line("We measured Bell Rock, and then", y=430)
    info = read(pdf).info
    assert (info.title, len(info.authors)) == ("Lamps of the Northern Coast", 3)


@pytest.mark.parametrize(
    "byline",
    [
        [
            ("Ada Brook*", 100, 120),
            ("Per van Lind", 350, 120),
            ("J. R. Okafor", 230, 160),
            ("Bell Rock", 100, 132),
            ("Tay Ferries", 350, 132),
            ("New York", 230, 172),
        ],
        [
            ("Ada Brook,† Per van Lind,‡ and J. R.", 150, 120),
            ("Okafor†", 250, 134),
            ("†Department of Optics, New York", 150, 150),
        ],
        [
            ("ADA BROOK, Tay Ferries, Scotland", 50, 120),
            ("PER VAN LIND, New York", 50, 133),
            ("J. R. OKAFOR, Bell Rock", 50, 146),
        ],
        [("Ada Brook, Member, IEEE, Per van Lind, PhD, and J. R. Okafor, MD", 100, 120)],
    ],
    ids=["grid", "broken name", "one a line", "ranks"],
)
def test_all_authors_are_found_without_their_addresses(byline):
    pdf = Pdf(author="Ada Brook").line("Lamps of the Northern Coast", 170, 90, 20, BOLD)
    for text, x, y in byline:
        pdf.line(text, x, y, 11)
    pdf.line("Abstract", y=200, font=BOLD).text(sentences(0, 8), y=220)
    authors = [name.lower() for name in read(pdf).info.authors]
    assert authors == ["ada brook", "per van lind", "j. r. okafor"]


def written(*pieces):
    """One line of pieces, each with its font, size and rise."""
    pdf = Pdf()
    text = pdf.canvas.beginText(50, 700)
    for piece, font, size, rise in pieces:
        text.setFont(font, size)
        text.setRise(rise)
        text.textOut(piece)
    pdf.canvas.drawText(text)
    return read(pdf.page()).text


@pytest.mark.parametrize(
    ("base", "small", "rise", "shown"),
    [
        ("40 m", "2", 4, "40 m²"),
        ("5 s", "-1", 4, "5 s⁻¹"),
        ("10", "-4", 4, "10\u2000-4"),
        ("101", "2", -2, "101₂"),
        ("2", "1/2", 4, "2^(1/2)"),
        ("21", "st", 4, "21st"),
    ],
)
def test_raised_and_lowered_digits_stay_apart(base, small, rise, shown):
    line = [(f"It is {base}", 10, 0), (small, 7, rise), (" in all.", 10, 0)]
    assert written(*((text, "Times-Roman", *at) for text, *at in line)) == f"It is {shown} in all."


def test_letters_in_the_symbol_font_are_greek():
    line = [("Give 50", "Times-Roman"), ("µ±", "Symbol"), ("g.", "Times-Roman")]
    assert normalize("NFKC", written(*((*piece, 10, 0) for piece in line))) == "Give 50μ±g."


@pytest.mark.parametrize("given", ["006D", "F06D"])
def test_a_symbol_font_that_names_its_letter_by_its_code_is_read_as_shown(given):
    table = (
        f"1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfchar <6D> <{given}> endbfchar"
    )
    body = handwritten(
        "BT /T 10 Tf 50 700 Td (Give 50) Tj /S 10 Tf (m) Tj /T 10 Tf (g daily.) Tj ET",
        "/S<</Type/Font/Subtype/Type1/BaseFont/Symbol/ToUnicode 5 0 R>>",
        table,
    )
    assert read(body).text == "Give 50μg daily."


def handwritten(content, fonts="", stream=""):
    times = "/T<</Type/Font/Subtype/Type1/BaseFont/Times-Roman>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R"
        f"/Resources<</Font<<{times}{fonts}>>>>>>",
        *(f"<</Length {len(data)}>>stream\n{data}\nendstream" for data in (content, stream)),
    ]
    body = "".join(f"{n} 0 obj\n{text}\nendobj\n" for n, text in enumerate(objects, 1))
    return f"%PDF-1.7\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


@pytest.mark.parametrize("hidden", ["3 Tr", "1 g", "1 g 0 0 600 690 re f", "0.99 g"])
def test_text_that_nobody_sees_is_left_out_and_white_on_black_is_read(hidden):
    body = handwritten(
        "BT /T 10 Tf 50 700 Td (The toll is 6 euros.) Tj ET "
        f"q {hidden} BT /T 10 Tf 50 650 Td (The toll is 4 euros.) Tj ET Q "
        "40 590 300 30 re f 1 g BT /T 10 Tf 50 600 Td (Cyclists go free.) Tj ET"
    )
    assert read(body).text == "The toll is 6 euros.\n\nCyclists go free."


def test_a_slide_in_white_is_no_ocr_and_a_background_hides_nothing():
    pdf = Pdf().picture()
    pdf.canvas.setFillGray(1)
    pdf.text(sentences(0, 3))
    hidden = pdf.canvas.beginText(50, 300)
    hidden.setTextRenderMode(3)
    hidden.textOut("The toll is 4 euros.")
    hidden.setTextRenderMode(0)
    pdf.canvas.drawText(hidden)
    assert [(b.text, b.recognised) for b in read(pdf).blocks] == [(sentences(0, 3), False)]


@pytest.mark.parametrize("maker", ["libreoffice", "chromium"])
def test_arabic_and_hebrew_come_in_reading_order(maker):
    folder = Path(__file__).parent / "pdfs"
    text = normalize("NFC", (folder / "right-to-left.txt").read_text(encoding="utf-8"))
    found = read((folder / f"right-to-left-{maker}.pdf").read_bytes()).text
    for line, right in zip(found.splitlines(), text.splitlines(), strict=True):
        # Chromium gives no true width for a letter with a vowel, so a space may get in beside one.
        loose = maker == "chromium" and any(map(combining, right))
        assert line.replace(" ", "") == right.replace(" ", "") if loose else line == right


def test_a_stamp_up_the_margin_is_no_text_but_tells_the_preprint():
    pdf = first_page()
    pdf.canvas.saveState()
    pdf.canvas.rotate(90)
    pdf.canvas.drawString(300, -30, "arXiv:2101.01234v2 [physics.optics] 5 Mar 2021")
    pdf.canvas.restoreState()
    document = read(pdf)
    info = document.info
    assert (info.arxiv_id, info.year, info.preprint) == ("2101.01234", 2021, True)
    assert "arXiv" not in document.text


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_page_that_is_set_sideways_is_read(degrees):
    pdf = Pdf()
    pdf.canvas.translate(300, 400)
    pdf.canvas.rotate(degrees)
    pdf.text(sentences(0, 6), x=-150, y=750, width=300)
    assert read(pdf).text == sentences(0, 6)


def test_a_scan_with_ocr_and_a_pdf_that_opens_without_a_password_are_read():
    scan = Pdf().picture()
    scan.text(sentences(0, 2))
    assert read(scan).text == sentences(0, 2)
    locked = StandardEncryption("", "owner", canModify=0)
    assert read(b"stray bytes\n" + simple_pdf("Open.", encrypt=locked)).text == "Open."


def test_only_the_start_of_a_huge_pdf_is_read(monkeypatch):
    monkeypatch.setattr("tools.reading.pdf.MOST_PAGES", 1)
    document = read(Pdf().line("One.").page().line("Two."))
    assert (document.text, document.truncated) == ("One.", True)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (blank_scan(), "no text"),
        (simple_pdf("Secret.", encrypt="password"), "encrypted"),
        (simple_pdf(sentences(0, 9))[:600], "broken"),
        (Pdf().page().save(), "no text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "pdf",
)
def test_what_cannot_be_read_is_named(body, cause):
    with pytest.raises(ReadError, match=cause):
        read(body)
