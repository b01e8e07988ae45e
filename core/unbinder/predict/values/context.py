"""Features of one token: what it looks like, and what stands before and after it.

Each has a value of up to 1, lower where it overlaps with others. Training learns what that value is worth.
"""

import re
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache

from unbinder.predict.values.tokens import NONE, DocumentText, TextLine, Token
from unbinder.spelling import plain

Feature = tuple[str, float]

LABEL_WORDS = 4
LINES_SEARCHED = 12
"""How far up a column of numbers its heading is looked for."""
STEM = 4
"""The letters at each end of a word that are a feature too: OCR seldom spoils both, and abbreviations keep one."""
BAND_EDGES = {
    "x": (0.1, 0.3, 0.5, 0.7),
    "y": (0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.75, 0.9),
    "off centre": (0.05, 0.2),
    "size": (0.8, 0.95, 1.1, 1.3, 1.7),
    "gap": (0.2, 1, 3, 8),
    "room above": (0.3, 0.7, 1.5, 3),
    "room below": (0.3, 0.7, 1.5, 3),
    "row": (1, 2, 3, 4, 6, 9, 14, 22),
    "row length": (2, 3, 5, 8),
}
"""Places are in shares of the page's text, lengths in text heights, and the last two in rows and lines."""
WORDS_REMEMBERED = 1 << 14


