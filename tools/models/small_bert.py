"""Run the default embedder and reranker, both small BERTs, in 8-bit integers on ONNX Runtime.

That is about twice as fast as torch on a CPU, and is ready long before sentence-transformers could
be imported. The graph is built from the models' ordinary weights, so it needs no other
download.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from tools.models.small_loading import hub_name, model_file
from tools.models.small_networks import readable

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

T = TypeVar("T")

_MOST_THREADS = 8
_CONTRIB = "com.microsoft"


class _Bert:
    _is_exact = False

    def __init__(self, name: str, offline: bool, pieces: int) -> None:
        files = ("config.json", "tokenizer.json", "model.safetensors")
        config, tokenizer, weights = (model_file(hub_name(name), file, offline) for file in files)
        # By default the runtime reports to its maker, from the moment that it is imported.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from safetensors.numpy import load_file
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(tokenizer)
        self._tokenizer.enable_truncation(pieces)
        self._tokenizer.no_padding()
        tensors = {key.removeprefix("bert."): value for key, value in load_file(weights).items()}
        self._head = {k: v for k, v in tensors.items() if k.startswith(("pooler", "classifier"))}
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.intra_op_num_threads = 1  # One input is too small to share among cores.
        graph = _Graph(tensors, json.loads(Path(config).read_bytes()), self._is_exact).serialized()
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def _each(self, inputs: Sequence[tuple[str, ...]], finish: Callable[[Any], T]) -> list[T]:
        """What `finish` makes of the last layer's states, for each text or pair.

        Run alone, an input needs no padding and has the 8-bit range to itself, so its result
        depends on no other.
        """
        import numpy as np

        def run(texts: tuple[str, ...]) -> T:
            first, *second = map(readable, texts)
            pieces = self._tokenizer.encode(first, second[0] if second else None)
            given = {"ids": pieces.ids, "types": pieces.type_ids}
            feed = {key: np.array([values], np.int32) for key, values in given.items()}
            return finish(self._session.run(None, feed)[0][0])

        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
            return list(pool.map(run, inputs))


class BertEmbedder(_Bert):
    """all-MiniLM-L6-v2: the mean of up to 256 pieces."""

    def __init__(self, name: str, offline: bool) -> None:
        super().__init__(name, offline, 256)
        self.dimensions = len(self.embed(["size"])[0])

    def embed(self, texts: list[str]) -> list[NDArray[np.float32]]:
        """A unit vector for each text."""
        import numpy as np

        means = self._each([(text,) for text in texts], lambda states: states.mean(0))
        return [mean / np.linalg.norm(mean) for mean in means]


class ExactBertEmbedder(BertEmbedder):
    """The same in floating point."""

    _is_exact = True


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


class _Graph:
    """BERT's encoder, in the runtime's fused operators."""

    def __init__(self, tensors: dict[str, Any], config: dict[str, Any], is_exact: bool) -> None:
        self._tensors, self._config, self._is_exact = tensors, config, is_exact
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def serialized(self) -> bytes:
        from onnx import TensorProto, helper

        tables = (
            f"embeddings.{kind}_embeddings.weight" for kind in ("word", "position", "token_type")
        )
        state = self._node(
            "EmbedLayerNormalization",
            [
                "ids",
                "types",
                *(self._tensors[key] for key in tables),
                *self._pair("embeddings.LayerNorm"),
            ],
            epsilon=self._config["layer_norm_eps"],
        )
        for number in range(self._config["num_hidden_layers"]):
            state = self._layer(state, f"encoder.layer.{number}")
        inputs = [
            helper.make_tensor_value_info(n, TensorProto.INT32, [1, "n"]) for n in ("ids", "types")
        ]
        output = helper.make_tensor_value_info(state, TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "bert", inputs, [output], self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)]
        return bytes(
            helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()
        )

    def _layer(self, state: str, name: str) -> str:
        parts = [
            self._linear(state, f"{name}.attention.self.{part}")
            for part in ("query", "key", "value")
        ]
        attended = self._node(
            "MultiHeadAttention", parts, num_heads=self._config["num_attention_heads"]
        )
        state = self._add(state, attended, f"{name}.attention.output")
        widened = self._node("Gelu", [self._linear(state, f"{name}.intermediate.dense")])
        return self._add(state, widened, f"{name}.output")

    def _add(self, state: str, change: str, name: str) -> str:
        inputs = [self._linear(change, f"{name}.dense"), state, *self._pair(f"{name}.LayerNorm")]
        return self._node("SkipLayerNormalization", inputs, epsilon=self._config["layer_norm_eps"])

    def _linear(self, state: str, name: str) -> str:
        import numpy as np

        weight, bias = self._pair(name)
        if self._is_exact:
            product = self._node("MatMul", [state, np.ascontiguousarray(weight.T)], domain="")
            return self._node("Add", [product, bias], domain="")
        # Seven bits, since AVX2 adds pairs of products in 16 and would overflow on eight.
        scales = np.maximum(np.abs(weight).max(1), 1e-8) / 64
        whole = np.ascontiguousarray(np.round(weight.T / scales).astype(np.int8))
        return self._node("DynamicQuantizeMatMul", [state, whole, scales, "", bias])

    def _pair(self, name: str) -> tuple[Any, Any]:
        return self._tensors[f"{name}.weight"], self._tensors[f"{name}.bias"]

    def _node(
        self, operator: str, inputs: Sequence[Any], domain: str = _CONTRIB, **attributes: Any
    ) -> str:
        """Add an operator on names and arrays, and return its result's name."""
        from onnx import helper, numpy_helper

        result, names = f"n{len(self._nodes)}", []
        for place, given in enumerate(inputs):
            names.append(given if isinstance(given, str) else f"{result}_{place}")
            if not isinstance(given, str):
                self._constants.append(numpy_helper.from_array(given, names[-1]))
        # This one insists on giving a mask too, which a single input has no use for.
        results = [result, "mask"] if operator == "EmbedLayerNormalization" else [result]
        self._nodes.append(helper.make_node(operator, names, results, domain=domain, **attributes))
        return result
