"""Jupyter notebooks: their text, their code and what that printed."""

from dataclasses import replace

from tools.reading.html_blocks import html_blocks
from tools.reading.json_data import json_values
from tools.reading.plain_text import parse_markdown
from tools.records.source import Block, Document, SourceInfo
from utils.text import printable


def parse_notebook(text: str, info: SourceInfo) -> Document:
    """The cells in order, without pictures and errors. Raises ReadError."""
    blocks: list[Block] = []
    headings: tuple[str, ...] = ()
    for number, cell in enumerate(next(json_values(text))["cells"], 1):
        source = printable("".join(cell["source"]))
        own = [Block(source, "code")]
        if cell["cell_type"] == "markdown":
            # The mark shows which headings hold for the cells that follow.
            page = parse_markdown(f"{source}\n\nEnd", info)
            *own, mark = page.blocks or own
            info = info if blocks else page.info
            own = [replace(block, headings=block.headings or headings) for block in own]
            own += [replace(mark, text=mark.text.removesuffix("End").rstrip())]
            headings = mark.headings or headings
        for output in cell.get("outputs", ()):
            data = output.get("data", {"text/plain": output.get("text", "")})
            plain = printable("".join(data.get("text/plain", "")))
            shown = html_blocks("".join(data.get("text/html", "")))
            own += shown or [Block(plain.strip(), "row")] * (not plain.startswith("<"))
        above = headings * (cell["cell_type"] != "markdown")
        blocks += (replace(b, headings=above + b.headings, place=f"cell {number}") for b in own)
    return Document(info, tuple(block for block in blocks if block.text))
