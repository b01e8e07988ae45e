"""Settings for turning tables into records."""

import re
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, field_validator, model_validator

from unbinder.config.named_regexes import NamedRegexes
from unbinder.config.section import Section

Role = Literal["caption", "header", "subheader", "row", "subfooter", "footer", "key", "value"]
Direction = Literal["TB-LR", "TB-RL", "BT-LR", "BT-RL", "LR-TB", "LR-BT", "RL-TB", "RL-BT"]

MAX_ENTITIES = 50


class PatternSettings(Section):
    pattern: str
    roles: dict[int, Role] | None = None
    """The role of each pair of parentheses, counted from 0, in place of the usual numbering."""

    @model_validator(mode="before")
    @classmethod
    def _from_bare_text(cls, given: object) -> object:
        return {"pattern": given} if isinstance(given, str) else given


class LayexSettings(Section):
    patterns: tuple[PatternSettings, ...] = ()
    """Tried in order, before the default patterns."""
    default_patterns: bool = True
    entities: NamedRegexes = Field(default={}, max_length=MAX_ENTITIES)
    """Regular expressions by name. One named like a built-in entity adds to it."""
    direction: Annotated[Direction, BeforeValidator(lambda given: str(given).upper())] = "TB-LR"
    merged: Literal["once", "repeat"] = "once"
    trailing: Literal["blanks", "strict"] = "blanks"
    split: bool = True
    """Whether to look for several tables on a worksheet."""
    fill_down: tuple[str, ...] = ()
    """The names of columns in which a blank repeats the value above."""
    pivot: bool = False
    pivot_entity: str | None = None
    """The entity that marks a header as a pivot key. By default, any year or date within it does."""
    decimal: Literal["auto", "point", "comma"] = "auto"
    dates: Literal["auto", "day-first", "month-first"] = "auto"

    @field_validator("entities")
    @classmethod
    def _valid_entities(cls, entities: dict[str, str]) -> dict[str, str]:
        for name in entities:
            if not re.fullmatch(r"\w+", name):
                raise ValueError(f"the name {name!r} may hold only letters, digits and underscores")
        return {name.upper(): expression for name, expression in entities.items()}
