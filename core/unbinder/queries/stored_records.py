"""Reading the records of printouts back out of a workspace."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from unbinder.extract.printouts.listing import ConfiguredKinds, Family, families
from unbinder.extract.printouts.overlay import with_printout_tables
from unbinder.pipeline.stages import PRINTOUTS
from unbinder.queries.added_values import AddedValues
from unbinder.records.documents import PageId, ParsedPage
from unbinder.records.fields import DatasetRow
from unbinder.records.printouts import Check, PrintoutPage, Record
from unbinder.workspace import Workspace


@dataclass(slots=True)
class KindSummary:
    name: str
    parent: str = ""
    """The kind that its records are listed under."""
    count: int = 0
    names: dict[str, str] = field(default_factory=dict)
    """The names of its values, each with an example."""
    pages: dict[PageId, None] = field(default_factory=dict)
    """Those that its records and their families are on."""


def stored_printouts(ws: Workspace, pages: Iterable[PageId] | None = None) -> Iterator[tuple[PageId, PrintoutPage]]:
    """The pages' printouts, with people's corrections and the values of taught columns."""
    added = AddedValues(ws, "records")
    for page in ws.page_ids() if pages is None else pages:
        if printout := ws.results.get(PRINTOUTS, page):
            yield page, added.printout(page, printout)


def stored_families(ws: Workspace, pages: Iterable[PageId] | None = None) -> Iterator[Family]:
    """Each top record with those under it, by the names that the settings give."""
    return map(ConfiguredKinds(ws.settings).named, families(stored_printouts(ws, pages)))


def stored_records(ws: Workspace, pages: Iterable[PageId] | None = None) -> Iterator[tuple[Record, DatasetRow]]:
    """Each record with its row, in reading order, so that it comes before those under it."""
    kinds = ConfiguredKinds(ws.settings)
    return (each for family in stored_families(ws, pages) for each in kinds.rows(family))


def stored_checks(ws: Workspace) -> Iterator[Check]:
    return (check for _, printout in stored_printouts(ws) for check in printout.checks)


def stored_kinds(ws: Workspace) -> list[KindSummary]:
    kinds: dict[str, KindSummary] = {}
    for family in stored_families(ws):
        for record in family.records.values():
            parent = family.records.get(record.parent)
            kind = kinds.setdefault(record.kind, KindSummary(record.kind, parent.kind if parent else ""))
            kind.count += 1
            kind.names |= {value.name: kind.names.get(value.name) or value.value for value in record.values}
        for name in {record.kind for record in family.records.values()}:
            kinds[name].pages |= dict.fromkeys(family.pages)
    return list(kinds.values())


def as_printed(ws: Workspace, page: ParsedPage) -> ParsedPage:
    """The page with the tables that its report's template found, if it is part of a printout."""
    return with_printout_tables(page, ws.results.get(PRINTOUTS, page.id) or PrintoutPage())
