"""The dates of messages. The weekday and the neighbouring messages check each, and a doubtful one is left empty."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache

from rapidfuzz.distance import Hamming, Levenshtein

from unbinder.records.messages import DateOrder, MessageDate

_MONTHS = (
    "january february march april may june july august september october november december",
    "januari februari maart april mei juni juli augustus september oktober november december",
    "januar februar märz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
)
_WEEKDAYS = (
    "monday tuesday wednesday thursday friday saturday sunday",
    "maandag dinsdag woensdag donderdag vrijdag zaterdag zondag",
    "montag dienstag mittwoch donnerstag freitag samstag sonntag",
    "lundi mardi mercredi jeudi vendredi samedi dimanche",
    "lunes martes miércoles jueves viernes sábado domingo",
)
NAMES = {
    name: (kind, number)
    for kind, languages in (("month", _MONTHS), ("weekday", _WEEKDAYS))
    for at, language in enumerate(languages)
    for number, whole in enumerate(language.split(), 1)
    for name in ((whole, whole[:3]) if at == 0 else (whole,))
} | {"sept": ("month", 9), "tues": ("weekday", 2), "thurs": ("weekday", 4), "okt": ("month", 10), "mrt": ("month", 3)}
"""The kind and number of each month and weekday. Only English ones are known by their first three letters."""
FIRST_YEAR, LAST_YEAR = 1970, 2069
DAYS_AROUND = 45
"""How far from its neighbour a misread date is looked for."""
LONGEST_DATE = 200
"""In characters."""
LETTERS_FOR_A_SLIP = 3
"""A month or weekday may have one misread letter for each so many."""
SHORTEST_MISREAD = 5
"""In running text, a shorter word that is merely like a month is some other word."""
FARTHEST_ZONE = 14
"""In hours."""

TIME = re.compile(
    r"(?<![\d/:+-])(\d\d?)(?::|[.;](?=\d\d\W{0,2}[AP]M))\s?(\d\d)(?::(\d\d))?(?!\d)(?:[\s.]{0,2}([AaPp])\.?[Mm]\b\.?)?"
    r"(?:\s?(?:GMT|UTC)?([+-]\d\d):?(\d\d)\b|(Z)\b|\s(?:[A-Z]{1,2}[SD]T|GMT|UTC|CET|Uhr)\b)?"
)
_NUMERIC = re.compile(r"(?<![\d:])(\d{1,4})([/.-])(\d\d?)\2(\d{4}|\d\d?)(?![\d:])")
_YEAR = re.compile(r"(?<![\d+-])(?:19|20)\d\d(?!\d)")
_TOKEN = re.compile(r"\d+|[^\W\d_]+")
_MISREAD_NUMBER = re.compile(r"(?<![^\s,])(?=[OoIl|!SZ\]]*\d)[\dOoIl|!SZ\]]{2,4}(?![^\s,.:])")
_DIGITS = str.maketrans("OoIl|!SZ]", "001111521")
_JOINING_WORDS = {"at", "de", "of", "st", "nd", "rd", "th", "om", "um", "à"}


@dataclass(frozen=True, slots=True)
class PrintedDate:
    """What one date's text says, before it is checked."""

    readings: tuple[tuple[int, int, int], ...] = ()
    """Year, month and day, with 0 for a part that was not read. Of two, the first has the month first."""
    weekday: int = 0
    """1 for Monday; 0 when none is printed."""
    time: str = ""

    @property
    def dates(self) -> list[date]:
        """The readings that are real days."""
        found = []
        for reading in self.readings:
            with suppress(ValueError):
                found.append(date(*reading))
        return [each for each in dict.fromkeys(found) if FIRST_YEAR <= each.year <= LAST_YEAR]

    @property
    def checked(self) -> list[date]:
        """Those of them that fall on the printed weekday."""
        return [each for each in self.dates if self.weekday in (0, each.isoweekday())]

    @property
    def order(self) -> DateOrder | None:
        """The order that it proves its writer to use."""
        if len(set(self.readings)) < 2 or len(self.checked) != 1:
            return None
        return "month-first" if self.checked[0].month == self.readings[0][1] else "day-first"


def read_date(text: str) -> PrintedDate:
    """What the text of a date says, allowing for the digits and names that OCR misreads."""
    text = _MISREAD_NUMBER.sub(lambda found: found[0].translate(_DIGITS), text[:LONGEST_DATE])
    time = TIME.search(text)
    rest = text[: time.start()] if time else text
    if time and not (_YEAR.search(rest) or _NUMERIC.search(rest)):
        rest += f" {text[time.end() :]}"
    numeric = _NUMERIC.search(rest)
    if not numeric and (year_read := _YEAR.search(rest)) and re.search(r"\d", rest[: year_read.start()]):
        # Digits between the year and the time are a part of the time that was misread.
        time = None if re.search(r"\d", rest[year_read.end() :]) else time
        rest = rest[: year_read.end()]
    words = [token for token in _TOKEN.findall(rest) if token.isalpha()]
    named = dict(reversed([name for word in words if (name := _name(word.casefold()))]))
    if numeric:
        first, second, third = int(numeric[1]), int(numeric[3]), int(numeric[4])
        year = _full_year(third)
        readings = [(first, second, third)] if len(numeric[1]) == 4 else [(year, first, second), (year, second, first)]
    else:
        readings = [_written_out(re.findall(r"\d+", rest), named.get("month", 0))]
    return PrintedDate(tuple(readings), named.get("weekday", 0), _iso_time(time) if time else "")


