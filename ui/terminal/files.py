"""Bring the user's files in: --docs, --library and /add."""

import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tools.libraries.stock import MOST_LINES, Added, in_short
from tools.parts import Parts
from ui.terminal.screen import Screen
from ui.terminal.worker import Worker
from utils.text import counted


def add_files(parts: Parts, screen: Screen, worker: Worker, paths: Sequence[Path]) -> None:
    """Read files and folders, and name each file that was skipped. Raises UsageError."""
    added = worker.run(lambda control: parts.files.add(paths, control), "Looking for files")
    for failure in added.skipped:
        screen.warn(f"Skipped {failure.target}: {failure.reason}")
    screen.note(f"{counted(added.read + added.unchanged, 'file')} added: {_counts(added)}")


def use_library(parts: Parts, screen: Screen, worker: Worker, name: str) -> None:
    """Bring a library up to date, and search it from now on. Raises UsageError."""
    added = worker.run(lambda control: parts.files.use_library(name, control), "Opening a library")
    tell_added(screen, added, name)


def tell_added(screen: Screen, added: Added, name: str) -> None:
    """Say what a library holds, and in short what it lacks."""
    for line in in_short(added.skipped):
        screen.warn(line)
    sources = counted(added.read + added.unchanged, "source")
    abstracts = f", {added.abstracts:,} by the abstract alone" if added.abstracts else ""
    screen.note(f"Library “{name}” has {sources}{abstracts}: {_counts(added, 'with a problem')}")
    if len(added.skipped) > MOST_LINES:
        screen.note(f"`library list {shlex.quote(name)}` names each problem.")


def _counts(added: Added, skipped: str = "skipped") -> str:
    others = f" Of other formats: {added.other_kinds:,}." if added.other_kinds else ""
    lost = f"{len(added.skipped):,} {skipped}"
    return f"{added.read:,} read, {added.unchanged:,} unchanged, {lost}.{others}"


def typed_paths(text: str) -> list[Path]:
    """One path as it stands, or else paths as a shell or a dragged file writes them."""
    with suppress(OSError, RuntimeError, ValueError):
        if not Path(text).expanduser().exists():
            words = shlex.shlex(text, posix=True)
            words.whitespace_split, words.commenters = True, ""
            if sys.platform == "win32":
                words.escape = ""
            paths = [Path(word).expanduser() for word in words]
            if len(paths) == 1 or (paths and paths[0].exists()):
                return paths
    return [Path(text)]
