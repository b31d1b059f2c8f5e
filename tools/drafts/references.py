"""Take the reference list and footnotes out of a draft, and look citations up in them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tools.drafts.blocks import DraftBlock
from tools.drafts.marks import BY_AUTHOR, CITE, Marks, Piece
from tools.evidence.works import AUTHORS, SURNAME, YEAR, Work, folded, work_in
from tools.search.papers.identifiers import paper_id, paper_ids_in
from utils.text import shorten
from utils.urls import is_web_url

_TITLE = re.compile(
    r"(?i)[\W\d]*(?:(?:key |cited )?(?:references?|sources?)(?: list| cited| used| consulted)?"
    r"(?: (?:and|&) [\w ]+)?|bibliography|works cited|citations|footnotes|endnotes|further reading"
    r"|literature cited"
    r"|quellen|literatur|références|referencias|referências|fuentes|fonti|источники|参考文献)"
    r"[ :：.]*"
)
_LABELLED = re.compile(r"\s*[\[【](\d+|\^[^\s\]]+)[\]】](:|\s*(?![a-z]+ [a-z])(?=[^\s.,;\[]))")
_COUNTED = re.compile(r"\s*[(\[]?(\d{1,3})[.):\]]?\s")
_WORK = re.compile(
    rf"\s*(?:{SURNAME}(?:,| [A-Z&(\d]| et al| and| of| for|\. )|[—_–-]{{3}}).*?\b{YEAR}"
    rf"|.{{2,200}}?\. \({YEAR}"
)
_IN_NOTE = re.compile(rf"({AUTHORS}),? \(?({YEAR})\)?[\d\W]*(?:pp?\.[\d\W]*)?")
_NEXT_IN_NOTE = rf"(?:(?<=[\d”)])|(?<={CITE})); (?=[^\d]+[,(])"
_MARKED = re.compile(r"\[(\d{1,3})[\],;–-]")


@dataclass(frozen=True)
class Cited:
    """An address to read, or the `problem` that leaves nothing to read unless `work` is found."""

    url: str
    problem: str = ""
    work: Work | None = None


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
        self._works: dict[Work, str] = {}
        self._separate(blocks)
        self._take_untitled_list()
        self._works = self._list_works()

    def __contains__(self, label: object) -> bool:
        if label == BY_AUTHOR:
            return bool(self._entries.get("")) or not any(self._entries.values())
        return label in self._entries or bool(self._by_author(str(label)))

    def resolve(self, piece: Piece, place: int) -> list[Cited]:
        """What a citation points at. Where each chapter has a list, the next one counts."""
        if not piece.label:
            return [_cited(piece.url)]
        if piece.label.endswith(")"):
            return self._resolve_work(piece.label)
        labels = (piece.label, piece.label.removeprefix("^"), f"^{piece.label}")
        entries = next((self._entries[label] for label in labels if label in self), None)
        if not entries:
            return [Cited("", f"[{piece.label}] has no entry in the reference list.")]
        text = next((entry for entry in entries if entry.place >= place), entries[-1]).text
        words, number = self._words(text), piece.label.lstrip("^")
        if words.startswith("\\"):  # A LaTeX key.
            return [Cited("", f"The key “{words[1:]}” has no entry in the bibliography.")]
        if re.match(r"(?i)ibid\b", words) and number.isdecimal() and int(number) > 1:
            return self.resolve(Piece(label=f"^{int(number) - 1}"), place)
        if not piece.label.startswith("^"):
            return self._entry(self._in_full(text), f"[{piece.label}]")
        found = []
        for part in re.split(_NEXT_IN_NOTE, text):
            part = re.sub(r"(?i)^\s*(?:see(?: also)?|cf\.),? ", "", part)
            if not re.search(CITE, part) and (short := _IN_NOTE.fullmatch(self._words(part))):
                found += self._resolve_work(f"{short[1]} ({short[2]})")
            else:
                found += self._entry(self._in_full(part), f"[{piece.label}]")
        return found

    def _resolve_work(self, label: str) -> list[Cited]:
        names, year = label[:-1].rsplit(" (", 1)
        found = self._by_author(label)
        if len(found) == 1:
            return self._entry(self._works[found[0]], label)
        if found:
            titles = " or ".join(f"“{shorten(work.title, 50)}”" for work in found)
            return [Cited("", f"{label} is ambiguous: it could be {titles}.")]
        years = ", ".join(work.year for work in self._works if work.is_by(names))
        problem = f"{label} has no entry in the reference list."
        problem += f" That has this author for {years}." * bool(years)
        return [Cited("", problem, Work("", names, year))]

    def _by_author(self, label: str) -> list[Work]:
        """The works that "Smith et al. (2020)" may mean. A year's letter may have been left out."""
        names, _, year = label[:-1].rpartition(" (")
        found = [w for w in self._works if names and w.year.startswith(year) and w.is_by(names)]
        return [work for work in found if work.fits(names)] or found

    def _in_full(self, text: str) -> str:
        """The entry that a later note cuts short to "Smith, “Towers,” 45."."""
        names, _, rest = self._words(text).partition(",")
        title = {word for word in folded(rest) if not word.isdecimal()}
        is_short = title and not re.search(f"{CITE}|{YEAR}", text)
        whole = (
            w for w in self._works if is_short and w.is_by(names) and title <= {*folded(w.text)}
        )
        return next(map(self._works.__getitem__, whole), text)

    def _entry(self, text: str, name: str) -> list[Cited]:
        urls = [self._marks[link].url for link in re.findall(CITE, text)]
        work = work_in(self._words(text))
        found = [_cited(url) for url in urls or paper_ids_in(text)[:1]]
        name = f"“{shorten(work.text, 60)}”" if name.startswith("[^") else name
        found = found or [Cited("", f"The entry for {name} has no address.")]
        return [replace(cited, work=work) for cited in found]

    def _words(self, text: str) -> str:
        return " ".join(self._marks.words(text).split())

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
                is_label = rest or first.endswith(
                    (":", "：")
                )  # Or it is a heading without a style.
                level, block = (
                    level or (7 if is_label else 6),
                    replace(block, text=rest, number=None),
                )
            elif level == 7 and not (block.in_list or block.cells or self._is_entry(first)):
                level = 0
            if text := self._take_entries(block, place, bool(level)):
                self.prose.append((place, replace(block, text=text)))

    def _is_entry(self, line: str) -> bool:
        is_work = (
            _WORK.match(line) and re.match(rf"{SURNAME},? [A-Z]", line) and work_in(line).authors
        )
        return bool(is_work or _LABELLED.match(line) or re.fullmatch(CITE, line))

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
        return self._last in self._entries[""][-1:] and bool(
            re.match(rf"{SURNAME}, [A-Z]|{AUTHORS}\.? \(?{YEAR}|[—_]{{3}}", line)
        )

    def _list_works(self) -> dict[Work, str]:
        """Each entry that has a year, with its text. A rule stands for the authors above it."""
        works: dict[Work, str] = {}
        work = Work("")
        for entry in (entry for entries in self._entries.values() for entry in entries):
            entry.text = re.sub(r"^\s*[—_–-]{3,}\.?", lambda _: work.authors, entry.text)  # noqa: B023
            work = work_in(self._words(entry.text))
            same = (work.year, folded(work.title))  # A field may repeat an entry of the list.
            if work.year and not any((w.year, folded(w.title)) == same for w in works):
                works[work] = entry.text
        return works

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
