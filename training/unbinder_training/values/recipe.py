"""What decides a training run for values."""

from pydantic import Field, PositiveFloat

from unbinder.config.section import Section


class ValueRecipe(Section):
    strength: PositiveFloat = 1.0
    """How closely the ranker follows its examples."""
    fewest_examples: int = Field(default=3, ge=2)
    """That must be found on their pages before a column is learned."""
    most_examples: int = Field(default=200, ge=2)
    """Of each column. The newest are used."""
    folds: int = Field(default=12, ge=2)
    """With no more documents than this, each is held out alone."""
