"""Parse a log's report into the tree that the formats are drawn from."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode

from tools.export.claims import ClaimFinder
from tools.export.plain import address_of, clean, clean_line, readable
from tools.export.tree import (
    Block,
    Bullets,
    Document,
    Heading,
    Inline,
    Line,
    Mark,
    Paragraph,
    Rating,
    References,
    Run,
    Table,
    text_of,
)
from tools.records.frame import Frame
from tools.records.log import ResearchLog
from tools.records.report_text import ReportText
from utils.urls import is_web_url

_MARK = re.compile(r"\[(\d{1,9})\](?: \(pp?\. \d+(?:, \d+)*\))?")
_LEVELS: tuple[Rating, ...] = ("high", "medium", "low")


def document_of(log: ResearchLog) -> Document:
    """The report of a run, with each citation mark tied to its claim, source and quotes."""
    report = ReportText.of(log)
    reader = _Reader(log, report.frame)
    # Not `report.parts`, which would lose whatever stands above the first heading.
    blocks = reader.blocks(log.report.rstrip("\n").removesuffix(report.footer))
    title = blocks.pop(0) if log.report.startswith("# ") else None
    footer = reader.blocks(report.footer)
    language = str(log.settings.get("language", "en"))
    return Document(
        title=title.text if isinstance(title, Heading) and title.text else clean_line(log.topic),
        language=language if re.fullmatch("[a-z]{2,3}", language) else "en",
        frame=report.frame,
        blocks=tuple(blocks),
        footer=tuple(block.line for block in footer if isinstance(block, Paragraph)),
    )


class _Parser(MarkdownIt):
    """Leaves every address as it is: `_Reader` decides which become links."""

    def validateLink(self, url: str) -> bool:
        return True

    def normalizeLink(self, url: str) -> str:
        return url


def _mark_rule(state: StateInline, silent: bool) -> bool:
    """An escaped bracket never gets here, so a page's own "[3]" stays text."""
    found = _MARK.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        token = state.push("mark", "", 0)
        token.content, token.meta = found[0], {"number": int(found[1])}
    state.pos = found.end()
    return True


class _Reader:
    def __init__(self, log: ResearchLog, frame: Frame) -> None:
        self._frame = frame
        self._sources = {source.n: source for source in log.sources}
        self._addresses = {unquote(url) for url in map(address_of, log.sources) if url}
        self._finder = ClaimFinder(log.claims, frame)
        self._parser = _Parser("commonmark", {"html": False}).enable("table")
        self._parser.disable(["image", "reference"])
        self._parser.inline.ruler.before("link", "mark", _mark_rule)

    def blocks(self, markdown: str) -> list[Block]:
        root = SyntaxTreeNode(self._parser.parse(clean(markdown)))
        return [self._block(node) for node in root.children if node.type != "hr"]

    def _block(self, node: SyntaxTreeNode) -> Block:
        if node.type == "heading":
            return Heading(1 if node.tag in ("h1", "h2") else 2, text_of(self._line(node)))
        if node.type == "table":
            rows = (row for group in node.children for row in group.children)
            header, *body = (tuple(map(self._line, row.children)) for row in rows)
            return Table(header, tuple(body))
        if node.type in ("bullet_list", "ordered_list"):
            return _list([self._line(item) for item in node.children])
        return Paragraph(self._line(node))

    def _line(self, node: SyntaxTreeNode) -> Line:
        return self._finder.tie(_joined(self._inlines(node, Run(""))))

    def _inlines(self, node: SyntaxTreeNode, style: Run) -> Iterator[Inline]:
        if node.type == "mark" and (source := self._sources.get(node.meta["number"])):
            yield Mark(node.content, source)
        elif node.type == "link" and node.markup == "autolink":
            url = str(node.attrs["href"])
            yield replace(style, text=readable(url), url=self._safe(url))
        elif node.type in ("softbreak", "hardbreak"):
            yield replace(style, text=" ")
        elif node.children:
            if node.type == "strong":
                style = replace(style, bold=True)
            elif node.type == "em":
                style = replace(style, italic=True, rating=self._rating(node.children[0]))
            elif node.type == "link":
                style = replace(style, url=self._safe(str(node.attrs["href"])))
            for child in node.children:
                yield from self._inlines(child, style)
        elif node.token and node.content:
            yield replace(style, text=clean(node.content), code=node.tag == "code")

    def _safe(self, url: str) -> str | None:
        return url if is_web_url(url) or unquote(url) in self._addresses else None

    def _rating(self, first: SyntaxTreeNode) -> Rating | None:
        text = first.content if first.token else ""
        if text == f"({self._frame.unconfirmed})":
            return "unconfirmed"
        return next((level for level in _LEVELS if text.startswith(f"Confidence: {level}")), None)


def _joined(inlines: Iterator[Inline]) -> Line:
    """With neighbours of one style as one run."""
    line: list[Inline] = []
    for inline in inlines:
        last = line[-1] if line else None
        if isinstance(last, Run) and replace(last, text=inline.text) == inline:
            line[-1] = replace(last, text=last.text + inline.text)
        else:
            line.append(inline)
    return tuple(line)


def _list(items: Sequence[Line]) -> Bullets | References:
    entries = []
    for item in items:
        if len(item) < 2 or not isinstance(item[0], Mark):
            return Bullets(tuple(items))
        entries.append((item[0].source, (replace(item[1], text=item[1].text.lstrip()), *item[2:])))
    return References(tuple(entries))
