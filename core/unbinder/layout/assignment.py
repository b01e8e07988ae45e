"""Assigning each word to one region. Detectors only propose regions, and their conflicts are decided here."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from unbinder.geometry import Box
from unbinder.layout.bands import Fragment
from unbinder.layout.blocks import text_region
from unbinder.layout.columns import Part, find_columns
from unbinder.layout.figures.find import Figure
from unbinder.layout.figures.ink import CONFIDENT
from unbinder.layout.lines import find_fragments, find_sideways_lines, read_across, wrapped_lines
from unbinder.layout.page_text import PageText
from unbinder.layout.prose_columns import has_running_lines, may_hold_columns, prose_columns
from unbinder.layout.tables.classifier import TableClassifier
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


class Assignment:
    """The regions accepted so far, and the words still free."""

    def __init__(self, text: PageText, classifier: TableClassifier) -> None:
        self._text = text
        self.classifier = classifier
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
        """The columns of the free words, with each region accepted so far standing in them as one obstacle."""
        if self._parts is None:
            self._parts = find_columns(self._text, self.fragments, [region.box for region in self.regions])
        return self._parts

    def add(self, region: Region) -> None:
        """Accept a region, which takes its words."""
        self.regions.append(region)
        self._parts = None
        self.set_aside(region.words)

    def set_aside(self, words: Iterable[int]) -> None:
        """Take words out of the free ones, without giving them a region."""
        if not (gone := set(words)):
            return
        self.free -= gone
        self._parts = None
        if self._fragments is not None:
            left = [fragment for fragment in self._fragments if not gone.issuperset(fragment.words)]
            self._fragments = left if all(gone.isdisjoint(fragment.words) for fragment in left) else None

    def add_table(self, table: Table) -> None:
        """Accept a table, if it holds only free words and none of them twice."""
        if (words := table_words(table)) and len(self.free.intersection(words)) == len(words):
            lines = [line for cell in table.cells for line in wrapped_lines(self._text, cell.words)]
            self.add(Region("table", table.box, table_text(table), tuple(lines), table))

    def add_text(self, kind: RegionKind, box: Box | None, words: Iterable[int]) -> None:
        """Accept a region of these words, read row by row. With no box, it is just large enough for them."""
        self.add(text_region(kind, read_across(self._text, words), box))


def propose_ruled_tables(assignment: Assignment, reading: Reading, text: PageText) -> list[Table]:
    """The tables that the ruling lines suggest.

    The rules above columns of prose are tried apart from the rest.

    The rule under a running head would otherwise pair with those of a table at the foot, and enclose the whole page.
    """
    prose = None
    if reading.rules and may_hold_columns(text) and has_running_lines(assignment.fragments, text):
        prose = prose_columns(assignment.parts, text)
    if prose is None:
        return find_ruled_tables(reading, text.h, assignment.classifier)

    def half(upper: bool) -> Reading:
        def belongs(box: Box) -> bool:
            return (box.cy < prose.y0 and box.x_overlap(prose) > 0) == upper

        return replace(
            reading, rules=tuple(filter(belongs, reading.rules)), shades=tuple(filter(belongs, reading.shades))
        )

    return [table for upper in (True, False) for table in find_ruled_tables(half(upper), text.h, assignment.classifier)]


def assign_proposals(
    assignment: Assignment, proposals: Sequence[Proposal], ruled: Sequence[Table], reading: Reading, text: PageText
) -> None:
    """Give each proposal the free words within it. A proposed table gets its cells from the built-in detectors."""
    for kind, box in proposals:
        inside = [index for index in sorted(assignment.free) if box.holds_centre(text.words[index].box)]
        if kind == "table":
            found = [table for table in ruled if box.holds_centre(table.box)]
            for table in found or find_unruled_tables(reading, inside, text.h, assignment.classifier):
                assignment.add_table(table)
        elif kind in ("chart", "photo", "drawing"):
            assignment.add_text(kind, box, inside)
        elif inside:
            assignment.add_text(kind, None, inside)


def assign_ruled_tables_and_figures(
    assignment: Assignment, ruled: Sequence[Table], text: PageText, find_figures: FigureFinder
) -> None:
    """Accept the ruled tables and the figures.

    Ruled tables outrank figures, except a nearly empty grid that a figure fills: a chart's lines, or a frame.
    """
    sparse = []
    for table in ruled:
        if _is_sparse(table, text):
            sparse.append(table)
        else:
            assignment.add_table(table)
    figures = find_figures(assignment.fragments, [region.box for region in assignment.regions])
    for table in sparse:
        if sum(table.box.share_inside(figure.box) for figure in figures) < COVERED_SHARE:
            assignment.add_table(table)
    for figure in figures:
        labels = [
            fragment for fragment in assignment.fragments if fragment.box.share_inside(figure.box) >= LABEL_INSIDE
        ]
        assignment.add_text(figure.kind, figure.box, (index for label in labels for index in label.words))


def _is_sparse(table: Table, text: PageText) -> bool:
    """Whether there is room in the table for a figure."""
    filled = sum(bool(cell.words) for cell in table.cells)
    words = [text.words[index] for index in table_words(table)]
    worded = sum(word.box.area for word in words if word.confidence >= CONFIDENT)
    return filled < FILLED_CELLS * len(table.cells) or worded < WORDED_AREA * table.box.area


def assign_sideways_text(assignment: Assignment, reading: Reading, text: PageText) -> list[Region]:
    """Accept the tables that lie on their side, and return the other lines that do.

    Those are set aside, or one stamp down the margin would break every paragraph beside it.
    """
    turned = {line.words[0] for line in find_sideways_lines(text, assignment.free)}
    for table in find_unruled_tables(reading, sorted(assignment.free), text.h) if len(turned) >= TURNED_CELLS else ():
        if len(turned.intersection(table_words(table))) >= TURNED_CELLS:
            assignment.add_table(table)
    lines = find_sideways_lines(text, assignment.free) if turned else []
    assignment.set_aside(index for line in lines for index in line.words)
    return [text_region("text", [line]) for line in lines]


def assign_unruled_tables(assignment: Assignment, reading: Reading, text: PageText, parts: Sequence[Part]) -> None:
    """Accept the unruled tables of the whole page and then of each column, so that a false split loses none."""
    for scope in [parts, *([part] for part in parts if len(parts) > 1)]:
        among = sorted(
            i for part in scope for fragment in part.fragments for i in fragment.words if i in assignment.free
        )
        for table in find_unruled_tables(reading, among, text.h, assignment.classifier):
            assignment.add_table(table)