def _written_out(numbers: list[str], month: int) -> tuple[int, int, int]:
    """The year, month and day of a date whose month is named."""
    if numbers and len(numbers[0]) in (5, 6):  # OCR has lost the comma before the year
        numbers = [numbers[0][:-4], numbers[0][-4:], *numbers[1:]]
    years = [each for each in numbers if len(each) == 4]
    days = [each for each in numbers if len(each) <= 2]
    year = int(years[0]) if years else 0
    if not years and len(days) == 2 and month:
        year = _full_year(int(days.pop()))
    return year, month, int(days[0]) if len(days) == 1 else 0


def _full_year(number: int) -> int:
    return number if number > 99 else FIRST_YEAR + (number - FIRST_YEAR) % 100


@lru_cache(maxsize=1 << 12)
def _name(word: str) -> tuple[str, int] | None:
    """The month or weekday that a word is, or is nearer to than to any other."""
    if word in NAMES or len(word) < LETTERS_FOR_A_SLIP:
        return NAMES.get(word)
    word = word.replace("rn", "m")
    slips = {name: Levenshtein.distance(word, name) for name in NAMES if name.isascii()}
    fewest = min(slips.values())
    nearest = {NAMES[name] for name, count in slips.items() if count == fewest}
    return nearest.pop() if len(nearest) == 1 and fewest <= max(1, len(word) // LETTERS_FOR_A_SLIP) else None


def _iso_time(found: re.Match[str]) -> str:
    hour, minute, second, half, zone_hours, zone_minutes, utc = found.groups("")
    hours = int(hour) % 12 + 12 * (half in "Pp") if half and int(hour) <= 12 else int(hour)
    if hours > 23 or int(minute) > 59 or int(second or 0) > 59:
        return ""
    has_zone = zone_hours and abs(int(zone_hours)) <= FARTHEST_ZONE and int(zone_minutes) <= 59
    zone = f"{zone_hours}:{zone_minutes}" if has_zone else ""
    return f"T{hours:02}:{minute}{second and ':'}{second}{'+00:00' if utc else zone}"


def date_span(text: str) -> tuple[int, int] | None:
    """Where a date stands in a line, with its weekday and time."""
    if not (anchor := _NUMERIC.search(text) or _YEAR.search(text)):
        return None
    start, seen = anchor.start(), set[str]()
    for token in reversed(list(_TOKEN.finditer(text, 0, start))):
        word = token[0].casefold()
        name = NAMES.get(word) or (_name(word) if len(word) >= SHORTEST_MISREAD else None)
        kind = name[0] if name else "day" if word.isdecimal() and len(word) <= 2 else ""
        if word in _JOINING_WORDS:
            continue
        # A sender may be called May.
        if not kind or seen & {kind, "weekday"} or text[token.start() - 1 : token.start()] in ("@", "."):
            break
        start = token.start()
        seen.add(kind)
    if anchor.re is _YEAR and not seen >= {"day", "month"}:
        return None
    time = TIME.search(text, anchor.end())
    return start, time.end() if time and time.start() - anchor.end() <= len(", a las ") else anchor.end()


def settle_dates(printed: Sequence[tuple[str, bool]], order: DateOrder | None) -> list[MessageDate]:
    """The dates of one document's messages, each given as its text and whether OCR read it."""
    dates = [read_date(text) for text, _ in printed]
    proven = {each.order for each in dates} - {None}
    sound = [each.checked[0] if len(each.checked) == 1 else None for each in dates]
    settled = []
    for at, (each, (text, scanned)) in enumerate(zip(dates, printed, strict=True)):
        neighbours = [day for day in (*sound[max(0, at - 1) : at], *sound[at + 1 : at + 2]) if day]
        if day := sound[at]:
            settled.append(MessageDate(f"{day}{each.time}"))
        elif each.checked:
            settled.append(_in_order(each, order, next(iter(proven)) if len(proven) == 1 else None))
        elif scanned and (day := _misread_day(each, neighbours)):
            settled.append(MessageDate(f"{day}{each.time}", inferred=True))
        else:
            settled.append(MessageDate(flag="conflict" if each.dates else "invalid" if text else ""))
    return settled


def _in_order(printed: PrintedDate, given: DateOrder | None, proven: DateOrder | None) -> MessageDate:
    """A date that reads two ways, in the order that its neighbours prove or else that the settings give."""
    if not (order := proven or given):
        return MessageDate(flag="ambiguous")
    return MessageDate(f"{printed.checked[order == 'day-first']}{printed.time}", inferred=order != given)


def _misread_day(printed: PrintedDate, neighbours: Sequence[date]) -> date | None:
    """The one day near its neighbours that has the printed weekday, and is a single misread part from the print."""
    if not printed.weekday:
        return None
    near = {day + timedelta(days) for day in neighbours for days in range(-DAYS_AROUND, DAYS_AROUND + 1)}
    fitting = [
        day
        for day in near
        if day.isoweekday() == printed.weekday and any(_is_one_slip_from(day, reading) for reading in printed.readings)
    ]
    return fitting[0] if len(fitting) == 1 else None


def _is_one_slip_from(day: date, reading: tuple[int, int, int]) -> bool:
    """Whether a reading differs from the day in one part only, by one digit or by that part's being lost."""
    differing = [
        (ours, read) for ours, read in zip((day.year, day.month, day.day), reading, strict=True) if ours != read
    ]
    if len(differing) != 1:
        return False
    ((ours, read),) = differing
    # A month's name that was read is not one digit from another's.
    return not read or (day.month == reading[1] and Hamming.distance(f"{ours:02}", f"{read:02}") == 1)
