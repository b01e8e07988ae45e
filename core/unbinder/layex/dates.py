"""Dates as people write them."""

import datetime
import re

DAY_FIRST, MONTH_FIRST = 0, 1

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|(?:nov|dec)(?:ember)?)\.?"
)
FIRST_YEAR, LAST_YEAR = 1900, 2099
YEAR_SHAPE = r"(?:19|20)\d\d"
_ANY_YEAR = r"(?:[12]\d)?\d\d"
_DAY = r"[0-3]?\d"
_TIME = r"(?:[ T]\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]m|Z|[-+]\d\d:?\d\d)?)?"
DATE_SHAPE = re.compile(
    rf"(?:[12]\d\d\d([-/.])[01]?\d\1{_DAY}|{_DAY}([-/.]){_DAY}\2{_ANY_YEAR}"
    rf"|{_DAY}(?:st|nd|rd|th|\.)?[- ]{_MONTH},?[- ]{_ANY_YEAR}"
    rf"|{_MONTH}[- ](?:{_DAY}(?:st|nd|rd|th)?,? )?{_ANY_YEAR}){_TIME}"
    rf"|{YEAR_SHAPE}-(?:0[1-9]|1[0-2])|(?:0?[1-9]|1[0-2])/{YEAR_SHAPE}",
    re.IGNORECASE,
)
_HOLDS_YEAR = re.compile(rf"(?<![\d.,$]){YEAR_SHAPE}(?!\d)|\bFY ?'?\d\d\b", re.IGNORECASE)


def names_a_period(text: str) -> bool:
    """Whether the text holds a year or a date."""
    return bool(_HOLDS_YEAR.search(text) or DATE_SHAPE.search(text))


def iso_date(text: str, order: int) -> str | None:
    """A whole date as year-month-day. A two-digit year is not enough: its century would be a guess."""
    parts = re.findall(r"\d+|[a-z]{3,}", text.lower())
    if len(parts) != 3:
        return None
    if len(parts[0]) == 4 and parts[0].isdigit():
        year, month, day = parts
    elif parts[0].isalpha() or (order == MONTH_FIRST and parts[1].isdigit()):
        month, day, year = parts
    else:
        day, month, year = parts
    try:
        date = datetime.date(int(year), int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1, int(day))
    except ValueError:
        return None
    return date.isoformat() if len(year) == 4 else None
