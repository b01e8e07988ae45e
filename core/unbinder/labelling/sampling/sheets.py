"""A sample as people review it away from the app: one PDF, and a sheet that maps its pages back."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from unbinder.errors import LimitExceeded, UnbinderError
from unbinder.labelling.rules.rulebook import Rulebook
from unbinder.labelling.sampling.drawing import pages_to_review
from unbinder.labelling.sampling.suggesting import line_suggestions, suggestions
from unbinder.labelling.sheet_cells import EDGES
from unbinder.records.documents import PageId
from unbinder.spreadsheets.safe_csv import write_csv
from unbinder.spreadsheets.sheet_rows import read_columns
from unbinder.workspace import Workspace
from unbinder.workspace.outputs import output_file, record_output
from unbinder.workspace.samples import Sample, record_sample

MOST_PAGES = 5000
PAGES_SUGGESTED_TOGETHER = 1000
ANSWERS = ("confirmed", "page_type", "starts_document", "label")
ORIGIN = ("source", "confidence")
PAGE_SHEET = ("file", "page", "suggested_type", "suggested_start", "confirmed", "page_type", "starts_document", *ORIGIN)
LINE_SHEET = ("file", "page", "text", "suggested_label", "confirmed", "label", *ORIGIN, *EDGES)

Row = tuple[object, ...]


@dataclass(frozen=True, slots=True)
class Review:
    sample: Sample
    pages: int
    pdf: Path
    sheet: Path


def write_review(ws: Workspace, sample: Sample, folder: Path, regions: bool = False) -> Review:
    """Records the sample, whose id names the files."""
    from unbinder.export.pdf import pages_pdf

    if not (pages := pages_to_review(ws, sample)):
        raise UnbinderError(f"there are no unlabelled {sample.unit} of that kind left to sample")
    if len(pages) > MOST_PAGES:
        raise LimitExceeded(f"that sample has {len(pages):,} pages and the limit is {MOST_PAGES:,}; lower --count")
    pdf = pages_pdf(ws, pages)
    sample = record_sample(ws, sample)
    sheet = folder / f"sample-{sample.id}.csv"
    place = {page: number for number, page in enumerate(pages, 1)}
    columns, rows = (LINE_SHEET, _line_rows(ws, pages)) if regions else (PAGE_SHEET, _page_rows(ws, pages))
    ws.history.note_copy(sheet.with_suffix(".pdf"), {page.fileid for page in pages})
    _write_new(ws, sheet, ("pdf_page", *columns), ((page, (place[page], *row)) for page, row in rows))
    with output_file(ws, sheet.with_suffix(".pdf")) as path:
        path.write_bytes(pdf)
    return Review(sample, len(pages), sheet.with_suffix(".pdf"), sheet)


def write_rule_sheets(ws: Workspace, folder: Path) -> dict[Path, int]:
    """Everything in the collection that the rules vote on, ready to be confirmed. Returns each sheet's rows."""
    rules, pages, written = Rulebook(ws).rules, list(ws.page_ids()), {}
    sheets = (("pages", rules.pages, PAGE_SHEET, _page_rows), ("lines", rules.lines, LINE_SHEET, _line_rows))
    for name, given, columns, rows in sheets:
        if given:
            path = folder / f"rule-{name}.csv"
            written[path] = _write_new(ws, path, columns, rows(ws, pages, rules_alone=True))
    return written


def _write_new(ws: Workspace, sheet: Path, columns: Sequence[str], rows: Iterable[tuple[PageId, Row]]) -> int:
    """Replaces a sheet only if nobody has written in it."""
    if sheet.exists():
        _, old = read_columns(sheet, [("file", "page", "confirmed")])
        if any(row.get(column) for _, row in old for column in ANSWERS):
            raise UnbinderError(f"{sheet} has been filled in and is kept; import it and move it, or give another --to")
    sheet.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    fileids = set()

    def identified() -> Iterator[Row]:
        for page, row in rows:
            fileids.add(page.fileid)
            yield (*row, page.fileid)

    count = write_csv(sheet, (*columns, "fileid"), identified())
    record_output(ws, sheet)
    ws.history.note_copy(sheet, fileids)
    return count


def _page_rows(ws: Workspace, pages: Sequence[PageId], rules_alone: bool = False) -> Iterator[tuple[PageId, Row]]:
    names = ws.files.names()
    for start in range(0, len(pages), PAGES_SUGGESTED_TOGETHER):
        for each in suggestions(ws, pages[start : start + PAGES_SUGGESTED_TOGETHER], rules_alone):
            place, origin = (names[each.page.fileid], each.page.number), (each.source, _rounded(each.confidence))
            if each.page_type or each.starts_document is not None or not rules_alone:
                yield each.page, (*place, each.page_type, each.starts_document, "", "", "", *origin)


def _line_rows(ws: Workspace, pages: Sequence[PageId], rules_alone: bool = False) -> Iterator[tuple[PageId, Row]]:
    names = ws.files.names()
    for page in pages:
        for line in line_suggestions(ws, page, rules_alone):
            origin = (line.source, _rounded(line.confidence))
            if line.label or not rules_alone:
                yield page, (names[page.fileid], page.number, line.text, line.label, "", "", *origin, *line.box)


def _rounded(confidence: float | None) -> float | None:
    return confidence and round(confidence, 3)
