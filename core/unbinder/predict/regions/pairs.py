"""Pairs of labelled spans that may belong together, and the numbers that trees judge them by.

Two questions are asked of pairs: whether a piece of text carries on an earlier one, and whether a region is the value
of a key.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from unbinder.predict.regions.features import case_of
from unbinder.predict.regions.neighbours import find_neighbours
from unbinder.predict.regions.units import CutPage, Span

NEAREST_KEYS = 6
KEYS_IN_LINE = 3
"""Besides the nearest keys, this many in the value's row and as many in its column, however far off."""
STEP_DOWN = 3
"""Pages are read along their rows, so a step down is this many times further than the same step across."""
NO_NEIGHBOUR = 200.0
CASES = ("marks", "digits", "upper", "title", "mixed", "lower")


@dataclass(frozen=True, slots=True)
class Pairs:
    ends: list[tuple[int, int]]
    """Indexes of the earlier piece and the later one, or of the key and the value."""
    rows: NDArray[np.float32]


class SpanPairs:
    """Makes the pairs among the labelled spans of one page, measured in text heights."""

    def __init__(self, page: CutPage, spans: Sequence[Span], labels: Sequence[int]) -> None:
        self.spans, self.labels = spans, np.array(labels)
        self.boxes = [span.box.scaled(1 / page.text_height) for span in spans]
        self.x0, self.y0, self.x1, self.y1 = np.array(self.boxes).reshape(-1, 4).T
        self.around = find_neighbours(self.boxes)
        self.traits = [self._traits(index) for index in range(len(spans))]

    def joins(self) -> Pairs:
        """Each piece with those of its label that it could carry on: above it, left of it, or just before it."""
        ends = {(index, near.below) for index, near in enumerate(self.around) if near.below is not None}
        for index, near in enumerate(self.around):
            ends |= {(other, index) for other in (near.above, near.left, index - 1) if other is not None}
        alike = sorted((a, b) for a, b in ends if 0 <= a < b and self.labels[a] == self.labels[b])
        return Pairs(alike, np.array([self._pair(a, b) for a, b in alike], dtype=np.float32))

    def links(self, linked_labels: Collection[tuple[int, int]]) -> Pairs:
        """Each possible value with the keys near it, for the pairs of labels that people have linked."""
        ends, rows = [], []
        for value, box in enumerate(self.boxes):
            may_be_key = np.isin(self.labels, [key for key, label in linked_labels if label == self.labels[value]])
            may_be_key[value] = False
            across = np.maximum(self.x0, box.x0) - np.minimum(self.x1, box.x1)
            down = np.maximum(self.y0, box.y0) - np.minimum(self.y1, box.y1)
            distance = across.clip(0) + STEP_DOWN * down.clip(0)
            keys = np.flatnonzero(may_be_key)
            keys = keys[distance[keys].argsort(kind="stable")]
            in_row = keys[(down[keys] < 0) & (self.x0[keys] < box.x0)].tolist()
            in_column = keys[(across[keys] < 0) & (self.y1[keys] < box.cy)].tolist()
            ranked = keys.tolist()
            for key in sorted({*ranked[:NEAREST_KEYS], *in_row[:KEYS_IN_LINE], *in_column[:KEYS_IN_LINE]}):
                ranks = [order.index(key) if key in order else -1 for order in (ranked, in_row, in_column)]
                nearest = [distance[order[0]] if order else NO_NEIGHBOUR for order in (ranked, in_row, in_column)]
                ends.append((key, value))
                rows.append([*self._pair(key, value), *self._between(key, value), distance[key], *ranks, *nearest])
        return Pairs(ends, np.array(rows, dtype=np.float32))

    def _traits(self, index: int) -> list[float]:
        box, text = self.boxes[index], self.spans[index].text
        traits = [
            self.labels[index],
            box.width,
            box.height,
            len(self.spans[index].words),
            CASES.index(case_of(text)),
            text.endswith(":"),
            text.endswith((".", "?")),
            text.endswith((",", "-", "/", "&")),
            text[:1].islower(),
            text[:1].isdigit(),
            text.startswith("("),
        ]
        for side, other in enumerate(self.around[index]):
            if other is None:
                traits += [-1, NO_NEIGHBOUR]
            else:
                overlap = box.x_overlap if side < 2 else box.y_overlap
                traits += [self.labels[other], -overlap(self.boxes[other])]
        return traits

    def _pair(self, first: int, second: int) -> list[float]:
        a, b = self.boxes[first], self.boxes[second]
        return [
            *(theirs - ours for ours, theirs in zip(a, b, strict=True)),
            abs(b.x0 - a.x0),
            abs(b.cx - a.cx),
            b.cy - a.cy,
            b.x0 - a.x1,
            b.y0 - a.y1,
            a.x_overlap(b) / max(min(a.width, b.width), 1e-6),
            a.y_overlap(b) / max(min(a.height, b.height), 1e-6),
            b.width - a.width,
            second - first,
            case_of(self.spans[first].text) == case_of(self.spans[second].text),
            *(other == second for other in self.around[first]),
            *(other == first for other in self.around[second]),
            *(ours == theirs for ours, theirs in zip(self.around[first], self.around[second], strict=True)),
            *self.traits[first],
            *self.traits[second],
        ]

    def _between(self, key: int, value: int) -> list[int]:
        """How many other keys, and how many other values, lie in the box around both."""
        a, b = self.boxes[key], self.boxes[value]
        cx, cy = (self.x0 + self.x1) / 2, (self.y0 + self.y1) / 2
        inside = (min(a.x0, b.x0) < cx) & (cx < max(a.x1, b.x1)) & (min(a.y0, b.y0) < cy) & (cy < max(a.y1, b.y1))
        inside[[key, value]] = False
        return [int((self.labels[inside] == self.labels[end]).sum()) for end in (key, value)]
