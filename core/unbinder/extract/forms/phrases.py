"""A page as a form: short runs of words, and the rules around and under them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from unbinder.extract.wording import is_numbered, names_a_field
from unbinder.geometry import Box, enclose
from unbinder.layout.tables.strokes import collinear
from unbinder.layout.tables.wording import is_label, is_value
from unbinder.prose import RUNNING_WORDS
from unbinder.records.documents import ParsedPage
from unbinder.records.layout import ASIDES, Line, Region, Table
from unbinder.records.reading import FormEntry, Word

# Distances are in text heights.
PHRASE_GAP = 1.5
TOUCH = 0.5
SHORTEST_UNDERLINE = 2.0
SAME_RULE = 0.2
LONGEST_BREAK = 14.0
SIDEWAYS_ASPECT = 1.5
LABELLED_SHARE = 0.2
NAMED_SHARE = 0.4
"""Where this share of a set of phrases is worded like labels, the rest are labels too."""
_PIECES = re.compile(
    r"(?P<leader>_{2,}|\.{4,}|…{2,})|(?:(?!__|\.{4}|……).)+?(?:(?<=[^\W\d]{2}):(?!/)|(?=__|\.{4}|……)|$)"
)


class Token(NamedTuple):
    """A word, or the part of one on either side of a colon or a typed line."""

    word: int
    text: str
    box: Box
    confidence: float
    bold: bool
    size: float


@dataclass(frozen=True, slots=True, eq=False)
class Phrase:
    tokens: tuple[Token, ...]
    box: Box
    text: str
    mid_paragraph: bool = False
    """Whether it carries on a sentence from the line above."""

    @classmethod
    def of(cls, tokens: Sequence[Token], mid_paragraph: bool = False) -> "Phrase":
        return cls(tuple(tokens), enclose(t.box for t in tokens), " ".join(t.text for t in tokens), mid_paragraph)

    @property
    def size(self) -> float:
        return median(token.size or token.box.height for token in self.tokens)

    @property
    def bold(self) -> bool:
        return 2 * sum(token.bold for token in self.tokens) > len(self.tokens)


def same_line(a: Box, b: Box) -> bool:
    """Whether two boxes are on one line."""
    # Asked thousands of times a page, where comparing beats min and max.
    _, top, _, bottom = a
    _, other_top, _, other_bottom = b
    shared = (bottom if bottom < other_bottom else other_bottom) - (top if top > other_top else other_top)
    return 2 * shared > bottom - top or 2 * shared > other_bottom - other_top


class Ruling:
    """A page's rules. An underline is a horizontal rule that is not the edge of a box."""

    def __init__(self, rules: Sequence[Box], unit: float, scanned: bool) -> None:
        self.unit = unit
        self.horizontals = sorted((rule for rule in rules if rule.width > rule.height), key=lambda rule: rule.cy)
        self.walls = sorted(rule for rule in rules if rule.height > max(rule.width, unit))
        self._ys, self._xs = [rule.cy for rule in self.horizontals], [wall.x0 for wall in self.walls]
        self._edges = sorted(_mended(self.horizontals, unit), key=lambda rule: rule.cy) if scanned else self.horizontals
        self._edge_ys = [rule.cy for rule in self._edges]
        self._cells: dict[Box, Box | None] = {}

    def horizontals_between(self, top: float, bottom: float) -> list[Box]:
        return self.horizontals[bisect_left(self._ys, top) : bisect_right(self._ys, bottom)]

    def walls_between(self, left: float, right: float, y: float, slack: float = 0) -> list[Box]:
        near = self.walls[bisect_left(self._xs, left) : bisect_right(self._xs, right)]
        return [wall for wall in near if wall.y0 - slack <= y <= wall.y1 + slack]

    def underlines(self, top: float, bottom: float) -> Iterator[Box]:
        reach = TOUCH * self.unit
        for rule in self.horizontals_between(top, bottom):
            boxed = self.walls_between(rule.x0 - reach, rule.x1 - reach, rule.cy, reach)
            if rule.width >= SHORTEST_UNDERLINE * self.unit and not boxed:
                yield rule

    def cell(self, box: Box) -> Box | None:
        """The space between the rules over and under a box, as far as the walls or else the rules' ends."""
        if box not in self._cells:
            self._cells[box] = self._cell(box)
        return self._cells[box]

    def _cell(self, box: Box) -> Box | None:
        at = bisect_left(self._edge_ys, box.cy)
        top, bottom = (_spanning(rules, box, self.unit) for rules in (reversed(self._edges[:at]), self._edges[at:]))
        if not top or not bottom:
            return None
        left, right = min(max(top.x0, bottom.x0), box.x0), max(min(top.x1, bottom.x1), box.x1)
        before = self.walls_between(left, box.x0 + TOUCH * self.unit, box.cy)
        after = self.walls_between(box.x1 - TOUCH * self.unit, right, box.cy)
        return Box(before[-1].cx if before else left, top.cy, after[0].cx if after else right, bottom.cy)


