"""A report's headers: the lines of names that rows of values stand under."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, takewhile, zip_longest
from statistics import median

from unbinder.extract.forms.phrases import Phrase
from unbinder.extract.printouts.columns import Column, ColumnEdges, LineCells, cells_of, fit_columns, named_columns
from unbinder.extract.printouts.lines import ReportLine, ReportPage, aligned, is_numeric, text_of
from unbinder.extract.printouts.repetition import MOSTLY, is_worded
from unbinder.geometry import Box

WRAPPED_PITCH = 1.7
"""In font sizes: the most between two lines of one header."""
LARGER = 1.15
"""The ratio of font sizes from which a line stands out."""
NEARLY_ALL = 0.9
ROWS_STUDIED = 600
ROWS_UNDER_A_LONE_HEADER = 6
LINES_FOR_A_ROW = 4
"""How many lines are searched for each of those rows, since cells may wrap."""
SIZED_LETTERS = 4
"""OCR can tell the size and weight only of this many letters or more."""
LEAST_GROUPS = 3
"""Where the first row opens none."""
LEAST_NAMES = 3
"""In a header that is printed only once."""
FULL, HALF, SOME = 0.75, 0.5, 0.4
"""Shares of a header's columns or of its rows."""


@dataclass(eq=False, slots=True)
class ColumnHeader:
    """A line of column names, with what has been learned of the rows under it."""

    lines: list[ReportLine]
    """One copy of it. The names may wrap over several lines."""
    main: ReportLine
    """The line that it is known by."""
    copies: int
    columns: list[Column]
    running: bool = False
    """Whether it is printed once on a page. If that is at the top, its rows may come after another header's."""
    required: set[int] = field(default_factory=set)
    """The columns that nearly every row fills."""
    numeric: set[int] = field(default_factory=set)
    """The columns that mostly hold dates, amounts or identifiers."""
    grouping: int = 0
    """How many of the first columns are printed only in the first row of a group."""
    size: float = 0.0
    bold: bool = False
    pitch: float = 0.0
    """The size, weight and spacing of its rows."""
    ruled: bool = False
    """Whether rules part its rows."""
    edges: ColumnEdges = field(init=False)

    def __post_init__(self) -> None:
        self.edges = ColumnEdges(self.columns, self.main.size)

    @property
    def band(self) -> str:
        return f"{self.main.key} at {self.main.box.x0:.0f}"

    def fit(self, phrases: Sequence[Phrase]) -> float:
        """The share of the phrases that are flush with a column; less, where they leave most columns empty."""
        flush = sum(self.edges.flush(phrase.box) for phrase in phrases)
        return flush / max(len(phrases), HALF * len(self.required or self.columns))

    def likeness(self, phrases: Sequence[Phrase]) -> float:
        """How well the phrases suit this header's rows: by their places and, once those are learned, their numbers."""
        if not self.required:
            under = (_overlapping(phrases, column.head) for column in self.columns)
            alone = {each[0] for each in under if len(each) == 1}
            return self.fit(phrases) + len(alone) / max(len(phrases), len(self.columns))
        cells = cells_of(phrases, self.columns, self.main.size)
        usual = sum(is_numeric(text_of(cells[at])) == (at in self.numeric) for at in self.required & cells.keys())
        return self.fit(phrases) + usual / len(self.required)

    def stands_out(self, line: ReportLine) -> bool:
        """Whether the line is in larger or bolder type than the rows."""
        sure = line.exact or len(line.key) >= SIZED_LETTERS
        return sure and (line.size > LARGER * self.size or (line.bold and not self.bold))

    def is_row(self, line: ReportLine, cells: LineCells) -> bool:
        """Whether the line starts a row, and is not a heading or the rest of some wrapped cells."""
        hidden = {at for box in line.withheld for at, c in enumerate(self.columns) if box.x_overlap(c.box) > line.size}
        filled = hidden.union(cells)
        numeric = self.numeric & self.required
        share = len(filled & self.required) / len(self.required)
        if share == 1 or self.stands_out(line):
            return share >= FULL and len(filled) > 1
        if numeric:
            numbers = {at for at in filled & numeric if at in hidden or is_numeric(text_of(cells[at]))}
            return share >= FULL or (share >= SOME and len(numbers) > HALF * len(numeric) and len(filled) > 1)
        return share > HALF and min(self.required) in filled

    def learn(self, rows: Sequence[tuple[ReportLine, Sequence[Phrase]]]) -> bool:
        """Fit the columns to the lines that stand under the header. False if those are no rows of data."""
        rows, size = rows[:ROWS_STUDIED], self.main.size
        counts = sorted(len(phrases) for _, phrases in rows) or [0]
        least = max(2, MOSTLY * min(counts[int(FULL * len(counts))], len(self.columns)))
        full = [(line, phrases) for line, phrases in rows if len(phrases) >= least]
        if len({line.key for line, _ in full}) < 2:
            return False
        self.size = median(line.size for line, _ in full)
        self.bold = median(line.bold for line, _ in full) > HALF
        plain = [(line, phrases) for line, phrases in full if not self.stands_out(line)]
        self._learn_spacing([line for line, _ in plain], [line for line, _ in rows])
        self.columns = fit_columns(self.columns, [phrases for _, phrases in plain], size)
        self.edges = ColumnEdges(self.columns, size)
        table = [cells_of(phrases, self.columns, size) for _, phrases in plain]
        fills = Counter(at for cells in table for at in cells)
        numeric = Counter(at for cells in table for at, tokens in cells.items() if is_numeric(text_of(tokens)))
        self.required = {at for at, count in fills.items() if count >= NEARLY_ALL * max(fills.values())}
        self.numeric = {at for at, count in numeric.items() if count >= MOSTLY * fills[at]}
        self._find_grouping([cells_of(phrases, self.columns, size) for line, phrases in rows if line.pitch > 1])
        unnamed = sum(not column.tokens for column in self.columns)
        fitting = median(self.fit(phrases) for _, phrases in plain) >= HALF
        # A database names its first column, unless that only numbers the rows. A table of statistics often does not.
        named = bool(self.columns[0].tokens) or 0 in self.numeric
        return fitting and named and len(fills) - unnamed > max(1, unnamed)

    def _learn_spacing(self, full: Sequence[ReportLine], lines: Sequence[ReportLine]) -> None:
        starts = set(full)
        self.pitch = median([line.pitch for line in full if line.above in starts] or [WRAPPED_PITCH])
        parted, ruled = [], False
        for line in lines:
            ruled = ruled or line.ruled
            if line in starts:
                parted.append(ruled)
                ruled = False
        self.ruled = sum(parted) >= NEARLY_ALL * len(parted)

    def _find_grouping(self, table: Sequence[LineCells]) -> None:
        """Find leading columns that the first line fills, and that many rows with numbers leave blank."""
        starts = Counter(min(cells) for cells in table if len(cells) > 1 and not self.numeric.isdisjoint(cells))
        rows = starts.total()
        width = max((at for at, count in starts.items() if count >= SOME * rows), default=0)
        opening = [cells for cells in table if min(cells) < width]
        if width and len(opening) > 1 and (min(table[0]) < width or len(opening) >= LEAST_GROUPS):
            self.grouping = width
            self.required = {at for at in self.required if at >= width} or {width}


