"""Estimating a count, with a 95% interval, from a probability sample.

The population is cut into parts of known size, such as the pages that the model takes for the start of an invoice and
all the others. The sample gives the share of each part that really counts, with a mid-p binomial interval at the
sample's effective size. The parts' margins are then added in quadrature, above and below separately.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import betainc

TAIL = 0.025

Numbers = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Estimate:
    count: int
    low: int
    high: int


@dataclass(frozen=True, slots=True)
class Part:
    """A part of the population. The arrays have an entry for each sampled unit, which holds any number of its items."""

    population: int
    presumed: bool
    """Whether the model says that these items count."""
    weights: Numbers
    """How many units each stands for."""
    items: Numbers
    counting: Numbers
    """How many of its items people say count."""
    undecided: Numbers
    """How many of its items nobody has decided."""


def estimate_count(parts: Sequence[Part]) -> Estimate:
    """Estimate the total of the parts.

    Undecided items follow the model in the count, and take whichever answer widens the interval.
    """
    count = sum(_total(part, part.counting + part.presumed * part.undecided)[1] for part in parts)
    least = [_total(part, part.counting) for part in parts]
    most = [_total(part, part.counting + part.undecided) for part in parts]
    low = sum(total for _, total, _ in least) - math.hypot(*(total - low for low, total, _ in least))
    high = sum(total for _, total, _ in most) + math.hypot(*(high - total for _, total, high in most))
    return _in_whole_numbers(count, low, high)


def combined(estimates: Sequence[tuple[Estimate, float]]) -> Estimate:
    """One estimate from those of several audits, each with its design's variance.

    An audit takes what was labelled before it as known, so its error is uncorrelated with theirs.
    """
    exact = any(not variance for _, variance in estimates)
    weights = np.array([not variance if exact else 1 / variance for _, variance in estimates], float)
    weights /= weights.sum()
    counts, lows, highs = np.array([(each.count, each.low, each.high) for each, _ in estimates], float).T
    count = float(weights @ counts)
    low = count - math.hypot(*weights * (counts - lows))
    high = count + math.hypot(*weights * (highs - counts))
    return _in_whole_numbers(count, low, high)


def within(estimate: Estimate, possible: range) -> Estimate:
    """The estimate among the possible counts. One that must move keeps its margin, so that it claims no certainty."""

    def nearest(count: int) -> int:
        return min(max(count, possible[0]), possible[-1])

    shift = nearest(estimate.count) - estimate.count
    return Estimate(estimate.count + shift, nearest(estimate.low + shift), nearest(estimate.high + shift))


def _in_whole_numbers(count: float, low: float, high: float) -> Estimate:
    """The estimate with its interval rounded outwards, though not for a mere error of floating point."""
    return Estimate(round(count), math.floor(round(low, 6)), math.ceil(round(high, 6)))


def _total(part: Part, hits: Numbers) -> tuple[float, float, float]:
    """The lower limit, the estimate and the upper limit of the part's count."""
    certain = part.weights == 1
    known = float(hits[certain].sum())
    rest = part.population - float(part.items[certain].sum())
    weights = part.weights[~certain]
    items = part.items[~certain]
    hits = hits[~certain]
    if not items.any():
        return known, known + part.presumed * rest, known + rest
    represented = weights @ items
    share = float(weights @ hits / represented)
    # Taking one from the weight is the finite population correction: what was seen is not in doubt.
    spread = weights * (weights - 1) / represented**2
    # The sample is never worth more than independent draws. Without this, seeing no error would prove there is none.
    size = 1 / (spread @ items)
    variance = spread @ (hits - share * items) ** 2
    if variance and 0 < share < 1:
        size = min(size, share * (1 - share) / variance)
    low = _lower_limit(share, size)
    high = 1 - _lower_limit(1 - share, size)
    fewest = float(hits.sum())
    most = rest - float((items - hits).sum())
    low, share, high = (known + min(max(rest * each, fewest), most) for each in (low, share, high))
    return low, share, high


def _lower_limit(share: float, size: float) -> float:
    """The lower limit of the mid-p interval for a share that was seen in a sample of this size."""
    hits, misses = share * size, (1 - share) * size

    def excess(rate: float) -> float:
        """The chance of more hits, plus half the chance of as many, less the tail."""
        more = betainc(hits + 1, misses, rate) if misses > 0 else 0.0
        return (betainc(hits, misses + 1, rate) + more) / 2 - TAIL

    return brentq(excess, 0, 1) if hits > 0 else 0.0
