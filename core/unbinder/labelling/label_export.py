"""Writing a workspace's labels as sheets that `read_label_sheet` reads back."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from unbinder.errors import UnbinderError
from unbinder.export.table import NO_BOX
from unbinder.geometry import Box
from unbinder.labelling.duplicate_labels import DUPLICATE_COLUMNS, NO_COPY
from unbinder.labelling.label_sheets import CODE_COLUMNS, LINK_COLUMNS, PAGE_COLUMNS, REGION_COLUMNS
from unbinder.labelling.people import PEOPLE_COLUMNS, exported_people
from unbinder.labelling.redaction_labels import REDACTION_COLUMNS
from unbinder.labelling.values.value_sheets import EXPORTED_COLUMNS
from unbinder.reading.input_files import hash_file
from unbinder.records.documents import PageId
from unbinder.records.labels import (
    NO_CODES,
    CodeLabel,
    DuplicateLabel,
    LinkLabel,
    PageLabel,
    RedactionLabel,
    RegionLabel,
    ValueLabel,
)
from unbinder.spreadsheets.safe_csv import write_csv
from unbinder.workspace import Workspace
from unbinder.workspace.labels import AttributedLabel
from unbinder.workspace.outputs import record_output, written_hashes

ORIGIN_COLUMNS = ("who", "when", "fileid")

Cells = tuple[object, ...]


def write_label_sheets(ws: Workspace, folder: Path) -> dict[str, int]:
    """Write a sheet for each kind of label that there is. Returns the number of rows in each."""
    rows = _SheetRows(ws)
    kinds = {
        "pages": (PAGE_COLUMNS, list(rows.pages())),
        "regions": ((*REGION_COLUMNS, "region"), list(rows.regions())),
        "links": (LINK_COLUMNS, list(rows.links())),
        "redactions": ((*REDACTION_COLUMNS, "codes"), list(rows.redactions())),
        "values": (EXPORTED_COLUMNS, list(rows.values())),
        "duplicates": ((*DUPLICATE_COLUMNS, "copy_of_fileid"), list(rows.duplicates())),
        "people": (PEOPLE_COLUMNS, exported_people(ws)),
        "codes": ((*CODE_COLUMNS, "file", "page", "coder", "settles", "considered"), list(rows.codes())),
    }
    paths = {name: folder / f"{name}.csv" for name, (_, cells) in kinds.items() if cells}
    untouched = written_hashes(ws)
    for path in paths.values():
        if path.exists() and hash_file(path).sha256 not in untouched:
            raise UnbinderError(f"{path} may hold someone's work and is kept; move it, or give another --to")
    folder.mkdir(parents=True, exist_ok=True)
    written = {}
    for name, path in paths.items():
        columns, cells = kinds[name]
        written[name] = write_csv(path, (*columns, *ORIGIN_COLUMNS), cells)
        record_output(ws, path)
    return written


class _SheetRows:
    """The rows of each kind of sheet. A file that has been withdrawn goes by its id."""

    def __init__(self, ws: Workspace) -> None:
        self.labels = ws.labels
        self.names = ws.files.names()
        self.region_numbers = _region_numbers(ws)

    def pages(self) -> Iterator[Cells]:
        for given in self.labels.attributed(PageLabel):
            yield self._row(given, given.label.page_type, given.label.starts_document)

    def regions(self) -> Iterator[Cells]:
        for given in self.labels.attributed(RegionLabel):
            region = given.label
            number = self.region_numbers.get((region.page, region.boxes))
            yield from (self._row(given, *box, region.label, number) for box in region.boxes)

    def links(self) -> Iterator[Cells]:
        for given in self.labels.attributed(LinkLabel):
            link = given.label
            ends = [self.region_numbers.get((link.page, boxes)) for boxes in (link.key, link.value)]
            if all(ends):
                yield self._row(given, *ends)

    def redactions(self) -> Iterator[Cells]:
        for given in self.labels.attributed(RedactionLabel):
            yield self._row(given, *given.label.box, given.label.action, given.label.code)

    def values(self) -> Iterator[Cells]:
        for given in self.labels.attributed(ValueLabel):
            label, anchor = given.label, given.label.anchor
            # What was read in a file must not outlive it.
            before = label.before if label.page.fileid in self.names else ""
            yield self._row(
                given, anchor.column, label.value, label.state, anchor.table, *(anchor.box or NO_BOX), before
            )

    def duplicates(self) -> Iterator[Cells]:
        for given in self.labels.attributed(DuplicateLabel):
            if original := given.label.copy_of:
                yield self._row(given, *self._place(original), original.fileid)
            else:
                yield self._row(given, NO_COPY, None, None)

    def codes(self) -> Iterator[Cells]:
        for given in self.labels.attributed(CodeLabel):
            label = given.label
            codes = ";".join(label.codes) or NO_CODES
            considered = ";".join(label.considered or ())
            yield (label.page.docid, codes, *self._row(given, label.coder, label.settles, considered))

    def _row(self, given: AttributedLabel[Any], *cells: object) -> Cells:
        """The cells, after the label's file and page and before its `ORIGIN_COLUMNS`."""
        page = given.label.page
        return (*self._place(page), *cells, given.who, given.at, page.fileid)

    def _place(self, page: PageId) -> tuple[str, int]:
        return self.names.get(page.fileid, page.fileid), page.number


def _region_numbers(ws: Workspace) -> dict[tuple[PageId, tuple[Box, ...]], int]:
    """A number for each region that needs one, by its page and boxes."""
    linked = {(link.page, boxes) for link in ws.labels.links() for boxes in (link.key, link.value)}
    regions = (given.label for given in ws.labels.attributed(RegionLabel))
    # A lone box stays unnumbered: how labels were drawn decides whether lines or words are tagged.
    return {
        (region.page, region.boxes): number
        for number, region in enumerate(regions, 1)
        if region.number or len(region.boxes) > 1 or (region.page, region.boxes) in linked
    }
