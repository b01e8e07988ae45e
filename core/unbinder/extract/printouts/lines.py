"""A page as a report writer prints it: lines that cross the whole page, each cut into phrases."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from functools import lru_cache
from itertools import pairwise
from operator import attrgetter, itemgetter
from statistics import median

from unbinder.extract.forms.alignment import Alignment
from unbinder.extract.forms.phrases import Phrase, Token, word_tokens
from unbinder.extract.forms.ruling import Ruling
from unbinder.extract.wording import TEXTS_REMEMBERED
from unbinder.geometry import Box, enclose
from unbinder.records.documents import PageId
from unbinder.records.reading import REDACTED, Reading
from unbinder.spelling import plain

WIDTH = 1000
"""Every page is scaled to this width, so that places can be compared between pages."""

# Distances are in font sizes.
SAME_LINE = 0.5
LEAST_GAP = 0.52
"""The narrowest that can part two phrases."""
WIDEST_SPACE = 1.0
TALL = 2.2
"""A redaction taller than this covers several lines."""
ALIGNED = 0.6
SPACES_IN_A_GAP = 1.6
"""In the page's usual spaces, not in font sizes."""
_TYPED_RULE = re.compile(r"[-=*~_—–+|]{3,}")


@dataclass(eq=False, slots=True)
class ReportLine:
    """The phrases that stand side by side across a page, in the report's coordinates."""

    page: PageId
    phrases: tuple[Phrase, ...]
    box: Box
    size: float
    text: str
    key: str
    """The text's letters and digits."""
    exact: bool
    """Whether the text is the file's own, and not OCR's."""
    ruled: bool = False
    """Whether a rule parts it from the line above."""
    withheld: Sequence[Box] = ()
    """The redactions that cross it."""
    above: "ReportLine | None" = field(default=None, repr=False)
    below: "ReportLine | None" = field(default=None, repr=False)

    def __getstate__(self) -> tuple[None, dict[str, object]]:
        """Pickled without its neighbours, which would bring the whole page, one call deeper for each line."""
        return None, {each.name: getattr(self, each.name) for each in fields(self)} | {"above": None, "below": None}

    @property
    def pitch(self) -> float:
        """The distance from the line above, in font sizes."""
        return (self.box.cy - self.above.box.cy) / self.size if self.above else float("inf")

    @property
    def tokens(self) -> list[Token]:
        return [token for phrase in self.phrases for token in phrase.tokens]

    @property
    def bold(self) -> bool:
        weights = [phrase.bold for phrase in self.phrases if phrase.text != REDACTED]
        return 2 * sum(weights) > len(weights)

    def downward(self) -> Iterator["ReportLine"]:
        """The lines under it on its page, in order."""
        line = self.below
        while line:
            yield line
            line = line.below


@dataclass(frozen=True, slots=True)
class ReportPage:
    """A page cut into lines, in the coordinates that all the pages of its report share."""

    id: PageId
    reading: Reading
    alignment: Alignment
    """From the upright page to the report."""
    lines: Sequence[ReportLine]


def report_page(page: PageId, reading: Reading, shift: float = 0.0) -> ReportPage:
    """The page cut into lines and phrases. `shift` moves a scan sideways, to lie over the other pages of its report."""
    scale = WIDTH / reading.frame.upright.width
    alignment = Alignment((scale, scale), (shift, 0))
    tokens, typed_rules = _tokens(reading, alignment)
    size = median([token.size for token in tokens if token.text != REDACTED] or [1.0]) or 1.0
    ruling = Ruling([alignment.apply(rule) for rule in (*reading.rules, *typed_rules)], size, scanned=False)
    rows = [row for row in _rows(tokens, size) if any(plain(token.text) for token in row)]
    gaps = (right.box.x0 - left.box.x1 for row in rows for left, right in pairwise(row))
    spaces = [gap for gap in gaps if 0 < gap < WIDEST_SPACE * size]
    least_gap = max(LEAST_GAP, SPACES_IN_A_GAP * median(spaces or [0]) / size)
    lines = [_line(page, row, least_gap, size, ruling) for row in rows]
    if redactions := [token.box for token in tokens if token.text == REDACTED]:
        for line in lines:
            line.withheld = [box for box in redactions if box.y0 < line.box.cy < box.y1]
    for above, below in pairwise(lines):
        above.below, below.above = below, above
        rules = ruling.horizontals_between(above.box.cy, below.box.cy)
        below.ruled = any(rule.x_overlap(below.box) > 0 for rule in rules)
    return ReportPage(page, reading, alignment, lines)


