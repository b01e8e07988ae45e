"""Whole records from the parts that each page has, under the user's names and with their typed columns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from unbinder.config import Settings
from unbinder.config.records import KindSettings
from unbinder.extract.dataset.calculated import Dataset
from unbinder.extract.dataset.facts import Facts
from unbinder.extract.page_words import value_words
from unbinder.extract.sections import Section
from unbinder.extract.wording import name_key
from unbinder.records.documents import PageId
from unbinder.records.fields import DatasetRow, DocumentFields, Evidence
from unbinder.records.printouts import UNPLACED, PrintoutPage, Record
from unbinder.records.reading import Word


@dataclass(slots=True)
class Family:
    """An outermost record and all that are listed under it, in the order in which they start."""

    records: dict[str, Record] = field(default_factory=dict)
    broken_at: PageId | None = None
    """The page after which the printout breaks off, so that there may have been more."""

    @property
    def pages(self) -> list[PageId]:
        return list(dict.fromkeys(value.page for record in self.records.values() for value in record.values))


def families(pages: Iterable[tuple[PageId, PrintoutPage]]) -> Iterator[Family]:
    """The families of records on these pages, each record with its parts from every page joined."""
    family = Family()
    for page, printout in pages:
        for part in printout.records:
            if family.records and part.id not in family.records and part.parent not in family.records:
                yield family
                family = Family()
            begun = family.records.get(part.id)
            family.records[part.id] = replace(begun, values=begun.values + part.values) if begun else part
        if printout.breaks_off:
            family.broken_at = page
    if family.records:
        yield family


class ConfiguredKinds:
    """The user's kinds, ready to be applied to records."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.kinds = settings, settings.records.kinds
        self.datasets = {name: Dataset(kind) for name, kind in self.kinds.items() if kind.columns or kind.calculated}

    def named(self, family: Family) -> Family:
        """The family, with the user's names for its kinds and their values."""
        return replace(family, records={key: self._named(record) for key, record in family.records.items()})

    def _named(self, record: Record) -> Record:
        for name, kind in self.kinds.items():
            if _is_of_kind(record, kind):
                names = {name_key(printed): new for printed, new in kind.rename.items()}
                values = (replace(each, name=names.get(name_key(each.name), each.name)) for each in record.values)
                return replace(record, kind=name, values=tuple(values))
        return record

    def rows(self, family: Family) -> Iterator[tuple[Record, DatasetRow]]:
        """Each record of a family that has been named, with its typed columns and calculated fields."""
        children: dict[str, list[Record]] = {}
        for record in family.records.values():
            children.setdefault(record.parent, []).append(record)
        for record in family.records.values():
            dataset = self.datasets.get(record.kind)
            row = dataset and dataset.row(record.kind, RecordFacts(record, children, family, self.settings))
            yield record, row or DatasetRow()


def _is_of_kind(record: Record, kind: KindSettings) -> bool:
    names = {name_key(value.name) for value in record.values}
    return kind.has == (record.kind,) or names.issuperset(map(name_key, kind.has))


class RecordFacts(Facts):
    """What a record offers to the rules: its values as fields, and those of the records under it as columns."""

    def __init__(self, record: Record, children: Mapping[str, Sequence[Record]], family: Family, settings: Settings):
        super().__init__((), (), DocumentFields(record.values), settings)
        self.records, self.family = [record], family
        for each in self.records:
            self.records += children.get(each.id, ())

    @cached_property
    def gaps(self) -> list[Evidence]:
        """Text that fitted no column, and pages that are missing after the record's last."""
        unplaced = (value for record in self.records for value in record.values if value.source == UNPLACED)
        gaps = [Evidence("page", each.name, each.value, "unreadable", each.page, each.box) for each in unplaced]
        if self.family.broken_at and self.records[-1].id == next(reversed(self.family.records)):
            gaps.append(Evidence("page", "pages missing", "", "unreadable", self.family.broken_at))
        return gaps

    def texts(self) -> Iterator[tuple[PageId, list[Word]]]:
        return ((section.page, words) for section, words in self.passages)

    def column(self, names: Sequence[str], table: str) -> Iterator[Evidence]:
        keys = set(map(name_key, names))
        for record in (each for each in self.records if not table or name_key(table) == name_key(each.kind)):
            found = (value for value in record.values if name_key(value.name) in keys)
            yield from (Evidence("table", each.name, each.value, each.state, each.page, each.box) for each in found)

    @cached_property
    def passages(self) -> list[tuple[Section, list[Word]]]:
        """Every value that is filled in, since any may be the record's narrative."""
        return [
            (Section("fields", value.page, value.box, (), heading=value.name), value_words(value))
            for record in self.records
            for value in record.values
            if value.state != "blank"
        ]
