"""Turn a body into text, although its declared character set may be wrong or missing."""

import codecs
import re

from utils.errors import LastingReadError
from utils.text import decode

_BOMS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_IN_HEADER = re.compile(r"""charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_IN_PAGE = re.compile(
    r"""<(?:meta[^>]{1,200}charset|\?xml[^>]{1,100}encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE
)
# Browsers read these labels as a larger set, and pages count on it.
_SUPERSETS = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "shift_jis": "cp932",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
    "big5": "big5hkscs",
}
_ALIASES = {"x-sjis": "cp932", "windows-31j": "cp932", "x-gbk": "gbk", "windows-874": "cp874"}
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")


def decode_body(body: bytes, content_type: str) -> str:
    """The text, with plain line ends. Raises LastingReadError if the body is not text."""
    text = _decode(body, content_type)
    if text is None or len(_CONTROL.findall(text, 0, 4096)) > max(4, len(text[:4096]) / 20):
        raise LastingReadError("It holds binary data, not text.")
    return text.replace("\x00", "").replace("\r\n", "\n").replace("\r", "\n")


def _decode(body: bytes, content_type: str) -> str | None:
    for mark, name in _BOMS:
        if body.startswith(mark):
            return body.decode(name, errors="replace")
    labels = _IN_HEADER.findall(content_type) + _IN_PAGE.findall(body[:8192].decode("latin-1"))
    names = list(filter(None, map(_codec, labels)))
    if b"\x00" in body[:100] and not _has_stray_nul(body):
        names = [name for name in names if name.startswith("utf-16")]
    elif not any(name.startswith("iso2022") for name in names):
        # Other encodings hardly ever happen to form UTF-8, so this outranks any label.
        text = body.decode(errors="replace")
        damaged = text.rstrip("\ufffd").count("\ufffd")
        if damaged * 5 <= len(text) - len(text.encode("ascii", errors="ignore")):
            return text
        names = [name for name in names if not name.startswith("utf")]
    # Latin-1 is what servers say by default, and it decodes anything, so it is tried last.
    for name in sorted(names, key=lambda name: name == "cp1252"):
        text = body.decode(name, errors="replace")
        if name == "cp1252" and re.search("[\x80-\uffff]{8}", text):
            continue  # Western words do not have so many accents in a row.
        if text.count("\ufffd") <= 1 + len(text) / 2000:
            return text
    # The second and third tries are for a body that was cut off inside a character.
    for end in (len(body), -1, -2):
        try:
            return decode(body[:end])
        except ValueError:
            continue
    return None


def _has_stray_nul(body: bytes) -> bool:
    """Whether this is UTF-8 in spite of a few zero bytes, which otherwise point to UTF-16."""
    return body.count(0) < len(body) / 50 and "\ufffd" not in body.decode(errors="replace")


def _codec(label: str) -> str | None:
    try:
        name = codecs.lookup(_ALIASES.get(label.lower(), label)).name
        b"test".decode(name, errors="replace")  # Refuses codecs such as zlib, which make no text.
    except (LookupError, UnicodeError):
        return None
    return _SUPERSETS.get(name, name)
