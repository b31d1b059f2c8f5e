"""Ask Flan-T5 whether a premise bears a statement out, and read the answer from its logits."""

import platform
import threading
import warnings
from typing import Any

from tools.models.small_loading import model_file
from tools.models.small_pieces import encodable

_QUESTION = (
    "Premise: {premise}\n\nHypothesis: {statement}\n\n"
    "Does the premise entail the hypothesis? Yes or no?"
)
_ANSWERS = ("Yes", "No")
_PREMISE_CHARACTERS = 1800
_STATEMENT_CHARACTERS = 800
_FILES = ("config.json", "tokenizer.json", "model.safetensors")


class Affirmer:
    """A Flan-T5 model that is run for one step, with only the answers' first tokens as output."""

    def __init__(self, name: str, offline: bool) -> None:
        from tokenizers import Tokenizer

        config, tokenizer, weights = (model_file(name, file, offline) for file in _FILES)
        self._tokenizer = Tokenizer.from_file(tokenizer)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._model = _build(config, weights)
        answers = [self._tokenizer.encode(answer).ids[0] for answer in _ANSWERS]
        self._head = _read(weights, "lm_head.weight", answers)
        self._lock = threading.Lock()

    def score(self, pairs: list[tuple[str, str]]) -> list[float]:
        """The probability of "Yes" for each (premise, statement)."""
        return [self._ask(premise, statement) for premise, statement in pairs]

    def _ask(self, premise: str, statement: str) -> float:
        import torch

        question = _QUESTION.format(
            premise=premise[:_PREMISE_CHARACTERS], statement=statement[:_STATEMENT_CHARACTERS]
        )
        with self._lock, torch.inference_mode():
            ids = torch.tensor([self._tokenizer.encode(encodable(question)).ids])
            start = torch.zeros((1, 1), dtype=torch.long)
            state = self._model(input_ids=ids, decoder_input_ids=start, use_cache=False)
            yes, _ = (self._head @ state.last_hidden_state[0, 0]).softmax(0).tolist()
        return float(yes)


def _read(weights: str, key: str, rows: list[int] | None = None) -> Any:
    """One tensor. The file is mapped anew each time, so that its 1 GB is never resident at once."""
    from safetensors import safe_open

    with safe_open(weights, "pt") as file:
        tensor = file.get_tensor(key)
        return (tensor if rows is None else tensor[rows]).float().clone()


def _build(config: str, weights: str) -> Any:
    import torch
    from transformers import T5Config, T5Model

    with torch.device("meta"):
        model: Any = T5Model(T5Config.from_json_file(config))
    # On ARM, torch's float kernels are the quicker ones.
    int8 = platform.machine().lower() in ("x86_64", "amd64")
    vocabulary = torch.nn.Parameter(_read(weights, "shared.weight"), requires_grad=False)
    for key, module in list(model.named_modules()):
        if key.endswith(("shared", "embed_tokens")):
            module.weight = vocabulary
        elif int8 and isinstance(module, torch.nn.Linear):
            model.set_submodule(key, _int8_layer(_read(weights, f"{key}.weight")))
        elif hasattr(module, "weight"):
            module.weight = torch.nn.Parameter(_read(weights, f"{key}.weight"), requires_grad=False)
    return model.eval()


def _int8_layer(weight: Any) -> Any:
    """A linear layer in 8-bit integers, about twice as fast and a quarter of the size."""
    import torch
    from torch.ao.nn.quantized.dynamic import Linear

    scales = (weight.abs().amax(1) / 127).clamp(min=1e-8).double()
    zeros = torch.zeros(len(scales), dtype=torch.long)
    with warnings.catch_warnings(action="ignore"):  # Torch announces a move to another package.
        layer: Any = Linear(1, 1, bias_=False)  # type: ignore[no-untyped-call]
        layer.set_weight_bias(
            torch.quantize_per_channel(weight, scales, zeros, 0, torch.qint8), None
        )
    multiply = layer.forward

    def forward(rows: Any) -> Any:
        # A few of T5's tokens have huge activations, which would flatten all others under the one
        # scale that torch uses. So each token is brought to the same range first.
        size = rows.abs().amax(-1, keepdim=True).clamp_(min=1e-6)
        return multiply(rows / size).mul_(size)

    layer.forward = forward
    layer.weight = None  # T5 looks at this attribute, and unpacking the weights is slow.
    return layer
