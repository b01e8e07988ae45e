"""Emails: when they were sent, and who wrote to whom."""

from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta

from unbinder.queries.correspondence import Correspondence, Participant
from unbinder.report.inputs import ReportInputs

MOST_PERIODS = 36
UNNAMED = {"redacted": "(withheld)"}


def context(inputs: ReportInputs) -> dict[str, object]:
    printed = withheld = 0
    threads: set[str] = set()
    days: Counter[str] = Counter()
    pairs: Counter[tuple[str, str]] = Counter()
    for each in Correspondence(inputs.ws):
        printed += 1
        if not each.duplicate_of:
            threads.add(each.thread)
            days[each.message.date.iso[:10]] += 1
            withheld += each.sender.state == "redacted"
            pairs.update({(_name(each.sender), _name(recipient)) for recipient in each.recipients})
    distinct = days.total()
    undated = days.pop("", 0)
    return {
        "printed": printed,
        "distinct": distinct,
        "threads": len(threads),
        "withheld": withheld,
        "undated": undated,
        "timeline": _timeline(days),
        "pairs": sorted(pairs.items(), key=lambda item: (-item[1], item[0])),
    }


def _name(participant: Participant) -> str:
    return participant.person or UNNAMED.get(participant.state, "(not read)")


def _timeline(days: Counter[str]) -> dict[str, int]:
    """The messages in each day, month or year, whichever is the finest that fits, with the quiet periods."""
    for length in (len("2012-09-12"), len("2012-09"), len("2012")):
        periods = dict.fromkeys((day[:length] for day in _days_spanned(days)), 0)
        if len(periods) <= MOST_PERIODS:
            break
    for day, count in days.items():
        periods[day[:length]] += count
    return periods


def _days_spanned(days: Counter[str]) -> Iterator[str]:
    if days:
        first, last = date.fromisoformat(min(days)), date.fromisoformat(max(days))
        yield from (str(first + timedelta(after)) for after in range((last - first).days + 1))
