"""How a page model is trained. `configs/pages*.yaml` hold recipes."""

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from unbinder.config.section import Section


class Branches(Section):
    """Each view's share of the fused vector. 0 turns a view off."""

    image: NonNegativeFloat = 0.25
    text: NonNegativeFloat = 0.25
    terms: NonNegativeFloat = 0.5


SIGLIP_BRANCHES = Branches(image=0.45, text=0.1, terms=0.45)


class FineTuning(Section):
    enabled: bool = False
    epochs: PositiveInt = 4
    batch: PositiveInt = 8
    learning_rate: PositiveFloat = 3e-5
    pages: PositiveInt = 400
    """The labelled pages are topped up to this many with those that the frozen model is surest of."""


class PageRecipe(Section):
    try_stronger: bool = True
    """Whether SigLIP is tried where the quick image encoder cross-validates poorly."""
    branches: Branches | None = None
    """By default, as suits the image encoder."""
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
    least_confidence: float = Field(default=0.55, ge=0, le=1)
    """A document is `unknown` below this calibrated probability of its nearest type."""
    name_weight: NonNegativeFloat = 0.6
    """The log-odds that a type gains for each standard deviation by which SigLIP finds a page like its name."""
    fine_tune: FineTuning = FineTuning()
    seed: int = 0
