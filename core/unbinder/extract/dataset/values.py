"""Every way in which some text can be read as a date or a number. More than one means that it is ambiguous."""

import math
import re
from collections.abc import Sequence

from unbinder.config.dataset import Conventions
from unbinder.layex.dates import DAY_FIRST, MONTH_FIRST, iso_date
from unbinder.layex.numbers import COMMA, POINT, amount

CENTURIES = (1900, 2000)
_ORDERS = {"auto": (DAY_FIRST, MONTH_FIRST), "day-first": (DAY_FIRST,), "month-first": (MONTH_FIRST,)}
_MARKS = {"auto": (POINT, COMMA), "point": (POINT,), "comma": (COMMA,)}
_TIME = re.compile(r"(?:,? at |,? |T)\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]\.?m\.?|Z|[-+]\d\d:?\d\d|hrs)?$", re.I)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+", re.I)
_SHORT_YEAR = re.compile(r"(?!\d{4})(.*\D)(\d\d)\.?")
_CURRENCY_CODE = re.compile(r"^(?:USD|EUR|GBP|CAD|AUD|CHF|JPY|US(?=\$))|(?:USD|EUR|GBP|CAD|AUD|CHF|JPY)$")
_DIGIT_BY_LETTER = re.compile(r"\d(?!st|nd|rd|th)[a-z]{1,2}(?![a-z])|(?<![a-z])[a-z]{1,2}\d", re.I)


def readings_of(text: str, kind: str, conventions: Conventions) -> Sequence[str | float]:
    """Every value of this kind that the text may stand for."""
    if kind == "date":
        return dates_in(text, conventions)
    return numbers_in(text, conventions) if kind in ("number", "money") else [text]


def dates_in(text: str, conventions: Conventions) -> list[str]:
    """The dates that the text may stand for, in ISO 8601."""
    text = _TIME.sub("", _WEEKDAY.sub("", text.strip()))
    # A letter that OCR put for a digit would be dropped, and `1O/05/2020` read as the first of the month.
    if _DIGIT_BY_LETTER.search(text):
        return []
    spellings = [text]
    if short := _SHORT_YEAR.fullmatch(text):
        year, earliest = int(short[2]), conventions.earliest_year
        years = [earliest + (year - earliest) % 100] if earliest else [century + year for century in CENTURIES]
        spellings = [f"{short[1]}{full}" for full in years]
    dates = {iso_date(each, order) for each in spellings for order in _ORDERS[conventions.dates]}
    return sorted(filter(None, dates))


def numbers_in(text: str, conventions: Conventions) -> list[float]:
    """The numbers that the text may stand for, with or without a currency."""
    marks = _MARKS[conventions.decimal]
    if conventions.decimal == "auto" and re.search(r"[$£]|USD|GBP", text):
        marks = (POINT,)
    bare = _CURRENCY_CODE.sub("", text.strip()).strip()
    return sorted({number for mark in marks if math.isfinite(number := amount(bare, mark))})
