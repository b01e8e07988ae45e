"""RapidOCR's detector and recogniser, run directly on ONNX Runtime.

Its own pipeline pads every line to 320 pixels, enlarges pages whatever their text size, and gives no true word boxes.
"""

import math
from collections.abc import Sequence, Set
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from unbinder.config.run import Device
from unbinder.geometry import Box
from unbinder.reading.ocr.crops import read_boxes
from unbinder.reading.ocr.engine import OcrWord, TextLine
from unbinder.reading.ocr.languages import LATIN
from unbinder.reading.ocr.rapid_networks import CANVAS, LINE_HEIGHT, MAX_LINE_WIDTH, STEP, RapidNetworks
from unbinder.reading.ocr.steps import Steps, character_steps
from unbinder.reading.ocr.word_cuts import word_boxes
from unbinder.reading.pixels import reduced, relative_ink, window
from unbinder.reading.scans.ink import CleanPage, Marks
from unbinder.records.reading import Pixels

SQUEEZE = 0.8
"""Lines are narrowed by this much. Time falls in proportion, and characters still span more than a step."""
CLOSE_CUT = 32, 1.0
"""The height and squeeze for crops with little margin. They read as well, in little over half the time."""
LETTER_STEPS = 2
"""About how many steps a letter takes."""
SPACE_PROBABILITY = 0.1
SLASH_LEAN = 0.25
ACCENT_PRIOR = 0.03
"""In English an accent is far more often a speck."""
DETECTED_GLYPH = 9.0
"""Pages are scaled for the detector so that their characters are this many pixels tall, or fewer."""
SIDE_MULTIPLE, THINNEST_CORE = 32, 3
TEXT_PROBABILITY, LINE_PROBABILITY = 0.3, 0.5
"""The least for a pixel to be in a line's core, and the least mean for the core to be a line."""
UNCLIP = 1.6
"""A core is padded by this much of its area over its perimeter, as the detector was trained."""
STRONG_SHRINK = 1.5
SLOPED_FILL, SLOPED_ASPECT = 0.7, 4
"""A long line's core that fills less of its box than this may slope."""


