"""Mail, with its attachments."""

import re
from collections.abc import Iterator
from dataclasses import replace
from email import message_from_bytes, policy
from typing import Any
from urllib.parse import quote

from tools.reading.html_blocks import html_blocks
from tools.reading.omissions import omissions
from tools.reading.parse import parse
from tools.reading.plain_text import parse_text
from tools.records.source import Block, Document, SourceInfo
from utils.encoding import as_text
from utils.text import shorten

_QUOTED = re.compile(r"(?m)(?:^>.*\n?){2,}|^>(?! ?\d).*")  # One line "> 5 mg" is a comparison.


def parse_mail(body: bytes, info: SourceInfo) -> Document:
    """The subject is the title, and the sender the author."""
    mail = message_from_bytes(body.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=policy.default)
    senders = getattr(mail["from"], "addresses", ())
    stated: dict[str, object] = {"title": shorten(mail["subject"] or info.title, 300)}
    stated["authors"] = [shorten(each.display_name or each.addr_spec, 100) for each in senders]
    if sent := getattr(mail["date"], "datetime", None):
        stated |= {"year": sent.year, "date": sent.date().isoformat()}
    return Document(info.model_copy(update=stated), tuple(_blocks(mail, info)))


def _blocks(part: Any, info: SourceInfo) -> Iterator[Block]:
    kind, name = part.get_content_type(), shorten(part.get_filename(""), 100)
    if kind == "multipart/alternative":  # The last is the richest.
        forms = [p for p in part.get_payload() if p.get_body() is not None]
        yield from next(filter(None, (list(_blocks(p, info)) for p in reversed(forms))), [])
    elif part.is_multipart():
        yield from (block for inner in part.get_payload() for block in _blocks(inner, info))
    elif kind in ("text/html", "text/plain") and not name:
        text = as_text(part.get_payload(decode=True), part.get_content_charset(""))
        unquoted = _QUOTED.sub(lambda lines: re.sub(r"(?m)^(?:> ?)+", "", lines[0]), text)
        yield from html_blocks(text) if "html" in kind else parse_text(unquoted, info).blocks
    elif not (kind.startswith("image/") and part["content-id"] and not part.is_attachment()):
        name = name or kind
        try:
            file = parse(
                part.get_payload(decode=True), part["content-type"] or "", f"file:///{quote(name)}"
            )
            problems = omissions(file)
            for block in (block for block in file.blocks if block.text):
                where = filter(None, (name, f"p. {block.page}" * bool(block.page), block.place))
                yield replace(
                    block, headings=(name, *block.headings), page=None, place=", ".join(where)
                )
        except Exception as error:  # Whatever is wrong with it, the mail itself can be read.
            problems = [str(error)]
        yield from (Block("", unread=f"In the attachment {name}: {each}") for each in problems)
