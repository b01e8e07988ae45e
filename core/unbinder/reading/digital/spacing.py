"""Where a page's characters part into words and lines, from the step between each and the next."""

from typing import NamedTuple

import numpy as np

from unbinder.reading.digital.raised import LIFT, SMALLER
from unbinder.reading.digital.trace import Flags, Glyphs, Indexes, Numbers, Styles

# In font sizes.
WORD_GAP = 0.14
STEP_BACK = 0.6
MAX_TRACKING = 0.45
LINE_SHIFT = 0.45
SCRIPT_SHIFT = 0.65
JITTER = 0.02
SAME_DIRECTION = 0.9
"""The cosine of the angle between two characters."""
MIN_TRACKED_GAPS = 3
TRACKED_SHARE = 0.7
"""In a spaced-out span, of the gaps that are wide and of the characters that are letters."""


class Steps(NamedTuple):
    """From each character to the next, in the larger one's font size."""

    gap: Numbers
    """Along the line, from the end of one to the start of the next."""
    lift: Numbers
    backwards: Flags
    """The next one starts before this one does."""
    turned: Flags


def find_steps(glyphs: Glyphs, styles: Styles, advance: Numbers) -> Steps:
    """The steps between characters. `styles` and `advance` have an entry for each character."""
    right, down = np.diff(glyphs.x), np.diff(glyphs.y)
    dx, dy = styles.dx[:-1], styles.dy[:-1]
    em = np.maximum(styles.size[1:], styles.size[:-1])
    along = right * dx + down * dy
    # The later letters of a ligature have no width.
    reach = advance.copy()
    for index in np.flatnonzero(advance[1:] == 0).tolist():
        reach[index + 1] = max(0.0, reach[index] - along[index])
    return Steps(
        gap=(along - reach[:-1]) / em,
        lift=(right * dy - down * dx) / em,
        backwards=along < -JITTER * em,
        turned=styles.dx[1:] * dx + styles.dy[1:] * dy < SAME_DIRECTION,
    )


def number_words(
    text: str, steps: Steps, styles: Styles, advance: Numbers, after_space: Flags, span: Indexes
) -> tuple[Indexes, Indexes]:
    """The number of each character's word, and of its line."""
    if not text:
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    size, painted = styles.size, styles.painted
    resized = np.minimum(size[1:], size[:-1]) < SMALLER * np.maximum(size[1:], size[:-1])
    shifted = np.abs(steps.lift) > np.where(resized, SCRIPT_SHIFT, LINE_SHIFT)
    new_line = shifted | steps.turned | (steps.gap < -2 * STEP_BACK)
    gap = steps.gap - _tracking(steps.gap, ~new_line & ~after_space[1:], span, text)
    new_word = new_line | after_space[1:] | (gap > WORD_GAP) | (painted[1:] != painted[:-1])
    new_word |= ((steps.gap < -STEP_BACK) & (advance[1:] > 0)) | _printed_again(steps, text)
    # A raised digit must not become a digit of the value before it.
    for index in np.flatnonzero(resized & (steps.lift > LIFT) & (size[1:] < size[:-1])).tolist():
        new_word[index] |= text[index + 1].isdigit() and text[index].isdigit()
    return np.cumsum(np.append(False, new_word)), np.cumsum(np.append(False, new_line))


def _printed_again(steps: Steps, text: str) -> Flags:
    """Where a short word starts over. Only an accent steps back within a word."""
    again = steps.backwards.copy()
    for index in np.flatnonzero(again).tolist():
        pair = text[index : index + 2]
        again[index] = pair.isascii() and pair.isalnum()
    return again


def _tracking(gaps: Numbers, inside: Flags, span: Indexes, text: str) -> Numbers:
    """The even spacing of letters in a spaced-out heading, which parts no words. Spaced digits are columns."""
    tracking = np.zeros_like(gaps)
    inside = inside & (span[1:] == span[:-1])
    wide = np.bincount(span[1:], inside & (gaps > WORD_GAP) & (gaps < MAX_TRACKING), minlength=span[-1] + 1)
    spaced_out = (wide >= MIN_TRACKED_GAPS) & (wide >= TRACKED_SHARE * np.bincount(span[1:], inside, len(wide)))
    for number in np.flatnonzero(spaced_out):
        start, end = np.searchsorted(span, (number, number + 1))
        if sum(map(str.isalpha, text[start:end])) > TRACKED_SHARE * (end - start):
            tracking[start : end - 1] = np.median(gaps[start : end - 1])
    return tracking
