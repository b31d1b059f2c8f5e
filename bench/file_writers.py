"""Write the same paragraphs in each format that bench/files.py measures."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from email.message import EmailMessage
from io import BytesIO

from tools.reading.archives import pack

Texts = Sequence[str]
_ODF = "urn:oasis:names:tc:opendocument:xmlns"
_HEADER: list[str | int] = ["note", "year", "count"]


def _each(pattern: str, texts: Iterable[str]) -> str:
    return "".join(map(pattern.format, texts))


def _sentences(paragraphs: Texts) -> list[str]:
    return re.split(r"(?<=\.) ", " ".join(paragraphs))


def _rows(paragraphs: Texts) -> list[list[str | int]]:
    return [[text, 2000 + n % 25, n] for n, text in enumerate(_sentences(paragraphs))]


def _docx(paragraphs: Texts) -> bytes:
    import docx

    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.save(file := BytesIO())
    return file.getvalue()


def _pptx(paragraphs: Texts) -> bytes:
    import pptx

    deck = pptx.Presentation()
    for paragraph in paragraphs:
        deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text = paragraph
    deck.save(file := BytesIO())
    return file.getvalue()


def _xlsx(paragraphs: Texts) -> bytes:
    from openpyxl import Workbook

    book = Workbook()
    book.active.append(_HEADER)
    for number, row in enumerate(_rows(paragraphs), 2):
        book.active.append(row)
        book.active.cell(number, 3).number_format = '#,##0.0 "kg"'
    book.save(file := BytesIO())
    return file.getvalue()


def _open_document(kind: str, body: str) -> bytes:
    spaces = _each(f' xmlns:{{0}}="{_ODF}:{{0}}:1.0"', ("office", "text", "table"))
    content = f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    content = f"<office:document-content{spaces}>{content}</office:document-content>"
    mimetype = f"application/vnd.oasis.opendocument.{kind}"
    return pack({"mimetype": mimetype.encode(), "content.xml": content.encode()})


def _ods(paragraphs: Texts) -> bytes:
    cell = "<table:table-cell><text:p>{}</text:p></table:table-cell>"
    rows = (_each(cell, map(str, row)) for row in (_HEADER, *_rows(paragraphs)))
    table = _each("<table:table-row>{}</table:table-row>", rows)
    return _open_document("spreadsheet", f"<table:table>{table}</table:table>")


def _epub(paragraphs: Texts) -> bytes:
    parts = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="book.opf"/></container>',
        "book.opf": '<package><manifest><item id="a" href="a.xhtml" '
        'media-type="application/xhtml+xml"/></manifest>'
        '<spine><itemref idref="a"/></spine></package>',
        "a.xhtml": f"<html><body>{_each('<p>{}</p>', paragraphs)}</body></html>",
    }
    return pack({name: text.encode() for name, text in parts.items()})


def _mail(paragraphs: Texts) -> bytes:
    mail = EmailMessage()
    mail["Subject"] = paragraphs[0][:30]
    mail.set_content("\n\n".join(paragraphs))
    return mail.as_bytes()


def _csv(paragraphs: Texts) -> str:
    return "\n".join(",".join(map(str, row)) for row in (_HEADER, *_rows(paragraphs)))


WRITERS: dict[str, Callable[[Texts], str | bytes]] = {
    **dict.fromkeys(("txt", "md", "rst", "tex"), "\n\n".join),
    "html": lambda texts: f"<h1>{texts[0][:30]}</h1>{_each('<p>{}', texts)}",
    "docx": _docx,
    "pptx": _pptx,
    "odt": lambda texts: _open_document("text", _each("<text:p>{}</text:p>", texts)),
    "rtf": lambda texts: r"{\rtf1 " + _each(r"{}\par ", texts) + "}",
    "epub": _epub,
    "xlsx": _xlsx,
    "ods": _ods,
    "csv": _csv,
    "json": lambda texts: json.dumps([dict(zip(_HEADER, r, strict=True)) for r in _rows(texts)]),
    "ipynb": lambda texts: json.dumps(
        {"cells": [{"cell_type": "markdown", "source": text} for text in texts]}
    ),
    "eml": _mail,
    "srt": lambda texts: _each("1\n00:00:01,000 --> 00:00:02,000\n{}\n\n", _sentences(texts)),
    "py": lambda texts: _each("# {}\ntotal += 1\n\n", _sentences(texts)),
}
