"""Tesseract's network, run by ONNX Runtime on many lines at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from unbinder.execution.backend import Network, onnx_network, session_options
from unbinder.execution.cache import cached
from unbinder.geometry import Box
from unbinder.reading.ocr.crops import read_boxes
from unbinder.reading.ocr.engine import TextLine, box_of, confidence, is_anchor, is_anchored, letters
from unbinder.reading.ocr.lstm_words import ENGINE, decode
from unbinder.reading.ocr.steps import Steps
from unbinder.reading.ocr.traineddata import STRIDE, LanguageData
from unbinder.reading.pixels import own_ink, window
from unbinder.reading.scans.ink import CleanPage
from unbinder.reading.scans.text_lines import PrintedLine, find_lines, find_sideways, with_pale_ends
from unbinder.records.reading import Pixels

ABOVE, BELOW, BEFORE, AFTER = 0.25, 0.48, 0.13, 0.05
"""A line's margins, in heights of its tall letters. The network reads punctuation into wider ones at the ends."""
SQUEEZE = 0.9
"""Narrowed by this much, lines read no worse and take less time."""
TALL_TO_SMALL = 1.4
MAX_WIDTH = 12_000
PALEST_INK = 200
BATCH_STEPS, BATCH_SPREAD = 2000, 1.15
SPECK, GRAIN = 0.6, 0.45
"""Paper is grainy where it has this many marks to the square glyph that are smaller than this many glyphs."""
FAINT_HOPE = 0.3
"""A line read with less confidence is not offered at all."""
CONVERTERS = ("traineddata", "lstm_graph", "quantise", "graph_ends", "steps")


class TesseractOnnx:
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
        senseless = [found for found, line in zip(printed, lines, strict=True) if not is_anchored(line)]
        tall = [box.padded(0.3 * box.width) for box in find_sideways(senseless) if box.height > 4 * box.width]
        sideways = list(filter(is_anchored, read_boxes(self, page.pixels, tall)))
        taken = [box_of(line) for line in sideways]
        lines = [line for line in lines if is_anchored(line) or _may_be_text(line, taken)] + sideways
        grainy = marks.grain(np.maximum(marks.width, marks.height) < SPECK * glyph, glyph) >= GRAIN
        return [line for line in lines if not _is_grain(line, grainy, glyph)]

    def read_lines(self, crops: Sequence[Pixels], *, close: bool = False) -> list[TextLine]:
        return self._read([_crop_strip(crop, self._data.height) for crop in crops])

    def _read_printed(self, pixels: Pixels, printed: Sequence[PrintedLine]) -> list[TextLine]:
        lines = self._read([_line_strip(pixels, line, self._data.height) for line in printed])
        # What reads as small letters, in a line of one height, was measured without any tall letter.
        low = [at for at, line in enumerate(lines) if printed[at].even and _is_lower_case(line)]
        taller = [replace(printed[at], ascent=TALL_TO_SMALL * printed[at].ascent) for at in low]
        for at, line in zip(low, self._read([_line_strip(pixels, n, self._data.height) for n in taller]), strict=True):
            lines[at] = line if is_anchored(line) else lines[at]
        return lines

    def _read(self, strips: Sequence["Strip"]) -> list[TextLine]:
        lengths = [math.ceil(strip.pixels.shape[1] / STRIDE) for strip in strips]
        lines: list[TextLine] = [[] for _ in strips]
        for members in _batches(lengths):
            batch = np.ones((len(members), 1, self._data.height, STRIDE * lengths[members[0]]), np.float32)
            for row, pixels in zip(batch, (strips[index].pixels for index in members), strict=True):
                black = min(int(pixels.min()), PALEST_INK)
                row[0, :, : pixels.shape[1]] = (pixels - np.float32(black)) * np.float32(2 / (255 - black)) - 1
            codes, odds = self._network({"pixels": batch, "steps": np.array([lengths[i] for i in members], np.int32)})
            for index, line_codes, line_odds in zip(members, codes, odds.astype(np.float32), strict=True):
                steps = Steps(line_codes, line_odds, self._data.characters)[: lengths[index]]
                lines[index] = decode(steps, strips[index].pixels, self._data, strips[index].in_source)
        return lines


@dataclass(frozen=True, slots=True)
class Strip:
    """A line's picture, straightened and scaled to the network's height."""

    pixels: Pixels
    source: Box
    """Where it lies, but for the slope."""
    slope: float

    @classmethod
    def of(cls, pixels: Pixels, source: Box, slope: float, height: int) -> "Strip":
        down = source.height / height
        width = min(MAX_WIDTH, max(STRIDE, round(SQUEEZE * source.width / down)))
        across = source.width / width
        matrix = np.array(
            [[across, 0, source.x0 + (across - 1) / 2], [across * slope, down, source.y0 + (down - 1) / 2]]
        )
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cls(cv2.warpAffine(pixels, matrix, (width, height), flags=flags, borderValue=255), source, slope)

    def in_source(self, box: Box) -> Box:
        (height, width), (left, top, right, bottom) = self.pixels.shape, self.source
        across, down = (right - left) / width, (bottom - top) / height
        top += self.slope * across * box.cx
        x0, y0 = round(left + across * box.x0), round(top + down * box.y0)
        return Box(x0, y0, max(x0 + 1, round(left + across * box.x1)), max(y0 + 1, round(top + down * box.y1)))


def _line_strip(pixels: Pixels, line: PrintedLine, height: int) -> Strip:
    top, bottom = line.baseline - (1 + ABOVE) * line.ascent, line.baseline + BELOW * line.ascent
    source = Box(line.x0 - BEFORE * line.ascent, top, line.x1 + AFTER * line.ascent, bottom)
    return Strip.of(pixels, source, line.slope, height)


def _crop_strip(crop: Pixels, height: int) -> Strip:
    inked, ascent = own_ink(crop.min(axis=0)), len(crop) / (1 + ABOVE + BELOW)
    left, right = int(inked.argmax()), len(inked) - int(inked[::-1].argmax())
    return Strip.of(crop, Box(left - BEFORE * ascent, 0, right + AFTER * ascent, len(crop)), 0, height)


def _is_lower_case(line: TextLine) -> bool:
    text = "".join(word.text for word in line)
    return len(text) >= 3 and 2 * sum(map(str.islower, text)) > len(text)


def _may_be_text(line: TextLine, taken: Sequence[Box]) -> bool:
    if confidence(line) < FAINT_HOPE or not letters(line):
        return False
    return not any(box_of(line).share_inside(other) > 0.5 for other in taken)


def _is_grain(line: TextLine, grainy: NDArray[np.bool_], glyph: float) -> bool:
    """Among enough specks some look like characters, but none like a whole word."""
    if any(is_anchor(word) and len(letters([word])) > 3 for word in line):
        return False
    squares = grainy[window(box_of(line).scaled(1 / glyph))]
    return 2 * int(squares.sum()) > squares.size


def _batches(steps: Sequence[int]) -> list[list[int]]:
    """Lines of about one length, longest first."""
    batches: list[list[int]] = []
    for index in sorted(range(len(steps)), key=lambda index: -steps[index]):
        longest = steps[batches[-1][0]] if batches else math.inf
        if longest > BATCH_SPREAD * steps[index] + 2 or longest * (len(batches[-1]) + 1) > BATCH_STEPS:
            batches.append([])
        batches[-1].append(index)
    return batches
