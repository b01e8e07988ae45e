"""How a spreadsheet may spell a cell differently, merely by opening and saving a table."""

import math
import re
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

FAILED_FORMULA = re.compile(r"#(?:N/A|[A-Z/0]+[!?])|Err:\d+")
CELLS_CACHED = 4096
SPREADSHEET_DIGITS = 15
"""A spreadsheet turns any further digits of a number into zeros."""
ROUNDING = 0.01
"""The most that a number in scientific notation differs from the one that it shows, as a share of it."""
DAY_ZERO = date(1899, 12, 30)
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

_MONTH = rf"(?P<month>{'|'.join(MONTHS)})[a-z]{{0,6}}"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_DAY_THEN_MONTH = re.compile(rf"(?P<day>\d\d?)[-. ]+{_MONTH}[-., ]+{_YEAR}", re.IGNORECASE | re.ASCII)
_MONTH_THEN_DAY = re.compile(rf"{_MONTH}[-. ]+(?P<day>\d\d?)[-., ]+{_YEAR}", re.IGNORECASE | re.ASCII)
_DATE_IN_DIGITS = re.compile(r"(\d{1,4})[/.-](\d\d?)[/.-](\d{1,4})")
_DATE_WITHOUT_YEAR = re.compile(r"\d\d?[-. ]+[A-Z][a-z]{2}|[A-Z][a-z]{2}[-. ]+\d\d?")
_DAY_NUMBER = re.compile(r"\d{5}")
_NUMBER = re.compile(r"(-?)[$€£¥]? ?(?=[.,]?\d)([\d.,]{0,30}?)(?:[.,](\d\d?|\d{4,}))? ?[$€£¥]?")
_SCIENTIFIC = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.IGNORECASE)
_THOUSANDS_SPACE = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))")


class _Date(NamedTuple):
    parts: tuple[int, ...]
    year_first: bool
    """If so, the month is second. Otherwise nothing says which of the first two parts it is."""

    @property
    def without_century(self) -> list[int]:
        return [part % 100 for part in self.parts]


@lru_cache(maxsize=CELLS_CACHED)
def normalised_cell(text: str) -> str:
    """A cell's text in a form that most of its spellings share."""
    text = " ".join(text.split())
    if found := _date(text):
        return str(sorted(found.without_century))
    if number := _NUMBER.fullmatch(text):
        sign, whole, fraction = number.groups("")
        return f"{sign}{re.sub(r'[.,]', '', whole).lstrip('0')}.{fraction.rstrip('0')}"
    return text.casefold() if text in ("TRUE", "FALSE") else text


def respelt(old: str, new: str) -> bool:
    """Whether a spreadsheet could have made the new text of the old."""
    if old == new or FAILED_FORMULA.fullmatch(new):
        return True
    if (before := _date(old)) and (after := _date(str(numbered_day(new) or new))):
        return _same_date(before, after)
    if _DATE_WITHOUT_YEAR.fullmatch(new) and re.fullmatch(r"\d+[-/.]\d+", old):
        return True
    spellings = (new, _THOUSANDS_SPACE.sub("", new))
    return normalised_cell(old) in map(normalised_cell, spellings) or _is_rounded(old, new)


def numbered_day(text: str) -> date | None:
    """The date that a spreadsheet holds as this number, if it is the number of a day."""
    return DAY_ZERO + timedelta(int(text)) if _DAY_NUMBER.fullmatch(text) else None


def _date(text: str) -> _Date | None:
    if digits := _DATE_IN_DIGITS.fullmatch(text):
        return _Date(tuple(map(int, digits.groups())), year_first=len(digits[1]) > 2)
    if named := _DAY_THEN_MONTH.fullmatch(text) or _MONTH_THEN_DAY.fullmatch(text):
        month = MONTHS.index(named["month"].lower()) + 1
        return _Date((int(named["year"]), month, int(named["day"])), year_first=True)
    return None


def _same_date(one: _Date, other: _Date) -> bool:
    """A spreadsheet may move the year or shorten it. Only a person exchanges day and month, or changes the century."""
    if len({part for part in (*one.parts, *other.parts) if part >= 100}) > 1:
        return False
    if one.year_first == other.year_first:
        return one.without_century == other.without_century
    return sorted(one.without_century) == sorted(other.without_century)


def _is_rounded(old: str, new: str) -> bool:
    """Whether a long number has lost its last digits."""
    if _SCIENTIFIC.fullmatch(new) and re.fullmatch(r"\d+(E\d+)?", old, re.IGNORECASE):
        return math.isclose(float(old), float(new.replace(",", ".")), rel_tol=ROUNDING)
    return old.isdecimal() and new == old[:SPREADSHEET_DIGITS].ljust(len(old), "0")