def _spanning(rules: Iterable[Box], box: Box, unit: float) -> Box | None:
    start, middle = box.x0 + unit, box.cx
    for rule in rules:
        if rule.x0 <= start and rule.x1 >= middle:
            for_emphasis = rule.width < box.width + unit and box.cy < rule.cy < box.y1 + TOUCH * unit
            if not for_emphasis:
                return rule
    return None


def _mended(horizontals: Sequence[Box], unit: float) -> list[Box]:
    """A scanned rule comes in pieces where it is faint, or where text was typed across it."""
    mended: list[Box] = []
    for pieces in collinear(horizontals, SAME_RULE * unit):
        first, *rest = sorted(pieces)
        mended.append(first)
        for piece in rest:
            near = piece.x0 - mended[-1].x1 < LONGEST_BREAK * unit
            mended[-1:] = [enclose((mended[-1], piece))] if near else [mended[-1], piece]
    return mended


class PhraseIndex:
    """Phrases by where they lie."""

    def __init__(self, phrases: Iterable[Phrase]) -> None:
        self.phrases = sorted(phrases, key=lambda phrase: phrase.box.cy)
        self._ys = [phrase.box.cy for phrase in self.phrases]
        self._rows: dict[Box, Sequence[Phrase]] = {}

    def band(self, top: float, bottom: float) -> list[Phrase]:
        return self.phrases[bisect_left(self._ys, top) : bisect_right(self._ys, bottom)]

    def row(self, box: Box) -> Sequence[Phrase]:
        if box not in self._rows:
            near = self.band(box.y0 - box.height, box.y1 + box.height)
            self._rows[box] = sorted([p for p in near if same_line(p.box, box)], key=lambda phrase: phrase.box.x0)
        return self._rows[box]

    def after(self, box: Box) -> list[Phrase]:
        return [phrase for phrase in self.row(box) if phrase.box.cx > box.x1]

    def before(self, box: Box) -> Phrase | None:
        return next((phrase for phrase in reversed(self.row(box)) if phrase.box.cx < box.x0), None)

    def below(self, box: Box, reach: float) -> Phrase | None:
        """The nearest phrase under the box whose top is within reach; the leftmost of several on a line."""
        near = self.band(box.cy, box.y1 + reach + 2 * box.height)
        under = [
            p for p in near if p.box.x_overlap(box) > 0 and not same_line(p.box, box) and p.box.y0 - box.y1 <= reach
        ]
        return min((p for p in under if same_line(p.box, under[0].box)), key=lambda p: p.box.x0, default=None)


@dataclass(frozen=True, slots=True)
class FormPage:
    phrases: tuple[Phrase, ...]
    """In reading order, without the rows of tables."""
    ruling: Ruling
    unit: float
    """The usual height of a line of text."""
    tables: tuple[Box, ...]


def form_page(page: ParsedPage) -> FormPage:
    reading, regions = page.reading, page.layout.regions
    unit = median([line.box.height for line in page.layout.lines] or [1.0]) or 1.0
    tables = [region for region in regions if region.table and holds_records(region.table)]
    tables = [region for region in tables if not _is_filled_in(region, reading.entries)]
    boxes = [checkbox.box for checkbox in reading.checkboxes]
    lines: list[tuple[list[Token], bool]] = []
    typed: list[Box] = []
    for region in (r for r in regions if r.kind not in ASIDES and not any(r is table for table in tables)):
        for above, line in zip((None, *region.lines), region.lines, strict=False):
            if line.box.height > SIDEWAYS_ASPECT * line.box.width and len(line.text) > 2:
                continue
            tokens = [token for index in line.words for token in word_tokens(index, reading.words[index], typed)]
            if boxes:
                tokens = [t for t in tokens if len(t.text) > 3 or not any(box.holds_centre(t.box) for box in boxes)]
            lines.append((tokens, _runs_into(above, line)))
    ruling = Ruling([*reading.rules, *typed], unit, reading.source != "digital")
    edges = [*boxes, *(entry.box._replace(x0=x, x1=x) for entry in reading.entries for x in entry.box[::2])]
    struck = [word.box for word in reading.words if word.mark == "struck"]
    phrases = [Phrase.of(run, carried) for tokens, carried in lines for run in _runs(tokens, ruling, edges, struck)]
    return FormPage(tuple(phrases), ruling, unit, tuple(table.box for table in tables))


