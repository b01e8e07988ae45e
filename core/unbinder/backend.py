"""What a model back end is, and the one that ships with the library: ONNX Runtime."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

from numpy.typing import NDArray

from unbinder.errors import UnbinderError

DeviceChoice = Literal["auto", "cpu", "cuda"]
Device = Literal["cpu", "cuda"]


class Network(Protocol):
    def __call__(self, inputs: Mapping[str, NDArray[Any]]) -> list[NDArray[Any]]:
        """The network's outputs, in order. The first axis of every array is the batch."""


class Backend(Protocol):
    @property
    def device(self) -> Device: ...

    def load(self, folder: Path, name: str, threads: int | None = None) -> Network:
        """The network that a model folder holds under `name`. `threads` limits the cores that one call uses."""


@dataclass(frozen=True, slots=True)
class OnnxBackend:
    device: Device = "cpu"
    threads: int = 0
    """0 uses every core."""

    def load(self, folder: Path, name: str, threads: int | None = None) -> Network:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or self.threads
        # Spinning threads take cores from the workers that read pages.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        providers = ["CUDAExecutionProvider"] * (self.device == "cuda") + ["CPUExecutionProvider"]
        session = onnxruntime.InferenceSession(folder / f"{name}.onnx", options, providers)
        return lambda inputs: session.run(None, dict(inputs))


def onnx_device(choice: DeviceChoice) -> Device:
    """The device ONNX Runtime will use. `auto` falls back to the CPU, and `cuda` does not."""
    if choice == "cpu":
        return "cpu"
    import onnxruntime

    if "CUDAExecutionProvider" in onnxruntime.get_available_providers():
        return "cuda"
    if choice == "cuda":
        raise UnbinderError("--device cuda needs onnxruntime-gpu and an NVIDIA GPU; use --device auto or cpu")
    return "cpu"
