"""A Markdown draft as a flat list of headings, paragraphs and table rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal
from unicodedata import normalize

from markdown_it import MarkdownIt
from markdown_it.token import Token

from tools.drafts.marks import Marks
from utils.text import printable

_FRONT_MATTER = re.compile(r"\A\s*---\n\w[\w -]*:.*?\n(?:---|\.\.\.)[ \t]*\n", re.DOTALL)
_COMMENT = re.compile(r"^<!--.*?-->", re.DOTALL | re.MULTILINE)
_DEFINITION = re.compile(r"^( {0,3}\[(?:\d+|\^[^\s\]]+)\]):", re.MULTILINE)
_FOOTNOTE_MORE = re.compile(r"^(\[\^[^\s\]]+\]:.*)\n\n(?: {4}|\t)", re.MULTILINE)
_UNESCAPED_MARK = re.compile(r"(?<!\\)\[\d+\](?!\(<)")
_LABEL = re.compile(r"(\*\*|__)[^*_\n]{1,120}(?::\1|\1:) ")


@dataclass(frozen=True)
class DraftBlock:
    """`text` has stand-ins. `number` is that of its item in the ordered list `list_id`."""

    kind: Literal["heading", "paragraph", "row", "rule"]
    text: str = ""
    level: int = 0
    in_list: bool = False
    list_id: int = 0
    number: int | None = None
    labelled: bool = False
    cells: tuple[str, ...] = ()
    header: tuple[str, ...] = ()


class _Parser(MarkdownIt):
    """Leaves addresses as written. Nothing is rendered, and a `file:` link must be reported."""

    def validateLink(self, url: str) -> bool:
        return True

    def normalizeLink(self, url: str) -> str:
        return url.strip()


def draft_blocks(markdown: str) -> tuple[list[DraftBlock], Marks]:
    """The blocks of a draft, code left out, and what their stand-ins mean."""
    # Text pasted from a page has no-break spaces, which Markdown does not take for spaces.
    text = normalize("NFC", printable(markdown)).replace("\xa0", " ")
    text = _COMMENT.sub("", _FRONT_MATTER.sub("", text))
    # As link definitions, these would turn [1][2] into one link and drop an entry's title.
    text = _DEFINITION.sub(r"\1\\:", _FOOTNOTE_MORE.sub(r"\1 ", text))
    parser = _Parser("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    parser.disable(["html_block", "text_join"])
    # Some exporters escape every bracket. Where none of ours is plain, the escaped ones count.
    marks = Marks(escapable=bool(_UNESCAPED_MARK.search(text)))
    return list(_blocks(parser.parse(text), marks)), marks


def _blocks(tokens: Sequence[Token], marks: Marks) -> Iterator[DraftBlock]:
    lists: list[tuple[int, int | None]] = []
    cells: list[str] = []
    header: tuple[str, ...] = ()
    for place, token in enumerate(tokens):
        opener = tokens[place - 1]
        if token.type in ("bullet_list_open", "ordered_list_open"):
            lists.append((place, None))
        elif token.type in ("bullet_list_close", "ordered_list_close"):
            lists.pop()
        elif token.type == "list_item_open" and token.info:
            # Items that are all written "1." are shown counting up.
            lists[-1] = lists[-1][0], max(int(token.info), (lists[-1][1] or 0) + 1)
        elif token.type == "hr":
            yield DraftBlock("rule")
        elif token.type == "tr_close":
            if opener.type == "th_close":
                header = tuple(cells)
            else:
                yield DraftBlock("row", " ".join(cells), cells=tuple(cells), header=header)
            cells = []
        elif token.type == "inline":
            text = marks.flatten(token.children or []).strip()
            if opener.tag in ("td", "th"):
                cells.append(text)
            elif opener.type == "heading_open":
                yield DraftBlock("heading", text, int(opener.tag[1]))
            elif not lists and re.fullmatch(r"\*\*[^*\[\n]*[^*.!?\]\n]\*\*:?", token.content):
                yield DraftBlock("heading", text, 7)
            else:
                list_id, number = lists[-1] if lists else (0, None)
                labelled = bool(_LABEL.match(token.content))
                yield DraftBlock("paragraph", text, 0, bool(lists), list_id, number, labelled)
