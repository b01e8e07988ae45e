"""Every box that may be a redaction. These are generous, and the classifier decides."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress

import numpy as np

from unbinder.geometry import Box
from unbinder.reading.redactions.fills import find_fills, find_patterns, is_shadow
from unbinder.reading.redactions.measured_page import Floats, MeasuredPage
from unbinder.reading.redactions.outlines import find_broken_outlines, find_outlines
from unbinder.reading.redactions.shapes import Shape

MOST_OF_A_KIND = 1000
"""Candidates are compared in pairs, so a page of graph paper keeps only its largest."""
MIN_PIXELS = 4
SOLID, COVERED, CONTAINED = 0.7, 0.7, 0.8
"""Shares of a box: that paint fills, that other boxes cover, and that lies in a box which contains it."""
SAME_HEIGHT = 1.25


@dataclass(frozen=True, slots=True)
class Candidate:
    box: Box
    shape: Shape
    """The area that it is, or is a part of."""
    readable: bool = True
    """False for a pixelated patch, which has no ink, and whose blocks would pass for a line of print."""


def find_candidates(page: MeasuredPage) -> list[Candidate]:
    """The page's fills, patterns and outlines, each area once."""
    fills = _without_pieces(_largest_first(page, find_fills(page)))
    outlines = _largest_first(page, find_outlines(page))
    # These two are found at half size, so where the others cover the same area, theirs are the truer edges.
    patterns = _largest_first(page, find_patterns(page))
    broken = _largest_first(page, find_broken_outlines(page))
    patterns = _uncovered(patterns, [fill for fill in fills if fill.shape.solidity > SOLID], min_share=0)
    broken = _uncovered(broken, outlines + fills + patterns, min_share=0.5)
    # Shadows go last, or they would be proposed again as patterns.
    painted = [each for each in fills + patterns if not is_shadow(page, each.box, flat=each.shape.origin == "fill")]
    return painted + outlines + broken


def edges_of(candidates: Iterable[Candidate]) -> Floats:
    """The candidates' boxes, one to a row."""
    return np.array([candidate.box for candidate in candidates], np.float32).reshape(-1, 4)


def shares_inside(boxes: Floats, others: Floats) -> Floats:
    """How much of each box, by row, lies in each other one, by column."""
    x0, y0, x1, y1 = boxes.T[:, :, None]
    left, top, right, bottom = others.T
    across = np.maximum(np.minimum(x1, right) - np.maximum(x0, left), 0)
    down = np.maximum(np.minimum(y1, bottom) - np.maximum(y0, top), 0)
    return across * down / ((x1 - x0) * (y1 - y0))


def _largest_first(page: MeasuredPage, shapes: Iterable[Shape]) -> list[Candidate]:
    found = (Candidate(page.clip(box), shape) for shape in shapes for box in shape.boxes)
    large = (each for each in found if min(each.box.width, each.box.height) >= MIN_PIXELS)
    return sorted(large, key=lambda each: -each.box.area)[:MOST_OF_A_KIND]


def _without_pieces(fills: list[Candidate]) -> list[Candidate]:
    """The fills that lie in no larger one of their height. Each piece of a box that a code cuts widens to that box."""
    edges = edges_of(fills)
    heights = edges[:, 3] - edges[:, 1]
    pieces = np.tril((shares_inside(edges, edges) > CONTAINED) & (heights < SAME_HEIGHT * heights[:, None]), -1)
    return list(compress(fills, pieces.sum(axis=1) == 0))


def _uncovered(rough: list[Candidate], exact: list[Candidate], min_share: float) -> list[Candidate]:
    """The rough candidates that the exact ones do not cover. One counts if over `min_share` of it lies in the other."""
    edges, others = edges_of(rough), edges_of(exact)
    counts = min_share < shares_inside(others, edges).T
    return list(compress(rough, (shares_inside(edges, others) * counts).sum(axis=1) < COVERED))
