"""What an audit says of a column: how often it is wrong, how often it is missed, and its true totals."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from unbinder.labelling.values.auditing import DIGEST_DIGITS, digest, marks_of
from unbinder.records.labels import AuditMark
from unbinder.records.value_audits import ABSENT, GIVEN, ValueAudit
from unbinder.records.values import Value
from unbinder.report.estimation import MOST_SKIPPED
from unbinder.report.intervals import Estimate, Part, estimate_count
from unbinder.workspace import Workspace

FEWEST_MARKS = 10
UNFINISHED = "too much of it is still to be marked"
OUTDATED = "values have changed since the draw"


@dataclass(frozen=True, slots=True)
class ErrorRates:
    """What an audit says of its column as that was at the draw."""

    audit: ValueAudit
    marked: int
    given: int
    wrong: Estimate
    """How many of the given values are wrong."""
    missed: Estimate
    """How many rows have a value that was not given."""
    totals: Mapping[str, Estimate] = field(default_factory=dict)
    """How many rows truly have each category."""


def error_rates(audit: ValueAudit, marks: Mapping[int, AuditMark], categories: Sequence[str] = ()) -> ErrorRates | None:
    """Estimate the errors from an audit's marks; None until enough is marked.

    An item that was passed over stays in, since people skip the hard ones.
    """
    reached = max(marks, default=0)
    if len(marks) < min(FEWEST_MARKS, len(audit.items)) or reached - len(marks) > MOST_SKIPPED * reached:
        return None

    def part(group: str, presumed: bool, counts: Callable[[AuditMark], bool]) -> Part:
        group_marks = [marks.get(number) for number, item in enumerate(audit.items[:reached], 1) if item.group == group]
        rows = [
            (audit.groups[group] / len(group_marks), 1, bool(mark and counts(mark)), not mark) for mark in group_marks
        ]
        return Part(audit.groups[group], presumed, *np.array(rows, float).reshape(-1, 4).T)

    def errors(groups: Iterable[str]) -> Estimate:
        return estimate_count([part(group, False, lambda mark: not mark.right) for group in groups])

    def total(category: str) -> Estimate:
        found = estimate_count([part(g, g == category, lambda mark: mark.group == category) for g in audit.groups])
        known = audit.settled.get(category, 0)
        return Estimate(found.count + known, found.low + known, found.high + known)

    return ErrorRates(
        audit=audit,
        marked=len(marks),
        given=audit.population - audit.groups.get(ABSENT, 0) - audit.settled.get(ABSENT, 0),
        wrong=errors(group for group in audit.groups if group != ABSENT),
        missed=errors(group for group in audit.groups if group == ABSENT),
        totals={category: total(category) for category in categories if category not in (ABSENT, GIVEN)},
    )


def is_current(audit: ValueAudit, values: Sequence[Value]) -> bool:
    """Whether the column is the one that was sampled, but for people's corrections."""
    drawn = {audit.digests[at : at + DIGEST_DIGITS] for at in range(0, len(audit.digests), DIGEST_DIGITS)}
    same_rows = len(values) == audit.population
    if audit.table == "redactions":  # people add and remove boxes as they mark, so only the pages are counted
        same_rows = sum(not each.box for each in values) == audit.groups.get(ABSENT, 0)
    return same_rows and all(each.corrected or digest(each) in drawn for each in values)


def best_rates(
    ws: Workspace, audits: Iterable[ValueAudit], values: Sequence[Value], categories: Sequence[str] = ()
) -> ErrorRates | str:
    """The rates of the usable audit with the most marks, or else why the latest is not used; empty with none.

    The choice rests on effort alone. Taking the narrowest interval would favour the audit that missed the errors.
    """
    usable = []
    why = ""
    for audit in audits:
        current = is_current(audit, values)
        if current and (rates := error_rates(audit, marks_of(ws, audit), categories)):
            usable.append(rates)
        why = UNFINISHED if current else OUTDATED
    return max(reversed(usable), key=lambda rates: rates.marked, default=why)
