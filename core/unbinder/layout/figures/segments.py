"""Straight segments in a drawing, by chaining runs of pixels and fitting lines to the chains."""

import numpy as np
from numpy.typing import NDArray

from unbinder.records.reading import Pixels

STRAIGHTNESS = 0.7
"""In pixels: how far the middles of a chain's runs may stray from their line, as a root mean square."""
SLENDERNESS = 4
"""A segment is at least this many times as long as its runs."""
WIDTH_CHANGE = 2
"""In pixels, from one run of a chain to the next."""


def segment_angles(ink: Pixels, min_length: int) -> NDArray[np.float64]:
    """The direction of each straight segment, in degrees from the horizontal, from 0 up to 180."""
    steep = 90 - np.degrees(np.arctan(_slopes(ink, min_length)))
    shallow = np.degrees(np.arctan(_slopes(ink.T, min_length)))
    return np.concatenate((steep, shallow)) % 180


def _slopes(ink: Pixels, min_length: int) -> NDArray[np.float64]:
    """dx/dy of each straight chain of horizontal runs, for the segments nearer vertical than horizontal."""
    pitch = ink.shape[1] + 2
    edges = np.flatnonzero(np.diff(np.pad(ink, ((0, 0), (1, 1))).ravel().astype(np.int8)))
    starts, ends = edges[::2], edges[1::2]
    if not len(starts):
        return np.empty(0)

    def touching(offset: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """For each run, the first run that touches it in the row above or below, and how many do."""
        first = np.searchsorted(ends, starts + offset)
        return first, np.searchsorted(starts, ends + offset, side="right") - first

    runs = np.arange(len(starts))
    widths = ends - starts
    (upper, above), (_, below) = touching(-pitch), touching(pitch)
    upper = np.minimum(upper, len(runs) - 1)
    # A sudden change of width is a corner or a crossing.
    linked = (above == 1) & (below[upper] == 1) & (np.abs(widths - widths[upper]) <= WIDTH_CHANGE)
    chain = np.where(linked, upper, runs)
    while ((head := chain[chain]) != chain).any():
        chain = head

    y = starts // pitch
    x = (starts + ends) / 2 - y * pitch
    count = np.bincount(chain)
    long = count >= min_length

    def mean(values: NDArray) -> NDArray[np.float64]:
        return np.bincount(chain, values)[long] / count[long]

    covariance = mean(x * y) - mean(x) * mean(y)
    slope = covariance / (mean(y * y) - mean(y) ** 2)
    error = mean(x * x) - mean(x) ** 2 - slope * covariance
    return slope[(error <= STRAIGHTNESS**2) & (np.abs(slope) <= 1) & (SLENDERNESS * mean(widths) <= count[long])]
