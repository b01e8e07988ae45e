"""Some of a page's words, laid out as a page of their own and then put back among the rest."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from unbinder.geometry import Box, enclose
from unbinder.layout.assignment import table_text
from unbinder.layout.blocks import text_region
from unbinder.layout.page_text import line_of
from unbinder.layout.tables.phrases import without_leader
from unbinder.layout.tables.turned_headings import turned_headings
from unbinder.layout.tables.wording import is_value
from unbinder.records.layout import Cell, Region, Table
from unbinder.records.reading import Reading, Word

RAISED_REACH = 0.6
"""In font sizes: how far a footnote mark may stand from its word."""


@dataclass(frozen=True, slots=True)
class Excerpt:
    """A reading in which each word stands for some of the page's.

    A word stands for itself and its footnote marks, and one word for a whole heading that runs up a table. A struck
    word stands for none: it only keeps its line from falling apart.
    """

    page: Sequence[Word]
    reading: Reading
    sources: list[tuple[int, ...]]
    """For each of its words, indexes into `page`."""

    @classmethod
    def of(cls, reading: Reading, among: Sequence[int], h: float) -> "Excerpt":
        """The excerpt of the words at these indexes."""
        page = reading.words
        merged = dict(turned_headings(page, among, reading.rules, h))
        in_headings = set(chain.from_iterable(merged))
        merged |= {group: page[group[0]] for group in _with_footnote_marks(page, among, in_headings)}
        taken = set(chain.from_iterable(merged))
        groups = sorted([*merged, *[(index,) for index in among if index not in taken]])
        words = tuple([merged.get(group) or page[group[0]] for group in groups])
        if struck := {index for index in among if page[index].mark == "struck"}:
            groups = [tuple(index for index in group if index not in struck) for group in groups]
        return cls(page, replace(reading, words=words), groups)

    def restored(self, regions: Sequence[Region]) -> list[Region]:
        """The excerpt's regions, with indexes into the page's words."""
        if self.sources == list(zip(range(len(self.sources)))):
            return list(regions)
        return [region for region in map(self._region, regions) if region]

    def _words(self, indexes: Sequence[int]) -> tuple[int, ...]:
        return tuple(source for index in indexes for source in self.sources[index])

    def _region(self, region: Region) -> Region | None:
        lines = [line_of(self.page, on_page) for line in region.lines if (on_page := self._words(line.words))]
        if region.table:
            table = self._table(region.table)
            return Region("table", table.box, table_text(table), tuple(lines), table)
        if region.kind in ("text", "title", "list"):
            return text_region(region.kind, lines) if lines else None
        return text_region(region.kind, lines, region.box)

    def _table(self, table: Table) -> Table:
        cells = list(map(self._cell, table.cells))
        turned = [word.box for cell in cells for index in cell.words if (word := self.page[index]).turn]
        box = enclose([table.box, *turned])
        return replace(table, box=box, cells=tuple(_reaching(cell, table.box, box.y0) for cell in cells))

    def _cell(self, cell: Cell) -> Cell:
        on_page = self._words(cell.words)
        if len(on_page) == len(cell.words) == sum(bool(self.sources[index]) for index in cell.words):
            return replace(cell, words=on_page)
        words = [self.page[index] for index in on_page]
        bare = without_leader(" ".join(word.text for word in words if word.mark != "raised"))
        text = bare if is_value(bare) else without_leader(" ".join(word.text for word in words))
        return replace(cell, words=on_page, text=text, state=cell.state if on_page else "blank")


def _reaching(cell: Cell, table: Box, top: float) -> Cell:
    """A cell along the top of the table, drawn up to `top`."""
    return replace(cell, box=cell.box._replace(y0=top)) if cell.box.y0 == table.y0 else cell


def _with_footnote_marks(
    words: Sequence[Word], among: Sequence[int], taken: Collection[int]
) -> Iterator[tuple[int, ...]]:
    """Each word that has raised words after it, with them."""
    groups: dict[int, list[int]] = {}
    base_of: dict[int, int] = {}
    for mark in sorted((i for i in among if words[i].mark == "raised" and i not in taken), key=lambda i: words[i].box):
        before = _word_before(words, among, mark)
        if before is not None and before not in taken:
            base = base_of.get(before, before)
            base_of[mark] = base
            groups.setdefault(base, [base]).append(mark)
    return map(tuple, groups.values())


def _word_before(words: Sequence[Word], among: Sequence[int], mark: int) -> int | None:
    """The word that a footnote mark follows, if any."""
    box = words[mark].box
    gaps = {}
    for index in among:
        other = words[index].box
        if other.y0 < box.y1 and other.y1 > box.cy and other.x0 < box.x0:
            gap = abs(box.x0 - other.x1)
            if gap < RAISED_REACH * max(words[index].size, other.height):
                gaps[index] = gap
    return min(gaps, key=gaps.__getitem__, default=None)
