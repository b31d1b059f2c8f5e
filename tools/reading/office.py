"""Word, PowerPoint, OpenDocument and RTF files, through anydoc."""

import re
from dataclasses import replace

import anydoc
from lxml import etree

from tools.reading.archives import BROKEN, ENCRYPTED, pack, unpack
from tools.reading.html_blocks import html_blocks
from tools.reading.office_html import HIDDEN, SLIDE, TITLE, to_html
from tools.reading.office_xml import edited, tree
from tools.reading.rtf import edit_rtf
from tools.reading.titles import is_real_title, is_section_name, titled
from tools.records.source import Block, Document, SourceInfo
from utils.errors import LastingReadError, ReadError

_MOST_TAGS = 2_000_000  # Each takes up to 300 bytes of memory.
_OLD_FORMULA = re.compile(rb'(?:ProgID="|progId="|objclass )Equation')
_UNREAD = Block("", unread="Its old-style equations were not read. Convert them to Office Math.")
# A heading before the end, a slide or a heading that is no lower is kept as text too.
_HEADS_NOTHING = re.compile(rf"<h(\d)>([^\n]*)</h\1>(?=\n(?:$|<p>{SLIDE}|<h(\d)>))")


def parse_office(body: bytes, info: SourceInfo) -> Document:
    """The text as its program shows it, with all tracked changes accepted. Raises ReadError."""
    parts = {"": edit_rtf(body)} if body.startswith(b"{") else unpack(body)
    if b"encryption-data" in parts.get("META-INF/manifest.xml", b""):
        raise LastingReadError(ENCRYPTED)
    if sum(part.count(b"<") for part in parts.values()) > _MOST_TAGS:
        raise LastingReadError(f"It unpacks to more than {_MOST_TAGS:,} tags. Split it.")
    try:
        html = to_html(anydoc.to_document(parts.get("") or pack(edited(parts))))
        stated = tree(parts.get("docProps/core.xml") or parts.get("meta.xml", b""))
    except anydoc.ResourceLimitError as error:
        raise LastingReadError(f"It is too large to read ({error.limit}). Split it.") from error
    except (anydoc.ConvertError, etree.LxmlError) as error:
        raise ReadError(BROKEN) from error
    styled = "".join(re.findall(rf"(?m)^<(?:p|h\d)>((?:<b>)?{TITLE}.*)</.*\n", html)[:1])
    html = html.replace(styled, "", 1) if html.count("\n") > 1 else html
    html = _HEADS_NOTHING.sub(lambda h: h[0] + f"<p>{h[2]}</p>" * ((h[3] or "") <= h[1]), html)
    blocks = [
        replace(block, place=f"slide {number}" if number else "")
        for number, text in enumerate(html.replace(TITLE, "").split(SLIDE))
        for block in (() if HIDDEN in text else html_blocks(f"<body>{text}", TITLE))
    ]
    if not blocks:
        raise LastingReadError("The file has no text. If it holds scans, save it as a PDF.")
    titles = [block.text for block in html_blocks(styled.replace(TITLE, ""))]
    titles += filter(is_real_title, [stated.findtext(".//{*}title", "")])
    titles += [name for name in blocks[0].headings[:1] if not is_section_name(name)]
    blocks += [_UNREAD] * any(map(_OLD_FORMULA.search, parts.values()))
    return Document(titled(info, titles), tuple(blocks))
