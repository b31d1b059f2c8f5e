"""Find files by their meaning as well as by their words.

A search has only to find the file, which is then ranked passage by passage. So a few vectors for
each will do, where one for every stretch would take ten times as long to make.
"""

import time
from collections.abc import Collection, Mapping

from tools.memory.files import FileStore
from tools.models.small import SmallModels
from tools.reading.folders import path_of, shown
from tools.records.events import EventStream, FilesProgress
from utils.control import Control

_OPENING, _LATER = 3, 5  # Stretches: those with the title and abstract, and others spread evenly.
_LEAST_COSINE = 0.3  # Below it, a stretch is on another subject.
_WORDS_WEIGHT = 0.15  # Of the best match by words, beside a cosine.
_EVERY = (
    3  # One place in so many is kept for words, which also cover the stretches without a vector.
)
_CANDIDATES = 100


class Meaning:
    """Without an embedder, files are found by their words alone."""

    def __init__(self, small: SmallModels | None, model: str, events: EventStream) -> None:
        self._small = small
        self._model = model
        self._events = events

    def index(
        self, store: FileStore, urls: Collection[str], control: Control, seconds: float
    ) -> int | None:
        """Make the vectors that are missing, for so long at most. Returns how many files are left.

        None if there is no embedder. Raises Cancelled, and keeps what was made.
        """
        if not (self._small and (model := self._mark())):
            return None
        deadline, missing = time.monotonic() + seconds, store.without_vectors(urls, model)
        for number, (url, stamp, title) in enumerate(missing):
            control.check()
            if time.monotonic() > deadline:
                return len(missing) - number
            stretches = store.stretches(url)
            ids, later = list(stretches), len(stretches) - _OPENING
            spread = (ids[_OPENING + later * n // _LATER] for n in range(_LATER) if later > 0)
            chosen = list(dict.fromkeys([*ids[:_OPENING], *spread]))
            vectors = self._small.embed([f"{title}\n{stretches[n]}" for n in chosen])
            if chosen and vectors is not None:
                store.put_vectors(url, stamp, model, chosen, vectors.tobytes())
            name = f"{shown(path_of(url).name)} (by meaning)"
            self._events.emit(FilesProgress(number + 1, len(missing), name))
        return 0

    def search(
        self, store: FileStore, query: str, shown_as: Mapping[str, str], limit: int
    ) -> list[tuple[str, int]]:
        """The best matches, each with its best stretch. Two that are `shown_as` one count once."""
        by_words = store.search(query, shown_as, max(2 * limit, _CANDIDATES))
        by_meaning = self._nearest(store, query, shown_as)
        best = max((score for score, _ in by_words.values()), default=1.0)
        # A file that has no vectors yet must not lose to all that have.
        usual = max((by_meaning[url][0] for url in by_words if url in by_meaning), default=0.0)
        ranked = []
        for url in {*by_words, *(u for u, (cos, _) in by_meaning.items() if cos >= _LEAST_COSINE)}:
            score, stretch = by_words.get(url, (0.0, 0))
            cosine, nearest = by_meaning.get(url, (usual * score / best, 0))
            is_by_words = stretch and (2 * score >= best or cosine < _LEAST_COSINE)
            total = cosine + _WORDS_WEIGHT * score / best
            ranked.append((-total, url, stretch if is_by_words else nearest or stretch))
        places = {url: _EVERY * n + 0.5 for n, url in enumerate(by_words)}
        order = [
            (min(n, places.get(url, n)), url, stretch)
            for n, (_, url, stretch) in enumerate(sorted(ranked))
        ]
        found: dict[str, int] = {}
        for _, url, stretch in sorted(order):
            found.setdefault(shown_as[url], stretch)
        return list(found.items())[: max(limit, 0)]

    def _nearest(
        self, store: FileStore, query: str, urls: Collection[str]
    ) -> dict[str, tuple[float, int]]:
        """Each file's greatest cosine with the query, and the stretch that has it."""
        if not self._small or (asked := self._small.embed([query])) is None:
            return {}
        import numpy as np

        nearest = {}
        for url, stretches, vectors in store.vectors(urls, self._mark()):
            cosines = np.frombuffer(vectors, np.float32).reshape(len(stretches), -1) @ asked[0]
            nearest[url] = float(cosines.max()), stretches[cosines.argmax()]
        return nearest

    def _mark(self) -> str:
        """What vectors are kept under. It tells apart even two models of one name."""
        probe = self._small.embed(["size"]) if self._small else None
        if probe is None:
            return ""
        return f"{self._model} {probe.size} {probe.argmax()} {probe.argmin()}"
