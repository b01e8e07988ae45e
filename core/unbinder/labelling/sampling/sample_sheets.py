"""A sample as people review it away from the app: one PDF, and a sheet that maps its pages back."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from unbinder.errors import LimitExceeded, UnbinderError
from unbinder.labelling.blank_sheets import BlankRow, refuse_to_replace_answers, write_blank_sheet
from unbinder.labelling.label_rows import EDGES
from unbinder.labelling.rules.workspace_rules import WorkspaceRules
from unbinder.labelling.sampling.drawing import pages_to_review
from unbinder.labelling.sampling.suggesting import line_suggestions, suggestions
from unbinder.records.documents import PageId
from unbinder.workspace import Workspace
from unbinder.workspace.outputs import output_file
from unbinder.workspace.samples import Sample, record_sample

MOST_PAGES = 5000
PAGES_SUGGESTED_TOGETHER = 1000
ANSWERS = ("confirmed", "page_type", "starts_document", "label")
ORIGIN = ("source", "confidence")
PAGE_SHEET = ("file", "page", "suggested_type", "suggested_start", "confirmed", "page_type", "starts_document", *ORIGIN)
LINE_SHEET = ("file", "page", "text", "suggested_label", "confirmed", "label", *ORIGIN, *EDGES)


@dataclass(frozen=True, slots=True)
class SampleFiles:
    sample: Sample
    pages: int
    pdf: Path
    sheet: Path


def write_review(ws: Workspace, sample: Sample, folder: Path, regions: bool = False) -> SampleFiles:
    """Record a sample, and write its PDF and its sheet under names made from its id."""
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
    _write_sheet(ws, sheet, ("pdf_page", *columns), ((page, (place[page], *row)) for page, row in rows))
    with output_file(ws, sheet.with_suffix(".pdf")) as path:
        path.write_bytes(pdf)
    return SampleFiles(sample, len(pages), sheet.with_suffix(".pdf"), sheet)


def write_rule_sheets(ws: Workspace, folder: Path) -> dict[Path, int]:
    """Write everything in the collection that the rules vote on, ready to be confirmed. Returns each sheet's rows."""
    rules = WorkspaceRules(ws).rules
    pages = list(ws.page_ids())
    written = {}
    if rules.pages:
        path = folder / "rule-pages.csv"
        written[path] = _write_sheet(ws, path, PAGE_SHEET, _page_rows(ws, pages, rules_alone=True))
    if rules.lines:
        path = folder / "rule-lines.csv"
        written[path] = _write_sheet(ws, path, LINE_SHEET, _line_rows(ws, pages, rules_alone=True))
    return written


def _write_sheet(ws: Workspace, sheet: Path, columns: Sequence[str], rows: Iterable[BlankRow]) -> int:
    refuse_to_replace_answers(sheet, ("file", "page", "confirmed"), ANSWERS)
    return write_blank_sheet(ws, sheet, columns, rows)


def _page_rows(ws: Workspace, pages: Sequence[PageId], rules_alone: bool = False) -> Iterator[BlankRow]:
    for start in range(0, len(pages), PAGES_SUGGESTED_TOGETHER):
        for each in suggestions(ws, pages[start : start + PAGES_SUGGESTED_TOGETHER], rules_alone):
            if each.page_type or each.starts_document is not None or not rules_alone:
                place = (ws.files.name(each.page.fileid), each.page.number)
                origin = (each.source, _rounded(each.confidence))
                yield each.page, (*place, each.page_type, each.starts_document, "", "", "", *origin)


def _line_rows(ws: Workspace, pages: Sequence[PageId], rules_alone: bool = False) -> Iterator[BlankRow]:
    rules = WorkspaceRules(ws)
    for page in pages:
        place = (ws.files.name(page.fileid), page.number)
        for line in line_suggestions(ws, page, rules_alone, rules):
            if line.label or not rules_alone:
                origin = (line.source, _rounded(line.confidence))
                yield page, (*place, line.text, line.label, "", "", *origin, *line.box)


def _rounded(confidence: float | None) -> float | None:
    return confidence and round(confidence, 3)
