"""The user's own files, as a source to search and read."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from tools.memory.files import FILES_FILE, FileStore
from tools.reading.folders import Found, find_files, narrowed, path_of, shown
from tools.reading.formats import FORMATS
from tools.reading.ocr import NO_TEXT, what_is_missing
from tools.reading.omissions import omissions
from tools.reading.passages import cut
from tools.reading.pool import WORKERS, ParserFailure
from tools.reading.reader import Reader
from tools.records.events import EventStream, FilesProgress, Notice, Recognising
from tools.records.log import Failure
from tools.records.log_store import LogStore
from tools.records.source import READER, Document, Hit, SourceInfo
from utils.config import Config
from utils.control import Control
from utils.errors import ReadError, StoreError, UsageError
from utils.text import counted, shorten

T = TypeVar("T")

PROVIDER = "files"
_OCR = "" if what_is_missing() else "+ocr"  # Once it is installed, scans are read anew.
_STRETCH_CHARACTERS = 700
_OTHER_KIND = (
    "Its name shows no format that Footnote reads. Unpack it or save it as PDF or text, or if it "
    "is text, add it by its own name."
)
_JOURNALS = ("", "-wal", "-shm", "-journal")


@dataclass(frozen=True)
class Added:
    """What became of the files. `other_kinds` were passed over for their format."""

    read: int
    unchanged: int
    skipped: list[Failure]
    other_kinds: int = 0


@dataclass(frozen=True)
class _Outcome:
    was_read: bool = False
    problem: str | None = None
    omissions: Sequence[str] = ()


class LocalFiles:
    """Thread-safe. Only what was added in this process is searched: the store is just a cache."""

    def __init__(self, config: Config, reader: Reader, events: EventStream) -> None:
        self._reader = reader
        self._events = events
        stores = (f"{file}{end}" for file in config.home.glob("*.sqlite3") for end in _JOURNALS)
        names = (config.rag.chroma_db_path, "conversations", "config.json", *stores)
        self._own = (LogStore(config.home).folder, *map(config.path, names))
        self._store = FileStore(config.path(FILES_FILE))
        self._is_temporary = False
        self._added: dict[str, Path] = {}
        self._seen: set[Path] = set()  # All that lay below the roots, skipped files included.
        self._unread: dict[Path, list[Failure]] = {}
        self._in_use = False
        self._roots: list[Path] = []
        self._lock = threading.Lock()

    @property
    def in_use(self) -> bool:
        """Whether any file was added in this process."""
        return self._in_use

    @property
    def roots(self) -> list[Path]:
        """The files and folders as the user named them, without what was forgotten since."""
        with self._lock:
            self._drop_forgotten()
            return self._roots

    @property
    def failures(self) -> list[Failure]:
        """Each file that is not searched, or only in part, with the cause."""
        with self._lock:
            self._drop_forgotten()
            roots = {Path(os.path.realpath(root)) for root in self._roots} | set(self._roots)
            return [
                failure
                for path, failures in self._unread.items()
                if path in self._seen or not roots.isdisjoint((path, *path.parents))
                for failure in failures
                if os.path.lexists(path)
            ]

    def add(self, paths: Sequence[Path], control: Control) -> Added:
        """Make files, and the files below folders, searchable.

        Raises UsageError if a path does not exist or a folder has nothing readable, and Cancelled.
        Then nothing is added, but what was read need not be read again.
        """
        roots = [find_files(path, self._own, control) for path in paths]
        for root in roots:
            if not root.files:
                raise _nothing_readable(root, {})
        files = list(dict.fromkeys(path for root in roots for path in root.files))
        with self._lock:
            self._drop_forgotten()
            outcomes = self._with_store(lambda: self._update_all(files, control))
            for root in roots:
                if root.is_folder and all(outcomes[path].problem for path in root.files):
                    raise _nothing_readable(root, outcomes)
            good = [path for path in files if not outcomes[path].problem]
            # Files that are gone, or that are reported below, need no notice later.
            self._added = {
                url: path
                for url, path in self._added.items()
                if path not in outcomes and _stamp(path)
            } | {path.as_uri(): path for path in good}
            self._seen.update(files)
            for root in roots:
                self._note_unread(root)
            for path, outcome in outcomes.items():
                self._note(path, outcome)
            self._in_use |= bool(good)
            named = (path.expanduser().absolute() for path in paths)
            self._roots = list(dict.fromkeys([*self._roots, *named]))
        problems = dict(problem for root in roots for problem in _problems(root, outcomes))
        read = sum(outcomes[path].was_read for path in good)
        return Added(
            read,
            len(good) - read,
            [Failure(stage="read", target=shown(p), reason=why) for p, why in problems.items()],
            sum(len(root.other_kinds) for root in roots),
        )

    def listed(self, control: Control | None = None) -> list[SourceInfo]:
        """Everything that can be searched and read now, in the order of the addresses."""
        control = control or Control()

        def listed() -> list[SourceInfo]:
            self._notice_changes(control)
            self._notice_new_files(control)
            return self._store.infos(self._added)

        with self._lock:
            self._drop_forgotten()
            return self._with_store(listed) if self._in_use else []

    def recorded(self) -> dict[str, list[str]]:
        """What a log's settings must hold for a later run to find the same files again."""
        return {"docs": [str(path) for path in self.roots]}

    def search(self, query: str, limit: int, control: Control | None = None) -> list[Hit]:
        """The added files that match best, each with its best stretch as the snippet."""
        control = control or Control()

        def search() -> list[Hit]:
            self._notice_changes(control)
            self._notice_new_files(control)
            found = self._store.search(query, self._added, limit)
            return [Hit(info, " ".join(text.split()), PROVIDER) for info, text in found]

        with self._lock:
            self._drop_forgotten()
            return self._with_store(search) if self._in_use else []

    def read(self, url: str, control: Control | None = None) -> Document:
        """An added file as it is now. Raises ReadError, and so for any other address."""
        control = control or Control()
        path = self._added.get(url)
        if path is None:
            raise ReadError(f'"{shorten(url, 120)}" is not among the files that were added.')

        def read() -> Document:
            problem = self._update(path, control).problem
            document = None if problem else self._store.get(url)
            if document is None:
                raise ReadError(problem or "The file changed while it was being read.")
            return document

        with self._lock:
            return self._with_store(read)

    def close(self) -> None:
        """Close the store. The reader belongs to whoever passed it in."""
        self._store.close()

    def _with_store(self, work: Callable[[], T]) -> T:
        """Do the work, and if the store fails, do it again in a temporary one."""
        try:
            return work()
        except StoreError as error:
            if self._is_temporary:
                raise
            self._events.emit(Notice(f"Your files will have to be read again next time. {error}"))
        self._store.close()
        self._store, self._is_temporary = FileStore(None), True
        return work()

    def _update_all(self, files: Sequence[Path], control: Control) -> dict[Path, _Outcome]:
        self._store.erase([url for url in self._store.urls() if _stamp(path_of(url)) is None])
        outcomes: dict[Path, _Outcome] = {}
        self._events.emit(FilesProgress(0, len(files), ""))
        # One thread more than there are parsers indexes a file while they go on with the next.
        with ThreadPoolExecutor(WORKERS + 1) as threads, control.child() as part:
            done = threads.map(lambda path: self._update(path, part), files)
            for path, outcome in zip(files, done, strict=True):
                outcomes[path] = outcome
                self._events.emit(FilesProgress(len(outcomes), len(files), shown(path.name)))
        return outcomes

    def _drop_forgotten(self) -> None:
        """A file that /forget has taken from the store, in any process, must not be read back."""
        with suppress(StoreError):  # The work that follows tells of that.
            if not self._added or self._is_temporary:
                return
            stored = set(self._store.urls())
            if gone := {p for url, p in self._added.items() if url not in stored and _stamp(p)}:
                self._added = {url: path for url, path in self._added.items() if path not in gone}
                self._roots = narrowed(self._roots, gone, self._added.values())
                files = counted(len(gone), "file")
                self._events.emit(
                    Notice(f"Forgotten, and not searched until added again: {files}.")
                )

    def _notice_changes(self, control: Control) -> None:
        """A conversation can outlast a file, or see it edited."""
        for url, path in list(self._added.items()):
            if problem := self._note(path, self._update(path, control)):
                del self._added[url]
                self._events.emit(Notice(f"{shown(path)} is no longer searched. {problem}"))

    def _notice_new_files(self, control: Control) -> None:
        """An answer from a folder must not pass over what was put there since."""
        found: list[Path] = []
        for root in self._roots:
            with suppress(UsageError):  # It is gone, which was told for each of its files.
                self._note_unread(below := find_files(root, self._own, control))
                found += below.files
        for path in (path for path in dict.fromkeys(found) if path not in self._seen):
            if problem := self._note(path, self._update(path, control)):
                self._events.emit(Notice(f"Skipped {shown(path)}: {problem}"))
            else:
                self._added[path.as_uri()] = path
        self._seen = set(found)

    def _note(self, path: Path, outcome: _Outcome) -> str | None:
        """Keep what went wrong with a file for `failures`, and return why it was skipped."""
        target = path.as_uri()  # As for a source, so that reports and /forget know it for a file.
        reasons = [outcome.problem] if outcome.problem else outcome.omissions
        self._unread[path] = [Failure(stage="read", target=target, reason=why) for why in reasons]
        return outcome.problem

    def _note_unread(self, root: Found) -> None:
        for path, error in root.unreadable:
            self._note(path, _Outcome(problem=_cause(error)))
        for path in (path for path in root.other_kinds if path not in self._seen):
            self._note(path, _Outcome(problem=_OTHER_KIND))

    def _update(self, path: Path, control: Control) -> _Outcome:
        """Bring the store up to date with one file."""
        control.check()
        url, stamp = path.as_uri(), _stamp(path)
        known = self._store.known(url)
        if known and known.stamp == stamp:
            return _Outcome(problem=known.problem, omissions=known.omissions)
        try:
            document = self._reader.read_file(
                path, control, lambda *page: self._events.emit(Recognising(shown(path.name), *page))
            )
        except (OSError, ParserFailure) as error:
            # These may pass without a change to the file, so they are not remembered.
            self._store.erase([url] if known else [])
            return _Outcome(problem=_cause(error))
        except ReadError as error:
            self._store.put_problem(url, stamp or "", str(error))
            return _Outcome(problem=str(error))
        stretches = cut(document, len, _STRETCH_CHARACTERS, 0)
        self._store.put(document, stamp or "", stretches, shown(path.stem), omissions(document))
        return _Outcome(was_read=True, omissions=omissions(document))


