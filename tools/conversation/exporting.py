"""An export that was asked for in words. Only the user's own words can name its file."""

import itertools
import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from tools.conversation.files_shown import on_own_files
from tools.export.formats import FORMATS, AlreadyExists, Format, format_named, write
from tools.export.styles import AS_SAVED, Copy, style_named
from tools.memory.exports import Exports
from tools.records.events import EventStream, Exported, Notice
from tools.records.log import ResearchLog
from utils.control import Control
from utils.errors import StoreError, UsageError
from utils.home import find_home, make_folder

_NAMES = "|".join(name for each in FORMATS.values() for name in (each.name, *each.aliases))
_ASKS = re.compile(
    r"(?:(?:please|now|can you|could you)[, ]+)*(?:export|save|download|convert|turn)"
    r"(?: (?:it|this|that|the (?:report|table|sources|references)))?(?: both)?"
    rf"(?: (?:(?:as|to|in|into) )?(?:an? |the |both )?(?P<format>{_NAMES})"
    r"(?: (?:file|document|format|deck))?)?"
    r"(?:,? (?:to|as|in|into|at|named|called) (?P<path>\"[^\"]+\"|\S*[./]\S*[\w/]|\S+/|~))?"
    r"(?: too)?(?:,? please)?[.!?]?",
    re.IGNORECASE,
)
_AND = re.compile(r"(?i)(?:,? (?:and|&|\+)(?: also)? |, ?)(?:(?:as|to|in|into) )?")


@dataclass(frozen=True)
class Export:
    """A format, and the file or folder for it. Without one, the run's id names the file."""

    format: Format
    path: Path | None = None
    is_folder: bool = False  # Whether `path` is meant as one, though it may not exist yet.
    copy: Copy = AS_SAVED
    also: tuple["Export", ...] = ()  # The further formats that were asked for.

    @property
    def each(self) -> list["Export"]:
        """One for each format. A single path names all their files, or else their folder."""
        every = [replace(one, copy=self.copy, also=()) for one in (self, *self.also)]
        if not self.also or len(paths := {one.path for one in every if one.path}) != 1:
            return every
        path = paths.pop()
        if re.fullmatch(rf"(?i)\.(?:{_NAMES})", path.suffix):
            return [replace(one, path=path.with_suffix(one.format.suffix)) for one in every]
        return [replace(one, path=path, is_folder=True) for one in every]


def export_request(message: str) -> Export | None:
    """The export that a message plainly asks for, in one format or several."""
    for joint in _AND.finditer(message):
        first = _one_export(message[: joint.start()])
        if first and (rest := export_request(f"save as {message[joint.end() :]}")):
            return replace(first, also=(replace(rest, also=()), *rest.also))
    return _one_export(message)


def _one_export(message: str) -> Export | None:
    match = _ASKS.fullmatch(message.strip())
    path = (match["path"] or "").strip('"') if match else ""
    if not match or not (match["format"] or re.search(rf"(?i)\.(?:{_NAMES})$", path)):
        return None
    return chosen(match["format"], path)


def chosen(
    name: str | None, file: str | None, style: str | None = None, clean: bool = False
) -> Export:
    """An export from a format's name, a file's name or both. Raises UsageError.

    `style` is a citation style's name, or the path of a .csl file.
    """
    try:
        path = Path(file).expanduser() if file else None
    except RuntimeError:
        raise UsageError(f"{file} names the home folder of a user who is not known.") from None
    name = name or (path.suffix if path else "")
    if not name:
        raise UsageError(f"Name a format: {', '.join(FORMATS)}.")
    copy = Copy(None if style is None else style_named(style), clean)
    return Export(format_named(name), path, bool(file and file.endswith("/")), copy)


def under_a_free_name(log: ResearchLog, wanted: Export, folder: Path) -> Export:
    """An export that names no file gets a numbered one where the usual name is taken."""
    suffix = wanted.format.suffix
    if wanted.path or not os.path.lexists(folder / f"{log.id}{suffix}"):
        return wanted
    names = (Path(f"{log.id}-{number}{suffix}") for number in itertools.count(2))
    return replace(wanted, path=next(n for n in names if not os.path.lexists(folder / n)))


def export(
    log: ResearchLog,
    wanted: Export,
    folder: Path,
    events: EventStream,
    control: Control,
    overwrite: bool = False,
) -> Path:
    """Write the file, into `folder` unless its path says otherwise. Asks before replacing one."""
    name = log.id + wanted.format.suffix
    path = folder / (wanted.path or name)
    if wanted.is_folder or os.path.isdir(path):  # noqa: PTH112 - Path's may raise.
        path /= name
    with suppress(OSError):  # Writing will fail too, and say why.
        make_folder(folder)  # The server's lies in the home, and is private like the rest.
    try:
        warnings = write(log, wanted.format, path, overwrite, wanted.copy)
    except AlreadyExists as error:
        answer = control.ask(f"{path} exists. Replace it? [y/N]")
        if (answer or "").strip().lower() not in ("y", "yes"):
            raise UsageError(f"{error} Name another file, or use --force in a terminal.") from None
        warnings = write(log, wanted.format, path, True, wanted.copy)
    try:
        Exports(find_home()).note(path, log.id)
    except StoreError as error:
        warnings += (f"Deleting the report may leave {path} behind. {error}",)
    if style := wanted.copy.style:
        events.emit(Notice(f"Citation style: {style.title}.", "info"))
    for warning in (*warnings, *on_own_files(log, wanted.format, wanted.copy)):
        events.emit(Notice(warning))
    styled = style.name if style else None
    events.emit(Exported(log.id, wanted.format.name, path, styled, wanted.copy.clean))
    return path
