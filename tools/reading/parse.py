"""Recognise a body by its bytes and hand it to the parser for its format."""

import re
from dataclasses import replace
from unicodedata import normalize
from urllib.parse import unquote, urlsplit

from tools.reading.charset import decode_body
from tools.reading.formats import OLD_OFFICE, ZIP, is_pdf
from tools.reading.html_page import parse_html
from tools.reading.plain_text import parse_markdown, parse_text
from tools.reading.retractions import flagged
from tools.reading.titles import is_real_title
from tools.reading.walls import refuse_walls
from tools.records.source import Document, SourceInfo
from utils.errors import LastingReadError, ReadError
from utils.text import one_line

_SIGNATURES = {
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"GIF87a": "an image",
    b"GIF89a": "an image",
    b"{\\rtf": "an RTF file",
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
    """The readable content of a body, whatever its declared type. Raises ReadError.

    A `file:` address marks one of the user's own files, which is never taken for a wall.
    """
    parts = urlsplit(url)
    name = normalize("NFC", one_line(unquote(parts.path.rstrip("/").rpartition("/")[2])))
    if parts.scheme != "file":
        return flagged(_parse(body, content_type, SourceInfo(url=url, title=name or parts.netloc)))
    document = _parse(body, content_type, SourceInfo(url=url, title=name, origin="local"))
    if not any(character.isalnum() for character in document.text):
        raise ReadError("The file has no text.")
    title = document.info.title if is_real_title(document.info.title) else name
    document = flagged(replace(document, info=document.info.model_copy(update={"title": title})))
    return replace(document, info=document.info.model_copy(update={"kind": "file"}))


def _parse(body: bytes, content_type: str, info: SourceInfo) -> Document:
    local = info.origin == "local"
    if not body.strip():
        raise ReadError(f"The {'file' if local else 'page'} is empty.")
    if is_pdf(body):
        from tools.reading.pdf import parse_pdf

        return parse_pdf(body, info)
    if body.startswith((ZIP, OLD_OFFICE)):
        from tools.reading.word import parse_word

        return parse_word(body, info)
    for signature, what in _SIGNATURES.items():
        if body.startswith(signature):
            raise LastingReadError(f"It is {what}, which Footnote does not read.")
    path = urlsplit(info.url).path.lower()
    if local and path.endswith((".pdf", ".docx", ".doc")):
        raise ReadError("The file is broken, or is not what its name says.")
    return _parse_text(decode_body(body, content_type), content_type, path, info)


def _parse_text(text: str, content_type: str, path: str, info: SourceInfo) -> Document:
    declared = content_type.partition(";")[0].strip().lower()
    markdown = "markdown" in declared or path.endswith((".md", ".markdown"))
    if info.origin == "local":
        if _is_html(text, "html" if path.endswith((".html", ".htm", ".xhtml")) else "", markdown):
            return parse_html(text, info)
        return (parse_markdown if markdown else parse_text)(text, info)
    if _is_html(text, declared, markdown):
        return parse_html(text, info)
    if re.match(r'\s*(?:\{\s*"|\[\s*\{|<\?xml|<svg)', text):
        raise LastingReadError("It is JSON or XML data, not a page of text.")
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
