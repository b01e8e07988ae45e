"""Reading the sheets of a workbook or a delimited text file."""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, CellError, PasswordError, SheetTypeEnum

from unbinder.errors import UnbinderError
from unbinder.tables.delimited import delimited_rows

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True, slots=True)
class Sheet:
    name: str
    rows: Iterator[Sequence[object]]
    """From the first row on, empty rows included."""


def read_sheets(path: Path) -> Iterator[Sheet]:
    try:
        with path.open("rb") as file:
            if file.read(4) not in WORKBOOK_SIGNATURES:
                yield Sheet("", iter(list(delimited_rows(path))))
                return
            file.seek(0)
            workbook = CalamineWorkbook.from_filelike(file)
        for about in workbook.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet:
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
                yield Sheet(about.name, iter(sheet.to_python(skip_empty_area=False, preserve_errors=True)))
    except OSError as error:
        raise UnbinderError(f"{path}: {error.strerror or error}") from error
    except PasswordError as error:
        raise UnbinderError(f"{path} needs a password. Save a copy without one.") from error
    except CalamineError as error:
        raise UnbinderError(f"{path} is damaged or is no workbook ({error}). Save it again as xlsx.") from error


def cell_text(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return value.value if isinstance(value, CellError) else str(value)
