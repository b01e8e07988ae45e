"""Which way up a scan is, and how far it leans."""

import cv2
import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box, Frame
from unbinder.reading.ocr.engine import Engine, TextLine
from unbinder.reading.pixels import resized, set_upright, turned, window
from unbinder.reading.scans.ink import MIN_GLYPHS, Marks, find_phrases
from unbinder.records.reading import PageImage, Pixels

MAX_SKEW = 15.0
MIN_SKEW = 0.15
SKEW_GAIN = 1.05
"""Lines must get this much sharper before the page is deskewed."""
SAMPLES, SAMPLE_GLYPHS, SAMPLE_HEIGHT = 8, 12, 32
LEGIBLE = 0.7
LINED_SHARE = 0.6
TURN_GAIN = 0.15
"""A turned page must read this much more confidently than the page as it stands."""


def find_turn(white: Pixels, marks: Marks, glyph: float, engine: Engine) -> tuple[int, float]:
    """The quarter turn and the further degrees, both clockwise, that set the text upright."""
    chosen = marks.like_text(glyph)
    if chosen.sum() < MIN_GLYPHS:
        return 0, 0.0
    x, y = (marks.x + marks.width / 2)[chosen], (marks.y + marks.height / 2)[chosen]
    text = marks.mask(chosen)
    candidates: list[tuple[float, int, float]] = []
    for axis, (along, across) in ((0, (x, y)), (90, (-y, x))):
        skew = _find_skew(along, across, glyph)
        frame = Frame(white.shape[1], white.shape[0], axis, skew)
        lines, share = _find_lines(text, frame, glyph)
        samples = _samples(set_upright(PageImage(white, 1), frame).pixels, lines, glyph)
        for flip in (0, 180):
            read = engine.read_lines([turned(sample, flip) for sample in samples])
            # A legible stamp along the edge must not outvote the body, so the lines' share of the ink counts too.
            score = sum(map(_legibility, read)) / max(1, len(read)) * min(1.0, share / LINED_SHARE)
            if score >= LEGIBLE and not candidates:
                return 0, skew
            candidates.append((score + TURN_GAIN * (not candidates), axis + flip, skew))
    return max(candidates)[1:]


def _legibility(line: TextLine) -> float:
    """A character on its side reads as some other character, but seldom as part of a word."""
    joined = sum(len(word.text) * word.confidence for word in line if len(word.text) > 1)
    return joined / max(1, sum(len(word.text) for word in line))


def _find_skew(along: NDArray[np.float64], across: NDArray[np.float64], glyph: float) -> float:
    """The angle at which the characters' centres fall into the fewest, fullest rows."""

    def sharpness(degrees: float) -> float:
        rows = (across * np.cos(np.radians(degrees)) + along * np.sin(np.radians(degrees))) / (glyph / 8)
        counts = np.convolve(np.bincount((rows - rows.min()).astype(np.intp)), (1, 2, 3, 2, 1))
        return float(np.square(counts).sum())

    coarse = max(np.arange(-MAX_SKEW, MAX_SKEW + 0.1, 0.5), key=sharpness)
    fine = round(float(max(coarse + np.arange(-0.4, 0.41, 0.05), key=sharpness)), 2)
    return fine if abs(fine) >= MIN_SKEW and sharpness(fine) > SKEW_GAIN * sharpness(0) else 0.0


def _find_lines(text: Pixels, frame: Frame, glyph: float) -> tuple[list[Box], float]:
    """The lines of text that the page would have in this frame, longest first, and their share of its ink."""
    text = set_upright(PageImage(text, 1), frame).pixels
    lines = [box for box in find_phrases(text, glyph) if box.height < min(box.width, 4 * glyph)]
    share = sum(cv2.countNonZero(text[window(box)]) for box in lines) / max(1, cv2.countNonZero(text))
    return sorted(lines, key=lambda box: -box.width), share


def _samples(white: Pixels, lines: list[Box], glyph: float) -> list[Pixels]:
    longer = lines[: max(SAMPLES, len(lines) // 3)]
    # A page of short numbers needs more samples to show as many characters.
    count = SAMPLES * (1 if not longer or longer[-1].width > SAMPLE_GLYPHS / 3 * glyph else 2)
    crops = [
        white[window(box._replace(x1=min(box.x1, box.x0 + SAMPLE_GLYPHS * glyph)).padded(glyph / 5))]
        for box in longer[:: max(1, len(longer) // count)][:count]
    ]
    return [resized(crop, SAMPLE_HEIGHT / len(crop)) for crop in crops]
