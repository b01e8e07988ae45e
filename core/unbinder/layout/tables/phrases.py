"""Lines of text cut into phrases: the runs of words that no column boundary divides."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from unbinder.geometry import Box, enclose
from unbinder.layout.bands import group_rows, line_box
from unbinder.layout.tables.wording import is_amount, is_bullet
from unbinder.records.reading import Word

# In text heights, but for the gap in characters: a typewriter's space is as wide as its letters.
PHRASE_GAP = 0.7
PHRASE_GAP_IN_CHARACTERS = 1.5
AMOUNT_GAP_IN_CHARACTERS = 0.95
# In phrase gaps.
RIVER = 1.7
BULLET_GAP = 3.5
LEADER = re.compile(r"(?:[.·_]\s?){4,}$|…{2,}\.*$")
_CURRENCY = frozenset("$€£¥")


@dataclass(frozen=True, slots=True)
class Phrase:
    box: Box
    words: tuple[int, ...]
    text: str
    bold: bool


@dataclass(frozen=True, slots=True)
class TextLine:
    box: Box
    y: float
    """The height on the page of its words, which a tall word or a superscript does not move."""
    phrases: tuple[Phrase, ...]

    @property
    def words(self) -> list[int]:
        return [index for phrase in self.phrases for index in phrase.words]


class WordIndex:
    """Finds the words in a box without visiting the rest."""

    def __init__(self, words: Sequence[Word], among: Iterable[int]) -> None:
        self.words = words
        self._sorted = sorted((words[index].box.cy, words[index].box.cx, index) for index in among)
        self._ys = [y for y, _, _ in self._sorted]

    def inside(self, box: Box) -> list[int]:
        """A word centred on the line between two boxes, one above the other, is in the lower alone."""
        band = self._sorted[bisect_left(self._ys, box.y0) : bisect_left(self._ys, box.y1)]
        return [index for _, x, index in band if box.x0 <= x <= box.x1]


def find_lines(words: Sequence[Word], among: Sequence[int], h: float, verticals: Sequence[Box] = ()) -> list[TextLine]:
    """The lines of these words, top to bottom. A wide gap or one of the vertical rules ends a phrase."""
    if not among:
        return []
    boxes = _boxes_on_lines(words, among, h)
    widths = [words[i].box.width / len(words[i].text) for i in among if words[i].text and not words[i].redacted]
    character = min(median(widths), h) if widths else h / 2
    gaps = max(PHRASE_GAP * h, PHRASE_GAP_IN_CHARACTERS * character), AMOUNT_GAP_IN_CHARACTERS * character
    lines = []
    for group in group_rows(boxes, h):
        y = median(boxes[place].cy for place in group)
        walls = sorted(rule.cx for rule in verticals if rule.y0 <= y <= rule.y1)
        placed = sorted((boxes[place], among[place]) for place in group)
        phrases = tuple(_phrase(words, run) for run in _runs(words, placed, walls, *gaps))
        lines.append(TextLine(enclose(phrase.box for phrase in phrases), y, phrases))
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
    """A redaction joins the first line it covers, so that however it was drawn it makes no line of its own."""
    boxes = [words[index].box for index in among]
    if hidden := [place for place, index in enumerate(among) if words[index].redacted]:
        heights = sorted(words[index].box.cy for index in among if not words[index].redacted)
        for place in hidden:
            box = line_box(words[among[place]], h, words)
            near = bisect_left(heights, box.cy)
            y = min(heights[max(0, near - 1) : near + 1], key=lambda y: abs(y - box.cy), default=box.cy)
            y = y if boxes[place].y0 - h / 4 <= y <= boxes[place].y1 + h / 4 else box.cy
            boxes[place] = Box(box.x0, y - h / 2, box.x1, y + h / 2)
    return boxes


def _runs(
    words: Sequence[Word], placed: list[tuple[Box, int]], walls: list[float], gap: float, amount_gap: float
) -> list[list[tuple[Box, int]]]:
    runs = [[placed[0]]]
    right = placed[0][0].x1
    for box, index in placed[1:]:
        before, previous = runs[-1][-1][0], words[runs[-1][-1][1]].text
        text, space = words[index].text, box.x0 - right
        if walls and bisect_left(walls, before.cx) != bisect_left(walls, box.cx):
            ends = True
        elif previous in _CURRENCY and len(runs[-1]) == 1:
            # Accounts set the currency sign at the far side of its cell.
            ends = space > gap and not any(map(str.isdigit, text))
        elif len(runs[-1]) == 1 and is_bullet(previous) and any(map(str.isalpha, text)):
            ends = space > BULLET_GAP * gap
        elif text[:1] in "._…·" and not text.strip("._…·"):
            ends = space > gap and not LEADER.search(text)
        elif text[:1].islower() and len(text) + len(previous) > 4 and not previous[-1:].isdigit():
            # Justified text stretches its spaces, and a cell seldom starts in the middle of a sentence.
            ends = space > RIVER * gap or _ends_in_leader(words, runs[-1])
        else:
            ends = (
                space > gap
                or (text in _CURRENCY and space > amount_gap)
                or (previous[-1:] in "._…·" and _ends_in_leader(words, runs[-1]))
                or (space > amount_gap and _separate_amounts(previous, text))
            )
        if ends:
            runs.append([])
        runs[-1].append((box, index))
        right = max(right, box.x1)
    return runs


def _separate_amounts(left: str, right: str) -> bool:
    thousands = re.fullmatch(r"\D?\d{1,3}", left) and re.match(r"\d{3}(?!\d)", right)
    return left[-1:].isdigit() and right[-1:].isdigit() and not thousands and is_amount(left) and is_amount(right)


def _ends_in_leader(words: Sequence[Word], run: list[tuple[Box, int]]) -> bool:
    dotted = words[run[-1][1]].text.endswith((".", "·", "_", "…"))
    return dotted and bool(LEADER.search(" ".join(words[index].text[-8:] for _, index in run[-4:])))


def _phrase(words: Sequence[Word], run: list[tuple[Box, int]]) -> Phrase:
    box, index = run[0]
    first = words[index]
    if len(run) == 1:
        return Phrase(box, (index,), without_leader(first.text), first.bold)
    boxes, indexes = zip(*run, strict=True)
    return Phrase(enclose(boxes), indexes, without_leader(" ".join(words[index].text for index in indexes)), first.bold)


def without_leader(text: str) -> str:
    """The text without the dots that lead the eye to the next column."""
    return text.rstrip(".·_… ") if text[-1:] in ".·_…" and LEADER.search(text[-8:]) else text
