"""Named values read from a document, and the dataset's values made from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from unbinder.geometry import Box
from unbinder.records.documents import PageId
from unbinder.records.layout import Declined, ValueState

CHECKED, UNCHECKED = "checked", "unchecked"

Truth = Literal["true", "false", "unknown"]
ColumnState = Literal["present", "blank", "redacted", "unreadable", "missing", "doubtful"]
Source = Literal["field", "table", "checkbox", "narrative", "page", "pattern", "model", "person"]
Flag = Literal["", "ambiguous", "invalid", "conflict"]


@dataclass(frozen=True, slots=True)
class Field:
    """A label and its value on a page."""

    page: PageId
    name: str
    value: str
    state: ValueState
    box: Box
    """Around the value, or the room left for it, on the page as a viewer shows it."""
    source: str = ""
    """What paired the name with the value."""
    confidence: float = 1.0
    words: tuple[int, ...] = ()
    """Indexes into `Reading.words`: the label's, then the value's."""


@dataclass(frozen=True, slots=True)
class FormText:
    """The parts of a page that belong to its printed form."""

    page: PageId
    regions: tuple[int, ...]
    """Indexes into `Layout.regions` of what is printed on every copy of the form."""


@dataclass(frozen=True, slots=True)
class DocumentFields:
    fields: tuple[Field, ...] = ()
    form_text: tuple[FormText, ...] = ()
    declined: tuple[tuple[PageId, Declined], ...] = ()


@dataclass(frozen=True, slots=True)
class Evidence:
    """One thing that was looked at to decide a column or a calculated field."""

    source: Source
    name: str
    text: str
    state: ColumnState
    page: PageId | None = None
    """None for something that was looked for and not found."""
    box: Box | None = None
    """On the page as a viewer shows it."""
    test: str = ""
    """The part of a rule that looked at it."""
    result: Truth | None = None
    confidence: float | None = None
    """A model's probability that it is right."""


@dataclass(frozen=True, slots=True)
class ColumnValue:
    """A typed column's value in one document or record."""

    value: str | float | None = None
    raw: str = ""
    state: ColumnState = "missing"
    flag: Flag = ""
    evidence: tuple[Evidence, ...] = ()
    """That of a doubtful value holds the candidate."""

    @property
    def corrected(self) -> bool:
        return any(each.source == "person" for each in self.evidence)


@dataclass(frozen=True, slots=True)
class Verdict:
    """A calculated field's value in one document or record."""

    value: Truth
    evidence: tuple[Evidence, ...] = ()


@dataclass(frozen=True, slots=True)
class DatasetRow:
    """The columns that apply to one document's type."""

    columns: Mapping[str, ColumnValue] = field(default_factory=dict)
    calculated: Mapping[str, Verdict] = field(default_factory=dict)
