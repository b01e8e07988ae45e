"""Signs that a proposed table is something else, which show only against the rest of the page."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import median

from unbinder.geometry import Box, enclose
from unbinder.layout.bands import PROSE_FILL, PROSE_LINES, PROSE_SHARE, PROSE_WORDS, Fragment, is_prose
from unbinder.layout.columns import Part, find_columns
from unbinder.layout.figures.ink import CONFIDENT
from unbinder.layout.lines import PageText, find_fragments, join_lines
from unbinder.records.layout import Table

FILLED_CELLS = 0.4
WORDED_AREA = 0.15
CUT_SHARE = 0.3
COLUMN_LINES = 12
COLUMN_WIDTH = 15
"""In text heights. A table's wrapped cells are narrower than a page's columns."""
SENTENCE_SHARE = 0.3
STRETCHED_SPACE = 1.3
"""Of the line's median space."""


def table_words(table: Table) -> list[int]:
    return [index for cell in table.cells for index in cell.words]


def is_sparse(table: Table, text: PageText) -> bool:
    """Whether there is room in the table for a figure."""
    filled = sum(bool(cell.words) for cell in table.cells)
    worded = sum(
        text.words[index].box.area for index in table_words(table) if text.words[index].confidence >= CONFIDENT
    )
    return filled < FILLED_CELLS * len(table.cells) or worded < WORDED_AREA * table.box.area


def cuts_sentences(table: Table, text: PageText) -> bool:
    """Whether the table's columns part words that are only an ordinary space apart, with no rule between them."""
    column = {index: cell.col for cell in table.cells for index in cell.words}
    if _lower_case(column, text) < CUT_SHARE * len(column):
        return False

    def is_cut(line: Fragment) -> bool:
        pairs = list(pairwise(line.words))
        gaps = [text.words[right].box.x0 - text.words[left].box.x1 for left, right in pairs]
        ordinary = STRETCHED_SPACE * median(gaps)
        return any(column[a] != column[b] and gap <= ordinary for (a, b), gap in zip(pairs, gaps, strict=True))

    lines = join_lines(text, find_fragments(text, column))
    return sum(len(line.words) for line in lines if _is_sentence(line, text) and is_cut(line)) > CUT_SHARE * len(column)


def prose_columns(fragments: Sequence[Fragment], text: PageText) -> Box | None:
    """Where long columns of running text stand side by side with no rule between them, if any do."""
    if sum(_is_sentence(fragment, text) for fragment in fragments) < COLUMN_LINES:
        return None
    parts = [part.fragments for part in find_columns(text, fragments)]
    columns = [enclose(f.box for f in part) for part in parts if _is_long_prose(part, text)]
    columns = [column for column in columns if column.width >= COLUMN_WIDTH * text.h]
    open_gutter = any(
        a.y_overlap(b) > 0 and not text.vertical_rules.between(a.x1, b.x0, a.cy) for a, b in pairwise(sorted(columns))
    )
    return enclose(columns) if open_gutter else None


def _is_long_prose(column: Sequence[Fragment], text: PageText) -> bool:
    sentences = sum(_is_sentence(fragment, text) for fragment in column)
    return len(column) >= COLUMN_LINES and is_prose(column) and sentences >= SENTENCE_SHARE * len(column)


def _lower_case(words: Iterable[int], text: PageText) -> int:
    return sum(text.words[index].text[:1].islower() for index in words)


def _is_sentence(line: Fragment, text: PageText) -> bool:
    return len(line.words) >= PROSE_WORDS and _lower_case(line.words, text) >= max(PROSE_WORDS, len(line.words) / 2)


def is_running_text(table: Table, parts: Sequence[Part], text: PageText) -> bool:
    """Whether an unruled table is made of prose, or has taken lines from a column of prose for its cells."""
    columns: dict[int, list[int]] = {}
    for cell in table.cells:
        if cell.words and cell.col_span == 1:
            columns.setdefault(cell.col, []).extend(cell.words)
    if all(is_prose(find_fragments(text, words)) for words in columns.values()) or cuts_sentences(table, text):
        return True
    words = set(table_words(table))
    return any(_taken_from_prose(words, part.fragments, text) for part in parts)


def _taken_from_prose(words: set[int], column: Sequence[Fragment], text: PageText) -> bool:
    held = sum(index in words for fragment in column for index in fragment.words)
    if held < PROSE_LINES * PROSE_WORDS:
        return False
    width = enclose(fragment.box for fragment in column).width
    lines = join_lines(text, column)
    full = [line for line in lines if line.box.width >= PROSE_FILL * width and _is_sentence(line, text)]
    inside = [line for line in full if line.words[0] in words]
    # A table's own column of sentences ends where the table does.
    return len(full) - len(inside) >= PROSE_LINES and sum(len(line.words) for line in inside) >= PROSE_SHARE * held
