"""Settings for the records of printouts."""

from collections import Counter
from typing import Self

from pydantic import Field, field_validator, model_validator

from unbinder.config.dataset import DatasetSettings, Text, Texts
from unbinder.config.section import Section

RECORD_COLUMNS = ("record", "parent", "docid", "file", "page")
"""What the table of every kind starts with."""
LONGEST_KIND = 60


class KindSettings(DatasetSettings):
    """A kind of record. Its `columns` and `calculated` are written as a document's are."""

    has: Texts = Field(min_length=1)
    """Names, as they are printed, that a record of this kind has. Or else the kind's automatic name."""
    rename: dict[Text, Text] = Field(default_factory=dict)
    """A new name for each printed one."""

    @model_validator(mode="after")
    def _check_own_names(self) -> Self:
        if taken := [name for name in (*self.columns, *self.calculated) if name.lower() in RECORD_COLUMNS]:
            raise ValueError(f"the kind's table has a column named {taken[0]} already; rename yours")
        if not all(name.strip() for name in self.rename.values()):
            raise ValueError("under `rename`, a new name is empty")
        return self


class RecordSettings(Section):
    starts_at: Texts = ()
    """Names whose line starts a record, the outermost first, for a report in which that is guessed wrong."""
    kinds: dict[str, KindSettings] = Field(default_factory=dict)

    @field_validator("kinds")
    @classmethod
    def _check_names(cls, kinds: dict[str, KindSettings]) -> dict[str, KindSettings]:
        for name in kinds:
            if not name.isidentifier() or len(name) > LONGEST_KIND:
                raise ValueError(f"{name!r} cannot name a kind: use up to {LONGEST_KIND} letters, digits and _")
        if twice := [name for name, count in Counter(map(str.casefold, kinds)).items() if count > 1]:
            raise ValueError(f"two kinds are named {twice[0]}, when case is ignored; rename one")
        return kinds
