"""Whether a box with no code in it is a redaction, judged by what surrounds it."""

from collections.abc import Sequence

import cv2
import numpy as np

from unbinder.geometry import Box, enclose
from unbinder.reading.redactions.candidates import Candidate
from unbinder.reading.redactions.sheet import MAX_LINE_IN_LETTERS, MIN_PIXELS, Sheet, crop

EDGE_SHARE = 0.012
GRAIN = 20
WORD = 3
"""Letters enough to be sure that a mark beside a box is text."""


def is_furniture(sheet: Sheet, box: Box) -> bool:
    """A scanner's border, a bullet or filled checkbox, a stripe, or a rule."""
    margin = EDGE_SHARE * max(sheet.box.width, sheet.box.height)
    at_edge = box.share_inside(sheet.box.padded(-margin)) < 1
    bullet = box.width < 3 * sheet.letter and box.width < 1.25 * box.height
    stripe = box.height > 2.5 * box.width
    rule = box.height < MIN_PIXELS or (box.height < 1.3 * sheet.letter and box.width > 30 * box.height)
    return at_edge or (bullet and not in_sentence(sheet, box)) or stripe or rule


def is_plain(sheet: Sheet, box: Box) -> bool:
    """Whether the middle of the box has one colour throughout, as no photograph or heavy lettering does."""
    middle = box.padded(-min(0.15 * box.width, sheet.letter), -min(0.25 * box.height, sheet.letter))
    pixels = cv2.blur(crop(sheet.original, middle.scaled(sheet.shrink)), (2 * sheet.shrink + 1,) * 2)
    mean = np.array(cv2.mean(pixels))
    even = cv2.inRange(pixels, tuple(mean - GRAIN), tuple(mean + GRAIN))
    return bool(cv2.countNonZero(even) >= 0.985 * even.size)


def has_corners(sheet: Sheet, empty: Candidate) -> bool:
    """Whether the paint fills the box. Only a long box is allowed the gaps that a tilt or a marker pen leaves."""
    tones = crop(sheet.tones, empty.box.padded(-1))
    return empty.box.width > 4.5 * empty.box.height or bool((tones < (empty.tone + sheet.paper) / 2).mean() > 0.96)


def is_laid_over_paper(sheet: Sheet, area: Sequence[Candidate], everything: Sequence[Candidate]) -> bool:
    """Whether touching boxes have clear paper around and between them. Patches of a picture do not."""
    whole = enclose(c.box for c in area)
    if is_furniture(sheet, whole):
        return False
    aspects = [c.box.width / c.box.height for c in area]
    if len(area) > 1 and (max(aspects) < 2.5 or (min(aspects) < 1.5 and whole.width < whole.height)):
        return False  # These are not lines of text, but the stems and bars of large letters.
    light = area[0].tone + 0.7 * (sheet.paper - area[0].tone)
    covered = sum(c.box.area for c in area)
    dark = np.count_nonzero(crop(sheet.tones, whole) <= light)
    if len(area) > 1 and dark - covered > 0.3 * (whole.area - covered) + 0.03 * covered:
        return False
    x0, y0, x1, y1 = whole.padded(max(1, 0.15 * sheet.letter))
    depth = max(2, 0.5 * sheet.letter)
    sides = [
        Box(x0, y0 - depth, x1, y0),
        Box(x0, y1, x1, y1 + depth),
        Box(x0 - depth, y0, x0, y1),
        Box(x1, y0, x1 + depth, y1),
    ]
    neighbours = [c.box for c in everything if c.same_paint(area[0]) and c.box.shared_area(whole.padded(2 * depth))]
    return all(
        (crop(sheet.tones, side) > light).mean() + sum(side.share_inside(box) for box in neighbours) > 0.4
        for side in sides
    )


def is_page_wide_bar(sheet: Sheet, box: Box) -> bool:
    return box.width > 0.6 * sheet.box.width and box.height < MAX_LINE_IN_LETTERS * sheet.letter


