"""Giving back a date that a spreadsheet has saved as the number of its day, such as 43950."""

from collections.abc import Iterator

from unbinder.config.dataset import Conventions
from unbinder.errors import UnbinderError
from unbinder.export.respelling import numbered_day
from unbinder.extract.dataset.values import dates_in

LONGEST_DATE = 4
"""In words, as in `29th of April, 2020`."""
PUNCTUATION = ",.;:()"


def without_day_number(value: str, text: str, is_date: bool) -> str:
    """The value, or the date in ISO 8601 if the value is the day number of a date that the text prints.

    Raises UnbinderError for any other day number where `is_date`: it may be a date typed without its separators.
    """
    day = numbered_day(value)
    words = [word.strip(PUNCTUATION) for word in text.split()]
    if not day or value in words:
        return value
    if day.isoformat() in _dates_printed(words, year_ending=f"{day:%y}"):
        return day.isoformat()
    if is_date:
        raise UnbinderError(
            f"{value} is no date. A spreadsheet saves {day} as that number; write the date, in a cell formatted as text"
        )
    return value


def _dates_printed(words: list[str], year_ending: str) -> Iterator[str]:
    for stop, word in enumerate(words, 1):
        if year_ending in word:
            for start in range(max(0, stop - LONGEST_DATE), stop):
                yield from dates_in(" ".join(words[start:stop]), Conventions())
