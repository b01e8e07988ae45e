"""Reading one file for a command that has no workspace."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from unbinder.config import Settings
from unbinder.config.reading import OcrMode
from unbinder.config.run import DeviceChoice
from unbinder.pipeline import parse_file
from unbinder.records.documents import ParsedPage
from unbinder_serving.runtime import open_runtime


@contextmanager
def pages_of(
    file: Path, config: Path | None, ocr: OcrMode | None, device: DeviceChoice | None, workers: int | None
) -> Iterator[Iterator[ParsedPage]]:
    settings = Settings.of(config)
    if ocr:
        settings = settings.model_copy(update={"reading": settings.reading.model_copy(update={"ocr": ocr})})
    with open_runtime(settings, device, workers) as runtime:
        yield parse_file(file, settings, runtime.engine, runtime.ocr_device)
