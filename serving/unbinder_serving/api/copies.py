"""The documents that were released more than once."""

from dataclasses import dataclass

from unbinder.records.duplicates import CopyGroup
from unbinder.workspace import Workspace


@dataclass(frozen=True, slots=True)
class CopyGroups:
    total: int
    """How many groups there are, whichever of them were asked for."""
    groups: list[CopyGroup]


def duplicates(ws: Workspace, *, differing: bool = False, offset: int = 0, limit: int = 20) -> CopyGroups:
    """Groups of copies as of the last run, each copy with what it withholds and another shows.

    `differing` keeps to the groups in which there is any such thing.
    """
    from unbinder.export.copies import copy_groups, count_copy_groups

    return CopyGroups(count_copy_groups(ws, differing), copy_groups(ws, differing, offset, limit))
