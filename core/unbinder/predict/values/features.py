"""A document's candidates as sparse features.

Thousands of candidates share a few hundred first and last tokens. So features belong to parts, such as "starts at this
token", and a candidate's score is the sum of its parts' scores.
"""

import re
import zlib
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from unbinder.predict.values.candidates import Candidate
from unbinder.predict.values.context import STEM, Context, Feature, steps
from unbinder.predict.values.manifest import Profile
from unbinder.predict.values.tokens import DocumentText

Floats = NDArray[np.float64]
Part = tuple[str, int]
"""A role and a token, or the name of a quantity and its band."""

CONTEXT_ROLES = ("before", "after", "named")
"""The parts that say where a value stands. The others say what it looks like, which a redaction hides."""
USUAL_LETTERS = 20
QUANTITIES = {
    "tokens": (2, 3, 4, 6, 9, 14, 20, 30),
    "letters": (2, 4, 6, 8, 11, 15, 22, 32, 48, 70, 100),
    "rows": (2, 3, 4, 6),
    "copies": (2, 3, 5, 9),
    "copy": (1, 2, 4),
    "copies to come": (1, 2, 4),
    "larger": (1, 2, 3, 6),
    "smaller": (1, 2, 3, 6),
    "earlier values": (1, 2, 4, 8),
    "later values": (1, 2, 4, 8),
}


@dataclass(frozen=True, slots=True)
class Entries:
    """A sparse matrix."""

    rows: NDArray[np.int64]
    columns: NDArray[np.int64]
    values: Floats


@dataclass(frozen=True, slots=True)
class Described:
    """A document's candidates for one column, with their features."""

    candidates: Sequence[Candidate]
    parts: Entries
    """Candidates by parts."""
    features: Entries
    """Parts by the hashes of features."""
    is_context: NDArray[np.bool_]
    """For each part."""


@lru_cache(maxsize=1 << 17)
def feature_id(role: str, name: str) -> int:
    return zlib.crc32(f"{role} {name}".encode(errors="replace"))


class Describer:
    """Describes one document for any number of columns, which share its tokens' features."""

    def __init__(self, text: DocumentText) -> None:
        self.text, self.context = text, Context(text)
        self._known: dict[Part, tuple[list[int], list[float]]] = {}

    def describe(self, candidates: Sequence[Candidate], column: str, profile: Profile) -> Described:
        """The candidates with their features, some of which look for the column's name."""
        numbers: dict[Part, int] = {}
        listed = [
            [numbers.setdefault(part, len(numbers)) for part in group] for group in self._parts(candidates, profile)
        ]
        name = {word[:STEM] for word in re.findall(r"[^\W\d_]{3,}", column.casefold())}
        hashed = [self._hashed(part, name) for part in numbers]
        # Each token of a value adds to its score, so those of a long one must each add less.
        scale = [
            min(1.0, (USUAL_LETTERS / max(profile.longest, 1)) ** 0.5) if role == "inside" else 1.0
            for role, _ in numbers
        ]
        rows, columns = _flattened(listed)
        parts = Entries(rows, columns, np.array(scale)[columns])
        values = np.array([value for _, group in hashed for value in group])
        features = Entries(*_flattened([ids for ids, _ in hashed]), values)
        return Described(candidates, parts, features, np.array([role in CONTEXT_ROLES for role, _ in numbers], bool))

    def _parts(self, candidates: Sequence[Candidate], profile: Profile) -> Iterator[list[Part]]:
        for candidate, quantities in zip(candidates, self._quantities(candidates, profile), strict=True):
            first, last = candidate.tokens[0], candidate.tokens[-1]
            parts = [("before", first), ("after", last), ("named", first), ("first", first), ("last", last)]
            parts += [("inside", at) for at in candidate.tokens[1:]]
            yield parts + [(name, bisect(QUANTITIES[name], value)) for name, value in quantities.items()]

    def _quantities(self, candidates: Sequence[Candidate], profile: Profile) -> Iterator[dict[str, int]]:
        """Each candidate's size, and how it stands among the document's others."""
        tokens, lines = self.text.tokens, self.text.lines
        places: defaultdict[str | float, list[tuple[int, float]]] = defaultdict(list)
        own_places = [(lines[tokens[c.tokens[0]].line].row, tokens[c.tokens[0]].box.x0) for c in candidates]
        for place, candidate in sorted(zip(own_places, candidates, strict=True), key=lambda pair: pair[0]):
            places[candidate.key].append(place)
        in_order = {key: at for at, key in enumerate(places)}
        ranks = _ranks(each for each in candidates if not each.mark) if profile.type != "text" else {}
        for place, candidate in zip(own_places, candidates, strict=True):
            key, copies = candidate.key, places[candidate.key]
            copy = bisect(copies, place)
            found = {"tokens": len(candidate.tokens), "copies": len(copies), "copy": copy - 1}
            found["copies to come"] = len(copies) - copy
            if profile.type == "text":
                found["letters"] = len(str(key))
                found["rows"] = self.text.rows_in(candidate.tokens)
            elif key in ranks:
                found["larger"], found["smaller"] = ranks[key]
                found["earlier values"], found["later values"] = in_order[key], len(in_order) - 1 - in_order[key]
            yield found

    def _hashed(self, part: Part, name: set[str]) -> tuple[list[int], list[float]]:
        if part[0] == "named":
            return _hash("named", self._named(part[1], name))
        if part not in self._known:
            self._known[part] = _hash(part[0], self._features(*part))
        return self._known[part]

    def _features(self, role: str, at: int) -> Iterable[Feature]:
        if role in QUANTITIES:
            return [*steps("", at, range(1, len(QUANTITIES[role]) + 1)), (str(at), 0.7)]
        if role in ("before", "after"):
            return getattr(self.context, role)(at)
        return [*self.context.appearance(at), *(self.context.inside(at) if role == "inside" else ())]

    def _named(self, at: int, name: set[str]) -> Iterator[Feature]:
        """Whether the words that may name the value are those of the column's own name."""
        left, above = self.context.labels(at)
        for side, words in (("left", left), ("above", above), ("label", left or above)):
            if shared := name.intersection(word[:STEM] for word in words):
                yield side, len(shared) / len(name)


def _ranks(candidates: Iterable[Candidate]) -> dict[str | float, tuple[int, int]]:
    """How many other values are larger than each, and how many smaller."""
    keys = sorted({candidate.key for candidate in candidates})
    return {key: (len(keys) - 1 - at, at) for at, key in enumerate(keys)}


def _hash(role: str, features: Iterable[Feature]) -> tuple[list[int], list[float]]:
    pairs = list(features)
    return [feature_id(role, name) for name, _ in pairs], [value for _, value in pairs]


def _flattened(lists: Sequence[Sequence[int]]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    rows = np.repeat(np.arange(len(lists)), [len(each) for each in lists])
    return rows, np.array([item for each in lists for item in each], np.int64)
