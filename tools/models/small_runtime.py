"""Run models on ONNX Runtime, one input to a core."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

Given = TypeVar("Given")
Result = TypeVar("Result")

_MOST_THREADS = 8


def without_telemetry() -> None:
    """Call this first: the runtime reports to its maker from the moment that it is imported."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def session(model: Path | bytes) -> Any:
    """An ONNX model, ready to run on the CPU."""
    without_telemetry()
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = 1  # One input is too small to share among cores.
    options.enable_cpu_mem_arena = False  # It would keep the largest input's memory for good.
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def side_by_side(work: Callable[[Given], Result], inputs: Sequence[Given]) -> list[Result]:
    """The result for each input, worked out on all cores.

    Run alone, an input needs no padding and has the 8-bit range to itself, so its result depends
    on no other.
    """
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        return list(pool.map(work, inputs))
