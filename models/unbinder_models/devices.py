"""Where torch runs, and in what precision."""

from contextlib import AbstractContextManager

import torch

from unbinder.config.run import DeviceChoice
from unbinder.execution.cuda import cuda_refused


def torch_device(choice: DeviceChoice) -> torch.device:
    """The device for a choice. `auto` falls back to the CPU, and `cuda` does not."""
    if choice != "cpu" and torch.cuda.is_available():
        return torch.device("cuda")
    if choice == "cuda":
        raise cuda_refused(why_no_cuda())
    return torch.device("cpu")


def why_no_cuda() -> str:
    return "torch sees no NVIDIA GPU" if torch.version.cuda else "this torch is built without CUDA"


def mixed_precision(device: torch.device, on_cpu: bool = True) -> AbstractContextManager[object]:
    """A context that computes in bfloat16 where the hardware has it. With float32's range, it needs no loss scaling."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = on_cpu and torch.backends.mkldnn.is_available() and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=native)
