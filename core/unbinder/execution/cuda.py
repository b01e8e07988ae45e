"""Which GPUs there are and whether ONNX Runtime can use them, found out without taking any of their memory."""

import ctypes
import os
from functools import cache

import numpy as np

from unbinder.config.run import Device
from unbinder.errors import UnbinderError
from unbinder.execution.backend import onnx_network, session_options

DRIVER = "libcuda.so.1"
VISIBLE = "CUDA_VISIBLE_DEVICES"
TRIAL_SECONDS = 120


def cuda_refused(obstacle: str) -> UnbinderError:
    return UnbinderError(f"--device cuda cannot be used, because {obstacle}; use --device auto or cpu")


@cache
def _gpu_count() -> int | None:
    """How many GPUs the driver finds; None without a driver."""
    try:
        driver = ctypes.CDLL(DRIVER)
    except OSError:
        return None
    count = ctypes.c_int()
    return 0 if driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count)) else count.value


def visible_gpus() -> tuple[str, ...]:
    """The GPUs that this process may use, as CUDA_VISIBLE_DEVICES names them."""
    count = _gpu_count() or 0
    return tuple(os.environ[VISIBLE].split(",")[:count] if VISIBLE in os.environ else map(str, range(count)))


def gpu_names() -> list[str]:
    names = [ctypes.create_string_buffer(256) for _ in range(_gpu_count() or 0)]
    for number, name in enumerate(names):
        ctypes.CDLL(DRIVER).cuDeviceGetName(name, len(name), number)
    return [name.value.decode() for name in names]


def why_no_gpu() -> str:
    """Why there is no GPU to use; empty when there is one."""
    if _gpu_count() is None:
        return "this machine has no NVIDIA driver"
    hidden = f" with {VISIBLE}={os.environ[VISIBLE]!r}" if VISIBLE in os.environ else ""
    return "" if _gpu_count() else f"the NVIDIA driver finds no GPU{hidden}"


@cache
def why_no_onnx_cuda() -> str:
    """Why ONNX Runtime cannot use the GPU, by a trial in another process; empty when it can."""
    import onnxruntime

    from unbinder.execution.workers import WorkerFailure, Workers

    if "CUDAExecutionProvider" not in onnxruntime.get_available_providers():
        return "ONNX Runtime is its CPU build, which scripts/gpu replaces"
    with Workers(1, TRIAL_SECONDS) as apart:
        device: Device = "cuda"
        tried = apart.call(try_convolution, device)
    fault = tried.reason if isinstance(tried, WorkerFailure) else tried
    return fault and f"onnxruntime-gpu does not work here ({fault})"


def try_convolution(device: Device) -> str:
    """What goes wrong, if anything. The provider is listed even when cuDNN is missing or the driver is too old."""
    from onnx import parser

    model = parser.parse_model(
        '<ir_version: 8, opset_import: ["" : 17]> trial (float[1,1,3,3] x) => (float[1,1,1,1] y) { y = Conv(x, x) }'
    )
    try:
        network = onnx_network(model.SerializeToString(), device, session_options(1), half=True)
        return "" if network({"x": np.ones((1, 1, 3, 3), np.float32)})[0].item() == 9 else "it gives wrong answers"
    except Exception as error:
        return str(error)
