"""Large grey words printed across a page, over or under its text. Boxes are in pixels."""

import math
from dataclasses import dataclass, replace
from itertools import combinations

import cv2
import numpy as np

from unbinder.geometry import Box, enclose
from unbinder.reading.ocr.engine import OcrEngine, TextLine, confidence, letters
from unbinder.reading.pixels import window
from unbinder.reading.scans.ink import Marks, block
from unbinder.records.reading import Pixels

GREY = (0.4, 0.93)
"""A watermark's shade, against the paper's."""

# In glyphs.
TEXT_STROKE = 0.33
"""Thinner strokes are the text's."""
LETTER = (2.2, 30.0)

LEAST_LETTERS, MOST_LETTERS = 3, 40
FLAT = 25
"""In grey levels."""
SLANT, CROSSED = (15, 75), 0.02
"""Grey words may be a heading, unless they lie at a slant of these degrees or text covers this share of them."""
ASPECT = 1.8
LEGIBLE = 0.7


@dataclass(frozen=True, slots=True)
class Watermark:
    box: Box
    shade: Pixels
    """Within the box, the page as it would be with the watermark alone on it."""
    line: Pixels
    """The watermark turned straight, in black on white."""
    to_page: np.ndarray
    """The affine matrix from that picture to the page."""


def find_watermark(pixels: Pixels, paper: float, glyph: float) -> Watermark | None:
    """`paper` is the shade of the bare page."""
    step = max(1, round(glyph / 8))
    small, size = np.ascontiguousarray(pixels[::step, ::step]), glyph / step
    stroke = block(TEXT_STROKE * size + 1, TEXT_STROKE * size + 1)
    under = cv2.morphologyEx(small, cv2.MORPH_CLOSE, stroke)
    grey = cv2.morphologyEx(cv2.inRange(under, *(int(share * paper) for share in GREY)), cv2.MORPH_OPEN, stroke)
    if cv2.countNonZero(grey) < LEAST_LETTERS * size**2:
        return None
    marks = Marks.of(grey)
    chosen = _in_a_row(marks, _large_flat_marks(marks, under - small, size))
    if len(chosen) < LEAST_LETTERS:
        return None
    mask = marks.mask(np.isin(np.arange(len(marks.area)), chosen))
    line, matrix = _straightened(mask)
    slant = math.degrees(math.atan2(abs(matrix[1, 0]), abs(matrix[0, 0])))
    crossed = np.mean(small[mask > 0] < GREY[0] * paper) > CROSSED
    if line.shape[1] < ASPECT * len(line) or not (crossed or SLANT[0] <= slant <= SLANT[1]):
        return None
    box = enclose(map(marks.box, chosen)).scaled(step).padded(2 * glyph)
    stroke = block(TEXT_STROKE * glyph + 2, TEXT_STROKE * glyph + 2)
    return Watermark(box, cv2.morphologyEx(pixels[window(box)], cv2.MORPH_CLOSE, stroke), line, step * matrix)


def erase_watermark(watermark: Watermark, pixels: Pixels, paper: float) -> None:
    """Lighten the watermark to the paper's shade in place, keeping the text that crosses it."""
    area, shade = window(watermark.box), watermark.shade
    under = np.where((shade >= GREY[0] * paper) & (shade < GREY[1] * paper), shade, np.uint8(paper))
    pixels[area] = cv2.divide(pixels[area], under, scale=paper)


def read_watermark(watermark: Watermark, engine: OcrEngine) -> TextLine:
    """Its words, each with the upright box around it; none if it does not read as words."""
    (line,) = engine.read_lines([watermark.line])
    if len(letters(line)) < LEAST_LETTERS or confidence(line) < LEGIBLE:
        return []

    def on_page(box: Box) -> Box:
        corners = np.array([(x, y, 1) for x in (box.x0, box.x1) for y in (box.y0, box.y1)]) @ watermark.to_page.T
        return Box(*corners.min(axis=0).clip(0).tolist(), *corners.max(axis=0).tolist())

    return [
        replace(word, box=on_page(word.box), confidence=min(0.99, word.confidence), mark="watermark") for word in line
    ]


def _large_flat_marks(marks: Marks, darkening: Pixels, glyph: float) -> list[int]:
    """Largest first. A shaded cell fills its box, and blurred text is not of one shade."""
    longer, shorter = np.maximum(marks.width, marks.height), np.minimum(marks.width, marks.height)
    sized = (longer >= LETTER[0] * glyph) & (longer <= LETTER[1] * glyph) & (shorter >= LETTER[0] * glyph / 2)
    found = np.flatnonzero(sized & (marks.area < 0.8 * marks.width * marks.height))
    return [
        index
        for index in found[np.argsort(-marks.area[found], kind="stable")][:MOST_LETTERS].tolist()
        if np.median(darkening[window(marks.box(index))][marks.pixels(index)]) < FLAT
    ]


def _in_a_row(marks: Marks, chosen: list[int]) -> list[int]:
    """Those that lie along the line, through any two of them, that takes in the most ink."""
    centres = np.stack([marks.x + marks.width / 2, marks.y + marks.height / 2], axis=1)[chosen]
    reach, areas = np.minimum(marks.width, marks.height)[chosen], marks.area[chosen]
    best = np.zeros(len(chosen), bool)
    for one, other in combinations(range(len(chosen)), 2):
        across, down = centres[other] - centres[one]
        apart = np.abs((centres - centres[one]) @ (down, -across)) / max(1.0, math.hypot(across, down))
        near = apart < 0.5 * min(reach[one], reach[other])
        best = near if areas[near].sum() > areas[best].sum() else best
    return np.array(chosen)[best].tolist()


def _straightened(mask: Pixels) -> tuple[Pixels, np.ndarray]:
    """The mask as one straight line, and the matrix back from that."""
    (x, y), (length, height), degrees = cv2.minAreaRect(cv2.findNonZero(mask))
    if length < height:
        length, height, degrees = height, length, degrees + 90
    radians = math.radians((degrees + 90) % 180 - 90)
    size = round(length + 0.8 * height) + 1, round(1.5 * height) + 1
    turn = np.array([[math.cos(radians), -math.sin(radians)], [math.sin(radians), math.cos(radians)]])
    matrix = np.column_stack([turn, np.array([x, y]) - turn @ size / 2])
    return 255 - cv2.warpAffine(255 * mask, matrix, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP), matrix
