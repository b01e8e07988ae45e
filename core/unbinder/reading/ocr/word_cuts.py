"""Where each word of a line lies, given where a recogniser saw its first and last characters."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from unbinder.geometry import Box
from unbinder.reading.pixels import emptiest_column, runs
from unbinder.records.reading import Pixels

EMPTY_SLACK = 128
"""Columns are as empty as each other if they differ by less than one mid-grey pixel."""


def word_boxes(crop: Pixels, spans: Sequence[tuple[float, float]]) -> list[Box]:
    """The box of each word's ink, without what pokes in from the lines above and below."""
    height, width = crop.shape
    middle = crop[height // 5 : height - height // 5]
    darkest = middle.min(axis=0).tolist()
    shade = (255 - middle).sum(axis=0, dtype=np.int32)
    cuts = [0]
    for (_, left), (right, _) in pairwise(spans):
        cuts.append(emptiest_column(shade, max(left, cuts[-1]), right, EMPTY_SLACK))
    boxes = []
    for start, end in pairwise([*cuts, width]):
        # By the line's darkest pixel, one black word would leave its grey neighbours next to no ink.
        ink = crop[:, start:end] < (min(darkest[start:end], default=0) + 255) // 2
        rows = runs(ink.any(axis=1))
        inner = [(top, bottom) for top, bottom in rows if bottom > height / 4 and top < height * 3 / 4] or rows
        if inner:
            top, bottom = inner[0][0], inner[-1][1]
            columns = ink[top:bottom].any(axis=0).tobytes()
            boxes.append(Box(start + columns.index(1), top, start + columns.rindex(1) + 1, bottom))
        else:
            boxes.append(Box(start, 0, max(end, start + 1), height))
    return boxes
