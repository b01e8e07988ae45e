"""Fit the model that tells tables from look-alikes, on generated pages: `python -m unbinder_training.tables`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from random import Random

from unbinder.geometry import Box
from unbinder.layout.assignment import Assignment, assign_unruled_tables, propose_ruled_tables
from unbinder.layout.page_text import PageText
from unbinder.layout.tables.candidate import Candidate
from unbinder.layout.tables.cells import share
from unbinder.layout.tables.classifier import TableClassifier
from unbinder.layout.tables.features import FOR_A_TABLE
from unbinder.records.layout import Table
from unbinder.records.reading import Reading
from unbinder_training.generated.look_alikes import generate_page
from unbinder_training.logistic import Example, describe_fit, fit_logistic, ship_models

TRAINING_SEED, HELD_OUT_SEED = 0, 1
PAGES = 4000
PENALTY = 0.1
CLEARLY = 0.8
"""A candidate is an example when this share of its words is in a table, or this share is outside."""


@dataclass(slots=True)
class _Oracle(TableClassifier):
    """Accepts the true tables, so that the same candidates come up as would before a perfect classifier."""

    tables: Sequence[Box] = ()
    examples: list[Example] = field(default_factory=list)

    def accept(self, candidate: Candidate) -> Table | None:
        boxes = (candidate.reading.words[index].box for index in candidate.words)
        inside = share(any(table.holds_centre(box) for table in self.tables) for box in boxes)
        if candidate.is_grid and max(inside, 1 - inside) >= CLEARLY:
            self.examples.append((self.features(candidate), inside >= CLEARLY))
        return candidate.table if candidate.is_grid and inside >= CLEARLY else None


def page_examples(reading: Reading, tables: Sequence[Box]) -> list[Example]:
    """Every candidate that the layout stage would weigh on a page whose tables are known."""
    text, oracle = PageText.of(reading), _Oracle(tables=tables)
    assignment = Assignment(text, oracle)
    for table in propose_ruled_tables(assignment, reading, text):
        assignment.add_table(table)
    assign_unruled_tables(assignment, reading, text, assignment.parts)
    return oracle.examples


def examples(pages: int, seed: int) -> Iterator[Example]:
    random = Random(seed)
    for page in (generate_page(random) for _ in range(pages)):
        yield from page_examples(page.reading(), page.tables)


def main() -> None:
    training = list(examples(PAGES, TRAINING_SEED))
    signs = {name: 1 if name.partition(">")[0] in FOR_A_TABLE else -1 for name in training[0][0]}
    model = fit_logistic(training, PENALTY, signs)
    print(f"Wrote {ship_models('unbinder.layout.tables', {'table': model})}")
    print(f"Held out: {describe_fit(model, list(examples(PAGES // 8, HELD_OUT_SEED)))}")


if __name__ == "__main__":
    main()
