"""Comparing a tagger's tags with people's."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from unbinder.predict.regions.units import CutPage
from unbinder.records.labels import OTHER
from unbinder.records.tags import Tags
from unbinder_training.regions.examples import Example, unit_regions
from unbinder_training.scores import Counts, compare, per_label


@dataclass(frozen=True, slots=True)
class Tally:
    """The counts that a tagger's scores are made from."""

    labels: Mapping[str, Counts] = field(default_factory=dict)
    """Units, for each label but `other`."""
    regions: Counts = field(default_factory=Counts)
    """Regions with exactly the right words; counted only where tags mark where a region begins."""
    links: Counts = field(default_factory=Counts)

    def __add__(self, other: "Tally") -> "Tally":
        names = sorted({*self.labels, *other.labels})
        labels = {name: self.labels.get(name, Counts()) + other.labels.get(name, Counts()) for name in names}
        return Tally(labels, self.regions + other.regions, self.links + other.links)

    @property
    def units(self) -> Counts:
        return sum(self.labels.values(), Counts())

    @property
    def scores(self) -> dict[str, float]:
        present = [counts.f1 for counts in self.labels.values() if counts.right + counts.missed]
        scores = {"label_f1": self.units.f1, "macro_f1": fmean(present or [0.0])}
        optional = {"region_f1": self.regions, "link_f1": self.links}
        return scores | {name: counts.f1 for name, counts in optional.items() if counts != Counts()}

    @property
    def selection_score(self) -> float:
        """The one number that taggers, recipes and epochs are chosen by."""
        scores = self.scores
        return fmean(scores[name] for name in ("label_f1", "region_f1") if name in scores)

    def __str__(self) -> str:
        return ", ".join(f"{name.replace('_f1', ' F1')} {score:.3f}" for name, score in self.scores.items())


DocumentTallies = Mapping[str, Tally]
"""The tally of each held-out document."""


def pooled(tallies: DocumentTallies) -> Tally:
    return sum(tallies.values(), Tally())


def tally_documents(examples: Sequence[Example], found: Iterable[Sequence[Tags]]) -> dict[str, Tally]:
    """The tally of each document. `found` has the tags of each example's pages."""
    tallies: dict[str, Tally] = {}
    for example, tagged in zip(examples, found, strict=True):
        for page, gold, tags in zip(example.pages, example.gold, tagged, strict=True):
            tally = tally_page(page, gold, tags, example.marks_starts)
            tallies[example.document] = tallies.get(example.document, Tally()) + tally
    return tallies


def tally_page(page: CutPage, gold: Tags, found: Tags, marks_starts: bool) -> Tally:
    """The tally of one page. Words that nobody labelled count neither for the tagger nor against it."""
    known = {word for region in gold.regions for word in region.words}
    units, regions, links = [], [], []
    for tags in (gold, found):
        words = [frozenset(known.intersection(region.words)) for region in tags.regions]
        named = {number: region.label for number, region in enumerate(tags.regions) if region.label != OTHER}
        owners = zip(page.units, unit_regions(page, tags), strict=True)
        units.append(
            [(unit.words, named[owner]) for unit, owner in owners if owner in named and known.intersection(unit.words)]
        )
        regions.append([(named[number], words[number]) for number in named if words[number] and marks_starts])
        pairs = [(words[link.key], words[link.value]) for link in tags.links]
        links.append([pair for pair in pairs if all(pair) and gold.links])
    return Tally(per_label(*units), compare(*regions), compare(*links))
