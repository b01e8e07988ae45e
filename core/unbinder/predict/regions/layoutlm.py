"""Scoring units with LayoutLM, which reads a page as word pieces with boxes, in overlapping windows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from unbinder.execution.backend import Network
from unbinder.geometry import Box
from unbinder.predict.regions.chain import Scores
from unbinder.predict.regions.features import layout_features
from unbinder.predict.regions.patterns import Patterns
from unbinder.predict.regions.units import CutPage

if TYPE_CHECKING:
    from tokenizers import Tokenizer

GRID = 1000
"""LayoutLM's page is this many steps wide and high."""
PIECES_PER_WORD = 6
"""A dotted leader or a serial number says no more after this many pieces."""
OVERLAP_SHARE = 0.25


@dataclass(frozen=True, slots=True)
class Windows:
    """One page as windows of word pieces. All have one length, so none is padded."""

    ids: NDArray[np.int64]
    """(windows, length)"""
    boxes: NDArray[np.int64]
    """(windows, length, 4)"""
    hints: NDArray[np.bool_]
    """(windows, length, features): the layout features of each piece's unit."""
    units: NDArray[np.int64]
    """(windows, length): the unit that each piece belongs to, or -1."""
    weights: NDArray[np.float32]
    """(windows, length): each piece's share in its unit. A unit's weights add up to 1."""

    def inputs(self, window: int) -> dict[str, NDArray[Any]]:
        one = slice(window, window + 1)
        return {
            "ids": self.ids[one],
            "boxes": self.boxes[one],
            "hints": self.hints[one].astype(np.float32),
            "mask": np.ones_like(self.ids[one]),
        }


@dataclass(frozen=True, slots=True)
class Encoder:
    """Turns pages into LayoutLM's inputs."""

    tokenizer: "Tokenizer"
    patterns: Patterns
    hints: Mapping[str, int]
    """The layout features that the network is told of, and their places in its input."""
    length: int

    def encode(self, pages: Sequence[CutPage]) -> list[Windows]:
        """The windows of consecutive pages, each of which has words."""
        features = iter(layout_features(pages, self.patterns))
        return [self._windows(page, [next(features) for _ in page.units]) for page in pages]

    def _windows(self, page: CutPage, features: Sequence[Sequence[str]]) -> Windows:
        ids, boxes, units = self._pieces(page)
        hints = np.zeros((len(page.units) + 1, len(self.hints)), dtype=bool)
        for unit, names in enumerate(features):
            hints[unit, [self.hints[name] for name in names if name in self.hints]] = True

        room = self.length - 2
        overlap = int(OVERLAP_SHARE * room)
        count = max(1, math.ceil((len(ids) - overlap) / (room - overlap)))
        size = math.ceil((len(ids) + (count - 1) * overlap) / count)
        places = np.linspace(0, len(ids) - size, count).round().astype(int)[:, None] + np.arange(size)
        # A piece near the end of a window has half its context, so the window that sees more of it counts more.
        weights = np.broadcast_to(np.minimum(np.arange(size), np.arange(size)[::-1]) + 1.0, places.shape)
        weights = weights / np.bincount(places.ravel(), weights.ravel())[places] / np.bincount(units)[units[places]]

        def framed(inner: NDArray[Any], first: Any, last: Any) -> NDArray[Any]:
            whole = np.empty((count, size + 2, *inner.shape[2:]), dtype=inner.dtype)
            whole[:, 0], whole[:, 1:-1], whole[:, -1] = first, inner, last
            return whole

        unit_of = framed(units[places], -1, -1)
        return Windows(
            ids=framed(ids[places], self.tokenizer.token_to_id("[CLS]"), self.tokenizer.token_to_id("[SEP]")),
            boxes=framed(boxes[places], 0, GRID),
            hints=hints[unit_of],
            units=unit_of,
            weights=framed(weights.astype(np.float32), 0, 0),
        )

    def _pieces(self, page: CutPage) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
        ids: list[int] = []
        boxes, units = [], []
        for number, unit in enumerate(page.units):
            for index in unit.words:
                word = page.words[index]
                pieces = self.tokenizer.encode(word.text, add_special_tokens=False).ids[:PIECES_PER_WORD]
                pieces = pieces or [self.tokenizer.token_to_id("[UNK]")]
                ids += pieces
                boxes += [_on_grid(word.box, page.box)] * len(pieces)
                units += [number] * len(pieces)
        return np.array(ids, dtype=np.int64), np.array(boxes, dtype=np.int64), np.array(units, dtype=np.int64)


@dataclass(frozen=True, slots=True)
class NetworkScorer:
    """Scores units with the weighted mean of the network's scores for their pieces."""

    encoder: Encoder
    network: Network

    def emissions(self, pages: Sequence[CutPage]) -> Scores:
        pooled = []
        for page, windows in zip(pages, self.encoder.encode(pages), strict=True):
            scores = np.concatenate([self.network(windows.inputs(window))[0] for window in range(len(windows.ids))])
            units = np.zeros((len(page.units), scores.shape[-1]))
            np.add.at(units, windows.units, scores * windows.weights[..., None])
            pooled.append(units)
        return np.concatenate(pooled)


def _on_grid(box: Box, page: Box) -> tuple[int, int, int, int]:
    """The box on LayoutLM's grid, sorted and clamped because its edges and their differences index tables."""
    x0, x1 = sorted(min(GRID, max(0, round(GRID * x / page.width))) for x in (box.x0, box.x1))
    y0, y1 = sorted(min(GRID, max(0, round(GRID * y / page.height))) for y in (box.y0, box.y1))
    return x0, y0, x1, y1
