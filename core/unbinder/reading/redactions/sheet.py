"""A page prepared for the search: one channel, a modest size, and the measures that thresholds scale with."""

from dataclasses import dataclass
from functools import reduce

import cv2
import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box
from unbinder.records.reading import Pixels

WORKING_SIDE = 1550
"""A page is shrunk to no less, about 140 dpi, so that small codes and the line between stacked boxes survive."""
INK_CONTRAST = 55
LETTERS_PER_SIDE = 130
"""How many letters of ordinary print stand on a page's long side; the guess for a page with too few to measure."""
ENOUGH_LETTERS = 15
MIN_PIXELS = 7
"""In anything lower, blurred letters look like a grey box."""
MAX_LINE_IN_LETTERS = 4
"""The tallest box that is still taken to cover one line."""


@dataclass(frozen=True, slots=True)
class Sheet:
    original: Pixels
    shrink: int
    """Pixels of the original to one of `colours`, in which all boxes here are measured."""
    colours: Pixels
    tones: Pixels
    paper: int
    ink: Pixels
    letter: float
    """The height of a typical letter."""
    letters: NDArray[np.int32]
    """The boxes of letter-sized marks, one to a row."""
    holes: tuple[NDArray[np.int32], ...]
    """The contours of the spaces that ink encloses, where larger than a letter."""

    @property
    def box(self) -> Box:
        return Box(0, 0, self.tones.shape[1], self.tones.shape[0])

    def letters_in(self, box: Box) -> int:
        x0, y0, x1, y1 = self.letters.T
        middle = (y0 + y1) / 2
        return int(np.count_nonzero((x1 > box.x0) & (x0 < box.x1) & (middle > box.y0) & (middle < box.y1)))

    def letters_before(self, box: Box, reach: float) -> int:
        """How many letters stand to the left of the box, within `reach` letter heights."""
        return self.letters_in(Box(box.x0 - reach * self.letter, box.y0, box.x0 - 2, box.y1))

    def letters_after(self, box: Box, reach: float) -> int:
        return self.letters_in(Box(box.x1 + 2, box.y0, box.x1 + reach * self.letter, box.y1))

    def paint(self, box: Box) -> Pixels:
        """The prevailing colour in the box, one value for each channel."""
        step = max(1, int(min(box.width, box.height) / 16))
        return np.atleast_1d(np.median(crop(self.colours, box)[::step, ::step], axis=(0, 1))).astype(np.uint8)

    def inked(self, box: Box) -> float:
        """The share of the box that is ink."""
        part = crop(self.ink, box)
        return np.count_nonzero(part) / part.size if part.size else 0.0


def prepare(pixels: Pixels) -> Sheet:
    height, width = pixels.shape[:2]
    shrink = max(1, min(max(height, width) // WORKING_SIDE, height, width))
    whole = pixels[: height - height % shrink, : width - width % shrink]
    colours = cv2.resize(whole, (width // shrink, height // shrink), interpolation=cv2.INTER_AREA)
    # In the darkest channel a pale yellow box stands out, as it would not in grey.
    tones = reduce(cv2.min, cv2.split(colours))
    # A high percentile, because a page withheld in full is mostly box.
    paper = int(np.percentile(tones[::8, ::8], 90))
    ink = cv2.threshold(tones, paper - INK_CONTRAST, 1, cv2.THRESH_BINARY_INV)[1]
    contours = cv2.findContours(ink, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    rects = np.array([cv2.boundingRect(contour) for contour in contours], np.int32).reshape(-1, 4)
    is_hole = np.fromiter(map(bounds_hole, contours), bool, len(contours))
    widths, heights = rects[:, 2], rects[:, 3]
    letter = _letter_height(heights[~is_hole & (widths < 3 * heights)], max(tones.shape))
    letters = rects[~is_hole & (heights >= 0.6 * letter) & (heights <= 2.2 * letter) & (widths < 8 * letter)]
    letters[:, 2:] += letters[:, :2]
    holes = np.flatnonzero(is_hole & (heights >= letter) & (widths >= letter))
    return Sheet(pixels, shrink, colours, tones, paper, ink, letter, letters, tuple(contours[index] for index in holes))


def bounds_hole(contour: NDArray[np.int32]) -> bool:
    """Told by the way the contour turns. OpenCV's own nesting takes seconds on a halftone."""
    return bool(cv2.contourArea(contour, oriented=True) > 0)


def crop(pixels: Pixels, box: Box) -> Pixels:
    x0, y0, x1, y1 = (max(0, round(edge)) for edge in box)
    return pixels[y0:y1, x0:x1]


def box_around(contour: NDArray[np.int32] | Pixels) -> Box:
    x, y, width, height = cv2.boundingRect(contour)
    return Box(x, y, x + width, y + height)


def square(side: float) -> Pixels:
    """A kernel of odd size, since an even one shifts what it opens or closes."""
    return np.ones((int(side) | 1,) * 2, np.uint8)


def _letter_height(heights: NDArray[np.int32], long_side: int) -> float:
    guess = long_side / LETTERS_PER_SIDE
    larger_than_dust = heights[heights >= max(4, guess / 2)]
    return float(np.median(larger_than_dust)) if len(larger_than_dust) >= ENOUGH_LETTERS else max(guess, 4.0)
