"""Read a model's Markdown into blocks and sentences. Whatever cannot be kept is put on record."""

import html
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from tools.records import report as tree
from tools.records.log import Removal
from tools.records.source import Passage
from tools.research.write.labels import brings_news
from utils.sentences import sentence_spans
from utils.text import one_line, printable
from utils.urls import addresses_among
from utils.words import coverage
from utils.words import words as words_in

_ID = r"(?:own|gap|\d{1,3}(?: ?[-–] ?\d{1,3})?)"
_MARK = re.compile(rf" ?[\[【]\^?({_ID}(?: ?[,;] ?{_ID})*)[\]】](?:,(?= ?\[))?", re.IGNORECASE)
_ENTRY = re.compile(r"\W{0,3}\[\^?(\d{1,9})\]:? (\w.*)")
_ENDED = re.compile(r"[.!?:。！？：][\"'”’)]*$")
_STEP = re.compile(r"^(?:\W*\d+[.)](?= |$))+")
_SHORTEST_PROSE = 8  # words
_LONGEST_LEAD_IN = 20  # words


@dataclass(frozen=True)
class Written:
    """A sentence, the passage numbers that it cites, and whether it is the writer's `own`.

    A table cell is read after its `frame`: the names of its `row` and column. `rows` are the names
    of all the table's rows. A `gap` says what the sources do not tell.
    """

    text: str
    cited: tuple[int, ...] = ()
    own: bool = False
    frame: str = ""
    before: str = ""
    gap: bool = False
    row: str = ""
    rows: tuple[str, ...] = ()
    is_subject: bool = False  # The rows are known to be things, even if they have no capitals.


