"""From a tag on every unit to regions and the links between them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unbinder.predict.regions.chain import Chain, Scores
from unbinder.predict.regions.forest import Forest
from unbinder.predict.regions.pairs import SpanPairs
from unbinder.predict.regions.scheme import UNFAMILIAR, Scheme
from unbinder.predict.regions.spacing import Spacing
from unbinder.predict.regions.units import CutPage, span_of_words
from unbinder.records.labels import OTHER
from unbinder.records.tags import Link, TaggedRegion, Tags

TAGGER_WEIGHT_IN_JOINS = 0.5
"""The weight of the tagger's log-odds that a piece resumes a region, beside the trees' log-odds for the pair."""
JOIN_LOG_ODDS = -1.5
LINK_PROBABILITY = 0.5
SMALLEST_PROBABILITY = 1e-4


@dataclass(frozen=True, slots=True)
class Assembler:
    """Turns units' tags into regions and links, with whichever of its small models could be learned."""

    scheme: Scheme
    joiner: Forest | None = None
    linker: Forest | None = None
    spacing: Spacing | None = None

    def assemble(self, pages: Sequence[CutPage], emissions: Scores, chain: Chain) -> list[Tags]:
        """Tags for each page, from the emissions of all their units end to end."""
        breaks = self.spacing.breaks(pages) if self.spacing else np.zeros(len(emissions))
        path = chain.best_path(emissions, breaks)
        marginals = chain.marginals(emissions, breaks)
        tagged, start = [], 0
        for page in pages:
            units = slice(start, start + len(page.units))
            start = units.stop
            regions = self._regions(page, path[units], marginals[units])
            tagged.append(Tags(regions, self._links(page, regions)))
        return tagged

    def _regions(self, page: CutPage, path: Sequence[int], marginals: Scores) -> tuple[TaggedRegion, ...]:
        tags = [self.scheme.tags[number] for number in path]
        marks_starts = self.scheme.marks_starts
        pieces: list[list[int]] = []
        for unit, tag in enumerate(tags):
            breaks = marks_starts and (tag.part == "begins" or page.starts_span(unit))
            if not pieces or breaks or tag.label != tags[unit - 1].label:
                pieces.append([])
            pieces[-1].append(unit)
        labels = [tags[piece[0]].label for piece in pieces]
        groups = self._joined(page, pieces, labels, marginals) if self.joiner else dict(enumerate(pieces))
        return tuple(
            TaggedRegion(
                labels[first],
                _words(page, units),
                round(float(marginals[units][:, self._columns(labels[first])].sum(axis=1).mean()), 4),
            )
            for first, units in groups.items()
            if labels[first] != UNFAMILIAR.label
        )

    def _joined(
        self, page: CutPage, pieces: Sequence[list[int]], labels: Sequence[str], marginals: Scores
    ) -> dict[int, list[int]]:
        """The units of each region, under the number of its first piece.

        A region that wraps is interleaved with whatever stands beside it, so the chain alone cannot follow it.
        """
        spans = [span_of_words(page.words, _words(page, piece)) for piece in pieces]
        numbers = self.scheme.labels
        pairs = SpanPairs(page, spans, [numbers[label] for label in labels]).joins()
        best: dict[int, tuple[float, int]] = {}
        scores = self.joiner.log_odds(pairs.rows) if self.joiner and pairs.ends else np.zeros(0)
        for (earlier, later), score in zip(pairs.ends, scores, strict=True):
            unit, label = pieces[later][0], labels[later]
            if label != OTHER and page.starts_span(unit):
                resumes, begins = (marginals[unit, self._columns(label, part)].sum() for part in ("resumes", "begins"))
                odds = (resumes + SMALLEST_PROBABILITY) / (begins + SMALLEST_PROBABILITY)
                total = score + TAGGER_WEIGHT_IN_JOINS * np.log(odds)
                best[later] = max(best.get(later, (JOIN_LOG_ODDS, later)), (total, earlier))
        groups: dict[int, list[int]] = {}
        first_of: dict[int, int] = {}
        for number, piece in enumerate(pieces):
            first_of[number] = first_of.get(best[number][1], number) if number in best else number
            groups.setdefault(first_of[number], []).extend(piece)
        return groups

    def _links(self, page: CutPage, regions: Sequence[TaggedRegion]) -> tuple[Link, ...]:
        if not self.linker:
            return ()
        pairs = region_pairs(page, regions, self.scheme).links(self.scheme.linked_numbers)
        if not pairs.ends:
            return ()
        chances = 1 / (1 + np.exp(-self.linker.log_odds(pairs.rows)))
        return tuple(
            Link(key, value, round(float(chance), 4))
            for (key, value), chance in zip(pairs.ends, chances, strict=True)
            if chance >= LINK_PROBABILITY
        )

    def _columns(self, label: str, part: str = "") -> list[int]:
        return [number for number, tag in enumerate(self.scheme.tags) if tag.label == label and part in ("", tag.part)]


def region_pairs(page: CutPage, regions: Sequence[TaggedRegion], scheme: Scheme) -> SpanPairs:
    numbers = scheme.labels
    spans = [span_of_words(page.words, region.words) for region in regions]
    return SpanPairs(page, spans, [numbers.get(region.label, -1) for region in regions])


def _words(page: CutPage, units: Sequence[int]) -> tuple[int, ...]:
    return tuple(word for unit in units for word in page.units[unit].words)
