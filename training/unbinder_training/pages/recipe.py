"""How a page model is trained. `configs/pages*.yaml` hold recipes."""

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from unbinder.config.section import Section


class Branches(Section):
    """Each view's share of the fused vector. 0 turns a view off."""

    image: NonNegativeFloat = 0.25
    text: NonNegativeFloat = 0.25
    terms: NonNegativeFloat = 0.5


class FineTuning(Section):
    enabled: bool = False
    epochs: PositiveInt = 4
    batch: PositiveInt = 8
    learning_rate: PositiveFloat = 3e-5
    pages: PositiveInt = 400
    """The labelled pages are topped up to this many with those that the frozen model is surest of."""


class PageRecipe(Section):
    branches: Branches = Branches()
    rank: PositiveInt = 96
    """Directions kept from each view."""
    unlabelled_pages: NonNegativeInt = 2000
    """The most that are learned from. They are taken in runs, spread over the collection."""
    rounds: NonNegativeInt = 3
    """How often the model labels those pages and learns from its surest answers."""
    sure: float = Field(default=0.8, gt=0.5, lt=1)
    guess_weight: NonNegativeFloat = 0.3
    """What one of those answers counts for beside a person's label."""
    type_penalty: PositiveFloat = 0.02
    start_penalty: PositiveFloat = 0.05
    familiar: float = Field(default=0.42, gt=0, le=1)
    """A page is `unknown` below this share of the likeness that its nearest type's documents have to one another."""
    fine_tune: FineTuning = FineTuning()
    seed: int = 0
