"""Tesseract's own library, for the scripts and mixtures of languages that need its search."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import cv2
import tesserocr

from unbinder.errors import UnbinderError
from unbinder.geometry import Box
from unbinder.reading.ocr.engine import OcrWord, TextLine, shifted
from unbinder.reading.ocr.languages import LATIN
from unbinder.reading.ocr.tesseract_boxes import fit_to_ink
from unbinder.reading.scans.ink import CleanPage
from unbinder.records.reading import Pixels

DPI_PER_GLYPH_PIXEL, LEAST_DPI = 13, 70
WORD_LEVEL = "5"
"""Of a row of its TSV."""
LINE_MARGIN = 8


class Tesseract:
    """The engine that calls Tesseract's library."""

    name = "tesseract"

    def __init__(self, tessdata: Path, languages: Sequence[str]) -> None:
        self._tessdata = tessdata
        self._languages = "+".join(languages)
        self.latin = LATIN.issuperset(languages)

    @cached_property
    def _api(self) -> tesserocr.PyTessBaseAPI:
        tesserocr.set_leptonica_log_level(tesserocr.LeptLogLevel.NONE)
        # Light text on dark is inverted beforehand, so Tesseract need not try each doubtful line both ways.
        variables = {"tessedit_do_invert": "0", "debug_file": os.devnull, "textord_tabfind_find_tables": "0"}
        try:
            return tesserocr.PyTessBaseAPI(
                str(self._tessdata), self._languages, oem=tesserocr.OEM.LSTM_ONLY, variables=variables
            )
        except RuntimeError as error:
            raise UnbinderError(
                f"{self._tessdata}: cannot load the data for {self._languages}; reinstall it"
            ) from error

    def read_page(self, page: CleanPage) -> list[TextLine]:
        lines = self._read(page.pixels, tesserocr.PSM.AUTO, page.glyph)
        return [fit_to_ink(line, page.pixels, page.ink) for line in lines]

    def read_lines(self, crops: Sequence[Pixels], *, close: bool = False) -> list[TextLine]:
        lines = []
        for crop in crops:
            framed = cv2.copyMakeBorder(crop, *[LINE_MARGIN] * 4, cv2.BORDER_CONSTANT, value=255)
            words = [word for line in self._read(framed, tesserocr.PSM.SINGLE_LINE, len(crop) / 2) for word in line]
            lines.append(shifted(words, -LINE_MARGIN, -LINE_MARGIN))
        return lines

    def _read(self, pixels: Pixels, mode: int, glyph: float) -> list[TextLine]:
        height, width = pixels.shape
        self._api.SetPageSegMode(mode)
        self._api.SetImageBytes(pixels.tobytes(), width, height, 1, width)
        self._api.SetSourceResolution(max(LEAST_DPI, round(DPI_PER_GLYPH_PIXEL * glyph)))
        lines: dict[tuple[str, ...], TextLine] = {}
        for row in self._api.GetTSVText(0).split("\n"):
            if not row.startswith(WORD_LEVEL):
                continue
            _, _, block, paragraph, line, _, *rectangle, percent, text = row.split("\t", maxsplit=11)
            if text.strip():
                x, y, across, down = map(int, rectangle)
                word = OcrWord(text.strip(), Box(x, y, x + across, y + down), float(percent) / 100, engine=self.name)
                lines.setdefault((block, paragraph, line), []).append(word)
        self._api.Clear()
        return list(lines.values())
