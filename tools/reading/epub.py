"""An e-book: its chapters are web pages, in the order of its spine."""

import re
from posixpath import dirname, join, normpath
from urllib.parse import unquote

from lxml import etree

from tools.reading.archives import BROKEN, unpack
from tools.reading.html_blocks import html_blocks
from tools.reading.html_tree import load
from tools.reading.office_html import as_shown
from tools.reading.office_xml import tree
from tools.reading.titles import titled
from tools.records.source import Document, SourceInfo
from utils.encoding import as_text
from utils.errors import LastingReadError, ReadError

_CLASS = re.compile(r"(?:^|,)\s*+\w*\.([\w-]+)\s*(?=,|$)")


def parse_epub(body: bytes, info: SourceInfo) -> Document:
    """The chapters, without the table of contents. Raises ReadError."""
    parts = unpack(body)
    locked = unquote(parts.get("META-INF/encryption.xml", b""))  # It may list only fonts.
    try:
        path = tree(parts["META-INF/container.xml"]).xpath("string(//@full-path)")
        book = tree(parts[path])
        items = {item.get("id"): item for item in book.iter("{*}item")}
        spine = (items[entry.get("idref")] for entry in book.iter("{*}itemref"))
        links = (i.get("href") for i in spine if "nav" not in i.get("properties", "").split())
        names = dict.fromkeys(normpath(join(dirname(path), unquote(link))) for link in links)
        if any(name in locked for name in names):
            raise LastingReadError("The book is encrypted (DRM). Get a copy without it.")
        pages = [as_text(parts[name]) or "<p>" for name in names]
    except (KeyError, etree.LxmlError) as error:
        raise ReadError(BROKEN) from error
    info = titled(info, *([e.text or "" for e in book.iter(n)] for n in ("{*}title", "{*}creator")))
    css = "}".join(parts[name].decode("latin-1") for name in parts if name.endswith(".css"))
    rules = re.findall(r"(?<![^{}])([^{}]++)\{([^{}]*)\}", re.sub(r"(?s)/\*.*?(\*/|$)", "", css))
    looks = {name: look for selectors, look in rules for name in _CLASS.findall(selectors)}
    blocks = (block for page in pages for block in html_blocks(_styled(page, looks), info.title))
    return Document(info, tuple(blocks))


def _styled(page: str, looks: dict[str, str]) -> str:
    """Programs that write books strike, hide and raise text by a class."""
    root, _ = load(page)
    for each in root.xpath("//*[@class]"):
        look = ";".join([*(looks.get(name, "") for name in each.classes), each.get("style", "")])
        each.set("style", " ".join(look.split()))
        each.text = as_shown(each.text or "", look.partition("font-family:")[2])
    return str(etree.tostring(root, encoding="unicode", method="html"))
