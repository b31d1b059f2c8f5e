"""Tell PDFs and Office files by their first bytes."""

import re

SNIFFED_BYTES = 2048
ZIP = b"PK\x03\x04"
# The container of .doc files, and of any Office file that has a password.
OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_PDF = re.compile(rb"[^<]{0,1024}%PDF-\d\.\d[\r\n%\s]+(?:%|\d+ \d+ obj)|\s*%PDF-")


def is_pdf(body: bytes) -> bool:
    """Whether a body is a PDF. Some have stray bytes before their header."""
    return bool(_PDF.match(body, 0, SNIFFED_BYTES))


def is_document(body: bytes) -> bool:
    """Whether a body is a PDF or may be a Word file. Either is of use only when whole."""
    return is_pdf(body) or body.startswith(ZIP)
