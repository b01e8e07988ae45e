"""Which engine reads first, and which gives a second opinion."""

from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from unbinder.config.reading import ReadingSettings
from unbinder.config.run import Device
from unbinder.errors import UnbinderError
from unbinder.reading.ocr.engine import OcrEngine
from unbinder.reading.ocr.handwriting import HandwritingReader
from unbinder.reading.ocr.languages import HAN, LATIN
from unbinder.reading.ocr.rapid import Rapid
from unbinder.reading.ocr.tessdata import find_tessdata
from unbinder.reading.ocr.tesseract_onnx import TesseractOnnx
from unbinder.reading.ocr.traineddata import LanguageData, UnsupportedNetwork, WordList, read_language_data


@dataclass(frozen=True, slots=True)
class Engines:
    """The engines that read a run's scans. Each is loaded when it is first used."""

    first: OcrEngine
    second: OcrEngine | None
    reason: str
    word_list: WordList | None = None
    handwriting: HandwritingReader | None = None
    beside_gpu: "Engines | None" = None
    """When `first` runs on a GPU, the engines that run in the worker."""

    @property
    def careful(self) -> OcrEngine:
        """The more accurate engine."""
        return self.second or self.first

    @property
    def local(self) -> "Engines":
        """The engines for a few short lines, which are not worth a call to a GPU that all the workers wait for."""
        return self.beside_gpu or self


def choose_engines(settings: ReadingSettings, device: Device) -> Engines:
    """The engines for these settings, with the reason. Raises UnbinderError when none can read the languages."""
    languages = set(settings.languages)
    names = ", ".join(settings.languages)
    rapid = Rapid(device, languages) if languages <= LATIN | HAN else None
    tessdata = find_tessdata(settings.languages, settings.tessdata)
    data = _language_data(tessdata, settings) if tessdata else None
    words = data.words if data else None
    if rapid and (why := _why_rapid_alone(settings, device, tessdata)):
        beside_gpu = _in_worker(languages, data) if device == "cuda" else None
        return Engines(rapid, None, f"Scans are read by RapidOCR, {why}.", words, beside_gpu=beside_gpu)
    if settings.engine == "rapidocr":
        raise UnbinderError(f"RapidOCR cannot read {names}; set `reading.engine` to auto")
    if not tessdata:
        raise _missing_data_error(settings)
    first = _tesseract(tessdata, data, settings)
    what = "Tesseract's network on ONNX Runtime" if isinstance(first, TesseractOnnx) else "Tesseract's library"
    if settings.engine != "auto":
        return Engines(first, None, f"Scans are read by {what} alone, as `reading.engine` asks.", words)
    if not rapid:
        return Engines(first, None, f"Scans are read by {what} alone, because RapidOCR cannot read {names}.", words)
    return Engines(first, rapid, f"Scans are read by {what}, faster on a CPU, and doubtful parts by RapidOCR.", words)


def _in_worker(languages: set[str], data: LanguageData | None) -> Engines:
    rapid = Rapid("cpu", languages, in_worker=True)
    return Engines(TesseractOnnx(data) if data else rapid, rapid, reason="")


def _why_rapid_alone(settings: ReadingSettings, device: Device, tessdata: Path | None) -> str:
    if settings.engine != "auto":
        return "as `reading.engine` asks" if settings.engine == "rapidocr" else ""
    if device == "cuda":
        return "because it runs on the GPU"
    return "" if tessdata else f"which is slower: Tesseract has no data for {', '.join(settings.languages)}"


def _missing_data_error(settings: ReadingSettings) -> UnbinderError:
    if malformed := [name for name in settings.languages if len(name.partition("_")[0]) != 3]:
        return UnbinderError(f"`reading.languages` takes three-letter codes such as eng or nld, not {malformed[0]!r}")
    return UnbinderError(
        f"Tesseract has no language data for {', '.join(settings.languages)}; install the system package, such as "
        f"tesseract-ocr-{settings.languages[-1]}, or name its folder in `reading.tessdata`"
    )


def _language_data(tessdata: Path, settings: ReadingSettings) -> LanguageData | None:
    """The language's network and word list, if they can be used without Tesseract's library."""
    if len(settings.languages) == 1 and settings.languages[0] in LATIN:
        with suppress(UnsupportedNetwork):
            return read_language_data(tessdata / f"{settings.languages[0]}.traineddata")
    return None


def _tesseract(tessdata: Path, data: LanguageData | None, settings: ReadingSettings) -> OcrEngine:
    if data and settings.engine != "tesseract":
        return TesseractOnnx(data)
    if settings.engine == "tesseract-onnx":
        raise UnbinderError(
            "tesseract-onnx reads one language in Latin script, from the data that systems ship; "
            f"for {', '.join(settings.languages)} in {tessdata}, set `reading.engine` to auto or tesseract"
        )
    if not find_spec("tesserocr"):
        raise UnbinderError(
            f"reading {', '.join(settings.languages)} from {tessdata} with these settings needs Tesseract's library; "
            "install unbinder again with its `tesseract` extra, or set `reading.engine` to rapidocr for Latin script"
        )
    from unbinder.reading.ocr.tesseract import Tesseract

    return Tesseract(tessdata, settings.languages)
