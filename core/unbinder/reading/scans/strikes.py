"""Lines drawn through words. Boxes are in pixels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box
from unbinder.reading.ocr.engine import OcrWord, TextLine, letters
from unbinder.reading.pixels import runs, window
from unbinder.reading.scans.ink import Marks
from unbinder.records.reading import Pixels

# In glyphs.
SHORTEST, HEIGHT, THICKEST = 1.3, (0.55, 3.0), 0.27
OVERSHOOT = 1.5
"""A form's line that typing has strayed onto runs on much further than the typing."""
STRAIGHT_RUN = 2.5

# Shares of the line's length.
UNBROKEN, UNLETTERED, CROSSED = 0.97, 0.07, 0.1
BLOTTED = 0.55
"""Of its box. In a mark with more ink, the letters have run together by themselves."""
BELOW = 0.12
"""Of the ink, the least that lies below the fullest row."""
BOTH_SIDES = 0.45
"""Of the letters' columns, those with ink on each side. An underline, or a row of serifs, has few with any below."""
LEAST_ASPECT, STRAIGHT_SHARE = 1.25, 0.8
"""A struck mark's width against its height, and the share of it that a short one's longest run takes."""
STRUCK_SHARE = 0.6
"""Of a word's width."""


@dataclass(frozen=True, slots=True)
class Strike:
    """A line drawn through letters."""

    box: Box
    """Around the line and the letters that it joins."""
    line: NDArray[np.bool_]
    """Within the box, the line's pixels that are no letter's."""


def find_strikes(marks: Marks, glyph: float) -> list[Strike]:
    """The lines drawn through letters. One joins them into a mark, from which they stand out both above and below."""
    width, height = marks.width, marks.height
    likely = (width >= SHORTEST * glyph) & (width > LEAST_ASPECT * height)
    likely &= (height >= HEIGHT[0] * glyph) & (height <= HEIGHT[1] * glyph)
    likely &= marks.area <= BLOTTED * width * height
    likely &= marks.longest_run >= np.minimum(STRAIGHT_SHARE * width, STRAIGHT_RUN * glyph)
    found = ((index, _line_through(marks.pixels(index), glyph)) for index in np.flatnonzero(likely).tolist())
    return [Strike(marks.box(index), line) for index, line in found if line is not None]


def erase_strikes(strikes: Sequence[Strike], white: Pixels, ink: Pixels) -> None:
    """Paint the lines out in place, leaving the letters' strokes."""
    for strike in strikes:
        white[window(strike.box)][strike.line] = 255
        ink[window(strike.box)][strike.line] = 0


def with_strikes_marked(line: TextLine, strikes: Sequence[Strike]) -> TextLine:
    """The line with the words that a strike crosses marked as struck."""

    def is_struck(word: OcrWord, strike: Box) -> bool:
        # One character that fills the whole mark is a scrawl.
        enough = len(letters([word])) > (1 if strike.width < 2 * word.box.width else 0)
        return enough and word.box.x_overlap(strike) > STRUCK_SHARE * word.box.width and strike.holds_centre(word.box)

    return [
        replace(word, mark="struck") if any(is_struck(word, strike.box) for strike in strikes) else word
        for word in line
    ]


def _line_through(mark: NDArray[np.bool_], glyph: float) -> NDArray[np.bool_] | None:
    """The pixels of the line through a mark that are no letter's, or None if there is no such line."""
    # Most candidates are blurred words whose serifs have run together, and whose fullest row is their lowest.
    rows = mark.sum(axis=1)
    if rows[int(rows.argmax()) + 1 + round(THICKEST * glyph / 2) :].sum() < BELOW * rows.sum():
        return None
    if not (fitted := _fit_bare_stretches(mark, glyph)):
        return None
    middle, thickness = fitted
    offset = np.arange(len(mark))[:, None] - middle
    band, rim = np.abs(offset) <= thickness / 2 + 0.5, np.abs(offset) <= thickness / 2 + 2
    above, below = (mark & ~band & side for side in (offset < 0, offset > 0))
    lettered = (mark & ~rim).any(axis=0)
    crossed = (above & rim).any(axis=0) & (below & rim).any(axis=0)
    if (mark & band).any(axis=0).mean() < UNBROKEN or crossed.mean() < CROSSED or len(runs(lettered)) < 2:
        return None
    if min((side & ~rim).any(axis=0).sum() for side in (above, below)) < BOTH_SIDES * lettered.sum():
        return None
    if max((end - start for start, end in runs(~lettered)), default=0) > OVERSHOOT * glyph:
        return None
    touched = ((above | below) & rim & (np.abs(offset) > thickness / 2 + 1)).any(axis=0)
    return (np.abs(offset) <= thickness / 2 + 1) & ~(touched | crossed)


def _fit_bare_stretches(mark: NDArray[np.bool_], glyph: float) -> tuple[NDArray[np.float64], float] | None:
    """The line's row at each column, and its thickness, from the columns between letters that hold nothing else."""
    top, bottom = mark.argmax(axis=0), len(mark) - mark[::-1].argmax(axis=0)
    bare = np.flatnonzero(bottom - top <= THICKEST * glyph)
    if len(bare) < max(3, UNLETTERED * mark.shape[1]):
        return None
    centres = (top + bottom - 1)[bare] / 2
    half = len(bare) // 2
    rise = np.median(centres[half:]) - np.median(centres[:half])
    run = np.median(bare[half:]) - np.median(bare[:half])
    slope = rise / run if run > glyph else 0.0
    middle = np.median(centres - slope * bare) + slope * np.arange(mark.shape[1])
    return middle, float(np.median((bottom - top)[bare]))
