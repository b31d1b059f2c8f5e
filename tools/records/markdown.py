"""Draw a report's tree as Markdown, in which no text from a page or a model can be markup."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from tools.records import report as tree
from tools.records.claim import Claim
from tools.records.frame import frame_for
from tools.records.source import Source
from tools.records.wording import marks_of, rating_of, reference_of, sentence_of
from utils.text import escape_inline, escape_markdown, one_line, printable


@dataclass(frozen=True)
class Markdown:
    """Draws trees whose sentences and marks point into these claims and sources."""

    claims: Sequence[Claim] = ()
    sources: Sequence[Source] = ()
    language: str = "en"

    def report(self, report: tree.Report) -> str:
        """The whole of a report."""
        footer = ["---", *map(self.line, report.footer)] if report.footer else []
        pieces = [f"# {escape_markdown(report.title)}", *map(self.section, report.sections)]
        return "\n\n".join([*pieces, *footer]) + "\n"

    def section(self, section: tree.Section) -> str:
        """A heading, if there is one, and what stands under it."""
        level = "###" if section.role == "theme" else "##"
        heading = f"{level} {escape_markdown(section.heading)}" if section.heading else ""
        return "\n\n".join(filter(None, (heading, self.blocks(section.blocks))))

    def blocks(self, blocks: Iterable[tree.Block]) -> str:
        """Paragraphs, lists, tables and code."""
        return "\n\n".join(filter(None, map(self._block, blocks)))

    def line(self, line: tree.Line) -> str:
        """One line."""
        return "".join(self._span(span, not place) for place, span in enumerate(line))

    def _block(self, block: tree.Block) -> str:
        match block:
            case tree.Paragraph():
                return self.line(block.line)
            case tree.Items(start=None):
                return "\n".join(f"- {self.line(item)}" for item in block.items)
            case tree.Items():
                steps = enumerate(block.items, block.start or 0)
                return "\n".join(f"{n}. {self.line(item)}" for n, item in steps)
            case tree.Table():
                header, *rows = (map(self._cell, row) for row in (block.header, *block.rows))
                rule = ["---"] * len(block.header)
                return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
            case tree.Code():
                text = printable(block.text)
                fence, language = _ticks(text, 3), re.sub(r"[^\w+#-]", "", block.language)
                return f"{fence}{language}\n{text}\n{fence}"
            case tree.References():
                listed = (source for source in self.sources if source.n in block.sources)
                return "\n".join(f"- [{s.n}] {self.line(reference_of(s))}" for s in listed)

    def _cell(self, line: tree.Line) -> str:
        # A bar ends a cell even inside code, where nothing has escaped it yet.
        return re.sub(r"(?<!\\)\|", r"\\|", self.line(line))

    def _span(self, span: tree.Span, opens_line: bool) -> str:
        match span:
            case tree.Text():
                return _text(span, opens_line)
            case tree.Link():
                return link(span.url)
            case tree.Cite():
                return f"[{span.source}]"
            case tree.Rating():
                return f"*{escape_inline(rating_of(span))}*"
            case tree.Sentence():
                return self._sentence(span, opens_line)

    def _sentence(self, sentence: tree.Sentence, opens_line: bool) -> str:
        claim, frame = self.claims[sentence.claim], frame_for(self.language)
        pieces = enumerate(sentence_of(claim, sentence.code))
        text = "".join(_text(piece, opens_line and not place) for place, piece in pieces)
        marks = "".join(marks_of(claim.citations).values())
        if claim.verdict == "unconfirmed":
            return f"{text} *({frame.unconfirmed})*"
        if claim.verdict == "inference":
            return f"{text} *({frame.inference} {marks})*"
        return f"{text} {marks}"


def link(url: str) -> str:
    """An address as a Markdown autolink that nothing in it can break out of."""
    return "<" + quote(url, safe="%/:?#@!$&'()*+,;=~", errors="replace") + ">"


def _text(span: tree.Text, opens_line: bool) -> str:
    words = one_line(span.text)
    if not words:
        return " " if span.text and not opens_line else ""
    if span.style == "code":
        ticks, pad = _ticks(words, 1), " " * ("`" in words)
        body = f"{ticks}{pad}{words}{pad}{ticks}"
    elif span.style == "plain":
        body = (escape_markdown if opens_line else escape_inline)(words)
    else:
        stars = "**" if span.style == "bold" else "*"
        body = f"{stars}{escape_inline(words)}{stars}"
    return " " * (span.text[0].isspace() and not opens_line) + body + " " * span.text[-1].isspace()


def _ticks(text: str, fewest: int) -> str:
    """A run of backticks that is longer than any in the text."""
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", text))])
