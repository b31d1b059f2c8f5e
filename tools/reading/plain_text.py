"""Plain text and Markdown."""

import re
import textwrap

from markdown_it import MarkdownIt

from tools.reading.html_blocks import find_pieces, to_blocks
from tools.reading.html_shown import show
from tools.reading.html_tree import load
from tools.records.source import Block, Document, SourceInfo
from utils.text import one_line, printable, shorten

_ITEM = re.compile(r"\s*(?:[-*•]|\d{1,3}[.)])\s+\S")
_UNDERLINED = re.compile(r"(?:[=~^*-]{3,}\n)?(.{1,120})\n([=~^*-])\2{2,}[ \t]*(?:\n|$)")
_FRONT_MATTER = re.compile(r"---[ \t]*\n((?:[\w -].*\n){1,50}?)---[ \t]*\n")


def parse_markdown(text: str, info: SourceInfo) -> Document:
    """The text as a Markdown reader shows it."""
    title = ""
    if front := _FRONT_MATTER.match(text):
        named = re.search(r"^title:(.*)", front[1], re.MULTILINE)
        title = one_line(named[1]).strip("\"'") if named else ""
        text = text[front.end() :]
    markup = MarkdownIt().enable(["table", "strikethrough"]).render(text)
    root, truncated = load(f"<body>{markup}</body>")
    show(root)
    title = title or one_line(root.xpath("string(//h1)")) or info.title
    blocks = to_blocks([piece for piece in find_pieces(root) if not piece.is_links], title)
    return Document(info.model_copy(update={"title": shorten(title, 300)}), blocks, truncated)


def parse_text(text: str, info: SourceInfo) -> Document:
    """Paragraphs part at empty lines, and underlined lines are headings."""
    blocks: list[Block] = []
    path: list[tuple[int, str]] = []
    underlines: list[str] = []
    title = ""
    for chunk in re.split(r"\n\s*\n", printable(text.replace("\f", "\n"))):
        if heading := _UNDERLINED.match(chunk):
            if heading[2] not in underlines:
                underlines.append(heading[2])
            level = underlines.index(heading[2])
            path = [*(entry for entry in path if entry[0] < level), (level, one_line(heading[1]))]
            title = title or ("" if blocks else path[-1][1])
            chunk = chunk[heading.end() :]
        if any(character.isalnum() for character in chunk):
            blocks.append(_block(chunk, tuple(name for _, name in path)))
    return Document(info.model_copy(update={"title": title or info.title}), tuple(blocks))


def _block(chunk: str, headings: tuple[str, ...]) -> Block:
    lines = chunk.strip("\n").split("\n")
    if _ITEM.match(lines[0]):
        joined = "".join(("\n" if _ITEM.match(line) else " ") + one_line(line) for line in lines)
        return Block(joined.strip(), "list", headings)
    indented = all(line.startswith(("    ", "\t")) for line in lines)
    if indented and sum(map(chunk.count, "{}()=;<>$_")) > len(chunk.split()) / 4:
        return Block(textwrap.dedent("\n".join(lines)).rstrip(), "code", headings)
    return Block(one_line(chunk), "paragraph", headings)
