"""Markdown for a terminal: rich's renderer, made safe for text from anywhere and lossless."""

import re
from collections.abc import Iterator
from typing import ClassVar

from markdown_it import MarkdownIt
from markdown_it.token import Token
from rich import box
from rich import markdown as base
from rich.console import Console, ConsoleOptions, RenderResult
from rich.segment import Segment
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text

from utils.text import printable

NARROWEST_COLUMN = 16
CODE_CONTEXT_LINES = 80
_REFERENCE = re.compile(r"(\[\d+\] ).*?(\s+\w+://\S+)?", re.DOTALL)


def parse(markdown: str) -> list[Token]:
    """Tokens in which HTML, images and link definitions stay text, since rich would hide them."""
    parser = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"])
    return parser.disable(["image", "reference"]).parse(markdown)


def code(text: str, info: str, skip: int = 0) -> Text:
    """Highlighted code without its first `skip` lines, and with no margin to spoil a copy."""
    language = (info.split() or ["text"])[0]
    # The last of the skipped lines are lexed too, as they may open a string or a comment.
    context = min(skip, CODE_CONTEXT_LINES)
    lines = text.expandtabs(4).split("\n")[skip - context :]
    start = sum(len(line) + 1 for line in lines[:context])
    source = "\n".join(lines)
    coloured = Syntax("", language, theme="ansi_dark").highlight(source + "\n")
    return Text.assemble(coloured[start : len(source)], overflow="fold")


class _Code(base.CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield code(self.text.plain.removesuffix("\n"), self.lexer_name)


class _Heading(base.Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield self.text


class _Table(base.TableElement):
    """Cells fold instead of being cut off, and where columns do not fit, rows become records."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        head = self.header.row.cells if self.header and self.header.row else []
        names = [cell.content for cell in head]
        rows = [[c.content for c in row.cells] for row in (self.body.rows if self.body else [])]
        widest = [max(cell.cell_len for cell in col) for col in zip(names, *rows, strict=False)]
        if rows and sum(min(w, NARROWEST_COLUMN) + 2 for w in widest) > options.max_width:
            for number, row in enumerate(rows):
                if number:
                    yield Text()
                for place, (name, cell) in enumerate(zip(names, row, strict=False)):
                    line = Text.assemble((f"{name.plain}: " if name else "", "bold"), cell)
                    for n, part in enumerate(line.wrap(console, max(options.max_width - 4, 10))):
                        yield Text(" " * (4 if n else 2 * bool(place))) + part
            return
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        if sum(width + 2 for width in widest) > options.max_width:
            table.leading = 1  # Rows of several lines would run into each other.
        for name in names:
            table.add_column(name, overflow="fold")
        for row in rows:
            table.add_row(*row)
        yield table


class _List(base.ListElement):
    """A reference goes by its own number, and its address is left whole for copying."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for item in self.items:
            parts = list(item.elements.__rich_console__(console, options))
            alone = parts[0] if len(parts) == 1 else None
            text = alone.text if isinstance(alone, base.Paragraph) else Text()
            match = _REFERENCE.fullmatch(text.plain)
            if not match:
                yield from item.render_bullet(console, options)
                continue
            title = text[match.end(1) : match.start(2) if match[2] else len(text)]
            for i, line in enumerate(title.wrap(console, max(options.max_width - 5, 10))):
                yield Text.assemble((("" if i else match[1]).ljust(5), "cyan"), line)
            if match[2]:
                yield Segment(" " * 5 + match[2].strip(), console.get_style("dim"))
                yield Segment.line()


class SafeMarkdown(base.Markdown):
    """Shows every word and every address of its source, and lets no escape through."""

    elements: ClassVar[dict[str, type[base.MarkdownElement]]] = {
        **base.Markdown.elements,
        "fence": _Code,
        "code_block": _Code,
        "heading_open": _Heading,
        "table_open": _Table,
        "bullet_list_open": _List,
    }

    def __init__(self, markdown: str) -> None:
        super().__init__("", hyperlinks=False)
        self.parsed = parse(printable(markdown))
        for token in self.parsed:
            if token.children:
                token.children = list(_inline(token.children))


def _inline(tokens: list[Token]) -> Iterator[Token]:
    remaining = iter(tokens)
    for token in remaining:
        if token.type == "link_open" and token.markup == "autolink":
            # Once, and as written: the link's own text has its %-escapes decoded.
            yield Token("text", "", 0, content=str(token.attrs["href"]).removeprefix("mailto:"))
            next(closing for closing in remaining if closing.type == "link_close")
        elif token.type == "softbreak":
            yield Token("hardbreak", "br", 0)  # Models mean the line breaks that they write.
        else:
            token.content = printable(token.content)  # Entities were decoded only just now.
            yield token
