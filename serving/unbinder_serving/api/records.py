"""The records that the collection's printouts list."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from unbinder.errors import UnbinderError
from unbinder.workspace import Workspace

if TYPE_CHECKING:
    from unbinder.queries.stored_records import KindSummary
    from unbinder.records.fields import DatasetRow
    from unbinder.records.printouts import Check, Record


def record_kinds(ws: Workspace) -> list["KindSummary"]:
    """Each kind of record with its count and its names, as of the last run or `refresh`."""
    from unbinder.queries.stored_records import stored_kinds

    return stored_kinds(ws)


def records(ws: Workspace, kind: str = "") -> Iterator[tuple["Record", "DatasetRow"]]:
    """Every record, or those of a kind, in reading order, each with its typed columns and calculated fields."""
    from unbinder.queries.stored_records import stored_records

    if not kind:
        return stored_records(ws)
    kinds = {each.name: each for each in record_kinds(ws)}
    if kind not in kinds:
        raise UnbinderError(f"no record is of the kind {kind!r}; the kinds are {', '.join(kinds) or 'none yet'}")
    return (each for each in stored_records(ws, kinds[kind].pages) if each[0].kind == kind)


def record_checks(ws: Workspace) -> Iterator["Check"]:
    """The printouts' totals, counts and page numbers, each set against what was read."""
    from unbinder.queries.stored_records import stored_checks

    return stored_checks(ws)
