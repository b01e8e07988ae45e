"""Where torch runs, and in what precision."""

from contextlib import AbstractContextManager

import torch

from unbinder.config.run import DeviceChoice
from unbinder.execution.cuda import cuda_refused


def torch_device(choice: DeviceChoice) -> torch.device:
    """`auto` falls back to the CPU, and `cuda` does not."""
    if choice != "cpu" and torch.cuda.is_available():
        return torch.device("cuda")
    if choice == "cuda":
        raise cuda_refused(why_no_cuda())
    return torch.device("cpu")


def why_no_cuda() -> str:
    return "torch sees no NVIDIA GPU" if torch.version.cuda else "this torch is built without CUDA"


def mixed_precision(device: torch.device, on_cpu: bool = True) -> AbstractContextManager[object]:
    """bfloat16 where the hardware has it. Its range is float32's, so the loss needs no scaling."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = on_cpu and torch.backends.mkldnn.is_available() and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=native)
