"""Reading the worksheets of a workbook. A delimited text file counts as one worksheet with no name."""

import re
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from unbinder.errors import LimitExceeded, UnbinderError
from unbinder.spreadsheets.delimited import delimited_rows
from unbinder.spreadsheets.suffixes import ZIPPED_SUFFIXES
from unbinder.spreadsheets.workbook_limits import check_unpacking
from unbinder.spreadsheets.workbook_styles.appearance import Appearance, appearance_of
from unbinder.spreadsheets.workbook_styles.conditions import formula_value
from unbinder.spreadsheets.workbook_styles.ods import ods_styles
from unbinder.spreadsheets.workbook_styles.worksheet import WorksheetStyles
from unbinder.spreadsheets.workbook_styles.xls import xls_styles
from unbinder.spreadsheets.workbook_styles.xlsx import xlsx_styles

ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
MAX_FILE_BYTES = 1 << 30


@dataclass(frozen=True, slots=True)
class Worksheet:
    """One worksheet's values, which are read as they are asked for, and its styles."""

    name: str
    rows: Iterator[Sequence[object]]
    """From the first row and column on, empty rows included, and with whatever `styles` would hide."""
    styles: WorksheetStyles = field(default_factory=WorksheetStyles)
    hidden: bool = False
    """Whether the worksheet was passed over because it is hidden. It then has no rows."""
    columns: Callable[[Collection[int]], dict[int, list[object]]] = lambda numbers: {}
    """Reads some columns again, as formulas see them."""


def read_worksheets(path: Path, *, hidden_too: bool = False) -> Iterator[Worksheet]:
    """The file's worksheets in order. A hidden one has no rows, unless `hidden_too`."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise LimitExceeded(f"{path} is larger than {MAX_FILE_BYTES >> 30} GB. Split it up.")
        with path.open("rb") as file:
            start = file.read(512)
        if start.startswith((ZIP, OLE)):
            yield from _worksheets(path, start.startswith(ZIP), hidden_too)
        elif path.suffix.lower() in ZIPPED_SUFFIXES or re.match(rb"\W*(<[?!]|<html|<table|%PDF)", start, re.I):
            raise UnbinderError(f"{path} is not the spreadsheet that its name says. Open it and save it as xlsx.")
        else:
            yield Worksheet("", delimited_rows(path))
    except OSError as error:
        raise UnbinderError(f"{path}: {error.strerror or error}") from error
    except PasswordError as error:
        raise UnbinderError(f"{path} needs a password. Save a copy without one.") from error
    except (CalamineError, BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise _damaged(path, error) from error


def _damaged(path: Path, error: Exception) -> UnbinderError:
    return UnbinderError(f"{path} cannot be read as a workbook: {error}. Save it again as xlsx.")


def _worksheets(path: Path, zipped: bool, hidden_too: bool) -> Iterator[Worksheet]:
    opendocument = False
    if zipped:
        with ZipFile(path) as archive:
            check_unpacking(path, archive)
            opendocument = "content.xml" in archive.namelist()
    # Given a path, the library would trust the extension.
    with path.open("rb") as file:
        workbook = CalamineWorkbook.from_filelike(file)
    styles = _styles(path, zipped, opendocument)
    for about in workbook.sheets_metadata:
        if about.visible != SheetVisibleEnum.Visible and not hidden_too:
            yield Worksheet(about.name, iter(()), hidden=True)
        elif about.typ == SheetTypeEnum.WorkSheet:
            yield _worksheet(workbook, about.name, styles.get(about.name))


def _styles(path: Path, zipped: bool, opendocument: bool) -> dict[str, WorksheetStyles]:
    """The styles of each worksheet, by its name. An xlsb workbook gives none."""
    try:
        if not zipped:
            return xls_styles(path)
        with ZipFile(path) as archive:
            return ods_styles(archive) if opendocument else xlsx_styles(archive)
    except Exception as error:
        # xlrd reports damage with whatever error it runs into. Going on without the styles could publish covered text.
        raise _damaged(path, error) from error


def _worksheet(workbook: CalamineWorkbook, name: str, styles: WorksheetStyles | None) -> Worksheet:
    worksheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
    styles = styles or WorksheetStyles(unjudged="the styles of an xlsb workbook")
    looks = ((appearance_of(style), cells) for style, cells in styles.others.items())
    paddings = [
        (rows, columns, appearance) for appearance, cells in looks if appearance.mask for rows, columns in cells
    ]
    return Worksheet(name, _rows(worksheet, paddings), styles, columns=partial(_columns, worksheet))


def _rows(worksheet: CalamineSheet, paddings: Sequence[tuple[range, range, Appearance]]) -> Iterator[Sequence[object]]:
    """The rows from the first column on, with leading zeros on the numbers in the ranges of `paddings`."""
    margin: list[object] = [""] * _margin(worksheet)
    rows: Iterator[Sequence[object]] = worksheet.iter_rows(preserve_errors=True)
    if not margin and not paddings:
        yield from rows
        return
    waiting = sorted(paddings, key=lambda padding: padding[0].start, reverse=True)
    active: list[tuple[range, range, Appearance]] = []
    for number, values in enumerate(rows):
        row = [*margin, *values]
        while waiting and waiting[-1][0].start <= number:
            active.append(waiting.pop())
        active = [padding for padding in active if number in padding[0]]
        for _, columns, appearance in active:
            row[columns.start : columns.stop] = map(appearance.padded, row[columns.start : columns.stop])
        yield row


def _columns(worksheet: CalamineSheet, numbers: Collection[int]) -> dict[int, list[object]]:
    found: dict[int, list[object]] = {number: [] for number in numbers}
    margin = _margin(worksheet)
    held = [(number - margin, found[number]) for number in numbers if 0 <= number - margin < worksheet.width]
    for row in worksheet.iter_rows(preserve_errors=True, empty_as_none=True) if held else ():
        for at, column in held:
            column.append(formula_value(row[at]))
    return found


def _margin(worksheet: CalamineSheet) -> int:
    """How many empty columns lie left of the data. The library supplies the empty rows above it, but not these."""
    return worksheet.start[1] if worksheet.start else 0
