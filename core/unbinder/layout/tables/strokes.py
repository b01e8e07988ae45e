"""The lines that can bound cells: rules joined end to end, and the edges of shading."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from unbinder.geometry import Box, enclose
from unbinder.layout.box_arrays import within
from unbinder.layout.boxgraph import linked_groups
from unbinder.records.reading import Reading

# In text heights.
SAME_LINE = 0.2
BREAK = 0.5
TOUCH = 0.35
SHORTEST = 0.8
SHADE_JOIN = 0.03
MAX_STROKES = 3000
"""Past this many lines a page is a map or a plan, and only the longest are looked at."""


@dataclass(frozen=True, slots=True)
class Strokes:
    horizontals: tuple[Box, ...] = ()
    verticals: tuple[Box, ...] = ()

    @property
    def box(self) -> Box:
        return enclose(self.horizontals + self.verticals)

    def within(self, box: Box) -> "Strokes":
        """The strokes that reach into the box."""
        return Strokes(
            tuple(s for s in self.horizontals if box.y0 <= s.cy <= box.y1 and s.x0 < box.x1 and s.x1 > box.x0),
            tuple(s for s in self.verticals if box.x0 <= s.cx <= box.x1 and s.y0 < box.y1 and s.y1 > box.y0),
        )


def find_strokes(reading: Reading, h: float) -> Strokes:
    """The page's lines that can bound cells."""
    # The outline of a redaction or a checkbox bounds no cell.
    marks = [mark.box.padded(SAME_LINE * h) for mark in reading.redactions]
    marks += [mark.box.padded(SAME_LINE * h) for mark in reading.checkboxes]
    ruled = _joined(reading.rules, h)
    ruled = Strokes(_outside(ruled.horizontals, marks), _outside(ruled.verticals, marks))
    shaded = _shade_edges(_outside(reading.shades, marks), ruled, h)
    return _joined((*ruled.horizontals, *ruled.verticals, *shaded), h) if shaded else ruled


def connected(strokes: Strokes, h: float) -> list[Strokes]:
    """The sets of strokes that cross or touch one another."""
    horizontals, verticals = strokes.horizontals, strokes.verticals
    pairs = _touching(horizontals, verticals, TOUCH * h) + np.array([0, len(horizontals)])
    return [
        Strokes(
            tuple(horizontals[i] for i in group if i < len(horizontals)),
            tuple(verticals[i - len(horizontals)] for i in group if i >= len(horizontals)),
        )
        for group in linked_groups(len(horizontals) + len(verticals), pairs.tolist())
    ]


def collinear(horizontals: Iterable[Box], tolerance: float) -> list[list[Box]]:
    """Horizontal lines grouped by height, top to bottom."""
    groups: list[list[Box]] = []
    for rule in sorted(horizontals, key=lambda rule: rule.y0 + rule.y1):
        if not groups or rule.cy - groups[-1][0].cy > tolerance:
            groups.append([])
        groups[-1].append(rule)
    return groups


def _joined(rules: Sequence[Box], h: float) -> Strokes:
    horizontals = _end_to_end([rule for rule in rules if rule.is_wide], h)
    verticals = _end_to_end([rule.transposed() for rule in rules if not rule.is_wide], h)
    return Strokes(tuple(horizontals), tuple(map(Box.transposed, verticals)))


def _end_to_end(horizontals: list[Box], h: float) -> list[Box]:
    joined = []
    for group in collinear(horizontals, SAME_LINE * h):
        run, *rest = sorted(group)
        for rule in rest:
            if rule.x0 - run.x1 > BREAK * h:
                joined.append(run)
                run = rule
            else:
                run = Box(run.x0, min(run.y0, rule.y0), max(run.x1, rule.x1), max(run.y1, rule.y1))
        joined.append(run)
    return sorted((run for run in joined if run.width >= SHORTEST * h), key=lambda run: -run.width)[:MAX_STROKES]


def _outside(boxes: Sequence[Box], marks: Sequence[Box]) -> tuple[Box, ...]:
    """The boxes that lie wholly in none of the marks."""
    if not boxes or not marks:
        return tuple(boxes)
    edges, inside = np.array(boxes), np.zeros(len(boxes), bool)
    for mark in marks:
        inside |= within(edges, mark)
    return tuple(compress(boxes, ~inside))


def _touching(first: Sequence[Box], second: Sequence[Box], reach: float) -> np.ndarray:
    """The index pairs of boxes that come within reach of each other."""
    a, b = np.array(first).reshape(-1, 1, 4), np.array(second).reshape(1, -1, 4)
    across = (a[..., 0] - reach <= b[..., 2]) & (b[..., 0] <= a[..., 2] + reach)
    return np.argwhere(across & (a[..., 1] - reach <= b[..., 3]) & (b[..., 1] <= a[..., 3] + reach))


def _shade_edges(shades: Sequence[Box], ruled: Strokes, h: float) -> list[Box]:
    """The top and bottom of each shaded patch, and the thin channels between patches side by side.

    Word processors shade a cell in several abutting pieces, whose inner edges mean nothing.
    """
    if not shades:
        return []
    shades = sorted(shades, key=lambda shade: -shade.area)[:MAX_STROKES]
    groups = linked_groups(len(shades), _touching(shades, shades, SHADE_JOIN * h).tolist())
    patches = [enclose(shades[i] for i in group) for group in groups]
    # Where rules cross or bound a patch on two axes, they already say where its cells are.
    divided = set(_touching(patches, ruled.verticals, TOUCH * h)[:, 0].tolist())
    divided &= set(_touching(patches, ruled.horizontals, TOUCH * h)[:, 0].tolist())
    patches = [patch for i, patch in enumerate(patches) if i not in divided and patch.height >= SHORTEST * h]
    edges = [Box(patch.x0, y, patch.x1, y) for patch in patches for y in (patch.y0, patch.y1)]
    for i, j in _touching(patches, patches, BREAK * h).tolist():
        left, right = patches[i], patches[j]
        if left.x1 <= right.x0 and left.y_overlap(right) > 0:
            edges.append(Box(left.x1, max(left.y0, right.y0), right.x0, min(left.y1, right.y1)))
    return edges
