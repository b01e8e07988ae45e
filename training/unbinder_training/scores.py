"""Scores as counts, which add up across labels, documents and folds."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Counts:
    """True positives, false positives and false negatives."""

    right: int = 0
    spurious: int = 0
    missed: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.right + other.right, self.spurious + other.spurious, self.missed + other.missed)

    @property
    def precision(self) -> float:
        return self.right / (self.right + self.spurious or 1)

    @property
    def recall(self) -> float:
        return self.right / (self.right + self.missed or 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / (2 * self.right + self.spurious + self.missed or 1)


def compare(gold: Iterable[Hashable], found: Iterable[Hashable]) -> Counts:
    gold, found = set(gold), set(found)
    return Counts(len(gold & found), len(found - gold), len(gold - found))


def per_label(gold: Iterable[tuple[Hashable, str]], found: Iterable[tuple[Hashable, str]]) -> dict[str, Counts]:
    """The counts of each label, from gold and found pairs of an item and its label."""
    items: defaultdict[str, tuple[list[Hashable], list[Hashable]]] = defaultdict(lambda: ([], []))
    for side, pairs in enumerate((gold, found)):
        for item, label in pairs:
            items[label][side].append(item)
    return {label: compare(*items[label]) for label in sorted(items)}
