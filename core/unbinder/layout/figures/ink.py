"""A page's ink, split into text and connected components of everything else."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box
from unbinder.reading.pixels import horizontal_runs, shrunk
from unbinder.reading.scans.ink import Marks
from unbinder.records.reading import PageImage, Pixels, Word

LONGEST_SIDE = 1650
"""In pixels: a letter page at 150 dpi."""
SMALLEST_COMPONENT = 4
"""In pixels."""
NOT_WORTH_SHRINKING = 0.9
PAPER_PERCENTILE = 90
CONFIDENT = 0.5
# In text heights.
RULE_LENGTH = 4
RULE_THICKNESS = 1 / 3


def is_real_word(word: Word) -> bool:
    """Whether a word is real, and not one of the doubtful letters that OCR reads into most pictures."""
    return word.confidence >= CONFIDENT and not word.redacted and any(map(str.isalnum, word.text))


@dataclass(frozen=True)
class Ink:
    """A page or a part of it, with its ink sorted into text and the rest."""

    grey: Pixels
    text: Pixels
    """1 for ink within a real word's box."""
    rest: Pixels
    """1 for all other ink."""
    scale: float
    h: float
    """The text height in pixels."""
    origin: tuple[float, float]
    """Where the first pixel lies, in page units."""

    @classmethod
    def of(
        cls, image: PageImage, words: Iterable[Word], h: float, ignored: Iterable[Box] = (), area: Box | None = None
    ) -> "Ink":
        """The ink of the whole page, or of one area of it."""
        grey, scale, origin = image.pixels, image.scale, (0.0, 0.0)
        shrink = LONGEST_SIDE / max(grey.shape)
        x0, y0, x1, y1 = (max(0, round(edge)) for edge in area.scaled(scale)) if area else (0, 0, 0, 0)
        if (cropped := grey[y0:y1, x0:x1]).size:
            grey, origin = cropped, (x0 / scale, y0 / scale)
        if grey.ndim == 3:
            grey = cv2.cvtColor(grey, cv2.COLOR_RGB2GRAY)
        if shrink < NOT_WORTH_SHRINKING:
            size = (max(1, round(grey.shape[1] * shrink)), max(1, round(grey.shape[0] * shrink)))
            grey, scale = shrunk(grey, *size), scale * shrink
        otsu, _ = cv2.threshold(grey, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
        # Otsu's level parts black text from paper, and would lose a chart's pale colours with the paper.
        paper = float(np.percentile(grey[::8, ::8], PAPER_PERCENTILE))
        _, rest = cv2.threshold(grey, (otsu + paper) / 2, 1, cv2.THRESH_BINARY_INV)
        ink = cls(grey, np.zeros_like(rest), rest, scale, h * scale, origin)
        for box in ignored:
            rest[ink.window(box, 2)] = 0
        for word in filter(is_real_word, words):
            window = ink.window(word.box, 1)
            ink.text[window] |= rest[window]
            rest[window] = 0
        return ink

    def window(self, box: Box, margin: int = 0) -> tuple[slice, slice]:
        """The pixels of a box in page units."""
        (left, top), scale = self.origin, self.scale
        x0, x1 = round((box.x0 - left) * scale - margin), round((box.x1 - left) * scale + margin)
        y0, y1 = round((box.y0 - top) * scale - margin), round((box.y1 - top) * scale + margin)
        return slice(max(0, y0), max(0, y1)), slice(max(0, x0), max(0, x1))

    @cached_property
    def rules(self) -> Pixels:
        """1 for long thin lines."""

        def horizontal(ink: Pixels) -> Pixels:
            long = horizontal_runs(ink, RULE_LENGTH * self.h)
            thick = int(RULE_THICKNESS * self.h + 2) | 1
            return cv2.subtract(long, cv2.morphologyEx(long, cv2.MORPH_OPEN, np.ones((thick, 1), np.uint8)))

        lines = horizontal(self.rest) | cv2.transpose(horizontal(cv2.transpose(self.rest)))
        return cv2.dilate(lines, np.ones((3, 3), np.uint8)) & self.rest

    @cached_property
    def marks(self) -> Pixels:
        """1 for ink that is neither text nor a rule."""
        return cv2.subtract(self.rest, self.rules)

    def components(self, pixels: Pixels) -> NDArray[np.float64]:
        """The boxes of connected ink in page units, one to a row, without specks."""
        found = Marks.of(pixels)
        boxes = np.column_stack((found.x, found.y, found.x + found.width, found.y + found.height))
        return boxes[found.area >= SMALLEST_COMPONENT] / self.scale + np.tile(self.origin, 2)
