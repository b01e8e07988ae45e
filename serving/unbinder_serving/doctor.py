"""What this machine would really use, found by trying it."""

from dataclasses import dataclass
from importlib import metadata

import cv2
import numpy as np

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
    part: str
    text: str
    sound: bool = True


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
    versions = {each.name.lower().replace("_", "-"): each.version for each in metadata.distributions()}
    findings = [Finding("Libraries", ", ".join(f"{name} {versions[name]}" for name in LIBRARIES if name in versions))]
    if "onnxruntime" in versions and "onnxruntime-gpu" in versions:
        findings.append(Finding("ONNX Runtime", "Its two wheels have overwritten each other; run scripts/gpu.", False))
    findings.append(Finding("GPUs", ", ".join(cuda.visible_gpus()) or f"None: {cuda.why_no_gpu()}."))
    part = "Networks"
    try:
        placement = place(device or settings.run.device)
        findings.append(Finding(part, placement.reason))
        with (
            Workers(settings.run.workers, settings.run.page_seconds) as pool,
            local_runtime(pool, placement) as runtime,
        ):
            findings.append(Finding("Workers", f"{pool.count}, each allowed {pool.seconds:g} seconds for a page"))
            part = "OCR"
            findings.append(Finding(part, describe_engines(settings.reading, runtime.ocr_device)))
            ((_, tried),) = runtime.executor.map(try_engines, [(settings.reading, runtime.ocr_device)])
            findings += (
                [Finding(part, f"The trial failed: {tried.reason}", False)]
                if isinstance(tried, WorkerFailure)
                else tried
            )
    except UnbinderError as error:
        findings.append(Finding(part, str(error), False))
    weights = pretrained_names(settings, "cuda" if cuda.visible_gpus() else "cpu")
    return [*findings, _languages(settings.reading), *map(_weights, weights)]


def try_engines(job: tuple[ReadingSettings, Device]) -> list[Finding]:
    if job[0].ocr == "never":
        return []
    line = cv2.putText(np.full((56, 260), 255, np.uint8), SAMPLE, (10, 42), cv2.FONT_HERSHEY_DUPLEX, 1.2, (0,), 2)
    engines, findings = choose_engines(*job), []
    for engine in filter(None, (engines.first, engines.second)):
        read = " ".join(word.text for word in engine.read_lines([line])[0])
        findings.append(
            Finding(
                engine.name,
                f"It reads the line {SAMPLE!r} as {read!r}.",
                read.replace(" ", "") == SAMPLE.replace(" ", ""),
            )
        )
    return findings


def _languages(reading: ReadingSettings) -> Finding:
    folder = find_tessdata(reading.languages, reading.tessdata) or find_tessdata(["eng"], reading.tessdata)
    held = f"{', '.join(sorted(data.stem for data in folder.glob('*.traineddata')))} in {folder}" if folder else "none"
    return Finding("Languages", f"In use: {', '.join(reading.languages)}. Tesseract's data: {held}.")


def _weights(name: str) -> Finding:
    try:
        here = local_folder(name)
    except UnbinderError as error:
        return Finding("Weights", f"{error}.", False)
    return Finding(
        "Weights", f"{name} is {'here' if here else 'fetched when first needed, or by `unbinder download`'}."
    )
