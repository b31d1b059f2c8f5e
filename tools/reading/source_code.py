"""Source code, as it stands. Its comments are prose too, and so can be quoted without a model."""

import re

from tools.records.source import Block, Document, SourceInfo
from utils.text import one_line, printable

# Up to an empty line after at least 10 lines, or else 60 lines.
_STRETCH = re.compile(r"(?:.*\n){10,60}?(?=\n)|(?:.*\n){1,60}")
_COMMENT = re.compile(r'(?m)(?:^[ \t]*(?:#|//|--) .*\n)+|"""(?s:.*?)"""|^[ \t]*/\*(?s:.*?)\*/')
_MARKS = re.compile(r'(?m)^[ \t]*(?:#|//|--|/?\*+(?!/))|"""|\*/')


def parse_code(text: str, info: SourceInfo) -> Document:
    """Stretches of lines, each followed by those of its comments that are sentences."""
    blocks, line = [], 1
    for code in _STRETCH.findall(printable(text).rstrip() + "\n"):
        place = f"lines {line}–{(line := line + code.count(chr(10))) - 1}"
        comments = (one_line(_MARKS.sub("", comment)) for comment in _COMMENT.findall(code))
        blocks.append(Block(code.strip("\n"), "code", place=place))
        blocks += (Block(comment, place=place) for comment in comments if comment.endswith("."))
    return Document(info, tuple(blocks))
