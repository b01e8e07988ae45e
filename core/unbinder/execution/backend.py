"""What a model back end is, and the one that ships with the library: ONNX Runtime."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from unbinder.config.run import Device
from unbinder.errors import UnbinderError

Inputs = Mapping[str, NDArray[Any]]
Outputs = list[NDArray[Any]]

FULL_PRECISION = frozenset({"head"})
"""Networks too small to gain from half precision, whose outputs are calibrated."""
OUT_OF_MEMORY = re.compile(r"out of memory|allocate memory|ALLOC_FAILED|bad_alloc", re.IGNORECASE)
"""ONNX Runtime has no exception of its own for this."""
CUDA_OPTIONS = {"cudnn_conv_algo_search": "HEURISTIC", "arena_extend_strategy": "kSameAsRequested"}
"""By default every new shape is benchmarked, and each network's memory grows by doubling."""


class Network(Protocol):
    def __call__(self, inputs: Inputs, /) -> Outputs:
        """The network's outputs, in order. The first axis of every array is the batch."""


class Backend(Protocol):
    """A way to load networks on one device."""

    @property
    def device(self) -> Device: ...

    def __hash__(self) -> int:
        """Loaded networks are kept by their back end."""

    def load(self, folder: Path, name: str, threads: int | None = None) -> Network:
        """The network that a model folder holds under `name`. `threads` limits the cores that one call uses."""


@dataclass(frozen=True, slots=True)
class OnnxBackend:
    device: Device = "cpu"
    threads: int = 0
    """0 uses every core."""
    half: bool = False

    def load(self, folder: Path, name: str, threads: int | None = None) -> Network:
        options = session_options(threads or self.threads)
        return onnx_network(folder / f"{name}.onnx", self.device, options, self.half and name not in FULL_PRECISION)


def session_options(threads: int) -> Any:
    """ONNX Runtime's options for a session that shares the machine with the workers."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4  # every error is also raised
    # Spinning threads take cores from the workers that read pages.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return options


def onnx_network(model: Path | bytes, device: Device, options: Any, half: bool) -> Network:
    """The model as a function of arrays, which splits batches that do not fit and survives overflow."""
    full = partial(_session, model, device, options)
    if not half:
        return SplitOnOom(full())
    import onnxruntime

    # The level above only rearranges data for a CPU, and can ask for half-precision kernels that do not exist.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    return SplitOnOom(without_overflow(_session(_in_half_precision(model), device, options), full))


def _session(model: Path | bytes, device: Device, options: Any) -> Network:
    import onnxruntime

    providers: list[Any] = ["CPUExecutionProvider"]
    if device == "cuda":
        onnxruntime.preload_dlls()  # finds the CUDA libraries that torch installed
        providers.insert(0, ("CUDAExecutionProvider", CUDA_OPTIONS))
    session = onnxruntime.InferenceSession(model, options, providers)
    # Left alone, ONNX Runtime moves to the CPU with no more than a warning.
    session.disable_fallback()
    if device == "cuda" and "CUDAExecutionProvider" not in session.get_providers():
        raise UnbinderError("ONNX Runtime could not load its CUDA provider")
    return lambda inputs: session.run(None, dict(inputs))


def _in_half_precision(model: Path | bytes) -> bytes:
    import onnx
    from onnxruntime.transformers.float16 import convert_float_to_float16

    graph = onnx.load_from_string(model.read_bytes() if isinstance(model, Path) else model)
    return convert_float_to_float16(graph, keep_io_types=True).SerializeToString()


def without_overflow(half: Network, load_full: Callable[[], Network]) -> Network:
    """The half-precision network, but a batch that goes past its largest number, 65,504, is run again in full."""
    full = cache(load_full)

    def network(inputs: Inputs) -> Outputs:
        outputs = half(inputs)
        return outputs if all(np.isfinite(output).all() for output in outputs) else full()(inputs)

    return network


def rows_of(inputs: Inputs) -> int:
    return len(next(iter(inputs.values())))


class SplitOnOom:
    """Splits a batch that does not fit in memory, and from then on splits any as large without trying it."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.too_large = float("inf")

    def __call__(self, inputs: Inputs) -> Outputs:
        rows, size = rows_of(inputs), sum(array.size for array in inputs.values())
        if rows == 1 or size < self.too_large:
            try:
                return self.network(inputs)
            except Exception as error:
                if not (isinstance(error, MemoryError) or OUT_OF_MEMORY.search(str(error))):
                    raise
        # Out here, the error no longer holds on to the failed attempt's memory.
        if rows == 1:
            raise UnbinderError("out of memory on a single input; stop other programs on the GPU, or use --device cpu")
        self.too_large = min(self.too_large, size)
        halves = (slice(rows // 2), slice(rows // 2, rows))
        parts = [self({name: array[half] for name, array in inputs.items()}) for half in halves]
        return [np.concatenate(outputs) for outputs in zip(*parts, strict=True)]
