"""Telling stamps from other numbers by following them from page to page, and mending those that were misread."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple, get_args

from rapidfuzz.distance import Levenshtein

from unbinder.records.stamps import MarginNumber, PageStamps, Stamp, StampRole

REACH = 6
"""How many pages a series may go unread."""
DRIFT_X, DRIFT_Y = 0.12, 0.05
"""How far a stamp moves between pages, as shares of the page."""
FARTHEST_MOVE = 9
"""In drifts. Moves beyond this are all alike."""
MISREAD_SHARE = 0.3
"""The share of a stamp's characters that OCR may get wrong while it is still taken for the same stamp."""
STEADY_PAGES = 3
STEADY_SHARE = 0.6
REPEATED_SHARE = 0.1
"""A page counter repeats only when it is misread. A series that repeats more often than this names documents."""
COUNTING_SHARE = 0.25
SURE_DIGITS = 3
"""How many last digits must fit the count before a stamp is mended from one side alone."""

_LONG = re.compile(r"\d{6}|\d{4} \d{4}")
_DISTINCTIVE = re.compile(rf"{_LONG.pattern}|(?<!\d)0\d{{3}}|[A-Z].*\d{{3}}|\d{{2}}-\d{{4}}")


class Sighting(NamedTuple):
    at: int
    """The page's index."""
    number: MarginNumber

    @property
    def stamp(self) -> Stamp:
        return self.number.stamp


Series = list[Sighting]


def find_stamps(pages: Iterable[Sequence[MarginNumber]]) -> dict[int, PageStamps]:
    """The stamps of a file's pages, by index. A page with none is left out."""
    found: dict[int, list[Stamp]] = {}
    for series in _follow(pages):
        mended = _mended(series)
        role = _role(mended)
        for each in mended:
            if _is_stamp(each, role, mended):
                found.setdefault(each.at, []).append(replace(each.stamp, role=role))
    return {at: _in_order(stamps) for at, stamps in found.items()}


def _follow(pages: Iterable[Sequence[MarginNumber]]) -> Iterator[Series]:
    """The series that the pages' numbers form. Each joins the one that it fits best, which takes one from a page."""
    going: list[Series] = []
    for at, numbers in enumerate(pages):
        yield from (series for series in going if at - series[-1].at > REACH)
        going = [series for series in going if at - series[-1].at <= REACH]
        here = [Sighting(at, number) for number in numbers]
        fits = sorted(
            (misfit, one, other)
            for one, series in enumerate(going)
            for other, sighting in enumerate(here)
            if (misfit := min(_misfit(earlier, sighting) for earlier in series[-2:])) < 1
        )
        placed = set()
        for _, one, other in fits:
            if going[one][-1].at < at and other not in placed:
                going[one].append(here[other])
                placed.add(other)
        going += ([sighting] for other, sighting in enumerate(here) if other not in placed)
    yield from going


def _misfit(earlier: Sighting, later: Sighting) -> float:
    """How badly two numbers fit one series; below 1 if they can.

    One that repeats or counts on may move, as on a turned page, and fits better than any that does not.
    """
    moved = max(abs(earlier.number.x - later.number.x) / DRIFT_X, abs(earlier.number.y - later.number.y) / DRIFT_Y)
    if _step(earlier, later) != "jumps":
        return min(moved, FARTHEST_MOVE) / (FARTHEST_MOVE + 1) - 1
    if moved < 1 and (earlier.stamp.shape == later.stamp.shape or _resembles(earlier.stamp.text, later.stamp.text)):
        return moved
    return 1


def _step(earlier: Sighting, later: Sighting) -> str:
    if earlier.stamp.text == later.stamp.text:
        return "repeats"
    return "counts" if earlier.stamp.advanced_by(later.at - earlier.at) == later.stamp.text else "jumps"


def _resembles(one: str, other: str) -> bool:
    return Levenshtein.normalized_distance(one, other) <= MISREAD_SHARE


def _mended(series: Series) -> Series:
    """The series, with each stamp that fits neither neighbour given the text they call for, if it nearly has it."""
    steps = ["jumps", *(_step(*pair) for pair in pairwise(series)), "jumps"]
    mended = list(series)
    repeating = _role(series) in ("document", "constant")
    for place, each in enumerate(series):
        if steps[place] == steps[place + 1] == "jumps":
            before, after = series[max(0, place - 2) : place], series[place + 1 : place + 3]
            text = _called_for(each, before, after)
            # Document numbers count on only by chance.
            if repeating and text not in (other.stamp.text for other in before + after):
                continue
            if text and text != each.stamp.text and _resembles(text, each.stamp.text):
                stamp = replace(each.stamp, text=text, read_as=each.stamp.text)
                mended[place] = Sighting(each.at, replace(each.number, stamp=stamp))
    return mended


def _called_for(odd: Sighting, before: Series, after: Series) -> str:
    """What a stamp should read, or nothing where the pages around it leave any doubt."""
    if before and after and (text := _implied(odd, before[-1], after[0], before[-1])):
        return text
    # From one side alone, a real jump must be ruled out: the stamp is garbled, or its last digits fit the count.
    read, texts = odd.stamp, set()
    for pair, nearest in ((before, -1), (after, 0)):
        if len(pair) == 2 and abs(pair[nearest].at - odd.at) == 1:
            text = _implied(odd, pair[0], pair[1], pair[nearest])
            one_slip = text and Levenshtein.distance(text, read.text) == 1
            counts = _step(*pair) == "counts" and text[-SURE_DIGITS:] == read.text[-SURE_DIGITS:]
            if one_slip and (counts or read.shape != pair[0].stamp.shape):
                texts.add(text)
    return texts.pop() if len(texts) == 1 else ""


def _implied(odd: Sighting, earlier: Sighting, later: Sighting, nearest: Sighting) -> str:
    """What the stamp reads if it repeats or counts as the other two do; nothing if they do neither."""
    step = _step(earlier, later)
    return "" if step == "jumps" else nearest.stamp.advanced_by((odd.at - nearest.at) * (step == "counts"))


def _role(series: Series) -> StampRole:
    steps = Counter(_step(*pair) for pair in pairwise(series))
    if steps["repeats"] > REPEATED_SHARE * steps.total():
        changes = len({each.stamp.text for each in series if each.stamp.shape == series[0].stamp.shape}) > 1
        return "document" if changes else "constant"
    next_door = any(
        later.at == earlier.at + 1 and _step(earlier, later) == "counts" for earlier, later in pairwise(series)
    )
    return "page" if next_door and steps["counts"] > COUNTING_SHARE * steps.total() else "other"


def _is_stamp(each: Sighting, role: StampRole, series: Series) -> bool:
    text = each.stamp.text
    if each.number.apart and _LONG.search(text):
        return True
    steady = len(series) >= max(STEADY_PAGES, STEADY_SHARE * (series[-1].at - series[0].at + 1))
    if role == "page":
        return steady or bool(_DISTINCTIVE.search(text))
    return steady and bool(_DISTINCTIVE.search(text)) and (each.number.apart or role == "document")


def _in_order(stamps: Sequence[Stamp]) -> PageStamps:
    """A page's stamps by role, with a number that is stamped at both head and foot given once."""
    by_text: dict[str, Stamp] = {}
    for stamp in sorted(stamps, key=lambda stamp: (get_args(StampRole).index(stamp.role), stamp.text)):
        by_text.setdefault(stamp.text, stamp)
    return PageStamps(tuple(by_text.values()))
