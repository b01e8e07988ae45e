"""Tables found from the alignment of their words, after Kieninger's T-Recs."""

from collections.abc import Iterable, Iterator, Sequence

from unbinder.geometry import enclose
from unbinder.layout.bands import text_height
from unbinder.layout.tables.blocks import PhraseBlock, find_phrase_blocks
from unbinder.layout.tables.candidate import Candidate
from unbinder.layout.tables.classifier import TableClassifier
from unbinder.layout.tables.columns import find_boundaries
from unbinder.layout.tables.extent import (
    LONE_LINES,
    ROW_GAP,
    between,
    headings_above,
    opens_caption,
    rows_below,
    runs_across,
    wrapped_below,
)
from unbinder.layout.tables.phrases import Phrase, TextLine, find_lines
from unbinder.layout.tables.sideways import either_way_up
from unbinder.layout.tables.strokes import Strokes, find_strokes
from unbinder.layout.tables.structure import Area, read_table
from unbinder.layout.tables.wording import is_period, is_value
from unbinder.reading.word_index import WordIndex
from unbinder.records.layout import Table
from unbinder.records.reading import Reading

MIN_ROWS = 2
"""Rows that make a table worth reading; its header may bring it to the three that it needs."""
# In text heights.
HEADER_REACH = 12.0
SECTION_GAP = 6.0
SENTENCE_WIDTH = 1.5
"""Times the width of the last row."""


def find_unruled_tables(
    reading: Reading, among: Sequence[int], h: float, classifier: TableClassifier | None = None
) -> list[Table]:
    """Tables proposed by the words at the indexes `among`, top to bottom. `h` is the height of the page's text."""
    return either_way_up(_find, reading, among, h, classifier or TableClassifier())


def _find(reading: Reading, among: Sequence[int], h: float, classifier: TableClassifier) -> list[Table]:
    words = reading.words
    lines = find_lines(words, among, h)
    runs = _rejoined(_runs(lines, find_phrase_blocks(lines, h), h), lines, h)
    if not runs:
        return []
    index, strokes = WordIndex(words, among), find_strokes(reading, h)
    tables: list[Table] = []
    for rows in runs:
        ceiling = tables[-1].box.y1 if tables else float("-inf")
        rows = [row for row in rows if row.y > ceiling]
        if len(rows) >= MIN_ROWS:
            area = _area(index, rows, strokes, ceiling, lines[-1].box.y1)
            table = read_table(words, area, ruled=False)
            if table and (accepted := classifier.accept(Candidate(table, reading, area))):
                tables.append(accepted)
    return tables


def _runs(lines: Sequence[TextLine], blocks: Sequence[PhraseBlock], h: float) -> Iterator[list[TextLine]]:
    """Runs of lines in which blocks stand side by side, each line cut down to the phrases of those blocks."""
    prose = {phrase.words[0] for block in blocks if block.is_prose for phrase in block.phrases}
    stacked = {phrase.words[0] for block in blocks if len(block.phrases) > 1 for phrase in block.phrases} - prose
    run: list[TextLine] = []
    lone, bottom = 0, 0.0
    for line in lines:
        phrases = [phrase for phrase in line.phrases if phrase.words[0] not in prose]
        is_row = sum(phrase.words[0] in stacked for phrase in phrases) > 1 and not opens_caption(line)
        if run:
            over = [phrase for phrase in line.phrases if phrase.box.x_overlap(run[-1].box) > 0]
            if not over:
                continue
            near = _only(line, over)
            lone = 0 if is_row else lone + 1
            ends = opens_caption(near) or runs_across(near, SENTENCE_WIDTH * run[-1].box.width)
            if ends or lone > 2 * LONE_LINES or near.box.y0 - bottom > ROW_GAP * h:
                yield run
                run = []
            bottom = near.box.y1
        if is_row:
            run.append(_only(line, phrases))
            lone, bottom = 0, run[-1].box.y1
    if run:
        yield run


def _rejoined(runs: Iterable[list[TextLine]], lines: Sequence[TextLine], h: float) -> list[list[TextLine]]:
    """The runs, joined across the blank lines between a ledger's sections if its values keep to the same columns."""
    joined: list[list[TextLine]] = []
    for run in runs:
        if joined and _carries_on(joined[-1][-1], run[0], lines, h):
            joined[-1] += run
        else:
            joined.append(run)
    return joined


def _carries_on(above: TextLine, below: TextLine, lines: Sequence[TextLine], h: float) -> bool:
    if below.box.y0 - above.box.y1 > SECTION_GAP * h or len(above.phrases) != len(below.phrases):
        return False
    if any(opens_caption(line) or runs_across(line, above.box.width) for line in between(lines, above.box.y1, below.y)):
        return False
    pairs = list(zip(above.phrases, below.phrases, strict=True))[1:]
    has_values = any(is_value(lower.text) and not is_period(lower.text) for _, lower in pairs)
    return has_values and all(upper.box.x_overlap(lower.box) > 0 for upper, lower in pairs)


def _only(line: TextLine, phrases: Sequence[Phrase]) -> TextLine:
    return TextLine(enclose(phrase.box for phrase in phrases), line.y, tuple(phrases))


def _area(index: WordIndex, rows: Sequence[TextLine], strokes: Strokes, ceiling: float, floor: float) -> Area:
    """The rows with the lines among them, their header and whatever follows in the same columns."""
    words = index.words
    box = enclose(row.box for row in rows)
    h = text_height([words[i] for row in rows for i in row.words])
    window = box.padded(h, HEADER_REACH * h)
    lines = find_lines(
        words, index.inside(window._replace(y0=max(ceiling, window.y0))), h, strokes.within(window).verticals
    )
    core = between(lines, box.y0, box.y1)
    boundaries = find_boundaries(core, (), h)
    if core and boundaries:
        under = between(lines, box.y1, floor)
        below = rows_below(under, box, boundaries, h)
        below += wrapped_below(under[len(below) :], [*core, *below][-1], boundaries, h)
        core = [*headings_above(between(lines, ceiling, box.y0), box, boundaries, h, spanning=True), *core, *below]
    box = enclose([box, *(line.box for line in core)])
    return Area(box, core, strokes.within(box), h)
