"""The columns under a header: where their values stand, and which column each word of a line is in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from unbinder.extract.forms.phrases import Phrase, Token
from unbinder.extract.printouts.lines import ALIGNED, WIDTH, ReportLine, aligned, text_of
from unbinder.geometry import Box, enclose
from unbinder.records.reading import REDACTED

STRAY_SHARE = 0.04
"""A gutter may be crossed by this share of the rows."""
UNNAMED_SHARE = 0.5
"""Of the rows, which must fill a strip under no name for it to be a column."""

LineCells = dict[int, list[Token]]
"""A line's words, by column."""


@dataclass(slots=True)
class Column:
    tokens: list[Token]
    """Those of its name, in reading order. Some columns have none."""
    box: Box
    """As wide as its name and its values together."""
    head: Box = field(init=False)
    """Around its name alone."""
    name: str = field(init=False)

    def __post_init__(self) -> None:
        self.head = self.box
        self.name = text_of(self.tokens).rstrip(": ")

    @classmethod
    def of(cls, tokens: Sequence[Token]) -> "Column":
        return cls(list(tokens), enclose(token.box for token in tokens))

    def widen(self, x0: float, x1: float) -> None:
        self.box = self.box._replace(x0=min(self.box.x0, x0), x1=max(self.box.x1, x1))


class ColumnEdges:
    """The left edges, right edges and centres of some columns and of their names."""

    def __init__(self, columns: Sequence[Column], size: float) -> None:
        boxes = [box for column in columns for box in (column.head, column.box)]
        reach = ALIGNED * size

        def near(places: Iterable[float]) -> set[int]:
            return {x for place in places for x in range(round(place - reach), round(place + reach) + 1)}

        self.lefts = near(box.x0 for box in boxes)
        self.rights = near(box.x1 for box in boxes)
        self.centres = near(box.cx for box in boxes)

    def flush(self, box: Box) -> bool:
        return round(box.x0) in self.lefts or round(box.x1) in self.rights or round(box.cx) in self.centres


def named_columns(lines: Sequence[ReportLine]) -> list[Column]:
    """The columns of a header whose names may wrap over several lines."""
    columns: list[Column] = []
    for phrase in (phrase for line in lines for phrase in line.phrases):
        over = next((column for column in columns if column.box.x_overlap(phrase.box) > 0), None)
        columns = [column for column in columns if column is not over]
        columns.append(Column.of([*(over.tokens if over else ()), *phrase.tokens]))
    return sorted(columns, key=lambda column: column.box.x0)


def fit_columns(named: Sequence[Column], rows: Sequence[Sequence[Phrase]], size: float) -> list[Column]:
    """The columns, each widened to take in the values under its name.

    Values may be set left or right of their name, and names may run together.
    """
    phrases = [phrase.box for row in rows for phrase in row if phrase.text != REDACTED]
    ink = _cover_counts([t.box for row in rows for phrase in row for t in phrase.tokens if t.text != REDACTED])
    coverage = _cover_counts(phrases)
    edges = np.flatnonzero(np.diff(coverage > STRAY_SHARE * len(rows), prepend=False, append=False))
    stripes = [Box(x0, 0, x1, 0) for x0, x1 in edges.reshape(-1, 2).tolist()]
    unshared = [stripe for stripe in stripes if sum(column.head.x_overlap(stripe) > 0 for column in named) == 1]
    columns = [part for column in named for part in _split_names(column, unshared, size)]
    loose = []
    for stripe in stripes:
        over = [column for column in columns if column.head.x_overlap(stripe) > 0]
        cuts = [stripe.x0, *(_cut(a.head, b.head, ink) for a, b in pairwise(over)), stripe.x1]
        for column, (x0, x1) in zip(over, pairwise(cuts), strict=False):
            column.widen(x0, x1)
        if not over:
            loose.append(stripe)
    for stripe in loose:
        left = [column for column in columns if column.head.cx < stripe.cx]
        right = [column for column in columns if column.head.cx >= stripe.cx]
        empty = [c for c in (*left[-1:], *right[:1]) if not any(c.box.x_overlap(s) > 0 for s in stripes)]
        if empty:
            max(empty, key=lambda column: column.head.x_overlap(stripe)).widen(stripe.x0, stripe.x1)
        elif coverage[int(stripe.x0) : int(stripe.x1)].max() >= UNNAMED_SHARE * len(rows):
            columns.insert(len(left), Column([], stripe))
    return columns


