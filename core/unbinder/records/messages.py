"""The email messages printed in a document."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from unbinder.geometry import Box
from unbinder.records.documents import PageId
from unbinder.records.fields import ColumnState, Flag

RECIPIENT_COLUMNS = ("to", "cc", "bcc")
PARTY_COLUMNS = ("from", *RECIPIENT_COLUMNS)
MESSAGE_COLUMNS = (*PARTY_COLUMNS, "date", "subject", "attachments", "body")

DateOrder = Literal["day-first", "month-first"]


@dataclass(frozen=True, slots=True)
class MessageValue:
    text: str = ""
    """As the page has it or a person gave it."""
    state: ColumnState = "missing"
    page: PageId | None = None
    box: Box | None = None
    """On the page as a viewer shows it. Of a value that runs on to later pages, the first part."""
    corrected: bool = False
    confidence: float = 1.0
    """OCR's, in its words."""
    label: str = ""
    """The label printed before it, spelt right."""
    label_box: Box | None = None


@dataclass(frozen=True, slots=True)
class MessageDate:
    iso: str = ""
    """ISO 8601, with the time and the offset where they are printed. Empty when the date is in doubt."""
    flag: Flag = ""
    inferred: bool = False
    """Whether the messages around it settled a misread digit, or the order of day and month."""


@dataclass(frozen=True, slots=True)
class Message:
    page: PageId
    box: Box
    """The first line of its header, on the page as a viewer shows it."""
    depth: int = 0
    """0 for a message in its own right, 1 for the one that it quotes, and so on."""
    values: Mapping[str, MessageValue] = field(default_factory=dict)
    scanned: bool = False
    date: MessageDate = MessageDate()

    def __getitem__(self, column: str) -> MessageValue:
        return self.values.get(column) or MessageValue()


@dataclass(frozen=True, slots=True)
class DocumentMessages:
    messages: tuple[Message, ...] = ()


class Party(NamedTuple):
    """A sender or a recipient, as one header spells them. With neither part, one who is withheld."""

    name: str = ""
    address: str = ""

    def __str__(self) -> str:
        return f"{self.name} <{self.address}>" if self.name and self.address else self.name or self.address

    @property
    def withheld(self) -> bool:
        return not (self.name or self.address)
