"""The line that introduces a quoted message: "On DATE, NAME wrote:"."""

import re
from collections.abc import Sequence

from unbinder.extract.emails.dates import date_span
from unbinder.extract.emails.header_entries import EmailHeader, HeaderEntry, words_between
from unbinder.extract.emails.lines import EmailLine
from unbinder.records.reading import Word

LONGEST_ATTRIBUTION = 3
"""In lines."""

_OPENS_ATTRIBUTION = re.compile(r"\W*(?:[O0]n|Op|Am|Le|El)")
_WROTE = re.compile(r"(.*?)\s*(?:\bwr[o0]te|a écrit|escribió)\s?[:;.]?[\s-]*|.*?\b(?:schreef|schrieb) (.*):")


def read_attribution(lines: Sequence[EmailLine], start: int) -> EmailHeader | None:
    """The attribution that begins on the line at `start`, as a header with a date and a sender."""
    if not _OPENS_ATTRIBUTION.fullmatch(lines[start].words[0].text):
        return None
    words: list[Word] = []
    for stop, line in enumerate(lines[start : start + LONGEST_ATTRIBUTION], start + 1):
        words += line.words
        text = " ".join(word.text for word in words)
        if (wrote := _WROTE.fullmatch(text)) and (span := date_span(text)) and len(text[: span[0]].split()) == 1:
            group = 1 if wrote[1] is not None else 2
            sender = words_between(words, max(span[1], wrote.start(group)), wrote.end(group))
            date = words_between(words, *span)
            entries = {"date": HeaderEntry(lines[start], date), "from": HeaderEntry(lines[start], sender)}
            return EmailHeader(start, stop, entries)
    return None
