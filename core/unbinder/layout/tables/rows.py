"""Which lines of a table make one row: rules decide where they can, then values, spacing and wording."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from statistics import median

from unbinder.geometry import Box
from unbinder.layout.tables.columns import Piece
from unbinder.layout.tables.wording import is_amount, is_period, is_value, runs_on
from unbinder.records.reading import REDACTED

MAX_HEADER_LINES = 9
TALLEST_ROW = 16
"""Lines of a row that are looked at."""
# In text heights, from one line's middle to the next.
INTERLEAVED = 0.85
FARTHEST_WRAP = 1.9
OFF_CENTRE = 0.25
INDENT = 0.25
TIGHTER = 0.87
"""Lines closer than this share of the usual step between rows are one row."""
LINES_OF_UNRULED_BODY = 4


@dataclass(frozen=True)
class PlacedLine:
    """A line of a table, with its phrases placed in columns."""

    y: float
    box: Box
    pieces: tuple[Piece, ...]

    @cached_property
    def stub(self) -> Piece | None:
        """Its text in the first column."""
        return self.pieces[0] if self.pieces[0].col == 0 else None

    @cached_property
    def amounts(self) -> set[int]:
        """The columns after the first in which it has an amount."""
        return {p.col for p in self.pieces if p.col and (is_amount(p.text) or p.text == REDACTED)}

    @cached_property
    def is_record(self) -> bool:
        """Whether it holds data: a heading may have a year or a stray number in it."""
        amounts = sum(bool(p.col) and is_amount(p.text) and not is_period(p.text) for p in self.pieces)
        return len(self.pieces) > 1 and amounts >= max(1, (len(self.pieces) - 1) / 3)


Row = list[PlacedLine]


def count_header_lines(lines: Sequence[PlacedLine], full_rules: Sequence[float]) -> int:
    """How many lines stand above the first rule across the table, or else above the first line of values."""
    records = [line.is_record for line in lines]
    heights = [line.y for line in lines]
    ruled = next((count for y in full_rules if 0 < (count := bisect_left(heights, y)) < len(lines)), 0)
    if 0 < ruled <= MAX_HEADER_LINES and not any(records[1:ruled]):
        return ruled
    first = next((i for i, line in enumerate(lines) if records[i] and (line.stub or i)), 0)
    if first > MAX_HEADER_LINES or sum(records[first:]) < (len(lines) - first) / 3:
        return 0
    while first and len(lines[first - 1].pieces) == 1 and lines[first - 1].stub:
        first -= 1
    return first


def header_rows(lines: Sequence[PlacedLine], rules: Sequence[float]) -> list[Row]:
    """The header's lines as rows. A new row starts under a rule, and under a heading that spans several others."""
    rows: list[Row] = []
    for line in lines:
        if not rows or _ruled_apart(rows[-1][-1], line, rules) or _clashes(rows[-1], line):
            rows.append([])
        rows[-1].append(line)
    return rows


def body_rows(lines: Sequence[PlacedLine], rules: Sequence[float], h: float, *, divided: bool) -> list[Row]:
    """The lines under the header as rows. `rules` are the heights of the rules between rows."""
    strips = [list(strip) for _, strip in groupby(lines, lambda line: bisect_left(rules, line.y))]
    step = _usual_step(strips)
    widths = _column_widths(lines)
    split = [_split(strip, step, widths, h) for strip in strips]
    few_rules = len(strips) <= 2 or median(map(len, split)) >= LINES_OF_UNRULED_BODY
    rows = []
    for strip, parts in zip(strips, split, strict=True):
        unruled = not rules or _holds_records(parts) or (few_rules and _count_entries(parts) >= 2 + divided)
        rows += parts if unruled else header_rows(strip, ())
    return rows


def _ruled_apart(above: PlacedLine, below: PlacedLine, rules: Sequence[float]) -> bool:
    return bisect_left(rules, above.y) != bisect_left(rules, below.y)


def _clashes(row: Row, line: PlacedLine) -> bool:
    """Whether joining them would run two cells into one."""
    above = {(p.col, p.col_end): p for earlier in row[-TALLEST_ROW:] for p in earlier.pieces}.values()
    return _bridges(list(above), line.pieces) or _bridges(line.pieces, list(above))


def _bridges(spanning: Sequence[Piece], others: Sequence[Piece]) -> bool:
    """Whether one of the `spanning` pieces meets two of the others that share no column."""
    for piece in spanning:
        if piece.col_end - piece.col > 1:
            met = [other for other in others if piece.meets(other)]
            if met and min(other.col_end for other in met) <= max(other.col for other in met):
                return True
    return False


def _holds_records(rows: Sequence[Row]) -> bool:
    """Whether several of these rows have both a name and an amount."""
    named = [row for row in rows if any(line.amounts - {line.pieces[0].col} for line in row)]
    columns = [set().union(*(line.amounts for line in row)) for row in named]
    return any(first & second for first, second in pairwise(columns))


def _count_entries(rows: Sequence[Row]) -> int:
    """How many rows have text in the first column and in another."""
    return sum(any(line.stub for line in row) and any(line.pieces[-1].col for line in row) for row in rows)


def _usual_step(strips: Sequence[Row]) -> float:
    """The distance down to a line that surely starts a row, from the line above it."""
    steps = [
        below.y - above.y
        for strip in strips
        for above, below in pairwise(strip)
        if below.stub and len(below.pieces) > 1 and (below.amounts or not below.stub.text[:1].islower())
    ]
    return median(steps) if steps else 0.0


