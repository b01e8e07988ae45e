"""Reading a cleaned scan: the fast engine first, and the careful one where that is in doubt or saw nothing."""

from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise
from statistics import median

import cv2
import numpy as np

from unbinder.geometry import Box, enclose
from unbinder.reading.ocr.choice import Engines
from unbinder.reading.ocr.crops import read_boxes
from unbinder.reading.ocr.engine import Engine, TextLine, confidence, is_anchored
from unbinder.reading.pixels import runs, window
from unbinder.reading.scans.ink import PALE_PRINT, Marks, block, find_ink
from unbinder.reading.scans.signs import lone_signs, with_ranges_parted
from unbinder.reading.scans.typeface import with_typeface
from unbinder.records.reading import Pixels, Word

SURE, SURE_OF_DIGITS = 0.7, 0.82
"""Below these a word is read again. No dictionary stands behind a number, and a wrong one does more harm."""
SECOND_OPINION = 0.6
NOISE = 0.35
MISSED_WORD, MISSED_PHRASE, PHRASE = 0.8, 0.68, 7
"""Ink that the first engine passed over is mostly not text, so it has to read well, above all if it is short."""
ALIKE = 0.75
UNCONFIRMED = 0.5
"""With no second engine, the confidence that a line needs if none of its words is sure."""
MAX_MISSED, MAX_TANGLES = 400, 20
TANGLE_MARKS = 6
SOLID = 0.74
"""Of a phrase's box. No run of letters has as much ink."""
SPECK = 0.4
"""In glyphs."""
ROW_GAP = 0.35
"""Against a character's width. The letters of a sideways word stand closer than the rows of a table."""


def recognise(pixels: Pixels, glyph: float, engines: Engines, *, coarse: bool) -> tuple[list[TextLine], str]:
    """The page's lines, and the engines that read them. A `coarse` scan is for the careful engine alone."""
    first, second = (engines.second, None) if coarse and engines.second else (engines.first, engines.second)
    ink = find_ink(pixels)
    lines = _plausible(first.read_page(pixels, glyph), ink, glyph)
    weak = [line for line in lines if line and not is_anchored(line)] if second else []
    if second:
        lines = list(filter(is_anchored, lines))
        _reread_doubtful(lines, pixels, glyph, second)
        lines = _plausible(lines + _confirmed(weak, pixels, glyph, second), ink, glyph)
    else:
        lines = [line for line in lines if is_anchored(line) or confidence(line) >= UNCONFIRMED]
    unread = _without(ink | (pixels < PALE_PRINT), lines, 0.2 * glyph, 0)
    phrases = _phrases(_without(unread.copy(), weak, 0.2 * glyph, 0), glyph)
    missed = _convincing(read_boxes(second or first, pixels, phrases))
    lines += missed
    if second:
        # Tesseract passes over print that touches handwriting or another line. The detector can part them.
        for area in _tangles(_without(unread, missed, 0.2 * glyph, 0), glyph):
            rows, columns = window(area)
            rest = _without(pixels.copy(), lines, 0, 255)[rows, columns]
            for line in _plausible(_convincing(second.read_page(rest, glyph)), ink[rows, columns], glyph):
                lines.append([replace(word, box=word.box.shifted(columns.start, rows.start)) for word in line])
    lines = [[word for word in line if _has_letters(word) or word.confidence >= SECOND_OPINION] for line in lines]
    lines = with_typeface([with_ranges_parted(line, ink) for line in lines if line], ink)
    # On a coarse scan, what is left of a word that was passed over looks just like a dash.
    if not coarse:
        lines += lone_signs(_without(ink.copy(), lines, 0.1 * glyph, 0), pixels, lines, glyph, second or first)
    return lines, f"{first.name}+{second.name}" if second else first.name


def _plausible(lines: list[TextLine], ink: Pixels, glyph: float) -> list[TextLine]:
    return [
        [word for word in line if not _is_speck(word, ink, glyph) and not _is_column([word], ink)]
        for line in lines
        if line and not _is_column(line, ink) and not _shows_through(line, ink)
    ]


def _convincing(lines: list[TextLine]) -> list[TextLine]:
    return [
        line
        for line in lines
        if (length := len(_spelling(line))) and confidence(line) >= (MISSED_PHRASE if length >= PHRASE else MISSED_WORD)
    ]


def _without(pixels: Pixels, lines: list[TextLine], margin: float, blank: int) -> Pixels:
    for line in lines:
        for word in line:
            pixels[window(word.box.padded(margin))] = blank
    return pixels


def _has_letters(word: Word) -> bool:
    return any(map(str.isalnum, word.text))


def _is_speck(word: Word, ink: Pixels, glyph: float) -> bool:
    if not ink[window(word.box)].any():
        return word.confidence < SURE_OF_DIGITS or not _has_letters(word)
    small = max(word.box.width, word.box.height) < SPECK * glyph
    return small and (word.confidence < SURE or _has_letters(word))


def _shows_through(line: TextLine, ink: Pixels) -> bool:
    """Mirrored print is too pale to be ink, and reads badly but for a word or two."""
    return confidence(line) < SURE_OF_DIGITS and not any(ink[window(word.box)].any() for word in line)


def _is_column(line: TextLine, ink: Pixels) -> bool:
    """Whether lone characters in the rows of a table were taken for sideways text."""
    box = enclose(word.box for word in line)
    if box.height < 2 * box.width or sum(len(word.text) for word in line) < 2:
        return False
    patch = ink[window(box)]
    gaps = [below[0] - above[1] for above, below in pairwise(runs(patch.any(axis=1)))]
    return bool(gaps and median(gaps) > ROW_GAP * np.count_nonzero(patch.any(axis=0)))


