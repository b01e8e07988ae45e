"""The values of any table: where each stands, what a model finds there, and what people are shown."""

from dataclasses import dataclass
from typing import Literal

from unbinder.geometry import Box
from unbinder.records.documents import PageId
from unbinder.records.fields import ColumnState, Flag

ValueType = Literal["text", "date", "number", "money"]
TableName = Literal["documents", "fields", "cells", "records", "messages", "redactions"]


@dataclass(frozen=True, slots=True)
class Anchor:
    """One value of one table, named by what outlasts new OCR, new models and moved boundaries."""

    table: TableName
    page: PageId
    """For a document, any of its pages."""
    column: str
    box: Box | None = None
    """On the page as a viewer shows it. It tells the page's rows apart; for a document it only points at the value."""


@dataclass(frozen=True, slots=True)
class FoundValue:
    """What a model finds for one value, however doubtful."""

    anchor: Anchor
    state: Literal["present", "redacted", "unreadable", "missing"]
    confidence: float
    text: str = ""
    page: PageId | None = None
    box: Box | None = None


@dataclass(frozen=True, slots=True)
class FoundValues:
    """The values found for the document, the records and the messages that start on one page."""

    values: tuple[FoundValue, ...] = ()


@dataclass(frozen=True, slots=True)
class Value:
    """A value of any table, as people see it, correct it and audit it."""

    anchor: Anchor
    text: str
    """As the page has it or a person gave it."""
    state: ColumnState
    page: PageId | None = None
    box: Box | None = None
    """Where it stands, or its candidate does, on the page as a viewer shows it."""
    typed: str | float | None = None
    flag: Flag = ""
    confidence: float | None = None
    candidate: str = ""
    """What a doubtful value may be."""
    corrected: bool = False

    @property
    def summary(self) -> str:
        """Its text, or else its state in brackets."""
        return self.text or f"[{self.state.upper()}]"


@dataclass(frozen=True, slots=True)
class Row:
    """A document, field, cell, record, message or redaction."""

    docid: str
    page: PageId
    values: tuple[Value, ...]
    box: Box | None = None
    """Where a record or a message starts on that page."""
