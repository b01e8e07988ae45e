"""Who owns each word. Detectors only propose, and their claims are settled here, once."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from unbinder.geometry import Box
from unbinder.layout.bands import Fragment
from unbinder.layout.blocks import text_region
from unbinder.layout.columns import Part, find_columns
from unbinder.layout.figures.find import Figure
from unbinder.layout.figures.ink import CONFIDENT
from unbinder.layout.lines import PageText, find_fragments, find_sideways_lines, read_across, wrapped_lines
from unbinder.layout.prose_columns import has_running_lines, may_hold_columns, prose_columns
from unbinder.layout.tables.judge import Judge
from unbinder.layout.tables.ruled import find_ruled_tables
from unbinder.layout.tables.unruled import find_unruled_tables
from unbinder.records.layout import Region, RegionKind, Table
from unbinder.records.reading import Reading

COVERED_SHARE = 0.4
LABEL_INSIDE = 0.7
TURNED_CELLS = 3
FILLED_CELLS = 0.4
WORDED_AREA = 0.15

FigureFinder = Callable[[Sequence[Fragment], Sequence[Box]], Sequence[Figure]]


class Proposal(NamedTuple):
    """A region that another detector found, in upright coordinates."""

    kind: RegionKind
    box: Box


def table_words(table: Table) -> list[int]:
    return [index for cell in table.cells for index in cell.words]


def table_text(table: Table) -> str:
    """One line for each row."""
    rows: dict[int, list[str]] = {}
    for cell in table.cells:
        rows.setdefault(cell.row, []).extend(cell.text.split())
    return "\n".join(" ".join(row) for row in rows.values() if row)


class Owners:
    """The regions granted so far, and the words still free."""

    def __init__(self, text: PageText, judge: Judge) -> None:
        self._text = text
        self.judge = judge
        self.regions: list[Region] = []
        self.free = set(range(len(text.words)))
        self._fragments: list[Fragment] | None = None
        self._parts: list[Part] | None = None

    @property
    def fragments(self) -> list[Fragment]:
        """Of the free words."""
        if self._fragments is None:
            self._fragments = find_fragments(self._text, sorted(self.free))
        return self._fragments

    @property
    def parts(self) -> list[Part]:
        """The columns of the free words, with each region granted so far standing in them as one solid."""
        if self._parts is None:
            self._parts = find_columns(self._text, self.fragments, [region.box for region in self.regions])
        return self._parts

    def grant(self, region: Region) -> None:
        self.regions.append(region)
        self._parts = None
        self.set_aside(region.words)

    def set_aside(self, words: Iterable[int]) -> None:
        if not (gone := set(words)):
            return
        self.free -= gone
        self._parts = None
        if self._fragments is not None:
            left = [fragment for fragment in self._fragments if not gone.issuperset(fragment.words)]
            self._fragments = left if all(gone.isdisjoint(fragment.words) for fragment in left) else None

    def grant_table(self, table: Table) -> None:
        """A table is granted whole or not at all, and never if it holds a word twice."""
        if (words := table_words(table)) and len(self.free.intersection(words)) == len(words):
            lines = [line for cell in table.cells for line in wrapped_lines(self._text, cell.words)]
            self.grant(Region("table", table.box, table_text(table), tuple(lines), table))

    def grant_box(self, kind: RegionKind, box: Box | None, words: Iterable[int]) -> None:
        self.grant(text_region(kind, read_across(self._text, words), box))


def propose_ruled_tables(owners: Owners, reading: Reading, text: PageText) -> list[Table]:
    """The rules above columns of prose are tried apart from the rest.

    The rule under a running head would otherwise pair with those of a table at the foot, and enclose the whole page.
    """
    prose = None
    if reading.rules and may_hold_columns(text) and has_running_lines(owners.fragments, text):
        prose = prose_columns(owners.parts, text)
    if prose is None:
        return find_ruled_tables(reading, text.h, owners.judge)

    def half(upper: bool) -> Reading:
        def belongs(box: Box) -> bool:
            return (box.cy < prose.y0 and box.x_overlap(prose) > 0) == upper

        return replace(
            reading, rules=tuple(filter(belongs, reading.rules)), shades=tuple(filter(belongs, reading.shades))
        )

    return [table for upper in (True, False) for table in find_ruled_tables(half(upper), text.h, owners.judge)]


def settle_proposals(
    owners: Owners, proposals: Sequence[Proposal], ruled: Sequence[Table], reading: Reading, text: PageText
) -> None:
    """Each proposal takes the free words within it. A proposed table gets its cells from our own detectors."""
    for kind, box in proposals:
        inside = [index for index in sorted(owners.free) if box.holds_centre(text.words[index].box)]
        if kind == "table":
            own = [table for table in ruled if box.holds_centre(table.box)]
            for table in own or find_unruled_tables(reading, inside, text.h, owners.judge):
                owners.grant_table(table)
        elif kind in ("chart", "photo", "drawing"):
            owners.grant_box(kind, box, inside)
        elif inside:
            owners.grant_box(kind, None, inside)


def settle_ruled_tables_and_figures(
    owners: Owners, ruled: Sequence[Table], text: PageText, find_figures: FigureFinder
) -> None:
    """Ruled tables outrank figures, except a nearly empty grid that a figure fills: a chart's lines, or a frame."""
    sparse = []
    for table in ruled:
        if _is_sparse(table, text):
            sparse.append(table)
        else:
            owners.grant_table(table)
    figures = find_figures(owners.fragments, [region.box for region in owners.regions])
    for table in sparse:
        if sum(table.box.share_inside(figure.box) for figure in figures) < COVERED_SHARE:
            owners.grant_table(table)
    for figure in figures:
        labels = [fragment for fragment in owners.fragments if fragment.box.share_inside(figure.box) >= LABEL_INSIDE]
        owners.grant_box(figure.kind, figure.box, (index for label in labels for index in label.words))


def _is_sparse(table: Table, text: PageText) -> bool:
    """Whether there is room in the table for a figure."""
    filled = sum(bool(cell.words) for cell in table.cells)
    words = [text.words[index] for index in table_words(table)]
    worded = sum(word.box.area for word in words if word.confidence >= CONFIDENT)
    return filled < FILLED_CELLS * len(table.cells) or worded < WORDED_AREA * table.box.area


def settle_sideways_text(owners: Owners, reading: Reading, text: PageText) -> list[Region]:
    """Grant the tables that lie on their side, and return the other lines that do.

    Those are set aside, or one stamp down the margin would break every paragraph beside it.
    """
    turned = {line.words[0] for line in find_sideways_lines(text, owners.free)}
    for table in find_unruled_tables(reading, sorted(owners.free), text.h) if len(turned) >= TURNED_CELLS else ():
        if len(turned.intersection(table_words(table))) >= TURNED_CELLS:
            owners.grant_table(table)
    lines = find_sideways_lines(text, owners.free) if turned else []
    owners.set_aside(index for line in lines for index in line.words)
    return [text_region("text", [line]) for line in lines]


def settle_unruled_tables(owners: Owners, reading: Reading, text: PageText, parts: Sequence[Part]) -> None:
    """Look at the whole page and then at each column, so that a false split between columns loses no table."""
    for scope in [parts, *([part] for part in parts if len(parts) > 1)]:
        among = sorted(i for part in scope for fragment in part.fragments for i in fragment.words if i in owners.free)
        for table in find_unruled_tables(reading, among, text.h, owners.judge):
            owners.grant_table(table)
