"""Dashes and asterisks, which say much in a table of numbers and which the engines place badly or pass over."""

import re
from dataclasses import replace

import cv2
import numpy as np

from unbinder.geometry import Box
from unbinder.reading.ocr.crops import read_boxes
from unbinder.reading.ocr.engine import SURE_WORD, OcrEngine, OcrWord, TextLine, joined_text
from unbinder.reading.pixels import runs, window
from unbinder.reading.scans.ink import CleanPage, Marks, closed, rectangle
from unbinder.reading.scans.missed import paint_out
from unbinder.records.reading import Pixels

# In glyphs.
DASH_WIDTH, DASH_HEIGHT = (0.25, 2.2), 0.3
ASTERISK = (0.35, 0.9)
CLEARANCE = 1.5
ROW_REACH = 40
WORD_MARGIN, BROKEN_GAP, ASTERISK_MARGIN = 0.1, 0.5, 0.3

DASH_DEPTH, ASTERISK_DEPTH = (0.35, 0.75), (0, 0.55)
"""Where a sign lies in the height of a word in its row, from the top."""
DASH_ASPECT, DASH_LEVEL = 1.6, 128
SIGN_CONFIDENCE = 0.8
MOST_ASTERISKS = 200
EVEN_GAPS = 0.7
"""The gap after the dash of a range is at least this share of the gap before it."""
_NEGATIVE = re.compile(r"[-–—]\d")


def find_lone_signs(page: CleanPage, lines: list[TextLine], engine: OcrEngine) -> list[TextLine]:
    """The signs that stand clear of other unread ink, in line with a word. Pieces of ruling lines lie between rows."""
    words = (word for line in lines for word in line)
    rows = np.array([word.box for word in words if word.confidence >= SURE_WORD and word.text.isalnum()])
    if not len(rows):
        return []
    pixels, glyph = page.pixels, page.glyph
    unread = paint_out(page.ink.copy(), lines, WORD_MARGIN * glyph, 0)
    marks = Marks.of(closed(unread, rectangle(BROKEN_GAP * glyph, 1)))
    width, height = marks.width / glyph, marks.height / glyph
    dashes = (width >= DASH_WIDTH[0]) & (width <= DASH_WIDTH[1]) & (height <= DASH_HEIGHT)
    dashes &= width > DASH_ASPECT * height
    stars = (np.minimum(width, height) >= ASTERISK[0]) & (np.maximum(width, height) <= ASTERISK[1])
    found, crops = [], []
    for index in np.flatnonzero(dashes | stars).tolist():
        box = marks.box(index)
        around = box.padded(CLEARANCE * glyph, glyph / 2)
        if cv2.countNonZero(unread[window(around)]) > cv2.countNonZero(unread[window(box)]):
            continue
        depth = (box.cy - rows[:, 1]) / (rows[:, 3] - rows[:, 1])
        distance = np.maximum(rows[:, 0] - box.x1, box.x0 - rows[:, 2])
        top, bottom = DASH_DEPTH if dashes[index] else ASTERISK_DEPTH
        beside = rows[(depth > top) & (depth < bottom) & (distance < ROW_REACH * glyph)]
        if not beside.size:
            continue
        if dashes[index] and pixels[window(box)].min() < DASH_LEVEL:
            found.append([OcrWord("-" if box.width < glyph else "—", box, SIGN_CONFIDENCE)])
        elif stars[index]:
            crops.append(box._replace(y0=beside[0, 1], y1=beside[0, 3]).padded(ASTERISK_MARGIN * glyph))
    read = read_boxes(engine, pixels, crops[:MOST_ASTERISKS])
    return found + [[replace(line[0], confidence=SIGN_CONFIDENCE)] for line in read if joined_text(line) == "*"]


def with_ranges_parted(line: TextLine, ink: Pixels) -> TextLine:
    """The line with the dash of a range such as "4 - 7" parted from the number that it would make negative."""
    parted = line[:1]
    for word in line[1:]:
        columns = runs(ink[window(word.box)].any(axis=0)) if _NEGATIVE.match(word.text) else []
        if len(columns) > 1 and columns[1][0] - columns[0][1] > EVEN_GAPS * (word.box.x0 - parted[-1].box.x1):
            x0, y0, x1, y1 = word.box
            parted.append(replace(word, text=word.text[0], box=Box(x0, y0, x0 + columns[0][1], y1)))
            word = replace(word, text=word.text[1:], box=Box(x0 + columns[1][0], y0, x1, y1))
        parted.append(word)
    return parted
