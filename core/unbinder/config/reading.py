"""Settings for reading pages."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from unbinder.config.run import Device
from unbinder.config.section import Section

OcrMode = Literal["auto", "force", "reuse", "never"]


class ReadingSettings(Section):
    ocr: OcrMode = "auto"
    languages: tuple[str, ...] = Field(default=("eng",), min_length=1)
    """Tesseract's names for them, such as `eng` or `nld`."""
    engine: Literal["auto", "tesseract", "tesseract-onnx", "rapidocr"] = "auto"
    """`tesseract` is Tesseract's library, and `tesseract-onnx` its network run by ONNX Runtime."""
    tessdata: Path | None = None
    """The folder of Tesseract's language data, when it is not the system's."""
    handwriting: Literal["auto", "always", "never"] = "auto"
    """Whether handwritten lines are read again by a network made for them. `auto` does so where OCR runs on a GPU."""
    handwriting_weights: str = "microsoft/trocr-base-handwritten"
    """A TrOCR model's name on the Hugging Face hub, or a folder."""

    def reads_handwriting(self, device: Device) -> bool:
        return self.ocr != "never" and (self.handwriting == "always" or (self.handwriting, device) == ("auto", "cuda"))
