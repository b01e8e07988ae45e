"""Reading one page."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property

import pymupdf
import tesserocr

from unbinder.backend import Device
from unbinder.config.reading import ReadingSettings
from unbinder.geometry import Box, Frame
from unbinder.reading.hocr import HocrSource
from unbinder.reading.pdf import PdfSource
from unbinder.reading.pixels import grey
from unbinder.reading.render import upright_image
from unbinder.reading.source import Source
from unbinder.records.reading import PageImage, Reading, Word

VERSION = 1


def describe_engines(settings: ReadingSettings, device: Device) -> str:
    return "Reading scans with Tesseract."


class PageReader:
    def __init__(self, settings: ReadingSettings, device: Device) -> None:
        self._settings = settings

    @cached_property
    def _api(self) -> tesserocr.PyTessBaseAPI:
        return tesserocr.PyTessBaseAPI("/usr/share/tesseract-ocr/5/tessdata", "+".join(self._settings.languages))

    def read(
        self, source: Source, number: int, hocr: Source | None = None
    ) -> tuple[Reading, Callable[[], PageImage | None]]:
        reading = self._read(source, number, hocr)
        return reading, cache(lambda: upright_image(source, number, reading, 1650))

    def _read(self, source: Source, number: int, hocr: Source | None) -> Reading:
        if isinstance(source, HocrSource):
            return source.read(number)
        frame = Frame(*source.size(number))
        if isinstance(hocr, HocrSource):
            given = hocr.read(number)
            words = [replace(w, box=w.box.scaled(frame.width / given.frame.width)) for w in given.words]
            return replace(given, frame=frame, words=tuple(words))
        if isinstance(source, PdfSource):
            with source.page(number) as pdf:
                page, matrix = pdf.page, pdf.page.rotation_matrix
                if len(found := page.get_text("words")) > 20:
                    words = [Word(w[4], Box(*(pymupdf.Rect(w[:4]) * matrix)), size=w[3] - w[1]) for w in found]
                    sides = [item for path in page.get_drawings() for item in path["items"] if item[0] in ("l", "re")]
                    boxes = [Box(*(pymupdf.Rect(*s[1 : 3 if s[0] == "l" else 2]).normalize() * matrix)) for s in sides]
                    rules = tuple(box for box in boxes if min(box.width, box.height) < 3)
                    return Reading("ok", frame, tuple(words), rules=rules, source="digital")
        image = source.draw(number, 2200 / max(frame.width, frame.height))
        pixels = grey(image.pixels)
        self._api.SetImageBytes(pixels.tobytes(), pixels.shape[1], pixels.shape[0], 1, pixels.shape[1])
        rows = [row.split("\t") for row in self._api.GetTSVText(0).splitlines()]
        words = []
        for row in rows:
            if row[0] == "5" and row[11].strip():
                x, y, width, height = map(int, row[6:10])
                words.append(
                    Word(row[11], Box(x, y, x + width, y + height).scaled(1 / image.scale), float(row[10]) / 100)
                )
        return Reading("ok" if words else "blank", frame, tuple(words), source="ocr", engine="tesseract")