def _column_widths(lines: Sequence[PlacedLine]) -> dict[int, float]:
    widths: dict[int, float] = {}
    for piece in (piece for line in lines for piece in line.pieces if piece.col_end == piece.col + 1):
        widths[piece.col] = max(widths.get(piece.col, 0.0), piece.phrase.box.width)
    return widths


def _split(lines: Row, step: float, widths: dict[int, float], h: float) -> list[Row]:
    """Lines that no rule parts, as rows."""
    # Only cells centred on their row put lines halfway between other lines.
    centred = sum(_interleaved(above, below, h) for above, below in pairwise(lines)) >= max(2, len(lines) / 6)
    rows: list[Row] = []
    amounts: set[int] = set()
    taken = 0
    for number, line in enumerate(lines):
        if number < taken:
            continue
        following = lines[number + 1] if number + 1 < len(lines) else None
        if centred and (row := _centred_row(lines[number : number + TALLEST_ROW], h)):
            rows.append(row)
            amounts, taken = set().union(*(member.amounts for member in row)), number + len(row)
        elif rows and not line.amounts & amounts and _carries_on(rows[-1], line, following, step, widths, h):
            rows[-1].append(line)
            amounts |= line.amounts
        else:
            rows.append([line])
            amounts = set(line.amounts)
    return rows


def _interleaved(above: PlacedLine, below: PlacedLine, h: float) -> bool:
    return below.y - above.y < INTERLEAVED * h and not any(a.meets(b) for a in above.pieces for b in below.pieces)


def _centred_row(lines: Row, h: float) -> Row:
    """The first few lines if they make a row of several, with every cell centred at the same height."""
    tops: dict[int, float] = {}
    bottoms: dict[int, float] = {}
    amounts: set[int] = set()
    for count, line in enumerate(lines, 1):
        if line.amounts & amounts:
            break
        amounts |= line.amounts
        for piece in line.pieces:
            tops.setdefault(piece.col, line.y)
            bottoms[piece.col] = line.y
        off_centre = max(abs(tops[col] + bottoms[col] - lines[0].y - line.y) / 2 for col in tops)
        ends = count == len(lines) or not _interleaved(line, lines[count], h)
        if 0 in tops and off_centre < OFF_CENTRE * h and ends:
            return lines[:count] if count > 1 else []
    return []


def _carries_on(
    row: Row, line: PlacedLine, following: PlacedLine | None, step: float, widths: dict[int, float], h: float
) -> bool:
    """Whether the line belongs to the row above it."""
    distance = line.y - row[-1].y
    if distance > FARTHEST_WRAP * h or _clashes(row, line):
        return False
    last = {piece.col: piece for earlier in row[-TALLEST_ROW:] for piece in earlier.pieces}
    if _interleaved(row[-1], line, h):
        return True
    if distance < TIGHTER * step and not (line.stub and 0 in last and line.amounts and len(last) > 1):
        return True
    # The first line of a cell whose neighbours are centred beside it belongs with them.
    if following and following.y - line.y < min(INTERLEAVED * h, TIGHTER * distance):
        return False
    stacked = [(last[piece.col], piece) for piece in line.pieces if piece.col in last]
    if any(is_value(above.text) and is_value(below.text) for above, below in stacked):
        return False
    if line.stub and 0 in last:
        return _stub_wraps(last, line, following, widths)
    if line.stub:
        # The name stands on the last line of a row whose other cells began above it.
        begun = len(row) < 3 and not any(earlier.amounts for earlier in row)
        return begun and all(runs_on(above.text, below.text) for above, below in stacked)
    if set(last) == {0}:
        return len(row) > 1 or not line.amounts
    if line.amounts:
        return not stacked
    return len(line.pieces) <= len(last) / 2 or any(_wraps(above, below, widths) for above, below in stacked)


def _stub_wraps(
    last: dict[int, Piece], line: PlacedLine, following: PlacedLine | None, widths: dict[int, float]
) -> bool:
    """Whether the line's first cell carries on the first cell of the row above."""
    above, below = last[0], line.pieces[0]
    if above.text.endswith(":") or above.phrase.bold != below.phrase.bold or below.text.endswith(":"):
        return False
    if len(last) > 1 and len(line.pieces) > 1:
        stacked = [(last[piece.col], piece) for piece in line.pieces if piece.col in last]
        agreed = sum(runs_on(a.text, b.text) for a, b in stacked) > len(stacked) / 2
        return agreed or (not line.amounts and runs_on(above.text, below.text))
    if runs_on(above.text, below.text):
        return True
    if len(above.phrase.words) < (2 if len(last) > 1 else 3) or not _no_room(above, below, widths):
        return False
    # The name above had no room for this one. Indents tell its second line from a heading and its first item.
    indent, next_indent = _indent(above, below), _indent(below, following.stub) if following and following.stub else -1
    if len(line.pieces) > 1:
        return indent > 0 and next_indent != 0
    return indent >= 0 and next_indent <= 0


def _indent(above: Piece, below: Piece) -> int:
    """1 if the lower text starts further right, -1 if further left."""
    shift = (below.phrase.box.x0 - above.phrase.box.x0) / (below.phrase.box.height or 1)
    return (shift > INDENT) - (shift < -INDENT)


def _wraps(above: Piece, below: Piece, widths: dict[int, float]) -> bool:
    return runs_on(above.text, below.text) or (len(above.phrase.words) > 1 and _no_room(above, below, widths))


def _no_room(above: Piece, below: Piece, widths: dict[int, float]) -> bool:
    """Whether the first word below would have overrun the column on the line above."""
    first_word = below.phrase.box.width * (len(below.text.partition(" ")[0]) + 1) / max(1, len(below.text))
    return above.phrase.box.width + first_word > widths.get(above.col, 0.0)
