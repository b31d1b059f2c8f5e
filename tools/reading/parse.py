"""Recognise a body by its bytes and hand it to the parser for its format."""

import re
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from unicodedata import normalize
from urllib.parse import unquote, urlsplit

from tools.reading.archives import ENCRYPTED
from tools.reading.formats import (
    HTML,
    MARKDOWN,
    OLD_OFFICE,
    TEXT,
    WHOLE_PDF,
    ZIP,
    Format,
    by_content,
    by_name,
    by_type,
)
from tools.reading.omissions import omissions
from tools.reading.retractions import flagged
from tools.reading.titles import is_real_title
from tools.reading.walls import refuse_walls
from tools.records.source import Document, Origin, SourceInfo
from utils.encoding import as_text, charset_in
from utils.errors import LastingReadError, ReadError
from utils.text import one_line

_OLD_OFFICE = "It is an old Office file, such as .doc. Save it as .docx, .xlsx or .pptx."
_NOT_READ = {
    ZIP: ("a ZIP archive or a broken Office file", "Unpack it, or get a new copy."),
    b"\x1f\x8b": ("a compressed archive", "Unpack it."),
    b"%!PS": ("a PostScript file", "Convert it to PDF."),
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
    origin: Origin = "local" if parts.scheme == "file" else "public"
    info = SourceInfo(url=url, title=name or parts.netloc, origin=origin)
    document = _parse(body, content_type, info)
    if not any(character.isalnum() for character in document.text):
        raise ReadError(" ".join(["The file has no text.", *omissions(document)]))
    if origin == "public":
        return flagged(document)
    title = document.info.title if is_real_title(document.info.title) else name
    document = flagged(replace(document, info=document.info.model_copy(update={"title": title})))
    return replace(document, info=document.info.model_copy(update={"kind": "file"}))


def _parse(body: bytes, content_type: str, info: SourceInfo) -> Document:
    local = info.origin == "local"
    if not body.strip():
        raise ReadError(f"The {'file' if local else 'page'} is empty.")
    if local and content_type == WHOLE_PDF:
        from tools.reading.pdf import parse_pdf

        return parse_pdf(body, info, whole=True)
    if found := by_content(body):
        return _parser(found)(body, info)
    named = by_name(urlsplit(info.url).path)
    promised = named and not named.is_text
    if body.startswith(OLD_OFFICE):
        encrypted = "EncryptedPackage".encode("utf-16-le") in body
        raise LastingReadError(ENCRYPTED if encrypted else _OLD_OFFICE)
    if promised and local and not body.startswith(ZIP):
        raise ReadError("The file is broken, or is not what its name says. Get a new copy.")
    for signature, (what, cure) in _NOT_READ.items():
        if body.startswith(signature):
            raise LastingReadError(f"It is {what}, which Footnote does not read. {cure}")
    try:
        text = as_text(body, charset_in(content_type))
    except ValueError as error:
        raise LastingReadError("It holds binary data. Save it as text or PDF.") from error
    found = _text_format(text, content_type, None if promised else named, local)
    document = _parser(found)(body if found.is_raw else text, info)
    if not local and found in (MARKDOWN, TEXT):
        refuse_walls("", document.text, text)
    return document


def _parser(found: Format) -> Callable[[bytes | str, SourceInfo], Document]:
    module, _, function = found.parser.partition(".")
    return getattr(import_module(f"tools.reading.{module}"), function)  # type: ignore[no-any-return]


def _text_format(text: str, content_type: str, named: Format | None, local: bool) -> Format:
    """A file is what its name says. A server may send a page about a file under the file's name."""
    if local and named and named not in (HTML, MARKDOWN, TEXT):
        return named
    stated = named if named not in (None, HTML, TEXT) else by_type(content_type) or named
    declared = stated is HTML if local else "html" in content_type.partition(";")[0].lower()
    if _is_html(text, declared, stated not in (None, HTML, TEXT)):
        return HTML
    if stated and stated not in (HTML, TEXT):
        return stated
    if not local and re.match(r'\s*(?:\{\s*"|\[\s*\{|<\?xml|<svg)', text):
        raise LastingReadError("It is JSON or XML data, not a page of text.")
    return MARKDOWN if not local and _MARKDOWN_HEADING.search(text) else TEXT


def _is_html(text: str, declared: bool, other_stated: bool) -> bool:
    if _HTML_START.match(text):
        return True
    if declared:
        return bool(_TAG.search(text)) or text.lstrip().startswith("<")
    return not other_stated and text.lstrip().startswith("<") and bool(_TAG.search(text, 0, 2000))
