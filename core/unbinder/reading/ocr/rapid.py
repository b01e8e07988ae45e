"""RapidOCR's detector and recogniser, run directly on ONNX Runtime.

Its own pipeline pads every line to 320 pixels, enlarges pages whatever their text size, and gives no true word boxes.
"""

import math
from collections.abc import Sequence, Set
from functools import cached_property
from itertools import groupby

import cv2
import numpy as np
from numpy.typing import NDArray

from unbinder.config.run import Device
from unbinder.geometry import Box
from unbinder.reading.ocr.crops import read_boxes
from unbinder.reading.ocr.engine import TextLine, confidence
from unbinder.reading.ocr.rapid_networks import RapidNetworks
from unbinder.reading.ocr.word_cuts import word_boxes
from unbinder.reading.pixels import own_ink, window
from unbinder.records.reading import Pixels, Word

LATIN = frozenset(
    "afr aze bos cat ces cym dan deu eng est eus fil fin fra gle glg hrv hun ind isl ita lat lav lit ltz mlt mri "  # noqa: SIM905
    "msa nld nor oci pol por que ron slk slv spa sqi srp_latn swa swe tur uzb".split()
)
HAN = frozenset({"chi_sim", "chi_tra", "jpn"})
"""With LATIN, the languages whose characters RapidOCR's recogniser has."""

LINE_HEIGHT = 48
STEP = 8
"""The recogniser gives one answer for this many pixels across."""
SQUEEZE = 0.8
"""Lines are narrowed by this much. Time falls in proportion, and characters still span more than a step."""
MAX_LINE_WIDTH = 3200
CUDA_WIDTH_STEP, CUDA_BATCH = 160, 16
CPU_BATCH = 4
SPACE_PROBABILITY = 0.1
SLASH_LEAN = 0.25
ACCENT_ODDS = 0.03
"""In English an accent is far more often a speck."""
DETECTED_GLYPH = 9.0
MAX_DETECTED_PIXELS = 1_500_000
TEXT_PROBABILITY, LINE_PROBABILITY, UNCLIP = 0.3, 0.5, 1.6
MIN_LINE_CONFIDENCE = 0.5


class Rapid:
    name = "rapidocr"

    def __init__(self, device: Device, languages: Set[str]) -> None:
        self._device = device
        self._languages = languages
        self._networks = RapidNetworks(device, half=device == "cuda", latin=languages <= LATIN)

    def read_page(self, pixels: Pixels, glyph: float) -> list[TextLine]:
        lines = read_boxes(self, pixels, self._find_lines(pixels, glyph))
        return [line for line in lines if confidence(line) >= MIN_LINE_CONFIDENCE]

    def read_lines(self, crops: Sequence[Pixels]) -> list[TextLine]:
        widths = [_line_width(crop) for crop in crops]
        # A GPU wants few shapes and full batches. A CPU pays for the padding.
        step, size = (CUDA_WIDTH_STEP, CUDA_BATCH) if self._device == "cuda" else (STEP, CPU_BATCH)
        padded = [math.ceil((width + STEP) / step) * step for width in widths]
        lines: list[TextLine] = [[] for _ in crops]
        for width, group in groupby(sorted(range(len(crops)), key=padded.__getitem__), padded.__getitem__):
            members = list(group)
            for start in range(0, len(members), size):
                chosen = members[start : start + size]
                batch = np.full((len(chosen), LINE_HEIGHT, width), 255, np.uint8)
                for row, index in zip(batch, chosen, strict=True):
                    row[:, : widths[index]] = cv2.resize(crops[index], (widths[index], LINE_HEIGHT))
                for steps, index in zip(self._networks.run("rec", batch), chosen, strict=True):
                    lines[index] = self._decode(steps, crops[index], STEP * crops[index].shape[1] / widths[index])
        return lines

    @cached_property
    def _odds(self) -> NDArray[np.float64]:
        accented = [character.isalpha() and not character.isascii() for character in self._networks.characters]
        return np.where(accented, ACCENT_ODDS if self._languages == {"eng"} else 1, 1)

    def _find_lines(self, pixels: Pixels, glyph: float) -> list[Box]:
        factor = min(DETECTED_GLYPH / glyph, math.sqrt(MAX_DETECTED_PIXELS / pixels.size))
        height, width = (max(32, round(side * factor / 32) * 32) for side in pixels.shape)
        across, down = pixels.shape[1] / width, pixels.shape[0] / height
        small = cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)
        text = self._networks.run("det", small[None])[0, 0]
        _, labels, stats, _ = cv2.connectedComponentsWithStats((text > TEXT_PROBABILITY).astype(np.uint8))
        totals = np.bincount(labels.ravel(), text.ravel())
        boxes = []
        for (x, y, w, h, area), total in zip(stats[1:].tolist(), totals[1:], strict=True):
            if min(w, h) >= 3 and total / area >= LINE_PROBABILITY:
                # The detector marks only the core of a line.
                box = Box(x, y, x + w, y + h).padded(UNCLIP * area / (2 * (w + h)))
                boxes.append(Box(box.x0 * across, box.y0 * down, box.x1 * across, box.y1 * down))
        return boxes

    def _decode(self, steps: NDArray[np.float32], crop: Pixels, stride: float) -> TextLine:
        characters = self._networks.characters
        best = (steps * self._odds).argmax(axis=1)
        spoken = (best > 0) & (best < len(characters) - 1) & (np.diff(best, prepend=0) != 0)
        words: list[list[int]] = []
        for step in np.flatnonzero(spoken).tolist():
            # Trained mostly on text without spaces, the recogniser is shy of them.
            if not words or steps[words[-1][-1] : step, -1].max() > SPACE_PROBABILITY:
                words.append([])
            words[-1].append(step)
        if not words:
            return []
        line = []
        boxes = word_boxes(crop, [((word[0] + 0.5) * stride, (word[-1] + 0.5) * stride) for word in words])
        for word, box in zip(words, boxes, strict=True):
            sure = steps[word].max(axis=1)
            text = "".join(characters[index] for index in best[word])
            # With no word around it, the recogniser takes a slash for a 1.
            text = "/" if text == "1" and _leans_like_a_slash(own_ink(crop[window(box)])) else text
            line.append(Word(text, box, float(sure.mean() + sure.min()) / 2))
        return line


def _line_width(crop: Pixels) -> int:
    """A character or two are not narrowed, which would turn a slash into a 1."""
    width = LINE_HEIGHT * crop.shape[1] / len(crop)
    return round(min(MAX_LINE_WIDTH, max(2 * STEP, min(width, LINE_HEIGHT + SQUEEZE * (width - LINE_HEIGHT)))))


def _leans_like_a_slash(ink: NDArray[np.bool_]) -> bool:
    moments = cv2.moments(ink.astype(np.uint8))
    return moments["mu11"] < -SLASH_LEAN * moments["mu02"]
