"""Run an embedder of the user's choice, with torch on the CPU."""

from __future__ import annotations

import threading
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

from tools.models.small_pieces import encodable

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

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


def _quickest_precision() -> AbstractContextManager[Any]:
    """Multiply in bfloat16 on a CPU that has instructions for it. Emulated, it would be slower."""
    import torch

    native = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()
    return torch.autocast("cpu", dtype=torch.bfloat16, enabled=native)


def readable(text: str) -> str:
    """A text that a tokenizer takes, and not far longer than any model reads."""
    return encodable(text[:_LONGEST_TEXT])
