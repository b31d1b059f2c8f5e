"""What lies at one of the user's paths: files, and a bibliography's entries."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from tools.libraries.catalog import hash_of
from tools.memory.files import FileStore
from tools.reading.folders import BIBLIOGRAPHIES, Found, find_files
from utils.control import Control
from utils.errors import StoreError

if TYPE_CHECKING:
    from tools.libraries.entry import Entry

_PARSER = 2  # Raise it when a bibliography is read differently.
_OTHER_KIND = (
    "Its name shows no format that Footnote reads. Unpack it or save it as PDF or text, or if it "
    "is text, add it by its own name."
)
BIBLIOGRAPHY = "It is a bibliography. Add it to a library by its own name, to use its details."


@dataclass
class Shelf:
    """An entry has a path too, as if its bibliography were a folder: refs.bib/lee2020.

    `problems` are what lies there and cannot be used. `lacking` is the attachment that an entry's
    problem is about, as it is written. `other_kinds` have another format.
    """

    root: Path
    is_folder: bool = False
    files: list[Path] = field(default_factory=list)
    entries: dict[Path, "Entry"] = field(default_factory=dict)
    attached: dict[Path, list[Path]] = field(default_factory=dict)
    problems: dict[Path, str] = field(default_factory=dict)
    lacking: dict[Path, str] = field(default_factory=dict)
    other_kinds: dict[Path, str] = field(default_factory=dict)

    def members(self) -> dict[str, str | None]:
        """The address of each file and entry, with that of the entry that it belongs to."""
        members: dict[str, str | None] = {path.as_uri(): None for path in self.files}
        for entry, files in self.attached.items():
            members |= {path.as_uri(): entry.as_uri() for path in (entry, *files)}
        return members


def of_files(found: Found) -> Shelf:
    """A file, or a folder's files."""
    problems = {path: f"It cannot be opened: {error.strerror}." for path, error in found.unreadable}
    others = {
        path: BIBLIOGRAPHY if path.suffix.lower() in BIBLIOGRAPHIES else _OTHER_KIND
        for path in found.other_kinds
    }
    return Shelf(found.root, found.is_folder, found.files, problems=problems, other_kinds=others)


def of_library(
    path: Path,
    own: Collection[Path],
    forgotten: Collection[str],
    store: FileStore,
    control: Control,
) -> Shelf:
    """A folder or a bibliography, without what was forgotten of it. Raises UsageError."""

    def is_kept(path: Path) -> bool:
        return not forgotten or hash_of(path.as_uri()) not in forgotten

    shelf = of_files(find_files(path, own, control))
    if shelf.is_folder:
        shelf.files = list(filter(is_kept, shelf.files))
        return shelf
    from tools.libraries.attachments import attachments

    entries, broken = _read(shelf.root, forgotten, store)
    files, problems = attachments(shelf.root, entries, own)
    for key, entry in entries.items():
        place = shelf.root / key
        shelf.entries[place], shelf.attached[place] = entry, list(filter(is_kept, files[key]))
        if key in problems:
            shelf.lacking[place], shelf.problems[place] = problems[key]
    shelf.files = list(dict.fromkeys(path for each in shelf.attached.values() for path in each))
    for where, fault in broken.items():
        shelf.problems[shelf.root / where.replace("/", "-")] = f"The entry is broken. {fault}"
    return shelf


def _read(
    path: Path, forgotten: Collection[str], store: FileStore
) -> tuple[dict[str, "Entry"], dict[str, str]]:
    """A thousand entries take a second to parse, so the store keeps them."""
    from tools.libraries.entry import Entry

    form, status = TypeAdapter(tuple[dict[str, Entry], dict[str, str]]), path.stat()
    state = (_PARSER, status.st_size, status.st_mtime_ns, status.st_ctime_ns, sorted(forgotten))
    url, stamp = path.as_uri(), hash_of(str(state))
    with suppress(StoreError, ValueError):  # The work that follows tells of a store that fails.
        return form.validate_json(store.parsed(url, stamp))
    from tools.libraries.bibliography import read_bibliography

    entries, broken = read_bibliography(path)
    entries = {k: e for k, e in entries.items() if hash_of((path / k).as_uri()) not in forgotten}
    with suppress(StoreError, ValueError):
        store.put_parsed(url, stamp, form.dump_json((entries, broken)))
    return entries, broken
