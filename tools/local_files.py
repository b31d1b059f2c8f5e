"""The user's own files and libraries, as a source to search and read."""

import math
import os
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from tools.libraries.indexing import Indexer, stamp_of
from tools.libraries.keeping import Libraries
from tools.libraries.meaning import Meaning
from tools.libraries.shelf import Shelf, of_files
from tools.libraries.stock import Added, Stock
from tools.memory.files import FILES_FILE, FileStore
from tools.models.small import SmallModels
from tools.reading.folders import find_files, narrowed, path_of, shown
from tools.reading.reader import Reader
from tools.records.events import EventStream, Notice
from tools.records.log import Failure
from tools.records.log_store import LogStore
from tools.records.source import Document, Hit, SourceInfo
from utils.config import Config
from utils.control import Control
from utils.errors import ReadError, StoreError, UsageError
from utils.text import counted, shorten

T = TypeVar("T")

PROVIDER = "files"
_JOURNALS = ("", "-wal", "-shm", "-journal")
# More files than this are looked over only so often, and not before every search.
_FEW_FILES, _SECONDS_BETWEEN_LOOKS = 100, 10
_PATIENCE = 15  # The seconds that a search waits for the vectors of new files.


class LocalFiles:
    """Thread-safe. Only what was added in this process is searched: the store is just a cache."""

    def __init__(
        self, config: Config, reader: Reader, events: EventStream, small: SmallModels | None = None
    ) -> None:
        self._events = events
        stores = (f"{file}{end}" for file in config.home.glob("*.sqlite3") for end in _JOURNALS)
        names = (config.rag.chroma_db_path, "conversations", "config.json", *stores)
        self._own = (LogStore(config.home).folder, *map(config.path, names))
        self._index = Indexer(FileStore(config.path(FILES_FILE)), reader, events)
        self._meaning = Meaning(small, config.rag.embedding_model, events)
        self.libraries = Libraries(config, reader, events, self._meaning, self._own)
        # Hears of the files that were forgotten, and of those that are left.
        self.on_forgotten: Callable[[set[Path], list[Path]], None] = lambda gone, left: None
        self._is_temporary = False
        self._roots: list[Path] = []
        self._libraries: list[str] = []
        self._stock = Stock((), {})
        self._loose: set[str] = set()  # The sources that are there through `_roots`.
        self._looked = -math.inf
        self._lacks_vectors = self._in_use = False
        self._lock = threading.Lock()

    @property
    def in_use(self) -> bool:
        """Whether any file or library was added in this process."""
        return self._in_use

    @property
    def roots(self) -> list[Path]:
        """The files and folders as the user named them, without what was forgotten since."""
        return self.at_a_glance()[0]

    @property
    def failures(self) -> list[Failure]:
        """Each file or entry that is not searched, or only in part, with the cause."""
        with self._lock:
            return list(self._stock.failures())

    def at_a_glance(self) -> tuple[list[Path], list[str], Stock]:
        """The paths and libraries in use, and what they hold. It does not wait for any reading."""
        if self._lock.acquire(blocking=False):
            try:
                self._drop_forgotten()
            finally:
                self._lock.release()
        return self._roots, list(self._libraries), self._stock

    def is_own(self, path: Path) -> bool:
        """Whether a real path is, or lies in, one of Footnote's stores."""
        return any(path.is_relative_to(store.resolve()) for store in self._own)

    def recorded(self) -> dict[str, list[str]]:
        """What a log's settings must hold for a later run to find the same files again."""
        libraries = {"libraries": list(self._libraries)} if self._libraries else {}
        return {"docs": [str(path) for path in self.roots], **libraries}

    def add(self, paths: Sequence[Path], control: Control) -> Added:
        """Make files, and the files below folders, searchable.

        Raises UsageError if a path does not exist or a folder has nothing readable, and Cancelled.
        Then nothing is added, but what was read need not be read again.
        """
        shelves = [of_files(find_files(path, self._own, control)) for path in paths]
        with self._lock:
            self._drop_forgotten()
            (stock := self._take(shelves, control)).refuse_empty()
            named = (path.expanduser().absolute() for path in paths)
            self._roots = list(dict.fromkeys([*self._roots, *named]))
            self._loose |= stock.sources.keys()
            return self._join(stock)

    def use_library(self, name: str, control: Control) -> Added:
        """Make a library searchable. Raises UsageError if it is unknown or all of it is away."""
        name = self.libraries.catalog.named(name)
        with self._lock:
            shelves = self.libraries.shelves(name, self._index.store, control)
            if not (stock := self._take(shelves, control)).sources:
                away = [shelf for shelf in shelves if shelf.root in shelf.problems]
                if not away:
                    stock.refuse_empty()
                raise UsageError(
                    f"The library “{name}” cannot be used. {shown(away[0].root)}: "
                    f"{away[0].problems[away[0].root]} Its index is kept. If it has moved, "
                    f"add its new place to the library (in a terminal, `library add {name} PATH`)."
                )
            self.libraries.catalog.has_changed()  # Up to here, it is taken into account.
            self._libraries = list(dict.fromkeys([*self._libraries, name]))
            return self._join(stock)

    def add_again(self, recorded: dict[str, list[str]], control: Control) -> list[str]:
        """Add what was `recorded`, as far as it is still there. Returns what went wrong."""
        problems = []
        for kind in ("docs", "libraries"):
            for each in recorded.get(kind, ()):
                try:
                    if kind == "docs":
                        self.add([Path(each)], control)
                    else:
                        self.use_library(each, control)
                except (UsageError, StoreError) as error:
                    problems.append(str(error))
        return problems

    def keep_only(self, docs: list[str], libraries: list[str]) -> None:
        """Cease to search all other paths and libraries. Their index stays."""
        with self._lock:
            self._drop_forgotten()
            roots = [path for path in self._roots if str(path) in docs]
            names = [name for name in self._libraries if name in libraries]
            if (roots, names) == (self._roots, self._libraries):
                return
            self._roots, self._libraries = roots, names
            shelved = self.libraries.catalog.roots() if names else {}
            urls = (url for name in names for url in shelved.get(name, ()))
            places = set(map(os.path.realpath, (*roots, *map(path_of, urls))))
            shelves = [s for s in self._stock.shelves if os.path.realpath(s.root) in places]
            kept = {path for shelf in shelves for path in (*shelf.files, *shelf.entries)}
            states = {path: known for path, known in self._stock.states.items() if path in kept}
            self._stock, self._looked = Stock(shelves, states), -math.inf
            self._loose &= self._stock.sources.keys()
            self._in_use = bool(roots or names)

    def use_only(self, docs: list[str], libraries: list[str], control: Control) -> list[str]:
        """Search these and no others. Only new ones are read. Returns what went wrong."""
        self.keep_only(docs, libraries)
        had, wanted = self.recorded(), {"docs": docs, "libraries": libraries}
        new = {kind: [e for e in wanted[kind] if e not in had.get(kind, ())] for kind in wanted}
        return self.add_again(new, control)

    def take_over(self, old: "LocalFiles") -> None:
        """Go on from where `old` stands, which may be at work. Nothing is read until it is used."""
        self._roots, self._libraries, self._stock = old._roots, list(old._libraries), old._stock
        self._loose = set() if old._is_temporary else set(old._loose)
        self._in_use, self.on_forgotten = old._in_use, old.on_forgotten
        self._looked, self._lacks_vectors = -math.inf, True

    def listed(self, control: Control | None = None) -> list[SourceInfo]:
        """Everything that can be searched and read now, in the order of the addresses."""

        def listed() -> list[SourceInfo]:
            return list(map(self._stock.described, self._index.store.infos(self._stock.sources)))

        with self._lock:
            return self._fresh(control or Control(), listed, always=True) if self._in_use else []

    def search(self, query: str, limit: int, control: Control | None = None) -> list[Hit]:
        """The added files that match best, each with its best stretch as the snippet."""
        control = control or Control()

        def search() -> list[Hit]:
            store, stock = self._index.store, self._stock
            if self._lacks_vectors:
                if left := self._meaning.index(store, stock.shown_as, control, _PATIENCE):
                    self._tell(
                        f"Found by their words alone so far: {counted(left, 'file')}. Each start "
                        "indexes more by meaning. In a terminal, `library add` does all at once."
                    )
                self._lacks_vectors = False
            found = dict(self._meaning.search(store, query, stock.shown_as, limit))
            infos = {info.url: stock.described(info) for info in store.infos(found)}
            return [Hit(infos[u], store.text(n), PROVIDER) for u, n in found.items() if u in infos]

        with self._lock:
            return self._fresh(control, search) if self._in_use else []

    def read(self, url: str, control: Control | None = None) -> Document:
        """An added file as it is now. Raises ReadError, and so for any other address."""
        control = control or Control()

        def read() -> Document:
            store = self._index.store
            is_lost = url in self._stock.sources and not store.known([url])  # Forgotten, perhaps.
            if is_lost or url in self._stock.abstracts:
                self._look(control, always=is_lost)
            if (path := self._stock.sources.get(url)) is None:
                raise ReadError(f'"{shorten(url, 120)}" is not among the files that were added.')
            is_file = url not in self._stock.abstracts
            known = self._index.state(path, control) if is_file else self._stock.states[path]
            self._lacks_vectors |= is_file and known.is_new
            if (problem := known.problem) or (document := store.get(url)) is None:
                raise ReadError(problem or "The file changed while it was being read.")
            return self._stock.whole(document)

        with self._lock:
            return self._with_store(read)

    def close(self) -> None:
        """Close the store. The reader belongs to whoever passed it in."""
        self._index.store.close()

    def _with_store(self, work: Callable[[], T]) -> T:
        """Do the work, and if the store fails, do it again in a temporary one."""
        try:
            return work()
        except StoreError as error:
            if self._is_temporary:
                raise
            self._tell(f"Your files will have to be read again next time. {error}")
        self._index.store.close()
        self._index.store, self._is_temporary, self._looked = FileStore(None), True, -math.inf
        return work()

    def _fresh(self, control: Control, work: Callable[[], T], always: bool = False) -> T:
        def after_a_look() -> T:
            self._look(control, always)
            return work()

        return self._with_store(after_a_look)

    def _take(self, shelves: Sequence[Shelf], control: Control) -> Stock:
        self._index.failed.clear()
        stock = Stock(shelves, self._with_store(lambda: self._index.update(shelves, control)))
        with suppress(StoreError):  # Only now, since what is gone may just have moved here.
            self._index.drop_deleted({m.url for m in self.libraries.catalog.members()})
        return stock

    def _join(self, new: Stock) -> Added:
        old, places = self._stock, {shelf.root for shelf in new.shelves}
        shelves = [*(shelf for shelf in old.shelves if shelf.root not in places), *new.shelves]
        self._stock = Stock(shelves, {**old.states, **new.states})
        self._looked = self._looked if old.shelves else time.monotonic()
        self._in_use |= bool(new.sources)
        self._lacks_vectors = True
        return new.added()

    def _look(self, control: Control, always: bool) -> None:
        """A conversation can outlast a file, see it edited, or see another put beside it."""
        old, since = self._stock, time.monotonic() - self._looked
        is_due = always or since > _SECONDS_BETWEEN_LOOKS or len(old.states) <= _FEW_FILES
        if not (self.libraries.catalog.has_changed() or is_due):
            return
        self._drop_forgotten()
        shelves = []
        for root in self._roots:
            with suppress(UsageError):  # It is gone, which is told for each of its files.
                shelves.append(of_files(find_files(root, self._own, control)))
        loose = {path.as_uri() for shelf in shelves for path in shelf.files}
        for name in [name for name in self._libraries if not self.libraries.catalog.find(name)]:
            self._libraries.remove(name)
            self._tell(f"The library “{name}” was removed, and is no longer searched.")
        for name in self._libraries:
            shelves += self.libraries.shelves(name, self._index.store, control)
        new = self._stock = Stock(shelves, self._index.update(shelves, control))
        self._loose, self._looked = loose & new.sources.keys(), time.monotonic()
        self._lacks_vectors |= new.shown_as.keys() != old.shown_as.keys()
        self._lacks_vectors |= any(known.is_new for known in new.states.values())
        for text in new.news_since(old):
            self._tell(text)

    def _drop_forgotten(self) -> None:
        """A file that /forget has taken from the store, in any process, must not be read back."""
        with suppress(StoreError):  # The work that follows tells of that.
            if not self._loose or self._is_temporary:
                return
            absent = map(path_of, self._loose - set(self._index.store.urls()))
            if gone := set(filter(stamp_of, absent)):
                self._loose -= {path.as_uri() for path in gone}
                self.on_forgotten(gone, left := list(map(path_of, self._loose)))
                self._roots = narrowed(self._roots, gone, left)
                self._looked = -math.inf
                files = counted(len(gone), "file")
                self._tell(f"Forgotten, and not searched until added again: {files}.")

    def _tell(self, text: str) -> None:
        self._events.emit(Notice(text))
