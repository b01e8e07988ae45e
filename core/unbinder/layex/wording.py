"""The words that mark a total, and those that stand in place of a value."""

import re

TOTAL_SHAPE = re.compile(r"\W*(?:sub)?totals?\b.*|.*\b(?:sub)?totals?\W*(?:\([^()]*\)\W*)?", re.IGNORECASE | re.DOTALL)
_NOTHING = r"[-–—.]{1,3}|n[/.]?a\.?|nil|none"
NOTHING = re.compile(_NOTHING, re.IGNORECASE)
"""A placeholder which says that there is no value, rather than that it is not told."""
_WITHHELD = r".*\[(?:REDACTED|UNREADABLE)\].*|\(b\) ?\(\d\).*|redacted|withheld|suppressed"
_PLACEHOLDER = re.compile(
    rf"{_NOTHING}|{_WITHHELD}|null|nan|unknown|pending|tbd|\*+|x|\?+|#[a-z/0]+[!?]?|[<>≤≥~] ?[\d.,]+",
    re.IGNORECASE,
)


def is_placeholder(text: str) -> bool:
    """Whether the text takes the place of a value, and so says nothing of its column's kind."""
    return bool(_PLACEHOLDER.fullmatch(text))
