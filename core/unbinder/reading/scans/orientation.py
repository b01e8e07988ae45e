"""Which way up a scan is, and how far it leans."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import cv2
import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box, Frame
from unbinder.reading.ocr.engine import OcrEngine, TextLine, character_count
from unbinder.reading.pixels import resized, set_upright, turned, window
from unbinder.reading.scans.ink import MIN_GLYPHS, Marks, find_phrases
from unbinder.reading.scans.text_lines import neighbours
from unbinder.records.reading import PageImage, Pixels

MAX_SKEW = 15.0
MIN_SKEW = 0.15
COARSE_STEP, FINE_STEP, FINE_REACH = 0.5, 0.05, 0.4
"""All in degrees."""
SKEW_GAIN = 1.05
"""Lines must get this much sharper before the page is deskewed."""
SAMPLES, SAMPLE_GLYPHS, SAMPLE_HEIGHT = 8, 12, 32
LEGIBLE = 0.7
LINED_SHARE = 0.6
TURN_GAIN = 0.15
"""A turned page must read this much more confidently than the page as it stands."""
LEAST_TO_TURN = 0.4
"""A page that reads worse than this whichever way up is left as it lies."""
MOST_LETTERS, LEAST_PAIRS, PAIRED_SHARE, FEET_TO_HEADS = 800, 60, 0.6, 2.5
LETTER_GAP, LEVEL, UNEVEN, TALLEST_LINE = 0.5, 0.1, 0.2, 4
"""In glyphs."""


def find_turn(white: Pixels, marks: Marks, glyph: float, engine: OcrEngine) -> tuple[int, float]:
    """The quarter turn and the further degrees, both clockwise, that set the text upright."""
    chosen = marks.like_text(glyph)
    if chosen.sum() < MIN_GLYPHS:
        return 0, 0.0
    x, y = (centres[chosen] for centres in marks.centres)
    skew = _find_skew(x, y, glyph)
    if engine.latin and _stands_upright(marks, chosen, skew, glyph):
        return 0, skew
    text = marks.mask(chosen)
    height, width = white.shape
    upright = _Trial.of(white, text, Frame(width, height, 0, skew), glyph)
    (score,) = _scores([upright], engine)
    if score >= LEGIBLE:
        return 0, skew
    sideways = _Trial.of(white, text, Frame(width, height, 90, _find_skew(-y, x, glyph)), glyph)
    others = [upright.flipped(), sideways, sideways.flipped()]
    best, trial = max(zip(_scores(others, engine), others, strict=True), key=lambda scored: scored[0])
    return (trial.turn, trial.skew) if best > max(LEAST_TO_TURN, score + TURN_GAIN) else (0, skew)


@dataclass(frozen=True, slots=True)
class _Trial:
    """A few lines of the page, as they would be with this turn and skew."""

    turn: int
    skew: float
    samples: list[Pixels]
    share: float
    """The share of the page's ink that would lie in lines."""

    @classmethod
    def of(cls, white: Pixels, text: Pixels, frame: Frame, glyph: float) -> "_Trial":
        lines, share = _find_lines(text, frame, glyph)
        upright = set_upright(PageImage(white, 1), frame).pixels
        return cls(frame.turn, frame.skew, _samples(upright, lines, glyph), share)

    def flipped(self) -> "_Trial":
        return _Trial(self.turn + 180, self.skew, [turned(sample, 180) for sample in self.samples], self.share)


def _scores(trials: Sequence[_Trial], engine: OcrEngine) -> list[float]:
    """How well each trial's samples read, weighted by its lines' share of the ink."""
    read = iter(engine.read_lines([sample for trial in trials for sample in trial.samples]))
    scores = []
    for trial in trials:
        legibility = sum(map(_legibility, islice(read, len(trial.samples)))) / max(1, len(trial.samples))
        # A legible stamp along the edge must not outvote the body.
        scores.append(legibility * min(1.0, trial.share / LINED_SHARE))
    return scores


def _stands_upright(marks: Marks, chosen: NDArray[np.bool_], skew: float, glyph: float) -> bool:
    """Whether the shapes alone show the page upright. In Latin script more letters rise above the next than hang."""
    indexes = np.flatnonzero(chosen)
    middle = indexes[max(0, len(indexes) - MOST_LETTERS) // 2 :][:MOST_LETTERS]
    x, y = marks.x[middle], marks.y[middle] + marks.x[middle] * math.sin(math.radians(skew))
    boxes = np.stack([x, y, x + marks.width[middle], y + marks.height[middle]], axis=1).astype(np.float32)
    following = neighbours(boxes, reach=LETTER_GAP)
    left, right = boxes[following >= 0], boxes[following[following >= 0]]
    heads, feet = (np.abs(left[:, side] - right[:, side]) / glyph for side in (1, 3))
    on_feet = np.sum((feet < LEVEL) & (heads > UNEVEN))
    on_heads = np.sum((heads < LEVEL) & (feet > UNEVEN))
    return bool(len(left) >= PAIRED_SHARE * len(boxes) and on_feet >= max(LEAST_PAIRS, FEET_TO_HEADS * on_heads))


def _legibility(line: TextLine) -> float:
    """The mean confidence, counting lone characters as 0. One on its side reads as another, but seldom as a word."""
    joined = sum(len(word.text) * word.confidence for word in line if len(word.text) > 1)
    return joined / max(1, character_count(line))


def _find_skew(along: NDArray[np.float64], across: NDArray[np.float64], glyph: float) -> float:
    """The angle at which the characters' centres fall into the fewest, fullest rows."""

    def sharpness(degrees: float) -> float:
        rows = (across * np.cos(np.radians(degrees)) + along * np.sin(np.radians(degrees))) / (glyph / 8)
        counts = np.convolve(np.bincount((rows - rows.min()).astype(np.intp)), (1, 2, 3, 2, 1))
        return float(np.square(counts).sum())

    coarse = max(np.arange(-MAX_SKEW, MAX_SKEW + COARSE_STEP / 5, COARSE_STEP), key=sharpness)
    fine = round(float(max(coarse + np.arange(-FINE_REACH, FINE_REACH + FINE_STEP / 5, FINE_STEP), key=sharpness)), 2)
    return fine if abs(fine) >= MIN_SKEW and sharpness(fine) > SKEW_GAIN * sharpness(0) else 0.0


def _find_lines(text: Pixels, frame: Frame, glyph: float) -> tuple[list[Box], float]:
    """The lines of text that the page would have in this frame, longest first, and their share of its ink."""
    text = set_upright(PageImage(text, 1), frame).pixels
    lines = [box for box in find_phrases(text, glyph) if box.height < min(box.width, TALLEST_LINE * glyph)]
    share = sum(cv2.countNonZero(text[window(box)]) for box in lines) / max(1, cv2.countNonZero(text))
    return sorted(lines, key=lambda box: -box.width), share


def _samples(white: Pixels, lines: list[Box], glyph: float) -> list[Pixels]:
    """The beginnings of a few of the longer lines, at one height."""
    longer = lines[: max(SAMPLES, len(lines) // 3)]
    # A page of short numbers needs more samples to show as many characters.
    count = SAMPLES * (1 if not longer or longer[-1].width > SAMPLE_GLYPHS / 3 * glyph else 2)
    crops = [
        white[window(box._replace(x1=min(box.x1, box.x0 + SAMPLE_GLYPHS * glyph)).padded(glyph / 5))]
        for box in longer[:: max(1, len(longer) // count)][:count]
    ]
    return [resized(crop, SAMPLE_HEIGHT / len(crop)) for crop in crops]
