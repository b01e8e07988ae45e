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
    """An entry for each box on the page, sure or doubtful, from top to bottom."""
    reading = page.reading
    words = [reading.words[index] for region in page.layout.regions for index in region.words]
    tokens = {word.box: at for at, word in enumerate(words) if word.redacted}

    def entry(redaction: Redaction, *, sure: bool) -> LogEntry:
        has_token = redaction.box in tokens
        start = tokens[redaction.box] if has_token else _place(redaction.box, words)
        end = start + has_token
        return LogEntry(
            page=page.id,
            box=redaction.shown(reading.frame),
            state="confirmed" if redaction.labelled else "found" if sure else "doubtful",
            confidence=redaction.confidence,
            style=redaction.style,
            codes=redaction.code,
            code_source=redaction.code_source if redaction.code else "",
            share_of_page=round(redaction.box.area / reading.frame.upright.area, 5),
            words_before=" ".join(word.text for word in words[max(0, start - WORDS_EITHER_SIDE) : start]),
            words_after=" ".join(word.text for word in words[end : end + WORDS_EITHER_SIDE]),
        )

    entries = [entry(each, sure=True) for each in reading.redactions]
    entries += [entry(each, sure=False) for each in reading.doubtful]
    return sorted(entries, key=lambda each: (each.box.y0, each.box.x0))


def _place(box: Box, words: Sequence[Word]) -> int:
    """Where a box that has no token would be read."""
    after = (at for at, w in enumerate(words) if w.box.cy > box.y1 or (w.box.cy > box.y0 and w.box.cx > box.x0))
    return next(after, len(words))
