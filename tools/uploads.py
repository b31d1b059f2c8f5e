"""Files that were handed to the server, and its note of which files are in use."""

import filecmp
import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import IO, TypeVar
from unicodedata import normalize

from pydantic import BaseModel

from tools.reading.folders import BIBLIOGRAPHIES, UPLOADS, narrowed, path_of, shown
from tools.reading.formats import by_name
from tools.reading.limits import Limits
from tools.records.file_names import is_file_url
from utils.errors import StoreError, UsageError
from utils.home import make_folder, write_atomically
from utils.system import replace
from utils.text import printable, shorten
from utils.urls import canonical_url
from utils.versioned import parse_versioned

LARGEST_UPLOAD = Limits().local_document_bytes
_DRAFTS = ".draft"
_LONGEST_NAME, _LONGEST_PATH = 240, 700  # Bytes. File systems take 255, and a number may be added.


class InUse(BaseModel):
    """What the server searches again after a restart."""

    format_version: int = 1
    docs: list[str] = []
    libraries: list[str] = []
    use_web: bool = True
    unticked: dict[str, str] = {}  # Paths that stay listed, with why they cannot be read, if so.


class KeptCheck(BaseModel):
    """What forgetting needs to know of the last check: the addresses of its sources."""

    format_version: int = 1
    addresses: list[str]


Shape = TypeVar("Shape", bound=BaseModel)


class Uploads:
    """Its methods raise StoreError. No upload's name begins with a dot, so those are ours."""

    def __init__(self, home: Path) -> None:
        self.folder = home.resolve() / UPLOADS
        self.drafts = self.folder / _DRAFTS
        self.last_check = self.drafts / ".result.json"
        self._in_use = self.folder / ".in-use.json"

    def listed(self) -> list[Path]:
        """The files and folders, without what is inside those."""
        return sorted(self.folder.glob("[!.]*"))

    @contextmanager
    def receiving(self) -> Iterator[IO[bytes]]:
        """A file to write to. Unless `keep` takes it, nothing of it stays."""
        try:
            make_folder(self.folder)
            with (
                tempfile.TemporaryDirectory(".tmp", ".", self.folder) as scratch,
                tempfile.NamedTemporaryFile(dir=scratch, delete=False) as file,
            ):
                yield file
        except OSError as error:
            raise StoreError(f"The file cannot be stored: {error.strerror}.") from error

    def keep(self, file: IO[bytes], name: Path, is_draft: bool) -> str:
        """Store what was received, and return its name. Only a draft replaces its namesake."""
        file.close()
        folder = self.drafts if is_draft else self.folder
        if any((folder / each).is_file() for each in name.parents):
            raise UsageError("One of your files has the name of its folder. Rename the folder.")
        make_folder((path := folder / name).parent)
        for n in count(2):
            with suppress(FileExistsError):
                path.touch(0o600, exist_ok=is_draft)  # Of two uploads, only one gets a name.
                replace(Path(file.name), path)
                break
            if filecmp.cmp(file.name, path, shallow=False):
                break
            path = path.with_stem(f"{name.stem} ({n})")
        return path.relative_to(folder).as_posix()

    def sweep(self) -> None:
        """Delete what a crash has left of an upload."""
        for scratch in self.folder.glob(".*.tmp"):
            shutil.rmtree(scratch, ignore_errors=True)

    def in_use(self) -> InUse:
        """What was last noted."""
        return read_kept(self._in_use, InUse) or InUse()

    def note(self, in_use: InUse) -> None:
        """Keep what is in use."""
        write_atomically(self._in_use, json.dumps(in_use.model_dump()))

    def among_those_in_use(self, urls: Collection[str], roots: Iterable[Path]) -> set[str]:
        """The addresses of the files that go on being searched: by the server, or below `roots`."""
        with suppress(StoreError):
            roots = [*roots, *map(Path, self.in_use().docs)]
        return among(urls, [path for root in roots for path in (root, root.resolve())])

    def meant(self, means: Callable[[str], bool], urls: Collection[str]) -> list[Path]:
        """The uploads that a target `means`, and the last check if it cites any of `urls`."""
        found = [path for path in self.folder.glob("[!.]*/**/*") if means(path.as_uri())]
        found += [path for path in self.listed() if means(path.as_uri())]
        found = sorted({*found} - {path for path in found if path.parent in found})
        try:
            check = read_kept(self.last_check, KeptCheck)
        except StoreError:  # It may quote them.
            return found + [self.drafts] * bool(urls)
        gone = set(map(canonical_url, urls))
        cited = check.addresses if check else ()
        return found + [self.drafts] * any(canonical_url(u) in gone or means(u) for u in cited)

    def forget(
        self,
        paths: Collection[Path],
        urls: Collection[str],
        known: Callable[[], list[str]],
        of_runs: bool = False,
    ) -> None:
        """Delete `paths`. A restart reads back no file among `urls`, only those still `known`."""
        use_web = False  # Nothing that is deleted, nor a damaged note, switches the web on.
        with suppress(StoreError):
            use_web = self.in_use().use_web
        for path in paths:
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        if self.folder in paths and not use_web:
            self.note(InUse(use_web=False))
        with suppress(StoreError):  # A note that is damaged brings nothing back.
            if (kept := self.in_use()).docs or kept.unticked:
                gone, left = ([*map(path_of, filter(is_file_url, u))] for u in (urls, known()))
                still_there = set(filter(os.path.lexists, gone))

                def rest(roots: Iterable[str]) -> list[str]:
                    there = (root for root in map(Path, roots) if root not in paths)
                    return list(map(str, narrowed(there, still_there, left)))

                listed = kept.unticked if of_runs else rest(kept.unticked)  # No file was meant.
                unticked = {path: kept.unticked.get(path, "") for path in listed}
                self.note(kept.model_copy(update={"docs": rest(kept.docs), "unticked": unticked}))


