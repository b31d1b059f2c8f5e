"""Release 1 saved a report only as Markdown. Read that into the tree, and lose none of its text."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Literal, NamedTuple, cast, get_args

from tools.records import report as tree
from tools.records.claim import Confidence
from tools.records.frame import frame_for
from tools.records.log import ResearchLog
from tools.records.wording import ending_of, sentence_of
from utils.text import one_line

if TYPE_CHECKING:
    from markdown_it.rules_inline import StateInline
    from markdown_it.tree import SyntaxTreeNode

Kind = Literal["plain", "bold", "italic", "code", "link", "marks"]

# Any other markup was never written, and stays as the text that it is.
_RULES = ("heading", "list", "table", "fence", "hr", "escape", "emphasis", "backticks")
_OWN = re.compile(
    r"(?P<marks>(?:\[\d{1,9}\](?: \(pp?\. \d+(?:, \d+)*\))?)+)|<(?P<link>[\w+.-]+:[^\s<>]*)>"
)
_RATING = re.compile(r"Confidence: (high|medium|low) \((.*)\)\.")
_KINDS: dict[str, Kind] = {
    "strong": "bold",
    "em": "italic",
    "code_inline": "code",
    "link": "link",
    "marks": "marks",
}


class _Piece(NamedTuple):
    kind: Kind
    text: str


def tree_of(log: ResearchLog) -> tree.Report:
    """The tree of `log.report`. A sentence that matches no claim stays as text with its marks."""
    language = str(log.settings.get("language", "en"))
    words = frame_for(language)._asdict()
    roles: dict[str, tree.Role] = {words[r]: r for r in get_args(tree.Role) if r in words}
    reader, nodes = _Reader(log, language), _parse(log.report)
    title = _text(nodes.pop(0)) if nodes and nodes[0].tag == "h1" else log.topic
    end = next((n for n in reversed(range(len(nodes))) if nodes[n].type != "paragraph"), -1)
    end = end if nodes and nodes[end].type == "hr" else len(nodes)

    parts: list[tuple[tree.Role, str, list[tree.Block]]] = [("other", "", [])]
    for node in nodes[:end]:
        if node.type == "heading":
            role = roles.get(_text(node), "other") if node.tag in ("h1", "h2") else "theme"
            parts.append((role, _text(node), []))
        elif node.type != "hr":
            role, _, blocks = parts[-1]
            blocks.append(reader.block(node, role))
    sections = (tree.Section(role=r, heading=h, blocks=tuple(b)) for r, h, b in parts if h or b)
    footer = tuple(map(reader.line, nodes[end + 1 :]))
    return tree.Report(title=title, language=language, sections=tuple(sections), footer=footer)


class _Reader:
    """Give it a report's blocks in order. Each claim is found once."""

    def __init__(self, log: ResearchLog, language: str) -> None:
        self._numbers = {f"[{source.n}]": source.n for source in log.sources}
        # By words and ending, not by counting endings: marks also stand where there is no claim.
        self._waiting: defaultdict[tuple[str, str], deque[int]] = defaultdict(deque)
        for index, claim in enumerate(log.claims):
            words = _words("".join(piece.text for piece in sentence_of(claim)))
            opening, marks, closing = ending_of(claim, frame_for(language))
            self._waiting[words, "".join((opening, *marks.values(), closing))].append(index)

    def block(self, node: "SyntaxTreeNode", role: tree.Role) -> tree.Block:
        if node.type == "fence":
            return tree.Code(text=node.content.removesuffix("\n"), language=node.info.strip())
        if node.type == "table":
            rows = (row for group in node.children for row in group.children)
            header, *body = (tuple(map(self.line, row.children)) for row in rows)
            return tree.Table(header=header, rows=tuple(body))
        if not node.type.endswith("_list"):
            return tree.Paragraph(line=self.line(node))
        items = tuple(map(self.line, node.children))
        numbers = [item[0].source for item in items if item and isinstance(item[0], tree.Cite)]
        if role == "references" and len(numbers) == len(items):
            return tree.References(sources=tuple(numbers))
        start = int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None
        return tree.Items(items=items, start=start)

    def line(self, node: "SyntaxTreeNode") -> tree.Line:
        pieces: deque[_Piece] = deque()
        for kind, group in groupby(_pieces(node), lambda piece: piece.kind):
            same = list(group)
            pieces += [_Piece(kind, "".join(p.text for p in same))] if kind == "plain" else same
        spans: list[tree.Span] = []
        while pieces:
            piece = pieces.popleft()
            may_be_claim = piece.kind == "plain" and pieces
            if may_be_claim and (waiting := self._waiting[_words(piece.text), pieces[0].text]):
                pieces.popleft()
                spans += [tree.Text(text=" ")] if piece.text[0].isspace() else []
                spans.append(tree.Sentence(claim=waiting.popleft()))
            else:
                spans += self._spans(piece)
        return tuple(spans)

    def _spans(self, piece: _Piece) -> Iterator[tree.Span]:
        if piece.kind == "link":
            yield tree.Link(url=piece.text)
        elif piece.kind == "marks":
            for text in filter(None, re.split(r"(\[\d+\])", piece.text)):
                number = self._numbers.get(text)
                yield tree.Text(text=text) if number is None else tree.Cite(source=number)
        elif piece.kind == "italic" and (rated := _RATING.fullmatch(piece.text)):
            yield tree.Rating(confidence=cast(Confidence, rated[1]), basis=rated[2])
        else:
            yield tree.Text(text=piece.text, style=piece.kind)


def _parse(markdown: str) -> "list[SyntaxTreeNode]":
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    # The parser drops what is nested deeper than its limit, and a list takes two levels.
    parser = MarkdownIt("zero", {"maxNesting": 100}).enable(_RULES)
    parser.inline.ruler.push("own", _mark_or_link)
    return SyntaxTreeNode(parser.parse(markdown)).children


def _mark_or_link(state: "StateInline", silent: bool) -> bool:
    """An escaped bracket never gets here, so a page's own "[3]" stays text."""
    found = _OWN.match(state.src, state.pos, state.posMax)
    if not found or not found.lastgroup:
        return False
    if not silent:
        state.push(found.lastgroup, "", 0).content = found[found.lastgroup]
    state.pos = found.end()
    return True


def _pieces(node: "SyntaxTreeNode") -> Iterator[_Piece]:
    if node.type in _KINDS or not node.children:
        if text := _text(node):
            yield _Piece(_KINDS.get(node.type, "plain"), text)
        return
    for place, child in enumerate(node.children):
        if place and child.block:  # What is nested in an item goes on in the item's line.
            yield _Piece("plain", " ")
        yield from _pieces(child)


def _text(node: "SyntaxTreeNode") -> str:
    return "".join(map(_text, node.children)) if node.children or not node.token else node.content


def _words(text: str) -> str:
    return re.sub("[ “”]", "", one_line(text))
