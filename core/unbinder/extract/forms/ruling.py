"""The lines drawn on a form: the edges of its boxes, and the lines that answers are written on."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence

from unbinder.geometry import Box, enclose
from unbinder.layout.tables.strokes import collinear

# Distances are in text heights.
TOUCH = 0.5
"""Things closer than this touch, or are level."""
SHORTEST_UNDERLINE = 2.0
SAME_RULE = 0.2
"""How far out of line the pieces of one scanned rule may be."""
LONGEST_BREAK = 14.0


class Ruling:
    """A page's rules by where they lie. `unit` is the height of a line of its text."""

    def __init__(self, rules: Sequence[Box], unit: float, scanned: bool) -> None:
        self.unit = unit
        self.horizontals = sorted((rule for rule in rules if rule.width > rule.height), key=lambda rule: rule.cy)
        self.verticals = sorted(rule for rule in rules if rule.height > max(rule.width, unit))
        self._ys = [rule.cy for rule in self.horizontals]
        self._xs = [rule.x0 for rule in self.verticals]
        self._edges = sorted(_joined(self.horizontals, unit), key=lambda rule: rule.cy) if scanned else self.horizontals
        self._edge_ys = [rule.cy for rule in self._edges]
        self._cells: dict[Box, Box | None] = {}

    def horizontals_between(self, top: float, bottom: float) -> list[Box]:
        return self.horizontals[bisect_left(self._ys, top) : bisect_right(self._ys, bottom)]

    def verticals_between(self, left: float, right: float, y: float, slack: float = 0) -> list[Box]:
        """The vertical rules from `left` to `right` that reach the height `y`."""
        near = self.verticals[bisect_left(self._xs, left) : bisect_right(self._xs, right)]
        return near and [rule for rule in near if rule.y0 - slack <= y <= rule.y1 + slack]

    def underlines(self, top: float, bottom: float) -> Iterator[Box]:
        """The horizontal rules between two heights that are not the edge of a box."""
        reach = TOUCH * self.unit
        for rule in self.horizontals_between(top, bottom):
            long_enough = rule.width >= SHORTEST_UNDERLINE * self.unit
            if long_enough and not self.verticals_between(rule.x0 - reach, rule.x1 - reach, rule.cy, reach):
                yield rule

    def cell(self, box: Box) -> Box | None:
        """The space between the rules over and under a box, as far as the vertical rules or else their own ends."""
        if box not in self._cells:
            self._cells[box] = self._cell(box)
        return self._cells[box]

    def _cell(self, box: Box) -> Box | None:
        at = bisect_left(self._edge_ys, box.cy)
        top = _first_spanning(reversed(self._edges[:at]), box, self.unit)
        bottom = top and _first_spanning(self._edges[at:], box, self.unit)
        if not top or not bottom:
            return None
        left = min(max(top.x0, bottom.x0), box.x0)
        right = max(min(top.x1, bottom.x1), box.x1)
        before = self.verticals_between(left, box.x0 + TOUCH * self.unit, box.cy)
        after = self.verticals_between(box.x1 - TOUCH * self.unit, right, box.cy)
        return Box(before[-1].cx if before else left, top.cy, after[0].cx if after else right, bottom.cy)


def _first_spanning(rules: Iterable[Box], box: Box, unit: float) -> Box | None:
    """The first rule that spans the box from its start to its middle, and does not merely underline it."""
    start, middle = box.x0 + unit, box.cx
    for rule in rules:
        if rule.x0 <= start and rule.x1 >= middle:
            for_emphasis = rule.width < box.width + unit and box.cy < rule.cy < box.y1 + TOUCH * unit
            if not for_emphasis:
                return rule
    return None


def _joined(horizontals: Sequence[Box], unit: float) -> list[Box]:
    """The rules with their pieces joined. A scanned rule breaks where it is faint, or text was typed across it."""
    joined: list[Box] = []
    for pieces in collinear(horizontals, SAME_RULE * unit):
        first, *rest = sorted(pieces)
        joined.append(first)
        for piece in rest:
            if piece.x0 - joined[-1].x1 < LONGEST_BREAK * unit:
                joined[-1] = enclose((joined[-1], piece))
            else:
                joined.append(piece)
    return joined
