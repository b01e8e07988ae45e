"""Every trainer, by the kind of model that it makes."""

from collections.abc import Callable
from typing import Any

from unbinder.config import Settings
from unbinder.config.section import Section
from unbinder_training.codes.recipe import CodeRecipe
from unbinder_training.codes.trainer import train_codes
from unbinder_training.pages.recipe import PageRecipe
from unbinder_training.pages.trainer import train_pages
from unbinder_training.recipes import Trainer
from unbinder_training.regions.trainer import train_regions
from unbinder_training.values.recipe import ValueRecipe
from unbinder_training.values.trainer import train_values

TRAINERS: dict[str, tuple[Trainer[Any, object], Callable[[Settings], Section]]] = {
    "pages": (train_pages, lambda _: PageRecipe()),
    "regions": (train_regions, lambda settings: settings.regions),
    "codes": (train_codes, lambda _: CodeRecipe()),
    "values": (train_values, lambda _: ValueRecipe()),
}
"""Each kind of model's trainer, and its default recipe."""
