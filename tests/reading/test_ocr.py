import random
import sys
from contextlib import closing
from io import BytesIO
from pathlib import Path

import pypdfium2
import pytest
from PIL import Image

from tests.reading.samples import Pdf, file_of, picture_of, sentences
from tools.local_files import LocalFiles
from tools.reading import ocr
from tools.reading.omissions import omissions
from tools.reading.parse import parse
from tools.records.events import EventStream, Recognising
from utils.config import Config
from utils.control import Control
from utils.errors import Cancelled, LastingReadError, ReadError

PDFS = Path(__file__).parent / "pdfs"
GLYPH_IDS = (PDFS / "glyph-ids.pdf").read_bytes()
FACT = "The toll rose to 6 euros in 2019."


def read(body, url="file:///scan"):
    return parse(body, "", url)


def found(document):
    return [(block.page, block.text, block.recognised) for block in document.blocks if block.text]


@pytest.fixture
def without_ocr(monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)


def test_text_without_a_character_map_is_read_from_its_picture():
    assert found(read(GLYPH_IDS))[0] == (1, "The Orlen Bridge rests on 14 piers of granite.", True)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (GLYPH_IDS, "fonts do not say which letters"),
        (Pdf().picture(FACT).line("Digitised for the library", y=780).save(), "scanned"),
        (file_of(picture_of(FACT)), "picture"),
    ],
    ids=["glyph numbers", "stamped scan", "picture"],
)
def test_without_ocr_the_failure_gives_the_cause_and_the_command(without_ocr, body, cause):
    with pytest.raises(ReadError, match=f"{cause}.* -m pip install rapidocr") as failure:
        read(body)
    assert not isinstance(failure.value, LastingReadError)


def test_without_ocr_glyph_numbers_among_text_are_left_out_and_named(without_ocr):
    pdf, text, file = pypdfium2.PdfDocument(GLYPH_IDS), Pdf(), BytesIO()
    text.text(sentences(0, 3), y=300)
    page, other = pdf[0], pypdfium2.PdfDocument(text.save())
    page.insert_obj(other.page_as_xobject(0, pdf).as_pageobject())
    page.gen_content()
    pdf.save(file)
    document = read(file.getvalue())
    assert found(document) == [(1, sentences(0, 3), False)]
    assert "Page 1 of 1 could not be read in full. Its fonts" in omissions(document)[0]


def test_scanned_pages_among_text_are_marked_and_a_search_hit_gets_only_a_few(monkeypatch):
    monkeypatch.setitem(ocr.MOST_PAGES, "public", 1)
    pdf = (
        Pdf().line("It opened in 1932.").page().page().picture(FACT).page().picture("More.").page()
    )
    document = read(pdf.save(), "http://site.test/a.pdf")
    assert found(document) == [(1, "It opened in 1932.", False), (3, FACT, True)]
    [note] = omissions(document)
    assert note.startswith("Page 4 of 4") and note.endswith("add it as a file.")


def test_a_scans_own_text_layer_is_used_and_marked(without_ocr):
    pdf = Pdf().picture(FACT)
    text = pdf.canvas.beginText(50, 600)
    text.setTextRenderMode(3)
    text.textOut(sentences(0, 1))
    pdf.canvas.drawText(text)
    assert found(read(pdf.page().save())) == [(1, sentences(0, 1), True)]


@pytest.mark.parametrize(
    "body",
    [
        file_of(picture_of(FACT).rotate(90, expand=True), "JPEG"),
        file_of(picture_of(FACT).rotate(2, fillcolor="white"), "WEBP"),
        file_of(picture_of(FACT, mode="RGBA", ground=(0, 0, 0, 0))),
        file_of(
            picture_of(FACT).convert("I").point(lambda tone: tone * 257).convert("I;16"), "TIFF"
        ),
    ],
    ids=["sideways", "skewed", "transparent", "16 bits"],
)
def test_a_picture_of_text_is_read(body):
    assert found(read(body)) == [(None, FACT, True)]


def test_a_script_that_ocr_lacks_is_refused_and_its_numbers_are_not_quoted():
    page = pypdfium2.PdfDocument(PDFS / "right-to-left-chromium.pdf")[0]
    with pytest.raises(ReadError, match="only clear print in Latin"):
        read(file_of(page.render(1.5, crop=(0, 720, 0, 0)).to_pil()))


def test_a_folder_shows_progress_names_its_photographs_once_and_can_be_cancelled(
    shared_reader, tmp_path
):
    folder = tmp_path / "pictures"
    folder.mkdir()
    for number in range(3):
        dots = Image.frombytes("RGB", (8, 8), random.Random(number).randbytes(192))
        dots.resize((800, 600)).save(folder / f"{number}.jpg")
    picture_of("It opened in 1932.").save(folder / "fax.tif", append_images=[picture_of(FACT)])
    stream, events, control = EventStream(), [], Control()
    with closing(LocalFiles(Config(), shared_reader, stream)) as files:
        cancel = stream.listening(lambda event: isinstance(event, Recognising) and control.cancel())
        with cancel, pytest.raises(Cancelled):
            files.add([folder], control)
        with stream.listening(events.append):
            [skipped] = files.add([folder], Control()).skipped
        assert found(files.read(files.search("toll", 1)[0].info.url))[1] == (2, FACT, True)
    assert skipped.reason.startswith("3 pictures seem to be photographs")
    pages = [(e.name, e.page, e.pages) for e in events if isinstance(e, Recognising)]
    assert pages == [("fax.tif", 1, 2), ("fax.tif", 2, 2)]
