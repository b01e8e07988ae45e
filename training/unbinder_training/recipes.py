"""The convention that every trainer follows: `train(ws, recipe, runtime, device)`, with a recipe read from YAML."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from unbinder.config.run import DeviceChoice
from unbinder.config.section import Section
from unbinder.pipeline.runtime import Runtime
from unbinder.workspace import Workspace

Recipe = TypeVar("Recipe", bound=Section)
Result = TypeVar("Result")

Trainer = Callable[[Workspace, Recipe, Runtime, DeviceChoice], Result]
"""Publishes a bundle with a card, and returns its scores. The runtime runs networks; torch trains on the device."""


def load_recipe(defaults: Recipe, config: Path | None, **options: object) -> Recipe:
    """The defaults, outranked by the keys that a YAML file sets, and those by the options that are not None."""
    merged = defaults.model_dump(exclude_unset=True)
    from_file = defaults.from_yaml(config).model_dump(exclude_unset=True) if config else {}
    for name, value in (*from_file.items(), *options.items()):
        if value is not None:
            merged[name] = merged.get(name, {}) | value if isinstance(value, dict) else value
    return defaults.model_validate(merged)
