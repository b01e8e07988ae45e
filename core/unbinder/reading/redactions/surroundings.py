"""Features of what lies around each candidate: tone, letters, paint and lines. Lengths are in letter heights."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from unbinder.reading.redactions.measured_page import Floats, MeasuredPage
from unbinder.records.reading import Pixels

Window = tuple[Floats, Floats, Floats, Floats]
"""A box for each candidate, as its four edges."""

SIDEWAYS, UPWARD = (0.2, 0.7, 1.6, 5, 16), (0.2, 0.7, 2.2, 6)
"""The distances that bound the strips around a box."""
SOLID_STRIPS = (0, 1, 4, 5, 8, 9, 10, 11)
NEIGHBOURHOOD = 12
LINE_SLACK = 0.3
RUN_ON = (0.2, 0.55, 2.5)
"""The stretches beyond a corner in which a line is sought. The first fits between the bars on an axis."""
CELL_PADDING, CELL_REACH = 1.4, 10
"""How far from a box the rules of its cell are sought, and how far along them."""
MARGIN_SHARE = 0.11


class SummedArea:
    """The summed-area table of a half-size map, which gives the contents of any box in constant time.

    A table takes megabytes. Using one at a time lets the next reuse its memory, which is three times quicker.
    """

    def __init__(self, half_size: Pixels) -> None:
        self._table = cv2.integral(half_size)
        self._limits = np.array(half_size.shape[::-1] * 2)[:, None]

    def sums(self, windows: Sequence[Window]) -> NDArray[np.int32]:
        """A row for each window, and a column for each candidate."""
        return self._sums_and_areas(windows)[0]

    def means(self, windows: Sequence[Window]) -> NDArray[np.float64]:
        """As `sums`, over the part of each window that lies on the page."""
        sums, areas = self._sums_and_areas(windows)
        return sums / areas

    def _sums_and_areas(self, windows: Sequence[Window]) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
        x0, y0, x1, y1 = (np.array(windows) / 2 + 0.5).clip(0, self._limits).astype(np.intp).transpose(1, 0, 2)
        sums = self._table[y1, x1] - self._table[y0, x1] - self._table[y1, x0] + self._table[y0, x0]
        return np.maximum(sums, 0), np.maximum((x1 - x0) * (y1 - y0), 1)


def letter_counts(page: MeasuredPage) -> SummedArea:
    """A table that counts the letters in any box."""
    centres = np.zeros_like(page.halved.tones)
    centres[page.letter_centres[:, 1] // 2, page.letter_centres[:, 0] // 2] = 1
    return SummedArea(centres)


def nearby_letters(page: MeasuredPage, edges: Floats, letters: SummedArea) -> Floats:
    """How densely letters stand around each box, and how many are in it, on its line and in the margins beside it."""
    x0, y0, x1, y1 = edges.T
    left, _, right, _ = whole = _whole_page(page, edges)
    top, bottom, margin = y0 - page.letter, y1 + page.letter, MARGIN_SHARE * page.box.width
    counted = [(x0, y0, x1, y1), (left, y0, x0, y1), (x1, y0, right, y1), _neighbourhood(edges, page.letter), whole]
    counted += [(x, top, x + margin, bottom) for x in (left, right - margin, right - 2 * margin)]
    density = letters.means(_strips(edges, page.letter)) * (page.letter / 2) ** 2
    return np.vstack([np.sqrt(density.clip(0, 1)), np.log1p(letters.sums(counted))])


def nearby_paint(page: MeasuredPage, edges: Floats) -> Floats:
    """How dark it is around each box and along its sides, and how much solid paint is near."""
    strips = _strips(edges, page.letter)
    x0, y0, x1, y1 = edges.T
    slack = _line_slack(page)
    sides = [(x0, y - slack, x1, y + slack) for y in (y0, y1)] + [(x - slack, y0, x + slack, y1) for x in (x0, x1)]
    darkness = SummedArea(cv2.subtract(page.paper, page.halved.tones)).means(strips + sides) / 255
    solid = SummedArea(page.halved.solid)
    near = solid.means([strips[index] for index in SOLID_STRIPS])
    far = solid.means([_neighbourhood(edges, page.letter), _whole_page(page, edges)])
    return np.vstack([np.sqrt(darkness), near, np.sqrt(far)])


def nearby_lines(page: MeasuredPage, edges: Floats) -> Floats:
    """How much line runs along each side of a box and on from its corners, as a table's do, and how much is near."""
    letter, slack = page.letter, _line_slack(page)
    across = _along_rows(edges, letter, slack) + _along_cell(edges, letter, slack)
    across += [_neighbourhood(edges, letter), _whole_page(page, edges)]
    down = [(x0, y0, x1, y1) for y0, x0, y1, x1 in _along_rows(edges[:, [1, 0, 3, 2]], letter, slack)]
    horizontal = SummedArea(page.halved.horizontal).means(across)
    vertical = SummedArea(page.halved.vertical).means(down)
    return np.sqrt(np.vstack([horizontal, vertical]))


def _along_rows(edges: Floats, letter: float, slack: float) -> list[Window]:
    """Windows on the top and bottom of a box, and on the same rows beyond its corners."""
    x0, y0, x1, y1 = edges.T
    spans = [(x0, x1)]
    for near, far in pairwise(np.array(RUN_ON) * letter):
        spans += [(x0 - far, x0 - near), (x1 + near, x1 + far)]
    return [(left, y - slack, right, y + slack) for y in (y0, y1) for left, right in spans]


def _along_cell(edges: Floats, letter: float, slack: float) -> list[Window]:
    """Windows above and below a box, beyond each end, through which the rules of its row would run."""
    x0, y0, x1, y1 = edges.T
    padding, reach = CELL_PADDING * letter, CELL_REACH * letter
    rows = [(y0 - padding, y0 + slack), (y1 - slack, y1 + padding)]
    spans = [(x0 - reach, x0 - slack), (x1 + slack, x1 + reach)]
    return [(left, top, right, bottom) for top, bottom in rows for left, right in spans]


def _strips(edges: Floats, letter: float) -> list[Window]:
    """Windows to the left and right of a box, and then above and below it, the nearest first."""
    x0, y0, x1, y1 = edges.T
    top, bottom = y0 + SIDEWAYS[0] * letter, y1 - SIDEWAYS[0] * letter
    strips = []
    for near, far in pairwise(np.array(SIDEWAYS) * letter):
        strips += [(x0 - far, top, x0 - near, bottom), (x1 + near, top, x1 + far, bottom)]
    for near, far in pairwise(np.array(UPWARD) * letter):
        strips += [(x0, y0 - far, x1, y0 - near), (x0, y1 + near, x1, y1 + far)]
    return strips


def _neighbourhood(edges: Floats, letter: float) -> Window:
    x0, y0, x1, y1 = edges.T
    reach = NEIGHBOURHOOD * letter
    return x0 - reach, y0 - reach, x1 + reach, y1 + reach


def _whole_page(page: MeasuredPage, edges: Floats) -> Window:
    zero = np.zeros(len(edges), np.float32)
    return zero, zero, zero + page.box.x1, zero + page.box.y1


def _line_slack(page: MeasuredPage) -> float:
    return max(3, LINE_SLACK * page.letter)
