"""A page measured for the search: its paper, its letters, and maps of its ink, lines and solid areas."""

from dataclasses import dataclass
from functools import reduce

import cv2
import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box
from unbinder.records.reading import Pixels

WORKING_SIDE = 1550
"""A page is shrunk to no less, about 140 dpi, so that small codes and the line between stacked boxes survive."""
INK_CONTRAST, FILL_CONTRAST = 50, 22
LETTERS_PER_SIDE = 130
"""How many letters of ordinary print stand on a page's long side; the guess for a page with too few to measure."""
ENOUGH_LETTERS = 15
MIN_SIDE_IN_LETTERS = 0.9
MAX_LINE_IN_LETTERS = 4
"""The tallest box that is still taken to cover one line."""

Contour = NDArray[np.int32]


@dataclass(frozen=True, slots=True)
class Maps:
    """At half the survey's size. All but `tones` are masks."""

    tones: Pixels
    horizontal: Pixels
    vertical: Pixels
    solid: Pixels
    """Where ink or paint, however patterned, leaves no paper over an area taller than a line of print."""


@dataclass(frozen=True, slots=True)
class Survey:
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
    """The centres of letter-sized marks, one to a row."""
    holes: tuple[Contour, ...]
    """The spaces that ink encloses, where larger than a letter."""
    halved: Maps

    @property
    def box(self) -> Box:
        return Box(0, 0, self.tones.shape[1], self.tones.shape[0])

    def letters_in(self, box: Box) -> int:
        x, y = self.letters.T
        return int(np.count_nonzero((x > box.x0) & (x < box.x1) & (y > box.y0) & (y < box.y1)))

    def paint(self, box: Box) -> Pixels:
        """The prevailing colour in the box, one value for each channel."""
        sample = crop(self.colours, box)[:: int(box.height / 12) + 1, :: int(box.width / 24) + 1]
        sample = np.sort(sample.reshape(sample.shape[0] * sample.shape[1], -1), axis=0)
        return sample[len(sample) // 2]


def survey_page(pixels: Pixels) -> Survey:
    """The page must be at least two pixels on each side."""
    height, width = pixels.shape[:2]
    shrink = max(1, min(max(height, width) // WORKING_SIDE, height // 2, width // 2))
    colours = pixels[: height - height % (2 * shrink), : width - width % (2 * shrink)]
    if shrink > 1:
        colours = cv2.resize(colours, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    # In the darkest channel a pale yellow box stands out, as it would not in grey.
    tones = reduce(cv2.min, cv2.split(colours)) if colours.ndim == 3 else colours
    # A high percentile, because a page withheld in full is mostly box.
    paper = int(np.percentile(tones[::16, ::16], 92))
    ink = cv2.threshold(tones, paper - INK_CONTRAST, 255, cv2.THRESH_BINARY_INV)[1]
    contours = cv2.findContours(ink, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    rects = np.array([cv2.boundingRect(contour) for contour in contours], np.int32).reshape(-1, 4)
    is_hole = np.fromiter(map(bounds_hole, contours), bool, len(contours))
    widths, heights = rects[:, 2], rects[:, 3]
    letter = _letter_height(heights[~is_hole & (widths < 3 * heights)], max(tones.shape))
    letters = rects[~is_hole & (heights >= 0.6 * letter) & (heights <= 2.2 * letter) & (widths < 8 * letter)]
    holes = tuple(contours[index] for index in np.flatnonzero(is_hole & (heights >= 0.7 * letter) & (widths >= letter)))
    centres = letters[:, :2] + letters[:, 2:] // 2
    return Survey(pixels, shrink, colours, tones, paper, ink, letter, centres, holes, _maps(tones, ink, paper, letter))


def _maps(tones: Pixels, ink: Pixels, paper: int, letter: float) -> Maps:
    tones, ink = (cv2.resize(each, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) for each in (tones, ink))
    ink, letter = cv2.threshold(ink, 0, 1, cv2.THRESH_BINARY)[1], letter / 2
    painted = cv2.threshold(tones, paper - FILL_CONTRAST, 1, cv2.THRESH_BINARY_INV)[1] | ink
    painted = cv2.morphologyEx(painted, cv2.MORPH_CLOSE, kernel(3, 3))
    return Maps(
        tones,
        cv2.morphologyEx(ink, cv2.MORPH_OPEN, kernel(1.8 * letter, 1)),
        cv2.morphologyEx(ink, cv2.MORPH_OPEN, kernel(1, 1.2 * letter)),
        cv2.morphologyEx(painted, cv2.MORPH_OPEN, kernel(2.2 * letter, 1.35 * letter)),
    )


def bounds_hole(contour: Contour) -> bool:
    """Told by the way the contour turns. OpenCV's own nesting takes seconds on a halftone."""
    return bool(cv2.contourArea(contour, oriented=True) > 0)


def crop(pixels: Pixels, box: Box) -> Pixels:
    x0, y0, x1, y1 = (max(0, round(edge)) for edge in box)
    return pixels[y0:y1, x0:x1]


def box_around(contour: Contour | Pixels) -> Box:
    x, y, width, height = cv2.boundingRect(contour)
    return Box(x, y, x + width, y + height)


def kernel(width: float, height: float) -> Pixels:
    """Of odd sides, since an even one shifts what it opens or closes."""
    return np.ones((int(height) | 1, int(width) | 1), np.uint8)


def _letter_height(heights: NDArray[np.int32], long_side: int) -> float:
    guess = long_side / LETTERS_PER_SIDE
    larger_than_dust = heights[heights >= max(4, guess / 2)]
    if len(larger_than_dust) < ENOUGH_LETTERS:
        return max(guess, 4.0)
    # On a page of little but boxes, the boxes would pass for its letters.
    return float(min(np.median(larger_than_dust), max(2 * guess, 24)))
