"""Build DeBERTa's graph for ONNX Runtime from its ordinary weights."""

from collections.abc import Callable, Mapping
from typing import Any

from tools.models.small_runtime import session

_FUSED = "com.microsoft"


class Graph:
    """Operators on names and arrays. `weights` gives a tensor for its key."""

    def __init__(self, weights: Callable[[str], Any], config: Mapping[str, Any]) -> None:
        self._weights, self._config = weights, config
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def plain(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Add a standard operator, and return its result's name."""
        return self.fused(operator, *inputs, domain="", **attributes)

    def fused(self, operator: str, *inputs: Any, domain: str = _FUSED, **attributes: Any) -> str:
        """Add one of the runtime's own operators, and return its result's name."""
        from onnx import helper, numpy_helper

        result, names = f"n{len(self._nodes)}", []
        for place, given in enumerate(inputs):
            names.append(given if isinstance(given, str) else f"{result}_{place}")
            if not isinstance(given, str):
                self._constants.append(numpy_helper.from_array(given, names[-1]))
        self._nodes.append(helper.make_node(operator, names, [result], domain=domain, **attributes))
        return result

    def pair(self, name: str) -> tuple[Any, Any]:
        """A layer's weight and bias."""
        return self._weights(f"{name}.weight"), self._weights(f"{name}.bias")

    def linear(self, state: str, name: str) -> str:
        """A linear layer in 8-bit integers."""
        import numpy as np

        weight, bias = self.pair(name)
        # Seven bits, since AVX2 adds pairs of products in 16 and would overflow on eight.
        scales = np.maximum(np.abs(weight).max(1), 1e-8) / 64
        whole = np.ascontiguousarray(np.round(weight.T / scales).astype(np.int8))
        # One huge piece would flatten all others under the one scale that the operator uses.
        size = self.plain("ReduceMax", self.plain("Abs", state), axes=[-1])
        product = self.fused("DynamicQuantizeMatMul", self.plain("Div", state, size), whole, scales)
        return self.plain("Add", self.plain("Mul", product, size), bias)

    def after_attention(self, state: str, attended: str, layer: str) -> str:
        """The rest of an encoder's layer."""
        state = self._added(state, attended, f"{layer}.attention.output")
        widened = self.fused("Gelu", self.linear(state, f"{layer}.intermediate.dense"))
        return self._added(state, widened, f"{layer}.output")

    def session(self, inputs: Mapping[str, str], output: str) -> Any:
        """The graph, ready to run. `inputs` have the names of their numpy types."""
        import numpy as np
        from onnx import helper

        *given, result = (
            helper.make_tensor_value_info(n, helper.np_dtype_to_tensor_dtype(np.dtype(kind)), None)
            for n, kind in (*inputs.items(), (output, "float32"))
        )
        graph = helper.make_graph(self._nodes, "encoder", given, [result], self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
        return session(model.SerializeToString())

    def _added(self, state: str, change: str, name: str) -> str:
        inputs = (self.linear(change, f"{name}.dense"), state, *self.pair(f"{name}.LayerNorm"))
        return self.fused("SkipLayerNormalization", *inputs, epsilon=self._config["layer_norm_eps"])
