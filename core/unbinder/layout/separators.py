"""Whether a clear corridor separates two columns, or only the cells of rows that are read across."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from unbinder.geometry import Box, enclose
from unbinder.layout.bands import Fragment, holds_prose
from unbinder.layout.page_text import PageText
from unbinder.prose import PROSE_FILL, PROSE_WORDS

MIN_BANDS = 3
COMMITTED_SHARE = 0.4
LETTERHEAD_SHARE = 0.2
PERSISTENT_BANDS = 10
PARAGRAPH_LINES = 6
NARROWEST_COLUMN = 5
"""In text heights. Anything narrower is a row of bullets, line numbers or ticks."""
LABEL_SHARE = 0.5


class Sides(NamedTuple):
    """One band's fragments on either side of a corridor, left to right."""

    left: Sequence[Fragment]
    right: Sequence[Fragment]


def separates(zone: Sequence[Sides], text: PageText, content: Box) -> bool:
    """Whether the corridor through these bands separates two columns.

    Each side must have bands of its own (population), the two must run side by side (commitment), and for long enough
    (persistence).
    """
    left = _column([band.left[-1] for band in zone if band.left], text)
    right = _column([band.right[0] for band in zone if band.right], text)
    if min(len(left), len(right)) < MIN_BANDS or _parts_labels(zone, text):
        return False
    if min(enclose(f.box for f in column).width for column in (left, right)) < NARROWEST_COLUMN * text.h:
        return False
    # Table rows lie on both sides of a corridor, but so do columns of prose that share their baselines.
    shared = _are_both_prose(left, right)

    def counts(side: Sequence[Fragment], opposite: Sequence[Fragment]) -> bool:
        return (shared or not opposite) and any(_is_legible(fragment, text) for fragment in side)

    lefts = [number for number, band in enumerate(zone) if counts(band.left, band.right)]
    rights = [number for number, band in enumerate(zone) if counts(band.right, band.left)]
    populated = min(len(lefts), len(rights)) >= MIN_BANDS
    return populated and _committed(lefts, rights) and _persistent(zone, max(lefts[-1], rights[-1]), content)


def _committed(lefts: list[int], rights: list[int]) -> bool:
    """Whether the bands of the two sides overlap, and fill enough of the stretch where they do."""
    first, last = max(lefts[0], rights[0]), min(lefts[-1], rights[-1])
    members = sum(first <= band <= last for band in {*lefts, *rights})
    return first <= last and members >= COMMITTED_SHARE * (last - first + 1)


def _persistent(zone: Sequence[Sides], last: int, content: Box) -> bool:
    """Whether the columns are longer than those of a letterhead."""
    bottom = max(fragment.box.y1 for side in zone[last] for fragment in side)
    return len(zone) >= PERSISTENT_BANDS or bottom > content.y0 + LETTERHEAD_SHARE * content.height


def _is_legible(fragment: Fragment, text: PageText) -> bool:
    """Whether it is more than redactions, which leave corridors wherever the hidden words happened to end."""
    return not fragment.words or not text.redacted.issuperset(fragment.words)


def _column(nearest: list[Fragment], text: PageText) -> list[Fragment]:
    """The fragments beside the corridor, less those of further columns that show through a gap in this one."""
    nearest = [fragment for fragment in nearest if _is_legible(fragment, text)]
    if not nearest:
        return []
    typical = sorted(nearest, key=lambda fragment: fragment.box.cx)[len(nearest) // 2].box
    return [fragment for fragment in nearest if fragment.box.x_overlap(typical) > -text.h / 2]


def _parts_labels(zone: Sequence[Sides], text: PageText) -> bool:
    """Whether the corridor runs between a form's labels and their values."""
    facing = [band.left[-1].words for band in zone if band.left and band.right]
    labels = sum(text.words[words[-1]].text.endswith(":") for words in facing if words)
    return labels > 1 and labels >= LABEL_SHARE * len(facing)


def _are_both_prose(left: list[Fragment], right: list[Fragment]) -> bool:
    """Whether both sides are prose. Beside prose, a table, a figure or a sparse column as wide will do."""
    for prose, other in ((left, right), (right, left)):
        if width := _prose_width(prose):
            wordless = sum(not fragment.words for fragment in other)
            full = sum(
                len(f.words) >= PROSE_WORDS and PROSE_FILL * width <= f.box.width <= width / PROSE_FILL for f in other
            )
            if wordless + full >= MIN_BANDS or _prose_width(other):
                return True
    return all(2 * sum(not fragment.words for fragment in side) > len(side) for side in (left, right))


def _prose_width(column: list[Fragment]) -> float:
    """The width of the column's running text, or 0. One full paragraph among headings and short lines is enough."""
    lines = [fragment for fragment in column if fragment.words]
    starts = range(0, len(lines) - PARAGRAPH_LINES + 1, PARAGRAPH_LINES // 2)
    for stretch in (lines, *(lines[start : start + PARAGRAPH_LINES] for start in starts)):
        if holds_prose(stretch):
            return median(fragment.box.width for fragment in stretch)
    return 0.0
