"""Whether text is prose.

`is_running_line` is the one test of a line's wording, for layout, fields and the starts of documents alike, and
`is_sentence` builds on it. `is_prose` asks instead about the shape of a column, and `is_passage` about a whole block,
which may be in capitals.
"""

import re
from collections.abc import Sequence
from statistics import median

from unbinder.records.reading import REDACTED

SENTENCE_WORDS = 5
RUNNING_WORDS = 10
"""A line this long needs no full stop to be running text."""
PROSE_LINES = 3
PROSE_WORDS = 4
PROSE_FILL = 0.7
"""Of the column's width, for a line to be full."""
PROSE_SHARE = 0.6
UNFINISHED_WORDS = 12
"""How long a block must be to count as prose when it has no full stop."""

_SENTENCE_END = re.compile(r"(\w{2}|\])[.!?][\"'”’)]*(\s|$)")
_FORM_LINE = re.compile(r"\s*(\S+\s+){0,3}\S+:(\s|$)")


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


AUXILIARIES = word_set("is are was were be been has have had do does did will would shall should must can may")
PRONOUNS = word_set("he she we they it you that this these")


def is_running_line(words: Sequence[str]) -> bool:
    """Whether a line is worded as running text is: several of its words, and half of them, start in lower case."""
    return sum(word[:1].islower() for word in words) >= max(PROSE_WORDS, len(words) / 2)


def is_sentence(text: str) -> bool:
    """Whether text that stands alone is running text, rather than a name, a heading or an answer."""
    words = text.split()
    if len(words) < (SENTENCE_WORDS if text.rstrip("\"'”’").endswith((".", "?", "!")) else RUNNING_WORDS):
        return False
    # Capitals hide the usual sign.
    return is_running_line(words) or not (AUXILIARIES | PRONOUNS).isdisjoint(re.findall(r"\w+", text.lower()))


def is_prose(lines: Sequence[tuple[int, float]], width: float) -> bool:
    """Whether lines, one under another, are running text: many words each, mostly filling a column of this width.

    Each line is given as its number of words and its width.
    """
    if len(lines) < PROSE_LINES or median(words for words, _ in lines) < PROSE_WORDS:
        return False
    return sum(own >= PROSE_FILL * width for _, own in lines) >= PROSE_SHARE * len(lines)


def is_passage(lines: Sequence[str]) -> bool:
    """Whether a block of these lines tells something, rather than lists figures or a form's answers."""
    text = "\n".join(lines)
    words = text.split()
    if sum(any(map(str.isalpha, word)) for word in words) < PROSE_SHARE * len(words):
        return False
    # A line with a redaction may have held any number of words.
    lengths = [SENTENCE_WORDS if REDACTED in line else len(line.split()) for line in lines[:-1]]
    form_lines = sum(bool(_FORM_LINE.match(line)) for line in lines)
    if (lengths and median(lengths) < SENTENCE_WORDS) or form_lines > max(1, len(lines) / 2):
        return False
    return len(words) >= (PROSE_WORDS if _SENTENCE_END.search(text) and not form_lines else UNFINISHED_WORDS)
