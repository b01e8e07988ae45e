"""Reading the label sheets that people fill in."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from unbinder.labelling.duplicate_labels import DUPLICATE_COLUMNS, duplicate_labels
from unbinder.labelling.label_rows import EDGES, LabelRow, read_label_rows
from unbinder.labelling.people import PEOPLE_COLUMNS, people_labels
from unbinder.labelling.redaction_labels import REDACTION_COLUMNS, redaction_labels
from unbinder.labelling.values.audit_sheets import AUDIT_COLUMNS, audit_labels
from unbinder.labelling.values.edited_exports import EXPORT_COLUMNS, edited_labels
from unbinder.labelling.values.value_sheets import VALUE_COLUMNS, value_labels
from unbinder.records.documents import UNKNOWN, PageId
from unbinder.records.labels import (
    NO_CODES,
    OTHER,
    CodeLabel,
    Label,
    LinkLabel,
    PageLabel,
    RegionLabel,
)
from unbinder.spelling import Spellings
from unbinder.workspace import Workspace

REGION_COLUMNS = ("file", "page", *EDGES, "label")
LINK_COLUMNS = ("file", "page", "key_region", "value_region")
PAGE_COLUMNS = ("file", "page", "page_type", "starts_document")
CODE_COLUMNS = ("docid", "codes")
NO_NAME = re.compile(r"#.*[!?]|#?n/a|nan|null|[\W_]+", re.IGNORECASE)
"""What a failed formula, a script or a doubtful person leaves in a cell."""


def read_label_sheet(ws: Workspace, path: Path, who: str) -> list[Label]:
    """The labels in a sheet, whose columns say what kind they are. Nothing is stored, so a fault imports nothing."""
    readers: dict[tuple[str, ...], Callable[[Workspace, Iterable[LabelRow]], Iterable[Label]]] = {
        PAGE_COLUMNS: _page_labels,
        REDACTION_COLUMNS: redaction_labels,
        REGION_COLUMNS: _region_labels,
        LINK_COLUMNS: _link_labels,
        CODE_COLUMNS: partial(_code_labels, who=who),
        PEOPLE_COLUMNS: people_labels,
        DUPLICATE_COLUMNS: duplicate_labels,
        VALUE_COLUMNS: value_labels,
        AUDIT_COLUMNS: audit_labels,
        **{columns: partial(edited_labels, table=table) for table, columns in EXPORT_COLUMNS.items()},
        ("file", "page", "page_type"): _page_labels,
        ("file", "page", "starts_document"): _page_labels,
    }
    kind, rows = read_label_rows(ws, path, list(readers))
    read = list(readers.values())[kind]
    return list(read(ws, rows))


def _page_labels(ws: Workspace, rows: Iterable[LabelRow]) -> Iterable[PageLabel]:
    spelt = Spellings([UNKNOWN, *(label.page_type for label in ws.labels.pages().values())])
    labels: dict[PageId, tuple[int, PageLabel]] = {}
    for row in rows:
        if "nearest_type" in row and "labelled" in row:
            raise row.predictions_fault(PAGE_COLUMNS)
        typed, starts = row.get("page_type"), row.flag("starts_document")
        if row.flag("confirmed"):
            typed = typed or row.get("suggested_type")
            starts = row.flag("suggested_start") if starts is None else starts
        kind = _name(row, typed, spelt) if typed else UNKNOWN
        if kind != UNKNOWN or starts is not None:
            label = PageLabel(row.page(), None if kind == UNKNOWN else kind, starts)
            first, earlier = labels.setdefault(label.page, (row.number, label))
            if earlier != label:
                raise row.fault(f"row {first} labels the same page differently")
    return (label for _, label in labels.values())


def _region_labels(ws: Workspace, rows: Iterable[LabelRow]) -> Iterable[RegionLabel]:
    spelt = Spellings([OTHER, *(label.label for label in ws.labels.regions())])
    regions: dict[tuple[PageId, str | int], RegionLabel] = {}
    for row in rows:
        if not (typed := row["label"] or (row.get("suggested_label") if row.flag("confirmed") else "")):
            continue
        if row.get("source") == "tagger" and "kind" in row:
            raise row.predictions_fault(REGION_COLUMNS)
        name = _name(row, typed, spelt)
        box = row.box()
        page = row.page()
        number = _region_number(row.get("region", ""))
        key = (page, number or row.number)
        region = regions.get(key) or RegionLabel(page, (), name, number)
        if region.label != name:
            raise row.fault(f"region {number} is labelled both {region.label} and {name}")
        regions[key] = replace(region, boxes=(*region.boxes, box))
    return regions.values()


def _link_labels(ws: Workspace, rows: Iterable[LabelRow]) -> Iterator[LinkLabel]:
    boxes = {(region.page, region.number): region.boxes for region in ws.labels.regions() if region.number}
    for row in rows:
        page = row.page()
        key, value = _region_number(row["key_region"]), _region_number(row["value_region"])
        for end in (key, value):
            if (page, end) not in boxes:
                raise row.fault(f"that page has no region {end!r}; import the regions sheet first")
        yield LinkLabel(page, boxes[page, key], boxes[page, value])


def _code_labels(ws: Workspace, rows: Iterable[LabelRow], who: str) -> Iterator[CodeLabel]:
    stored = ws.labels.codes()
    spelt = Spellings([NO_CODES, *(code for label in stored for code in label.codes)])
    answers = {replace(label, considered=None, pages=0): label for label in stored}
    seen: dict[CodeLabel, tuple[int, tuple[str, ...]]] = {}
    for row in rows:
        if "has_front_page" in row and ws.models.latest("codes"):
            raise row.predictions_fault(CODE_COLUMNS)
        if not (codes := {_name(row, code, spelt) for code in row["codes"].split(";") if code.strip()}):
            continue
        page = _coded_page(ws, row)
        coder = row.get("coder") or who
        label = CodeLabel(page, tuple(sorted(codes - {NO_CODES})), coder, bool(row.flag("settles")))
        first, earlier = seen.setdefault(replace(label, codes=()), (row.number, label.codes))
        if earlier != label.codes:
            raise row.fault(f"row {first} gives the same document other codes; put them all in one cell, joined by ;")
        # A row that repeats an earlier answer does not say that it was checked for any newer code.
        label = answers.get(label, label)
        considered = {spelt(code) for code in row.get("considered", "").split(";") if code.strip()}
        yield replace(label, considered=tuple(sorted(considered))) if considered else label


def _coded_page(ws: Workspace, row: LabelRow) -> PageId:
    if row.get("file") and row.get("page"):
        return row.page()
    if document := ws.pages.document(row["docid"].lower()):
        return document.pages[0]
    raise row.fault(f"no document has the id {row['docid']!r}; export documents again")


def _name(row: LabelRow, typed: str, spelt: Spellings) -> str:
    if NO_NAME.fullmatch(typed.strip()):
        raise row.fault(f"{typed.strip()!r} is not a label; write one, or leave the cell empty")
    return spelt(typed)


def _region_number(text: str) -> str:
    return text.removesuffix(".0").removesuffix(",0")
