"""The title and visible text of an HTML page, found without any of Footnote's own code."""

from dataclasses import dataclass
from html.parser import HTMLParser

HIDDEN = {"script", "style", "title"}
BLOCKS = {
    *("p", "div", "br", "hr", "pre", "blockquote", "li", "dt", "dd", "tr", "td", "th", "caption"),
    *("ul", "ol", "dl", "table", "h1", "h2", "h3", "h4", "h5", "h6"),
    *("header", "footer", "nav", "aside", "main", "article", "section"),
}


@dataclass(frozen=True)
class Page:
    """A page as a crawler sees it. `text` has one line for each block."""

    title: str
    text: str


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.title = ""
        self.blocks: list[list[str]] = [[]]
        self.hidden_by = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in HIDDEN:
            self.hidden_by = tag
        elif tag in BLOCKS:
            self.blocks.append([])

    def handle_endtag(self, tag: str) -> None:
        if tag == self.hidden_by:
            self.hidden_by = ""
        elif tag in BLOCKS:
            self.blocks.append([])

    def handle_data(self, data: str) -> None:
        if not self.hidden_by:
            self.blocks[-1].append(data)
        elif self.hidden_by == "title" and not self.title:
            self.title = " ".join(data.split())


def read_page(html: bytes) -> Page:
    """Strip the markup from a page, keeping navigation and all else that a browser shows."""
    reader = _Reader()
    reader.feed(html.decode("utf-8", errors="replace"))
    reader.close()
    lines = (" ".join("".join(block).split()) for block in reader.blocks)
    return Page(reader.title, "\n".join(line for line in lines if line))
