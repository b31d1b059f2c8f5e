"""Run the default embedder and reranker, both small BERTs, in 8-bit integers on ONNX Runtime.

That is about twice as fast as torch on a CPU, and is ready long before sentence-transformers could
be imported.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from tools.models.small_export import INPUTS, Kind, exported
from tools.models.small_loading import hub_name, model_file
from tools.models.small_networks import readable
from tools.models.small_runtime import side_by_side

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

T = TypeVar("T")


class _Bert:
    def __init__(self, name: str, offline: bool, kind: Kind, pieces: int) -> None:
        files = ("config.json", "tokenizer.json", "model.safetensors")
        _, tokenizer, weights = (model_file(hub_name(name), file, offline) for file in files)
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(tokenizer)
        self._tokenizer.enable_truncation(pieces)
        self._tokenizer.no_padding()
        self._session = exported(hub_name(name), Path(weights).parent, kind)

    def _each(self, inputs: Sequence[tuple[str, ...]], finish: Callable[[Any], T]) -> list[T]:
        """What `finish` makes of the model's output, for each text or pair."""

        def run(texts: tuple[str, ...]) -> T:
            first, *second = map(readable, texts)
            pieces = self._tokenizer.encode(first, second[0] if second else None)
            feed = dict(zip(INPUTS, ([pieces.ids], [pieces.type_ids]), strict=True))
            return finish(self._session.run(None, feed)[0][0])

        return side_by_side(run, inputs)


class BertEmbedder(_Bert):
    """A MiniLM embedder: the mean of up to 256 pieces."""

    def __init__(self, name: str, offline: bool) -> None:
        super().__init__(name, offline, "AutoModel", 256)
        self.dimensions = len(self.embed(["size"])[0])

    def embed(self, texts: list[str]) -> list[NDArray[np.float32]]:
        """A unit vector for each text."""
        import numpy as np

        means = self._each([(text,) for text in texts], lambda states: states.mean(0))
        return [mean / np.linalg.norm(mean) for mean in means]


class BertReranker(_Bert):
    """Scores a passage as an answer to a query."""

    def __init__(self, name: str, offline: bool) -> None:
        super().__init__(name, offline, "AutoModelForSequenceClassification", 512)

    def score(self, pairs: list[tuple[str, str]]) -> list[float]:
        """The logit of each (query, passage)."""
        return self._each([(query, text or ".") for query, text in pairs], lambda row: row.item())
