"""A random sample of one column's values, for people to mark."""

from collections.abc import Mapping
from dataclasses import dataclass

from unbinder.records.values import Anchor, TableName

ABSENT, GIVEN = "", "(given)"
"""The groups of rows without a value and with one. A column of categories has a group for each category too."""


@dataclass(frozen=True, slots=True)
class AuditItem:
    anchor: Anchor
    group: str
    digest: str
    """Of the row's place and value at the draw. The value itself must not outlive its file."""


@dataclass(frozen=True, slots=True)
class ValueAudit:
    table: TableName
    column: str
    salt: str
    items: tuple[AuditItem, ...]
    """In the order to mark them. Those of a group, however early the marking stops, are a random sample of it."""
    groups: Mapping[str, int]
    """How many rows each had to draw from."""
    settled: Mapping[str, int]
    """How many rows of each group people had already given, which are taken to be right."""
    digests: str
    """Those of every row that could have been drawn, end to end."""
    id: int = 0
    at: str = ""

    @property
    def population(self) -> int:
        return sum(self.groups.values()) + sum(self.settled.values())
