"""Embed entries and put them into the index: a run's new ones, or all of them anew."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

from tools.memory import entries
from tools.memory.documents import DocumentStore
from tools.memory.entries import Candidate
from tools.memory.index import VectorIndex
from tools.memory.rows import batches
from tools.models.small import SmallModels
from tools.records.source import Document, Passage
from utils.control import Control
from utils.database import Damaged
from utils.errors import StoreError

Report = tuple[str, str, Sequence[str]]

NO_EMBEDDER = "The embedding model did not load."
# Embedded between two looks at the control, and written at a time.
_EMBEDDED_AT_ONCE = 16
_WRITTEN_AT_ONCE = 128


class Indexer:
    """Every failure is a StoreError. The index is locked for writing, never for embedding."""

    def __init__(self, documents: DocumentStore, index: VectorIndex, models: SmallModels) -> None:
        self._documents = documents
        self._index = index
        self._models = models

    def add(self, candidates: Iterable[Candidate]) -> None:
        """Index those that are required or have been embedded already."""
        if chosen := [each for each in candidates if self._is_wanted(each)]:
            self._write(chosen, Control(), None)

    def needs_rebuild(self) -> bool:
        """Whether the index is unfit or lacks entries, and there is a model to make them."""
        state = self._index.state()
        if state == "whole" or (state == "empty" and not self._indexable()):
            return False
        return self._can_embed()

    def rebuild(
        self,
        passages_of: Callable[[Document], list[Passage]],
        reports: Iterable[Report],
        control: Control,
        progress: Callable[[int, int], None],
    ) -> int:
        """Bring the index in line with the documents and `reports`, and return its size.

        A sound index is renewed in place, so that what other processes add meanwhile stays.
        It is marked as unfinished until the end, and a rebuild that was cut off carries on.
        """
        index = self._index
        if not self._can_embed():
            raise StoreError(f"The index cannot be rebuilt. {NO_EMBEDDER}")
        with index.locked():
            state, before = index.state(), set[str]()
            with suppress(Damaged):
                before = set(index.ids("source"))
            if state == "unfit":
                index.drop()
            done = {*before, *index.ids("report")} if state == "unfinished" else set()
            identity = index.mark(unfinished=True)
        stale, waiting = set(before), []
        for candidates in self._everything(passages_of, list(reports), progress):
            control.check()
            stale.difference_update(each.entry.id for each in candidates)
            waiting += [
                each
                for each in candidates
                if each.entry.id not in done and (each.entry.id in before or self._is_wanted(each))
            ]
            if len(waiting) >= _WRITTEN_AT_ONCE:
                self._write(waiting, control, identity)
                waiting = []
        self._write(waiting, control, identity)
        with index.locked():
            self._check_same(identity)
            index.remove(list(stale))
            index.mark(unfinished=False)
            return index.count()

    def _everything(
        self,
        passages_of: Callable[[Document], list[Passage]],
        reports: list[Report],
        progress: Callable[[int, int], None],
    ) -> Iterator[list[Candidate]]:
        hashes, remote = sorted(self._indexable()), self._index.remote
        for done, item in enumerate(work := list[str | Report]([*hashes, *reports])):
            progress(done, len(work))
            if not isinstance(item, str):
                yield entries.of_report(*item, remote)
            elif document := self._documents.get(item):
                yield entries.of_document(document, passages_of(document), remote)
        progress(len(work), len(work))

    def _write(self, chosen: Sequence[Candidate], control: Control, identity: str | None) -> None:
        vectors = []
        for some in batches(chosen, _EMBEDDED_AT_ONCE):
            control.check()
            embedded = self._models.embed([each.embedded_as for each in some])
            if embedded is None:
                raise StoreError(NO_EMBEDDER)
            vectors += list(embedded)
        new = [each.entry for each in chosen]
        hashes = {entry.content_hash for entry in new if entry.kind == "source"}
        with self._index.locked():
            if identity:
                self._check_same(identity)
            elif self._index.is_empty() and self._indexable() - hashes:
                # Or these few entries would hide that the others are missing.
                self._index.mark(unfinished=True)
            # Forgetting takes the same lock, so what another process forgot cannot come back.
            gone = hashes - self._documents.among(hashes)
            rows = [row for row, entry in enumerate(new) if entry.content_hash not in gone]
            self._index.add([new[row] for row in rows], [vectors[row] for row in rows])

    def _check_same(self, identity: str) -> None:
        if self._index.identity() != identity:
            raise StoreError("Another Footnote replaced the index while it was being rebuilt.")

    def _indexable(self) -> set[str]:
        held = self._documents.held()
        return {each.content_hash for each in held if not (each.is_local and self._index.remote)}

    def _is_wanted(self, candidate: Candidate) -> bool:
        return candidate.required or self._models.cached_vector(candidate.embedded_as) is not None

    def _can_embed(self) -> bool:
        return self._models.embed(["memory"]) is not None
