"""What the home holds that may have to be forgotten."""

import json
from collections.abc import Iterable, Iterator, Set
from contextlib import suppress
from pathlib import Path

from tools.conversation.prompt_history import typed_messages
from tools.conversation.saved import Conversation, Conversations
from tools.parts import Parts
from tools.records.cited import Cited
from tools.records.log import ResearchLog
from tools.records.log_store import read_log
from tools.records.source import Source
from utils.errors import StoreError


class Inventory:
    """The logs, conversations and typed messages, read once. The `unread` files are damaged."""

    def __init__(self, parts: Parts) -> None:
        self._parts, home = parts, parts.config.home
        self.saved = Conversations(home, parts.warn)
        self.typed = typed_messages(home)
        self.unread: list[Path] = []
        self.logs: dict[str, ResearchLog] = {}
        self.chats: dict[str, Conversation] = {}
        for run_id in parts.logs.ids():
            with suppress(StoreError):
                if (log := read_log(parts.logs.path(run_id))).id == run_id:  # Else it is a copy.
                    self.logs[run_id] = log
            self.unread += [] if run_id in self.logs else [parts.logs.path(run_id)]
        for name in self.saved.names():
            try:
                self.chats[name] = self.saved.read(name)
            except StoreError:
                self.unread.append(self.saved.path(name))

    @property
    def citing(self) -> list[ResearchLog | Conversation | Cited]:
        """All that has sources and claims."""
        chats = self.chats.values()
        return [*self.logs.values(), *chats, *(answer for c in chats for answer in c.answers)]

    def addresses(self, run_id: str) -> set[str]:
        """A run that was killed has read more than its log says."""
        urls = set()
        for text in self.workbook(run_id, "*-Document-*.json"):
            with suppress(ValueError, LookupError, TypeError):
                urls.add(json.loads(text)["info"]["url"])
        if log := self.logs.get(run_id):
            urls.update(failure.target for failure in log.failures if failure.stage == "read")
            urls.update(source.url for source in log.sources)
        return urls

    def workbook(self, run_id: str, pattern: str = "*") -> Iterator[str]:
        """The files of an unfinished run, as text."""
        for path in self._parts.logs.workbook(run_id).glob(pattern):
            with suppress(OSError):
                yield path.read_text("utf-8", "replace")

    def texts(self, urls: Set[str]) -> Iterator[tuple[str, str]]:
        """Each with its title as the first line. Without memory, there are only quotations."""
        texts = {url: list(self._parts.memory.texts_at(url)) for url in urls}
        for each in self.citing:
            gone = {source.n: source for source in each.sources if source.url in urls}
            for source in gone.values():
                texts[source.url].append(source.title)
            for citation in (c for claim in each.claims for c in claim.citations):
                if citation.source in gone:
                    texts[gone[citation.source].url].append(citation.quote)
        return ((url, "\n".join(dict.fromkeys(found))) for url, found in texts.items())

    def text_of(self, source: Source) -> str:
        """What memory has of a source."""
        return "\n".join(self._parts.memory.texts_at(source.url))


def cited_in(chats: Iterable[Conversation]) -> set[str]:
    """The addresses that the replies rest on."""
    messages = (message for chat in chats for turn in chat.turns for message in turn)
    return {url for message in messages for url in message.cites or ()}
