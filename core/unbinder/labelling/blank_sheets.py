"""Writing a sheet for people to fill in, without ever replacing one that they have."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from unbinder.errors import UnbinderError
from unbinder.records.documents import PageId
from unbinder.spreadsheets.safe_csv import write_csv
from unbinder.spreadsheets.sheet_rows import read_columns
from unbinder.workspace import Workspace
from unbinder.workspace.outputs import record_output

BlankRow = tuple[PageId, Sequence[object]]
"""The page that a row quotes, and its cells."""


def refuse_to_replace_answers(sheet: Path, known_by: Sequence[str], answers: Sequence[str]) -> None:
    """Raise UnbinderError if the file lacks the columns `known_by`, or has anything under one of `answers`."""
    if sheet.exists():
        _, rows = read_columns(sheet, [known_by])
        if any(row.get(column) for _, row in rows for column in answers):
            raise UnbinderError(f"{sheet} has been filled in and is kept; import it and move it, or give another --to")


def write_blank_sheet(ws: Workspace, sheet: Path, columns: Sequence[str], rows: Iterable[BlankRow]) -> int:
    """Write the rows, each with its `fileid`, and return their count. The sheet goes if a file in it is withdrawn."""
    sheet.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    fileids = set()

    def identified() -> Iterator[Sequence[object]]:
        for page, cells in rows:
            fileids.add(page.fileid)
            yield (*cells, page.fileid)

    def record(draft: Path) -> None:
        record_output(ws, draft)
        ws.history.note_copy(sheet, fileids)

    return write_csv(sheet, (*columns, "fileid"), identified(), record)
