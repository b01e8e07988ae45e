"""Settings for reading pages."""

from typing import Literal

from unbinder.config.section import Section

OcrMode = Literal["auto", "force", "reuse", "never"]


class ReadingSettings(Section):
    ocr: OcrMode = "auto"
    languages: tuple[str, ...] = ("eng",)
