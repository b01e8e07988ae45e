"""Timing OCR on each device, since a GPU that all the workers share can be slower than their own cores."""

import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from unbinder.config.reading import ReadingSettings
from unbinder.config.run import Device
from unbinder.execution.calls import Answer, Call, run_here
from unbinder.execution.model_processes import with_ocr_route

WORDS = "The harbour warden weighed each crate before noon and wrote its number in the ledger"
LINES = (40, 25, 35)
"""Of each trial page. They differ, as real ones do, and the first is not timed."""


@dataclass(frozen=True, slots=True)
class OcrCost:
    """Seconds for a page."""

    own: float
    network: float

    def pages_a_second(self, cores: int, gpus: int = 0) -> float:
        """The rate that so many workers would reach. With no GPU, each runs the networks itself."""
        by_cores = cores / (self.own + self.network)
        return min(by_cores, gpus / self.network) if gpus and self.network else by_cores


def time_ocr(device: Device) -> OcrCost:
    """What a trial page costs on the device. This takes GPU memory, so run it in a worker."""
    from unbinder.reading.page import PageReader
    from unbinder.reading.source import open_source

    reader, spent, totals = PageReader(ReadingSettings(), device), [0.0], []

    def timed(call: Call) -> Answer:
        began = time.perf_counter()
        answer = run_here(call)
        spent[0] += time.perf_counter() - began
        return answer

    with tempfile.TemporaryDirectory() as folder:
        for lines in LINES:
            source = open_source(_scan(Path(folder, f"{lines}.png"), lines))
            spent[0], began = 0.0, time.perf_counter()
            with_ocr_route(timed, lambda source: reader.read(source, 1), source)
            totals.append((time.perf_counter() - began - spent[0], spent[0]))
    return OcrCost(*(sum(part) / len(part) for part in zip(*totals[1:], strict=True)))


def _scan(path: Path, lines: int) -> Path:
    import pymupdf

    with pymupdf.open() as pdf:
        pdf.new_page().insert_text((60, 60), [WORDS[: len(WORDS) - at % 7 * 5] for at in range(lines)], lineheight=1.5)
        pdf[0].get_pixmap(dpi=200, colorspace=pymupdf.csGRAY).save(path)
    return path
