"""What a reader of a tidy table should be told: its author's captions and notes, and our doubts."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from unbinder.layex.patterns import SKIPPED, Parse
from unbinder.layex.tokens import TokenGrid
from unbinder.layex.total_rows import TotalRows
from unbinder.layex.value_columns import Ambiguity, NumberColumns

DATE_NAME = re.compile(r"(?:\b|_)date(?:\b|_)", re.IGNORECASE)
SERIAL_DAYS = np.arange(20_000, 60_000)
"""The numbers by which a spreadsheet counts the days from 1954 to 2064."""


@dataclass(frozen=True, slots=True)
class Notice:
    """Text about a table, ours or its author's, and the cell where it belongs."""

    origin: int
    text: str


def line_notices(grid: TokenGrid, marked: np.ndarray) -> list[Notice]:
    """The text of each marked line."""
    return [_on_line(grid, line, " ".join(grid.line_texts(line))) for line in np.flatnonzero(marked).tolist()]


def skip_notices(grid: TokenGrid, parse: Parse) -> list[Notice]:
    """A notice on the first line that the pattern gives no role, if there is one."""
    skipped = np.flatnonzero(parse.roles == SKIPPED)
    text = f"the pattern gives no role to this line, so it is skipped ({len(skipped):,} in all)"
    return [Notice(grid.origins[line, 0], text) for line in skipped[:1]]


def lookalike_notices(body: TokenGrid, totals: TotalRows) -> list[Notice]:
    """A notice on each record that is worded like a total."""
    return [
        _on_line(body, line, f"kept as a record: {body.line_texts(line)[0]!r} reads like a total but sums nothing")
        for line in totals.lookalikes.tolist()
    ]


def group_notices(body: TokenGrid, records: np.ndarray, totals: TotalRows, blank: Mapping[int, str]) -> list[Notice]:
    """Notices on records that may be subtotals, and on the named columns whose blanks may mean "ditto"."""
    text = "kept as a record, though its figures are the sum of its neighbours' and it may be a subtotal"
    notices = [_on_line(body, line, text) for line in totals.doubtful.tolist()]
    for column, name in blank.items():
        first = records[np.argmax(body.codes[records, column] == 0)]
        text = f"blanks in {name!r} stay blank; if they repeat the value above, name the column with --fill-down"
        notices.append(Notice(body.origins[first, column], text))
    return notices


def value_notices(
    numbers: NumberColumns, dates: Sequence[Ambiguity], records: np.ndarray, names: Mapping[int, str]
) -> list[Notice]:
    """Notices on numbers and dates that read two ways, and on columns of dates that hold numbers."""
    body = numbers.grid
    notices = [_ambiguity_notice(body, each, "decimal to point or comma") for each in numbers.ambiguities()]
    notices += [_ambiguity_notice(body, each, "dates to day-first or month-first") for each in dates]
    for column in (column for column in numbers.measures if DATE_NAME.search(names.get(column, ""))):
        if np.isin(numbers.amounts(column)[records[:1]], SERIAL_DAYS).any():
            text = f"{names[column]!r} holds numbers; if they are a spreadsheet's day counts, format them as dates"
            notices.append(Notice(body.origins[records[0], column], text))
    return notices


def _ambiguity_notice(body: TokenGrid, ambiguity: Ambiguity, remedy: str) -> Notice:
    place = ambiguity.line, ambiguity.column
    text = f"{body.texts[body.codes[place]]} may be {' or '.join(ambiguity.readings)}, so it is left as written"
    return Notice(body.origins[place], f"{text}; set {remedy}")


def _on_line(grid: TokenGrid, line: int, text: str) -> Notice:
    return Notice(grid.origins[line, grid.written[line].argmax()], text)
