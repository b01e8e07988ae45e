"""Settings for tagging regions. A recipe given to `train regions --config` has the same keys."""

import math
from itertools import product
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from unbinder.config.named_regexes import NamedRegexes
from unbinder.config.section import Section

LARGEST_GRID = 500


class Recipe(Section):
    """How one kind of tagger is trained."""

    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(default_factory=dict)
    """Values to try for other settings of this recipe. Every combination is judged, and the best is kept."""

    def variants(self) -> list[tuple[dict[str, Any], Self]]:
        """Each point of the grid, with the recipe it gives. The default grid leaves alone what the user has set."""
        given = self.model_fields_set
        grid = {name: values for name, values in self.grid.items() if "grid" in given or name not in given}
        points = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
        return [(point, self.model_validate(self.model_dump() | point | {"grid": {}})) for point in points]

    @model_validator(mode="after")
    def _check_grid(self) -> Self:
        if math.prod(map(len, self.grid.values())) > LARGEST_GRID:
            raise ValueError(f"the grid has more than {LARGEST_GRID} combinations")
        if self.grid:
            self.variants()
        return self


class CrfRecipe(Recipe):
    features: Literal["all", "sections"] = "all"
    """`sections` keeps the text, the regexes and the height on the page: enough for labels that span many lines."""
    l1: NonNegativeFloat = 0.0
    l2: NonNegativeFloat = 0.03
    iterations: PositiveInt = 50
    doubt: NonNegativeFloat = 0.0
    """Lines are left untagged where no label's score stands this far above the average. 0 tags every line."""
    unlabelled_lines: NonNegativeInt = 2000
    """How many unlabelled lines the tagger tags and then learns from."""
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(
        default={"features": ["all", "sections"], "doubt": [2.0, 1.0, 0.0]}
    )


class LayoutLmRecipe(Recipe):
    weights: str = "microsoft/layoutlm-base-uncased"
    """A name on the Hugging Face hub, or a folder."""
    crf: bool = True
    frozen_layers: NonNegativeInt = 6
    window: int = Field(default=512, ge=16, le=512)
    epochs: PositiveInt = 5
    patience: PositiveInt = 3
    batch_size: PositiveInt = 1
    min_steps_per_epoch: PositiveInt = 40
    """An epoch goes over a few labelled pages several times."""
    learning_rate: PositiveFloat = 1e-4
    head_learning_rate: PositiveFloat = 2e-3
    dropout: float = Field(default=0.1, ge=0, lt=1)


class RegionSettings(Section):
    model: Literal["auto", "crf", "layoutlm"] = "auto"
    level: Literal["auto", "source-lines", "lines", "segments", "words"] = "auto"
    per_type: bool = False
    """Whether each document type gets a tagger of its own. Types without labels are then left untagged."""
    patterns: NamedRegexes = Field(default_factory=dict)
    """Named regexes, each a feature of the line it is found on and of `pattern_reach` lines either side."""
    pattern_reach: int = Field(default=1, ge=0, le=10)
    seed: NonNegativeInt = 0
    crf: CrfRecipe = CrfRecipe()
    layoutlm: LayoutLmRecipe = LayoutLmRecipe()
