"""The parts that research works with, built once and shared by every run of a process."""

from tools.memory.memory import Memory
from tools.models.chat import ChatModel
from tools.models.small import SmallModels
from tools.reading.reader import Reader
from tools.records.events import EventStream, Notice
from tools.search.searcher import Searcher
from utils.config import Config


class Parts:
    """Cheap to build: each part loads what it needs on first use. No `model` is no-model mode."""

    def __init__(self, config: Config, events: EventStream) -> None:
        self.config = config
        self.events = events
        self.model: ChatModel | None = None
        self.small = SmallModels(config.rag.embedding_model)
        self.searcher = Searcher(config, self.warn)
        self.reader = Reader(config)
        self.memory = Memory(config, self.small, self.warn)

    def warn(self, text: str) -> None:
        """Tell the user of a problem that does not stop the work."""
        self.events.emit(Notice(text))

    def warm_up(self) -> None:
        """Start loading the slow parts in the background."""
        self.small.warm_up()
        self.reader.warm_up()

    def close(self) -> None:
        """Finish indexing and stop the workers."""
        try:
            self.memory.close()
        finally:
            self.reader.close()
