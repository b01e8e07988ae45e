"""A page made ready to be read as a form: its lines cut into phrases, and its tables of records set aside."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from unbinder.extract.forms.phrases import Phrase, Token, same_line, word_tokens
from unbinder.extract.forms.ruling import TOUCH, Ruling
from unbinder.extract.wording import is_numbered, names_a_field
from unbinder.geometry import Box, enclose
from unbinder.layout.tables.wording import is_label, is_value
from unbinder.prose import RUNNING_WORDS
from unbinder.records.documents import ParsedPage
from unbinder.records.layout import ASIDES, Line, Region, Table
from unbinder.records.reading import FormEntry

PHRASE_GAP = 1.5
"""In text heights: a wider gap between two words ends a phrase."""
SIDEWAYS_ASPECT = 1.5
"""A line that is this much taller than wide runs up or down the page, unless it is very short."""
SHORT_LINE = 2
TICK_LETTERS = 3
"""The most characters that OCR makes of a checkbox and its tick."""
LEAST_TABLE_ROWS = 3
LABELLED_SHARE = 0.2
"""A grid with this share of labels among the cells after its first column only lays out a form."""
NAMED_SHARE = 0.4
"""Where this share of a set of phrases is worded like labels, the rest are labels too."""
LABEL_VALUE_WIDTHS = (2, 4)
"""The numbers of columns in which labels and values may stand side by side from the first column on."""


@dataclass(frozen=True, slots=True)
class FormPage:
    phrases: tuple[Phrase, ...]
    """In reading order, without the rows of tables."""
    ruling: Ruling
    unit: float
    """The usual height of a line of text."""
    tables: tuple[Box, ...]


def form_page(page: ParsedPage) -> FormPage:
    """The page's phrases and rules, without its asides, its sideways text and its tables of records."""
    reading, regions = page.reading, page.layout.regions
    unit = median([line.box.height for line in page.layout.lines] or [1.0]) or 1.0
    tables = [region for region in regions if region.table and holds_records(region.table)]
    tables = [region for region in tables if not _is_filled_in(region, reading.entries)]
    checkboxes = [checkbox.box for checkbox in reading.checkboxes]
    lines: list[tuple[list[Token], bool]] = []
    typed_lines: list[Box] = []
    for region in regions:
        if region.kind in ASIDES or any(region is table for table in tables):
            continue
        for above, line in zip((None, *region.lines), region.lines, strict=False):
            if line.box.height > SIDEWAYS_ASPECT * line.box.width and len(line.text) > SHORT_LINE:
                continue
            tokens = [token for at in line.words for token in word_tokens(at, reading.words[at], typed_lines)]
            lines.append((_without_ticks(tokens, checkboxes), _runs_into(above, line)))
    ruling = Ruling([*reading.rules, *typed_lines], unit, scanned=reading.source != "digital")
    entry_sides = (Box(x, box.y0, x, box.y1) for box in (e.box for e in reading.entries) for x in (box.x0, box.x1))
    edges = [*checkboxes, *entry_sides]
    struck = [word.box for word in reading.words if word.mark == "struck"]
    phrases = [
        Phrase.of(run, mid_paragraph) for tokens, mid_paragraph in lines for run in _runs(tokens, ruling, edges, struck)
    ]
    return FormPage(tuple(phrases), ruling, unit, tuple(table.box for table in tables))


def holds_records(table: Table) -> bool:
    """Whether a table lists records, rather than lays out a form's labels and answers."""
    if table.headed:
        return True
    filled = [cell for cell in table.cells if cell.text]
    if len({cell.row for cell in filled}) < LEAST_TABLE_ROWS:
        return False
    others = [cell.text for cell in filled if cell.col]
    if sum(is_label(text) or is_numbered(text) for text in others) >= LABELLED_SHARE * len(others):
        return False
    # The rows of a table can have names like labels too, so they count only where its top row has none.
    top = [cell.text for cell in filled if cell.row == filled[0].row]
    if _mostly_named(top[1:]) and not any(map(is_value, top)):
        return True
    width = max(cell.col for cell in table.cells) + 1
    first = 0 if width in LABEL_VALUE_WIDTHS else 1
    columns = ({cell.text for cell in filled if cell.col == col} for col in range(first, width - 1))
    return not any(len(texts) >= LEAST_TABLE_ROWS and _mostly_named(texts) for texts in columns)


def _is_filled_in(region: Region, entries: Sequence[FormEntry]) -> bool:
    """Whether a table is only a column of labels beside a column of fillable fields."""
    narrow = region.table is not None and all(cell.col < 2 for cell in region.table.cells)
    return narrow and any(region.box.shared_area(entry.box) for entry in entries)


def _mostly_named(texts: Collection[str]) -> bool:
    return sum(is_label(text) or names_a_field(text) for text in texts) >= NAMED_SHARE * len(texts)


def _without_ticks(tokens: list[Token], checkboxes: Sequence[Box]) -> list[Token]:
    """A line's tokens, less what OCR made of the checkboxes on it."""
    if not (tokens and checkboxes):
        return tokens
    line = enclose(token.box for token in tokens)
    near = [box for box in checkboxes if box.y0 <= line.y1 and line.y0 <= box.y1]
    if not near:
        return tokens
    return [t for t in tokens if len(t.text) > TICK_LETTERS or not any(box.holds_centre(t.box) for box in near)]


def _runs_into(above: Line | None, line: Line) -> bool:
    """Whether the line carries on a sentence from the one above."""
    if not above or len(above.words) < RUNNING_WORDS or above.text[-1] in ".!?:" or is_label(above.text):
        return False
    return line.box.y0 - above.box.y1 < line.box.height and not is_numbered(above.text)


def _runs(
    tokens: Sequence[Token], ruling: Ruling, edges: Sequence[Box], struck: Sequence[Box]
) -> Iterator[Sequence[Token]]:
    """A line cut at wide gaps, vertical rules, and the `edges` of the boxes and lines that answers are written in."""
    if len(tokens) < 2:
        if tokens:
            yield tokens
        return
    box = enclose(token.box for token in tokens)
    cuts = [rule.cx for rule in ruling.verticals_between(box.x0, box.x1, box.cy)]
    cuts += (edge.cx for edge in edges if same_line(edge, box))
    for rule in ruling.underlines(box.cy, box.y1 + TOUCH * ruling.unit):
        # One that fits its words closely is for emphasis.
        held = [token.box for token in tokens if rule.x0 <= token.box.cx <= rule.x1]
        if rule.width - (enclose(held).width if held else 0) > ruling.unit:
            cuts += (rule.x0, rule.x1)
    widest = PHRASE_GAP * max(ruling.unit, box.height)
    start = 0
    for at, (left, right) in enumerate(pairwise(tokens), 1):
        wide = right.box.x0 - left.box.x1 > widest and not _is_item_number(left)
        wide = wide and not any(left.box.x1 < hole.cx < right.box.x0 and same_line(hole, box) for hole in struck)
        if wide or (cuts and any(left.box.cx < cut < right.box.cx for cut in cuts)):
            yield tokens[start:at]
            start = at
    yield tokens[start:]


def _is_item_number(token: Token) -> bool:
    # An item number is known by the word after it, for which any will do.
    return is_numbered(f"{token.text} Ab")
