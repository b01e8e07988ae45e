"""Tesseract's network, run by ONNX Runtime on many lines at a time."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from unbinder.execution.backend import Network, onnx_network, session_options
from unbinder.execution.cache import cached
from unbinder.geometry import Box
from unbinder.reading.ocr.crops import read_boxes
from unbinder.reading.ocr.engine import (
    SHORT_WORD,
    TextLine,
    box_of,
    confidence,
    has_sure_word,
    is_sure_word,
    joined_text,
    letters,
)
from unbinder.reading.ocr.line_strips import Strip, crop_strip, line_strip
from unbinder.reading.ocr.lstm_words import ENGINE, decode
from unbinder.reading.ocr.steps import Steps
from unbinder.reading.ocr.traineddata import STRIDE, LanguageData
from unbinder.reading.pixels import window
from unbinder.reading.scans.ink import CleanPage
from unbinder.reading.scans.pale_ends import with_pale_ends
from unbinder.reading.scans.text_lines import PrintedLine, find_lines, find_sideways
from unbinder.records.reading import Pixels

TALL_TO_SMALL = 1.4
"""The height of an l against that of an x."""
LEAST_CHARACTERS = 3
"""To tell a line's case by."""
SIDEWAYS_ASPECT, SIDEWAYS_MARGIN = 4, 0.3
"""Both against the width of a line that runs up or down."""
COVERED = 0.5
PALEST_INK = 200
BATCH_STEPS, BATCH_SPREAD = 2000, 1.15
"""The most steps in a batch, and how much longer its longest line may be than its shortest."""
SPECK, GRAIN = 0.6, 0.45
"""Paper is grainy where it has this many marks to the square glyph that are smaller than this many glyphs."""
LEAST_CONFIDENCE = 0.3
"""A line read with less confidence is not offered at all."""
CONVERTERS = ("traineddata", "lstm_graph", "quantise", "graph_ends", "steps")
"""The modules whose changes outdate the cached graph."""


class TesseractOnnx:
    """The engine that finds lines among a page's marks, and reads them with Tesseract's network."""

    name = ENGINE
    latin = True

    def __init__(self, data: LanguageData) -> None:
        self._data = data

    @cached_property
    def _network(self) -> Network:
        def convert() -> bytes:
            from unbinder.reading.ocr.lstm_graph import lstm_graph

            return lstm_graph(self._data)

        converters = (Path(__file__).with_name(f"{name}.py") for name in CONVERTERS)
        model = cached(f"ocr/tesseract-{self._data.path.stem}", [self._data.path, *converters], convert)
        options = session_options(1)
        options.enable_mem_pattern = False
        return onnx_network(model, "cpu", options, half=False)

    def read_page(self, page: CleanPage) -> list[TextLine]:
        marks, glyph = page.marks, page.glyph
        printed = [with_pale_ends(line, page.pixels) for line in find_lines(marks, glyph)]
        lines = self._read_printed(page.pixels, printed)
        unsure = [found for found, line in zip(printed, lines, strict=True) if not has_sure_word(line)]
        tall = [box for box in find_sideways(unsure) if box.height > SIDEWAYS_ASPECT * box.width]
        padded = [box.padded(SIDEWAYS_MARGIN * box.width) for box in tall]
        sideways = list(filter(has_sure_word, read_boxes(self, page.pixels, padded)))
        taken = [box_of(line) for line in sideways]
        lines = [line for line in lines if has_sure_word(line) or _may_be_text(line, taken)] + sideways
        grainy = marks.grain(marks.longer < SPECK * glyph, glyph) >= GRAIN
        return [line for line in lines if not _is_grain(line, grainy, glyph)]

    def read_lines(self, crops: Sequence[Pixels], *, close: bool = False) -> list[TextLine]:
        return self._read([crop_strip(crop, self._data.height) for crop in crops])

    def _read_printed(self, pixels: Pixels, printed: Sequence[PrintedLine]) -> list[TextLine]:
        def read(chosen: Sequence[PrintedLine]) -> list[TextLine]:
            return self._read([line_strip(pixels, line, self._data.height) for line in chosen])

        lines = read(printed)
        # What reads as small letters, in a line of one height, was measured without any tall letter.
        low = [at for at, line in enumerate(lines) if printed[at].even and _is_lower_case(line)]
        taller = [replace(printed[at], ascent=TALL_TO_SMALL * printed[at].ascent) for at in low]
        for at, line in zip(low, read(taller), strict=True):
            lines[at] = line if has_sure_word(line) else lines[at]
        return lines

    def _read(self, strips: Sequence[Strip]) -> list[TextLine]:
        lengths = [math.ceil(strip.pixels.shape[1] / STRIDE) for strip in strips]
        lines: list[TextLine] = [[] for _ in strips]
        for members in _batches(lengths):
            batch = np.ones((len(members), 1, self._data.height, STRIDE * lengths[members[0]]), np.float32)
            for row, pixels in zip(batch, (strips[index].pixels for index in members), strict=True):
                black = min(int(pixels.min()), PALEST_INK)
                row[0, :, : pixels.shape[1]] = (pixels - np.float32(black)) * np.float32(2 / (255 - black)) - 1
            codes, scores = self._network({"pixels": batch, "steps": np.array([lengths[i] for i in members], np.int32)})
            for index, line_codes, line_scores in zip(members, codes, scores.astype(np.float32), strict=True):
                steps = Steps(line_codes, line_scores, self._data.characters)[: lengths[index]]
                lines[index] = decode(steps, strips[index].pixels, self._data, strips[index].in_source)
        return lines


def _is_lower_case(line: TextLine) -> bool:
    text = joined_text(line)
    return len(text) >= LEAST_CHARACTERS and 2 * sum(map(str.islower, text)) > len(text)


def _may_be_text(line: TextLine, taken: Sequence[Box]) -> bool:
    if confidence(line) < LEAST_CONFIDENCE or not letters(line):
        return False
    return not any(box_of(line).share_inside(other) > COVERED for other in taken)


def _is_grain(line: TextLine, grainy: NDArray[np.bool_], glyph: float) -> bool:
    """Whether the line was read into grainy paper, where some specks look like characters but none like a word."""
    if any(is_sure_word(word) and len(letters([word])) > SHORT_WORD for word in line):
        return False
    squares = grainy[window(box_of(line).scaled(1 / glyph))]
    return 2 * int(squares.sum()) > squares.size


def _batches(steps: Sequence[int]) -> list[list[int]]:
    """Batches of lines of about one length, longest first."""
    batches: list[list[int]] = []
    for index in sorted(range(len(steps)), key=lambda index: -steps[index]):
        longest = steps[batches[-1][0]] if batches else math.inf
        if longest > BATCH_SPREAD * steps[index] + 2 or longest * (len(batches[-1]) + 1) > BATCH_STEPS:
            batches.append([])
        batches[-1].append(index)
    return batches