def find_headers(pages: Sequence[ReportPage], fixed: Sequence[Sequence[ReportLine]]) -> list[ColumnHeader]:
    """The lines that may be headers. `ColumnHeader.learn` then rejects those that have no rows."""
    copies_of: dict[ReportLine, Sequence[ReportLine]] = {line: copies for copies in fixed for line in copies}
    lone = [[line] for page in pages for line in _lone_header(page, copies_of, page is pages[0]) if pages[1:]]
    headers = []
    used: set[ReportLine] = set()
    for copies in sorted((*fixed, *lone), key=lambda copies: -len(copies[0].phrases)):
        # Two short lines of data are often the same by chance.
        telling = len(copies) > 2 or len(copies[0].phrases) >= LEAST_NAMES or copies[0].bold
        if len(copies[0].phrases) > 1 and telling and copies[0] not in used:
            above = _wrapped_names(copies, copies_of, lambda line: line.above)
            below = _wrapped_names(copies, copies_of, lambda line: line.below)
            lines = [*reversed(above), copies[0], *below]
            used.update(copy for line in lines for copy in copies_of.get(line, ()))
            running = len(copies) == len({line.page for line in copies})
            headers.append(ColumnHeader(lines, copies[0], len(copies), named_columns(lines), running))
    return headers