class Rapid:
    """The engine that finds lines with RapidOCR's detector, and reads them with its recogniser."""

    name = "rapidocr"

    def __init__(self, device: Device, languages: Set[str], *, in_worker: bool = False) -> None:
        self.latin = languages <= LATIN
        self._languages = languages
        on_gpu = device == "cuda"
        self._networks = RapidNetworks(device, half=on_gpu, latin=self.latin, fixed_shapes=on_gpu, in_worker=in_worker)

    def read_page(self, page: CleanPage) -> list[TextLine]:
        found = self._find_lines(page.pixels, page.glyph)
        return read_boxes(self, page.pixels, [box for box, _ in found], [slope for _, slope in found])

    def read_lines(self, crops: Sequence[Pixels], *, close: bool = False) -> list[TextLine]:
        height, squeeze = CLOSE_CUT if close and not self._networks.fixed_shapes else (LINE_HEIGHT, SQUEEZE)
        scaled = [_scaled(crop, height, squeeze) for crop in crops]
        return [
            self._decode(steps, crop, STEP * crop.shape[1] / line.shape[1])
            for steps, crop, line in zip(self._networks.recognise(scaled), crops, scaled, strict=True)
        ]

    @cached_property
    def _prior(self) -> NDArray[np.float64]:
        """How likely each character is beforehand."""
        accented = [character.isalpha() and not character.isascii() for character in self._networks.characters]
        return np.where(accented, ACCENT_PRIOR if self._languages == {"eng"} else 1, 1)

    def _find_lines(self, pixels: Pixels, glyph: float) -> list[tuple[Box, float]]:
        """Each line's box and slope."""
        factor = min(DETECTED_GLYPH / glyph, max(CANVAS) / max(pixels.shape), min(CANVAS) / min(pixels.shape))
        height, width = (max(1, round(side * factor / SIDE_MULTIPLE)) * SIDE_MULTIPLE for side in pixels.shape)
        across, down = pixels.shape[1] / width, pixels.shape[0] / height
        small = cv2.resize(reduced(pixels, 1 << max(0, round(math.log2(across)))), (width, height))
        text = cv2.resize(self._networks.detect(small), (width, height))
        cores = Marks.of((text > 255 * TEXT_PROBABILITY).view(np.uint8))
        lines = []
        for index in np.flatnonzero(cores.shorter >= THINNEST_CORE).tolist():
            box, core = cores.box(index), cores.pixels(index)
            if text[window(box)][core].mean() >= 255 * LINE_PROBABILITY:
                (x0, y0, x1, y1), slope = _around_core(box, core)
                lines.append((Box(x0 * across, y0 * down, x1 * across, y1 * down), slope * down / across))
        return lines

    def _decode(self, steps: Steps, crop: Pixels, stride: float) -> TextLine:
        """A line's words. `stride` is the crop's pixels to a step."""
        space = len(steps.characters) - 1
        best = steps.codes[np.arange(len(steps.codes)), (steps.scores * self._prior[steps.codes]).argmax(axis=1)]
        places = character_steps(np.where(best == space, 0, best), blank=0)
        if not places.size:
            return []
        # Trained mostly on text without spaces, the recogniser gives them low scores.
        spaces = np.concatenate([[0], np.cumsum(steps.scores_of(space) > SPACE_PROBABILITY)])[places]
        spans = list(pairwise([0, *(np.flatnonzero(np.diff(spaces)) + 1).tolist(), len(places)]))
        at = places.tolist()
        best_scores = steps.scores[places, 0].tolist()
        characters = [steps.characters[code] for code in best[places].tolist()]
        ends = [(at[start], at[end - 1]) for start, end in spans]
        boxes = word_boxes(crop, [((first + 0.5) * stride, (last + 0.5) * stride) for first, last in ends])
        line = []
        for (start, end), box, word_steps in zip(spans, boxes, steps.around(ends, LETTER_STEPS), strict=True):
            text = "".join(characters[start:end])
            scores = best_scores[start:end]
            # With no word around it, the recogniser takes a slash for a 1.
            text = "/" if text == "1" and _leans_like_a_slash(relative_ink(crop[window(box)])) else text
            confidence = (sum(scores) / len(scores) + min(scores)) / 2
            line.append(OcrWord(text, box, confidence, engine=self.name, score=min(scores), steps=word_steps))
        return line


def _around_core(box: Box, core: NDArray[np.bool_]) -> tuple[Box, float]:
    """The box and slope of a line, of which the detector marks only the core."""
    area, slope = np.count_nonzero(core), 0.0
    if area < SLOPED_FILL * box.area and box.width > SLOPED_ASPECT * box.height:
        rows, columns = np.nonzero(core)
        slope = float(np.polyfit(columns, rows, 1)[0])
        top, bottom = np.percentile(rows - slope * columns, (1, 99)).tolist()
        box = box._replace(y0=box.y0 + top, y1=box.y0 + bottom + 1)
    return box.padded(UNCLIP * area / (2 * (box.width + box.height))), slope


def _scaled(crop: Pixels, height: int, squeeze: float) -> Pixels:
    """The line as the recogniser takes it. A character or two are not narrowed, which would turn a slash into a 1."""
    width = height * crop.shape[1] / len(crop)
    width = min(MAX_LINE_WIDTH, max(2 * STEP, min(width, height + squeeze * (width - height))))
    # Plain interpolation skips pixels when it shrinks by much, and so breaks the thin strokes of large writing.
    method = cv2.INTER_AREA if len(crop) > STRONG_SHRINK * height else cv2.INTER_LINEAR
    return cv2.resize(crop, (round(width), height), interpolation=method)


def _leans_like_a_slash(ink: NDArray[np.bool_]) -> bool:
    moments = cv2.moments(ink.astype(np.uint8))
    return moments["mu11"] < -SLASH_LEAN * moments["mu02"]
