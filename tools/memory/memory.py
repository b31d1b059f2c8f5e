"""What Footnote keeps from one run to the next."""

import hashlib
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tools.memory.documents import DocumentStore
from tools.memory.index import Entry, VectorIndex
from tools.models.small import SmallModels
from tools.records.source import Document, Passage
from utils.config import Config
from utils.errors import StoreError
from utils.text import counted

DOCUMENTS_FILE = "documents.sqlite3"
# So many passages of each document are embedded for the index alone, so that it can be found.
_OPENING_PASSAGES = 2


@dataclass(frozen=True)
class _Pending:
    entry: Entry
    embedded_as: str
    required: bool


class Memory:
    """Thread-safe. A store that fails is reported once and never stops a run."""

    def __init__(self, config: Config, models: SmallModels, warn: Callable[[str], None]) -> None:
        rag = config.rag
        self._documents = DocumentStore(config.path(DOCUMENTS_FILE))
        self._index = VectorIndex(
            config.path(rag.chroma_db_path), rag.collection, rag.embedding_model
        )
        self._enabled = config.search.web_search_rag_enabled
        self._models = models
        self._warn = warn
        self._lock = threading.Lock()
        self._pending: dict[str, _Pending] = {}
        self._reported: set[str] = set()

    def keep(self, document: Document, passages: Sequence[Passage]) -> None:
        """Store a document now, and queue its passages for `flush`."""
        if not self._enabled:
            return
        try:
            self._documents.put(document)
        except StoreError as error:
            for problem in self._if_new(f"What is read is not being remembered. {error}"):
                self._warn(problem)
            return
        prose_first = sorted(passages, key=lambda passage: passage.kind == "code")
        opening = len(passages) if document.info.read_as == "abstract" else _OPENING_PASSAGES
        self._queue(
            [
                _Pending(_entry(document, passage), passage.with_context, rank < opening)
                for rank, passage in enumerate(prose_first)
            ]
        )

    def keep_report(self, run_id: str, topic: str, sections: Sequence[str]) -> None:
        """Queue a report's sections for `flush`. They are never stored as source text."""
        if not self._enabled:
            return
        fields = {"run_id": run_id, "topic": topic}
        self._queue(
            [
                _Pending(
                    Entry(f"report:{run_id}:{n}", "report", text, {**fields, "position": n}),
                    f"{topic}\n{text}",
                    required=True,
                )
                for n, text in enumerate(sections)
                if text.strip()
            ]
        )

    def flush(self) -> list[str]:
        """Index what is queued, and return the problems that have not been reported before.

        Embedding is slow, so a passage is indexed only if it opens its document, is part of an
        abstract, or has been embedded for ranking. The rest is reached through the document.
        """
        with self._lock:
            pending, self._pending = list(self._pending.values()), {}
        cached = self._models.cached_vector
        chosen = [item for item in pending if item.required or cached(item.embedded_as) is not None]
        if not chosen:
            return []
        vectors = self._models.embed([item.embedded_as for item in chosen])
        if vectors is None:
            return self._if_new("Nothing was indexed, because the embedding model did not load.")
        try:
            self._index.add([item.entry for item in chosen], list(vectors))
        except StoreError as error:
            return self._if_new(f"Nothing was indexed. {error}")
        return []

    def describe(self) -> str:
        """Open both stores and say what they hold. Raises StoreError with the cure."""
        self._documents.check_writable()
        documents = counted(self._documents.count(), "document")
        passages = counted(self._index.count(), "indexed passage")
        off = "" if self._enabled else "; nothing is added while web_search_rag_enabled is false"
        return f"{documents}, {passages}{off}"

    def close(self) -> None:
        """Close the stores. This does not flush, so that quitting never waits for the embedder."""
        self._documents.close()

    def _queue(self, items: Sequence[_Pending]) -> None:
        with self._lock:
            for item in items:
                self._pending.setdefault(item.entry.id, item)

    def _if_new(self, problem: str) -> list[str]:
        with self._lock:
            new = problem not in self._reported
            self._reported.add(problem)
        return [problem] if new else []


def _entry(document: Document, passage: Passage) -> Entry:
    """The id comes from the text, since positions shift when the passage size is changed."""
    info = document.info
    fields: dict[str, str | int | None] = {
        "content_hash": document.content_hash,
        "url": passage.url,
        "title": passage.title,
        "headings": " > ".join(passage.headings),
        "position": passage.position,
        "page": passage.page,
        "origin": passage.origin,
        "source_kind": info.kind,
        "authors": "; ".join(info.authors),
        "year": info.year,
        "venue": info.venue,
        "doi": info.doi,
        "pmid": info.pmid,
        "arxiv_id": info.arxiv_id,
        "pdf_url": info.pdf_url,
        "citation_count": info.citation_count,
        "read_as": info.read_as,
        "retracted": info.retracted,
    }
    digest = hashlib.sha256(passage.text.encode(errors="replace")).hexdigest()
    known = {key: value for key, value in fields.items() if value is not None and value != ""}
    return Entry(f"{document.content_hash[:32]}:{digest[:16]}", "source", passage.text, known)
