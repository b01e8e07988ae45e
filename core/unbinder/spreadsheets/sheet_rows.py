"""Reading a list-like sheet, such as labels or texts, by the names of its columns."""

from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from pathlib import Path

from unbinder.errors import UnbinderError
from unbinder.spelling import column_name
from unbinder.spreadsheets.grid import cell_text
from unbinder.spreadsheets.safe_csv import unguarded

HEADER_SEARCH_ROWS = 100

NumberedRow = tuple[int, dict[str, str]]
"""A row's number, from 1, and its texts by the names of their columns."""


def read_columns(path: Path, wanted: Sequence[Sequence[str]]) -> tuple[int, Iterator[NumberedRow]]:
    """Which of the wanted sets of columns the file holds, and its non-empty rows with their numbers, from 1."""
    from unbinder.spreadsheets.workbooks import read_worksheets  # slow to import, and most runs read no sheet

    nearest: list[str] = []
    for worksheet in read_worksheets(path):
        rows = ((number, [cell_text(value) for value in row]) for number, row in enumerate(worksheet.rows, 1))
        filled = ((number, row) for number, row in rows if any(row))
        for number, row in islice(filled, HEADER_SEARCH_ROWS):
            names = [column_name(text) for text in row]
            for index, required in enumerate(wanted):
                if set(required) <= set(names):
                    if twice := [name for name in required if names.count(name) > 1]:
                        raise UnbinderError(f"{path}, row {number}: two columns are named {twice[0]}. Rename one.")
                    return index, _records(path, names, filled)
            if _held(names, wanted) > _held(nearest, wanted):
                nearest = names
    raise UnbinderError(_missing(path, nearest, wanted))


def _records(path: Path, names: list[str], rows: Iterator[tuple[int, list[str]]]) -> Iterator[NumberedRow]:
    for number, row in rows:
        if any(row[len(names) :]):
            raise UnbinderError(
                f"{path}, row {number} has more fields than the header. "
                "Put quotation marks around text that contains the separator."
            )
        if len(names) > 1 and all(column_name(text) == name for name, text in zip_longest(names, row, fillvalue="")):
            continue  # sheets pasted one under another repeat the header
        record: dict[str, str] = {}
        for name, text in zip_longest(names, row, fillvalue=""):
            if name:
                record.setdefault(name, unguarded(text))
        yield number, record


def _held(names: Sequence[str], wanted: Sequence[Sequence[str]]) -> int:
    """The most columns of any wanted set that are among the names."""
    return max(len(set(required) & set(names)) for required in wanted)


def _missing(path: Path, names: Sequence[str], wanted: Sequence[Sequence[str]]) -> str:
    if not names:
        return f"{path} has no header row with the columns {' or '.join(', '.join(each) for each in wanted)}."
    required = max(wanted, key=lambda each: len(set(each) & set(names)) / len(each))
    missing = ", ".join(name for name in required if name not in names)
    return f"{path} has no column named {missing}. It needs {', '.join(required)} and has {', '.join(names)}."
