"""What can be searched at one time, under which details, and what cannot."""

import hashlib
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from tools.libraries.shelf import Shelf
from tools.memory.files import Known
from tools.reading.folders import shown
from tools.reading.formats import FORMATS
from tools.reading.ocr import NO_TEXT
from tools.records.log import Failure
from tools.records.source import Document, SourceInfo
from utils.errors import UsageError
from utils.text import counted, shorten

if TYPE_CHECKING:
    from tools.libraries.entry import Entry

MOST_LINES = 5
_NO_TEXT = "The entry has neither a file that can be read nor an abstract."


@dataclass(frozen=True)
class Added:
    """What became of the files. `other_kinds` were passed over for their format.

    `abstracts` are the entries, among those read and unchanged, that have no file.
    """

    read: int
    unchanged: int
    skipped: list[Failure]
    other_kinds: int = 0
    abstracts: int = 0


def in_short(failures: Sequence[Failure], inside: str = "") -> list[str]:
    """A line for each failure. Of many, one for each cause. Their names lose the start `inside`."""
    named = [(failure.target.removeprefix(inside), failure.reason) for failure in failures]
    if len(named) <= MOST_LINES:
        return [f"{name}: {why}" for name, why in named]
    causes = Counter(why for _, why in named).most_common()
    first = {why: name for name, why in reversed(named)}
    lines = [f"{first[why]}{f' and {n - 1:,} more' * (n > 1)}: {why}" for why, n in causes]
    rest = sum(n for _, n in causes[MOST_LINES:])
    return lines[:MOST_LINES] + [f"And {counted(rest, 'more file')}."] * bool(rest)


@lru_cache(maxsize=20_000)
def _digest(path: Path, _stamp: str) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


class Stock:
    """`sources` are by address. A match in the store is `shown_as` one of them.

    An entry is a source only if none of its files is. Otherwise it leads to the first of them.
    """

    def __init__(self, shelves: Sequence[Shelf], states: Mapping[Path, Known]) -> None:
        self.shelves, self.states = shelves, states
        files = dict.fromkeys(path for shelf in shelves for path in shelf.files)
        self.sources = {path.as_uri(): path for path in files if not states[path].problem}
        self.problems = {path: why for path in files if (why := states[path].problem)}
        self.abstracts: set[str] = set()
        self._entries: dict[str, tuple[Entry, str]] = {}
        leads = {}
        for shelf in shelves:
            self.problems |= shelf.problems
            for place, entry in shelf.entries.items():
                read = [path for path in shelf.attached[place] if not states[path].problem]
                for number, path in enumerate(read):
                    suffix = f" ({shown(path.name)})" if number else ""
                    self._entries.setdefault(path.as_uri(), (entry, suffix))
                if read:
                    leads[place.as_uri()] = read[0].as_uri()
                    continue
                why = "Only its abstract is searched." if entry.abstract.strip() else _NO_TEXT
                if entry.abstract.strip():
                    self.sources[place.as_uri()] = place
                    self.abstracts.add(place.as_uri())
                if why == _NO_TEXT or place in self.problems:
                    self.problems[place] = f"{self.problems.get(place, '')} {why}".strip()
        self.shown_as = {url: url for url in self.sources} | leads

    @cached_property
    def originals(self) -> dict[str, str]:
        """For each further copy of a file, the address of the first, or of one with an entry."""
        by_size: defaultdict[int, list[str]] = defaultdict(list)
        for url in sorted(self.sources, key=lambda url: url not in self._entries):
            with suppress(OSError):  # An entry has no file, and reading tells of one that is gone.
                by_size[self.sources[url].stat().st_size].append(url)
        firsts: dict[bytes, str] = {}
        originals = {}
        for url in (url for urls in by_size.values() if urls[1:] for url in urls):
            with suppress(OSError):
                digest = _digest(path := self.sources[url], self.states[path].stamp)
                if (first := firsts.setdefault(digest, url)) != url:
                    originals[url] = first
        return originals

    def described(self, info: SourceInfo) -> SourceInfo:
        """A file's details, with those of its entry, or of a copy's, in their place."""
        url = info.url
        if self._entries and url not in self._entries:
            url = self.originals.get(url, url)
        if url not in self._entries:
            return info
        entry, suffix = self._entries[url]
        info = entry.over(info)
        return info.model_copy(update={"title": info.title + suffix})

    def whole(self, document: Document) -> Document:
        """A file's text under those details."""
        return replace(document, info=self.described(document.info))

    def failures(self) -> Iterator[Failure]:
        """Each file or entry that is not searched, or only in part, with the cause."""
        others = {path: why for shelf in self.shelves for path, why in shelf.other_kinds.items()}
        used = {*self.states, *(shelf.root for shelf in self.shelves)}
        causes = [
            *((path, why) for path, why in others.items() if path not in used),
            *self.problems.items(),
            *((path, why) for path, known in self.states.items() for why in known.omissions),
        ]
        # By address, as a source is, so that reports and /forget know it for a file.
        return (Failure(stage="read", target=path.as_uri(), reason=why) for path, why in causes)

    def added(self) -> Added:
        """What the user is told on adding it."""
        read = sum(self.states[path].is_new for path in self.sources.values())
        others = sum(len(shelf.other_kinds) for shelf in self.shelves)
        return Added(read, len(self.sources) - read, self._skipped(), others, len(self.abstracts))

    def news_since(self, old: "Stock") -> Iterator[str]:
        """A sentence for each new problem, and one for all that is gone."""
        for path, why in self.problems.items():
            if path.as_uri() in old.sources and path.as_uri() not in self.sources:
                yield f"{self._name(path)} is no longer searched. {why}"
            elif path not in old.problems:
                is_used = path.as_uri() in self.shown_as
                yield f"{'' if is_used else 'Skipped '}{self._name(path)}: {why}"
        lost = (path for url, path in old.sources.items() if url not in self.shown_as)
        if gone := [p for p in lost if p not in self.problems and not os.path.lexists(p)]:
            more = f", nor are {len(gone) - 1:,} more" if gone[1:] else ""
            yield f"{shown(gone[0])} is no longer searched{more}. It is not there."

    def _skipped(self) -> list[Failure]:
        problems = dict(self.problems)
        for shelf in self.shelves:
            if len(photos := [path for path in shelf.files if problems.get(path) == NO_TEXT]) > 1:
                problems = {path: why for path, why in problems.items() if path not in photos}
                problems[shelf.root] = (
                    f"{len(photos):,} pictures seem to be photographs or icons, and were not read. "
                    "Save any that holds text as a PDF."
                )
        return [Failure(stage="read", target=self._name(p), reason=r) for p, r in problems.items()]

    def _name(self, path: Path) -> str:
        """A file's path, or an entry's key with its bibliography and the file that it lacks."""
        for shelf in self.shelves:
            if path.parent == shelf.root and not shelf.is_folder:
                lacking = f" ({shorten(shelf.lacking[path], 200)})" if path in shelf.lacking else ""
                return f"{shown(shelf.root.name)}: {shown(path.name)}{lacking}"
        return shown(path)

    def refuse_empty(self) -> None:
        """Raise UsageError for a folder or a bibliography with nothing to search."""
        for shelf in self.shelves:
            alone = Stock([shelf], self.states)
            if alone.sources or shelf.files == [shelf.root]:
                continue
            causes = in_short(alone._skipped(), shown(shelf.root) + os.sep)
            why = " ".join(causes) or f"Footnote reads {', '.join(f.name for f in FORMATS)}."
            raise UsageError(f"There is nothing to read in {shown(shelf.root)}. {why}")
