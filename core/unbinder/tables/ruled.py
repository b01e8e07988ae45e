"""Tables found from their rules."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable

from unbinder.records.layout import Table
from unbinder.records.reading import Reading
from unbinder.tables.cells import Placed, build_table


def find_ruled_tables(reading: Reading, h: float) -> list[Table]:
    """Tables proposed by the page's rules. `h` is the page's median word height."""
    flat = [rule for rule in reading.rules if rule.width > rule.height]
    tables = []
    standing = [rule.padded(h / 3) for rule in reading.rules if rule.width <= rule.height]
    while standing:
        first = standing[0]
        across = [rule for rule in flat if rule.x_overlap(first) > 0 and rule.y_overlap(first) > 0]
        down = [rule for rule in standing if any(rule.x_overlap(a) > 0 and rule.y_overlap(a) > 0 for a in across)]
        standing = [rule for rule in standing[1:] if rule not in down]
        xs, ys = _lines((rule.cx for rule in down), h), _lines((rule.cy for rule in across), h)
        held = defaultdict(list)
        for index, word in enumerate(reading.words):
            row, col = bisect(ys, word.box.cy), bisect(xs, word.box.cx)
            if 0 < row < len(ys) and 0 < col < len(xs):
                held[row, col].append(index)
        if len(xs) > 2 and len(ys) > 2 and len(held) >= 4:
            placed = [Placed(row - 1, col - 1, row, col, tuple(words)) for (row, col), words in held.items()]
            tables.append(build_table(reading.words, placed, xs, ys, ruled=True))
    return tables


def _lines(positions: Iterable[float], h: float) -> list[float]:
    lines: list[float] = []
    for position in sorted(positions):
        if not lines or position - lines[-1] > h / 2:
            lines.append(position)
    return lines
