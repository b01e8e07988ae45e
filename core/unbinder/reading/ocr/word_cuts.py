"""Where each word of a line lies, given where a recogniser saw its first and last characters."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from unbinder.geometry import Box
from unbinder.reading.pixels import runs
from unbinder.records.reading import Pixels


def word_boxes(crop: Pixels, spans: Sequence[tuple[float, float]]) -> list[Box]:
    """The box of each word's ink, without what pokes in from the lines above and below."""
    height, width = crop.shape
    middle = crop[height // 5 : height - height // 5]
    darkest, shade = middle.min(axis=0).tolist(), (255 - middle).sum(axis=0).tolist()
    cuts = [0]
    for (_, left), (right, _) in pairwise(spans):
        start = min(max(int(left), cuts[-1]), width)
        cuts.append(start + _lightest(shade[start : int(right) + 1]))
    boxes = []
    for start, end in pairwise([*cuts, width]):
        # By the line's darkest pixel, one black word would leave its grey neighbours next to no ink.
        ink = crop[:, start:end] < (min(darkest[start:end], default=0) + 255) // 2
        rows = runs(ink.any(axis=1))
        if inner := [run for run in rows if run[1] > height / 4 and run[0] < height * 3 / 4] or rows:
            top, bottom = inner[0][0], inner[-1][1]
            columns = ink[top:bottom].any(axis=0).tobytes()
            boxes.append(Box(start + columns.index(1), top, start + columns.rindex(1) + 1, bottom))
        else:
            boxes.append(Box(start, 0, max(end, start + 1), height))
    return boxes


def _lightest(shades: list[int]) -> int:
    """The middle of the widest run of columns that are about as light as the lightest."""
    if not shades:
        return 0
    light = np.array(shades) <= min(shades) + 128
    return sum(max(runs(light), key=lambda run: run[1] - run[0])) // 2
