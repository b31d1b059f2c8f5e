"""The folder of research logs."""

import itertools
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from tools.records.log import LOG_FORMAT, ResearchLog
from tools.records.migration import tree_of
from tools.records.private_paths import without_paths
from tools.records.report import Cite, References, Sentence, Table, spans_in
from utils.errors import StoreError, UsageError
from utils.home import make_folder, write_atomically
from utils.text import shorten
from utils.versioned import parse_versioned

_ID = re.compile(r"\w[\w.-]{0,120}")


class LogStore:
    """Logs named by their start time, each with its finished report beside it."""

    def __init__(self, home: Path) -> None:
        self.folder = home / "research_logs"
        self.work = self.folder / ".work"

    def path(self, run_id: str) -> Path:
        """Where a run's log lies."""
        return self.folder / f"{run_id}.json"

    def workbook(self, run_id: str) -> Path:
        """The folder for what an unfinished run has fetched and written."""
        return self.work / run_id

    def start(self, log: ResearchLog) -> None:
        """Give a log the time, and an id that no other run has, in this process or another."""
        now = datetime.now().astimezone()
        log.id = stem = f"research_{now:%Y%m%d_%H%M%S}"
        log.timestamp = now.isoformat(timespec="seconds")
        with suppress(OSError):  # Saving will fail too, and say why.
            make_folder(self.work)
            for attempt in itertools.count(2):
                # The folder claims the id. An empty log would be unreadable after a crash.
                with suppress(FileExistsError):
                    self.workbook(log.id).mkdir(0o700)
                    if not self.path(log.id).exists():
                        return
                    self.workbook(log.id).rmdir()
                log.id = f"{stem}_{attempt}"

    def save(self, log: ResearchLog) -> Path:
        """Replace the log on disk in one step. Raises StoreError."""
        path = self.path(log.id)
        try:
            text = log.model_dump_json(indent=2)
        except ValueError as error:
            raise StoreError(f"Cannot write {path}: {error}") from error
        if log.report:  # First, so that no log says "complete" without its report.
            write_atomically(path.with_suffix(".md"), log.report)
        write_atomically(path, text + "\n")
        return path

    def add_direction(self, run_id: str, text: str) -> None:
        """Add a waiting direction to a log as it was last saved. Raises StoreError."""
        log = read_log(self.path(run_id), migrate=False)
        log.add_direction(text)
        self.save(log)

    def ids(self) -> list[str]:
        """The saved runs, the latest first."""
        stems = (path.stem for path in self.folder.glob("research_*.json"))
        return sorted(stems, key=in_time, reverse=True)

    def times(self) -> dict[str, int]:
        """When each log was last written."""
        times = {}
        for run_id in self.ids():
            with suppress(OSError):  # Deleted meanwhile.
                times[run_id] = self.path(run_id).stat().st_mtime_ns
        return times

    def all(self, warn: Callable[[str], None], migrate: bool = True) -> Iterator[ResearchLog]:
        """The logs, the latest first. One that cannot be read is passed over with a warning.

        A list that needs no trees is several times faster without `migrate`.
        """
        for run_id in self.ids():
            try:
                yield read_log(self.path(run_id), migrate)
            except StoreError as error:
                warn(str(error))

    def find(self, name: str, with_report: bool = False) -> ResearchLog:
        """The run that an id, the end of one, a log's path or `last` names.

        `last` passes over edits that made no report and, `with_report`, over all that have none.

        Raises UsageError if there is none, and StoreError if its log cannot be read.
        """
        ids, name = self.ids(), name.strip()
        if name.lower() == "last":
            if not ids:
                raise UsageError(f"No run has been saved yet in {self.folder}.")
            logs = (read_log(self.path(run_id)) for run_id in ids)
            wanted = (log for log in logs if log.report or not (with_report or log.revision))
            return next(wanted, None) or read_log(self.path(ids[0]))
        with suppress(OSError, RuntimeError, ValueError):  # Not every text can be a path.
            if name not in ids and Path(name).expanduser().is_file():
                return read_log(Path(name).expanduser())
        end = name.removesuffix(".json")
        matches = [end] if end in ids else [i for i in ids if len(end) > 3 and i.endswith(end)]
        if len(matches) > 1:
            raise UsageError(f"{shorten(name, 60)!r} could be {' or '.join(matches[:3])}.")
        if not matches:
            raise UsageError(f"There is no run {shorten(name, 60)!r}. `history` lists the runs.")
        return read_log(self.path(matches[0]))

    def remove(self, run_id: str) -> None:
        """Delete a run's log, its report, its workbook and what a crash left. Raises StoreError."""
        log = self.path(run_id)
        try:
            for path in (log, log.with_suffix(".md"), *self.folder.glob(f".{run_id}.*.tmp")):
                path.unlink(missing_ok=True)
            with suppress(FileNotFoundError):
                shutil.rmtree(self.workbook(run_id))
        except OSError as error:
            raise StoreError(f"Cannot delete {error.filename}: {error.strerror}.") from error


def in_time(run_id: str) -> tuple[str, int, str]:
    """The key that sorts ids by their start, also within one second."""
    return run_id[:24], len(run_id), run_id


def read_log(path: Path, migrate: bool = True) -> ResearchLog:
    """A log of this or an earlier format. Raises StoreError.

    With `migrate`, a report that was saved without a tree gets one, and names its files as now.
    """
    try:
        log = parse_versioned(path.read_bytes(), ResearchLog, LOG_FORMAT, path)
    except OSError as error:
        raise StoreError(f"Cannot read {path}: {error.strerror}.") from error
    # Ids become file names, and a log may come from anywhere.
    others = (log.revision.of, log.revision.restores or log.id) if log.revision else ()
    if not all(map(_ID.fullmatch, (log.id, *others))):
        raise StoreError(f"{path} is damaged: its id is not one that Footnote gives.")
    numbers = sorted(source.n for source in log.sources)
    cited = {citation.source for claim in log.claims for citation in claim.citations}
    if numbers != list(range(1, len(numbers) + 1)) or not cited.issubset(numbers):
        raise StoreError(f"{path} is damaged: its citations and sources do not match.")
    if fault := _fault_in_tree(log):
        raise StoreError(f"{path} is damaged: its report {fault}.")
    if migrate and log.report and not log.tree:
        log.tree = tree_of(log)
        shown = without_paths(log)
        log.tree, log.report = shown.tree, shown.report
    return log


def _fault_in_tree(log: ResearchLog) -> str:
    """What would keep a log's tree from being drawn, if anything."""
    if not log.tree:
        return ""
    blocks = [block for section in log.tree.sections for block in section.blocks]
    spans = [*spans_in(blocks), *itertools.chain(*log.tree.footer)]
    if any(isinstance(s, Sentence) and not 0 <= s.claim < len(log.claims) for s in spans):
        return "has a sentence that is not among its claims"
    named = {span.source for span in spans if isinstance(span, Cite)}
    named.update(*(block.sources for block in blocks if isinstance(block, References)))
    if not named.issubset(source.n for source in log.sources):
        return "cites a source that is not among its sources"
    tables = (block for block in blocks if isinstance(block, Table))
    if any(not t.header or any(len(row) != len(t.header) for row in t.rows) for t in tables):
        return "has a table whose rows do not match its header"
    return ""
