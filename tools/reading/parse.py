"""Recognise a body by its bytes and hand it to the parser for its format."""

import re
from urllib.parse import unquote, urlsplit

from tools.reading.charset import decode_body
from tools.reading.html_page import parse_html
from tools.reading.plain_text import parse_markdown, parse_text
from tools.reading.walls import refuse_walls
from tools.records.source import Document, SourceInfo
from utils.errors import ReadError
from utils.text import one_line

_SIGNATURES = {
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"GIF87a": "an image",
    b"GIF89a": "an image",
    b"PK\x03\x04": "a ZIP archive or an Office file",
    b"\xd0\xcf\x11\xe0": "an Office file",
    b"\x1f\x8b": "a compressed archive",
    b"%!PS": "a PostScript file",
}
_HTML_START = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.{0,2000}?-->\s*)?<(?:!doctype html|html|head|body)\b",
    re.IGNORECASE | re.DOTALL,
)
_TAG = re.compile(r"<(?:p|div|h[1-6]|br|a|table|ul|article|pre|title|span|script)[\s/>]", re.I)
_MARKDOWN_HEADING = re.compile(r"^#{1,6} \S", re.MULTILINE)


def parse(body: bytes, content_type: str, url: str) -> Document:
    """The readable content of a body, whatever its declared type. Raises ReadError."""
    if not body.strip():
        raise ReadError("The page is empty.")
    if re.match(rb"[^<]{0,1024}%PDF-\d\.\d[\r\n%\s]+(?:%|\d+ \d+ obj)|\s*%PDF-", body):
        raise ReadError("It is a PDF, and Footnote cannot read PDFs.")
    for signature, what in _SIGNATURES.items():
        if body.startswith(signature):
            raise ReadError(f"It is {what}, not a page of text.")
    text = decode_body(body, content_type)
    declared = content_type.partition(";")[0].strip().lower()
    path = urlsplit(url).path
    name = one_line(unquote(path.rstrip("/").rpartition("/")[2])) or urlsplit(url).netloc
    info = SourceInfo(url=url, title=name)
    markdown = "markdown" in declared or path.lower().endswith((".md", ".markdown"))
    if _is_html(text, declared, markdown):
        return parse_html(text, info)
    if re.match(r'\s*(?:\{\s*"|\[\s*\{|<\?xml|<svg)', text):
        raise ReadError("It is JSON or XML data, not a page of text.")
    reader = parse_markdown if markdown or _MARKDOWN_HEADING.search(text) else parse_text
    document = reader(text, info)
    refuse_walls("", document.text, text)
    return document


def _is_html(text: str, declared: str, markdown: bool) -> bool:
    if _HTML_START.match(text):
        return True
    if "html" in declared:
        return bool(_TAG.search(text)) or text.lstrip().startswith("<")
    return not markdown and text.lstrip().startswith("<") and bool(_TAG.search(text, 0, 2000))
