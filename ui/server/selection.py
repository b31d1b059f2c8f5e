"""What the server searches. It is data: changing it reads no file and waits for no job."""

import os
import threading
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from tools.parts import Parts
from tools.reading.folders import narrowed
from tools.uploads import InUse, Uploads
from ui.server.problems import NotNow
from utils.errors import StoreError


class Selection:
    """Thread-safe. What the command line gave holds for this start, and the rest is noted.

    `problem` says why the note does not have what the user chose.
    """

    def __init__(self, parts: Parts) -> None:
        self.uploads, self.problem = Uploads(parts.config.home), ""
        self._catalog = parts.files.libraries.catalog
        self._given = InUse.model_validate({**parts.files.recorded(), "use_web": parts.use_web})
        self._lock = threading.RLock()
        try:
            self._chosen = self.uploads.in_use()
        except StoreError as error:
            self._chosen = InUse(use_web=False)  # It may have been, and a query cannot be undone.
            self.problem = f"Your files are no longer in use, and the web is switched off. {error}"
        self._noted = self._chosen
        parts.files.on_forgotten = self._narrow

    def now(self) -> InUse:
        """A path that is away stays in it, since its disk may come back."""
        with self._lock:
            given, chosen = self._given, self._current()
        return self._tidy(
            chosen,
            docs=[*given.docs, *chosen.docs],
            libraries=[*given.libraries, *chosen.libraries],
            use_web=given.use_web and chosen.use_web,
        )

    def add(self, docs: Sequence[str] = (), libraries: Sequence[str] = ()) -> None:
        """Have paths and libraries searched."""
        with self._lock:
            old = self._current()
            self._note(docs=[*old.docs, *docs], libraries=[*old.libraries, *libraries])

    def drop(self, docs: Collection[str] = (), libraries: Collection[str] = ()) -> None:
        """Have them neither searched nor listed, also if the command line gave them."""

        def rest(old: InUse) -> dict[str, Any]:
            return {
                "docs": [path for path in old.docs if path not in docs],
                "libraries": [name for name in old.libraries if name not in libraries],
                "unticked": {path: why for path, why in old.unticked.items() if path not in docs},
            }

        with self._lock:
            self._given = self._tidy(self._given, **rest(self._given))
            self._note(**rest(self._current()))

    def untick(self, docs: Collection[str], why: str = "") -> None:
        """As `drop`, but the paths stay listed. `why` is for those that cannot be read."""
        with self._lock:
            if ticked := [path for path in self.now().docs if path in docs]:
                self.drop(ticked)
                self._note(unticked=self._chosen.unticked | dict.fromkeys(ticked, why))

    def switch_web(self, is_wanted: bool) -> None:
        """Search the web too, or the files alone. Raises NotNow."""
        if is_wanted and not self._given.use_web:
            raise NotNow("The server was started with `--no-web`, so it stays off the web.")
        with self._lock:
            self._note(use_web=is_wanted)

    def _current(self) -> InUse:
        """Forgetting changes the note, from any process. That never switches the web on."""
        with suppress(StoreError):  # What is known here is better than a damaged note.
            if (noted := self.uploads.in_use()) != self._noted:
                use_web = noted.use_web and self._chosen.use_web
                self._noted, self._chosen = noted, noted.model_copy(update={"use_web": use_web})
        return self._chosen

    def _note(self, **changes: Any) -> None:
        self._chosen = self._tidy(self._current(), **changes)
        try:
            self.uploads.note(self._chosen)
            self._noted, self.problem = self._chosen, ""
        except StoreError as error:
            self.problem = f"What you have chosen holds only until the server ends. {error}"

    def _tidy(self, old: InUse, **changes: Any) -> InUse:
        """Changed, with each thing once, and no upload or library that has been deleted."""
        new, folder = old.model_copy(update=changes), self.uploads.folder

        def is_kept(path: str) -> bool:
            return folder not in Path(path).parents or os.path.lexists(path)

        new.docs = list(filter(is_kept, dict.fromkeys(new.docs)))
        new.unticked = {
            p: why for p, why in new.unticked.items() if is_kept(p) and p not in new.docs
        }
        with suppress(StoreError):  # Opening a library tells of that.
            new.libraries = list(
                dict.fromkeys(filter(None, map(self._catalog.find, new.libraries)))
            )
        return new

    def _narrow(self, gone: Collection[Path], left: Collection[Path]) -> None:
        """Forgetting narrows the note, but knows nothing of the command line."""
        with self._lock:
            roots = narrowed(map(Path, self._given.docs), gone, left)
            self._given = self._given.model_copy(update={"docs": list(map(str, roots))})
