"""Settings for tagging regions. A recipe given to `train regions --config` has the same keys."""

import re
from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, field_validator

from unbinder.config.section import Section

Share = Annotated[float, Field(ge=0, lt=1)]
TaggerName = Literal["crf", "layoutlm"]


class CrfRecipe(Section):
    """Every pairing of an `l1` with an `l2` is cross-validated, and the best is kept."""

    l1: tuple[NonNegativeFloat, ...] = Field((0.0, 0.05), min_length=1)
    l2: tuple[NonNegativeFloat, ...] = Field((0.1,), min_length=1)
    iterations: PositiveInt = 60


class LayoutLmRecipe(Section):
    weights: str = "microsoft/layoutlm-base-uncased"
    """A name on the Hugging Face hub, or a folder."""
    crf: bool = True
    frozen_layers: NonNegativeInt = 4
    window: int = Field(512, ge=16, le=512)
    segment_boxes: bool = True
    epochs: PositiveInt = 8
    patience: PositiveInt = 3
    batch_size: PositiveInt = 1
    learning_rate: PositiveFloat = 6e-5
    head_learning_rate: PositiveFloat = 2e-3
    dropout: Share = 0.1
    held_out: Annotated[float, Field(gt=0, le=0.5)] = 0.12


class RegionSettings(Section):
    model: Literal["auto", "crf", "layoutlm"] = "auto"
    level: Literal["auto", "source-lines", "lines", "segments", "words"] = "auto"
    patterns: dict[str, str] = Field(default_factory=dict)
    """Named regexes, each a feature of the line it is found on and of `pattern_reach` lines either side."""
    pattern_reach: int = Field(1, ge=0, le=10)
    seed: NonNegativeInt = 0
    crf: CrfRecipe = CrfRecipe()
    layoutlm: LayoutLmRecipe = LayoutLmRecipe()

    @field_validator("patterns")
    @classmethod
    def _compile(cls, patterns: dict[str, str]) -> dict[str, str]:
        for name, pattern in patterns.items():
            try:
                re.compile(pattern)
            except re.error as error:
                raise ValueError(f"{name} is not a regular expression: {error}") from error
        return patterns
