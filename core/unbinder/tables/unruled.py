"""Tables found from the alignment of their words."""

from collections.abc import Sequence
from itertools import groupby

from unbinder.geometry import enclose
from unbinder.records.layout import Table
from unbinder.records.reading import Reading
from unbinder.tables.cells import Placed, build_table


def find_unruled_tables(reading: Reading, among: Sequence[int], h: float) -> list[Table]:
    """Tables proposed by the words at the indexes `among`. `h` is the page's median word height."""
    words = reading.words
    bands: list[list[int]] = []
    for index in sorted(among, key=lambda i: words[i].box.cy):
        if not bands or words[index].box.cy - words[bands[-1][0]].box.cy > h / 2:
            bands.append([])
        bands[-1].append(index)
    rows = []
    for band in bands:
        row: list[list[int]] = []
        for index in sorted(band, key=lambda i: words[i].box.x0):
            if not row or words[index].box.x0 - words[row[-1][-1]].box.x1 > h:
                row.append([])
            row[-1].append(index)
        rows.append(row)
    tables = []
    for count, group in groupby(rows, len):
        run = list(group)
        if count < 4 or len(run) < 3:
            continue
        box = enclose(words[i].box for row in run for cell in row for i in cell)
        xs = [min(words[row[col][0]].box.x0 for row in run) for col in range(count)] + [box.x1]
        ys = [words[row[0][0]].box.y0 for row in run] + [box.y1]
        placed = [Placed(r, c, r + 1, c + 1, tuple(cell)) for r, row in enumerate(run) for c, cell in enumerate(row)]
        tables.append(build_table(words, placed, xs, ys, ruled=False))
    return tables
