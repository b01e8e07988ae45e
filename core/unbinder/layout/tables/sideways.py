"""Tables printed sideways on a page whose other text is upright."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from unbinder.geometry import Box, Frame, enclose
from unbinder.layout.bands import text_height
from unbinder.layout.tables.classifier import TableClassifier
from unbinder.layout.word_shapes import is_tall, is_telling
from unbinder.records.layout import Table
from unbinder.records.reading import Reading, Word

Finder = Callable[[Reading, Sequence[int], float, TableClassifier], list[Table]]

MIN_SIDEWAYS = 6
MARGIN = 6.0
"""In text heights: the room for short words around those that are plainly sideways."""
SIDEWAYS_SHARE = 0.8


def either_way_up(
    find: Finder, reading: Reading, among: Sequence[int], h: float, classifier: TableClassifier
) -> list[Table]:
    """What `find` proposes, with sideways text turned upright for it. Boxes come back in the page's frame."""
    words = reading.words
    tables = find(reading, among, h, classifier)
    sideways = [index for index in among if is_tall(words[index]) and is_telling(words[index])]
    if len(sideways) >= MIN_SIDEWAYS:
        page = reading.frame.upright
        frame = Frame(page.width, page.height, turn=90 if _reads_upwards([words[i] for i in sorted(sideways)]) else 270)
        window = enclose(words[index].box for index in sideways).padded(MARGIN * h)
        inside = [
            i for i in among if window.holds_centre(words[i].box) and (is_tall(words[i]) or not is_telling(words[i]))
        ]
        turned = _turned(reading, frame)
        # What is declined on its side would be recorded in the wrong place.
        found = find(turned, inside, text_height([turned.words[index] for index in sideways]), TableClassifier())
        tables = [table for table in tables if not _is_sideways(table, words)]
        found = [_turned_back(table, frame) for table in found]
        clear = [table for table in found if not any(table.box.shared_area(other.box) for other in tables)]
        tables += [table for table in clear if _is_sideways(table, words)]
    return sorted(tables, key=lambda table: (table.box.y0, table.box.x0))


def _is_sideways(table: Table, words: Sequence[Word]) -> bool:
    telling = [words[index] for cell in table.cells for index in cell.words if is_telling(words[index])]
    return sum(map(is_tall, telling)) > SIDEWAYS_SHARE * len(telling)


def _reads_upwards(words: Sequence[Word]) -> bool:
    """Whether sideways words run up the page, going by the source's order.

    Within a line words follow the text, and lines follow one another across it.
    """
    votes = 0
    for before, after in pairwise(word.box for word in words):
        rightward = after.cx - before.cx
        step = before.cy - after.cy if abs(rightward) < before.width / 2 else rightward
        votes += (step > 0) - (step < 0)
    return votes >= 0


def _turned(reading: Reading, frame: Frame) -> Reading:
    def turn(boxes: Sequence[Box]) -> tuple[Box, ...]:
        return tuple(map(frame.to_upright, boxes))

    return replace(
        reading,
        words=tuple(replace(word, box=frame.to_upright(word.box)) for word in reading.words),
        redactions=tuple(replace(mark, box=frame.to_upright(mark.box)) for mark in reading.redactions),
        checkboxes=tuple(replace(mark, box=frame.to_upright(mark.box)) for mark in reading.checkboxes),
        rules=turn(reading.rules),
        shades=turn(reading.shades),
        curves=turn(reading.curves),
    )


def _turned_back(table: Table, frame: Frame) -> Table:
    cells = tuple(replace(cell, box=frame.to_page(cell.box)) for cell in table.cells)
    return replace(table, box=frame.to_page(table.box), cells=cells)
