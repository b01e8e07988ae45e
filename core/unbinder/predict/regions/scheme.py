"""The tags that a tagger chooses among."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from unbinder.predict.regions.units import Level

Part = Literal["begins", "inside", "resumes"]
"""A unit begins its region, follows on inside a line, or takes the region up again on another line."""


class Tag(NamedTuple):
    label: str
    part: Part = "inside"


UNFAMILIAR = Tag("")
"""For lines like none that were labelled. They are left without a region."""


@dataclass(frozen=True, slots=True)
class Scheme:
    """A tagger's units, its tags, and the labels that it links."""

    level: Level
    tags: tuple[Tag, ...]
    linked_labels: tuple[tuple[str, str], ...] = ()
    """The labels of keys and values that people have linked."""

    @property
    def marks_starts(self) -> bool:
        """Whether tags say where a region begins. If not, a region is a run of one label."""
        return any(tag.part == "begins" for tag in self.tags)

    @property
    def labels(self) -> dict[str, int]:
        return {label: number for number, label in enumerate(dict.fromkeys(tag.label for tag in self.tags))}

    @property
    def linked_numbers(self) -> set[tuple[int, int]]:
        return {(self.labels[key], self.labels[value]) for key, value in self.linked_labels}
