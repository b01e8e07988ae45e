"""Named values read from a document: the result of the extraction stage."""

from dataclasses import dataclass

from unbinder.geometry import Box
from unbinder.records.documents import PageId
from unbinder.records.layout import ValueState


@dataclass(frozen=True, slots=True)
class Field:
    page: PageId
    name: str
    value: str
    state: ValueState
    box: Box
    """Around the value, on the page as a viewer shows it."""
    source: str = ""
    """What paired the name with the value."""
    confidence: float = 1.0


@dataclass(frozen=True, slots=True)
class DocumentFields:
    fields: tuple[Field, ...] = ()