def _reread_doubtful(lines: list[TextLine], pixels: Pixels, glyph: float, engine: Engine) -> None:
    """Put the engine's reading in place of each doubtful run of words, and drop what neither engine can read."""
    doubts = [(line, start, end) for line in lines for start, end in _doubtful_runs(line, glyph)]
    boxes = [_room(line, start, end, glyph) for line, start, end in doubts]
    for (line, start, end), second in reversed(list(zip(doubts, read_boxes(engine, pixels, boxes), strict=True))):
        line[start:end] = _better(line[start:end], second)


def _confirmed(weak: list[TextLine], pixels: Pixels, glyph: float, engine: Engine) -> list[TextLine]:
    """Lines that may be no text at all count if the engine reads much the same in them, or reads them well."""
    seconds = read_boxes(engine, pixels, [_room(line, 0, len(line), glyph) for line in weak])
    return [
        _better(first, second)
        for first, second in zip(weak, seconds, strict=True)
        if _convincing([second]) or (_agree(first, second) and confidence(second) >= NOISE)
    ]


def _agree(first: TextLine, second: TextLine) -> bool:
    return SequenceMatcher(None, _spelling(first), _spelling(second)).ratio() > ALIKE


def _spelling(line: TextLine) -> str:
    return "".join(character for word in line for character in word.text if character.isalnum())


def _better(first: TextLine, second: TextLine) -> TextLine:
    one, other = ("".join(word.text for word in line) for line in (first, second))
    if one == other:
        # Either engine drops a space more readily than it invents one.
        sure = confidence(second)
        return second if len(second) >= len(first) else [replace(word, confidence=sure) for word in first]
    if not any(map(_has_letters, first + second)):
        # Stray ink reads as some punctuation or other, but seldom as the same to both engines.
        return []
    cut_short = confidence(first) >= NOISE and len(other) < min(0.7 * len(one), len(one) - 2)
    if confidence(second) >= min(SECOND_OPINION, max(NOISE, confidence(first))) and not cut_short:
        return second
    return first if confidence(first) >= (NOISE if second else SECOND_OPINION) else []


def _doubtful_runs(line: TextLine, glyph: float) -> list[tuple[int, int]]:
    found: list[tuple[int, int]] = []
    for index, word in enumerate(line):
        if word.confidence >= (SURE_OF_DIGITS if any(map(str.isdigit, word.text)) else SURE):
            continue
        if found and found[-1][1] == index and word.box.x0 - line[index - 1].box.x1 < 2 * glyph:
            found[-1] = (found[-1][0], index + 1)
        else:
            found.append((index, index + 1))
    return found


def _room(line: TextLine, start: int, end: int, glyph: float) -> Box:
    """The box of some words with a margin, which stops short of their neighbours."""
    box = enclose(word.box for word in line[start:end])
    room = box.padded(0.4 * glyph, max(0.15 * min(box.width, box.height), (1.5 * glyph - box.height) / 2))
    left = min(box.x0, line[start - 1].box.x1 + 1) if start else 0
    right = max(box.x1, line[end].box.x0 - 1) if end < len(line) else room.x1
    return room._replace(x0=max(room.x0, left), x1=min(room.x1, right))


def _tangles(ink: Pixels, glyph: float) -> list[Box]:
    """The largest patches of a mask that hold several characters' worth of marks."""
    step = max(1, int(glyph / 8))
    small, glyph = np.ascontiguousarray(ink[::step, ::step]), glyph / step
    marks = Marks.of(small)
    chosen = marks.like_text(glyph) & (np.minimum(marks.width, marks.height) >= SPECK * glyph)
    if chosen.sum() < TANGLE_MARKS:
        return []
    around = Marks.of(cv2.dilate(marks.mask(chosen), block(4 * glyph, 1.5 * glyph)))
    owners = around.at((marks.x + marks.width // 2)[chosen], (marks.y + marks.height // 2)[chosen])
    counts = np.bincount(owners[owners >= 0], minlength=len(around.area))
    fullest = np.argsort(-counts, kind="stable")[:MAX_TANGLES].tolist()
    return [around.box(index).scaled(step) for index in fullest if counts[index] >= TANGLE_MARKS]


def _phrases(ink: Pixels, glyph: float) -> list[Box]:
    """Runs of ink the size of text, such as a digit alone in its cell."""
    phrases = Marks.of(cv2.morphologyEx(ink, cv2.MORPH_CLOSE, block(1.2 * glyph, 0.2 * glyph)))
    likely = (phrases.height >= 0.7 * glyph) & (phrases.height <= 4 * glyph) & (phrases.width >= phrases.height / 7)
    likely &= phrases.area >= 0.25 * phrases.width * phrases.height
    widest = sorted(np.flatnonzero(likely).tolist(), key=lambda index: -phrases.width[index])[:MAX_MISSED]
    boxes = (box for box in map(phrases.box, sorted(widest)) if not _is_blot(box, ink))
    return [box.padded(0.4 * box.height, 0.2 * box.height) for box in boxes]


def _is_blot(box: Box, ink: Pixels) -> bool:
    """A heavy rule, a bullet or a punched hole. A 1 is solid too, but narrow."""
    return box.width > box.height / 2 and cv2.countNonZero(ink[window(box)]) > SOLID * box.area
