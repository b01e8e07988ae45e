"""The entries of a withholding log: each box on a page, with the words on either side of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from unbinder.geometry import Box
from unbinder.records.documents import PageId, ParsedPage
from unbinder.records.reading import Redaction, Word

WORDS_EITHER_SIDE = 8


@dataclass(frozen=True, slots=True)
class LogEntry:
    page: PageId
    box: Box
    """On the page as a viewer shows it. A label with this box means this entry."""
    state: Literal["found", "confirmed", "doubtful"]
    confidence: float
    style: str
    codes: str
    code_source: str
    share_of_page: float
    words_before: str
    words_after: str


def log_entries(page: ParsedPage) -> list[LogEntry]:
    """Top to bottom, with the doubtful boxes."""
    reading = page.reading
    words = [reading.words[index] for region in page.layout.regions for index in region.words]
    tokens = {word.box: at for at, word in enumerate(words) if word.redacted}

    def entry(redaction: Redaction, sure: bool) -> LogEntry:
        at = tokens.get(redaction.box, -1)
        start, end = (at, at + 1) if at >= 0 else (_place(redaction.box, words),) * 2
        return LogEntry(
            page.id,
            redaction.shown(reading.frame),
            "confirmed" if redaction.labelled else "found" if sure else "doubtful",
            redaction.confidence,
            redaction.style,
            redaction.code,
            redaction.code_source if redaction.code else "",
            round(redaction.box.area / reading.frame.upright.area, 5),
            " ".join(word.text for word in words[max(0, start - WORDS_EITHER_SIDE) : start]),
            " ".join(word.text for word in words[end : end + WORDS_EITHER_SIDE]),
        )

    entries = [entry(each, True) for each in reading.redactions] + [entry(each, False) for each in reading.doubtful]
    return sorted(entries, key=lambda each: (each.box.y0, each.box.x0))


def _place(box: Box, words: Sequence[Word]) -> int:
    """Where a box that has no token would be read."""
    after = (at for at, w in enumerate(words) if w.box.cy > box.y1 or (w.box.cy > box.y0 and w.box.cx > box.x0))
    return next(after, len(words))
