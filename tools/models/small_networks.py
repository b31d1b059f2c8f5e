"""Run an embedder of the user's choice, and the inference model, with torch on the CPU."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

from tools.models.small_pieces import encodable

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_BATCH_PIECES = 1024
_LONGEST_TEXT = 20_000  # Characters; far more than any of the models reads.


class Embedder:
    """Any sentence-transformers model."""

    def __init__(self, name: str, offline: bool) -> None:
        from sentence_transformers import SentenceTransformer

        self._model = SentenceTransformer(name, device="cpu", local_files_only=offline)
        self._lock = threading.Lock()
        self.dimensions = len(self.embed(["size"])[0])

    def embed(self, texts: list[str]) -> list[NDArray[np.float32]]:
        """A unit vector for each text."""
        import numpy as np

        with self._lock, _quickest_precision():
            vectors = self._model.encode(
                [readable(text) for text in texts],
                batch_size=8,
                normalize_embeddings=True,
                show_progress_bar=False,
            )
        return [np.array(vector, dtype=np.float32) for vector in vectors]


class Entailer:
    """A natural-language inference model, which reads two texts together."""

    def __init__(self, name: str, offline: bool) -> None:
        import torch
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        self._tokenizer: Any = AutoTokenizer.from_pretrained(name, local_files_only=offline)
        self._model: Any = AutoModelForSequenceClassification.from_pretrained(
            name, local_files_only=offline, dtype=torch.float32
        ).eval()
        self._lock = threading.Lock()

    def _logits(self, pairs: Sequence[tuple[str, str]]) -> list[Any]:
        import torch

        results: dict[int, Any] = {}
        with self._lock, torch.inference_mode(), _quickest_precision():
            encoded = [
                self._tokenizer(readable(a), readable(b) or ".", truncation=True, max_length=512)
                for a, b in pairs
            ]
            for batch in _batches([len(each["input_ids"]) for each in encoded]):
                inputs = self._tokenizer.pad([encoded[i] for i in batch], return_tensors="pt")
                results.update(zip(batch, self._model(**inputs).logits.float(), strict=True))
        return [results[i] for i in range(len(pairs))]

    def score(self, pairs: list[tuple[str, str]]) -> list[tuple[float, float]]:
        """The probabilities of entailment and of contradiction for each (premise, statement)."""
        label = {name.lower(): i for i, name in self._model.config.id2label.items()}
        rows = [row.softmax(0).tolist() for row in self._logits(pairs)]
        return [(row[label["entailment"]], row[label["contradiction"]]) for row in rows]


def _quickest_precision() -> AbstractContextManager[Any]:
    """Multiply in bfloat16 on a CPU that has instructions for it. Emulated, it would be slower."""
    import torch

    native = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()
    return torch.autocast("cpu", dtype=torch.bfloat16, enabled=native)


def _batches(lengths: list[int]) -> Iterator[list[int]]:
    """Indices in groups of like length, so that little work goes into padding."""
    batch: list[int] = []
    for i in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (
            lengths[i] * (len(batch) + 1) > _BATCH_PIECES or lengths[i] > lengths[batch[0]] * 1.2
        ):
            yield batch
            batch = []
        batch.append(i)
    if batch:
        yield batch


def readable(text: str) -> str:
    """A text that a tokenizer takes, and not far longer than any model reads."""
    return encodable(text[:_LONGEST_TEXT])