def _tokens(reading: Reading, alignment: Alignment) -> tuple[list[Token], list[Box]]:
    """The page's tokens in the report's coordinates, and in the page's the rules that are typed as characters."""
    tokens, scale = [], alignment.scale[0]
    typed_rules: list[Box] = []
    for index, word in enumerate(reading.words):
        if _TYPED_RULE.fullmatch(word.text):
            typed_rules.append(word.box._replace(y0=word.box.cy, y1=word.box.cy))
        elif word.mark in ("", "raised") and not word.turn:
            for _, text, box, confidence, bold, size in word_tokens(index, word, typed_rules):
                tokens.append(Token(index, text, alignment.apply(box), confidence, bold, scale * (size or box.height)))
    return tokens, typed_rules


def _rows(tokens: Sequence[Token], size: float) -> list[list[Token]]:
    """The tokens by line, from the top and from the left.

    A redaction that covers several lines is in none of them, but is a line where it stands alone.
    """
    tall = [token for token in tokens if token.text == REDACTED and token.box.height > TALL * size]
    rows: list[list[Token]] = []
    total = 0.0
    for y, token in sorted([(token.box.cy, token) for token in tokens if token not in tall], key=itemgetter(0)):
        if not rows or y - total / len(rows[-1]) > SAME_LINE * size:
            rows.append([])
            total = 0.0
        rows[-1].append(token)
        total += y
    rows += [[token] for token in tall if not any(token.box.y0 < row[0].box.cy < token.box.y1 for row in rows)]
    return [sorted(row, key=attrgetter("box.x0")) for row in sorted(rows, key=lambda row: row[0].box.cy)]


def _line(page: PageId, tokens: Sequence[Token], least_gap: float, usual_size: float, ruling: Ruling) -> ReportLine:
    size = median([token.size for token in tokens if token.text != REDACTED] or [usual_size]) or usual_size
    box = enclose([token.box for token in tokens])
    cuts = [rule.cx for rule in ruling.verticals_between(box.x0, box.x1, box.cy)]
    runs = [[tokens[0]]]
    for left, right in pairwise(tokens):
        wide = right.box.x0 - left.box.x1 > least_gap * size
        if wide or (cuts and any(left.box.cx < cut < right.box.cx for cut in cuts)):
            runs.append([])
        runs[-1].append(right)
    text = text_of(tokens)
    exact = all(token.confidence == 1 for token in tokens)
    return ReportLine(page, tuple(map(Phrase.of, runs)), box, size, text, key=plain(text), exact=exact)


def text_of(tokens: Sequence[Token]) -> str:
    """The tokens' text, with the parts of a word joined again."""
    if len(tokens) < 2:
        return tokens[0].text if tokens else ""
    return tokens[0].text + "".join([b.text if a.word == b.word else " " + b.text for a, b in pairwise(tokens)])


def aligned(a: Box, b: Box, size: float) -> bool:
    """Whether two boxes have the same left edge, right edge or centre."""
    reach = ALIGNED * size
    return abs(a.x0 - b.x0) < reach or abs(a.x1 - b.x1) < reach or abs(a.cx - b.cx) < reach


def is_set_like(line: ReportLine, other: ReportLine) -> bool:
    """Whether each of the line's phrases is aligned with one of the other's."""
    return all(any(aligned(p.box, q.box, line.size) for q in other.phrases) for p in line.phrases)


@lru_cache(maxsize=TEXTS_REMEMBERED)
def is_numeric(text: str) -> bool:
    """Whether the text is more like a date, an amount or an identifier than like a name."""
    digits = sum(map(str.isdigit, text))
    return digits > 0 and 2 * digits >= sum(map(str.isalpha, text))