def read_kept(path: Path, shape: type[Shape]) -> Shape | None:
    """One of our own files among the uploads, if it is there. Raises StoreError."""
    try:
        return parse_versioned(path.read_bytes(), shape, 1, path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise StoreError(f"Cannot read {path}: {error.strerror}.") from error


def among(urls: Iterable[str], paths: Iterable[Path]) -> set[str]:
    """The addresses that are any of these paths, or lie in them."""
    tops = tuple(f"{path.as_uri().rstrip('/')}/" for path in paths)
    return {url for url in urls if f"{url}/".startswith(tops)}


def upload_in_words(path: Path) -> str:
    """One of the paths that `meant` gives, or the whole folder."""
    ours = {UPLOADS: "all uploaded files and drafts", _DRAFTS: "the last checked draft"}
    return ours.get(path.name, f"Footnote’s copy of {shown(path.name)}")


def stored_name(given: str) -> Path:
    """Where below the uploads a file of this name goes, on any system. Raises UsageError."""
    name = normalize("NFC", given)
    parts = [re.sub(r'[<>:"|?*]', "_", part).strip() for part in name.split("/")]
    sizes = [len(part.encode(errors="replace")) for part in parts]
    is_device = any(PureWindowsPath(part).is_reserved() for part in parts)
    faults = {
        "has control characters": printable(name) != name or re.search("[\t\n]", name),
        "is a path that leads elsewhere": re.search(r"\\|^/|^\w:/", name) or ".." in parts,
        "is empty, or has an empty part": not all(parts),
        "marks a hidden or temporary file": any(part.startswith((".", "~")) for part in parts),
        "is that of a device": is_device,
        "is too long": max(sizes) > _LONGEST_NAME or sum(sizes) + len(sizes) > _LONGEST_PATH,
    }
    if fault := next((fault for fault, has in faults.items() if has), None):
        raise UsageError(f"The name “{shorten(name, 60)}” {fault}. Rename the file.")
    refuse_other_kinds(path := Path(*(part.rstrip(". ") for part in parts)))
    return path


def refuse_other_kinds(path: Path) -> None:
    """Raise UsageError for a file whose name shows neither a document nor a bibliography."""
    if not (by_name(path.name) or path.suffix.lower() in (*BIBLIOGRAPHIES, ".bbl")):
        raise UsageError(
            f"“{shorten(shown(path.name), 60)}” is of no kind that Footnote reads. "
            "Unpack it, or save it as PDF, Word (.docx), Excel (.xlsx) or text."
        )
