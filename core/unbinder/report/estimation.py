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
MOST_SKIPPED = 0.2
"""The largest share of an audit that may have been passed over."""


@dataclass(frozen=True, slots=True)
class SampledUnit:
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


def sampled_units(
    strata: Iterable[Stratum], spans: Mapping[PageId, Sequence[PageId]], answer: Answers
) -> list[SampledUnit]:
    """The members as far as the labelling has got. They are in random order, so those are a random sample too.

    A member that was passed over stays in: people skip the hard ones, which are those that the model gets wrong.
    """
    units: list[SampledUnit] = []
    for stratum in strata:
        pages = [spans.get(member, (member,)) for member in stratum.members]
        answers = [[answer(page) for page in span] for span in pages]
        reached = len(pages)
        if not stratum.certain and not all(each.decided for unit_answers in answers for each in unit_answers):
            touched = (
                place for place, unit_answers in enumerate(answers, 1) if any(each.by_person for each in unit_answers)
            )
            reached = min(reached, max(SHORTEST_RUN, max(touched, default=0)))
        weight = stratum.population / reached
        units += (SampledUnit(pages[at], answers[at], weight, not stratum.certain) for at in range(reached))
    return units


def enough_labelled(units: Sequence[SampledUnit]) -> bool:
    """Whether some of the sample is labelled, and little of it was passed over."""
    labelled = sum(u.labelled for u in units if u.drawn)
    skipped = sum(not u.decided for u in units if u.drawn)
    return any(unit.labelled for unit in units) and skipped <= MOST_SKIPPED * (labelled + skipped)


def was_asked(name: str, units: Sequence[SampledUnit]) -> bool:
    """Whether people looked for the name in enough of the sample. They did not for a code that came later."""
    drawn = [unit for unit in units if unit.drawn]
    return sum(any(name in answer.unasked for answer in unit.answers) for unit in drawn) <= MOST_SKIPPED * len(drawn)


def design_variance(units: Sequence[SampledUnit], all_units: int) -> float:
    """How much chance is left in an audit, from its size and weights alone. It is 0 when everything was labelled."""
    return sum(unit.weight * (unit.weight - 1) for unit in units) / all_units


def corrected_count(
    name: str, units: Sequence[SampledUnit], presumed: Collection[PageId], all_units: int, pages: int
) -> Estimate:
    """Estimate how many documents have a type or code.

    `presumed` holds the pages that the model counts under the name. The population has `all_units` units and `pages`
    pages. A page that heads no unit lies inside a document, where the model may have missed a start.
    """

    def part(population: int, counted: bool, answers: Sequence[Sequence[Answer]]) -> Part:
        rows = [
            (
                unit.weight,
                len(unit_answers),
                sum(name in a.yes for a in unit_answers),
                sum(a.leaves_open(name) for a in unit_answers),
            )
            for unit, unit_answers in zip(units, answers, strict=True)
        ]
        return Part(population, counted, *np.array(rows, float).T)

    return estimate_count(
        [
            part(len(presumed), True, [u.answers[:1] if u.pages[0] in presumed else () for u in units]),
            part(all_units - len(presumed), False, [() if u.pages[0] in presumed else u.answers[:1] for u in units]),
            part(pages - all_units, False, [u.answers[1:] for u in units]),
        ]
    )
