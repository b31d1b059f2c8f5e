"""Write spreadsheets, and read files as their places and lines."""

import csv
from io import BytesIO, StringIO
from pathlib import Path
from xml.sax.saxutils import escape

from openpyxl import Workbook

from tools.reading.archives import pack
from tools.reading.parse import parse

HERE = Path(__file__).parent
_SPACES = ("office", "table", "text", "style")


def read(name, content):
    body = content.encode() if isinstance(content, str) else content
    return parse(body, "", f"file:///{name}")


def lines(name, content):
    return [(b.place, b.text.replace("\t", " | ")) for b in read(name, content).blocks if b.text]


def as_csv(rows, **dialect):
    csv.writer(text := StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def as_xlsx(rows, edit=lambda sheet: None):
    book = Workbook()
    book.active.title = "Counts"
    for row in rows:
        book.active.append(row)
    edit(book.active)
    book.save(file := BytesIO())
    return file.getvalue()


def ods_row(cells, attributes=""):
    """A cell is its text, or its attributes and the XML of its text."""
    pairs = (cell if isinstance(cell, tuple) else ("", escape(str(cell))) for cell in cells)
    xml = "".join(
        f"<table:table-cell {a}><text:p>{t}</text:p></table:table-cell>" for a, t in pairs
    )
    return f"<table:table-row {attributes}>{xml}</table:table-row>"


def as_ods(rows, more=""):
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in _SPACES)
    content = f"""<office:document-content {spaces}><office:automatic-styles>
    <style:style style:name="out"><style:text-properties style:text-line-through-style="solid"/>
    </style:style>
    <style:style style:name="up"><style:text-properties style:text-position="super 58%"/>
    </style:style>
    <style:style style:name="unseen"><style:table-properties table:display="false"/></style:style>
    </office:automatic-styles><office:body><office:spreadsheet>
    <table:table table:name="Counts">{"".join(rows)}</table:table>{more}
    </office:spreadsheet></office:body></office:document-content>"""
    kind = b"application/vnd.oasis.opendocument.spreadsheet"
    return pack({"mimetype": kind, "content.xml": content.encode()})
