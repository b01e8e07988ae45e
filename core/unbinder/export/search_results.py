"""The pages that a search finds, as a CSV file to hand over."""

from collections.abc import Iterator
from pathlib import Path

from unbinder.errors import UnbinderError
from unbinder.spreadsheets.safe_csv import write_csv
from unbinder.workspace import Workspace
from unbinder.workspace.outputs import record_output, refuse_to_replace_original
from unbinder.workspace.search import all_hits

COLUMNS = ("file", "page", "stamp", "docid", "page_type", "snippet", "query")
LONGEST_HEADER = 1000


def write_hits(ws: Workspace, path: Path, query: str, regex: bool, page_type: str | None) -> int:
    """Write a row for each page that matches. Returns how many there are."""
    if path.suffix.lower() != ".csv":
        raise UnbinderError(f"{path}: search results are a CSV file, so give a name that ends in .csv")
    refuse_to_replace_original(ws, path)
    if path.is_file():
        with path.open("rb") as file:
            if file.readline(LONGEST_HEADER).strip() != ",".join(COLUMNS).encode():
                raise UnbinderError(f"{path} is not from an earlier search and would be lost; give another --to")
    quoted = set()

    def rows() -> Iterator[tuple[object, ...]]:
        for hit in all_hits(ws, query, regex, page_type):
            quoted.add(hit.page.fileid)
            yield hit.file, hit.page.number, hit.stamp, hit.docid, hit.page_type, " ".join(hit.snippet.split()), query

    count = write_csv(path, COLUMNS, rows())
    record_output(ws, path)
    ws.history.note_copy(path, quoted)
    return count
