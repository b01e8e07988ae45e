"""Giving each of a GPU's sessions one input shape for life, since ONNX Runtime plans again whenever it changes.

A page's lines travel in one array of rows, each of which is divided into equal slots. They are parted again before
they are read, because the recogniser attends to all that it is given and reads worse with other text beside a line.
"""

from collections.abc import Callable, Sequence

import numpy as np

from unbinder.execution.backend import Inputs, Network, Outputs
from unbinder.records.reading import Pixels

ROW_WIDTH = 3072
SLOTS = (32, 16, 8, 6, 4, 3, 2, 1)
"""The numbers of slots that a row may have. Each has a session."""
ROWS_A_RUN = 4
LEVEL = 17
"""The step between the 16 values from 0 to 255 that half a byte stands for."""

Place = tuple[int, int]
"""A line's row, and the column at which it starts."""


def pack_lines(widths: Sequence[int]) -> tuple[list[Place], list[int]]:
    """Each line's place in the narrowest slot that holds it, and each row's number of slots."""
    places: list[Place] = []
    rows: list[int] = []
    free: dict[int, list[Place]] = {}
    for width in widths:
        slots = next(slots for slots in SLOTS if width <= ROW_WIDTH // slots)
        if not free.get(slots):
            free[slots] = [(len(rows), start) for start in range(0, ROW_WIDTH, ROW_WIDTH // slots)]
            rows.append(slots)
        places.append(free[slots].pop(0))
    return places, rows


def in_slots(network_for: Callable[[int], Network], inputs: Inputs) -> Outputs:
    """Read each slot of the rows of `pixels` by itself, and put the answers side by side as the slots were."""
    pixels, counts = inputs["pixels"], inputs["slots"]
    parts = []
    for slots in np.unique(counts).tolist():
        rows = pixels[counts == slots]
        outputs = network_for(slots)({"pixels": np.concatenate([np.split(row, slots, axis=1) for row in rows])})
        parts.append([output.reshape(len(rows), -1, output.shape[-1]) for output in outputs])
    as_given = np.argsort(np.argsort(counts, kind="stable"))
    return [np.concatenate(outputs)[as_given] for outputs in zip(*parts, strict=True)]


def in_full_batches(network: Network, size: int, inputs: Inputs) -> Outputs:
    """Run the network on exactly so many pictures at a time, making up the last batch with white ones."""
    pixels = inputs["pixels"]
    padded = np.pad(pixels, ((0, -len(pixels) % size), (0, 0), (0, 0)), constant_values=255)
    parts = [network({"pixels": padded[start : start + size]}) for start in range(0, len(padded), size)]
    return [np.concatenate(outputs)[: len(pixels)] for outputs in zip(*parts, strict=True)]


def in_half_bytes(detector: Network, inputs: Inputs) -> Outputs:
    """The detector's map with two values to a byte. It is most of a page's answers, and 16 levels place its edges."""
    text = detector(inputs)[0]
    levels = (np.minimum(text, 255 - LEVEL // 2) + LEVEL // 2) // LEVEL
    return [levels[..., ::2] << 4 | levels[..., 1::2]]


def from_half_bytes(halved: Pixels) -> Pixels:
    """The map that `in_half_bytes` was given, to the nearest of 16 levels."""
    return np.stack([halved >> 4, halved & 0x0F], axis=-1).reshape(len(halved), -1) * np.uint8(LEVEL)
