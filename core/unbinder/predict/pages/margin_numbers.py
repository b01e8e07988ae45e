"""The identifiers near the edges of one page, among which its stamps are."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from unbinder.geometry import Box, enclose
from unbinder.layout.bands import Band
from unbinder.records.page_view import shown
from unbinder.records.reading import Reading, Word
from unbinder.records.stamps import MarginNumber, Stamp

RIM = 0.08
"""The share of the page, at top and bottom, where a stamp may be part of a longer line."""
BODY = Box(0.12, 0.15, 0.84, 0.78)
"""As shares of the page. No stamp is sought inside it."""
MOST_WORDS = 3
MOST_NUMBERS = 12
COLUMN_ROWS = 3
"""This many different numbers of one shape are a column of a table."""

_IDENTIFIER = re.compile(r"(?=.*(?:\d{4}|[A-Z][-_]?\d{3}))[A-Za-z0-9][\w.:/-]{2,38}[A-Za-z0-9]", re.A)
_SOMETHING_ELSE = re.compile(
    r"""\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4}(?:\D.*)?  # a date
    | (?:19|20)\d\d(?:-\d\d|-\d{4})? | \d\d?[-/]\d{4}  # a year, a span of years or a month
    | (?:\d-)?(?:\d{3}[-./])?\d{3}[-.]\d{4} | \d{5}-\d{4}  # a telephone number or a postcode
    | \d+\.\d\d | .*(?://|www\.).*  # an amount or a web address
    """,
    re.X,
)
_PREFIX = re.compile(r"[A-Z][A-Z_-]{1,11}")
_SPECK_BETWEEN_DIGITS = re.compile(r"(?<=\d)['’`](?=\d)")


def margin_numbers(reading: Reading, bands: Sequence[Band]) -> tuple[MarginNumber, ...]:
    """The identifiers near the page's edges, those that stand apart first."""
    page, found = reading.frame.upright, []
    for fragment in (fragment for band in bands for fragment in band.fragments):
        x, y = fragment.box.cx / page.width, fragment.box.cy / page.height
        on_rim = not RIM < y < 1 - RIM
        short = len(fragment.words) <= MOST_WORDS
        if on_rim or (short and not BODY.holds_centre(Box(x, y, x, y))):
            words = [reading.words[index] for index in fragment.words]
            for text, box in _identifiers(words):
                alone = len(words) == len(text.split()) and (y > BODY.y1 or box.height > box.width)
                place = round(box.cx / page.width, 3), round(box.cy / page.height, 3)
                found.append(MarginNumber(Stamp(text, shown(reading.frame, box)), *place, on_rim or alone))
    rows = Counter(shape for shape, _ in {(each.stamp.shape, each.stamp.text) for each in found})
    outside_tables = [each for each in found if rows[each.stamp.shape] < COLUMN_ROWS]
    return tuple(sorted(outside_tables, key=lambda each: not each.apart)[:MOST_NUMBERS])


def _identifiers(words: Sequence[Word]) -> Iterator[tuple[str, Box]]:
    """The identifiers in a run of words, and their boxes.

    A number that stands alone with a prefix in capitals, or in two groups of digits, is one identifier.
    """
    texts = [_SPECK_BETWEEN_DIGITS.sub("", word.text).strip(".,;:#()[]|*'\"-_") for word in words]
    two_parts = (
        len(texts) == 2 and re.fullmatch(r"\d{4,12}", texts[1], re.A) and not _SOMETHING_ELSE.fullmatch(texts[1])
    )
    if two_parts and (_PREFIX.fullmatch(words[0].text) or re.fullmatch(r"\d{4,6}", texts[0], re.A)):
        yield " ".join(texts), enclose(word.box for word in words)
        return
    for text, word in zip(texts, words, strict=True):
        if _IDENTIFIER.fullmatch(text) and not _SOMETHING_ELSE.fullmatch(text):
            yield text, word.box
