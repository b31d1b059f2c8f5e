"""Make, list and remove libraries. The user's own files are only ever read."""

import math
import os
from collections.abc import Collection
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from tools.libraries.catalog import LIBRARIES_FILE, Catalog
from tools.libraries.indexing import Indexer
from tools.libraries.meaning import Meaning
from tools.libraries.shelf import BIBLIOGRAPHY, Shelf, of_library
from tools.libraries.stock import Added, Stock
from tools.memory.files import FILES_FILE, FileStore
from tools.reading.folders import path_of, shown
from tools.reading.reader import Reader
from tools.records.events import EventStream
from tools.records.log import Failure
from utils.at_work import at_work
from utils.config import Config
from utils.control import Control
from utils.errors import StoreError, UsageError


class Place(BaseModel):
    """One path of a library, with what it held when it was last used."""

    library: str
    path: str
    is_there: bool
    files: int
    entries: int


@dataclass(frozen=True)
class Shelved:
    """What adding a path did. It `replaced` those that it was moved from.

    `bibliographies` lie in its folder, and are not used.
    """

    name: str
    others: list[str]
    was_there: bool
    replaced: list[str]
    added: Added
    bibliographies: list[str]


class Libraries:
    """Its methods raise UsageError for a wrong name or path, StoreError and Cancelled."""

    def __init__(
        self,
        config: Config,
        reader: Reader,
        events: EventStream,
        meaning: Meaning,
        own: Collection[Path],
    ) -> None:
        self.catalog = Catalog(config.path(LIBRARIES_FILE))
        self._config, self._reader, self._events = config, reader, events
        self._meaning, self._own = meaning, own

    def places(self) -> list[Place]:
        """The paths of all libraries, by name."""
        members, places = self.catalog.members(), []
        for name, roots in self.catalog.roots().items():
            for root, path in zip(roots, map(path_of, roots), strict=True):
                kinds = [m.url == m.entry for m in members if (m.name, m.root) == (name, root)]
                counts = {"files": kinds.count(False), "entries": kinds.count(True)}
                there = os.path.lexists(path)
                places.append(Place(library=name, path=shown(path), is_there=there, **counts))
        return places

    def add(self, name: str, path: Path, control: Control) -> Shelved:
        """Put a folder or a bibliography into a library, and index all of it.

        The library is there from the start, so after an interruption the work goes on from there.
        """
        with at_work(self._config.home, control), closing(self._store()) as store:
            shelf = of_library(path, self._own, (), store, control)
            root, catalog = shelf.root.as_uri(), self.catalog
            before = catalog.roots().get(catalog.find(name) or "", [])
            name = catalog.add(name, root)
            self._note(name, shelf)
            stock = Stock(
                [shelf], Indexer(store, self._reader, self._events).update([shelf], control)
            )
            try:
                stock.refuse_empty()
            except UsageError:
                catalog.remove(name, {root} - {*before})
                raise
            stored = set(store.urls())
            # What the index had of a path that is away has turned up at this one.
            left = {m.root for m in catalog.members() if m.name == name and m.url not in stored}
            moved = [r for r in before if r in left and not os.path.lexists(path_of(r))]
            catalog.remove(name, moved)
            store.drop(moved)
            self._meaning.index(store, stock.shown_as, control, math.inf)
        others = [shown(path_of(each)) for each in before if each not in (root, *moved)]
        replaced = [shown(path_of(each)) for each in moved]
        inside = [shown(path) for path, why in shelf.other_kinds.items() if why == BIBLIOGRAPHY]
        unused = [path for path in inside if path not in others]
        return Shelved(name, others, root in before, replaced, stock.added(), unused)

    def problems(self, name: str, control: Control) -> list[Failure]:
        """Each file or entry of a library that is not searched as it should be, with the cause."""
        with at_work(self._config.home, control), closing(self._store()) as store:
            shelves = self.shelves(name, store, control)
            states = Indexer(store, self._reader, self._events).update(shelves, control)
        return Stock(shelves, states).added().skipped

    def remove(self, name: str, path: Path | None = None) -> str:
        """Take out a library, or one path of it, with the index that no other library needs."""
        name = self.catalog.named(name)
        roots = self.catalog.roots()[name]
        if path:
            real = os.path.realpath(os.path.expanduser(path))  # noqa: PTH111
            if not (roots := [r for r in roots if os.path.realpath(path_of(r)) == real]):
                raise UsageError(f"{shown(path)} is no path of “{name}”. `library` lists them.")
        members = self.catalog.members()
        kept = {m.url for m in members if m.name != name or m.root not in roots}
        with closing(self._store()) as store:
            store.erase({m.url for m in members} - kept)
        self.catalog.remove(name, roots)
        return name

    def shelves(self, name: str, store: FileStore, control: Control) -> list[Shelf]:
        """What lies at each of a library's paths now, or else why nothing does."""
        shelves, forgotten = [], self.catalog.forgotten(name)
        for root in map(path_of, self.catalog.roots().get(name, ())):
            try:
                shelf = of_library(root, self._own, forgotten, store, control)
            except UsageError as error:
                why = str(error).replace(shown(root), "it")  # A report gives it, so it has no path.
                shelf = Shelf(
                    root, problems={root: why if os.path.lexists(root) else "It is not there."}
                )
            if shelf.is_folder and not shelf.files:  # As a disk leaves it that is not mounted.
                shelf.problems[root] = "It holds nothing that Footnote reads."
            shelf.root = root
            with suppress(StoreError):  # In a home that cannot be written, it is used as it is.
                self._note(name, shelf)
            shelves.append(shelf)
        return shelves

    def _note(self, name: str, shelf: Shelf) -> None:
        """An attachment that is away stays a member, so that its index waits for its disk."""
        if members := shelf.members():
            waiting = {path.as_uri() for path in shelf.lacking}
            for old in self.catalog.members() if waiting else ():
                members |= {old.url: old.entry} if old.name == name and old.entry in waiting else {}
            self.catalog.note_members(name, shelf.root.as_uri(), members)

    def _store(self) -> FileStore:
        return FileStore(self._config.path(FILES_FILE))
