"""Reading the sheets of a workbook or a delimited text file."""

import datetime
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from unbinder.errors import LimitExceeded, UnbinderError
from unbinder.tables.delimited import delimited_rows
from unbinder.tables.workbook_styles import Merge, Padding, SheetStyles, ods_styles, xlsx_styles

ZIPPED_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".ods")
SHEET_SUFFIXES = (*ZIPPED_SUFFIXES, ".xls", ".csv", ".tsv", ".tab", ".txt")
ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
MAX_FILE_BYTES = 1 << 30
MAX_UNPACKED_BYTES = 4 << 30
_STRAY_CHARACTERS = str.maketrans("\u00a0\u202f\u2009", "   ", "\0\ufeff")


@dataclass(frozen=True, slots=True)
class Sheet:
    name: str
    rows: Iterator[Sequence[object]]
    """From the first row and column on, empty rows included."""
    merges: Sequence[Merge] = ()
    hidden: bool = False
    """A hidden sheet is not read, and has no rows."""


def read_sheets(path: Path) -> Iterator[Sheet]:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise LimitExceeded(f"{path} is larger than {MAX_FILE_BYTES >> 30} GB. Split it up.")
        with path.open("rb") as file:
            start = file.read(512)
        if start.startswith((ZIP, OLE)):
            yield from _worksheets(path, zipped=start.startswith(ZIP))
        elif path.suffix.lower() in ZIPPED_SUFFIXES or re.match(rb"\W*(<[?!]|<html|<table|%PDF)", start, re.I):
            raise UnbinderError(f"{path} is not the spreadsheet that its name says. Open it and save it as xlsx.")
        else:
            yield Sheet("", delimited_rows(path))
    except OSError as error:
        raise UnbinderError(f"{path}: {error.strerror or error}") from error
    except PasswordError as error:
        raise UnbinderError(f"{path} needs a password. Save a copy without one.") from error
    except (CalamineError, BadZipFile, ParseError) as error:
        raise UnbinderError(f"{path} cannot be read as a workbook: {error}. Save it again as xlsx.") from error


def cell_text(value: object) -> str:
    if isinstance(value, str):
        if value.isascii() and "\0" not in value:
            return value.strip()
        return unicodedata.normalize("NFC", value).translate(_STRAY_CHARACTERS).strip()
    if isinstance(value, float):
        # A spreadsheet keeps fifteen digits; the rest is the noise of binary fractions.
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return value.value if isinstance(value, CellError) else str(value)


def _worksheets(path: Path, zipped: bool) -> Iterator[Sheet]:
    styles: dict[str, SheetStyles] = {}
    opendocument = False
    if zipped:
        with ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise LimitExceeded(f"{path} unpacks to more than {MAX_UNPACKED_BYTES >> 30} GB. Split it up.")
            opendocument = "content.xml" in archive.namelist()
            styles = ods_styles(archive) if opendocument else xlsx_styles(archive)
    # Given a path, the library would trust the extension.
    with path.open("rb") as file:
        workbook = CalamineWorkbook.from_filelike(file)
    for about in workbook.sheets_metadata:
        if about.visible != SheetVisibleEnum.Visible:
            yield Sheet(about.name, iter(()), hidden=True)
        elif about.typ == SheetTypeEnum.WorkSheet:
            yield _sheet(workbook, about.name, styles.get(about.name, SheetStyles()), opendocument)


def _sheet(workbook: CalamineWorkbook, name: str, styles: SheetStyles, opendocument: bool) -> Sheet:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=not opendocument)
    return Sheet(name, _rows(sheet, styles.paddings), styles.merges if opendocument else sheet.merged_cell_ranges)


def _rows(sheet: CalamineSheet, paddings: Sequence[Padding]) -> Iterator[Sequence[object]]:
    # The library supplies the empty rows above the data, but not the empty columns to its left.
    margin: list[object] = [""] * (sheet.start[1] if sheet.start else 0)
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    if not margin and not paddings:
        yield from rows
        return
    waiting = sorted(paddings, key=lambda padding: padding.rows.start, reverse=True)
    active: list[Padding] = []
    for number, values in enumerate(rows):
        row = [*margin, *values]
        while waiting and waiting[-1].rows.start <= number:
            active.append(waiting.pop())
        active = [padding for padding in active if number in padding.rows]
        for padding in active:
            span = slice(padding.columns.start, padding.columns.stop)
            row[span] = map(padding.shown, row[span])
        yield row
