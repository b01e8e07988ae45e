"""A page measured for the search: its paper, its letters, and maps of its ink, lines and solid areas."""

from dataclasses import dataclass
from functools import reduce

import cv2
import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box
from unbinder.reading.redactions.masks import Contour, closed, contours_of, crop, hole_areas, opened
from unbinder.records.reading import Pixels

WORKING_SIDE = 1550
"""A page is shrunk to no less, about 140 dpi, so that small codes and the line between stacked boxes survive."""
PAPER_PERCENTILE = 92
"""High, because a page withheld in full is mostly box."""
INK_CONTRAST, FILL_CONTRAST = 50, 22
LETTERS_PER_SIDE = 130
"""How many letters of ordinary print stand on a page's long side; the guess for a page with too few to measure."""
ENOUGH_LETTERS = 15
SMALLEST_LETTER, LARGE_LETTER = 4, 24
"""In pixels."""

# The rest are in letter heights.
MAX_LINE_HEIGHT = 4
"""The tallest box that is still taken to cover one line."""
MIN_LETTER_HEIGHT, MAX_LETTER_HEIGHT, MAX_LETTER_WIDTH = 0.6, 2.2, 8
"""Letters that touch are one wide mark."""
MIN_HOLE_HEIGHT = 0.7
MIN_HORIZONTAL, MIN_VERTICAL = 1.8, 1.2
MIN_SOLID_WIDTH, MIN_SOLID_HEIGHT = 2.2, 1.35

Floats = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class HalfSizeMaps:
    """All but `tones` are masks."""

    tones: Pixels
    horizontal: Pixels
    vertical: Pixels
    solid: Pixels
    """Where ink or paint, however patterned, leaves no paper over an area taller than a line of print."""


@dataclass(frozen=True, slots=True)
class MeasuredPage:
    original: Pixels
    shrink: int
    """Pixels of the original to one of `colours`, in which all boxes here are measured."""
    colours: Pixels
    tones: Pixels
    paper: int
    ink: Pixels
    letter: float
    """The height of a typical letter."""
    letter_centres: NDArray[np.int32]
    holes: tuple[Contour, ...]
    """The spaces that ink encloses, where larger than a letter."""
    halved: HalfSizeMaps

    @property
    def box(self) -> Box:
        return Box(0, 0, self.tones.shape[1], self.tones.shape[0])

    def letters_in(self, box: Box) -> int:
        x, y = self.letter_centres.T
        return int(np.count_nonzero((x > box.x0) & (x < box.x1) & (y > box.y0) & (y < box.y1)))

    def paint(self, box: Box) -> Pixels:
        """The prevailing colour in the box, one value for each channel."""
        sample = crop(self.colours, box)[:: int(box.height / 12) + 1, :: int(box.width / 24) + 1]
        # NumPy's stable sort of bytes is a radix sort, and the quickest.
        sample = np.sort(sample.reshape(sample.shape[0] * sample.shape[1], -1), axis=0, kind="stable")
        return sample[len(sample) // 2]

    def clip(self, box: Box) -> Box:
        """The part of the box that lies on the page."""
        height, width = self.tones.shape
        return Box(max(box.x0, 0), max(box.y0, 0), min(box.x1, width), min(box.y1, height))


def measure_page(pixels: Pixels) -> MeasuredPage:
    """Measure a picture that is at least two pixels on each side."""
    height, width = pixels.shape[:2]
    shrink = max(1, min(max(height, width) // WORKING_SIDE, height // 2, width // 2))
    colours = pixels[: height - height % (2 * shrink), : width - width % (2 * shrink)]
    if shrink > 1:
        colours = cv2.resize(colours, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    # In the darkest channel a pale yellow box stands out, as it would not in grey.
    tones = reduce(cv2.min, cv2.split(colours)) if colours.ndim == 3 else colours
    paper = int(np.percentile(tones[::16, ::16], PAPER_PERCENTILE))
    ink = cv2.threshold(tones, paper - INK_CONTRAST, 255, cv2.THRESH_BINARY_INV)[1]

    contours = contours_of(ink)
    rects: np.ndarray = np.fromiter(map(cv2.boundingRect, contours), np.dtype((np.int32, 4)), len(contours))
    is_hole = hole_areas(contours) > 0
    widths, heights = rects[:, 2], rects[:, 3]
    letter = _letter_height(heights[~is_hole & (widths < 3 * heights)], max(tones.shape))
    letter_high = (heights >= MIN_LETTER_HEIGHT * letter) & (heights <= MAX_LETTER_HEIGHT * letter)
    letters = rects[~is_hole & letter_high & (widths < MAX_LETTER_WIDTH * letter)]
    large_holes = np.flatnonzero(is_hole & (heights >= MIN_HOLE_HEIGHT * letter) & (widths >= letter))
    return MeasuredPage(
        original=pixels,
        shrink=shrink,
        colours=colours,
        tones=tones,
        paper=paper,
        ink=ink,
        letter=letter,
        letter_centres=letters[:, :2] + letters[:, 2:] // 2,
        holes=tuple(contours[index] for index in large_holes.tolist()),
        halved=_half_size_maps(tones, ink, paper, letter / 2),
    )


def _half_size_maps(tones: Pixels, ink: Pixels, paper: int, letter: float) -> HalfSizeMaps:
    tones, ink = (cv2.resize(each, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) for each in (tones, ink))
    ink = cv2.threshold(ink, 0, 1, cv2.THRESH_BINARY)[1]
    painted = cv2.threshold(tones, paper - FILL_CONTRAST, 1, cv2.THRESH_BINARY_INV)[1] | ink
    return HalfSizeMaps(
        tones,
        horizontal=opened(ink, MIN_HORIZONTAL * letter, 1),
        vertical=opened(ink, 1, MIN_VERTICAL * letter),
        solid=opened(closed(painted, 3, 3), MIN_SOLID_WIDTH * letter, MIN_SOLID_HEIGHT * letter),
    )


def _letter_height(heights: NDArray[np.int32], long_side: int) -> float:
    guess = long_side / LETTERS_PER_SIDE
    larger_than_dust = heights[heights >= max(SMALLEST_LETTER, guess / 2)]
    if len(larger_than_dust) < ENOUGH_LETTERS:
        return float(max(guess, SMALLEST_LETTER))
    # On a page of little but boxes, the boxes would pass for its letters.
    return float(min(np.median(larger_than_dust), max(2 * guess, LARGE_LETTER)))
