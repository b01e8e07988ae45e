"""What the pipeline is given to work with."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from unbinder.config.pages import EncoderSettings
from unbinder.config.reading import ReadingSettings
from unbinder.config.run import Device
from unbinder.execution.backend import Backend
from unbinder.execution.workers import Executor
from unbinder.progress import Progress

if TYPE_CHECKING:
    from unbinder.reading.ocr.handwriting import HandwritingReader


@dataclass(frozen=True, slots=True, kw_only=True)
class Runtime:
    executor: Executor
    """Where pages are read and tasks are computed."""
    ocr_device: Device
    backend: Backend
    stock_encoders: Callable[[EncoderSettings], Path]
    """The folder of the pretrained encoders. Making it takes torch, which the library does not import."""
    cores: int
    progress: Progress
    handwriting: Callable[[ReadingSettings, Device], "HandwritingReader | None"] = lambda *_: None
    """Gives the reader of handwriting, where one is wanted. That too takes torch."""
    worker_backend: Backend | None = None
    """The way from a worker to the models, where there is one."""
