"""Finding the words in a box without visiting the rest."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

from unbinder.geometry import Box
from unbinder.records.reading import Word


class WordIndex:
    """A page's words by their centres: all of them, or those at the indexes `among`."""

    def __init__(self, words: Sequence[Word], among: Iterable[int] | None = None) -> None:
        self.words = words
        boxes = {index: words[index].box for index in (range(len(words)) if among is None else among)}
        self._sorted = sorted([((y0 + y1) * 0.5, (x0 + x1) * 0.5, index) for index, (x0, y0, x1, y1) in boxes.items()])
        self._ys = [y for y, _, _ in self._sorted]

    def inside(self, box: Box) -> list[int]:
        """The indexes of the words centred in the box, from the top.

        A word centred on the line between two boxes, one above the other, is in the lower alone.
        """
        return self._centred(box, stop=bisect_left(self._ys, box.y1))

    def within(self, box: Box) -> list[Word]:
        """The words centred in the box or on its edge, in their first order."""
        return [self.words[index] for index in sorted(self._centred(box, stop=bisect_right(self._ys, box.y1)))]

    def _centred(self, box: Box, stop: int) -> list[int]:
        band = self._sorted[bisect_left(self._ys, box.y0) : stop]
        return [index for _, x, index in band if box.x0 <= x <= box.x1]
