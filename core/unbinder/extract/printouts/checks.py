"""Setting what was read against what a printout says of itself: its totals, its counts and its page numbers."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from unbinder.extract.printouts.nesting import RecordKind
from unbinder.layex.numbers import COMMA, POINT, amount
from unbinder.records.cues import PageCues
from unbinder.records.documents import PageId
from unbinder.records.fields import Field
from unbinder.records.printouts import Check, Outcome

HALF_A_CENT = 0.005
N_OF_M = re.compile(r"\d{1,6} of (\d{1,6})")


@dataclass(slots=True)
class Tally:
    """The records that have been read under one record, on one page or in one report."""

    counts: Counter[RecordKind] = field(default_factory=Counter)
    sums: dict[tuple[str, int], float] = field(default_factory=dict)
    """By name and decimal mark. NaN once a number could not be read."""

    def add(self, value: Field) -> None:
        for decimal in (POINT, COMMA) if value.state != "blank" else ():
            number = amount(value.value, decimal) if value.state == "present" else math.nan
            self.sums[value.name, decimal] = self.sums.get((value.name, decimal), 0.0) + number


def check_total(total: Field, column: str | None, scopes: Sequence[tuple[str, Tally]]) -> Check:
    """Whether a printed total is the sum of its column, or a count of records, in one of the scopes.

    Those are the open records by id, the report and the page, with the likeliest first.
    """
    for record, tally in scopes:
        for decimal in (POINT, COMMA):
            printed = amount(total.value, decimal)
            if column and abs(tally.sums.get((column, decimal), math.nan) - printed) < HALF_A_CENT:
                return Check("sum", total.name, total.value, total.value, "agrees", total.page, total.box, record)
            if printed in tally.counts.values():
                return Check("count", total.name, total.value, total.value, "agrees", total.page, total.box, record)
    record, tally = scopes[0]
    sums = [tally.sums.get((column, decimal), math.nan) for decimal in (POINT, COMMA)] if column else []
    found = next((each for each in sums if not math.isnan(each)), math.nan) if column else tally.counts.total()
    known = not math.isnan(found) and not math.isnan(amount(total.value, POINT)) and (column or total.value.isdigit())
    shown = "" if math.isnan(found) else f"{found:.2f}".removesuffix(".00")
    result: Outcome = "differs" if known else "unknown"
    return Check("sum" if column else "count", total.name, total.value, shown, result, total.page, total.box, record)


def check_count(value: Field, count: int, record: str) -> Check:
    """Whether a value such as `2 of 3` agrees with the count of records of its kind that were read with it."""
    printed = value.value.rpartition(" ")[2]
    result: Outcome = "agrees" if int(printed) == count else "differs"
    return Check("count", value.name, printed, str(count), result, value.page, value.box, record)


def check_line(line: Field) -> Check:
    """The check that reports a line which is in no record."""
    return Check("line", "In no record", line.value, "", "unknown", line.page, line.box)


def pages_skipped(before: PageCues, after: PageCues) -> bool:
    """Whether the page numbers of two neighbouring pages show that others are missing between them."""
    return bool(before.total and before.total == after.total and after.number > before.number + 1)


def check_pages(pages: Sequence[tuple[PageId, PageCues]]) -> Iterator[Check]:
    """Whether a report whose pages say `n of m` has them all."""
    totals = Counter(cues.total for _, cues in pages if cues.total)
    for total, count in totals.most_common(1):
        if 2 * count > len(pages) and len({c.number for _, c in pages if c.total == total}) == count:
            result: Outcome = "agrees" if len(pages) == total else "differs"
            yield Check("pages", "Pages", str(total), str(len(pages)), result, pages[-1][0])
