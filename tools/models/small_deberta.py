"""Run a DeBERTa-v3 entailment model in 8-bit integers on ONNX Runtime.

The graph is our own. The libraries' quantisers are either much slower, or give all pieces of a
text one scale, which ruins this model's answers. With the quick model, on up to 30 of the
benchmark's clauses and one core of an AMD EPYC with AVX2:

                                           CPU ms a clause   Peak MB   Mean change in a probability
    This graph                                   222            552
    ONNX Runtime's dynamic quantisation          254            579          0.20
    Its 8-bit blocks (MatMulNBits)               399            587          0.03
    Those, in each layer's last product only     322            672          0.07
    transformers, in floating point              645          1,536          0.03
    torch's dynamic quantisation                 430          1,534          0.29
"""

import json
import math
from pathlib import Path
from typing import Any, NamedTuple

from tools.models.small_graph import Graph
from tools.models.small_loading import model_file
from tools.models.small_networks import readable

_MOST_PIECES = 512
_FILES = ("config.json", "tokenizer.json", "model.safetensors")


class Entailment(NamedTuple):
    """The chances that a premise bears a statement out, and that it says otherwise."""

    entailed: float
    contradicted: float


class Entailer:
    """Reads a premise and a statement together."""

    def __init__(self, name: str, offline: bool) -> None:
        from tokenizers import Tokenizer

        config, tokenizer, self._file = (model_file(name, file, offline) for file in _FILES)
        self._config = json.loads(Path(config).read_bytes())
        self._tokenizer = Tokenizer.from_file(tokenizer)
        self._tokenizer.enable_truncation(_MOST_PIECES)
        self._tokenizer.no_padding()
        distances = self._weights("deberta.encoder.rel_embeddings.weight")
        distances = self._normal(distances, "deberta.encoder.LayerNorm")
        # A session for each layer, since the runtime copies a whole graph twice while it loads it.
        self._layers = [
            self._layer(f"deberta.encoder.layer.{number}", distances)
            for number in range(self._config["num_hidden_layers"])
        ]

    def score(self, pairs: list[tuple[str, str]]) -> list[Entailment]:
        """The answer for each (premise, statement)."""
        return list(map(self._read, pairs))

    def _read(self, pair: tuple[str, str]) -> Entailment:
        import numpy as np

        ids = self._tokenizer.encode(readable(pair[0]), readable(pair[1]) or ".").ids
        words = self._weights("deberta.embeddings.word_embeddings.weight", ids)
        state = self._normal(words, "deberta.embeddings.LayerNorm")[None]
        used, places = np.unique(self._buckets(len(ids)), return_inverse=True)
        shape = (self._config["num_attention_heads"], len(ids), len(ids))
        places = places.reshape(shape[1:]).astype(np.int32)
        feed = {
            "used": used,
            "ahead": np.broadcast_to(places, shape).copy(),
            "behind": np.broadcast_to(places.T, shape).copy(),
        }
        for layer in self._layers:
            state = layer.run(None, {"state": state, **feed})[0]
        pooled = self._linear(state[0, 0], "pooler.dense")
        pooled *= (1 + np.vectorize(math.erf)(pooled / math.sqrt(2))) / 2  # GELU
        odds, label = np.exp(self._linear(pooled, "classifier")), self._config["label2id"]
        yes, no = (float(odds[label[n]] / odds.sum()) for n in ("entailment", "contradiction"))
        return Entailment(yes, no)

    def _buckets(self, length: int) -> Any:
        """For each two pieces, the row of their distance: exact if near, logarithmic if far."""
        import numpy as np

        span = self._config["position_buckets"]
        apart, near = np.subtract.outer(np.arange(length), np.arange(length)), span // 2
        far = np.log(np.maximum(abs(apart), near) / near) / math.log((_MOST_PIECES - 1) / near)
        rows = np.where(abs(apart) <= near, abs(apart), np.ceil(far * (near - 1)) + near)
        return (rows * np.sign(apart) + span).clip(0, 2 * span - 1).astype(np.int64)

    def _layer(self, name: str, distances: Any) -> Any:
        """Attention adds to what two pieces make of each other what each makes of the distance."""
        import numpy as np

        graph, heads = Graph(self._weights, self._config), self._config["num_attention_heads"]
        scale = (3 * self._config["hidden_size"] / heads) ** -0.5
        keys = [f"{name}.attention.self.{part}_proj" for part in ("query", "key", "value")]
        query, key, value = (graph.linear("state", each) for each in keys)

        def by_distance(content: str, projection: str, places: str) -> str:
            table = scale * self._linear(distances, projection).reshape(len(distances), heads, -1)
            rows = graph.plain("Gather", table, "used")
            split = graph.plain("Reshape", content, np.array([-1, *table.shape[1:]]))
            products = graph.plain(
                "MatMul",
                graph.plain("Transpose", split, perm=[1, 0, 2]),
                graph.plain("Transpose", rows, perm=[1, 2, 0]),
            )
            return graph.plain("GatherElements", products, places, axis=2)

        behind = graph.plain("Transpose", by_distance(key, keys[0], "behind"), perm=[0, 2, 1])
        bias = graph.plain("Add", by_distance(query, keys[1], "ahead"), behind)
        inputs = (query, key, value, "", "", graph.plain("Unsqueeze", bias, np.array([0])))
        attended = graph.fused("MultiHeadAttention", *inputs, num_heads=heads, scale=scale)
        kinds = {"state": "float32", "used": "int64", "ahead": "int32", "behind": "int32"}
        return graph.session(kinds, graph.after_attention("state", attended, name))

    def _weights(self, key: str, rows: list[int] | None = None) -> Any:
        """A tensor, or some rows of it. The file is mapped anew, so that it is never resident."""
        import numpy as np
        from safetensors import safe_open

        with safe_open(self._file, "np") as file:
            if rows is None:
                return file.get_tensor(key).astype(np.float32)
            table = file.get_slice(key)
            return np.concatenate([table[row : row + 1] for row in rows]).astype(np.float32)

    def _linear(self, state: Any, name: str) -> Any:
        return state @ self._weights(f"{name}.weight").T + self._weights(f"{name}.bias")

    def _normal(self, rows: Any, name: str) -> Any:
        spread = (rows.var(-1, keepdims=True) + self._config["layer_norm_eps"]) ** 0.5
        normal = (rows - rows.mean(-1, keepdims=True)) / spread
        return normal * self._weights(f"{name}.weight") + self._weights(f"{name}.bias")
