"""What this machine would really use, found by trying it."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib import metadata

import cv2
import numpy as np
from packaging.utils import canonicalize_name

from unbinder.config import Settings
from unbinder.config.pages import IMAGE_WEIGHTS, SIGLIP
from unbinder.config.reading import ReadingSettings
from unbinder.config.run import Device, DeviceChoice
from unbinder.errors import UnbinderError
from unbinder.execution import cuda
from unbinder.execution.workers import WorkerFailure, Workers
from unbinder.reading.ocr.choice import choose_engines
from unbinder.reading.ocr.tessdata import find_tessdata
from unbinder.reading.page import describe_engines
from unbinder_models.placement import local_runtime, place
from unbinder_models.weights import local_folder

LIBRARIES = (
    "unbinder",
    "onnxruntime",
    "onnxruntime-gpu",
    "torch",
    "tesserocr",
    "rapidocr",
    "pymupdf",
    "bentoml",
    "ray",
)
SAMPLE = "2048 7316"
"""Digits, which every language's data can read."""


@dataclass(frozen=True, slots=True)
class Finding:
    """A line of `unbinder doctor`."""

    part: str
    text: str
    ok: bool = True


def pretrained_names(settings: Settings, device: Device) -> list[str]:
    """Every pretrained model that reading or training may ask for, with these settings and on this device."""
    encoders = settings.pages.encoders
    names = [encoders.image, encoders.text, settings.regions.layoutlm.weights]
    if "image" not in encoders.model_fields_set:  # training may then try the stronger encoder
        names.append(IMAGE_WEIGHTS[SIGLIP])
    if settings.reading.reads_handwriting(device):
        names.append(settings.reading.handwriting_weights)
    return list(dict.fromkeys(names))


def check_machine(settings: Settings, device: DeviceChoice | None) -> list[Finding]:
    """The libraries, devices, OCR engines, languages and weights that a run would use."""
    gpus = cuda.visible_gpus()
    return [
        *_libraries(),
        Finding("GPUs", ", ".join(gpus) or f"None: {cuda.why_no_gpu()}."),
        *_try_runtime(settings, device or settings.run.device),
        _languages(settings.reading),
        *map(_weights, pretrained_names(settings, "cuda" if gpus else "cpu")),
    ]


def installed_versions() -> dict[str, str]:
    """The version of each installed distribution, by its normalised name."""
    return {canonicalize_name(each.name): each.version for each in metadata.distributions()}


def _libraries() -> Iterator[Finding]:
    versions = installed_versions()
    yield Finding("Libraries", ", ".join(f"{name} {versions[name]}" for name in LIBRARIES if name in versions))
    if "onnxruntime" in versions and "onnxruntime-gpu" in versions:
        yield Finding("ONNX Runtime", "Its two wheels have overwritten each other; run scripts/gpu.", ok=False)


def _try_runtime(settings: Settings, device: DeviceChoice) -> Iterator[Finding]:
    part = "Networks"
    try:
        placement = place(device)
        yield Finding(part, placement.reason)
        with (
            Workers(settings.run.workers, settings.run.page_seconds) as pool,
            local_runtime(pool, placement) as runtime,
        ):
            yield Finding("Workers", f"{pool.count}, each allowed {pool.seconds:g} seconds for a page")
            part = "OCR"
            yield Finding(part, describe_engines(settings.reading, runtime.ocr_device))
            ((_, tried),) = runtime.executor.map(try_engines, [(settings.reading, runtime.ocr_device)])
            if isinstance(tried, WorkerFailure):
                yield Finding(part, f"The trial failed: {tried.reason}", ok=False)
            else:
                yield from tried
    except UnbinderError as error:
        yield Finding(part, str(error), ok=False)


def try_engines(job: tuple[ReadingSettings, Device]) -> list[Finding]:
    """Have each OCR engine read a drawn line of digits. This runs in a worker."""
    reading, device = job
    if reading.ocr == "never":
        return []
    line = cv2.putText(np.full((56, 260), 255, np.uint8), SAMPLE, (10, 42), cv2.FONT_HERSHEY_DUPLEX, 1.2, (0,), 2)
    engines = choose_engines(reading, device)
    findings = []
    for engine in filter(None, (engines.first, engines.second)):
        read = " ".join(word.text for word in engine.read_lines([line])[0])
        right = read.replace(" ", "") == SAMPLE.replace(" ", "")
        findings.append(Finding(engine.name, f"It reads the line {SAMPLE!r} as {read!r}.", ok=right))
    return findings


def _languages(reading: ReadingSettings) -> Finding:
    folder = find_tessdata(reading.languages, reading.tessdata) or find_tessdata(["eng"], reading.tessdata)
    held = f"{', '.join(sorted(data.stem for data in folder.glob('*.traineddata')))} in {folder}" if folder else "none"
    return Finding("Languages", f"In use: {', '.join(reading.languages)}. Tesseract's data: {held}.")


def _weights(name: str) -> Finding:
    try:
        here = local_folder(name)
    except UnbinderError as error:
        return Finding("Weights", f"{error}.", ok=False)
    return Finding(
        "Weights", f"{name} is {'here' if here else 'fetched when first needed, or by `unbinder download`'}."
    )
