"""Taking off a scan what is not text: dark bands, shading, halftone dots and rules. Boxes are in pixels."""

import cv2
import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box
from unbinder.reading.pixels import horizontal_runs, runs, window
from unbinder.reading.rules import merge_rules
from unbinder.reading.scans.ink import Marks, block, outlines, widened
from unbinder.records.reading import Pixels

DARK_BAND = 0.6
SHADE = 0.94
"""A band and a shade are darker than these shares of the paper's brightness."""
BAND_INK = 0.55
"""The least share of a band that is dark."""
NEGATIVE, EVEN, LIGHT_PRINT = 128, 40, 80
"""In grey levels: how light a negative's ground can be, how much it can vary, and how far its print stands out."""
RULE_LEVEL = 205
"""Thin lines come out of a scanner paler than text."""
HORIZONTAL_RULE, VERTICAL_RULE, LONG_RULE = 3.0, 2.2, 10.0
"""Lengths, in glyphs."""
LARGEST_LETTER = 12.0
RULE_ASPECT = 12
LETTER_INK = 0.12
"""Of its box."""
HALFTONE_DOTS = 5
"""Specks in a square of one glyph. Full stops and dotted leaders are never as dense."""


def positive(pixels: Pixels) -> Pixels:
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
    # A band is mostly dark, as few parts of a page are.
    sample = np.ascontiguousarray(dark[::2, ::4])
    density = cv2.blur(sample * 255, (max(1, int(0.75 * glyph)), max(1, int(0.6 * glyph))))
    dense = density >= BAND_INK * 255
    if not dense.any():
        return pixels, []
    # So is a bold word or a scanner's black edge, but those have no long solid runs above and below them.
    near_solid = cv2.dilate(horizontal_runs(sample, 0.75 * glyph - 3), block(1, 1.2 * glyph)) > 0
    rows = widened((dense & near_solid).any(axis=1).repeat(2)[: len(dark)], 4 * glyph)
    pixels, bands = pixels.copy(), []
    for top, end in runs(rows):
        columns = widened(dense[top // 2 : end // 2 + 1].any(axis=0).repeat(4)[: dark.shape[1]], 8 * glyph)
        for left, right in runs(columns):
            area = slice(top, end), slice(left, right)
            bands += [band.shifted(left, top) for band in _invert_in_place(pixels[area], dark[area], glyph)]
    return pixels, bands


def _invert_in_place(pixels: Pixels, dark: Pixels, glyph: float) -> list[Box]:
    if not horizontal_runs(dark, 3 * glyph).any():
        return []
    solid = cv2.morphologyEx(dark, cv2.MORPH_OPEN, block(3, 3))
    for outline in cv2.findContours(solid, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        _, _, width, height = cv2.boundingRect(outline)
        if min(width, height) < 4 * glyph and cv2.contourArea(outline, oriented=True) > 0:
            cv2.drawContours(solid, [outline], 0, 1, cv2.FILLED)
    candidates = Marks.of(cv2.morphologyEx(solid, cv2.MORPH_OPEN, block(3 * glyph, 1.2 * glyph)))
    bands = []
    for index in np.flatnonzero(candidates.area > 0.8 * candidates.width * candidates.height).tolist():
        box = candidates.box(index)
        patch, inside = pixels[window(box)], candidates.pixels(index)
        shaded = dark[window(box)]
        if BAND_INK < shaded[inside].mean() < 0.995 and not _is_headline_letter(inside, shaded, glyph):
            ground = float(np.median(patch[inside]))
            inverted = 255 - (patch - ground).clip(0) * (255 / max(1.0, float(patch.max()) - ground))
            core = cv2.erode(inside.astype(np.uint8), block(3, 3), borderValue=0) > 0
            pixels[window(box.padded(1))] = 255
            patch[core] = inverted[core]
            bands.append(box)
    return bands


def _is_headline_letter(inside: NDArray[np.bool_], dark: Pixels, glyph: float) -> bool:
    """The bowl of a very large letter is a dark patch too, but its hole is far thicker than a stroke of light print."""
    if inside.shape[1] > 2 * len(inside):
        return False
    light = (inside & (dark == 0)).view(np.uint8)
    return 2 * cv2.countNonZero(cv2.morphologyEx(light, cv2.MORPH_OPEN, block(0.7 * glyph, 0.7 * glyph))) > light.sum()


def find_shades(paper: Pixels, ink: Pixels, glyph: float) -> list[Box]:
    """Rectangles of tinted paper with something printed on them."""
    step = max(1, int(glyph / 4))
    small = paper[::step, ::step]
    tinted = Marks.of((small < SHADE * np.percentile(small, 75)).astype(np.uint8))
    chosen = (tinted.area > 0.85 * tinted.width * tinted.height) & (tinted.width * step > 3 * glyph)
    boxes = [tinted.box(index).scaled(step) for index in np.flatnonzero(chosen).tolist()]
    return [box for box in boxes if box.height > glyph and 0 < ink[window(box)].mean() < 0.4]


def find_halftone(marks: Marks, glyph: float) -> Pixels | None:
    """A mask of the dots with which a black-and-white scan shows grey."""
    specks = np.maximum(marks.width, marks.height) <= glyph / 4
    cell = max(1, round(glyph))
    counts = np.zeros([side // cell + 1 for side in marks.shape], np.float32)
    rows, columns = marks.y // cell, marks.x // cell
    np.add.at(counts, (rows[specks], columns[specks]), 1)
    dots = specks & (cv2.dilate(cv2.blur(counts, (5, 1)), block(3, 3))[rows, columns] >= HALFTONE_DOTS)
    return cv2.dilate(marks.mask(dots), block(3, 3)) if dots.any() else None


def find_large_letters(marks: Marks, glyph: float) -> list[int]:
    """The marks whose strokes are as long as a short rule's, but which stand in a row with others of their size."""
    width, height = marks.width, marks.height
    sized = (height >= 0.5 * VERTICAL_RULE * glyph) & (height <= LARGEST_LETTER * glyph) & (width <= 4 * height)
    indexes = np.flatnonzero(sized & (marks.area >= LETTER_INK * width * height))
    x0, foot, width, height = marks.x[indexes], (marks.y + height)[indexes], width[indexes], height[indexes]
    found = []
    for at in np.flatnonzero(np.maximum(height / VERTICAL_RULE, width / HORIZONTAL_RULE) >= 0.9 * glyph).tolist():
        own = height[at]
        beside = (np.maximum(x0 - x0[at] - width[at], x0[at] - x0 - width) < 1.2 * own) & (height > 0.45 * own)
        beside &= (np.abs(foot - foot[at]) < 0.35 * own) & (height < 1.6 * own) & (width > 0.3 * height)
        beside[at] = False
        if beside.any() and not _is_frame(marks.pixels(indexes[at])):
            found.append(int(indexes[at]))
    return found


def _is_frame(mark: NDArray[np.bool_]) -> bool:
    edge = max(2, min(mark.shape) // 10)
    sides = (mark[:edge].any(0), mark[-edge:].any(0), mark[:, :edge].any(1), mark[:, -edge:].any(1))
    return bool(min(side.mean() for side in sides) > 0.9 and mark.mean() < 0.5)


def find_rules(white: Pixels, ink: Pixels, marks: Marks, glyph: float) -> tuple[list[Box], Pixels]:
    """Ruled lines, and a mask of their pixels that spares the strokes which cross them."""
    faint = (white < RULE_LEVEL).view(np.uint8)
    for index in find_large_letters(marks, glyph):
        faint[window(marks.box(index).padded(2))] = 0
    mask, vertical_mask = np.zeros((2, *ink.shape), np.uint8)
    horizontal = _horizontal_rules(faint, ink, mask, glyph, HORIZONTAL_RULE)
    vertical = _horizontal_rules(cv2.transpose(faint), ink.T, vertical_mask.T, glyph, VERTICAL_RULE)
    for rule in horizontal:
        around = window(rule.padded(2, 2 + 0.75 * glyph))
        text = ink[around] & ~(mask[around] | vertical_mask[around])
        mask[around] &= ~cv2.morphologyEx(text, cv2.MORPH_CLOSE, block(1, glyph / 2 + 2))
    pieces = horizontal + [Box(box.y0, box.x0, box.y1, box.x1) for box in vertical]
    return merge_rules(pieces, offset=glyph / 4, gap=glyph), mask | vertical_mask


def _horizontal_rules(faint: Pixels, ink: Pixels, mask: Pixels, glyph: float, length: float) -> list[Box]:
    """Also sets their pixels in `mask`."""
    long, rules = horizontal_runs(faint, length * glyph), []
    for outline in outlines(long):
        x, y, width, height = cv2.boundingRect(outline)
        around = window(Box(x, y, x + width, y + height).padded(1, 2 + glyph / 8))
        run = np.zeros_like(long[around])
        cv2.drawContours(run, [outline], 0, 1, cv2.FILLED, offset=(-around[1].start, -around[0].start))
        run &= long[around]
        thickness = cv2.countNonZero(run) / width
        if thickness > 0.7 * glyph or width < RULE_ASPECT * (thickness - 2):
            continue
        # Blurred or serifed letters also make long runs, but ink clings to those nearly all the way.
        wide = cv2.dilate(run, block(3, 3))
        clinging = (ink[around] & cv2.dilate(wide, block(1, 3)) & ~wide).any(axis=0).mean()
        if clinging < (0.6 if width >= LONG_RULE * glyph else 0.3):
            middle = around[0].start + float(np.average(np.arange(len(run)), weights=run.sum(axis=1))) + 0.5
            rules.append(Box(x, middle - thickness / 2, x + width, middle + thickness / 2))
            mask[around] |= wide
    return rules
