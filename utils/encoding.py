"""Bytes to text, in whichever encoding they were saved."""

import re

_CONTROL = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")


def as_text(raw: bytes, charset: str = "") -> str:
    """The text, with plain line ends. Raises ValueError for binary data.

    A `charset` that was declared for it counts as a page's own declaration does.
    """
    from chardet import EncodingEra, detect

    whole = f'<meta charset="{charset}">'.encode() + raw if charset else raw
    era, size = EncodingEra.MODERN_WEB, len(whole) + 1
    # A list of prices gives chardet too little to go by, and these would make £5 into Ł5.
    unfit = ["cp1250", "iso8859-2"] if re.search(rb"\xa3\d", raw) else None
    found = detect(
        whole, encoding_era=era, max_bytes=size, prefer_superset=True, exclude_encodings=unfit
    )
    text = raw.decode(found["encoding"] or "utf-8-sig", errors="replace")
    if len(_CONTROL.findall(text, 0, 4096)) > max(4, len(text[:4096]) / 20):
        raise ValueError("it holds binary data, not text")
    return text.replace("\x00", "").replace("\r\n", "\n").replace("\r", "\n")


def charset_in(content_type: str) -> str:
    """The charset in a server's header, unless it is one that servers give whatever they send."""
    label = re.search(r"""(?i)charset\s*=\s*["']?(?!utf|iso-8859-1\b)([\w-]+)""", content_type)
    return label[1] if label else ""
