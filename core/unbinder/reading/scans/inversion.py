"""Turning light print on dark into dark print on white, for a whole page or a band. Boxes are in pixels."""

import cv2
import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box
from unbinder.reading.pixels import horizontal_runs, runs, window
from unbinder.reading.scans.ink import Marks, rectangle, widened
from unbinder.records.reading import Pixels

NEGATIVE, EVEN, LIGHT_PRINT = 128, 40, 80
"""In grey levels: how light a negative's ground can be, how much it can vary, and how far its print stands out."""
DARK_BAND = 0.6
"""A band is darker than this share of the paper's brightness."""
BAND_INK, BLANK_BAND, RECTANGULAR = 0.55, 0.995, 0.8
"""The least and the most of a band that is dark, and the least of its box that it fills."""
SAMPLE_ACROSS, SAMPLE_DOWN = 4, 2
"""Bands are first looked for in one pixel of so many."""

# In glyphs.
BAND_WIDTH, BAND_HEIGHT = 3, 1.2
LARGEST_HOLE, THICKEST_STROKE = 4, 0.7


def as_positive(pixels: Pixels) -> Pixels:
    """The page as dark print on light paper, if it is a negative, as prints from microfilm often are."""
    sample = pixels[::8, ::8]
    low, high, bright = np.percentile(sample, (25, 75, 90))
    if bright >= NEGATIVE or high - low > EVEN:
        return pixels
    # An underexposed page is as dark, but its print is darker still.
    lighter, darker = np.count_nonzero(sample > high + LIGHT_PRINT), np.count_nonzero(sample < low - EVEN / 2)
    return 255 - pixels if lighter > darker else pixels


def invert_bands(pixels: Pixels, glyph: float) -> tuple[Pixels, list[Box]]:
    """Turn light text on dark rectangles into dark text on white; also give the rectangles."""
    dark = (pixels < int(DARK_BAND * np.percentile(pixels[::8, ::8], 90))).view(np.uint8)
    sample = np.ascontiguousarray(dark[::SAMPLE_DOWN, ::SAMPLE_ACROSS])
    width, height = BAND_WIDTH * glyph / SAMPLE_ACROSS, BAND_HEIGHT * glyph / SAMPLE_DOWN
    # A band is mostly dark, as few parts of a page are.
    dense = cv2.blur(sample * 255, (max(1, int(width)), max(1, int(height)))) >= BAND_INK * 255
    if not dense.any():
        return pixels, []
    # So is a bold word or a scanner's black edge, but those have no long solid runs above and below them.
    near_solid = cv2.dilate(horizontal_runs(sample, max(1, width - 3)), rectangle(1, 2 * height)) > 0
    rows = (dense & near_solid).any(axis=1).repeat(SAMPLE_DOWN)[: len(dark)]
    pixels, bands = pixels.copy(), []
    for top, end in runs(widened(rows, LARGEST_HOLE * glyph)):
        columns = dense[top // SAMPLE_DOWN : end // SAMPLE_DOWN + 1].any(axis=0).repeat(SAMPLE_ACROSS)
        for left, right in runs(widened(columns[: dark.shape[1]], 2 * LARGEST_HOLE * glyph)):
            area = slice(top, end), slice(left, right)
            bands += [band.shifted(left, top) for band in _invert_in_place(pixels[area], dark[area], glyph)]
    return pixels, bands


def _invert_in_place(pixels: Pixels, dark: Pixels, glyph: float) -> list[Box]:
    """Invert the bands in a part of a page, and give their boxes."""
    if not horizontal_runs(dark, BAND_WIDTH * glyph).any():
        return []
    solid = cv2.morphologyEx(dark, cv2.MORPH_OPEN, rectangle(3, 3))
    for outline in cv2.findContours(solid, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        _, _, width, height = cv2.boundingRect(outline)
        if min(width, height) < LARGEST_HOLE * glyph and cv2.contourArea(outline, oriented=True) > 0:
            cv2.drawContours(solid, [outline], 0, 1, cv2.FILLED)
    candidates = Marks.of(cv2.morphologyEx(solid, cv2.MORPH_OPEN, rectangle(BAND_WIDTH * glyph, BAND_HEIGHT * glyph)))
    bands = []
    for index in np.flatnonzero(candidates.area > RECTANGULAR * candidates.width * candidates.height).tolist():
        box = candidates.box(index)
        patch, inside = pixels[window(box)], candidates.pixels(index)
        shaded = dark[window(box)]
        if BAND_INK < shaded[inside].mean() < BLANK_BAND and not _is_headline_letter(inside, shaded, glyph):
            ground = float(np.median(patch[inside]))
            inverted = 255 - (patch - ground).clip(0) * (255 / max(1.0, float(patch.max()) - ground))
            core = cv2.erode(inside.astype(np.uint8), rectangle(3, 3), borderValue=0) > 0
            pixels[window(box.padded(1))] = 255
            patch[core] = inverted[core]
            bands.append(box)
    return bands


def _is_headline_letter(inside: NDArray[np.bool_], dark: Pixels, glyph: float) -> bool:
    """Whether a dark patch is the bowl of a very large letter, whose hole is far thicker than light print."""
    if inside.shape[1] > 2 * len(inside):
        return False
    light = (inside & (dark == 0)).view(np.uint8)
    thick = cv2.morphologyEx(light, cv2.MORPH_OPEN, rectangle(THICKEST_STROKE * glyph, THICKEST_STROKE * glyph))
    return 2 * cv2.countNonZero(thick) > light.sum()
