"""Keep the store in step with files and entries, reading only what has changed."""

import hashlib
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from tools.libraries.shelf import Shelf
from tools.memory.files import FileStore, Known
from tools.reading.folders import path_of, shown
from tools.reading.limits import Limits
from tools.reading.ocr import what_is_missing
from tools.reading.omissions import omissions
from tools.reading.passages import cut
from tools.reading.pool import WORKERS, ParserFailure
from tools.reading.reader import Reader
from tools.records.events import EventStream, FilesProgress, Recognising
from tools.records.source import READER
from utils.control import Control
from utils.errors import ReadError

if TYPE_CHECKING:
    from tools.libraries.entry import Entry

_READER = f"{READER}{'' if what_is_missing() else '+ocr'}"  # With OCR, scans are read anew.
_STRETCH_CHARACTERS = 700


def stamp_of(path: Path) -> str | None:
    """Differs whenever a file does, even if its date was put back. None if it is gone."""
    try:
        status = path.stat()
    except OSError:
        return None
    return f"{_READER} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


class Indexer:
    """Its methods raise StoreError and Cancelled. What was done until then is kept.

    `failed` has the faults that may pass without a change to the file, so the store has none.
    """

    def __init__(self, store: FileStore, reader: Reader, events: EventStream) -> None:
        self.store = store
        self.failed: dict[Path, Known] = {}
        self._reader = reader
        self._events = events

    def update(self, shelves: Sequence[Shelf], control: Control) -> dict[Path, Known]:
        """The state of each file and entry, once the store has it as it is now."""
        entries = {path: entry for shelf in shelves for path, entry in shelf.entries.items()}
        stamps = {path: stamp_of(path) for shelf in shelves for path in shelf.files}
        stamps |= {path: _digest(path, entry) for path, entry in entries.items()}
        stored = self.store.known([path.as_uri() for path in stamps])
        states: dict[Path, Known] = {}
        for path, stamp in stamps.items():
            for known in (self.failed.get(path), stored.get(path.as_uri())):
                states |= {path: known} if known and known.stamp == (stamp or "") else {}
        if not (stale := [path for path in stamps if path not in states]):
            return states
        self._events.emit(FilesProgress(0, len(stale), ""))
        # One thread more than there are parsers indexes a file while they go on with the next.
        with ThreadPoolExecutor(WORKERS + 1) as threads, control.child() as part:
            done = threads.map(lambda p: self._read(p, entries.get(p), stamps[p], part), stale)
            for number, (path, known) in enumerate(zip(stale, done, strict=True), 1):
                states[path] = known
                self._events.emit(FilesProgress(number, len(stale), shown(path.name)))
        return states

    def state(self, path: Path, control: Control) -> Known:
        """As `update`, for one file and without progress."""
        url, stamp = path.as_uri(), stamp_of(path)
        known = self.store.known([url]).get(url)
        return known if known and known.stamp == stamp else self._read(path, None, stamp, control)

    def drop_deleted(self, kept: Collection[str]) -> None:
        """Drop the text of what is gone, apart from the addresses that are `kept`."""
        others = (url for url in self.store.urls() if url not in kept)
        self.store.drop([url for url in others if stamp_of(path_of(url)) is None])

    def _read(
        self, path: Path, entry: "Entry | None", stamp: str | None, control: Control
    ) -> Known:
        control.check()
        url, digest, stamp = path.as_uri(), _digest(path, entry), stamp or ""
        for old in self.store.with_digest(digest):
            # It was moved, or its disk was mounted anew. An entry is gone with its bibliography.
            is_free = old == url or not stamp_of(path_of(old).parent if entry else path_of(old))
            if is_free and self.store.move(old, url, stamp):
                return self.store.known([url]).get(url) or Known(stamp, None)
        try:
            document = (entry and entry.document(url)) or self._reader.read_file(
                path, control, lambda *page: self._events.emit(Recognising(shown(path.name), *page))
            )
        except (OSError, ParserFailure) as error:
            cause = f"It cannot be opened: {error.strerror}." if isinstance(error, OSError) else ""
            self.failed[path] = Known(stamp, cause or str(error))
            return self.failed[path]
        except ReadError as error:
            self.store.put_problem(url, stamp, str(error))
            return Known(stamp, str(error))
        info, lacks = document.info, omissions(document)
        name = " ".join([path.name, *info.authors]) if entry else shown(path.stem)
        self.store.put(
            document, stamp, cut(document, len, _STRETCH_CHARACTERS, 0), name, lacks, digest
        )
        return Known(stamp, None, lacks, is_new=True)


def _digest(path: Path, entry: "Entry | None") -> str:
    """The same wherever it lies. The name counts, since it is indexed and may be the title."""
    if entry:
        return hashlib.sha256(
            ascii((path.name, entry.details, entry.abstract)).encode()
        ).hexdigest()
    with suppress(OSError):  # Reading it will tell.
        if path.is_file() and path.stat().st_size <= Limits().local_document_bytes:
            with path.open("rb") as file:
                start = hashlib.sha256(ascii((_READER, path.name)).encode())
                return hashlib.file_digest(file, lambda: start).hexdigest()
    return ""
