"""Lines of text cut into phrases: the runs of words that no column boundary divides."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from unbinder.geometry import Box, enclose
from unbinder.layout.bands import group_rows, line_boxes
from unbinder.layout.tables.wording import is_amount, is_bullet
from unbinder.records.reading import REDACTED, Word

# In text heights, but for the gap in characters: a typewriter's space is as wide as its letters.
PHRASE_GAP = 0.7
PHRASE_GAP_IN_CHARACTERS = 1.5
AMOUNT_GAP_IN_CHARACTERS = 0.95
# In phrase gaps.
RIVER = 1.7
BULLET_GAP = 3.5
SHORT_PAIR = 4
"""Two words with no more letters than this between them may be codes in neighbouring cells."""
LEADER = re.compile(r"(?:[.·_]\s?){4,}$|…{2,}\.*$")
_CURRENCY = frozenset("$€£¥")
_DOTS = tuple("._…·")

_Run = list[tuple[Box, int]]
"""Words from left to right, each as its box on the line and its index."""


class Phrase(NamedTuple):
    box: Box
    words: tuple[int, ...]
    text: str
    bold: bool


class TextLine(NamedTuple):
    box: Box
    y: float
    """The height on the page of its words, which a tall word or a superscript does not move."""
    phrases: tuple[Phrase, ...]

    @property
    def words(self) -> list[int]:
        return [index for phrase in self.phrases for index in phrase.words]


class _Gaps(NamedTuple):
    """The spaces beyond which a phrase ends, and beyond which two amounts are apart. The second is the smaller."""

    phrase: float
    amount: float

    @classmethod
    def of(cls, words: Sequence[Word], h: float) -> "_Gaps":
        widths = [(word.box.x1 - word.box.x0) / len(word.text) for word in words if word.text not in ("", REDACTED)]
        character = min(median(widths), h) if widths else h / 2
        return cls(max(PHRASE_GAP * h, PHRASE_GAP_IN_CHARACTERS * character), AMOUNT_GAP_IN_CHARACTERS * character)


def find_lines(words: Sequence[Word], among: Sequence[int], h: float, verticals: Sequence[Box] = ()) -> list[TextLine]:
    """The lines of these words, top to bottom. A wide gap or one of the vertical rules ends a phrase."""
    if not among:
        return []
    boxes = _boxes_on_lines(words, among, h)
    gaps = _Gaps.of([words[index] for index in among], h)
    lines = []
    for group in group_rows(boxes, h):
        # The group is in order of height, so its median is in its middle.
        y = (boxes[group[(len(group) - 1) // 2]].cy + boxes[group[len(group) // 2]].cy) / 2
        dividers = sorted([(x0 + x1) * 0.5 for x0, y0, x1, y1 in verticals if y0 <= y <= y1])
        placed = sorted([(boxes[place], among[place]) for place in group])
        phrases = tuple([_phrase(words, run) for run in _runs(words, placed, dividers, gaps)])
        lines.append(TextLine(enclose([phrase.box for phrase in phrases]), y, phrases))
    return lines


def usual_space(words: Sequence[Word], lines: Sequence[TextLine], h: float) -> float:
    """The width of a space between two words of one phrase."""
    pairs = (pair for line in lines for phrase in line.phrases for pair in pairwise(phrase.words))
    return median([words[right].box.x0 - words[left].box.x1 for left, right in pairs] or [h / 4])


def part_of(words: Sequence[Word], phrase: Phrase, start: int, end: int) -> Phrase:
    """The phrase made of some of this one's words."""
    on_line = {"y0": phrase.box.y0, "y1": phrase.box.y1}
    return _phrase(words, [(words[index].box._replace(**on_line), index) for index in phrase.words[start:end]])


def _boxes_on_lines(words: Sequence[Word], among: Sequence[int], h: float) -> list[Box]:
    """The words' boxes. A redaction joins the first line it covers, so that it makes no line by itself."""
    boxes = [words[index].box for index in among]
    if hidden := [place for place, index in enumerate(among) if words[index].text == REDACTED]:
        heights = sorted(words[index].box.cy for index in among if not words[index].redacted)
        for place in hidden:
            [box] = line_boxes(words, [among[place]], h)
            near = bisect_left(heights, box.cy)
            y = min(heights[max(0, near - 1) : near + 1], key=lambda y: abs(y - box.cy), default=box.cy)
            y = y if boxes[place].y0 - h / 4 <= y <= boxes[place].y1 + h / 4 else box.cy
            boxes[place] = Box(box.x0, y - h / 2, box.x1, y + h / 2)
    return boxes


def _runs(words: Sequence[Word], placed: _Run, dividers: list[float], gaps: _Gaps) -> list[_Run]:
    """One line's words, cut at each vertical rule and wherever a phrase ends."""
    runs: list[_Run] = []
    last_cell, previous, right = -1, "", placed[0][0].x1
    for entry in placed:
        box, index = entry
        text, space = words[index].text, box.x0 - right
        cell = bisect_left(dividers, box.cx) if dividers else 0
        may_end = space > gaps.amount or previous.endswith(_DOTS)
        if cell != last_cell or (may_end and _ends_before(text, space, runs[-1], words, gaps)):
            runs.append([])
        runs[-1].append(entry)
        last_cell, previous = cell, text
        if box.x1 > right:
            right = box.x1
    return runs


def _ends_before(text: str, space: float, run: _Run, words: Sequence[Word], gaps: _Gaps) -> bool:
    """Whether the run is a whole phrase, when the next word has this text and stands `space` away."""
    previous = words[run[-1][1]].text
    if len(run) == 1 and previous in _CURRENCY:
        # Accounts set the currency sign at the far side of its cell.
        return space > gaps.phrase and not any(map(str.isdigit, text))
    if len(run) == 1 and is_bullet(previous) and any(map(str.isalpha, text)):
        return space > BULLET_GAP * gaps.phrase
    if not text.strip("._…·"):
        return space > gaps.phrase and not LEADER.search(text)
    if text[:1].islower() and len(text) + len(previous) > SHORT_PAIR and not previous[-1:].isdigit():
        # Justified text stretches its spaces, and a cell seldom starts in the middle of a sentence.
        return space > RIVER * gaps.phrase or _ends_in_leader(words, run)
    if space > gaps.phrase or _ends_in_leader(words, run):
        return True
    return space > gaps.amount and (text in _CURRENCY or _separate_amounts(previous, text))


def _separate_amounts(left: str, right: str) -> bool:
    """Whether two words are two amounts, and not one with a space between its thousands."""
    thousands = re.fullmatch(r"\D?\d{1,3}", left) and re.match(r"\d{3}(?!\d)", right)
    return left[-1:].isdigit() and right[-1:].isdigit() and not thousands and is_amount(left) and is_amount(right)


def _ends_in_leader(words: Sequence[Word], run: _Run) -> bool:
    dotted = words[run[-1][1]].text.endswith(_DOTS)
    return dotted and bool(LEADER.search(" ".join(words[index].text[-8:] for _, index in run[-4:])))


def _phrase(words: Sequence[Word], run: _Run) -> Phrase:
    box, index = run[0]
    first = words[index]
    if len(run) == 1:
        return Phrase(box, (index,), without_leader(first.text), first.bold)
    boxes, indexes = zip(*run, strict=True)
    return Phrase(
        enclose(boxes), indexes, without_leader(" ".join([words[index].text for index in indexes])), first.bold
    )


def without_leader(text: str) -> str:
    """The text without the dots that lead the eye to the next column."""
    return text.rstrip(".·_… ") if text[-1:] in ".·_…" and LEADER.search(text[-8:]) else text
