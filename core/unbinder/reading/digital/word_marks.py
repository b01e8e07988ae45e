"""Characters that are no part of the running text because they are struck out, or belong to a watermark."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from unbinder.geometry import Box
from unbinder.reading.digital.characters import Characters
from unbinder.reading.digital.trace import Flags, Indexes
from unbinder.reading.line_pieces import SAME_LINE, merge_rules

STRIKE_BAND = (0.35, 0.68)
"""Down a character's box: between an overline and an underline."""
OVERRUN = 1.5
"""In font sizes: how far a stroke may run on past the words that it strikes out."""
SHORTEST_PART = 3
SLANT = 10
"""In degrees from the nearest axis."""
LARGE, HUGE = 1.8, 2.5
"""Times the page's usual font size."""
PALE = 140
"""In grey levels, on white paper."""
WHITE = 250
CROSSED_LETTERS = 20


def with_marks(
    characters: Characters, strokes: Sequence[Box], size: float, shows: Callable[[Box], bool]
) -> tuple[Characters, list[Box]]:
    """The characters with the struck ones and the watermark marked, and the strokes that strike words out."""
    mark = characters.mark.copy()
    strikes = []
    for rule, under in _crossings(characters, strokes, size):
        if _strikes_out(rule, under, characters) and shows(rule):
            mark[under] = "struck"
            strikes.append(rule)
    mark[_watermark(characters, size)] = "watermark"
    return replace(characters, mark=mark), strikes


def _crossings(characters: Characters, strokes: Sequence[Box], size: float) -> list[tuple[Box, Indexes]]:
    """Each horizontal line that passes through the middle of characters, and those characters."""
    upright = np.flatnonzero(characters.horizontal & characters.painted)
    lines = [stroke for stroke in strokes if stroke.width > stroke.height]
    if not lines or not upright.size:
        return []
    x0, y0, x1, y1 = characters.boxes[upright].T
    middle = (x0 + x1) / 2
    top, bottom = (y0 + share * (y1 - y0) for share in STRIKE_BAND)
    # Most lines lie between rows of text, which shows without looking at any one character.
    heights = np.array([line.cy for line in lines])
    through_text = np.sort(top).searchsorted(heights) > np.sort(bottom).searchsorted(heights)
    rules = merge_rules((lines[index] for index in np.flatnonzero(through_text)), offset=SAME_LINE, gap=size / 2)
    found = ((r, upright[(top < r.cy) & (r.cy < bottom) & (r.x0 < middle) & (middle < r.x1)]) for r in rules)
    return [(rule, under) for rule, under in found if under.size]


def _strikes_out(rule: Box, under: Indexes, characters: Characters) -> bool:
    """Whether a line starts and ends with the words under it. A table's rule or a chart's grid line runs on."""
    boxes, reach = characters.boxes[under], OVERRUN * characters.size[under].max()
    text = [characters.text[index] for index in under]
    whole = np.isin(characters.word, characters.word[under]).sum() == len(under)
    fits = boxes[:, 0].min() - rule.x0 < reach and rule.x1 - boxes[:, 2].max() < reach
    return bool(fits and any(map(str.isalnum, text)) and (whole or len(under) >= SHORTEST_PART))


def _watermark(characters: Characters, usual: float) -> Flags:
    """Slanted text that is large or pale, and huge pale text that other text crosses."""
    size, angle = characters.size, characters.angle
    pale = 255 - (255 - characters.tone) * characters.opacity > PALE
    found = (np.abs((angle + 45) % 90 - 45) > SLANT) & ((size > LARGE * usual) | (pale & (characters.tone < WHITE)))
    centres = (characters.boxes[:, :2] + characters.boxes[:, 2:]) / 2
    for line in np.unique(characters.line[(size > HUGE * usual) & pale & ~found]):
        on_line = characters.line == line
        low, high = characters.boxes[on_line, :2].min(axis=0), characters.boxes[on_line, 2:].max(axis=0)
        crossing = ((centres > low) & (centres < high)).all(axis=1) & (size < LARGE * usual) & characters.painted
        found |= on_line & (crossing.sum() >= CROSSED_LETTERS or characters.opacity[on_line].max() < 1)
    return found
