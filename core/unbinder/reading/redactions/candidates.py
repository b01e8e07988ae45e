"""Every box that may be a redaction. These are generous, and the classifier decides."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box
from unbinder.reading.redactions.fills import find_fills, find_patterns, is_shadow
from unbinder.reading.redactions.outlines import find_broken_outlines, find_outlines
from unbinder.reading.redactions.shapes import Shape
from unbinder.reading.redactions.survey import Survey

MOST_OF_A_KIND = 1000
"""Candidates are compared in pairs, so a page of graph paper keeps only its largest."""
SAME = 0.7


@dataclass(frozen=True, slots=True)
class Candidate:
    box: Box
    shape: Shape
    """The area that it is, or is a part of."""


def find_candidates(survey: Survey) -> list[Candidate]:
    fills, outlines = _without_pieces(_listed(survey, find_fills(survey))), _listed(survey, find_outlines(survey))
    # These two are found at half size, so where the others explain the same area, theirs are the truer edges.
    solid = [fill for fill in fills if fill.shape.solidity > SAME]
    patterns = _unexplained(_listed(survey, find_patterns(survey)), solid, 0)
    broken = _unexplained(_listed(survey, find_broken_outlines(survey)), outlines + fills + patterns, 0.5)
    # Shadows go last, or they would be proposed again as patterns.
    painted = [each for each in fills + patterns if not is_shadow(survey, each.box, flat=each.shape.origin == "fill")]
    return painted + outlines + broken


def edges_of(candidates: Iterable[Candidate]) -> NDArray[np.float32]:
    return np.array([candidate.box for candidate in candidates], np.float32).reshape(-1, 4)


def shares_inside(boxes: NDArray[np.float32], others: NDArray[np.float32]) -> NDArray[np.float32]:
    """How much of each box, by row, lies in each other one, by column."""
    sides = np.minimum(boxes[:, None, 2:], others[:, 2:]) - np.maximum(boxes[:, None, :2], others[:, :2])
    sides = sides.clip(0)
    return sides[..., 0] * sides[..., 1] / (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)[:, None]


def _listed(survey: Survey, shapes: Iterable[Shape]) -> list[Candidate]:
    """The largest first."""
    page = survey.box
    found = [
        Candidate(Box(max(box.x0, 0), max(box.y0, 0), min(box.x1, page.x1), min(box.y1, page.y1)), shape)
        for shape in shapes
        for box in shape.boxes
    ]
    return sorted((c for c in found if min(c.box.width, c.box.height) >= 4), key=lambda c: -c.box.area)[:MOST_OF_A_KIND]


def _without_pieces(fills: list[Candidate]) -> list[Candidate]:
    """Every piece of a box that a code cuts widens to the same box, or to a part of it."""
    edges = edges_of(fills)
    inside = shares_inside(edges, edges)
    heights = edges[:, 3] - edges[:, 1]
    pieces = np.tril((inside > 0.8) & (heights < 1.25 * heights[:, None]), -1)
    return [fills[at] for at in np.flatnonzero(~pieces.any(axis=1))]


def _unexplained(rough: list[Candidate], exact: list[Candidate], held: float) -> list[Candidate]:
    """Those that the exact ones do not cover. An exact one counts only if more than `held` of it lies in the other."""
    edges, others = edges_of(rough), edges_of(exact)
    parts = held < shares_inside(others, edges).T
    explained = (shares_inside(edges, others) * parts).sum(axis=1)
    return [candidate for candidate, share in zip(rough, explained, strict=True) if share < SAME]
