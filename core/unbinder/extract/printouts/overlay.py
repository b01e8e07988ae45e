"""Laying what a printout's template found over what the page gave by itself: its layout, and its fields."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from unbinder.geometry import enclose
from unbinder.records.documents import ParsedPage
from unbinder.records.fields import Field
from unbinder.records.layout import Layout, Line, Region, Table
from unbinder.records.printouts import IN_COLUMN, UNPLACED, PrintoutPage


def with_printout_tables(page: ParsedPage, printout: PrintoutPage) -> ParsedPage:
    """The page with the printout's tables, in place of the regions that had their words. It is read top down."""
    if not printout.words:
        return page
    taken: set[int] = set()
    regions = [_table_region(page, table, taken) for table in printout.tables]
    claimed = set(printout.words)
    for region in page.layout.regions:
        if (claimed if region.table else taken).isdisjoint(region.words):
            regions.append(region)
        else:
            lines = _lines(page, [[word for word in line.words if word not in taken] for line in region.lines])
            regions += (Region("text", line.box, line.text, (line,)) for line in lines)
    return replace(page, layout=Layout(tuple(sorted(regions, key=lambda region: (region.box.y0, region.box.x0)))))


def _table_region(page: ParsedPage, table: Table, taken: set[int]) -> Region:
    """A region for the table, whose words are added to `taken`."""
    rows = []
    for _, cells in groupby(table.cells, key=lambda cell: cell.row):
        rows.append([word for word in dict.fromkeys(w for cell in cells for w in cell.words) if word not in taken])
        taken.update(rows[-1])
    lines = tuple(_lines(page, rows))
    return Region("table", table.box, "\n".join(line.text for line in lines), lines, table)


def _lines(page: ParsedPage, rows: Sequence[Sequence[int]]) -> Iterator[Line]:
    for row in filter(None, rows):
        words = [page.reading.words[index] for index in row]
        yield Line(enclose(word.box for word in words), tuple(row), " ".join(word.text for word in words))


def with_printout_fields(fields: Sequence[Field], printout: PrintoutPage) -> list[Field]:
    """The records' values that are in no table, in place of what was read there as a form. Tagged links stay."""
    claimed, linked = set(printout.words), {word for each in fields if each.source == "link" for word in each.words}
    values = (value for record in printout.records for value in record.values)
    return [
        *(each for each in fields if each.source in ("link", "checkbox") or claimed.isdisjoint(each.words)),
        *(each for each in values if each.source not in (IN_COLUMN, UNPLACED) and linked.isdisjoint(each.words)),
    ]
