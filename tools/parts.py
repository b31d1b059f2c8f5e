"""The parts that research works with, built once and shared by every run of a process."""

import copy
import threading
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tools.local_files import LocalFiles
from tools.memory.memory import Memory
from tools.models.catalog import looks_hosted, open_model
from tools.models.chat import ChatModel
from tools.models.small import SmallModels
from tools.reading.reader import Reader
from tools.records.events import EventStream, Notice
from tools.records.log_store import LogStore
from tools.search.profiles import Profile, load_profiles
from utils.config import Config
from utils.errors import ModelError

if TYPE_CHECKING:
    from tools.search.papers.literature import Literature
    from tools.search.searcher import Searcher

NOTHING_TO_SEARCH = (
    "With the web switched off, there is nothing to search. Add files: under Files on the page, "
    "or in a terminal with --docs PATH, --library NAME or /add PATH."
)


class Parts:
    """Cheap to build: each part loads what it needs on first use.

    `planner` and `writer` take those jobs from `model`. With none, it is no-model mode.
    """

    def __init__(
        self, config: Config, events: EventStream, small: SmallModels | None = None
    ) -> None:
        self.config = config
        self.events = events
        self.model: ChatModel | None = None
        self.planner: ChatModel | None = None
        self.writer: ChatModel | None = None
        self.wants_model = True  # False if the user chose to do without, rather than had to.
        self.export_folder = Path()  # For an export that was asked for in chat.
        self.logs = LogStore(config.home)
        self.small = small or SmallModels(config.rag.embedding_model)
        self.small.announce = lambda text: events.emit(Notice(text, "info"))
        self.reader = Reader(config, warn=self.warn)
        self.files = LocalFiles(config, self.reader, events, self.small)
        self.use_web = True
        self.memory = Memory(config, self.small, self.warn)
        self._building = threading.Lock()

    @property
    def models(self) -> list[ChatModel]:
        """The chat models in use, each once."""
        return list({id(m): m for m in (self.writer, self.model, self.planner) if m}.values())

    @property
    def hosted(self) -> list[str]:
        """The names of the hosted models: those in use, and those that `local_only` keeps out."""
        config = self.config
        if config.privacy_mode != "local_only" or not self.wants_model:
            return [model.name for model in self.models if model.is_hosted]
        jobs = [
            (config.writing_model, self.writer),
            (config.model, self.model),
            (config.planning_model, self.planner),
        ]
        closed = dict.fromkeys(name for name, model in jobs if name and not model)
        return [name for name in closed if looks_hosted(name, config)]

    @cached_property
    def searcher(self) -> "Searcher":
        """The search providers. There are many, so the prompt does not wait for them."""
        from tools.search.searcher import Searcher

        return Searcher(self.config, self.warn)

    @cached_property
    def literature(self) -> "Literature":
        """The scholarly services, on the searcher's client."""
        from tools.search.papers.literature import Literature

        return Literature(self.config, self.searcher.client)

    @cached_property
    def profiles(self) -> dict[str, Profile]:
        """The domain profiles by name. Raises ConfigError."""
        return load_profiles(self.config.home)

    def copy(self) -> "Parts":
        """The same parts, for a run that replaces some of them. Only the original is closed."""
        with self._building:  # A second searcher would keep a pace of its own.
            _ = self.literature
        return copy.copy(self)

    def open_specialists(self) -> None:
        """Open the planning and writing models. The job of one that fails goes to `model`."""
        config = self.config
        opened = {config.model: self.model}
        for name in filter(None, (config.planning_model, config.writing_model)):
            try:
                opened[name] = opened.get(name) or open_model(name, config)
            except ModelError as error:
                self.warn(
                    f"{error} Its job goes to {self.model.name if self.model else 'no model'}."
                )
        self.planner = opened.get(config.planning_model or "")
        self.writer = opened.get(config.writing_model or "")

    def open_missing_models(self) -> None:
        """For a server, which may have started before Ollama: try again, asking nobody."""
        config = self.config
        if not self.wants_model:
            return
        if self.model is None:
            try:
                self.model = open_model(config.model, config)
            except ModelError as error:
                self.warn(f"{error} Without a model, answers and reports quote their sources.")
        if (config.planning_model and not self.planner) or (
            config.writing_model and not self.writer
        ):
            self.open_specialists()

    def warn(self, text: str) -> None:
        """Tell the user of a problem that does not stop the work."""
        self.events.emit(Notice(text))

    def warm_up(self, download: bool = True, checker: bool = True) -> None:
        """Start loading the slow parts in the background."""
        self.reader.warm_up()
        with self._building:  # Once, before a run's threads ask for them.
            _ = self.literature
        if not download and self.small.to_download():
            return
        self.memory.warm_up()
        self.small.warm_up(checker)

    def close(self) -> None:
        """Finish indexing and stop the workers."""
        try:
            self.memory.close()
            self.files.close()
        finally:
            self.reader.close()
