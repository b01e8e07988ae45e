"""Finding the words in a box."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from unbinder.geometry import Box
from unbinder.records.reading import Word


class WordGrid:
    """Finds the words whose centres lie in a box."""

    def __init__(self, words: Sequence[Word]) -> None:
        self._words = words
        heights = [(word.box.y0 + word.box.y1) * 0.5 for word in words]
        self._by_height = sorted(range(len(words)), key=heights.__getitem__)
        self._heights = sorted(heights)
        self._xs = [(word.box.x0 + word.box.x1) * 0.5 for word in words]

    def within(self, box: Box) -> list[Word]:
        """The words in the box, in their first order."""
        level = self._by_height[bisect_left(self._heights, box.y0) : bisect_right(self._heights, box.y1)]
        return [self._words[index] for index in sorted([i for i in level if box.x0 <= self._xs[i] <= box.x1])]
