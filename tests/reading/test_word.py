import struct
import zipfile
from io import BytesIO

import docx
import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image

from tests.reading.samples import saved, simple_docx
from tools.reading.formats import OLD_OFFICE
from tools.reading.parse import parse
from utils.errors import ReadError


def read(document):
    body = document if isinstance(document, bytes) else saved(document)
    return parse(body, "", "http://site.test/notes.docx")


def run(text, settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def with_paragraph(content):
    document = docx.Document()
    document.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w')}>{content}</w:p>"))
    return document


def zipped(parts):
    file = BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def test_headings_lists_and_tables_stand_in_the_order_of_the_document():
    document = docx.Document()
    document.add_heading("Lamps", 0)
    document.add_heading("Fuel", 1)
    document.add_paragraph("whale oil", "List Bullet")
    document.add_paragraph("coal gas", "List Bullet")
    table = document.add_table(2, 3)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Station"
    for place, text in {(0, 2): "Litres", (1, 0): "North", (1, 1): "Bell", (1, 2): "35"}.items():
        table.cell(*place).text = text
    picture = BytesIO()
    Image.new("L", (8, 8)).save(picture, "PNG")
    document.add_picture(picture)
    document.add_heading("Prices", 2)
    document.add_paragraph().add_run("In winter").bold = True
    document.add_paragraph("They rose.")
    document.add_heading("Ask the keeper", 1)
    found = read(document)
    assert found.info.title == "Lamps"
    assert [(block.kind, block.headings, block.text) for block in found.blocks] == [
        ("list", ("Fuel",), "whale oil\ncoal gas"),
        ("table", ("Fuel",), "Station\t\tLitres\nNorth\tBell\t35"),
        ("paragraph", ("Fuel", "Prices", "In winter"), "They rose."),
        ("paragraph", (), "Ask the keeper"),
    ]


def test_the_text_is_what_word_shows_with_all_changes_accepted():
    raised = run("6", '<w:vertAlign w:val="superscript"/>')
    document = with_paragraph(
        f"{run('It ')}<w:del><w:r><w:delText>never </w:delText></w:r></w:del>"
        f"<w:moveFrom>{run('gave ')}</w:moveFrom><w:ins>{run('once ')}</w:ins>"
        f"<w:moveTo>{run('gave ')}</w:moveTo>{run('secret ', '<w:vanish/>')}"
        f"<w:sdt><w:sdtContent>{run('10')}{raised * 2}</w:sdtContent></w:sdt>"
        f"<w:r><w:instrText>PAGE</w:instrText></w:r><w:hyperlink>{run(' candles.')}</w:hyperlink>"
    )
    assert read(document).text == "It once gave 10\u200066 candles."


def test_text_boxes_and_footnotes_are_read_once():
    box = f"<w:txbxContent><w:p>{run('In a box.')}</w:p></w:txbxContent>"
    document = with_paragraph(
        f'{run("Body.")}<w:r><c:AlternateContent xmlns:c="urn:c"><c:Choice>{box}</c:Choice>'
        f"<c:Fallback>{box}</c:Fallback></c:AlternateContent></w:r>"
    )
    notes = f"<w:footnotes {nsdecls('w')}><w:footnote><w:p>{run('Below.')}</w:p></w:footnote>"
    part = Part(
        PackURI("/word/footnotes.xml"),
        CONTENT_TYPE.WML_FOOTNOTES,
        f"{notes}</w:footnotes>".encode(),
    )
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    assert [block.text for block in read(document).blocks] == ["Body.", "In a box.", "Below."]


def test_a_title_that_word_made_up_is_not_used():
    document = with_paragraph(run("Some text."))
    document.core_properties.title = "Document1"
    assert read(document).info.title == "notes.docx"


def test_a_zip_bomb_is_refused_even_if_it_lies_about_its_size(monkeypatch):
    monkeypatch.setattr("tools.reading.word.MOST_XML_BYTES", 100_000)
    bomb = zipped({"[Content_Types].xml": "", "word/document.xml": " " * 200_000})
    with pytest.raises(ReadError, match="unpacks to more"):
        read(bomb)
    with pytest.raises(ReadError, match="broken"):
        read(bomb.replace(struct.pack("<I", 200_000), struct.pack("<I", 100)))


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (OLD_OFFICE + bytes(500) + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        (OLD_OFFICE + bytes(500), r"old Office file, such as \.doc"),
        (simple_docx("Cut off.")[:5000], "broken"),
        (zipped({"[Content_Types].xml": "<open"}), "broken"),
        (zipped({"a.txt": "text"}), "ZIP archive"),
        (simple_docx(" "), "no text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "file",
)
def test_what_cannot_be_read_is_named(body, cause):
    with pytest.raises(ReadError, match=cause):
        read(body)
