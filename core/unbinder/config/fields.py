"""Settings for reading fields."""

from typing import Literal

from pydantic import Field

from unbinder.config.section import Section

Parser = Literal["table", "fields", "list", "narrative"]


class FieldSettings(Section):
    templates: bool = True
    """Whether to learn the collection's printed forms."""
    sample: int = Field(default=1500, ge=10, le=20_000)
    """How many pages they are learned from."""
    legible_from: float = Field(default=0.5, ge=0, le=1)
    """A value read with less confidence than this is unreadable."""
    parsers: dict[str, Parser] = Field(default_factory=dict)
    """The parser for the regions with each label. Other regions go by their kind of layout."""
