"""What the server searches beside the web. Each change is a job, so no run sees half of one."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from tools.parts import Parts
from tools.reading.folders import BIBLIOGRAPHIES, shown
from tools.uploads import InUse, Uploads, refuse_other_kinds
from ui.server.jobs import Jobs
from ui.server.problems import NotNow
from ui.server.tasks import Task
from ui.server.workshop import Workshop
from utils.control import Control
from utils.errors import StoreError, UsageError
from utils.text import shorten


class OwnFiles:
    """What was named on the command line holds for this start. The rest is noted for the next."""

    def __init__(self, workshop: Workshop, jobs: Jobs) -> None:
        self.workshop, self._jobs = workshop, jobs
        self.uploads = Uploads(workshop.parts.config.home)
        self.may_use_web = workshop.parts.use_web
        self.tasks: list[Task] = []  # Those since the last pause.
        self._given = set(chain(*workshop.parts.files.recorded().values()))
        self.uploads.sweep()
        try:
            kept = self.uploads.in_use()
        except StoreError as error:
            kept = InUse(use_web=False)  # It may have been so, and a query cannot be taken back.
            text = f"Your files are no longer in use, and the web is switched off. {error}"
            self._queue("Opening your files again", lambda parts, _: parts.warn(text))
        workshop.parts.use_web &= kept.use_web
        self._wants_web = kept.use_web
        if kept.docs or kept.libraries:
            self._queue("Opening your files again", lambda *job: self._restore(kept, *job))

    def change(self, add: list[str], drop: list[str], library: str | None = None) -> None:
        """Begin or cease to search paths. With a `library`, those to `add` go into it."""
        paths = [each for path in map(self.admitted, add) for each in self._with_bibliography(path)]

        def work(parts: Parts, control: Control) -> None:
            with self._noting(parts):
                if drop:
                    parts.files.stop_using({"docs": drop})
                for path in paths:
                    try:
                        self._add(parts, path, library, control)
                    except UsageError as error:
                        if not paths[1:]:
                            raise
                        parts.warn(str(error))

        self._queue("Reading your files" if add else "Changing what is searched", work)

    def use_library(self, name: str, is_wanted: bool, is_kept: bool = True) -> None:
        """Begin or cease to search a library, and remove it unless it `is_kept`."""
        name = self.workshop.parts.files.libraries.catalog.named(name)

        def work(parts: Parts, control: Control) -> None:
            with self._noting(parts):
                if is_wanted:
                    parts.files.use_library(name, control)
                else:
                    parts.files.stop_using({"libraries": [name]})
                if not is_kept:
                    parts.files.libraries.remove(name)

        self._queue(f"{'Opening' if is_wanted else 'Closing'} the library “{name}”", work)

    def use_web(self, is_wanted: bool) -> None:
        """Search the web too, or the files alone."""
        if is_wanted and not self.may_use_web:
            raise NotNow("The server was started with `--no-web`, so it stays off the web.")

        def work(parts: Parts, _: Control) -> None:
            with self._noting(parts):
                parts.use_web = self.workshop.parts.use_web = self._wants_web = is_wanted

        self._queue("Changing what is searched", work)

    def stop(self) -> None:
        """Stop the changes that are under way or waiting."""
        for task in self.open_tasks:
            self._jobs.cancel(task)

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

    def _with_bibliography(self, path: Path) -> list[Path]:
        """A reference manager's export is a folder with one at its top."""
        inside = sorted(path.glob("*")) if self.uploads.folder in path.parents else []
        return [*(each for each in inside if each.suffix.lower() in BIBLIOGRAPHIES), path]

    def _add(self, parts: Parts, path: Path, library: str | None, control: Control) -> None:
        """A bibliography is of use only in a library, and so becomes one."""
        if not (library or path.suffix.lower() in BIBLIOGRAPHIES):
            parts.files.add([path], control)
            return
        done = parts.files.libraries.add(library or path.stem[:60].strip(), path, control)
        parts.files.use_library(done.name, control)
        if done.others and not library:
            parts.warn(f"{path.name} has joined the library “{done.name}”, which you had.")

    def _restore(self, kept: InUse, parts: Parts, control: Control) -> None:
        """What is away stays noted until the next change, since its disk may come back."""
        libraries = list(filter(parts.files.libraries.catalog.find, kept.libraries))
        for problem in parts.files.add_again({"docs": kept.docs, "libraries": libraries}, control):
            parts.warn(f"{problem} It was in use before the restart, and is not now.")

    @contextmanager
    def _noting(self, parts: Parts) -> Iterator[None]:
        try:
            yield
        finally:
            now = parts.files.recorded()
            self._given &= set(chain(*now.values()))
            own = {kind: [each for each in now[kind] if each not in self._given] for kind in now}
            try:
                self.uploads.note(InUse.model_validate({**own, "use_web": self._wants_web}))
            except StoreError as error:
                parts.warn(f"This holds only until the server ends. {error}")

    @property
    def open_tasks(self) -> list[Task]:
        """The changes that have not ended, the first first."""
        return [task for task in self.tasks if task.is_open]

    def _queue(self, title: str, work: Callable[[Parts, Control], None]) -> None:
        task = self._jobs.submit(lambda: Task(title, work))
        self.tasks = [*(self.tasks if self.open_tasks else ()), task]
