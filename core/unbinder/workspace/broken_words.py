"""Words broken at a line's end, which the search index must hold both as they are printed and whole.

A hyphen there may or may not belong to the word. So the index holds a page's text and, if it has such words, a second
copy with them joined. The copy has the same length, so that a match in it can be placed on the page.
"""

import re
from collections.abc import Iterable

from unbinder.user_regex import Span

# Unicode sets this aside for a program's own use.
_COPY = "\ufdd2"
_BROKEN = re.compile(r"(?<=[^\W\d_])([-‐¬]\n\n?)([^\W\d_]+)")


def indexed_text(text: str) -> str:
    """What the index holds for a page's text."""
    text = text.replace(_COPY, "\ufffd")
    joined, count = _BROKEN.subn(lambda broken: broken[2] + " " * len(broken[1]), text)
    return f"{text} {_COPY} {joined}" if count else text


def printed_text(indexed: str) -> str:
    """The page's text as it is printed, from what the index holds."""
    return indexed.partition(f" {_COPY} ")[0]


def joined_text(indexed: str) -> str:
    """The copy with broken words joined; empty for a page that has none."""
    return indexed.partition(f" {_COPY} ")[2]


def printed_spans(indexed: str, spans: Iterable[Span]) -> list[Span]:
    """Matches in the indexed text as matches in the printed text, in order and each once."""
    printed = printed_text(indexed)
    if not (offset := len(indexed) - len(printed)):
        return list(spans)
    # A joined word ends before the spaces that make up for its break.
    ends = {broken.end() - len(broken[1]): broken.end() for broken in _BROKEN.finditer(printed)}
    placed = (
        (start, min(end, len(printed))) if start < offset else (start - offset, ends.get(end - offset, end - offset))
        for start, end in spans
    )
    merged: list[Span] = []
    for start, end in sorted(placed):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