def continues(sheet: Sheet, bar: Box, other: Box) -> bool:
    """Whether a page-wide bar is one more line of what the other box withholds, rather than a thick rule."""
    same_height = abs(bar.height - other.height) <= 0.15 * bar.height
    adjacent = -bar.y_overlap(other) < 2 * sheet.letter
    return adjacent or (same_height and not is_page_wide_bar(sheet, other))


def is_bar(sheet: Sheet, box: Box, others: Sequence[Box]) -> bool:
    """One of a chart's bars: equally thick, of differing lengths, standing on one base."""
    slack = 0.3 * sheet.letter
    columns = [b for b in others if abs(b.y1 - box.y1) <= slack and abs(b.width - box.width) <= slack]
    if len(columns) >= 2 and max(b.height for b in columns) - min(b.height for b in columns) > sheet.letter:
        return True
    rows = [b for b in others if abs(b.x0 - box.x0) <= slack and abs(b.height - box.height) <= slack]
    if len(rows) < 3 or max(b.width for b in rows) - min(b.width for b in rows) <= sheet.letter:
        return False
    # Stacked redactions have the same shape as horizontal bars, but no axis joins them.
    span = enclose(rows)
    gaps = span.height - sum(b.height for b in rows)
    axis = crop(sheet.ink, Box(span.x0 - 2, span.y0, span.x0 + 2, span.y1)).any(axis=1)
    return gaps > sheet.letter and bool(axis.mean() > 0.98)


def fills_cell(sheet: Sheet, box: Box) -> bool:
    """Whether rules run on from the box's top and bottom, as they do from a shaded cell of a table."""
    reach, slack = 1.5 * sheet.letter, max(3, 0.3 * sheet.letter)

    def ruled(x0: float, y: float) -> bool:
        strip = crop(sheet.ink, Box(x0, y - slack, x0 + reach, y + slack))
        return bool(strip.size and strip.all(axis=1).any() and not strip[0].all() and not strip[-1].all())

    return any(ruled(x, box.y0) and ruled(x, box.y1) for x in (box.x0 - reach - slack, box.x1 + slack))


def in_sentence(sheet: Sheet, box: Box) -> bool:
    """Whether the box is as high as a line and has words close on both sides."""
    return (
        box.height <= MAX_LINE_IN_LETTERS * sheet.letter
        and min(sheet.letters_before(box, 1.2), sheet.letters_after(box, 1.2)) > 0
        and min(sheet.letters_before(box, 6), sheet.letters_after(box, 6)) >= WORD
    )


def lines_up(sheet: Sheet, box: Box, other: Box) -> bool:
    """Whether two boxes are cells of one row or one column."""
    slack = 0.3 * sheet.letter
    same_rows = abs(box.y0 - other.y0) <= slack and abs(box.y1 - other.y1) <= slack
    return same_rows or (abs(box.x0 - other.x0) <= slack and abs(box.x1 - other.x1) <= slack)


def interrupts_text(sheet: Sheet, box: Box) -> bool:
    """Whether words go on hard after an empty outline. A form's blank has its label before it, and room after."""
    return (
        box.height <= MAX_LINE_IN_LETTERS * sheet.letter
        and box.width >= 2.5 * box.height
        and sheet.letters_after(box, 0.8) > 0
        and sheet.letters_after(box, 5) >= WORD
    )


def is_passage(sheet: Sheet, boxes: Sequence[Box]) -> bool:
    """Whether touching boxes are the ragged lines of one passage, with nothing else between or beside them."""
    whole = enclose(boxes)
    flush = all(box.x0 - whole.x0 <= sheet.letter for box in boxes)
    beside = sheet.letters_before(whole, 15) or sheet.letters_after(whole, 2)
    rest = [Box(box.x1 + 2, box.y0 + 2, whole.x1, box.y1 - 2) for box in boxes if box.x1 + 2 < whole.x1]
    return flush and not beside and all(sheet.inked(box) < 0.005 for box in rest)
