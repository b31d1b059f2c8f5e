"""Find the files to read among the paths that the user gave."""

import errno
import os
import re
import stat
import sys
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote_to_bytes

from tools.reading.formats import by_name
from utils.control import Control
from utils.errors import UsageError
from utils.text import one_line

UPLOADS = ".uploads"  # In the home. Hidden, so it is passed over when the home is added.
BIBLIOGRAPHIES = (".bib", ".ris")
_PASSED_OVER = (".", "~$", "node_modules", "__pycache__", "site-packages")  # "~$" marks a lock.


@dataclass
class Found:
    """What lies at one path. `other_kinds` are the files whose names show another format."""

    root: Path
    is_folder: bool
    files: list[Path] = field(default_factory=list)
    unreadable: list[tuple[Path, OSError]] = field(default_factory=list)
    other_kinds: list[Path] = field(default_factory=list)


def find_files(path: Path, own: Collection[Path], control: Control) -> Found:
    """A file itself, whatever its name, or those below a folder apart from Footnote's `own`.

    Raises UsageError if there is nothing at `path`.
    """
    try:
        root = Path(os.path.expanduser(path))  # noqa: PTH111 - Path's raises on "~nobody".
        is_folder = stat.S_ISDIR(root.stat().st_mode)
        # A link to a file keeps its own name, which is what tells its format.
        root = root.resolve() if is_folder else root.parent.resolve() / root.name
    except (FileNotFoundError, NotADirectoryError, ValueError) as error:
        raise UsageError(f"There is no file or folder {shown(path)}.") from error
    except OSError as error:
        raise UsageError(f"Cannot open {shown(path)}: {error.strerror}.") from error
    if not is_folder:
        return Found(root, False, [root])
    found = Found(root, True)
    seen = {os.path.realpath(folder) for folder in own} - {str(root)}
    folders = [root]
    while folders:
        control.check()
        folder = folders.pop()
        if (real := os.path.realpath(folder)) not in seen:
            seen.add(real)
            folders += reversed(_look_into(folder, found, seen))
    return found


def narrowed(roots: Iterable[Path], gone: Collection[Path], left: Collection[Path]) -> list[Path]:
    """Paths that lead to the files that are `left`, as the roots do, and to none that is `gone`."""
    spoilt = {folder for path in gone for folder in (path, *path.parents)}
    paths = []
    for root in roots:
        real = Path(os.path.realpath(root))
        if not gone or spoilt.isdisjoint((root, real)):
            paths += [] if any(real.is_relative_to(path) for path in gone) else [root]
            continue
        for file in sorted(file for file in left if file.is_relative_to(real)):
            paths += [path for path in (file, *file.parents) if path not in spoilt][-1:]
    return list(dict.fromkeys(paths))


def may_reach(origin: Path, named: Path | str) -> bool:
    """Whether a file may bring in another that it names. An upload reaches only other uploads."""
    uploads = next((folder for folder in origin.parents if folder.name == UPLOADS), None)
    return uploads is None or uploads in Path(os.path.realpath(named)).parents


def path_of(url: str) -> Path:
    """The path in a file's address."""
    path = os.fsdecode(unquote_to_bytes(url.removeprefix("file://")))
    if sys.platform == "win32":  # It begins with "/C:", or with the name of a share's server.
        path = re.sub("^/(?=.:)", "", path) if re.match("/|.:", path) else f"//{path}"
    return Path(path)


def shown(path: Path | str) -> str:
    """A path as one printable line, even if its bytes are not UTF-8."""
    return one_line(os.fsencode(path).decode(errors="replace"))


def _look_into(folder: Path, found: Found, own: Collection[str]) -> list[Path]:
    """Enter a folder's files, and return its folders."""
    try:
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith(_PASSED_OVER))
    except OSError as error:
        found.unreadable.append((folder, error))
        return []
    folders = []
    for path in paths:
        wanted = by_name(path.name) or path.suffix.lower() in (
            ".doc",
            ".xls",
            ".ppt",
        )  # To name the cure.
        try:
            mode = path.stat().st_mode
        except OSError as error:
            if wanted and error.errno != errno.ELOOP:
                found.unreadable.append((path, error))
            continue
        if stat.S_ISDIR(mode):
            # A link back up would bring in all that stands beside the folder that was asked for.
            if not (path.is_symlink() and found.root.is_relative_to(path.resolve())):
                folders.append(path)
        elif stat.S_ISREG(mode) and str(path) not in own:
            (found.files if wanted else found.other_kinds).append(path)
    return folders
