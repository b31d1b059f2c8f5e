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
from tests.reading.test_archives import zipped
from tests.reading.test_documents import changed
from tools.reading.formats import OLD_OFFICE
from tools.reading.omissions import omissions
from tools.reading.parse import parse
from utils.errors import ReadError
from utils.text import one_line

COMPATIBILITY = "http://schemas.openxmlformats.org/markup-compatibility/2006"


def read(document):
    body = document if isinstance(document, bytes) else saved(document)
    return parse(body, "", "http://site.test/notes.docx")


def run(text, settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def with_paragraph(content):
    document = docx.Document()
    document.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w')}>{content}</w:p>"))
    return document


def word_file(body, styles=""):
    spaces = nsdecls("w", "m")
    parts = {
        "word/document.xml": f"<w:document {spaces}><w:body>{body}</w:body></w:document>",
        "word/styles.xml": f"<w:styles {spaces}>{styles}</w:styles>",
    }
    return changed("equations.docx", **parts)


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
        ("table", ("Fuel",), "Station\tStation\tLitres\nNorth\tBell\t35"),
        ("paragraph", ("Fuel", "Prices", "In winter"), "They rose."),
        ("paragraph", ("Ask the keeper",), "Ask the keeper"),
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
        f'{run("Body.")}<w:r><c:AlternateContent xmlns:c="{COMPATIBILITY}">'
        f'<c:Choice Requires="w"><w:drawing>{box}</w:drawing></c:Choice>'
        f"<c:Fallback><w:pict>{box}</w:pict></c:Fallback></c:AlternateContent></w:r>"
        '<w:r><w:footnoteReference w:id="2"/></w:r>'
    )
    notes = f"<w:footnotes {nsdecls('w')}>" + "".join(
        f'<w:footnote w:id="{number}"><w:p>{run(text)}</w:p></w:footnote>'
        for number, text in [(2, "Below."), (3, "Its mark was deleted.")]
    )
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


def test_an_equation_is_read_with_its_changes_accepted():
    digits = (
        "<m:r><w:del><m:t>4</m:t></w:del></m:r><m:r><w:ins><m:t>6</m:t></w:ins></m:r>"
        "<m:r><w:rPr><w:strike/></w:rPr><m:t>7</m:t></m:r>"
    )
    half = "<m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f>"
    document = read(word_file(f"<w:p>{run('It is ')}<m:oMath>{digits}{half}</m:oMath></w:p>"))
    assert one_line(document.text) == "It is 6 1/2"


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        (f"{run('10')}<w:r><w:noBreakHyphen/></w:r>{run('20')}", "10-20"),
        (
            f"<w:r><w:ruby><w:rt>{run('はし')}</w:rt><w:rubyBase>{run('橋')}</w:rubyBase>"
            "</w:ruby></w:r>",
            "橋",
        ),
        ("<m:oMath><m:r><m:t>2 1/2 kg</m:t></m:r></m:oMath>", "2 1/2 kg"),
        ("<m:oMath><m:r><m:rPr><m:nor/></m:rPr><m:t>&lt;s>4 m</m:t></m:r></m:oMath>", "<s>4 m"),
        ("<m:oMath><m:r><m:t>5^</m:t></m:r></m:oMath>", r"5\char`^"),
        (run("ü", '<w:rFonts w:ascii="Wingdings"/>'), "✓"),
        (run("&lt;del>4"), "<del>4"),
    ],
)
def test_no_sign_is_lost(content, shown):
    assert read(word_file(f"<w:p>{run('It is ')}{content}</w:p>")).text == f"It is {shown}"


def test_an_equation_that_is_an_embedded_object_is_named_as_unread():
    formula = '<w:r><w:object><OLEObject ProgID="Equation.3"/></w:object></w:r>'
    assert "equations" in omissions(read(word_file(f"<w:p>{run('It is')}{formula}</w:p>")))[0]


def test_the_table_of_contents_is_left_out_and_styles_may_loop():
    style = '<w:style w:styleId="A"><w:name w:val="toc 1"/></w:style>'
    style += '<w:style w:styleId="B"><w:basedOn w:val="B"/></w:style>'
    body = '<w:p><w:pPr><w:pStyle w:val="A"/></w:pPr>' + run("Fuel 3") + "</w:p>"
    assert read(word_file(f"{body}<w:p>{run('Oil.')}</w:p>", style)).text == "Oil."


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
