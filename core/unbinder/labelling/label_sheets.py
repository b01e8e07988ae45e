"""Labels to and from the sheets that people fill in."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from unbinder.errors import UnbinderError
from unbinder.geometry import Box
from unbinder.reading.index import hash_file
from unbinder.records.documents import UNKNOWN, PageId
from unbinder.records.labels import NO_CODES, OTHER, CodeLabel, Label, LinkLabel, PageLabel, RegionLabel
from unbinder.spelling import Spellings
from unbinder.spreadsheets.safe_csv import write_csv
from unbinder.spreadsheets.sheet_rows import NumberedRow, read_columns
from unbinder.workspace import Workspace
from unbinder.workspace.file_names import FILEID, FileNames
from unbinder.workspace.history import STATES
from unbinder.workspace.labels import Attributed
from unbinder.workspace.outputs import remember, written_hashes

EDGES = ("x0", "y0", "x1", "y1")
REGION_COLUMNS = ("file", "page", *EDGES, "label")
LINK_COLUMNS = ("file", "page", "key_region", "value_region")
PAGE_COLUMNS = ("file", "page", "page_type", "starts_document")
CODE_COLUMNS = ("docid", "codes")
LARGEST_NUMBER = 1e9
YES = {"1", "true", "t", "yes", "y", "x", "✓"}
NO = {"0", "false", "f", "no", "n"}
NO_NAME = re.compile(r"#.*[!?]|#?n/a|nan|null|[\W_]+", re.IGNORECASE)
"""What a failed formula, a script or a doubtful person leaves in a cell."""
PREDICTIONS = (
    "this is a table from `unbinder export`, and the model's guesses in it would pass for people's labels; "
    "copy the rows that you checked to a sheet with only the columns "
)

Row = dict[str, str]


class SheetReader:
    """Reads a whole sheet before anything is stored, so that a fault on its last row imports nothing."""

    def __init__(self, ws: Workspace, path: Path, who: str) -> None:
        self.ws, self.path, self.who = ws, path, who
        self.names = FileNames(ws.files)
        self.page_counts = {file.fileid: file.pages for state in STATES for file in ws.history.files(state)}
        self.page_counts |= {file.fileid: file.pages for file in ws.files if file.pages}

    def read(self) -> list[Label]:
        readers: dict[tuple[str, ...], Callable[[Iterable[NumberedRow]], Iterable[Label]]] = {
            PAGE_COLUMNS: self._pages,
            REGION_COLUMNS: self._regions,
            LINK_COLUMNS: self._links,
            CODE_COLUMNS: self._codes,
            ("file", "page", "page_type"): self._pages,
            ("file", "page", "starts_document"): self._pages,
        }
        kind, rows = read_columns(self.path, list(readers))
        return list(list(readers.values())[kind](rows))

    def _fault(self, number: int, cause: object) -> UnbinderError:
        return UnbinderError(f"{self.path}, row {number}: {cause}. Nothing was imported.")

    def _number(self, number: int, row: Row, column: str) -> float:
        text = re.sub(r"[\s']", "", unicodedata.normalize("NFKC", row[column]))
        # The last separator is the decimal one, and any before it group thousands.
        text = re.sub(r"[.,](?=.*[.,])", "", text).replace(",", ".")
        if not re.fullmatch(r"[-+]?(\d{1,9}(\.\d*)?|\.\d+)([eE][-+]?\d{1,3})?", text):
            raise self._fault(number, f"{column} is {row[column]!r}, which is not a number")
        if abs(float(text)) >= LARGEST_NUMBER:
            raise self._fault(number, f"{column} is {row[column]!r}, which is too large for any page")
        return float(text)

    def _fileid(self, row: Row) -> str:
        """An id outranks a name. A sheet from `labels export` may hold labels of files that have been withdrawn."""
        for given in (row.get("fileid", "").lower(), row["file"].lower()):
            if given in self.page_counts or ("when" in row and FILEID.fullmatch(given)):
                return given
        if FILEID.fullmatch(given := row.get("fileid", "").lower()):
            raise UnbinderError(f"{row['file']} had the id {given}, and no file in the workspace has")
        return self.names.fileid(row["file"])

    def _page(self, number: int, row: Row) -> PageId:
        try:
            fileid = self._fileid(row)
        except UnbinderError as error:
            raise self._fault(number, error) from None
        count = self.page_counts.get(fileid, LARGEST_NUMBER if "when" in row else 0)
        # A spreadsheet may show page 1200 as 1,200 or 1.200, and page 12 as 12.0.
        grouped = len(row["page"]) > 4 and row["page"][-4] in ",. \u00a0\u202f'" and row["page"][-3:] != "000"
        page = self._number(number, {"page": row["page"][:-4] + row["page"][-3:]} if grouped else row, "page")
        if not page.is_integer() or not 1 <= page <= count:
            raise self._fault(number, f"{row['file']} has no page {row['page']}; its pages are 1 to {count}")
        return PageId(fileid, int(page))

    def _flag(self, number: int, row: Row, column: str) -> bool | None:
        text = row.get(column, "").casefold().removesuffix(".0").removesuffix(",0")
        if text and text not in YES | NO:
            raise self._fault(number, f"{column} is {row[column]!r}; write 1 or 0, yes or no, or leave it empty")
        return text in YES if text else None

    def _name(self, number: int, name: str, spelt: Spellings) -> str:
        if NO_NAME.fullmatch(name.strip()):
            raise self._fault(number, f"{name.strip()!r} is not a label; write one, or leave the cell empty")
        return spelt(name)

    def _pages(self, rows: Iterable[NumberedRow]) -> Iterable[PageLabel]:
        spelt = Spellings([UNKNOWN, *(label.page_type for label in self.ws.labels.pages().values())])
        labels: dict[PageId, tuple[int, PageLabel]] = {}
        for number, row in rows:
            if "nearest_type" in row and "labelled" in row:
                raise self._fault(number, PREDICTIONS + ", ".join(PAGE_COLUMNS))
            kind, starts = row.get("page_type"), self._flag(number, row, "starts_document")
            if self._flag(number, row, "confirmed"):
                kind = kind or row.get("suggested_type")
                starts = self._flag(number, row, "suggested_start") if starts is None else starts
            kind = spelt(kind) if kind and self._name(number, kind, spelt) != UNKNOWN else None
            if kind or starts is not None:
                label = PageLabel(self._page(number, row), kind, starts)
                first, earlier = labels.setdefault(label.page, (number, label))
                if earlier != label:
                    raise self._fault(number, f"row {first} labels the same page differently")
        return (label for _, label in labels.values())

    def _regions(self, rows: Iterable[NumberedRow]) -> Iterable[RegionLabel]:
        spelt = Spellings([OTHER, *(label.label for label in self.ws.labels.regions())])
        regions: dict[tuple[PageId, str | int], RegionLabel] = {}
        for number, row in rows:
            name = row["label"] or (row.get("suggested_label") if self._flag(number, row, "confirmed") else "")
            if not name:
                continue
            if row.get("source") == "tagger" and "kind" in row:
                raise self._fault(number, PREDICTIONS + ", ".join(REGION_COLUMNS))
            name = self._name(number, name, spelt)
            x0, y0, x1, y1 = (self._number(number, row, edge) for edge in EDGES)
            if grouped := [edge for edge in EDGES if re.fullmatch(r"[1-9],\d{3}", row[edge])]:
                cause = f"{grouped[0]} is {row[grouped[0]]}, which is ambiguous; write it without a comma"
                raise self._fault(number, cause)
            box = Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))
            page, joined = self._page(number, row), _region_number(row.get("region", ""))
            region = regions.setdefault((page, joined or number), RegionLabel(page, (), name, joined))
            if region.label != name:
                raise self._fault(number, f"region {joined} is labelled both {region.label} and {name}")
            regions[page, joined or number] = replace(region, boxes=(*region.boxes, box))
        return regions.values()

    def _links(self, rows: Iterable[NumberedRow]) -> Iterator[LinkLabel]:
        boxes = {(region.page, region.number): region.boxes for region in self.ws.labels.regions() if region.number}
        for number, row in rows:
            page, ends = self._page(number, row), [_region_number(row[end]) for end in LINK_COLUMNS[2:]]
            for end in ends:
                if (page, end) not in boxes:
                    raise self._fault(number, f"that page has no region {end!r}; import the regions sheet first")
            yield LinkLabel(page, boxes[page, ends[0]], boxes[page, ends[1]])

    def _codes(self, rows: Iterable[NumberedRow]) -> Iterator[CodeLabel]:
        spelt = Spellings([NO_CODES, *(code for label in self.ws.labels.codes() for code in label.codes)])
        for number, row in rows:
            if "has_front_page" in row and self.ws.models.latest("codes"):
                raise self._fault(number, PREDICTIONS + ", ".join(CODE_COLUMNS))
            if not (codes := {self._name(number, code, spelt) for code in row["codes"].split(";") if code.strip()}):
                continue
            if row.get("file") and row.get("page"):
                page = self._page(number, row)
            elif document := self.ws.pages.document(row["docid"].lower()):
                page = document.pages[0]
            else:
                raise self._fault(number, f"no document has the id {row['docid']!r}; export documents again")
            settles = bool(self._flag(number, row, "settles"))
            yield CodeLabel(page, tuple(sorted(codes - {NO_CODES})), row.get("coder") or self.who, settles)


def _region_number(text: str) -> str:
    return text.removesuffix(".0").removesuffix(",0")


def write_label_sheets(ws: Workspace, folder: Path) -> dict[str, int]:
    """One sheet for each kind, which `SheetReader` reads back. Returns the rows written to each."""
    names = ws.files.names()

    def place(page: PageId) -> tuple[str, int]:
        return names.get(page.fileid, page.fileid), page.number

    def origin(given: Attributed[Any]) -> tuple[str, str, str]:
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
        "codes": (
            (*CODE_COLUMNS, "file", "page", "coder", "settles"),
            [
                (c.page.docid, ";".join(c.codes) or NO_CODES, *place(c.page), c.coder, c.settles, *origin(a))
                for a in ws.labels.attributed(CodeLabel)
                for c in [a.label]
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
        remember(ws, path)
    return written
