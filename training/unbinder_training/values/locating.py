"""Finding an example's value among a document's candidates, and what the examples say of a column's profile."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz, process

from unbinder.predict.values.candidates import Candidate, propose, written
from unbinder.predict.values.manifest import Profile
from unbinder.predict.values.matching import readings, same_value, with_digits_restored
from unbinder.predict.values.tokens import DocumentText
from unbinder.records.labels import ValueLabel
from unbinder.records.values import ValueType
from unbinder.spelling import plain

LEAST_ALIKE = 72
"""How like a text its misread copy on the page must be, in percent."""
SHORTEST_MISREAD = 5
"""A shorter text is like too many others to be found unless it is read exactly."""
MOST_ROWS = 12
LONGEST_NUMBER, LONGEST_TEXT = 30, 1000
"""In letters and digits."""
WORDS_THAT_MAY_WRAP = 5
ROOM_TO_GROW = 1.5
"""How much longer than the longest example a value may be."""
FEWEST_TELLING_DATES = 3
AGREEMENT = 0.9


def locate(
    text: DocumentText, candidates: Sequence[Candidate], label: ValueLabel, profile: Profile, exactly: bool = False
) -> NDArray[np.bool_]:
    """Which candidates are the label's value, allowing for other spellings and, unless `exactly`, for misreading."""
    if label.state != "present":
        return np.zeros(len(candidates), bool)
    if profile.type == "text":
        found = _most_alike(candidates, label.value, exactly)
    else:
        meant = set(readings(label.value, profile.type, profile.dates))
        found = np.array([each.key in meant for each in candidates], bool)
    if profile.type == "date" and not found.any():  # the sheet may put day and month the other way round
        quotes = (with_digits_restored(written(text, each.tokens, "date")) for each in candidates)
        found = np.array([same_value(label.value, quote, "date") for quote in quotes], bool)
    pointed = np.zeros_like(found)
    if label.anchor.table == "documents" and label.anchor.box:
        for at in np.flatnonzero(found).tolist():
            page, box = text.place(candidates[at].tokens)
            pointed[at] = page == label.page and box.shared_area(label.anchor.box) > 0
    return pointed if pointed.any() else found


def _most_alike(candidates: Sequence[Candidate], value: str, exactly: bool) -> NDArray[np.bool_]:
    wanted, keys = plain(value), ["" if each.mark else str(each.key) for each in candidates]
    least = 100 if exactly or len(wanted) < SHORTEST_MISREAD else LEAST_ALIKE
    alike = process.cdist([wanted], keys, scorer=fuzz.ratio, score_cutoff=least)[0]
    return (alike > 0) & (alike == alike.max(initial=0))


def profile_of(examples: Sequence[tuple[ValueLabel, DocumentText]], kind: ValueType, dates: str) -> Profile:
    """A profile that lets in every example, and values somewhat longer."""
    if kind != "text":
        return Profile(kind, dates, LONGEST_NUMBER)
    values = [label.value for label, _ in examples if label.state == "present"]
    longest = min(LONGEST_TEXT, math.ceil(ROOM_TO_GROW * (max(len(plain(value)) for value in values) + 3)))
    has_digit = longest < LONGEST_NUMBER and all(re.search(r"\d", value) for value in values)
    widest, rows = Profile(kind, dates, longest, MOST_ROWS, has_digit), 1
    for label, text in examples:
        if len(label.value.split()) > rows:
            candidates = propose(text, widest)
            found = (candidates[at] for at in np.flatnonzero(locate(text, candidates, label, widest)))
            rows = max(rows, min((text.rows_in(each.tokens) for each in found), default=1))
    wraps = rows > 1 or max(len(value.split()) for value in values) >= WORDS_THAT_MAY_WRAP
    return replace(widest, rows=rows + wraps)


def date_order(texts: Sequence[DocumentText]) -> str:
    """`day-first` or `month-first` where the dates on the pages that can only be one or the other agree."""
    votes: Counter[str] = Counter()
    for token in (token for text in texts for token in text.tokens):
        if date := re.fullmatch(r"(\d\d?)[/.-](\d\d?)[/.-](?:\d\d){1,2}", token.text):
            first, second = int(date[1]), int(date[2])
            if min(first, second) <= 12 < max(first, second) <= 31:
                votes["day-first" if first > second else "month-first"] += 1
    needed = max(FEWEST_TELLING_DATES, AGREEMENT * votes.total())
    return next((order for order, count in votes.items() if count >= needed), "auto")
