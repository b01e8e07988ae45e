"""Large grey words printed across a page, over or under its text. Boxes are in pixels."""

import math
from dataclasses import dataclass, replace
from itertools import combinations

import cv2
import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box
from unbinder.reading.ocr.calibration import MAX_CONFIDENCE
from unbinder.reading.ocr.engine import OcrEngine, TextLine, confidence, letters
from unbinder.reading.pixels import grey, window
from unbinder.reading.scans.ink import Marks, paper_shade, rectangle
from unbinder.records.reading import Pixels

GREY = (0.4, 0.93)
"""A watermark's shade, against the paper's."""

# In glyphs.
TEXT_STROKE = 0.33
"""Thinner strokes are the text's."""
LETTER = (2.2, 30.0)
RIM = 3.0

LEAST_LETTERS, MOST_LETTERS = 3, 40
FLAT = 25
"""In grey levels."""
SLANT, CROSSED = (15, 75), 0.02
"""Grey words may be a heading, unless they lie at a slant of these degrees or text covers this share of them."""
ASPECT = 1.8
STROKE_SHARE = 0.2
"""Of the line's height. The strokes of a bold letter are thinner."""
LEGIBLE = 0.7
LETTER_FILL, OFF_LINE = 0.8, 0.5
"""The most of its box that a letter fills, and how far it may lie from its row, against its shorter side."""
END_MARGINS, MARGINED_HEIGHT = 0.8, 1.5
"""Of the line's picture, against the line's height."""


@dataclass(frozen=True, slots=True)
class _Candidate:
    """Large grey marks in a row."""

    mask: Pixels
    line: Pixels
    """The marks turned straight, in black on white."""
    to_mask: NDArray[np.float64]
    """The affine matrix from that picture to the mask."""
    step: int
    """The page's pixels to one of the mask's."""


def remove_watermark(pixels: Pixels, glyph: float, engine: OcrEngine) -> tuple[Pixels, TextLine]:
    """The page without its watermark, and the watermark's words.

    Grey marks are left on the page unless they read as words, since they may be redactions.
    """
    plain = grey(pixels)
    paper = paper_shade(plain)
    candidate = _find(plain, paper, glyph)
    words = _read(candidate, engine) if candidate else []
    return (_erased(candidate, pixels, paper, glyph), words) if candidate and words else (pixels, [])


def _find(pixels: Pixels, paper: float, glyph: float) -> _Candidate | None:
    step = max(1, round(glyph / 8))
    small = np.ascontiguousarray(pixels[::step, ::step])
    size = glyph / step
    stroke = rectangle(TEXT_STROKE * size + 1, TEXT_STROKE * size + 1)
    under = cv2.morphologyEx(small, cv2.MORPH_CLOSE, stroke)
    shaded = cv2.morphologyEx(cv2.inRange(under, *(int(share * paper) for share in GREY)), cv2.MORPH_OPEN, stroke)
    if cv2.countNonZero(shaded) < LEAST_LETTERS * size**2:
        return None
    marks = Marks.of(shaded)
    chosen = _in_a_row(marks, _large_flat_marks(marks, under - small, size))
    if len(chosen) < LEAST_LETTERS:
        return None
    mask = marks.mask(np.isin(np.arange(len(marks.area)), chosen))
    line, matrix = _straightened(mask)
    slant = math.degrees(math.atan2(abs(matrix[1, 0]), abs(matrix[0, 0])))
    crossed = np.mean(small[mask > 0] < GREY[0] * paper) > CROSSED
    if line.shape[1] < ASPECT * len(line) or not (crossed or SLANT[0] <= slant <= SLANT[1]):
        return None
    return _Candidate(mask, line, matrix, step)


