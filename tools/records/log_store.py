"""The folder of research logs."""

import itertools
from datetime import datetime
from pathlib import Path

from tools.records.log import ResearchLog
from utils.errors import StoreError
from utils.home import write_atomically


class LogStore:
    """Logs named by their start time, each with its finished report beside it."""

    def __init__(self, home: Path) -> None:
        self.folder = home / "research_logs"

    def path(self, run_id: str) -> Path:
        """Where a run's log lies."""
        return self.folder / f"{run_id}.json"

    def start(self, topic: str) -> ResearchLog:
        """A new log under an id that no other run has, in this process or another."""
        now = datetime.now().astimezone()
        stem = f"research_{now:%Y%m%d_%H%M%S}"
        log = ResearchLog(id=stem, topic=topic, timestamp=now.isoformat(timespec="seconds"))
        for attempt in itertools.count(2):
            try:
                self.folder.mkdir(parents=True, exist_ok=True)
            except OSError:
                break  # Saving will fail too, and say why.
            try:
                with self.path(log.id).open("x", encoding="utf-8") as file:
                    file.write(log.model_dump_json())
            except FileExistsError:
                log.id = f"{stem}_{attempt}"
                continue
            except OSError:
                pass
            break
        return log

    def save(self, log: ResearchLog) -> Path:
        """Replace the log on disk in one step. Raises StoreError."""
        path = self.path(log.id)
        try:
            text = log.model_dump_json(indent=2)
        except ValueError as error:
            raise StoreError(f"Cannot write {path}: {error}") from error
        write_atomically(path, text + "\n")
        if log.report:
            write_atomically(path.with_suffix(".md"), log.report)
        return path