def _cover_counts(boxes: Sequence[Box]) -> np.ndarray:
    """How many of the boxes cover each place across the page."""
    starts, ends = (np.clip([box[side] for box in boxes], 0, WIDTH).round().astype(int) for side in (0, 2))
    return np.cumsum(np.bincount(starts, minlength=WIDTH + 1) - np.bincount(ends, minlength=WIDTH + 1))


def _cut(left: Box, right: Box, ink: np.ndarray) -> float:
    """The last of the clearest places between two names."""
    start, stop = max(0, int(min(left.x1, right.x0))), max(0, int(right.x0)) + 1
    between = ink[start:stop][::-1]
    return stop - 1 - int(between.argmin()) if len(between) else right.x0


def _split_names(column: Column, stripes: Sequence[Box], size: float) -> list[Column]:
    """The column, cut between names that only a space parts, where each has values and one is flush with them."""
    tokens = column.tokens
    for at in range(1, len(tokens)):
        left, right = Column.of(tokens[:at]), Column.of(tokens[at:])
        under_left = [stripe for stripe in stripes if stripe.x_overlap(left.box) > size / 2]
        under_right = [stripe for stripe in stripes if stripe.x_overlap(right.box) > size / 2]
        apart = left.box.x1 < right.box.x0 and under_left and under_right and under_left[-1] != under_right[0]
        if apart and (aligned(left.box, under_left[-1], size) or aligned(right.box, under_right[0], size)):
            return [left, *_split_names(right, stripes, size)]
    return [Column.of(tokens)]


def cells_of(phrases: Sequence[Phrase], columns: Sequence[Column], size: float) -> LineCells:
    """The tokens of a line's phrases, by column.

    A phrase stays whole, however far it overflows, unless one of its words starts where an empty column does.
    """
    sides = [(at, column.box.x0, column.box.x1) for at, column in enumerate(columns)]
    spans = [[at for at, left, right in sides if left < p.box.x1 and p.box.x0 < right] for p in phrases]
    homes = [_column_of(phrase.box, columns, spanned) for phrase, spanned in zip(phrases, spans, strict=True)]
    cells: LineCells = {}
    for phrase, spanned, home in zip(phrases, spans, homes, strict=True):
        free = [each for each in spanned if homes.count(each) == (each == home)] if len(spanned) > 1 else []
        if not (starts := _column_starts(phrase, columns, free[1:], size)):
            cells.setdefault(home, []).extend(phrase.tokens)
            continue
        at = free[0]
        for token in phrase.tokens:
            at = starts.get(token.box, at)
            cells.setdefault(at, []).append(token)
    return cells


def _column_starts(phrase: Phrase, columns: Sequence[Column], empty: Sequence[int], size: float) -> dict[Box, int]:
    """The empty columns by the box of the token that starts each; none unless the phrase has a token for them all.

    Running text has a space at the start of one column or another by chance, but not at every one.
    """
    if not empty:
        return {}
    gaps = list(pairwise(phrase.tokens))
    starts = {right.box: at for at in empty for left, right in gaps if _opens(columns[at], left, right, size)}
    return starts if len(starts) == len(empty) else {}


def _opens(column: Column, left: Token, right: Token, size: float) -> bool:
    """Whether the column starts between two tokens."""
    start = column.box.x0
    if REDACTED in (left.text, right.text):
        return left.box.cx < start < right.box.x0 + size
    return left.word != right.word and left.box.x1 - 1 <= start and abs(right.box.x0 - start) < ALIGNED * size


def _column_of(box: Box, columns: Sequence[Column], spanned: Sequence[int]) -> int:
    """Of the columns that it spans, the one that it starts flush with or shares most with; else the one before it."""
    if len(spanned) == 1:
        return spanned[0]
    if not spanned:
        return max((at for at, column in enumerate(columns) if column.box.x0 < box.x0), default=0)
    flush = (at for at in spanned if abs(columns[at].box.x0 - box.x0) < box.height / 2)
    return next(flush, max(spanned, key=lambda at: columns[at].box.x_overlap(box)))
