"""Long columns of running text, whose page is not enclosed by the rules above and below them."""

from collections.abc import Sequence
from itertools import pairwise

from unbinder.geometry import Box, enclose
from unbinder.layout.bands import Fragment, holds_prose, runs_as_prose
from unbinder.layout.columns import Part
from unbinder.layout.page_text import PageText
from unbinder.prose import PROSE_WORDS

COLUMN_LINES = 12
COLUMN_WIDTH = 15
"""In text heights. A table's wrapped cells are narrower than a page's columns."""
SENTENCE_SHARE = 0.3


def may_hold_columns(text: PageText) -> bool:
    """Whether enough words start in lower case. This spares a page of numbers the search for fragments."""
    return sum(word.text[:1].islower() for word in text.words) >= COLUMN_LINES * PROSE_WORDS


def has_running_lines(fragments: Sequence[Fragment], text: PageText) -> bool:
    """Whether there is enough running text for one long column."""
    return sum(runs_as_prose(fragment, text.words) for fragment in fragments) >= COLUMN_LINES


def prose_columns(parts: Sequence[Part], text: PageText) -> Box | None:
    """Where long columns of running text stand side by side with no rule between them, if any do."""
    prose = [part.fragments for part in parts if _is_long(part.fragments, text) and holds_prose(part.fragments)]
    columns = [enclose(fragment.box for fragment in fragments) for fragments in prose]
    columns = [column for column in columns if column.width >= COLUMN_WIDTH * text.h]
    open_gutter = any(
        a.y_overlap(b) > 0 and not text.vertical_rules.between(a.x1, b.x0, a.cy) for a, b in pairwise(sorted(columns))
    )
    return enclose(columns) if open_gutter else None


def _is_long(column: Sequence[Fragment], text: PageText) -> bool:
    running = sum(runs_as_prose(fragment, text.words) for fragment in column)
    return len(column) >= COLUMN_LINES and running >= SENTENCE_SHARE * len(column)
