"""Ink on paper: evening out the paper, and finding the marks on it and the lines they form."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from unbinder.geometry import Box
from unbinder.reading.pixels import reduced, runs
from unbinder.records.reading import Pixels

INK_LEVELS = (128, 200)
"""The threshold for ink on whitened paper is Otsu's, kept in this range so that bare paper has none."""
PALE_PRINT = 190
"""Grey print beside black is lighter than the threshold for ink. What shows through the paper is lighter still."""
DARKEST_PAPER = 96
GLYPH_PER_PAGE = 1 / 130
"""The height of ordinary characters, as a share of the page's longer side."""
MIN_GLYPHS = 8
GRAIN_REACH = 5
SMALLEST_GLYPH, LARGEST_GLYPH = 1 / 500, 1 / 25
"""As shares of the page's longer side."""
GLYPH_ASPECT, JOINED_ASPECT, JOINED_TO_GLYPH = 4, 1.6, 1.1

# In glyphs.
TEXT_LENGTH, TEXT_THICKNESS = (0.5, 8), 4
PHRASE_GAP, PHRASE_HEIGHT = 1.2, 0.6


@dataclass(frozen=True, slots=True)
class Marks:
    """The connected components of a mask of ink."""

    shape: tuple[int, ...]
    rows: NDArray[np.intp]
    labels: NDArray[np.int32]
    """For `rows` alone; the others are bare. Mark `i` is the pixels labelled `i + 1`."""
    run_labels: NDArray[np.int32]
    run_lengths: NDArray[np.intp]
    """The same labels as runs, bare and inked by turns, with a bare pixel added at each end of a row."""
    x: NDArray[np.int32]
    y: NDArray[np.int32]
    width: NDArray[np.int32]
    height: NDArray[np.int32]
    area: NDArray[np.int32]
    longest_run: NDArray[np.int32]
    """Of the unbroken stretches of a row."""

    @classmethod
    def of(cls, ink: Pixels) -> "Marks":
        """The marks in a mask of two values. Most of a page is bare, so they are measured by their runs."""
        height, width = ink.shape
        inked = ink.max(axis=1) > 0
        rows = np.flatnonzero(inked | np.concatenate([[True], inked[:-1]]))
        framed = cv2.copyMakeBorder(ink[rows], 0, 0, 1, 1, cv2.BORDER_CONSTANT, value=0)
        count, found = cv2.connectedComponents(framed)
        flat = framed.ravel()
        starts = np.concatenate([[0], np.flatnonzero(flat[1:] != flat[:-1]) + 1])
        run_labels, run_lengths = found.ravel()[starts], np.diff(starts, append=flat.size)
        owners, length = run_labels[1::2] - 1, run_lengths[1::2]
        row, column = np.divmod(starts[1::2], width + 2)
        x, y = column - 1, rows[row]
        # The greatest of each is found as the least of its negative.
        least = np.full((5, count - 1), max(height, width), np.intp)
        for bound, values in zip(least, (x, y, -x - length, -y - 1, -length), strict=True):
            np.minimum.at(bound, owners, values)
        area = np.bincount(owners, length, count - 1)
        left, top = least[:2].astype(np.int32)
        right, bottom, longest = -least[2:].astype(np.int32)
        return cls(
            ink.shape,
            rows,
            labels=found[:, 1:-1],
            run_labels=run_labels,
            run_lengths=run_lengths,
            x=left,
            y=top,
            width=right - left,
            height=bottom - top,
            area=area.astype(np.int32),
            longest_run=longest,
        )

    @property
    def longer(self) -> NDArray[np.int32]:
        """The longer side of each mark's box."""
        return np.maximum(self.width, self.height)

    @property
    def shorter(self) -> NDArray[np.int32]:
        return np.minimum(self.width, self.height)

    @property
    def centres(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The x and y of the middle of each mark's box."""
        return self.x + self.width / 2, self.y + self.height / 2

    def box(self, index: int) -> Box:
        x, y = int(self.x[index]), int(self.y[index])
        return Box(x, y, x + int(self.width[index]), y + int(self.height[index]))

    def mask(self, chosen: NDArray[np.bool_]) -> Pixels:
        """A mask of the chosen marks alone."""
        mask = np.zeros(self.shape, np.uint8)
        values = np.concatenate([[False], chosen]).astype(np.uint8)[self.run_labels]
        mask[self.rows] = values.repeat(self.run_lengths).reshape(len(self.rows), -1)[:, 1:-1]
        return mask

    def pixels(self, index: int) -> NDArray[np.bool_]:
        """Which pixels of a mark's box belong to it."""
        top, left = self.rows.searchsorted(self.y[index]), self.x[index]
        return self.labels[top : top + self.height[index], left : left + self.width[index]] == index + 1

    def at(self, x: NDArray[np.int32], y: NDArray[np.int32]) -> NDArray[np.int32]:
        """The mark at each point, or -1."""
        return self.labels[self.rows.searchsorted(y, side="right") - 1, x] - 1

    def like_text(self, glyph: float) -> NDArray[np.bool_]:
        """Which marks have the size of a character or of a few run together, whichever way up."""
        shortest, longest = (glyphs * glyph for glyphs in TEXT_LENGTH)
        return (self.longer >= shortest) & (self.longer <= longest) & (self.shorter <= TEXT_THICKNESS * glyph)

    def grain(self, specks: NDArray[np.bool_], glyph: float) -> NDArray[np.float32]:
        """For each square of a grid one glyph wide, how many of the `specks` there are to the square around it."""
        counts = np.zeros([int(side / glyph) + 1 for side in self.shape], np.float32)
        np.add.at(counts, self.squares(glyph), specks)
        return cv2.blur(counts, (GRAIN_REACH, GRAIN_REACH))

    def squares(self, glyph: float) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The row and column of each mark in that grid."""
        return ((self.y + self.height // 2) / glyph).astype(int), ((self.x + self.width // 2) / glyph).astype(int)

    def glyph(self) -> float:
        """The size of a typical character, in pixels."""
        side = max(self.shape)
        longer, shorter = self.longer, self.shorter
        likely = (shorter >= 3) & (longer >= max(4, side * SMALLEST_GLYPH)) & (longer <= max(80, side * LARGEST_GLYPH))
        likely &= longer <= GLYPH_ASPECT * shorter
        if likely.sum() < MIN_GLYPHS:
            return max(8.0, side * GLYPH_PER_PAGE)
        # Blur joins characters sideways, so a wide mark is measured by its height.
        sizes = np.where(longer > JOINED_ASPECT * shorter, shorter * JOINED_TO_GLYPH, longer)[likely]
        # Weighting by size keeps specks from outvoting the text.
        ordered = np.sort(sizes)
        return float(ordered[np.searchsorted(np.cumsum(ordered), ordered.sum() / 2)])


@dataclass(frozen=True)
class CleanPage:
    """A page with nothing on it but what may be text."""

    pixels: Pixels
    ink: Pixels
    glyph: float
    """The size of a typical character, in pixels."""

    @classmethod
    def of(cls, pixels: Pixels, glyph: float) -> "CleanPage":
        return cls(pixels, find_ink(pixels), glyph)

    @cached_property
    def marks(self) -> Marks:
        return Marks.of(self.ink)


def rectangle(across: float, down: float) -> Pixels:
    """A kernel with odd sides, so that opening and closing with it shift nothing."""
    return np.ones((int(down) // 2 * 2 + 1, int(across) // 2 * 2 + 1), np.uint8)


def closed(mask: Pixels, kernel: Pixels) -> Pixels:
    """The mask with the gaps filled that the kernel does not fit in. Rows far from any ink take no time."""
    rows = np.flatnonzero(widened(mask.max(axis=1) > 0, len(kernel)))
    filled = np.zeros_like(mask)
    if rows.size:
        filled[rows] = cv2.morphologyEx(mask[rows], cv2.MORPH_CLOSE, kernel)
    return filled


def outlines(mask: Pixels) -> Iterator[MatLike]:
    """The outer contours of a mask, from the bottom up. Its bare rows take no time."""
    for top, end in reversed(runs(mask.max(axis=1) > 0)):
        yield from cv2.findContours(mask[top:end], cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=(0, top))[0]


def widened(flags: NDArray[np.bool_], reach: float) -> NDArray[np.bool_]:
    """Which places are within `reach` of a flagged one."""
    return cv2.dilate(flags.view(np.uint8)[None], rectangle(2 * reach, 1))[0] > 0


def least_drawn_side(mask: Pixels | NDArray[np.bool_], thickness: int) -> float:
    """The share of its length that the most broken of a rectangle's four sides has ink along."""
    sides = (mask[:thickness], mask[-thickness:], mask[:, :thickness].T, mask[:, -thickness:].T)
    return float(min(side.any(axis=0).mean() for side in sides))


def paper_shade(pixels: Pixels) -> float:
    """The usual grey level of a page's paper."""
    return float(np.percentile(pixels[::16, ::16], 75))


def paper_under(pixels: Pixels, reach: float) -> Pixels:
    """The shade of the paper at every pixel, once marks thinner than `reach` are taken away."""
    shrink = 1 << max(0, round(math.log2(reach / 8)))
    small = reduced(cv2.dilate(pixels, rectangle(3, 3)), shrink)
    small = cv2.morphologyEx(small, cv2.MORPH_CLOSE, rectangle(reach / shrink, reach / shrink))
    return cv2.resize(small, pixels.shape[::-1], interpolation=cv2.INTER_LINEAR)


def whitened(pixels: Pixels, paper: Pixels) -> Pixels:
    """The picture with its stains, shadows and shading made white. What is nearly black is not paper, and stays."""
    white = pixels.copy()
    # Dividing is slow, and the paper of a black-and-white scan is white already in most rows.
    for top, end in runs(paper.min(axis=1) < 255):
        white[top:end] = cv2.divide(pixels[top:end], np.maximum(paper[top:end], DARKEST_PAPER), scale=255)
    return white


def find_ink(white: Pixels) -> Pixels:
    """1 where there is ink on whitened paper."""
    otsu, _ = cv2.threshold(np.ascontiguousarray(white[::2, ::2]), 0, 1, cv2.THRESH_OTSU)
    return cv2.threshold(white, min(max(otsu, INK_LEVELS[0]), INK_LEVELS[1]), 1, cv2.THRESH_BINARY_INV)[1]


def find_phrases(text: Pixels, glyph: float) -> list[Box]:
    """Runs of marks that stand side by side, in a mask of text."""
    joined = Marks.of(closed(text, rectangle(PHRASE_GAP * glyph, 1)))
    return [joined.box(index) for index in np.flatnonzero(joined.height >= PHRASE_HEIGHT * glyph).tolist()]
