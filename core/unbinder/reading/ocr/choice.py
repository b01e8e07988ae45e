"""Which engine reads first, and which gives a second opinion."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from unbinder.config.reading import ReadingSettings
from unbinder.config.run import Device
from unbinder.errors import UnbinderError
from unbinder.reading.ocr.batched import BatchedTesseract
from unbinder.reading.ocr.engine import Engine
from unbinder.reading.ocr.rapid import HAN, LATIN, Rapid
from unbinder.reading.ocr.tessdata import find_tessdata
from unbinder.reading.ocr.traineddata import OtherKind, read_language_data


@dataclass(frozen=True, slots=True)
class Engines:
    """Neither is loaded until it is first used."""

    first: Engine
    second: Engine | None
    reason: str


def choose_engines(settings: ReadingSettings, device: Device) -> Engines:
    languages, names = set(settings.languages), ", ".join(settings.languages)
    rapid = Rapid(device, languages) if languages <= LATIN | HAN else None
    tessdata = find_tessdata(settings.languages, settings.tessdata)
    if rapid and settings.engine == "rapidocr":
        return Engines(rapid, None, "Scans are read by RapidOCR, as `reading.engine` asks.")
    if rapid and settings.engine == "auto" and device == "cuda":
        return Engines(rapid, None, "Scans are read by RapidOCR, because it runs on the GPU.")
    if rapid and settings.engine == "auto" and not tessdata:
        return Engines(rapid, None, f"Scans are read by RapidOCR, which is slower: Tesseract has no data for {names}.")
    if settings.engine == "rapidocr":
        raise UnbinderError(f"RapidOCR cannot read {names}; set `reading.engine` to auto")
    if not tessdata and (spelt := [name for name in settings.languages if len(name.partition("_")[0]) != 3]):
        raise UnbinderError(f"`reading.languages` takes three-letter codes such as eng or nld, not {spelt[0]!r}")
    if not tessdata:
        raise UnbinderError(
            f"Tesseract has no language data for {names}; install the system package, such as "
            f"tesseract-ocr-{settings.languages[-1]}, or name its folder in `reading.tessdata`"
        )
    tesseract = _tesseract(tessdata, settings.languages)
    if settings.engine == "tesseract":
        return Engines(tesseract, None, "Scans are read by Tesseract alone, as `reading.engine` asks.")
    if not rapid:
        return Engines(tesseract, None, f"Scans are read by Tesseract alone, because RapidOCR cannot read {names}.")
    return Engines(tesseract, rapid, "Scans are read by Tesseract, faster on a CPU, and doubtful parts by RapidOCR.")


def _tesseract(tessdata: Path, languages: Sequence[str]) -> Engine:
    if len(languages) == 1 and languages[0] in LATIN:
        with suppress(OtherKind):
            return BatchedTesseract(read_language_data(tessdata / f"{languages[0]}.traineddata"))
    from unbinder.reading.ocr.tesseract import Tesseract

    return Tesseract(tessdata, languages)