def _stamp(path: Path) -> str | None:
    """Differs whenever a file does, even if its date was put back. None if it is gone."""
    try:
        status = path.stat()
    except OSError:
        return None
    return f"{READER}{_OCR} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _cause(error: Exception) -> str:
    return f"It cannot be opened: {error.strerror}." if isinstance(error, OSError) else str(error)


def _problems(root: Found, outcomes: dict[Path, _Outcome]) -> Iterator[tuple[Path, str]]:
    yield from ((path, _cause(error)) for path, error in root.unreadable)
    photos = {path for path in root.files if outcomes[path].problem == NO_TEXT}
    if len(photos) > 1:
        yield (
            root.root,
            f"{len(photos):,} pictures seem to be photographs or icons, and were not read. "
            "Save any that holds text as a PDF.",
        )
    for path in root.files:
        if (problem := outcomes[path].problem) and not (path in photos and len(photos) > 1):
            yield path, problem


def _nothing_readable(root: Found, outcomes: dict[Path, _Outcome]) -> UsageError:
    causes = [f"{shown(path.name)}: {why}" for path, why in _problems(root, outcomes)]
    if len(causes) > 5:
        causes[5:] = [f"And {counted(len(causes) - 5, 'more file')}."]
    why = " ".join(causes) or f"Footnote reads {', '.join(each.name for each in FORMATS)}."
    return UsageError(f"There is nothing to read in {shown(root.root)}. {why}")