def _read(candidate: _Candidate, engine: OcrEngine) -> TextLine:
    """The words, each with the upright box around it; none if the marks do not read as words."""
    (line,) = engine.read_lines([candidate.line])
    if len(set(letters(line))) < LEAST_LETTERS or confidence(line) < LEGIBLE:
        return []

    def on_page(box: Box) -> Box:
        corners = np.array([(x, y, 1) for x in (box.x0, box.x1) for y in (box.y0, box.y1)]) @ candidate.to_mask.T
        return Box(*corners.min(axis=0).clip(0).tolist(), *corners.max(axis=0).tolist()).scaled(candidate.step)

    return [
        replace(word, box=on_page(word.box), confidence=min(MAX_CONFIDENCE, word.confidence), mark="watermark")
        for word in line
    ]


def _erased(candidate: _Candidate, pixels: Pixels, paper: float, glyph: float) -> Pixels:
    """A copy in which the watermark's shade is divided out, which keeps the text that crosses it."""
    reach = RIM * glyph / candidate.step
    band = cv2.fillConvexPoly(np.zeros_like(candidate.mask), cv2.convexHull(cv2.findNonZero(candidate.mask)), 1)
    band = cv2.resize(cv2.dilate(band, rectangle(reach, reach)), pixels.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    under = cv2.morphologyEx(pixels, cv2.MORPH_CLOSE, rectangle(TEXT_STROKE * glyph + 2, TEXT_STROKE * glyph + 2))
    shade = grey(under)
    # A box of the same grey is a redaction, and is far thicker than any stroke.
    thick = STROKE_SHARE * len(candidate.line) * candidate.step
    shaded = cv2.inRange(shade, *(int(share * paper) for share in GREY))
    boxes = cv2.morphologyEx(shaded, cv2.MORPH_OPEN, rectangle(2 * thick, thick))
    under[(band == 0) | (shaded == 0) | (boxes > 0)] = paper
    return cv2.divide(pixels, under, scale=paper)


def _large_flat_marks(marks: Marks, darkening: Pixels, glyph: float) -> list[int]:
    """The marks that may be a watermark's letters, largest first. A shaded cell fills its box, and blur is uneven."""
    longer, shorter = marks.longer, marks.shorter
    sized = (longer >= LETTER[0] * glyph) & (longer <= LETTER[1] * glyph) & (shorter >= LETTER[0] * glyph / 2)
    found = np.flatnonzero(sized & (marks.area < LETTER_FILL * marks.width * marks.height))
    return [
        index
        for index in found[np.argsort(-marks.area[found], kind="stable")][:MOST_LETTERS].tolist()
        if np.median(darkening[window(marks.box(index))][marks.pixels(index)]) < FLAT
    ]


def _in_a_row(marks: Marks, chosen: list[int]) -> list[int]:
    """The chosen marks that lie along the line, through any two of them, that takes in the most ink."""
    centres = np.stack(marks.centres, axis=1)[chosen]
    reach, areas = marks.shorter[chosen], marks.area[chosen]
    best = np.zeros(len(chosen), bool)
    for one, other in combinations(range(len(chosen)), 2):
        across, down = centres[other] - centres[one]
        apart = np.abs((centres - centres[one]) @ (down, -across)) / max(1.0, math.hypot(across, down))
        near = apart < OFF_LINE * min(reach[one], reach[other])
        best = near if areas[near].sum() > areas[best].sum() else best
    return np.array(chosen)[best].tolist()


def _straightened(mask: Pixels) -> tuple[Pixels, NDArray[np.float64]]:
    """The mask as one straight line, and the matrix back from that."""
    (x, y), (length, height), degrees = cv2.minAreaRect(cv2.findNonZero(mask))
    if length < height:
        length, height, degrees = height, length, degrees + 90
    radians = math.radians((degrees + 90) % 180 - 90)
    size = round(length + END_MARGINS * height) + 1, round(MARGINED_HEIGHT * height) + 1
    turn = np.array([[math.cos(radians), -math.sin(radians)], [math.sin(radians), math.cos(radians)]])
    matrix = np.column_stack([turn, np.array([x, y]) - turn @ size / 2])
    return 255 - cv2.warpAffine(255 * mask, matrix, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP), matrix
