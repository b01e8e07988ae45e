"""The engine for handwriting: a network that writes out a whole line, and is run by whichever back end holds it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from unbinder.execution.backend import Backend
from unbinder.execution.calls import NetworkId, ask, ocr_route
from unbinder.reading.ocr.engine import OcrWord, TextLine
from unbinder.reading.ocr.word_cuts import word_boxes
from unbinder.reading.pixels import relative_ink
from unbinder.records.reading import Pixels

ENGINE = "trocr"
SIDE = 384
"""Every line is stretched to a square of this many pixels."""
CUT_REACH = 1.5
"""How far into a word, in characters, the gap beside it is looked for."""
_WORD = re.compile(rb"[^\s\0]+(?: [.,;:?!)]+(?![^\s\0]))*")
"""The network learned from transcripts that set punctuation apart."""


@dataclass(frozen=True, slots=True)
class HandwritingReader:
    """Reads lines of handwriting.

    Its network takes `pixels` (line, row, column), and gives each line's UTF-8 bytes and the score of each byte.
    """

    backend: Backend
    folder: Path

    def read_lines(self, crops: Sequence[Pixels]) -> list[TextLine]:
        if not crops:
            return []
        pixels = np.stack([cv2.resize(crop, (SIDE, SIDE), interpolation=cv2.INTER_AREA) for crop in crops])
        network = NetworkId(self.backend, self.folder, ENGINE, threads=1)
        texts, scores = ask(ocr_route.get(), network, {"pixels": pixels})
        return [_words(text.tobytes(), row, crop) for text, row, crop in zip(texts, scores, crops, strict=True)]


def _words(text: bytes, scores: NDArray[np.float32], crop: Pixels) -> TextLine:
    """A line's words. The network gives no places, so they are parted at gaps near where their lengths say."""
    found = list(_WORD.finditer(text))
    inked = np.flatnonzero(relative_ink(crop).any(axis=0))
    if not found or not inked.size:
        return []
    step = (inked[-1] - inked[0]) / (found[-1].end() - found[0].start())
    left = inked[0] - step * found[0].start()
    reaches = [min(CUT_REACH, len(word[0]) / 2) for word in found]
    spans = [
        (left + step * (word.start() + reach), left + step * (word.end() - reach))
        for word, reach in zip(found, reaches, strict=True)
    ]
    line = []
    for word, box in zip(found, word_boxes(crop, spans), strict=True):
        spelling = word[0].replace(b" ", b"").decode(errors="replace")
        score = float(scores[word.start() : word.start() + len(word[0].split()[0])].min())
        line.append(OcrWord(spelling, box, score, handwritten=True, engine=ENGINE, score=score))
    return line