@lru_cache(maxsize=WORDS_REMEMBERED)
def shape(text: str) -> str:
    """The text's runs of like characters: `Aa` for Smith, `9/9/9` for a date."""
    classes = ("9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in text)
    return re.sub(r"(.)\1+", r"\1", "".join(classes).replace("9,9", "99"))[:7]


def steps(name: str, value: float, edges: Sequence[float], weight: float = 1.0) -> Iterator[Feature]:
    """A quantity as two overlapping bands, so that near values share a feature."""
    band = bisect(edges, value)
    yield f"{name}:{band}", 0.7 * weight
    yield f"{name}:{band + 1}", 0.7 * weight


def _banded(name: str, value: float, weight: float) -> Iterator[Feature]:
    return steps(name, value, BAND_EDGES[name], weight)


def bag(name: str, words: Iterable[str], weight: float) -> Iterator[Feature]:
    """Features of the two ends of each word, weaker the more words there are."""
    distinct = dict.fromkeys(words)
    weight /= max(1, len(distinct)) ** 0.25
    for word in distinct:
        yield f"{name}<{word[:STEM]}", 0.7 * weight
        yield f"{name}>{word[-STEM:]}", 0.7 * weight


class Context:
    """The features of a document's tokens. What a line's tokens share is worked out once."""

    def __init__(self, text: DocumentText) -> None:
        self.text = text
        self.labels = cache(self._labels)
        self._row_words = cache(self._words_of_row)
        self._line_features: Callable[[int], list[Feature]] = cache(lambda at: list(self._of_line(at)))

    def appearance(self, at: int) -> Iterator[Feature]:
        """The features of what the token looks like."""
        token = self.text.tokens[at]
        yield f"shape:{shape(token.text)}", 1.0
        yield f"length:{shape(token.text)}{min(len(token.text), 12)}", 0.5
        yield f"word:{token.plain}", 0.5
        if token.plain.isalpha():
            yield from bag("stem", [token.plain], 0.5)
        if token.in_label:
            yield "label", 1.0

    def inside(self, at: int) -> Iterator[Feature]:
        """The features of a token that is inside a value, and not its first."""
        token = self.text.tokens[at]
        line = self.text.lines[token.line]
        yield f"joint:{_signs(token.before) if at != line.tokens[0] else 'line'}", 1.0
        if at == line.tokens[0]:
            yield f"opens:{token.plain[:STEM] if token.plain.isalpha() else shape(token.text)}", 1.0
            yield f"opens beside:{line.left != NONE}", 1.0

    def before(self, at: int) -> Iterator[Feature]:
        """The features of what stands before a value that starts at the token."""
        token = self.text.tokens[at]
        line, earlier = self.text.lines[token.line], list(self._along(at, -1))
        yield from self._edge(token, earlier, at == line.tokens[0], token.before)
        left, above = self.labels(at)
        yield from bag("left", left, 0.7)
        yield from bag("above", above, 0.5 if left else 0.7)
        yield from bag("label", left or above, 1.0)
        yield from bag("nearest", (left or above)[:1], 0.7)
        yield f"phrase:{' '.join(word[:STEM] for word in (left or above)[:2])}", 0.7
        yield f"whole label:{' '.join(word[:STEM] for word in left or above)}", 0.7
        yield f"labelled:{bool(left)}{bool(above)}", 0.5
        if token.field:
            yield from bag("field", (plain(word) for word in token.field.name.split()[:LABEL_WORDS]), 0.7)
            yield f"field:{plain(token.field.name)}", 0.5
            yield f"paired by:{token.field.source}", 0.5
        page = self.text.pages[line.page]
        yield from _banded("x", (token.box.x0 - page.extent.x0) / (page.extent.width or 1), 0.5)
        yield from _banded("size", token.box.height / page.text_height, 0.5)
        yield f"bold:{token.word.bold}", 0.5
        yield from self._line_features(token.line)

    def after(self, at: int) -> Iterator[Feature]:
        """The features of what stands after a value that ends at the token."""
        token = self.text.tokens[at]
        line, later = self.text.lines[token.line], list(self._along(at, 1))
        yield from self._edge(token, later, at == line.tokens[-1], token.after)
        yield from bag("right", (each.plain for each in later[:LABEL_WORDS] if each.plain.isalpha()), 0.4)
        if line.below != NONE:
            below = self.text.lines[line.below]
            under = [self.text.tokens[each] for each in below.tokens[:LABEL_WORDS]]
            yield from bag("below", (each.plain for each in under if each.plain.isalpha()), 0.5)
            yield f"below shape:{shape(under[0].text)}{':' in below.text}", 0.5
            yield from _banded("room below", _gap(line, below), 0.5)
        yield from bag("next row", self._row_words(line.row + 1), 0.3)

    def _labels(self, at: int) -> tuple[list[str], list[str]]:
        """The words that may name a value starting here, nearest first: those to its left, and those above."""
        left = _phrase(self._along(at, -1))
        token = self.text.tokens[at]
        line = self.text.lines[token.line]
        reach = token.box.padded(2 * token.box.height, 0)
        for _ in range(LINES_SEARCHED):
            if line.above == NONE:
                break
            line = self.text.lines[line.above]
            over = [self.text.tokens[each] for each in reversed(line.tokens)]
            near = over if len(over) <= LABEL_WORDS else [each for each in over if each.box.x_overlap(reach) > 0]
            if above := _phrase(near):
                return left, above
        return left, []

    def _edge(self, token: Token, beyond: Sequence[Token], ends_line: bool, signs: str) -> Iterator[Feature]:
        """The features of a value's first or last token. `beyond` is the rest of the row, nearest first."""
        yield f"edge:{ends_line}", 1.0
        yield f"signs:{ends_line}{_signs(signs)}", 1.0
        yield f"field edge:{bool(token.field)}{bool(beyond) and beyond[0].field is token.field}", 0.7
        if not beyond:
            yield "row ends", 1.0
            return
        other = beyond[0]
        yield f"next shape:{shape(other.text)}", 0.7
        yield f"next:{_signs(signs)}{shape(other.text)}", 0.7
        yield f"next word:{other.plain if other.plain.isalpha() else ''}", 0.5
        yield f"next signs:{_signs(other.after)}{other.in_label}", 0.5
        yield from _banded("gap", -token.box.x_overlap(other.box) / (token.box.height or 1), 0.5)

    def _of_line(self, at: int) -> Iterator[Feature]:
        line = self.text.lines[at]
        page = self.text.pages[line.page]
        yield f"page:{min(line.page, 2)}", 1.0
        yield f"last page:{line.page == len(self.text.pages) - 1}", 0.5
        yield f"kind:{line.kind}", 0.5
        down = (line.box.cy - page.extent.y0) / (page.extent.height or 1)
        yield from _banded("y", down, 0.7)
        yield from _banded("row", line.row - page.first_row, 0.5)
        yield from _banded("off centre", abs(line.box.cx - page.extent.cx) / (page.extent.width or 1), 0.3)
        yield from _banded("row length", len(self.text.rows[line.row]), 0.5)
        yield from bag("last row", self._row_words(line.row - 1), 0.3)
        yield from bag("this row", self._row_words(line.row), 0.3)
        if line.above != NONE:
            above = self.text.lines[line.above]
            yield from _banded("room above", _gap(above, line), 0.3)
            yield f"above shape:{shape(self.text.tokens[above.tokens[-1]].text)}", 0.5

    def _along(self, at: int, step: int) -> Iterator[Token]:
        """The nearest tokens of the row on one side, nearest first."""
        line = self.text.lines[self.text.tokens[at].line]
        for _ in range(3 * LABEL_WORDS):
            at += step
            if at not in line.tokens:
                if (beside := line.left if step < 0 else line.right) == NONE:
                    return
                line = self.text.lines[beside]
                at = line.tokens[-1 if step < 0 else 0]
            yield self.text.tokens[at]

    def _words_of_row(self, row: int) -> list[str]:
        lines = self.text.rows[row] if 0 <= row < len(self.text.rows) else []
        words = (self.text.tokens[at].plain for line in lines for at in self.text.lines[line].tokens)
        return [word for word in words if word.isalpha() and len(word) > 2][: 2 * LABEL_WORDS]


def _phrase(tokens: Iterable[Token]) -> list[str]:
    """The first words among the tokens that stand together, past any numbers and stray letters."""
    words: list[Token] = []
    for token in tokens:
        worded = token.plain.isalpha() and len(token.plain) > 1
        if words and (token.line != words[0].line or len(words) == LABEL_WORDS or (token.plain[1:] and not worded)):
            break
        if worded:
            words.append(token)
    return [token.plain for token in words]


def _signs(between: str) -> str:
    return between.replace(" ", "")[:2] or between[:1]


def _gap(upper: TextLine, lower: TextLine) -> float:
    return (lower.box.y0 - upper.box.y1) / (upper.box.height or 1)
