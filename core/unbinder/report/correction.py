"""Correcting the model's counts by one audit. These functions take values and touch no storage."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from unbinder.records.documents import PageId
from unbinder.report.answers import Answer, Answers
from unbinder.report.intervals import Estimate, Part, estimate_count
from unbinder.workspace.samples import Stratum

SHORTEST_RUN = 20
"""How far into a stratum the labelling must have got before the rest of it may be left out."""
GAP_SHARE = 0.2


@dataclass(frozen=True, slots=True)
class Unit:
    """A sampled page, or the pages of a sampled document."""

    pages: Sequence[PageId]
    answers: Sequence[Answer]
    weight: float
    drawn: bool

    @property
    def decided(self) -> bool:
        return all(answer.decided for answer in self.answers)

    @property
    def labelled(self) -> bool:
        return self.decided and any(answer.by_person for answer in self.answers)


def sampled_units(strata: Iterable[Stratum], spans: Mapping[PageId, Sequence[PageId]], answer: Answers) -> list[Unit]:
    """The members as far as the labelling has got. They are in random order, so those are a random sample too.

    A member that was passed over stays in: people skip the hard ones, which are those that the model gets wrong.
    """
    units: list[Unit] = []
    for stratum in strata:
        pages = [spans.get(member, (member,)) for member in stratum.members]
        answers = [[answer(page) for page in own] for own in pages]
        reached = len(pages)
        if not stratum.certain and not all(each.decided for own in answers for each in own):
            touched = (place for place, own in enumerate(answers, 1) if any(each.by_person for each in own))
            reached = min(reached, max(SHORTEST_RUN, max(touched, default=0)))
        weight = stratum.population / reached
        units += (Unit(pages[at], answers[at], weight, not stratum.certain) for at in range(reached))
    return units


def enough_labelled(units: Sequence[Unit]) -> bool:
    labelled, gaps = sum(u.labelled for u in units if u.drawn), sum(not u.decided for u in units if u.drawn)
    return any(unit.labelled for unit in units) and gaps <= GAP_SHARE * (labelled + gaps)


def was_asked(name: str, units: Sequence[Unit]) -> bool:
    """Whether people looked for the name in enough of the sample. They did not for a code that came later."""
    drawn = [unit for unit in units if unit.drawn]
    return sum(any(name in answer.unasked for answer in unit.answers) for unit in drawn) <= GAP_SHARE * len(drawn)


def design_variance(units: Sequence[Unit], heads: int) -> float:
    """How much chance is left in an audit, from its size and weights alone. It is 0 when everything was labelled."""
    return sum(unit.weight * (unit.weight - 1) for unit in units) / heads


def corrected_count(name: str, units: Sequence[Unit], presumed: Collection[PageId], heads: int, pages: int) -> Estimate:
    """`presumed` holds the pages that the model counts under the name; `heads` counts the population's units.

    Of the population's `pages`, those that head no unit lie inside a document, where the model may have missed a start.
    """

    def part(population: int, counted: bool, answers: Sequence[Sequence[Answer]]) -> Part:
        rows = [
            (unit.weight, len(own), sum(name in a.yes for a in own), sum(a.leaves_open(name) for a in own))
            for unit, own in zip(units, answers, strict=True)
        ]
        return Part(population, counted, *np.array(rows, float).T)

    return estimate_count(
        [
            part(len(presumed), True, [u.answers[:1] if u.pages[0] in presumed else () for u in units]),
            part(heads - len(presumed), False, [() if u.pages[0] in presumed else u.answers[:1] for u in units]),
            part(pages - heads, False, [u.answers[1:] for u in units]),
        ]
    )
