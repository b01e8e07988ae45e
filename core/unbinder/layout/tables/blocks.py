"""T-Recs blocks: phrases linked to those that they overlap in the lines above and below."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from unbinder.layout.boxgraph import linked_groups
from unbinder.layout.tables.phrases import Phrase, TextLine
from unbinder.prose import is_prose

LINK_GAP = 2.0
"""In text heights."""
LINES_LOOKED_BACK = 4
RUN_ON_SHARE = 0.25


@dataclass(frozen=True, slots=True)
class PhraseBlock:
    """A paragraph, or a stretch of one column of a table."""

    phrases: tuple[Phrase, ...]

    @property
    def is_prose(self) -> bool:
        """Whether it is a paragraph.

        A column of long names has the shape of prose too, but its lines do not carry on from one another.
        """
        if sum(phrase.text[:1].islower() for phrase in self.phrases) < max(1, RUN_ON_SHARE * len(self.phrases)):
            return False
        # A block's widest line may be a caption that it touches.
        width = sorted(phrase.box.width for phrase in self.phrases)[-2:][0]
        return is_prose([(len(phrase.words), phrase.box.width) for phrase in self.phrases], width)


def find_phrase_blocks(lines: Sequence[TextLine], h: float) -> list[PhraseBlock]:
    """The blocks of these lines.

    Rivers and overhanging words need no repair here, because a phrase already joins words across ordinary spaces.
    """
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
    return [PhraseBlock(tuple(phrases[i] for i in group)) for group in linked_groups(len(phrases), single)]
