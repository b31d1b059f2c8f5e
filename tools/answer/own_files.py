"""The user's files as they are now, since a conversation can outlast what it has read of them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from tools.local_files import LocalFiles
from tools.records.source import Document, Source
from utils.control import Control
from utils.errors import ReadError

_LOOKED_AT, _MOST_NEW = 6, 3


@dataclass(frozen=True)
class OwnFiles:
    """By address. `new` ones match a question, and the conversation has not read them."""

    texts: dict[str, Document] = field(default_factory=dict)
    changed: frozenset[str] = frozenset()
    gone: frozenset[str] = frozenset()
    new: Sequence[Document] = ()

    @classmethod
    def read(
        cls, files: LocalFiles, had: Sequence[Source], question: str, control: Control
    ) -> "OwnFiles":
        """Read the files among the records that a conversation `had`, and look for more."""
        own = [source for source in had if source.origin == "local"]
        known, texts = {source.url for source in own}, {}
        hits = files.search(question, _LOOKED_AT, control) if question else []
        new = [hit.info.url for hit in hits if hit.info.url not in known][:_MOST_NEW]
        for url in (*known, *new):
            with suppress(ReadError):
                texts[url] = files.read(url, control)
        whole = (source for source in own if source.url in texts and not source.is_snippet)
        changed = frozenset(s.url for s in whole if s.content_hash != texts[s.url].content_hash)
        found = [texts[url] for url in new if url in texts]
        return cls(texts, changed, frozenset(known - texts.keys()), found)
