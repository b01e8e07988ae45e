"""What every step of the layout needs to know of a page's text: its size, its direction and its ruling lines."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from unbinder.geometry import enclose
from unbinder.layout.bands import text_height
from unbinder.reading.digital.right_to_left import RIGHT_TO_LEFT
from unbinder.records.layout import Line
from unbinder.records.reading import REDACTED, Reading, Word

SHORTEST_RULE = 1.2
"""In text heights. Anything shorter may be a bracket."""
BODY_QUANTILE = 0.75


def line_of(words: Sequence[Word], indexes: Sequence[int]) -> Line:
    """The line of the words at these indexes, which are already in reading order."""
    box = enclose([words[index].box for index in indexes])
    return Line(box, tuple(indexes), " ".join([words[index].text for index in indexes]))


class Barriers:
    """Rules of one direction, indexed by where they lie, for asking whether one passes between two things."""

    def __init__(self, rules: Iterable[tuple[float, float, float]]):
        """Each rule is its position, and where it starts and ends along its own length."""
        self._rules = sorted(rules)
        self._positions = [rule[0] for rule in self._rules]

    def between(self, low: float, high: float, at: float) -> bool:
        """Whether a rule lies between `low` and `high`, and passes `at` along its length."""
        near = self._rules[bisect_left(self._positions, low) : bisect_right(self._positions, high)]
        return bool(near) and any(start <= at <= end for _, start, end in near)

    def spanning(self, low: float, high: float, start: float, end: float) -> list[float]:
        """The positions between `low` and `high` of the rules that run at least from `start` to `end`."""
        near = self._rules[bisect_left(self._positions, low) : bisect_right(self._positions, high)]
        return [position for position, begins, ends in near if begins <= start and ends >= end]


@dataclass(frozen=True)
class PageText:
    words: Sequence[Word]
    h: float
    """The text height, which is the unit of distances."""
    body_size: float
    """The size of the main text, which is above `h` on a page that is mostly footnotes."""
    vertical_rules: Barriers
    horizontal_rules: Barriers
    right_to_left: bool

    @classmethod
    def of(cls, reading: Reading, direction: str = "auto") -> "PageText":
        words = reading.words
        if direction == "auto":
            not_ascii = [word.text for word in words if not word.text.isascii()]
            right_to_left = 2 * len(list(filter(RIGHT_TO_LEFT.search, not_ascii))) > len(words)
        else:
            right_to_left = direction == "rtl"
        h = text_height(words)
        rules = [rule for rule in reading.rules if max(rule.width, rule.height) > SHORTEST_RULE * h]
        vertical = Barriers((rule.cx, rule.y0, rule.y1) for rule in rules if not rule.is_wide)
        horizontal = Barriers((rule.cy, rule.x0, rule.x1) for rule in rules if rule.is_wide)
        sizes = sorted([word.size for word in words if word.text != REDACTED]) or [h]
        body_size = max(h, sizes[int(BODY_QUANTILE * (len(sizes) - 1))])
        return cls(words, h, body_size, vertical, horizontal, right_to_left)

    @cached_property
    def redacted(self) -> frozenset[int]:
        """The indexes of the words that stand for redactions."""
        return frozenset([index for index, word in enumerate(self.words) if word.text == REDACTED])

    def line(self, indexes: Sequence[int]) -> Line:
        return line_of(self.words, indexes)

    def in_reading_order(self, left_to_right: Sequence[int]) -> Sequence[int]:
        """The indexes of a line's words in the order they are read.

        A run of words in the other direction than the page's is turned round, with the numbers inside it.
        """
        texts = [self.words[index].text for index in left_to_right]
        if not self.right_to_left and not RIGHT_TO_LEFT.search("".join(texts)):
            return left_to_right
        step = -1 if self.right_to_left else 1
        order, directions = (
            list(left_to_right)[::step],
            [_direction(text, self.right_to_left) for text in texts[::step]],
        )
        for run in re.finditer("a(?:[an]*a)?", "".join(directions)):
            order[run.start() : run.end()] = order[run.start() : run.end()][::-1]
        return order


def _direction(text: str, right_to_left: bool) -> str:
    """`a` for a word that runs against the page's direction, `w` for one that runs with it, `n` for neither."""
    if not any(map(str.isalpha, text)):
        return "n"
    return "w" if bool(RIGHT_TO_LEFT.search(text)) == right_to_left else "a"
