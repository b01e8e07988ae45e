"""Words grouped into bands across the page, and into fragments within a band."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from unbinder.geometry import Box, enclose
from unbinder.prose import PROSE_WORDS, is_prose, is_running_line
from unbinder.records.reading import REDACTED, Word

DEFAULT_TEXT_HEIGHT = 10.0
# In text heights.
TALL_REDACTION = 1.8
"""A redaction taller than this may cover several lines."""
BESIDE_REDACTION = 2.0
FEW_LINES = 4.0


class Fragment(NamedTuple):
    """A run of words in one band with no wide gap."""

    box: Box
    words: tuple[int, ...]
    """Indexes into `Reading.words`, left to right."""


@dataclass(frozen=True, slots=True)
class Band:
    """The words whose vertical centres agree."""

    box: Box
    fragments: tuple[Fragment, ...]
    """Left to right."""

    @property
    def words(self) -> tuple[int, ...]:
        return tuple(index for fragment in self.fragments for index in fragment.words)


def text_height(words: Sequence[Word]) -> float:
    """`h`, the unit of every threshold: the median font size, or box height where no size is known."""
    visible = [word for word in words if word.text != REDACTED] or words
    heights = [height for word in visible if (height := word.size or word.box.height) > 0]
    return median(heights) if heights else DEFAULT_TEXT_HEIGHT


def line_boxes(words: Sequence[Word], among: Iterable[int], h: float) -> list[Box]:
    """The box of each of these words on its line, which only for a tall redaction is not its whole box."""
    chosen = [words[index] for index in among]
    return [_redaction_on_line(word.box, words, h) if word.text == REDACTED else word.box for word in chosen]


def _redaction_on_line(box: Box, words: Sequence[Word], h: float) -> Box:
    """The part of a redaction that is level with the first word beside it, or else its first line."""
    if box.height <= TALL_REDACTION * h:
        return box
    level = (other.box for other in words if not other.redacted and box.y0 < other.box.cy < box.y1)
    beside = (other for other in level if -BESIDE_REDACTION * h < other.x_overlap(box) < h / 2)
    line = min(beside, key=lambda other: other.cy, default=None) if box.height < FEW_LINES * h else None
    middle = line.cy if line else box.y0 + h / 2
    return box._replace(y0=middle - h / 2, y1=middle + h / 2)


def find_bands(words: Sequence[Word], among: Iterable[int], h: float, gap: float | None = None) -> list[Band]:
    """The bands of the words at these indexes, top to bottom. A gap of `gap` (by default `h`) ends a fragment."""
    indexes = list(dict.fromkeys(among))
    boxes = dict(zip(indexes, line_boxes(words, indexes, h), strict=True))
    rows = group_rows(list(boxes.values()), h)
    return [_band([indexes[place] for place in row], boxes, h if gap is None else gap) for row in rows]


def group_rows(boxes: Sequence[Box], h: float) -> list[list[int]]:
    """Indexes of the boxes whose vertical centres agree within `h / 2`, top to bottom."""
    centres = [(y0 + y1) * 0.5 for _, y0, _, y1 in boxes]
    rows: list[list[int]] = []
    row: list[int] = []
    total, reach = 0.0, h / 2
    for index in sorted(range(len(boxes)), key=centres.__getitem__):
        if not row or centres[index] - total / len(row) > reach:
            row, total = [], 0.0
            rows.append(row)
        row.append(index)
        total += centres[index]
    return rows


def _band(row: list[int], boxes: dict[int, Box], gap: float) -> Band:
    runs: list[list[int]] = []
    right = 0.0
    for index in sorted(row, key=lambda index: boxes[index].x0):
        box = boxes[index]
        if not runs or box.x0 - right >= gap:
            runs.append([])
            right = box.x1
        runs[-1].append(index)
        right = max(right, box.x1)
    fragments = tuple(Fragment(enclose(boxes[index] for index in run), tuple(run)) for run in runs)
    return Band(enclose(fragment.box for fragment in fragments), fragments)


def holds_prose(column: Sequence[Fragment]) -> bool:
    """Whether fragments that stand one under another are running text."""
    lines = [(len(fragment.words), fragment.box.width) for fragment in column]
    return bool(column) and is_prose(lines, enclose(fragment.box for fragment in column).width)


def runs_as_prose(fragment: Fragment, words: Sequence[Word]) -> bool:
    """Whether a fragment is worded as a line of running text is."""
    return len(fragment.words) >= PROSE_WORDS and is_running_line([words[index].text for index in fragment.words])
