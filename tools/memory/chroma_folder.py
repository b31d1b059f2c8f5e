"""Chroma inside this process, on a folder.

No file of Chroma's is ever opened here. The store is only moved or deleted as a whole, and the
files named `footnote.*` beside it are ours. The caller holds the index's lock.
"""

from __future__ import annotations

import itertools
import shutil
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from utils.database import Damaged, size_of
from utils.errors import StoreError
from utils.home import make_folder
from utils.imports import import_alone
from utils.text import shorten

if TYPE_CHECKING:
    from chromadb.config import Settings

_STORE = ("chroma.sqlite3*", "-".join("[0-9a-f]" * length for length in (8, 4, 4, 4, 12)))
_OF_THE_DISK = ("full", "no space", "readonly", "read-only", "permission", "locked", "disk i/o")
_MADE = "footnote.made"  # The folder was empty when Footnote came.
_LAST_USE = "footnote.used"
# A new store takes these names in turn, so that anyone can finish the job after a crash.
_COPYING, _COPIED, _MOVING = "footnote.copying", "footnote.copied", "footnote.moving"

_openings = itertools.count()


class ChromaFolder:
    """Stays open, with its vectors in memory, until another process has written."""

    def __init__(self, folder: Path, in_home: bool) -> None:
        self.where = f"in {folder}"
        self.in_home = in_home
        self._folder = folder
        self._client: Any = None
        self._generation = ""

    def is_absent(self) -> bool:
        """Whether nothing is stored. This needs no lock."""
        return not self._parts(_COPYING, _COPIED, _MOVING)

    def is_footnotes(self) -> bool:
        """Whether the folder is in the home, or was empty when Footnote first used it."""
        return self.in_home or (self._folder / _MADE).exists()

    @contextmanager
    def client(self, writing: bool) -> Iterator[Any]:
        """Chroma, as the folder is now."""
        self._finish_replacing()
        if all(path.name.startswith("footnote.") for path in self._folder.iterdir()):
            (self._folder / _MADE).touch(0o600)
        # Merely opening the store changes its files, so a Footnote notes whether it has written.
        # Files that differ from its note were changed by another program, or before a crash.
        noted = ""
        with suppress(OSError):
            noted = (self._folder / _LAST_USE).read_text(errors="replace")
        generation, _, files = noted.partition(" ")
        if files != self._fingerprint():
            generation = uuid.uuid4().hex
        if generation != self._generation:
            self.close()
        self._client = self._client or _open(self._folder)
        self._generation = ""
        yield self._client
        self._generation = uuid.uuid4().hex if writing else generation
        if (note := f"{self._generation} {self._fingerprint()}") != noted:
            with suppress(OSError):  # Then everyone opens it anew.
                (self._folder / _LAST_USE).touch(0o600)
                (self._folder / _LAST_USE).write_text(note)

    @contextmanager
    def successor(self) -> Iterator[Any]:
        """An empty store, which takes this one's place once the block has ended well."""
        new = self._folder / _COPYING
        make_folder(new)
        try:
            with closing(_open(new)) as client:
                yield client
            new.rename(self._folder / _COPIED)
        finally:
            self._finish_replacing()

    def discard(self) -> None:
        """Delete the store, in whatever state it is."""
        self._finish_replacing()
        make_folder(self._folder / _COPIED)
        self._finish_replacing()

    def failure(self, error: BaseException) -> StoreError:
        """The error to show for one of Chroma's."""
        cause = shorten(str(error), 120)
        if any(sign in str(error).lower() for sign in (*_OF_THE_DISK, "unable to open")):
            return StoreError(
                f"Cannot write the index {self.where}: {cause}. "
                "Check its permissions and the free space, or set rag.chroma_db_path."
            )
        return Damaged(
            f"The index {self.where} cannot be used ({cause}). If rebuilding it does not help, "
            "and the disk is not full or read-only, move that folder away to start a new index."
        )

    def size(self) -> int:
        """The bytes that it takes on disk."""
        return sum(map(size_of, self._files()))

    def close(self) -> None:
        """Let go of the store. A later call opens it again."""
        client, self._client = self._client, None
        if client:
            client.close()

    def _finish_replacing(self) -> None:
        copying, copied, moving = (self._folder / name for name in (_COPYING, _COPIED, _MOVING))
        if copying.exists():
            _remove(copying)
        if copied.exists():
            self.close()
            for part in self._parts(_LAST_USE):
                _remove(part)
            copied.rename(moving)
        if moving.exists():
            for part in list(moving.iterdir()):
                part.replace(self._folder / part.name)
            moving.rmdir()

    def _parts(self, *others: str) -> list[Path]:
        return [path for name in (*_STORE, *others) for path in self._folder.glob(name)]

    def _files(self) -> list[Path]:
        return sorted(file for part in self._parts() for file in list(part.glob("*")) or [part])

    def _fingerprint(self) -> str:
        return str(
            [(at.st_ino, at.st_size, at.st_mtime_ns) for at in map(Path.stat, self._files())]
        )


def settings() -> Settings:
    """Chroma's settings, without telemetry, and without those of a .env in the current folder."""
    import_alone("chromadb")
    from chromadb.config import Settings

    return Settings(  # type: ignore[call-arg]
        chroma_api_impl="chromadb.api.rust.RustBindingsAPI",
        anonymized_telemetry=False,
        chroma_otel_granularity=None,
        _env_file=None,
    )


def _open(folder: Path) -> Any:
    chosen = settings()
    from chromadb import PersistentClient

    # For a path that is spelt alike, Chroma hands out what it opened before, even if that failed.
    spelling = f"{next(_openings):b}".replace("0", "/.").replace("1", "//.")
    return PersistentClient(f"{folder.resolve()}{spelling}", chosen)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink()
