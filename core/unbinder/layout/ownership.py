"""Who owns each word. Detectors only propose, and their claims are settled here, once."""

from collections.abc import Callable, Iterable, Sequence
from statistics import median
from typing import NamedTuple

from unbinder.geometry import Box
from unbinder.layout.bands import Fragment, is_prose
from unbinder.layout.blocks import text_region
from unbinder.layout.columns import Part, find_columns
from unbinder.layout.figures.find import Figure
from unbinder.layout.lines import PageText, find_fragments, read_across, wrapped_lines
from unbinder.records.layout import Region, RegionKind, Table
from unbinder.records.reading import Reading
from unbinder.tables.unruled import find_unruled_tables

FILLED_SHARE = 0.4
"""A ruled grid with fewer of its cells filled may be the grid lines of a chart."""
COVERED_SHARE = 0.5
LABEL_INSIDE = 0.7
RUNNING_WORDS = 5

FigureFinder = Callable[[Sequence[Fragment], Sequence[Box]], Sequence[Figure]]


class Proposal(NamedTuple):
    """A region that another detector found, in upright coordinates."""

    kind: RegionKind
    box: Box


class Owners:
    """The regions granted so far, and the words still free."""

    def __init__(self, text: PageText) -> None:
        self._text = text
        self.regions: list[Region] = []
        self.free = set(range(len(text.words)))
        self._fragments: list[Fragment] | None = None

    @property
    def fragments(self) -> list[Fragment]:
        """Of the free words."""
        if self._fragments is None:
            self._fragments = find_fragments(self._text, sorted(self.free))
        return self._fragments

    def grant(self, region: Region) -> None:
        self.regions.append(region)
        self.set_aside(region.words)

    def set_aside(self, words: Iterable[int]) -> None:
        if gone := set(words):
            self.free -= gone
            self._fragments = None

    def grant_table(self, table: Table) -> None:
        """A table is granted whole or not at all."""
        if (words := _words(table)) and self.free.issuperset(words):
            lines = [line for cell in table.cells for line in wrapped_lines(self._text, cell.words)]
            rows: dict[int, list[str]] = {}
            for cell in table.cells:
                rows.setdefault(cell.row, []).extend(cell.text.split())
            text = "\n".join(" ".join(row) for row in rows.values() if row)
            self.grant(Region("table", table.box, text, tuple(lines), table))

    def grant_box(self, kind: RegionKind, box: Box | None, words: Iterable[int]) -> None:
        self.grant(text_region(kind, read_across(self._text, words), box))


def settle_proposals(
    owners: Owners, proposals: Sequence[Proposal], ruled: Sequence[Table], reading: Reading, text: PageText
) -> None:
    """Each proposal takes the free words within it. A proposed table gets its cells from our own detectors."""
    for kind, box in proposals:
        inside = [index for index in sorted(owners.free) if box.holds_centre(text.words[index].box)]
        if kind == "table":
            own = [table for table in ruled if box.holds_centre(table.box)]
            for table in own or find_unruled_tables(reading, inside, text.h):
                owners.grant_table(table)
        elif kind in ("chart", "photo", "drawing"):
            owners.grant_box(kind, box, inside)
        elif inside:
            owners.grant_box(kind, None, inside)


def settle_ruled_tables_and_figures(owners: Owners, ruled: Sequence[Table], find_figures: FigureFinder) -> None:
    """Ruled tables outrank figures, except a mostly empty grid that a figure covers."""
    sparse = []
    for table in ruled:
        if sum(bool(cell.words) for cell in table.cells) >= FILLED_SHARE * len(table.cells):
            owners.grant_table(table)
        else:
            sparse.append(table)
    figures = find_figures(owners.fragments, [region.box for region in owners.regions])
    for table in sparse:
        if all(table.box.share_inside(figure.box) < COVERED_SHARE for figure in figures):
            owners.grant_table(table)
    fragments = owners.fragments
    for figure in figures:
        labels = [fragment for fragment in fragments if fragment.box.share_inside(figure.box) >= LABEL_INSIDE]
        owners.grant_box(figure.kind, figure.box, (i for label in labels for i in label.words if i in owners.free))


def settle_unruled_tables(owners: Owners, reading: Reading, text: PageText, parts: Sequence[Part]) -> None:
    """Look at the whole page and then at each column, so that a false split between columns loses no table."""
    part_of = {index: place for place, part in enumerate(parts) for f in part.fragments for index in f.words}
    for table in find_unruled_tables(reading, sorted(owners.free), text.h):
        if not _all_prose(table, text) and not _takes_in_prose(table, parts, part_of):
            owners.grant_table(table)
    for part in parts if len(parts) > 1 else ():
        among = sorted(index for fragment in part.fragments for index in fragment.words if index in owners.free)
        for table in find_unruled_tables(reading, among, text.h):
            if not _all_prose(table, text):
                owners.grant_table(table)


def current_parts(owners: Owners, text: PageText) -> list[Part]:
    """The columns, with each region granted so far standing in them as one solid."""
    return find_columns(text, owners.fragments, [region.box for region in owners.regions])


def _words(table: Table) -> list[int]:
    return [index for cell in table.cells for index in cell.words]


def _all_prose(table: Table, text: PageText) -> bool:
    columns: dict[int, list[int]] = {}
    for cell in table.cells:
        if cell.words and cell.col_span == 1:
            columns.setdefault(cell.col, []).extend(cell.words)
    return all(is_prose(find_fragments(text, words)) for words in columns.values())


def _takes_in_prose(table: Table, parts: Sequence[Part], part_of: dict[int, int]) -> bool:
    """Whether a table that lies across a gutter has taken the running text of the next column for its cells."""
    words = set(_words(table))
    places = {part_of[index] for index in words}
    for place in places if len(places) > 1 else ():
        fragments = parts[place].fragments
        held = [fragment for fragment in fragments if fragment.words[0] in words]
        if is_prose(held) and len(held) < len(fragments) and median(len(f.words) for f in held) >= RUNNING_WORDS:
            return True
    return False
