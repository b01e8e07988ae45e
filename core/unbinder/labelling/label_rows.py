"""The rows of a label sheet: reading their pages, numbers, boxes and ticks, with faults that name the row."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from unbinder.errors import UnbinderError
from unbinder.export.respelling import FAILED_FORMULA
from unbinder.geometry import Box
from unbinder.records.documents import PageId
from unbinder.spreadsheets.sheet_rows import read_columns
from unbinder.workspace import Workspace
from unbinder.workspace.file_names import FILEID, FileNames
from unbinder.workspace.history import STATES

EDGES = ("x0", "y0", "x1", "y1")
LARGEST_NUMBER = 10**9
YES = {"1", "true", "t", "yes", "y", "x", "✓"}
NO = {"0", "false", "f", "no", "n"}
PREDICTIONS = (
    "this is a table from `unbinder export`, and the model's guesses in it would pass for people's labels; "
    "copy the rows that you checked to a sheet with only the columns "
)

_NUMBER = re.compile(r"[-+]?(\d{1,9}(\.\d*)?|\.\d+)([eE][-+]?\d{1,3})?")
_THOUSANDS = re.compile(r"(.+)[,. \u00a0\u202f'](?!000)(...)")
_COMMA_IN_DOUBT = re.compile(r"[1-9],\d{3}")


class _KnownFiles:
    """The files that a sheet may name. One from `labels export` may hold labels of files that have been withdrawn."""

    def __init__(self, ws: Workspace) -> None:
        self.names = FileNames(ws.files)
        self.page_counts = {file.fileid: file.pages for state in STATES for file in ws.history.files(state)}
        self.page_counts |= {file.fileid: file.pages for file in ws.files if file.pages}

    def fileid(self, name: str, given_id: str, any_id: bool) -> str:
        """The id of the file that is meant. An id outranks a name, and with `any_id` need not be a known one."""
        for given in (given_id.lower(), name.lower()):
            if given in self.page_counts or (any_id and FILEID.fullmatch(given)):
                return given
        if FILEID.fullmatch(given_id.lower()):
            raise UnbinderError(f"{name} had the id {given_id.lower()}, and no file in the workspace has")
        return self.names.fileid(name)


class LabelRow(dict[str, str]):
    """One row's cells, by the names of their columns."""

    def __init__(self, cells: Mapping[str, str], sheet: Path, number: int, files: _KnownFiles) -> None:
        super().__init__(cells)
        self.sheet = sheet
        self.number = number
        self._files = files

    @property
    def from_labels_export(self) -> bool:
        """Whether `labels export` wrote it, so that it was checked when it was first given."""
        return "when" in self

    def numeric(self, column: str) -> float:
        return self._parsed(column, self.get(column, ""))

    def flag(self, column: str) -> bool | None:
        """Yes or no; None for an empty cell."""
        text = self.get(column, "").casefold().removesuffix(".0").removesuffix(",0")
        if text and text not in YES | NO:
            raise self.fault(f"{column} is {self[column]!r}; write 1 or 0, yes or no, or leave it empty")
        return text in YES if text else None

    def page(self, file_column: str = "file", page_column: str = "page") -> PageId:
        """The page that two columns name. The file's id may be given too, as `fileid` is for `file`."""
        name, text = self[file_column], self[page_column]
        if not (name or self.get(f"{file_column}id")):
            raise self.fault(f"{file_column} is empty; give the file's name, or delete the row")
        with self.naming_faults():
            fileid = self._files.fileid(name, self.get(f"{file_column}id", ""), any_id=self.from_labels_export)
        count = self._files.page_counts.get(fileid, LARGEST_NUMBER if self.from_labels_export else 0)
        # A spreadsheet may show page 1200 as 1,200 or 1.200, and page 12 as 12.0.
        grouped = _THOUSANDS.fullmatch(text)
        page = self._parsed(page_column, grouped[1] + grouped[2] if grouped else text)
        if not page.is_integer() or not 1 <= page <= count:
            raise self.fault(f"{name} has no page {text}; its pages are 1 to {count}")
        return PageId(fileid, int(page))

    def box(self) -> Box:
        x0, y0, x1, y1 = map(self.numeric, EDGES)
        for edge in EDGES:
            if _COMMA_IN_DOUBT.fullmatch(self[edge]):
                raise self.fault(f"{edge} is {self[edge]}, which is ambiguous; write it without a comma")
        return Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))

    def refuse_failed_formula(self, text: str) -> None:
        if FAILED_FORMULA.fullmatch(text):
            raise self.fault(f"{text} is what a failed formula leaves; write the value, or empty the cell")

    def fault(self, cause: object) -> UnbinderError:
        """An error that names the sheet and this row."""
        return UnbinderError(f"{self.sheet}, row {self.number}: {cause}. Nothing was imported.")

    def predictions_fault(self, columns: Sequence[str]) -> UnbinderError:
        """The error for a row of a model's output. `columns` are those of the sheet that should be made of it."""
        return self.fault(PREDICTIONS + ", ".join(columns))

    @contextmanager
    def naming_faults(self) -> Iterator[None]:
        """Turn an UnbinderError in the block into a fault of this row."""
        try:
            yield
        except UnbinderError as error:
            raise self.fault(error) from None

    def _parsed(self, column: str, text: str) -> float:
        text = re.sub(r"[\s']", "", unicodedata.normalize("NFKC", text))
        # The last separator is the decimal one, and any before it group thousands.
        text = re.sub(r"[.,](?=.*[.,])", "", text).replace(",", ".")
        if not _NUMBER.fullmatch(text):
            raise self.fault(f"{column} is {self.get(column, '')!r}, which is not a number")
        if abs(float(text)) >= LARGEST_NUMBER:
            raise self.fault(f"{column} is {self[column]!r}, which is too large for any page")
        return float(text)


def read_label_rows(ws: Workspace, sheet: Path, wanted: Sequence[Sequence[str]]) -> tuple[int, Iterator[LabelRow]]:
    """Which of the wanted sets of columns a sheet holds, and its rows."""
    files = _KnownFiles(ws)
    kind, rows = read_columns(sheet, wanted)
    return kind, (LabelRow(cells, sheet, number, files) for number, cells in rows)
