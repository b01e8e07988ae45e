"""Choosing the devices and the back end that the networks run on."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Self

from unbinder.config.pages import EncoderSettings
from unbinder.config.run import Device, DeviceChoice
from unbinder.execution import cuda
from unbinder.execution.backend import Backend, OnnxBackend
from unbinder.execution.cache import cached
from unbinder.execution.calls import RemoteBackend, Route
from unbinder.execution.model_processes import RemoteOcr, model_processes
from unbinder.execution.workers import Executor, WorkerFailure, Workers, usable_cores
from unbinder.payload import key_of
from unbinder.pipeline.runtime import Runtime
from unbinder.progress import SILENT, Progress
from unbinder_models.handwriting import handwriting_reader
from unbinder_models.torch_backend import TorchBackend, why_no_torch_cuda


@dataclass(frozen=True, slots=True)
class Placement:
    """Where the networks run."""

    backend: Backend
    reason: str
    gpus: tuple[str, ...] = ()
    """Each gets a process that holds the networks. With none, every process holds those it needs."""
    ocr_device: Device = "cpu"
    shares_ocr: bool = False
    """Whether the GPUs' processes run OCR's networks too."""

    @classmethod
    def on_cpu(cls, why: str, threads: int = 0) -> Self:
        return cls(OnnxBackend("cpu", threads), f"The networks run on the CPU, because {why}.")


def place(choice: DeviceChoice, threads: int = 0) -> Placement:
    """`auto` falls back to the CPU, and `cuda` does not. Without an NVIDIA driver, no runtime is even imported."""
    if choice == "cpu":
        return Placement.on_cpu("that was asked for", threads)
    obstacle = cuda.why_no_gpu()
    if not obstacle:
        gpus = cuda.visible_gpus()
        if not (no_onnx := cuda.why_no_onnx_cuda()):
            reason = "The networks run on the GPU with ONNX Runtime, in half precision."
            if choice == "auto" and not _ocr_gains(threads or usable_cores(), gpus):
                slower = " OCR stays on the CPU, where its trial was faster."
                return Placement(OnnxBackend("cuda", half=True), reason + slower, gpus)
            return Placement(OnnxBackend("cuda", half=True), reason, gpus, "cuda", shares_ocr=True)
        if not (no_torch := _torch_obstacle()):
            reason = (
                f"The models run on the GPU with torch, in half precision. OCR stays on the CPU, because {no_onnx}."
            )
            return Placement(TorchBackend(), reason, gpus)
        obstacle = f"{no_torch}, and {no_onnx}"
    if choice == "cuda":
        raise cuda.cuda_refused(obstacle)
    return Placement.on_cpu(obstacle, threads)


def _ocr_gains(cores: int, gpus: tuple[str, ...]) -> bool:
    """The trial takes some seconds, so its outcome is kept until the GPUs, the cores or unbinder change."""
    from unbinder.pipeline.ocr_trial import OcrCost, time_ocr

    def trial() -> bytes:
        devices: tuple[Device, ...] = ("cpu", "cuda")
        with Workers(1, cuda.TRIAL_SECONDS) as apart:
            on_cpu, on_gpu = (apart.call(time_ocr, device) for device in devices)
        if isinstance(on_cpu, OcrCost) and isinstance(on_gpu, OcrCost):
            return bytes([on_gpu.pages_a_second(cores, len(gpus)) > on_cpu.pages_a_second(cores)])
        return bytes([isinstance(on_gpu, OcrCost)])

    machine = key_of(cores, cuda.gpu_names(), version("unbinder"))
    return cached(f"ocr/trial-{machine}", [], trial) == bytes([True])


@cache
def _torch_obstacle() -> str:
    with Workers(1, cuda.TRIAL_SECONDS) as apart:
        fault = apart.call(why_no_torch_cuda, None)
    return f"torch does not work here ({fault.reason})" if isinstance(fault, WorkerFailure) else fault


@contextmanager
def local_runtime(
    pool: Workers, placement: Placement, progress: Progress = SILENT, route: Route | None = None
) -> Iterator[Runtime]:
    """A server gives the `route` to its own process for the networks, and then no other is started."""
    executor: Executor = pool
    backend = placement.backend
    in_workers: Backend = OnnxBackend("cpu", threads=1)
    with nullcontext(route) if route else model_processes(placement.gpus) as reached:
        if route or placement.gpus:
            backend = in_workers = RemoteBackend(backend, reached)
        if placement.shares_ocr:
            executor = RemoteOcr(pool, reached)
        told = AnnouncedPlacement(progress, placement.reason)
        yield Runtime(
            executor=executor,
            ocr_device=placement.ocr_device,
            backend=backend,
            worker_backend=in_workers,
            cores=pool.count,
            progress=told,
            stock_encoders=_stock_encoders,
            handwriting=handwriting_reader,
        )


def _stock_encoders(settings: EncoderSettings) -> Path:
    from unbinder_models.pages.stock import stock_encoders

    return stock_encoders(settings)


class AnnouncedPlacement(Progress):
    """Says where the networks run before the first activity, so that a command with nothing to do stays quiet."""

    def __init__(self, progress: Progress, reason: str) -> None:
        self.progress, self.untold = progress, reason

    def start(self, activity: str, total: int) -> None:
        if self.untold and total:
            self.progress.note(self.untold)
            self.untold = ""
        self.progress.start(activity, total)

    def advance(self, steps: int = 1) -> None:
        self.progress.advance(steps)

    def note(self, message: str) -> None:
        self.progress.note(message)
