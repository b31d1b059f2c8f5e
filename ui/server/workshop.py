"""The parts that jobs work with. A change of settings replaces them for the next job."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from tools.memory.exports import EXPORTS_FOLDER
from tools.parts import Parts
from tools.records.events import EventStream
from ui.server.selection import Selection
from utils.config import Config
from utils.config_update import update

_MODEL_KEYS = (
    "model",
    "planning_model",
    "writing_model",
    "ollama_host",
    "openai",
    "num_ctx",
    "privacy_mode",
)


class Workshop:
    """`parts` are those of the latest settings. The first ones are the caller's to close.

    The server `is_local` if only this machine can reach it.
    """

    def __init__(self, parts: Parts, is_local: bool = True) -> None:
        self.is_local = is_local
        parts.export_folder = parts.config.home / EXPORTS_FOLDER
        self.parts = self._first = parts
        self.selection = Selection(parts)
        self._in_use: Parts | None = None
        self._lock = threading.Lock()

    @contextmanager
    def lend(self) -> Iterator[Parts]:
        """The parts for one job, which keeps them whatever changes meanwhile."""
        with self._lock:
            parts = self._in_use = self.parts
        try:
            yield parts
        finally:
            with self._lock:
                self._in_use = None
                if parts is not self.parts:
                    self.parts.files.take_over(parts.files)  # The job may have read more.
                    self._retire(parts)

    def change(self, settings: Mapping[str, Any]) -> Config:
        """Check and save settings, and return all of them. Raises UsageError or StoreError."""
        with self._lock:
            old = self.parts
            config = update(old.config, settings)
            if config is not old.config:
                self.parts = self._successor(old, config)
                if old is not self._in_use:
                    self._retire(old)
            return config

    def close(self) -> None:
        """Close the parts that were built here."""
        self._retire(self.parts)

    def _successor(self, old: Parts, config: Config) -> Parts:
        small = old.small if config.rag.embedding_model == old.config.rag.embedding_model else None
        # A job that is still at work listens to the old stream.
        new = Parts(config, EventStream(), small)
        new.wants_model, new.export_folder = old.wants_model, old.export_folder
        if all(getattr(config, key) == getattr(old.config, key) for key in _MODEL_KEYS):
            new.model, new.planner, new.writer = old.model, old.planner, old.writer
        new.files.take_over(old.files)
        return new

    def _retire(self, parts: Parts) -> None:
        if parts is not self._first:
            parts.close()
