"""Whether the chosen model can be used now. It is found out in the background, when asked."""

import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel, Field

from tools.models.catalog import explain_unreachable, is_ollamas, ollama_server, open_model
from tools.models.ollama import PullProgress
from ui.server.problems import NotNow, explain
from ui.server.workshop import Workshop
from utils.config import Config
from utils.errors import FootnoteError, ModelMissing, ModelUnreachable

_FRESH_SECONDS = 5
_FRESH_SECONDS_IF_HOSTED = 60


class ModelState(BaseModel):
    """`model` is null unless it can be used. Then `problem` says why, and `advice` what to do."""

    state: Literal["ready", "checking", "unwanted", "missing", "unusable", "downloading"]
    model: str | None = None
    problem: str = ""
    advice: str = ""
    downloaded: float | None = Field(default=None, description="The share of the file in hand")


@dataclass
class _Look:
    config: Config
    found: ModelState
    fresh_until: float = float("inf")
    done: threading.Event = field(default_factory=threading.Event)


class ModelWatch:
    """Safe across threads."""

    def __init__(self, workshop: Workshop) -> None:
        self._workshop = workshop
        self._look: _Look | None = None
        self._download: ModelState | None = None
        self._failed_download = ""
        self._lock = threading.Lock()

    def state(self, patience: float) -> ModelState:
        """The latest finding. A new one that is due is waited for this many seconds."""
        parts = self._workshop.parts
        if not parts.wants_model:
            return ModelState(state="unwanted")
        with self._lock:
            old = look = self._look
            if not look or look.config is not parts.config or time.monotonic() > look.fresh_until:
                opened = ModelState(state="checking", model=getattr(parts.model, "name", None))
                so_far = old.found if old and old.config is parts.config else opened
                look = self._look = _Look(parts.config, so_far)
                threading.Thread(target=self._find_out, args=(look,), daemon=True).start()
        look.done.wait(patience)
        return (look.found.state == "missing" and self._download) or look.found

    def download(self) -> None:
        """Have Ollama fetch the chosen model. Raises NotNow unless it is missing."""
        config = self._workshop.parts.config
        if self.state(patience=_FRESH_SECONDS).state != "missing":
            raise NotNow("No model is waiting to be downloaded.")
        steps = ollama_server(config).pull(config.model)
        state = self._download = ModelState(
            state="downloading", problem=f"Downloading {config.model}"
        )
        threading.Thread(target=self._pull, args=(steps, state), daemon=True).start()

    def stop_download(self) -> None:
        """Ollama keeps what it has, and goes on from there the next time."""
        self._download = None

    def _pull(self, steps: Iterator[PullProgress], state: ModelState) -> None:
        self._failed_download = ""
        try:
            for step in steps:
                if self._download is not state:
                    return
                state.downloaded = step.completed / step.total if step.total else state.downloaded
        except FootnoteError as error:
            self._failed_download = f"{state.problem} failed. {error}"
        finally:
            if self._download is state:
                self._look = self._download = None

    def _find_out(self, look: _Look) -> None:
        name, seconds = look.config.model, _FRESH_SECONDS
        try:
            if open_model(name, look.config).is_hosted:
                seconds = _FRESH_SECONDS_IF_HOSTED
            look.found = ModelState(state="ready", model=name)
        except Exception as error:  # Whatever it is, it is shown.
            found = ModelState(
                state="unusable", problem=f"{name} cannot be used", advice=explain(error)
            )
            if is_ollamas(name) and isinstance(error, ModelMissing):
                found.state, found.problem = "missing", f"{name} is not installed"
                found.advice = self._failed_download
            elif is_ollamas(name) and isinstance(error, ModelUnreachable):
                found.problem = "Ollama does not answer"
                found.advice = explain_unreachable(error, look.config.ollama_host)
            look.found = found
        look.fresh_until = time.monotonic() + seconds
        look.done.set()
