"""Reading the pages, numbers, boxes and ticks in a sheet of labels, with faults that name the row."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from unbinder.errors import UnbinderError
from unbinder.geometry import Box
from unbinder.records.documents import PageId
from unbinder.workspace import Workspace
from unbinder.workspace.file_names import FILEID, FileNames
from unbinder.workspace.history import STATES

EDGES = ("x0", "y0", "x1", "y1")
LARGEST_NUMBER = 1e9
YES = {"1", "true", "t", "yes", "y", "x", "✓"}
NO = {"0", "false", "f", "no", "n"}
FAILED_FORMULA = re.compile(r"#(?:N/A|[A-Z/0]+[!?])|Err:\d+")
PREDICTIONS = (
    "this is a table from `unbinder export`, and the model's guesses in it would pass for people's labels; "
    "copy the rows that you checked to a sheet with only the columns "
)

Row = dict[str, str]


class SheetCells:
    def __init__(self, ws: Workspace, path: Path) -> None:
        self.ws, self.path = ws, path
        self.names = FileNames(ws.files)
        self.page_counts = {file.fileid: file.pages for state in STATES for file in ws.history.files(state)}
        self.page_counts |= {file.fileid: file.pages for file in ws.files if file.pages}

    def fault(self, number: int, cause: object) -> UnbinderError:
        return UnbinderError(f"{self.path}, row {number}: {cause}. Nothing was imported.")

    def number(self, number: int, row: Row, column: str) -> float:
        text = re.sub(r"[\s']", "", unicodedata.normalize("NFKC", row[column]))
        # The last separator is the decimal one, and any before it group thousands.
        text = re.sub(r"[.,](?=.*[.,])", "", text).replace(",", ".")
        if not re.fullmatch(r"[-+]?(\d{1,9}(\.\d*)?|\.\d+)([eE][-+]?\d{1,3})?", text):
            raise self.fault(number, f"{column} is {row[column]!r}, which is not a number")
        if abs(float(text)) >= LARGEST_NUMBER:
            raise self.fault(number, f"{column} is {row[column]!r}, which is too large for any page")
        return float(text)

    def _fileid(self, row: Row) -> str:
        """An id outranks a name. A sheet from `labels export` may hold labels of files that have been withdrawn."""
        for given in (row.get("fileid", "").lower(), row["file"].lower()):
            if given in self.page_counts or ("when" in row and FILEID.fullmatch(given)):
                return given
        if FILEID.fullmatch(given := row.get("fileid", "").lower()):
            raise UnbinderError(f"{row['file']} had the id {given}, and no file in the workspace has")
        return self.names.fileid(row["file"])

    def page(self, number: int, row: Row) -> PageId:
        with self.at(number):
            fileid = self._fileid(row)
        count = self.page_counts.get(fileid, LARGEST_NUMBER if "when" in row else 0)
        # A spreadsheet may show page 1200 as 1,200 or 1.200, and page 12 as 12.0.
        grouped = len(row["page"]) > 4 and row["page"][-4] in ",. \u00a0\u202f'" and row["page"][-3:] != "000"
        page = self.number(number, {"page": row["page"][:-4] + row["page"][-3:]} if grouped else row, "page")
        if not page.is_integer() or not 1 <= page <= count:
            raise self.fault(number, f"{row['file']} has no page {row['page']}; its pages are 1 to {count}")
        return PageId(fileid, int(page))

    def flag(self, number: int, row: Row, column: str) -> bool | None:
        text = row.get(column, "").casefold().removesuffix(".0").removesuffix(",0")
        if text and text not in YES | NO:
            raise self.fault(number, f"{column} is {row[column]!r}; write 1 or 0, yes or no, or leave it empty")
        return text in YES if text else None

    def box(self, number: int, row: Row) -> Box:
        row = dict.fromkeys(EDGES, "") | row
        x0, y0, x1, y1 = (self.number(number, row, edge) for edge in EDGES)
        if grouped := [edge for edge in EDGES if re.fullmatch(r"[1-9],\d{3}", row[edge])]:
            cause = f"{grouped[0]} is {row[grouped[0]]}, which is ambiguous; write it without a comma"
            raise self.fault(number, cause)
        return Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))

    def refuse_failed_formula(self, number: int, text: str) -> None:
        if FAILED_FORMULA.fullmatch(text):
            raise self.fault(number, f"{text} is what a failed formula leaves; write the value, or empty the cell")

    def predictions(self, number: int, columns: Sequence[str]) -> UnbinderError:
        return self.fault(number, PREDICTIONS + ", ".join(columns))

    @contextmanager
    def at(self, number: int) -> Iterator[None]:
        """An error in the block becomes a fault of the row."""
        try:
            yield
        except UnbinderError as error:
            raise self.fault(number, error) from None