def holds_records(table: Table) -> bool:
    """False for a grid that only lays out a form."""
    if table.headed:
        return True
    filled = [cell for cell in table.cells if cell.text]
    if len({cell.row for cell in filled}) < 3:
        return False
    others = [cell.text for cell in filled if cell.col]
    if sum(is_label(text) or is_numbered(text) for text in others) >= LABELLED_SHARE * len(others):
        return False
    # The rows of a table can have names like labels too, so they count only where its top row has none.
    top = [cell.text for cell in filled if cell.row == filled[0].row]
    if _mostly_named(top[1:]) and not any(map(is_value, top)):
        return True
    width = max(cell.col for cell in table.cells) + 1
    columns = ({cell.text for cell in filled if cell.col == col} for col in range(width not in (2, 4), width - 1))
    return not any(len(texts) > 2 and _mostly_named(texts) for texts in columns)


def _is_filled_in(region: Region, entries: Sequence[FormEntry]) -> bool:
    """Whether a table is only a column of labels beside a column of fillable fields."""
    narrow = region.table is not None and all(cell.col < 2 for cell in region.table.cells)
    return narrow and any(region.box.shared_area(entry.box) for entry in entries)


def _mostly_named(texts: Collection[str]) -> bool:
    return sum(is_label(text) or names_a_field(text) for text in texts) >= NAMED_SHARE * len(texts)


def word_tokens(index: int, word: Word, typed_lines: list[Box]) -> Iterator[Token]:
    text, box = word.text, word.box
    if word.mark == "raised":
        return
    if text.isalnum():
        yield Token(index, text, box, word.confidence, word.bold, word.size)
        return
    for piece in _PIECES.finditer(text):
        x0, x1 = (box.x0 + box.width * at / len(text) for at in piece.span())
        if piece["leader"]:
            typed_lines.append(Box(x0, box.y1, x1, box.y1))
        elif piece[0] not in ("|", "_"):
            yield Token(index, piece[0], Box(x0, box.y0, x1, box.y1), word.confidence, word.bold, word.size)


def _runs_into(above: Line | None, line: Line) -> bool:
    if not above or len(above.words) < RUNNING_WORDS or above.text[-1] in ".!?:" or is_label(above.text):
        return False
    return line.box.y0 - above.box.y1 < line.box.height and not is_numbered(above.text)


def _runs(
    tokens: Sequence[Token], ruling: Ruling, edges: Sequence[Box], struck: Sequence[Box]
) -> Iterator[Sequence[Token]]:
    """A line cut at wide gaps, walls, and the `edges` of the boxes and lines that answers are written in."""
    if len(tokens) < 2:
        yield from [tokens] if tokens else []
        return
    box, unit = enclose(token.box for token in tokens), ruling.unit
    cuts = [wall.cx for wall in ruling.walls_between(box.x0, box.x1, box.cy)]
    cuts += (edge.cx for edge in edges if same_line(edge, box))
    for rule in ruling.underlines(box.cy, box.y1 + TOUCH * unit):
        # One that fits its words closely is for emphasis.
        held = [token.box for token in tokens if rule.x0 <= token.box.cx <= rule.x1]
        if rule.width - (enclose(held).width if held else 0) > unit:
            cuts += (rule.x0, rule.x1)
    start, widest = 0, PHRASE_GAP * max(unit, box.height)
    for at, (left, right) in enumerate(pairwise(tokens), 1):
        wide = right.box.x0 - left.box.x1 > widest and not is_numbered(f"{left.text} Ab")
        wide = wide and not any(left.box.x1 < hole.cx < right.box.x0 and same_line(hole, box) for hole in struck)
        if wide or (cuts and any(left.box.cx < cut < right.box.cx for cut in cuts)):
            yield tokens[start:at]
            start = at
    yield tokens[start:]