def _lone_header(page: ReportPage, fixed: Collection[ReportLine], first: bool) -> list[ReportLine]:
    """A header that is printed once: names over rows that differ from it in weight, or in having numbers."""
    for line in takewhile(lambda line: line not in fixed or len(line.phrases) < LEAST_NAMES, page.lines):
        if len(line.phrases) < LEAST_NAMES:
            continue
        under = islice(line.downward(), LINES_FOR_A_ROW * ROWS_UNDER_A_LONE_HEADER)
        rows = [row for row in under if len(row.phrases) >= max(2, HALF * len(line.phrases))]
        if is_worded(line) and len(rows) >= ROWS_UNDER_A_LONE_HEADER:
            bolder = line.bold and sum(row.bold for row in rows) < HALF * len(rows)
            numbers = sum(any(is_numeric(phrase.text) for phrase in row.phrases) for row in rows) >= MOSTLY * len(rows)
            if bolder or (first and numbers and not any(is_numeric(phrase.text) for phrase in line.phrases)):
                return [line]
        if not first:
            break
    return []


def _wrapped_names(
    copies: Sequence[ReportLine],
    copies_of: Mapping[ReportLine, Sequence[ReportLine]],
    step: Callable[[ReportLine], ReportLine | None],
) -> list[ReportLine]:
    """The lines on one side of a header that hold more of its names."""
    main, last = copies[0], list(copies)
    found = []
    while line := step(last[0]):
        beside = [other for other in map(step, last) if other in copies_of.get(line, (line,))]
        lower = max(line, last[0], key=lambda each: each.box.cy)
        close = lower.pitch < WRAPPED_PITCH and not lower.ruled and line.size < LARGER * main.size
        alike = len(beside) >= MOSTLY * len(copies) and (len(copies) > 1 or line.bold == main.bold)
        if not (close and alike and is_worded(line) and _sits_in_columns(line, main)) or _heads_its_own_line(
            line, main
        ):
            break
        found.append(line)
        last = [other for other in beside if other]
    return found


def _sits_in_columns(line: ReportLine, main: ReportLine) -> bool:
    """Whether each phrase is flush with one name at most. One phrase over the first column is a title."""
    over = [_overlapping(main.phrases, phrase.box) for phrase in line.phrases]
    if len(line.phrases) == 1 and (not over[0] or (line.box.cy < main.box.cy and over[0] == [main.phrases[0]])):
        return False
    pairs = zip(line.phrases, over, strict=True)
    return all(len(names) < 2 and all(aligned(p.box, name.box, main.size) for name in names) for p, names in pairs)


def _heads_its_own_line(line: ReportLine, main: ReportLine) -> bool:
    """Whether two lines of names stand over records of two lines, whose numbers fall in different places."""
    upper, lower = sorted((line, main), key=lambda each: each.box.cy)
    if not line.phrases[1:]:
        return False
    rows = list(islice((row for row in lower.downward() if row.phrases[1:]), 2 * ROWS_UNDER_A_LONE_HEADER))
    shapes = [tuple(is_numeric(phrase.text) for phrase in row.phrases) for row in rows]
    by_turns = [(upper, lower)[at % 2] for at in range(len(rows))]
    full = sum(len(shape) >= max(2, FULL * len(names.phrases)) for shape, names in zip(shapes, by_turns, strict=True))
    changes, returns = (sum(map(_differences, shapes, shapes[step:])) for step in (1, 2))
    return len(rows) > LEAST_NAMES and min(full, changes) >= MOSTLY * len(rows) and returns <= HALF * changes


def _differences(a: Sequence[bool], b: Sequence[bool]) -> int:
    return sum(one != other for one, other in zip_longest(a, b))


def _overlapping(phrases: Sequence[Phrase], box: Box) -> list[Phrase]:
    """The phrases that stand over or under the box."""
    left, _, right, _ = box
    return [p for p in phrases if p.box.x0 < right and left < p.box.x1 and p.box.x_overlap(box) > 0]
