"""Labels to and from the sheets that people fill in."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from unbinder.errors import UnbinderError
from unbinder.labelling.people import PEOPLE_COLUMNS, exported_people, people_labels
from unbinder.labelling.redaction_labels import REDACTION_COLUMNS, redaction_labels
from unbinder.labelling.sheet_cells import EDGES, SheetCells
from unbinder.labelling.values.audit_sheets import AUDIT_COLUMNS, audit_labels
from unbinder.labelling.values.edited_exports import EXPORT_COLUMNS, edited_labels
from unbinder.labelling.values.sheets import EXPORTED_COLUMNS, VALUE_COLUMNS, exported_row, value_labels
from unbinder.reading.index import hash_file
from unbinder.records.documents import UNKNOWN, PageId
from unbinder.records.labels import (
    NO_CODES,
    OTHER,
    CodeLabel,
    Label,
    LinkLabel,
    PageLabel,
    RedactionLabel,
    RegionLabel,
    ValueLabel,
)
from unbinder.spelling import Spellings
from unbinder.spreadsheets.safe_csv import write_csv
from unbinder.spreadsheets.sheet_rows import NumberedRow, read_columns
from unbinder.workspace import Workspace
from unbinder.workspace.labels import AttributedLabel
from unbinder.workspace.outputs import record_output, written_hashes

REGION_COLUMNS = ("file", "page", *EDGES, "label")
LINK_COLUMNS = ("file", "page", "key_region", "value_region")
PAGE_COLUMNS = ("file", "page", "page_type", "starts_document")
CODE_COLUMNS = ("docid", "codes")
NO_NAME = re.compile(r"#.*[!?]|#?n/a|nan|null|[\W_]+", re.IGNORECASE)
"""What a failed formula, a script or a doubtful person leaves in a cell."""


class SheetReader:
    """Reads a whole sheet before anything is stored, so that a fault on its last row imports nothing."""

    def __init__(self, ws: Workspace, path: Path, who: str) -> None:
        self.ws, self.path, self.who, self.cells = ws, path, who, SheetCells(ws, path)

    def read(self) -> list[Label]:
        readers: dict[tuple[str, ...], Callable[[Iterable[NumberedRow]], Iterable[Label]]] = {
            PAGE_COLUMNS: self._pages,
            REDACTION_COLUMNS: partial(redaction_labels, self.cells),
            REGION_COLUMNS: self._regions,
            LINK_COLUMNS: self._links,
            CODE_COLUMNS: self._codes,
            PEOPLE_COLUMNS: partial(people_labels, self.cells),
            VALUE_COLUMNS: partial(value_labels, self.cells),
            AUDIT_COLUMNS: partial(audit_labels, self.cells),
            **{columns: partial(edited_labels, self.cells, table) for table, columns in EXPORT_COLUMNS.items()},
            ("file", "page", "page_type"): self._pages,
            ("file", "page", "starts_document"): self._pages,
        }
        kind, rows = read_columns(self.path, list(readers))
        return list(list(readers.values())[kind](rows))

    def _name(self, number: int, name: str, spelt: Spellings) -> str:
        if NO_NAME.fullmatch(name.strip()):
            raise self.cells.fault(number, f"{name.strip()!r} is not a label; write one, or leave the cell empty")
        return spelt(name)

    def _pages(self, rows: Iterable[NumberedRow]) -> Iterable[PageLabel]:
        spelt = Spellings([UNKNOWN, *(label.page_type for label in self.ws.labels.pages().values())])
        labels: dict[PageId, tuple[int, PageLabel]] = {}
        for number, row in rows:
            if "nearest_type" in row and "labelled" in row:
                raise self.cells.predictions(number, PAGE_COLUMNS)
            kind, starts = row.get("page_type"), self.cells.flag(number, row, "starts_document")
            if self.cells.flag(number, row, "confirmed"):
                kind = kind or row.get("suggested_type")
                starts = self.cells.flag(number, row, "suggested_start") if starts is None else starts
            kind = spelt(kind) if kind and self._name(number, kind, spelt) != UNKNOWN else None
            if kind or starts is not None:
                label = PageLabel(self.cells.page(number, row), kind, starts)
                first, earlier = labels.setdefault(label.page, (number, label))
                if earlier != label:
                    raise self.cells.fault(number, f"row {first} labels the same page differently")
        return (label for _, label in labels.values())

    def _regions(self, rows: Iterable[NumberedRow]) -> Iterable[RegionLabel]:
        spelt = Spellings([OTHER, *(label.label for label in self.ws.labels.regions())])
        regions: dict[tuple[PageId, str | int], RegionLabel] = {}
        for number, row in rows:
            name = row["label"] or (row.get("suggested_label") if self.cells.flag(number, row, "confirmed") else "")
            if not name:
                continue
            if row.get("source") == "tagger" and "kind" in row:
                raise self.cells.predictions(number, REGION_COLUMNS)
            name = self._name(number, name, spelt)
            box = self.cells.box(number, row)
            page, joined = self.cells.page(number, row), _region_number(row.get("region", ""))
            region = regions.setdefault((page, joined or number), RegionLabel(page, (), name, joined))
            if region.label != name:
                raise self.cells.fault(number, f"region {joined} is labelled both {region.label} and {name}")
            regions[page, joined or number] = replace(region, boxes=(*region.boxes, box))
        return regions.values()

    def _links(self, rows: Iterable[NumberedRow]) -> Iterator[LinkLabel]:
        boxes = {(region.page, region.number): region.boxes for region in self.ws.labels.regions() if region.number}
        for number, row in rows:
            page, ends = self.cells.page(number, row), [_region_number(row[end]) for end in LINK_COLUMNS[2:]]
            for end in ends:
                if (page, end) not in boxes:
                    raise self.cells.fault(number, f"that page has no region {end!r}; import the regions sheet first")
            yield LinkLabel(page, boxes[page, ends[0]], boxes[page, ends[1]])

    def _codes(self, rows: Iterable[NumberedRow]) -> Iterator[CodeLabel]:
        spelt = Spellings([NO_CODES, *(code for label in self.ws.labels.codes() for code in label.codes)])
        standing = {replace(label, considered=None, pages=0): label for label in self.ws.labels.codes()}
        for number, row in rows:
            if "has_front_page" in row and self.ws.models.latest("codes"):
                raise self.cells.predictions(number, CODE_COLUMNS)
            if not (codes := {self._name(number, code, spelt) for code in row["codes"].split(";") if code.strip()}):
                continue
            if row.get("file") and row.get("page"):
                page = self.cells.page(number, row)
            elif document := self.ws.pages.document(row["docid"].lower()):
                page = document.pages[0]
            else:
                raise self.cells.fault(number, f"no document has the id {row['docid']!r}; export documents again")
            settles = bool(self.cells.flag(number, row, "settles"))
            label = CodeLabel(page, tuple(sorted(codes - {NO_CODES})), row.get("coder") or self.who, settles)
            # A row that repeats an earlier answer does not say that it was checked for any newer code.
            label = standing.get(label, label)
            considered = {spelt(code) for code in row.get("considered", "").split(";") if code.strip()}
            yield replace(label, considered=tuple(sorted(considered))) if considered else label


def _region_number(text: str) -> str:
    return text.removesuffix(".0").removesuffix(",0")


def write_label_sheets(ws: Workspace, folder: Path) -> dict[str, int]:
    """One sheet for each kind, which `SheetReader` reads back. Returns the rows written to each."""
    names = ws.files.names()

    def place(page: PageId) -> tuple[str, int]:
        return names.get(page.fileid, page.fileid), page.number

    def origin(given: AttributedLabel[Any]) -> tuple[str, str, str]:
        return given.who, given.at, given.label.page.fileid

    regions, links = ws.labels.attributed(RegionLabel), ws.labels.attributed(LinkLabel)
    linked = {(each.label.page, end) for each in links for end in (each.label.key, each.label.value)}
    # A lone box stays unnumbered: how labels were drawn decides whether lines or words are tagged.
    numbers = {
        (region.page, region.boxes): number
        for number, region in enumerate((each.label for each in regions), 1)
        if region.number or len(region.boxes) > 1 or (region.page, region.boxes) in linked
    }
    sheets: dict[str, tuple[tuple[str, ...], list[tuple[object, ...]]]] = {
        "pages": (
            PAGE_COLUMNS,
            [
                (*place(a.label.page), a.label.page_type, a.label.starts_document, *origin(a))
                for a in ws.labels.attributed(PageLabel)
            ],
        ),
        "regions": (
            (*REGION_COLUMNS, "region"),
            [
                (*place(a.label.page), *box, a.label.label, numbers.get((a.label.page, a.label.boxes)), *origin(a))
                for a in regions
                for box in a.label.boxes
            ],
        ),
        "links": (
            LINK_COLUMNS,
            [
                (*place(a.label.page), *ends, *origin(a))
                for a in links
                if all(ends := [numbers.get((a.label.page, end)) for end in (a.label.key, a.label.value)])
            ],
        ),
        "redactions": (
            (*REDACTION_COLUMNS, "codes"),
            [
                (*place(a.label.page), *a.label.box, a.label.action, a.label.code, *origin(a))
                for a in ws.labels.attributed(RedactionLabel)
            ],
        ),
        "values": (
            EXPORTED_COLUMNS,
            [
                (*place(a.label.page), *exported_row(a.label, names), *origin(a))
                for a in ws.labels.attributed(ValueLabel)
            ],
        ),
        "people": (PEOPLE_COLUMNS, exported_people(ws)),
        "codes": (
            (*CODE_COLUMNS, "file", "page", "coder", "settles", "considered"),
            [
                (c.page.docid, ";".join(c.codes) or NO_CODES, *place(c.page), c.coder, c.settles, asked, *origin(a))
                for a in ws.labels.attributed(CodeLabel)
                for c, asked in [(a.label, ";".join(a.label.considered or ()))]
            ],
        ),
    }
    paths = {name: folder / f"{name}.csv" for name, (_, rows) in sheets.items() if rows}
    untouched, written = written_hashes(ws), {}
    for path in paths.values():
        if path.exists() and hash_file(path).sha256 not in untouched:
            raise UnbinderError(f"{path} may hold someone's work and is kept; move it, or give another --to")
    folder.mkdir(parents=True, exist_ok=True)
    for name, path in paths.items():
        columns, rows = sheets[name]
        written[name] = write_csv(path, (*columns, "who", "when", "fileid"), rows)
        record_output(ws, path)
    return written
