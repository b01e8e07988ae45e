"""Whether text is prose: one line by its wording, and several by their shape."""

import re

SENTENCE_WORDS = 5
RUNNING_WORDS = 10
"""A line this long needs no full stop to be running text."""
PROSE_LINES = 3
PROSE_WORDS = 4
PROSE_FILL = 0.7
"""Of the column's width, for a line to be full."""
PROSE_SHARE = 0.6


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


AUXILIARIES = word_set("is are was were be been has have had do does did will would shall should must can may")
PRONOUNS = word_set("he she we they it you that this these")


def is_sentence(text: str) -> bool:
    """Whether the wording is that of running text, rather than of a name, a heading or an answer."""
    words = text.split()
    if len(words) < SENTENCE_WORDS:
        return False
    grammatical = not (AUXILIARIES | PRONOUNS).isdisjoint(re.findall(r"\w+", text.lower()))
    if 2 * sum(word.islower() for word in words) < len(words) and not grammatical:
        return False
    return len(words) >= RUNNING_WORDS or text.rstrip("\"'”’").endswith((".", "?", "!"))