class Prose:
    """The `Sentence` spans that it gives point into `sentences`. Labels may use what is `known`."""

    def __init__(self, passages: Sequence[Passage], known: str) -> None:
        self.sentences: list[Written] = []
        self.removed: list[Removal] = []
        self._passages = passages
        self._known = known
        self._parser = MarkdownIt("commonmark", {"html": False}).enable("table")
        self._parser.disable(["reference", "code", "lheading"])

    def blocks(self, markdown: str, heading: str = "", cut_short: bool = False) -> list[tree.Block]:
        """A text's blocks. Its lines have no spaces between their spans yet."""
        text = printable(markdown).strip()
        if whole := re.fullmatch(r"(?s)```(?:markdown|md)\n(.*)\n```", text):
            text = whole[1]
        if cut_short:
            text = self._without_its_stump(text)
        nodes = SyntaxTreeNode(self._parser.parse(text)).children
        if nodes and nodes[0].type in ("heading", "paragraph"):
            words = self._flat(nodes[0]).text
            if heading and words.casefold() == heading.casefold():
                nodes = nodes[1:]
            elif nodes[0].type == "heading":
                self._remove(words, "the section has its heading already")
                nodes = nodes[1:]
        blocks = [block for node in nodes for block in self._blocks(node)]
        self._account_for(text, blocks, heading)
        return blocks

    def line(self, markdown: str) -> tree.Line:
        """The sentences of a short text, whatever its layout."""
        blocks = self.blocks(markdown)
        for code in (block for block in blocks if isinstance(block, tree.Code)):
            self._remove(f"{code.language} {code.text}", "a line has no room for a block of code")
        return tuple(tree.spans_in(blocks))

    def label(self, text: str, style: str = "plain") -> tree.Line:
        """Words that are no claim, unless they bring in a figure or a name."""
        words = self._without_addresses(one_line(_MARK.sub("", text)))
        if brings_news(words, self._passages, self._known):
            self._remove(words, "it has a figure or a name that no source has")
            return ()
        return (tree.Text.model_validate({"text": words, "style": style}),) if words else ()

    def _account_for(self, text: str, blocks: Sequence[tree.Block], heading: str) -> None:
        """Markdown itself drops things: a row's extra cells, a link's title, very deep lists."""
        kept = [heading, *(s.text for s in self.sentences), *(r.text for r in self.removed)]
        kept += (span.text for span in tree.spans_in(blocks) if isinstance(span, tree.Text))
        kept += (f"{code.language} {code.text}" for code in blocks if isinstance(code, tree.Code))
        known = " ".join(kept).casefold()
        for line in text.splitlines():
            words = re.findall(r"[^\W_]+", _MARK.sub(" ", html.unescape(_STEP.sub("", line))))
            if any(word.casefold() not in known for word in words):
                self._remove(line, "part of this line is lost in its layout")

    def _blocks(self, node: SyntaxTreeNode) -> Iterator[tree.Block]:
        if node.type == "fence":
            if node.content.strip():
                yield tree.Code(
                    text=node.content.strip("\n"), language="".join(node.info.split()[:1])
                )
        elif node.type == "heading":
            yield tree.Paragraph(line=self._named(self._flat(node), "bold"))
        elif node.type == "table":
            yield self._table([row.children for group in node.children for row in group.children])
        elif node.type in ("bullet_list", "ordered_list"):
            yield from self._list(node)
        elif node.type == "paragraph":
            yield tree.Paragraph(line=self._sentences(self._flat(node)))
        else:
            yield from (block for child in node.children for block in self._blocks(child))

    def _list(self, node: SyntaxTreeNode) -> Iterator[tree.Block]:
        """An item takes in the text of lists within it. Code and tables break the list."""
        start = int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None
        items: list[tree.Line] = []
        for item in node.children:
            inner = [block for child in item.children for block in self._blocks(child)]
            apart = [block for block in inner if isinstance(block, tree.Code | tree.Table)]
            items.append(tuple(tree.spans_in(block for block in inner if block not in apart)))
            if apart:
                yield from (tree.Items(items=tuple(items), start=start), *apart)
                start, items = start and start + len(items), []
        yield tree.Items(items=tuple(items), start=start)

    def _table(self, rows: Sequence[Sequence[SyntaxTreeNode]]) -> tree.Table:
        header, *body = ([self._flat(cell) for cell in row] for row in rows)
        lines, name = [], _Flat([], [])
        names = tuple(first.text for first, *_ in body if first.text)
        for first, *cells in body:
            name = first if first.text else name  # A blank one goes on with the row above.
            # With its capital, a column's name would be looked for as a name.
            frames = (f"{name.text}, {column.text.lower()}: " for column in header[1:])
            pairs = zip(cells, frames, strict=True)
            said = (self._sentences(cell, frame) for cell, frame in pairs)
            start = len(self.sentences)
            is_name = len(words_in(name.text)) < _SHORTEST_PROSE  # It is checked with each cell.
            lines.append(((is_name and self.label(name.text)) or self._named(name), *said))
            self.sentences[start:] = [
                replace(s, row=name.text, rows=names) if s.frame else s
                for s in self.sentences[start:]
            ]
        return tree.Table(header=tuple(self.label(cell.text) for cell in header), rows=tuple(lines))

    def _named(self, flat: "_Flat", style: str = "plain") -> tree.Line:
        """A heading or a row's name. One that cites a passage states a fact, and is checked."""
        return self._sentences(flat) if flat.marks else self.label(flat.text, style)

    def _sentences(self, flat: "_Flat", frame: str = "") -> tree.Line:
        line = list(self.label(flat.text[: flat.label], "bold")) if not frame else []
        offset = 0 if frame else flat.label
        spans = [(offset + a, offset + b) for a, b in sentence_spans(flat.text[offset:])]
        starts = [start for start, _ in spans]
        marks: list[list[str]] = [[] for _ in spans]
        for place, mark in flat.marks if spans else ():
            marks[max(bisect_left(starts, place) - 1, 0)] += re.split("[,;]", mark.lower())
        for (start, end), named in zip(spans, marks, strict=True):
            text = self._without_addresses(one_line(flat.text[start:end]))
            text = re.sub(r"(?<=\w\.)\.$", "", text)  # What is left of "in the U.S. [1]."
            # What cites a passage states a fact, and is checked even if it leads in to more.
            leads_in = is_lead_in(text) and _is_short(text) and not _numbers(named)
            if leads_in and end == spans[-1][1] and not frame:
                line += self.label(text)
            elif re.search(r"\w", text):
                before = self.sentences[-1].text if self.sentences and not frame else ""
                own, gap = (kind in map(str.strip, named) for kind in ("own", "gap"))
                code = tuple(piece for piece in dict.fromkeys(flat.code) if piece in text)
                line.append(tree.Sentence(claim=len(self.sentences), code=code))
                self.sentences.append(Written(text, _numbers(named), own, frame, before, gap))
        return tuple(line)

    def _flat(self, node: SyntaxTreeNode) -> "_Flat":
        flat = _Flat([], [])
        for inline in (each for each in node.walk() if each.type == "inline"):
            if self._is_an_entry(inline.content):
                self._remove(inline.content, "Footnote writes the list of sources itself")
                continue
            for place, child in enumerate(
                c for c in inline.children if c.type != "text" or c.content
            ):
                self._add(flat, child.walk())
                if child.type == "strong" and not place:
                    flat.label = len(flat.text)
        bold, rest = flat.text[: flat.label], flat.text[flat.label :]
        if not bold or not _is_short(bold):
            flat.label = 0
        elif rest.startswith((":", "：")):
            flat.label += 1
        elif rest.strip() and not is_lead_in(bold):
            flat.label = 0  # Bold words that open a sentence belong to it.
        elif not rest.strip() and (flat.marks or bold.endswith((".", "。", "!", "！"))):
            flat.label = 0  # A statement is checked, however it is set.
        return flat

    def _is_an_entry(self, text: str) -> bool:
        """Whether a line only names a source. A small model also opens its prose with a mark."""
        if not (entry := _ENTRY.match(text)):
            return False
        if not 1 <= int(entry[1]) <= len(self._passages) or addresses_among(entry[2]):
            return True
        title = self._passages[int(entry[1]) - 1].context
        return coverage(entry[2], title) >= 0.6 or len(words_in(entry[2])) < _SHORTEST_PROSE

    def _add(self, flat: "_Flat", nodes: Iterable[SyntaxTreeNode]) -> None:
        for node in nodes:
            if node.type in ("link", "image") and node.markup != "autolink":
                address = str(node.attrs.get("href") or node.attrs.get("src"))
                self._remove(address, "Footnote writes every address itself")
            elif node.type == "code_inline":
                flat.text += node.content
                flat.code.append(one_line(node.content))
            elif node.type in ("softbreak", "hardbreak"):
                flat.text += " "
            elif node.type == "text":
                for place, piece in enumerate(_MARK.split(node.content)):
                    if place % 2:
                        flat.marks.append((len(flat.text), piece))
                    else:
                        flat.text += piece

    def _without_addresses(self, text: str) -> str:
        """An address may stay only as a source's own words."""
        for address in addresses_among(text):
            if not any(address in passage.text for passage in self._passages):
                alone = re.escape(address)
                with_brackets = re.compile(rf" ?(?:\([^()]*{alone}[^()]*\)|{alone})")
                for gone in with_brackets.findall(text):
                    self._remove(gone, "Footnote writes every address itself")
                text = with_brackets.sub("", text)
        return text

    def _without_its_stump(self, text: str) -> str:
        *_, (start, _) = [(0, 0), *sentence_spans(text)]
        if _ENDED.search(_MARK.sub("", text)) or text.endswith("|"):
            return text
        marks = re.match(rf"(?:{_MARK.pattern})*", text[start:])
        start += marks.end() if marks else 0
        self._remove(text[start:], "the reply was cut short here")
        return text[:start]

    def _remove(self, text: str, reason: str) -> None:
        removal = Removal(text=one_line(text), reason=reason)
        if removal.text and removal not in self.removed:
            self.removed.append(removal)


@dataclass
class _Flat:
    """Inline Markdown as plain text. `marks` have their places; a bold label ends at `label`."""

    marks: list[tuple[int, str]]
    code: list[str]
    text: str = ""
    label: int = 0


def is_lead_in(text: str) -> bool:
    """Whether some words announce what follows them."""
    return text.endswith((":", "："))


def _is_short(text: str) -> bool:
    return len(words_in(text)) <= _LONGEST_LEAD_IN


def _numbers(names: Iterable[str]) -> tuple[int, ...]:
    ranges = ([int(end) for end in re.findall(r"\d+", name)] for name in names)
    return tuple(dict.fromkeys(n for ends in ranges if ends for n in range(ends[0], ends[-1] + 1)))
