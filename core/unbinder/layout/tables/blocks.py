"""T-Recs blocks: phrases linked to those that they overlap in the lines above and below."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from unbinder.layout.tables.phrases import Phrase, TextLine
from unbinder.layout.tables.strokes import components

LINK_GAP = 2.0
"""In text heights."""
LINES_LOOKED_BACK = 4
PROSE_LINES = 3
PROSE_WORDS = 5
PROSE_FILL = 0.8
PROSE_SHARE = 0.6


@dataclass(frozen=True, slots=True)
class Block:
    """A paragraph, or a stretch of one column of a table."""

    phrases: tuple[Phrase, ...]

    @property
    def is_prose(self) -> bool:
        """Stricter than the test for page columns, since a column of long names must not pass."""
        if len(self.phrases) < PROSE_LINES or median(len(phrase.words) for phrase in self.phrases) < PROSE_WORDS:
            return False
        widths = sorted(phrase.box.width for phrase in self.phrases)
        full = sum(width >= PROSE_FILL * widths[-2] for width in widths)
        running = sum(phrase.text[:1].islower() for phrase in self.phrases)
        return full >= PROSE_SHARE * len(widths) and running >= len(widths) / 4


def find_blocks(lines: Sequence[TextLine], h: float) -> list[Block]:
    """Rivers and overhanging words need no repair here, because a phrase already joins words across ordinary spaces."""
    phrases: list[Phrase] = []
    starts, links = [], []
    for number, line in enumerate(lines):
        starts.append(len(phrases))
        for phrase in line.phrases:
            # Text beside this column, on other baselines, makes lines that have nothing above the phrase.
            for earlier in reversed(range(max(0, number - LINES_LOOKED_BACK), number)):
                above = lines[earlier].phrases
                if phrase.box.y0 - lines[earlier].box.y1 > LINK_GAP * h:
                    break
                first = bisect_right(above, phrase.box.x0, key=lambda other: other.box.x1)
                last = bisect_left(above, phrase.box.x1, key=lambda other: other.box.x0)
                if first < last:
                    links += [(starts[earlier] + place, len(phrases)) for place in range(first, last)]
                    break
            phrases.append(phrase)
    # A phrase linked to several above or below spans their columns, and would fuse them.
    down, up = Counter(upper for upper, _ in links), Counter(lower for _, lower in links)
    single = [(upper, lower) for upper, lower in links if down[upper] == up[lower] == 1]
    return [Block(tuple(phrases[i] for i in group)) for group in components(len(phrases), single)]
