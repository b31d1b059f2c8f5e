"""Choosing files: the selection changes at once, and a task reads what is new in it."""

import os
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tools.parts import Parts
from tools.reading.folders import BIBLIOGRAPHIES, shown
from tools.uploads import refuse_other_kinds
from ui.server.jobs import Jobs
from ui.server.tasks import FileTask, Task
from ui.server.workshop import Workshop
from utils.at_work import at_work
from utils.control import Control
from utils.errors import FootnoteError, UsageError
from utils.text import shorten

Work = Callable[[Parts, Control], None]


class FileChoice:
    """No method waits for a job or a reading. `tasks` are those since the last pause."""

    def __init__(self, workshop: Workshop, jobs: Jobs) -> None:
        self.workshop, self.selection, self.jobs = workshop, workshop.selection, jobs
        self.uploads = self.selection.uploads
        self.tasks: dict[Task, Callable[[], None]] = {}  # With what stopping it takes back.
        self._lock = threading.Lock()
        self.uploads.sweep()
        now, read = self.selection.now(), workshop.parts.files.recorded()
        if now.docs != read["docs"] or now.libraries != read.get("libraries", []):
            self._queue("Opening your files again", self._restore)

    def change(self, add: list[str], drop: list[str], library: str | None = None) -> None:
        """Begin or cease to search paths. With a `library`, those to `add` go into it."""
        named = map(self.admitted, add)
        paths = [each for path in named for each in self._with_bibliography(path, bool(library))]
        # A bibliography is of use only in a library, and so becomes one.
        docs = [str(p) for p in paths if not (library or p.suffix.lower() in BIBLIOGRAPHIES)]
        self._begin_change()
        self.selection.untick(drop)
        before = self.selection.now()
        new = {*docs} - {*before.docs}

        def take_back(paths: set[str]) -> None:
            self.selection.untick(paths & {*before.unticked})
            self.selection.drop(paths - {*before.unticked})

        def work(parts: Parts, control: Control) -> None:
            for path in paths:
                try:
                    if str(path) not in docs:
                        self._shelve(parts, path, library, control)
                    elif str(path) in self.selection.now().docs:
                        added = parts.files.add([path], control)
                        if added.skipped and not (added.read or added.unchanged):
                            self.selection.untick([str(path)], added.skipped[0].reason)
                except UsageError as error:
                    take_back(new & {str(path)})
                    if not paths[1:]:
                        raise
                    parts.warn(str(error))
                new.discard(str(path))

        if paths:
            self.selection.add(docs)
            self._queue("Reading your files", work, partial(take_back, new))

    def use_library(self, name: str, is_wanted: bool, is_kept: bool = True) -> None:
        """Begin or cease to search a library, and remove it unless it `is_kept`."""
        name = self.workshop.parts.files.libraries.catalog.named(name)
        new = {name} - {*self.selection.now().libraries}
        take_back = partial(self.selection.drop, libraries=new)

        def use(parts: Parts, control: Control) -> None:
            try:
                parts.files.use_library(name, control)
            except UsageError:
                take_back()
                raise

        def remove(parts: Parts, _: Control) -> None:
            parts.files.libraries.remove(name)

        self._begin_change()
        if is_wanted:
            self.selection.add(libraries=[name])
            self._queue(f"Opening the library “{name}”", use, take_back)
        else:
            self.selection.drop(libraries=[name])
            if not is_kept:
                self._queue(f"Removing the library “{name}”", remove)

    def stop(self) -> None:
        """Stop the readings. What they were to add is dropped, and all else stays selected."""
        for task, take_back in self.tasks.items():
            if task.is_open:
                take_back()
                self.jobs.cancel(task)

    def admitted(self, text: str) -> Path:
        """The path for an upload's name, or for one that a client may name. Raises UsageError."""
        path = self.uploads.folder / os.path.expanduser(text)  # noqa: PTH111
        try:
            real = Path(os.path.realpath(path))
        except ValueError:
            raise UsageError("A path cannot have control characters.") from None
        is_upload = self.uploads.folder in real.parents
        if not (is_upload or self.workshop.is_local):
            raise UsageError("Over a network, files can only be uploaded, not named by their path.")
        names = (real.relative_to(self.uploads.folder) if is_upload else real).parts
        # Whoever has the token must not get at keys, nor at what was meant to be forgotten.
        if any(name.startswith(".") for name in names) or self.workshop.parts.files.is_own(real):
            raise UsageError("Hidden files and folders, and Footnote's own, are not read.")
        if not os.path.exists(real):  # noqa: PTH110 - Path's raises on a name that is too long.
            cure = " Give its whole path, such as ~/Documents/papers." * is_upload
            raise UsageError(f"There is no file or folder {shorten(shown(text), 200)}.{cure}")
        if not real.is_dir():
            refuse_other_kinds(real)
        return real

    def _with_bibliography(self, path: Path, is_shelved: bool) -> list[Path]:
        """A reference manager's export is a folder with one at its top."""
        is_wanted = is_shelved or self.uploads.folder in path.parents
        inside = sorted(p for p in path.glob("[!.]*") if is_wanted and not p.is_symlink())
        return [*(each for each in inside if each.suffix.lower() in BIBLIOGRAPHIES), path]

    def _shelve(self, parts: Parts, path: Path, library: str | None, control: Control) -> None:
        """A library is selected only here, as it has no name and no place in the catalog before."""
        done = parts.files.libraries.add(library or path.stem[:60].strip(), path, control)
        parts.files.use_library(done.name, control)
        self.selection.add(libraries=[done.name])
        if done.others and not library:
            parts.warn(f"{path.name} has joined the library “{done.name}”, which you had.")

    def _restore(self, parts: Parts, control: Control) -> None:
        now = self.selection.now()
        for problem in parts.files.use_only(now.docs, now.libraries, control):
            parts.warn(f"{problem} It stays ticked, and is searched again when it can be read.")

    def _queue(self, title: str, work: Work, take_back: Callable[[], None] = lambda: None) -> None:
        def safely(parts: Parts, control: Control) -> None:
            with at_work(parts.config.home, control):
                work(parts, control)

        try:
            task = self.jobs.submit(lambda: FileTask(title, safely))
        except FootnoteError:
            take_back()
            raise
        with self._lock:
            self.tasks = {**self.tasks, task: take_back}

    def _begin_change(self) -> None:
        """What the tasks before it had to say is out of date, unless some are still at work."""
        with self._lock:
            if not any(task.is_open for task in self.tasks):
                self.tasks = {}
