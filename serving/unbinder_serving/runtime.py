"""Choosing the workers, devices and model back end that the pipeline runs on."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from unbinder.backend import DeviceChoice, OnnxBackend, onnx_device
from unbinder.config import Settings
from unbinder.pipeline.runtime import Runtime
from unbinder.pipeline.workers import Workers
from unbinder.progress import SILENT, Progress
from unbinder_models.pages.stock import stock_encoders


@contextmanager
def open_runtime(
    settings: Settings,
    device: DeviceChoice | None = None,
    workers: int | None = None,
    progress: Progress = SILENT,
    engine: Literal["local", "ray"] = "local",
    address: str | None = None,
) -> Iterator[Runtime]:
    """Arguments that are given outrank the settings. Workers start only when there is a page to read."""
    chosen = onnx_device(device or settings.run.device)
    with Workers(workers or settings.run.workers, settings.run.page_seconds) as pool:
        yield Runtime(pool, chosen, OnnxBackend(chosen, pool.count), stock_encoders, pool.count, progress)
