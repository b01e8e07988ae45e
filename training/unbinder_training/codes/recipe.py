"""What decides a training run for codes."""

from pydantic import Field, PositiveFloat, PositiveInt

from unbinder.config.section import Section


class CodeRecipe(Section):
    embeddings: bool = True
    """Whether to use sentence embeddings. They take most of the time, and help most when examples are few."""
    topics: int = Field(default=30, ge=1, le=50)
    """At most: a small collection gets fewer."""
    topic_weight: PositiveFloat = 0.5
    """How much the topics count beside the terms."""
    strength: PositiveFloat = 2.0
    """How closely the regressions follow their examples: scikit-learn's C."""
    fewest_examples: int = Field(default=5, ge=2)
    """How many narratives must have a code, and how many must lack it, before the model gives it."""
    folds: int = Field(default=5, ge=2)
    uncoded_narratives: PositiveInt = 10_000
    """How many of the uncoded ones help to find terms and topics."""
    seed: int = Field(default=0, ge=0)
