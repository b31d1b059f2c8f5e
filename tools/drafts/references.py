"""Take the reference list and footnotes out of a draft, and look citations up in them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tools.drafts.blocks import DraftBlock
from tools.drafts.marks import CITE, SURNAME, YEAR, Marks, Piece, work_label
from tools.search.papers.identifiers import paper_id, paper_ids_in
from utils.text import shorten
from utils.urls import is_web_url

_TITLE = re.compile(
    r"(?i)[\W\d]*(?:(?:key |cited )?(?:references?|sources?)(?: list| cited| used| consulted)?"
    r"(?: (?:and|&) [\w ]+)?|bibliography|works cited|citations|footnotes|endnotes|further reading"
    r"|quellen|literatur|références|referencias|referências|fuentes|fonti|источники|参考文献)"
    r"[ :：.]*"
)
_LABELLED = re.compile(r"\s*[\[【](\d+|\^[^\s\]]+)[\]】](:|\s*(?![a-z]+ [a-z])(?=[^\s.,;\[]))")
_COUNTED = re.compile(r"\s*\(?(\d{1,3})[.):]?\s")
_WORK = re.compile(rf"\s*({SURNAME})(?:,| [A-Z]| \(| et al|\. ).{{0,400}}?\b({YEAR})")
_MARKED = re.compile(r"\[(\d{1,3})[\],;–-]")


@dataclass(frozen=True)
class Cited:
    """An address to read, or the `problem` that leaves nothing to read."""

    url: str
    problem: str = ""


@dataclass
class _Entry:
    place: int
    text: str


class References:
    """`prose` is what is left of the draft, each block with its place in it."""

    def __init__(self, blocks: Sequence[DraftBlock], marks: Marks) -> None:
        self.prose: list[tuple[int, DraftBlock]] = []
        self._marks = marks
        self._entries: dict[str, list[_Entry]] = defaultdict(list)
        self._last: _Entry | None = None
        self._separate(blocks)
        self._take_untitled_list()
        self._label_works()

    def __contains__(self, label: object) -> bool:
        return label in self._entries

    def resolve(self, piece: Piece, place: int) -> list[Cited]:
        """What a citation points at. Where each chapter has a list, the next one counts."""
        if not piece.label:
            return [_cited(piece.url)]
        labels = (piece.label, piece.label.removeprefix("^"), f"^{piece.label}")
        entries = next((self._entries[label] for label in labels if label in self), None)
        if not entries:
            return [Cited("", f"[{piece.label}] has no entry in the reference list.")]
        text = next((entry for entry in entries if entry.place >= place), entries[-1]).text
        urls = [self._marks[link].url for link in re.findall(CITE, text)]
        urls = urls or paper_ids_in(text)[:1]
        return [*map(_cited, urls)] or [Cited("", f"The entry for [{piece.label}] has no address.")]

    def _separate(self, blocks: Sequence[DraftBlock]) -> None:
        level = 0  # Of the title above the references that we are in. 7 is a mere label.
        for place, block in enumerate(blocks):
            first, _, rest = block.text.partition("\n")
            if block.kind in ("heading", "rule"):
                level = level if 0 < level < block.level else 0
                level = level or (block.level if _TITLE.fullmatch(first) else 0)
                self._last = None
                self.prose.append((place, block))
                continue
            if block.kind == "paragraph" and len(first) < 60 and _TITLE.fullmatch(first):
                level, block = level or 7, replace(block, text=rest, number=None)
            elif level == 7 and not (block.in_list or block.cells or self._is_entry(first)):
                level = 0
            if text := self._take_entries(block, place, bool(level)):
                self.prose.append((place, replace(block, text=text)))

    def _is_entry(self, line: str) -> bool:
        return bool(_LABELLED.match(line) or re.fullmatch(CITE, line))

    def _take_entries(self, block: DraftBlock, place: int, titled: bool) -> str:
        """Record the entries of a block, and return the text that stands before them."""
        prose: list[str] = []
        inside = titled
        for row, line in enumerate(block.text.split("\n")):
            start = _LABELLED.match(line)
            # Wrapping can put a mark at the start of a line in the middle of a paragraph.
            if start and (inside or not row or start[2] == ":" or re.search(f"{CITE}$", line)):
                self._add(start[1].casefold(), place, line[start.end() :])
            elif titled and block.number and not row and not self._continues(line):
                self._add(str(block.number), place, line)
            elif titled and (start := _COUNTED.match(line)):
                self._add(start[1], place, line[start.end() :])
            elif titled and _WORK.match(line) and (not row or self._lists_works_by_line(line)):
                self._add("", place, line)
            elif self._last and ((inside and row) or self._continues(line)):
                self._last.text += f" {line}"
            elif not inside:
                prose.append(line)
                self._last = None
                continue
            inside = True
        return "\n".join(prose)

    def _lists_works_by_line(self, line: str) -> bool:
        """Whether a line within a paragraph opens an entry, and is no wrapped one's rest."""
        return self._last in self._entries[""][-1:] and bool(re.match(rf"{SURNAME}, [A-Z]", line))

    def _label_works(self) -> None:
        """Let each entry go by its first author and year too. Two that share those both count."""
        texts: dict[str, str] = defaultdict(str)
        for entry in (entry for entries in self._entries.values() for entry in entries):
            if work := _WORK.match(entry.text):
                texts[work_label(work[1], work[2])] += f" {entry.text}"
        self._entries.pop("", None)
        self._entries.update((label, [_Entry(0, text)]) for label, text in texts.items())

    def _continues(self, line: str) -> bool:
        """Whether a line is the address that the last entry still lacks."""
        lacking = self._last and not re.search(CITE, self._last.text)
        address = re.fullmatch(rf"(?:[\w ]{{1,20}}: ?)?({CITE})\.?", line.strip())
        return bool(lacking and address and not self._marks[address[1]].text)

    def _add(self, label: str, place: int, text: str) -> None:
        self._last = _Entry(place, text)
        self._entries[label].append(self._last)

    def _take_untitled_list(self) -> None:
        """The last numbered list of links is the reference list, if marks are left that need it."""
        needed = {n for _, b in self.prose for n in _MARKED.findall(b.text) if n not in self}
        lists: dict[int, list[tuple[int, DraftBlock]]] = defaultdict(list)
        for place, block in self.prose:
            if block.number:
                lists[block.list_id].append((place, block))
        for items in reversed(lists.values()):
            linked = sum(bool(re.search(CITE, block.text)) for _, block in items)
            answers = any(str(block.number) in needed for _, block in items)
            cites = any(_MARKED.search(block.text) for _, block in items)
            if answers and not cites and 2 * linked >= len(items):
                texts: dict[int | None, str] = defaultdict(str)
                for _, block in items:
                    texts[block.number] += f" {block.text}"
                for number, text in texts.items():
                    self._add(str(number), items[0][0], text)
                taken = {place for place, _ in items}
                self.prose = [pair for pair in self.prose if pair[0] not in taken]
                return


def _cited(url: str) -> Cited:
    if is_web_url(url):
        return Cited(url)
    if paper := paper_id(url):
        return Cited(paper.url)
    return Cited(url, f'"{shorten(url, 100)}" is not a web address or a paper’s id.')
