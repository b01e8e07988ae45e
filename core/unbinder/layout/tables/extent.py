"""Where a table begins and ends: without its caption and notes, with the rows that lie beyond its rules."""

from bisect import bisect_left
from collections.abc import Sequence

from unbinder.geometry import Box
from unbinder.layout.tables.columns import Boundary, columns_of
from unbinder.layout.tables.phrases import TextLine
from unbinder.layout.tables.wording import is_caption, is_label, is_marker, is_value

ACROSS_WORDS = 7
ACROSS_WIDTH = 0.5
"""As a share of the table's width."""
# In text heights.
ROW_GAP = 2.2
HEADER_GAP = 1.5
OVERHANG = 4.0
TITLE_HEIGHT = 1.4
WRAP_STEP = 1.4
WRAP_INDENT = 4.0
LONE_LINES = 3
"""Lines of one phrase, such as headings and wrapped text, that may come between two rows."""


def runs_across(line: TextLine, width: float) -> bool:
    """Whether the line is one long phrase across a table of this width, as a title, a note or a sentence is."""
    phrases = line.phrases[1:] if len(line.phrases) == 2 and is_marker(line.phrases[0].text) else line.phrases
    return len(phrases) == 1 and len(phrases[0].words) >= ACROSS_WORDS and line.box.width >= ACROSS_WIDTH * width


def opens_caption(line: TextLine) -> bool:
    """Whether the line starts a caption or a note. A row of values may be named after a table or a source, too."""
    texts = [phrase.text for phrase in line.phrases]
    return is_caption(" ".join(texts[:2])) and sum(map(is_value, texts[1:])) < 2


def without_captions(lines: Sequence[TextLine], verticals: Sequence[Box], box: Box, h: float) -> list[TextLine]:
    """The lines without the title above and the notes below, which a frame often takes in."""
    dividers = [rule for rule in verticals if box.x0 + h < rule.cx < box.x1 - h]

    def apart(line: TextLine) -> bool:
        return opens_caption(line) or runs_across(line, box.width)

    def is_row(line: TextLine) -> bool:
        if any(divider.y0 <= line.y <= divider.y1 for divider in dividers):
            return True
        return len(line.phrases) > 1 and not apart(line)

    rows = [number for number, line in enumerate(lines) if is_row(line)]
    if not rows:
        return []
    start = 0
    for number in range(rows[0]):
        wraps = start == number > 0 and lines[number].box.y0 - lines[number - 1].box.y1 < h / 2
        large = lines[number].box.height > TITLE_HEIGHT * lines[rows[0]].box.height
        if (
            apart(lines[number])
            or large
            or (wraps and lines[number].box.x0 < lines[number - 1].box.x0 + WRAP_INDENT * h)
        ):
            start = number + 1
    end = next((number for number in range(rows[-1] + 1, len(lines)) if apart(lines[number])), len(lines))
    return list(lines[start:end])


def rows_below(lines: Sequence[TextLine], box: Box, boundaries: Sequence[Boundary], h: float) -> list[TextLine]:
    """The first of these lines, as far as they keep to the table's columns."""
    count, bottom = 0, box.y1
    for number, line in enumerate(lines):
        if line.box.y0 - bottom > ROW_GAP * h or number - count > LONE_LINES or _is_foreign(line, box, h):
            break
        columns = columns_taken(line, boundaries)
        if sum(end - col > 1 for col, end in columns) > len(columns) / 3 and len(columns) > 1:
            break
        if len({col for col, _ in columns}) > 1:
            count = number + 1
        bottom = line.box.y1
    return list(lines[:count])


def wrapped_below(
    lines: Sequence[TextLine], last: TextLine, boundaries: Sequence[Boundary], h: float
) -> list[TextLine]:
    """The first of these lines, as far as they finish a cell of the last row."""
    wrapped = []
    for line in lines:
        (col, end), *others = columns_taken(line, boundaries)
        text = line.phrases[0].text
        close = line.y - last.y < WRAP_STEP * h and not opens_caption(line) and not is_value(text)
        if others or end - col > 1 or not close or not (col or text[:1].islower()):
            break
        wrapped.append(line)
        last = line
    return wrapped


def headings_above(
    lines: Sequence[TextLine], box: Box, boundaries: Sequence[Boundary], h: float, *, spanning: bool
) -> list[TextLine]:
    """The last of these lines, as far up as they head the table's columns.

    With `spanning`, a line of one phrase is taken too, unless it is in the first column, centred like a title, or the
    end of a caption.
    """
    start, top = len(lines), box.y0
    for number in reversed(range(len(lines))):
        line = lines[number]
        if top - line.box.y1 > HEADER_GAP * h or start - number > 2 or _is_foreign(line, box, h):
            break
        columns = columns_taken(line, boundaries)
        if columns[0][0] == 0 and columns[0][1] > 1 and 1 < len(columns) <= len(boundaries) / 2 + 1:
            break
        if len({col for col, _ in columns}) > 1:
            start = number
        elif not spanning or columns[0][0] == 0 < columns[0][1] - 1:
            break
        elif columns[0][0] and abs(line.box.cx - box.cx) > h:
            ends_caption = number and opens_caption(lines[number - 1]) and line.phrases[0].text[:1].islower()
            start = start if ends_caption else number
        top = line.box.y0
    return list(lines[start:])


def between(lines: Sequence[TextLine], top: float, bottom: float) -> Sequence[TextLine]:
    """The lines from the height `top` down to `bottom`."""
    return lines[bisect_left(lines, top, key=lambda line: line.y) : bisect_left(lines, bottom, key=lambda line: line.y)]


def _is_foreign(line: TextLine, box: Box, h: float) -> bool:
    """Whether the line can be no part of the table in this box."""
    overhangs = line.box.x0 < box.x0 - OVERHANG * h or line.box.x1 > box.x1 + OVERHANG * h
    fields = len(line.phrases) > 1 and sum(is_label(phrase.text) for phrase in line.phrases) >= len(line.phrases) / 2
    return overhangs or fields or opens_caption(line) or runs_across(line, box.width)


def columns_taken(line: TextLine, boundaries: Sequence[Boundary]) -> list[tuple[int, int]]:
    """The columns that each of the line's phrases takes. Ends are exclusive."""
    xs = [boundary.x for boundary in boundaries]
    return [columns_of(phrase.box, boundaries, xs, line.y) for phrase in line.phrases]
