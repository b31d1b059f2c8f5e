"""Run the default embedder and reranker, both small BERTs, in 8-bit integers on ONNX Runtime.

That is about twice as fast as torch on a CPU, and is ready long before sentence-transformers could
be imported.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from tools.models.small_graph import Graph, side_by_side
from tools.models.small_loading import hub_name, model_file
from tools.models.small_networks import readable

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

T = TypeVar("T")

_ATTENTION = ("query", "key", "value")


class _Bert:
    def __init__(self, name: str, offline: bool, pieces: int) -> None:
        files = ("config.json", "tokenizer.json", "model.safetensors")
        config, tokenizer, weights = (model_file(hub_name(name), file, offline) for file in files)
        from safetensors.numpy import load_file
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(tokenizer)
        self._tokenizer.enable_truncation(pieces)
        self._tokenizer.no_padding()
        tensors = {key.removeprefix("bert."): value for key, value in load_file(weights).items()}
        self._head = {k: v for k, v in tensors.items() if k.startswith(("pooler", "classifier"))}
        kinds = ("word", "token_type", "position")
        self._tables = [tensors[f"embeddings.{kind}_embeddings.weight"] for kind in kinds]
        self._session = _encoder(tensors, json.loads(Path(config).read_bytes()))

    def _each(self, inputs: Sequence[tuple[str, ...]], finish: Callable[[Any], T]) -> list[T]:
        """What `finish` makes of the last layer's states, for each text or pair."""
        words, types, positions = self._tables

        def run(texts: tuple[str, ...]) -> T:
            first, *second = map(readable, texts)
            pieces = self._tokenizer.encode(first, second[0] if second else None)
            embedded = words[pieces.ids] + types[pieces.type_ids] + positions[: len(pieces.ids)]
            return finish(self._session.run(None, {"embedded": embedded[None]})[0][0])

        return side_by_side(run, inputs)


class BertEmbedder(_Bert):
    """A MiniLM embedder: the mean of up to 256 pieces."""

    def __init__(self, name: str, offline: bool) -> None:
        super().__init__(name, offline, 256)
        self.dimensions = len(self.embed(["size"])[0])

    def embed(self, texts: list[str]) -> list[NDArray[np.float32]]:
        """A unit vector for each text."""
        import numpy as np

        means = self._each([(text,) for text in texts], lambda states: states.mean(0))
        return [mean / np.linalg.norm(mean) for mean in means]


class BertReranker(_Bert):
    """Scores a passage as an answer to a query."""

    def __init__(self, name: str, offline: bool) -> None:
        super().__init__(name, offline, 512)

    def score(self, pairs: list[tuple[str, str]]) -> list[float]:
        """The logit of each (query, passage)."""
        import numpy as np

        head = self._head

        def logit(states: Any) -> float:
            pooled = np.tanh(head["pooler.dense.weight"] @ states[0] + head["pooler.dense.bias"])
            return float(head["classifier.weight"][0] @ pooled + head["classifier.bias"][0])

        return self._each([(query, text or ".") for query, text in pairs], logit)


def _encoder(tensors: dict[str, Any], config: dict[str, Any]) -> Any:
    graph = Graph(tensors.__getitem__, config)
    inputs = ("embedded", *graph.pair("embeddings.LayerNorm"))
    state = graph.plain("LayerNormalization", *inputs, epsilon=config["layer_norm_eps"])
    for layer in (f"encoder.layer.{n}" for n in range(config["num_hidden_layers"])):
        parts = (graph.linear(state, f"{layer}.attention.self.{p}") for p in _ATTENTION)
        heads = config["num_attention_heads"]
        attended = graph.fused("MultiHeadAttention", *parts, num_heads=heads)
        state = graph.after_attention(state, attended, layer)
    return graph.session({"embedded": "float32"}, state)
