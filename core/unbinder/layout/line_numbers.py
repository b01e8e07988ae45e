"""Line numbers down the margin of a pleading or a transcript, and the small pages that several sets of them mark."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from unbinder.geometry import Box, enclose
from unbinder.layout.bands import Band, find_bands
from unbinder.layout.lines import MARKER
from unbinder.records.reading import Reading, Word

MIN_NUMBERS = 8
MAX_MISSED = 3
"""Numbers in a row that OCR may lose without ending the count."""
OPEN_RUNS = 3
LONGEST_NUMBER = 3
STRAY_SHARE = 0.2
ROW_SHARE = 0.4
RUN_ON_SHARE = 0.2
BLANK_LINES = 2
# In text heights.
ALIGNED = 0.8
WIDEST_PITCH = 5.0
CELL_GAP = 2.0
# In line pitches.
PAGE_MARGIN = 2.5

_NUMBER = re.compile(r"[0-9]{1,3}")
_TIME = re.compile(r"\d\d?:\d\d(:\d\d)?(?i:[ap]m)?")
_TURN = re.compile(r"[QA][.:]?")
_PAGE_NUMBER = re.compile(r"(?i:page ?)?([0-9]{1,5})")


@dataclass(frozen=True, slots=True)
class LineNumbers:
    """One count down a margin."""

    box: Box
    words: tuple[int, ...]
    pitch: float


def find_line_numbers(reading: Reading, among: Sequence[int], h: float) -> list[LineNumbers]:
    """Whole numbers that count down the left of running text. The numbered rows of a table or a list are left alone."""
    words = reading.words
    numbers = [index for index in among if _NUMBER.fullmatch(words[index].text)]
    if len(numbers) < MIN_NUMBERS:
        return []
    runs = (run for column in _columns(words, numbers, h) for run in _sequences(words, column, h))
    counts = [_with_misread(run, words, among, h) for run in runs if len(run) >= MIN_NUMBERS]
    found: list[LineNumbers] = []
    for count in counts:
        after_another = any(other.box.y_overlap(count.box) > 0 for other in found)
        if (after_another or _in_margin(count, words, among)) and _numbers_text(count, counts, reading, among, h):
            found.append(count)
    return found


def small_pages(counts: Sequence[LineNumbers], reading: Reading, among: Sequence[int], h: float) -> list[list[int]]:
    """The words above the small pages, those of each small page in order, and those below them."""
    words = reading.words
    boxes = [_page_box(count, counts, reading, among, h) for count in counts]
    held: list[list[int]] = [[] for _ in counts]
    head: list[int] = []
    foot: list[int] = []
    top = min(box.y1 for box in boxes)
    for index in among:
        inside = (page for page, box in zip(held, boxes, strict=True) if box.holds_centre(words[index].box))
        next(inside, head if words[index].box.cy < top else foot).append(index)
    printed = [_page_number(words, page, count, h) for page, count in zip(held, counts, strict=True)]
    if None not in printed and len(set(printed)) == len(printed):
        held = [page for _, page in sorted(zip(printed, held, strict=True))]
    return [head, *held, foot]


def _columns(words: Sequence[Word], numbers: Sequence[int], h: float) -> Iterator[list[int]]:
    """Numbers that stand under one another, top to bottom. The columns come from left to right."""
    columns: list[list[int]] = []
    for index in sorted(numbers, key=lambda index: words[index].box.cx):
        if not columns or words[index].box.cx - words[columns[-1][-1]].box.cx > ALIGNED * h:
            columns.append([])
        columns[-1].append(index)
    return (sorted(column, key=lambda index: words[index].box.cy) for column in columns if len(column) >= MIN_NUMBERS)


def _sequences(words: Sequence[Word], column: Sequence[int], h: float) -> list[list[int]]:
    """The runs of a column whose numbers rise at an even pitch."""

    def follows(above: Word, word: Word) -> bool:
        step = int(word.text) - int(above.text)
        spaced = 0 < step <= MAX_MISSED + 1 and ALIGNED * h < (word.box.cy - above.box.cy) / step < WIDEST_PITCH * h
        return spaced and abs(word.box.cx - above.box.cx) < ALIGNED * h

    runs: list[list[int]] = []
    for index in column:
        fitting = [run for run in runs[-OPEN_RUNS:] if follows(words[run[-1]], words[index])]
        if fitting:
            max(fitting, key=len).append(index)
        else:
            runs.append([index])
    return runs


def _with_misread(run: Sequence[int], words: Sequence[Word], among: Sequence[int], h: float) -> LineNumbers:
    """The count with whatever else stands in its column, such as a 1 that OCR took for a letter."""
    pitch = median(
        (words[b].box.cy - words[a].box.cy) / (int(words[b].text) - int(words[a].text)) for a, b in pairwise(run)
    )
    box = enclose(words[index].box for index in run)
    missed = int(words[run[0]].text) - 1
    column = Box(box.x0, box.y0 - pitch * missed * (missed <= MAX_MISSED), box.x1, box.y1 + pitch).padded(h / 4, 0)
    members = [
        index for index in among if column.holds_centre(words[index].box) and len(words[index].text) <= LONGEST_NUMBER
    ]
    members.sort(key=lambda index: words[index].box.cy)
    return LineNumbers(enclose(words[index].box for index in members), tuple(members), pitch)


def _in_margin(count: LineNumbers, words: Sequence[Word], among: Sequence[int]) -> bool:
    """Whether nothing stands to its left but the times that a transcript may have there."""
    margin = count.box._replace(x0=float("-inf"), x1=count.box.x0)
    left = [words[index] for index in among if margin.holds_centre(words[index].box) and not words[index].turn]
    return sum(len(word.text) > 1 and not _TIME.fullmatch(word.text) for word in left) <= STRAY_SHARE * len(count.words)


def _next_margin(count: LineNumbers, counts: Sequence[LineNumbers]) -> float:
    beside = (other.box for other in counts if other.box.y_overlap(count.box) > 0)
    return min((box.x0 for box in beside if box.x0 > count.box.x1), default=float("inf"))


def _numbers_text(
    count: LineNumbers, counts: Sequence[LineNumbers], reading: Reading, among: Sequence[int], h: float
) -> bool:
    """Whether what stands beside the count is running text, which its numbers take no notice of."""
    words = reading.words
    area = count.box.padded(0, h / 2)._replace(x0=count.box.x1, x1=_next_margin(count, counts))
    bands = find_bands(words, (i for i in among if area.holds_centre(words[i].box)), h, CELL_GAP * h)
    ruled = sum(area.y0 < r.cy < area.y1 and r.x0 < area.x0 + h < r.x1 - CELL_GAP * h for r in reading.rules)
    if not bands or ruled > ROW_SHARE * len(count.words):
        return False
    if sum(_has_cells(band, words) for band in bands) > ROW_SHARE * len(bands):
        return False
    starts = [words[band.words[0]].text for band in bands]
    running = sum(start[0].islower() or bool(_TURN.fullmatch(start)) for start in starts)
    heights = [band.box.cy for band in bands]
    blank = sum(
        bisect_left(heights, y - h) == bisect_left(heights, y + h) for y in (words[i].box.cy for i in count.words)
    )
    return running >= RUN_ON_SHARE * len(bands) or blank >= BLANK_LINES


def _has_cells(band: Band, words: Sequence[Word]) -> bool:
    texts = [" ".join(words[index].text for index in fragment.words) for fragment in band.fragments]
    marks = (_TURN, _TIME, MARKER)
    return sum(any(map(str.isalnum, text)) and not any(mark.fullmatch(text) for mark in marks) for text in texts) > 1


def _page_box(
    count: LineNumbers, counts: Sequence[LineNumbers], reading: Reading, among: Sequence[int], h: float
) -> Box:
    """The box of the small page that a count numbers."""
    first = not any(other.box.y_overlap(count.box) > 0 and other.box.x1 < count.box.x0 for other in counts)
    left = float("-inf") if first else count.box.x0 - h / 2
    right = _next_margin(count, counts) - h / 2
    stack = sorted((other.box for other in counts if other.box.x_overlap(count.box) > -h), key=lambda box: box.y0)
    place, margin = stack.index(count.box), PAGE_MARGIN * count.pitch
    cuts = [_page_break(Box(count.box.x0, a.y1, right, b.y0), reading, among) for a, b in pairwise(stack)]
    edges = [stack[0].y0 - margin, *cuts, stack[-1].y1 + margin]
    return Box(left, edges[place], right, edges[place + 1])


def _page_break(gap: Box, reading: Reading, among: Sequence[int]) -> float:
    """Where one small page ends and the one under it starts: at a rule, or else in the widest blank."""
    rules = [rule for rule in reading.rules if gap.y0 < rule.cy < gap.y1 and rule.x_overlap(gap) > rule.height]
    if rules:
        return max(rules, key=lambda rule: rule.width).cy
    boxes = (reading.words[index].box for index in among)
    between = sorted(box.cy for box in boxes if gap.holds_centre(box))
    return sum(max(pairwise([gap.y0, *between, gap.y1]), key=lambda ends: ends[1] - ends[0])) / 2


def _page_number(words: Sequence[Word], held: Sequence[int], count: LineNumbers, h: float) -> int | None:
    """The number printed above or below a small page, if any."""
    outside = (index for index in held if words[index].box.y_overlap(count.box) < 0)
    fragments = (fragment for band in find_bands(words, outside, h) for fragment in band.fragments)
    texts = (" ".join(words[index].text for index in fragment.words) for fragment in fragments)
    return next((int(found[1]) for found in map(_PAGE_NUMBER.fullmatch, texts) if found), None)
