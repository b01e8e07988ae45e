"""Reading a cleaned scan: the fast engine first, and the careful one where that is in doubt or saw nothing."""

from collections.abc import Iterator

import cv2
import numpy as np

from unbinder.geometry import Box, enclose
from unbinder.reading.ocr.choice import Engines
from unbinder.reading.ocr.crops import read_boxes
from unbinder.reading.ocr.engine import Engine, TextLine, confidence
from unbinder.reading.pixels import window
from unbinder.reading.scans.ink import Marks, block, find_ink
from unbinder.reading.scans.typeface import tightened, with_typeface
from unbinder.records.reading import Pixels

SURE, SURE_OF_DIGITS = 0.75, 0.85
"""Below these a word is read again. No dictionary stands behind a number, and a wrong one does more harm."""
SECOND_OPINION = 0.6
SPECK = 0.4
NOISE = 0.35
MISSED_WORD = 0.8
MAX_MISSED = 400


def recognise(pixels: Pixels, glyph: float, engines: Engines, coarse: bool) -> tuple[list[TextLine], str]:
    """The page's lines, and the engines that read them. `coarse` says the scan has too few pixels for the fast one."""
    ink = find_ink(pixels)
    if coarse and engines.second:
        engines = Engines(engines.second, None, engines.reason)
    lines = [[tightened(word, ink) for word in line] for line in engines.first.read_page(pixels, glyph)]
    if engines.second:
        lines = _reread_doubtful(lines, pixels, glyph, engines.second)
    missed = read_boxes(engines.second or engines.first, pixels, _unread(lines, ink.copy(), glyph))
    lines += [line for line in missed if confidence(line) >= MISSED_WORD and any(_has_letters(line))]
    return with_typeface(lines, ink), "+".join(engine.name for engine in (engines.first, engines.second) if engine)


def _has_letters(line: TextLine) -> Iterator[bool]:
    return (character.isalnum() for word in line for character in word.text)


def _reread_doubtful(lines: list[TextLine], pixels: Pixels, glyph: float, engine: Engine) -> list[TextLine]:
    lines = [
        [
            word
            for word in line
            if word.confidence >= SECOND_OPINION or max(word.box.width, word.box.height) > SPECK * glyph
        ]
        for line in lines
    ]
    runs = [(line, start, end) for line in lines for start, end in _doubtful_runs(line, glyph)]
    boxes = [_room(line, start, end, glyph) for line, start, end in runs]
    for (line, start, end), second in reversed(list(zip(runs, read_boxes(engine, pixels, boxes), strict=True))):
        first = line[start:end]
        if confidence(second) >= min(SECOND_OPINION, max(NOISE, confidence(first))):
            line[start:end] = second
        elif confidence(first) < NOISE or (not second and confidence(first) < SECOND_OPINION):
            del line[start:end]
    return [line for line in lines if line]


def _doubtful_runs(line: TextLine, glyph: float) -> list[tuple[int, int]]:
    runs: list[tuple[int, int]] = []
    for index, word in enumerate(line):
        if word.confidence >= (SURE_OF_DIGITS if any(map(str.isdigit, word.text)) else SURE):
            continue
        if runs and runs[-1][1] == index and word.box.x0 - line[index - 1].box.x1 < 2 * glyph:
            runs[-1] = (runs[-1][0], index + 1)
        else:
            runs.append((index, index + 1))
    return runs


def _room(line: TextLine, start: int, end: int, glyph: float) -> Box:
    """The box of some words with a margin, which stops short of their neighbours."""
    box = enclose(word.box for word in line[start:end])
    room = box.padded(0.4 * glyph, max(0.15 * box.height, (1.5 * glyph - box.height) / 2))
    left = min(box.x0, line[start - 1].box.x1 + 1) if start else 0
    right = max(box.x1, line[end].box.x0 - 1) if end < len(line) else room.x1
    return room._replace(x0=max(room.x0, left), x1=min(room.x1, right))


def _unread(lines: list[TextLine], ink: Pixels, glyph: float) -> list[Box]:
    """Runs of ink the size of text in which no word was found, such as a digit alone in its cell."""
    for line in lines:
        for word in line:
            ink[window(word.box.padded(0.2 * glyph))] = 0
    phrases = Marks.of(cv2.morphologyEx(ink, cv2.MORPH_CLOSE, block(1.2 * glyph, 0.2 * glyph)))
    likely = (phrases.height >= 0.7 * glyph) & (phrases.height <= 4 * glyph) & (phrases.width >= phrases.height / 7)
    likely &= phrases.area >= 0.25 * phrases.width * phrases.height
    widest = sorted(np.flatnonzero(likely).tolist(), key=lambda index: -phrases.width[index])[:MAX_MISSED]
    return [box.padded(0.4 * box.height, 0.2 * box.height) for box in map(phrases.box, sorted(widest))]
