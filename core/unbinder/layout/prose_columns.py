"""Long columns of running text, whose page is not enclosed by the rules above and below them."""

from collections.abc import Sequence
from itertools import pairwise

from unbinder.geometry import Box, enclose
from unbinder.layout.bands import Fragment, holds_prose, runs_as_prose
from unbinder.layout.columns import find_columns
from unbinder.layout.lines import PageText
from unbinder.prose import PROSE_WORDS

COLUMN_LINES = 12
COLUMN_WIDTH = 15
"""In text heights. A table's wrapped cells are narrower than a page's columns."""
SENTENCE_SHARE = 0.3


def may_hold_columns(text: PageText) -> bool:
    """A quick test, which spares a page of figures the joining of its words into fragments."""
    return sum(word.text[:1].islower() for word in text.words) >= COLUMN_LINES * PROSE_WORDS


def prose_columns(fragments: Sequence[Fragment], text: PageText) -> Box | None:
    """Where long columns of running text stand side by side with no rule between them, if any do."""
    if sum(runs_as_prose(fragment, text.words) for fragment in fragments) < COLUMN_LINES:
        return None
    parts = [part.fragments for part in find_columns(text, fragments)]
    columns = [enclose(f.box for f in part) for part in parts if _is_long(part, text) and holds_prose(part)]
    columns = [column for column in columns if column.width >= COLUMN_WIDTH * text.h]
    open_gutter = any(
        a.y_overlap(b) > 0 and not text.vertical_rules.between(a.x1, b.x0, a.cy) for a, b in pairwise(sorted(columns))
    )
    return enclose(columns) if open_gutter else None


def _is_long(column: Sequence[Fragment], text: PageText) -> bool:
    running = sum(runs_as_prose(fragment, text.words) for fragment in column)
    return len(column) >= COLUMN_LINES and running >= SENTENCE_SHARE * len(column)
