"""What people and the taught model add to the records and messages of one page."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from unbinder.config.dataset import ColumnSettings
from unbinder.extract.corrections import PERSON, corrected_field, match_labels, matching_anchor, withhold_redacted
from unbinder.extract.dataset.columns import clean_value
from unbinder.pipeline.stages import VALUES
from unbinder.pipeline.values import example_columns
from unbinder.records.documents import PageId
from unbinder.records.fields import Evidence, Field
from unbinder.records.labels import ValueLabel
from unbinder.records.messages import MESSAGE_COLUMNS
from unbinder.records.printouts import PrintoutPage, Record
from unbinder.records.values import Anchor, FoundValue, FoundValues, TableName, Value
from unbinder.workspace import Workspace

MODEL = "model"


class AddedValues:
    """People's values and the taught model's, for the rows of one table."""

    def __init__(self, ws: Workspace, table: TableName) -> None:
        self.ws, self.table, self.taught = ws, table, VALUES.active(ws)

    def labels(self, page: PageId) -> Sequence[ValueLabel]:
        """The values that people gave on the page, less any that a redaction now covers."""
        given = [each for each in self.ws.labels.of_kind(ValueLabel, *page) if each.anchor.table == self.table]
        return withhold_redacted(given, filter(None, map(self.ws.parsed, [page])))

    def found(self, page: PageId) -> list[FoundValue]:
        """The values that the taught model found on the page."""
        stored = self.ws.results.get(VALUES, page) if self.taught else None
        return [each for each in (stored or FoundValues()).values if each.anchor.table == self.table]

    def of_rows(self, page: PageId, rows: Sequence[Anchor], labels: Sequence[ValueLabel]) -> list[dict[str, Value]]:
        """For each row that starts on the page, its taught and given values by column."""
        added: list[dict[str, Value]] = [{} for _ in rows]
        for value in (*map(self._of_model, self.found(page)), *map(_of_person, labels)):
            if (at := matching_anchor(replace(value.anchor, column=""), rows)) is not None:
                anchor = replace(rows[at], column=value.anchor.column)
                added[at][anchor.column] = self._typed(replace(value, anchor=anchor))
        return added

    @cached_property
    def columns(self) -> dict[str, ColumnSettings]:
        """The columns that examples add to the table."""
        taught = example_columns(self.ws, self.table)
        return {name: each for name, each in taught.items() if self.table != "messages" or name not in MESSAGE_COLUMNS}

    def _typed(self, value: Value) -> Value:
        if value.state != "present" or not (column := self.columns.get(value.anchor.column)):
            return value
        evidence = Evidence("model", value.anchor.column, value.text, value.state)
        shown = clean_value([evidence], column, self.ws.settings.dataset.conventions_of(column)).shown
        return replace(value, typed=shown.value, flag=shown.flag)

    def _of_model(self, found: FoundValue) -> Value:
        value = Value(found.anchor, found.text, found.state, found.page, found.box, confidence=found.confidence)
        if found.confidence < self.ws.settings.dataset.doubtful_below:
            return replace(value, text="", state="doubtful", candidate=found.text)
        return value

    def of_records(self, page: PageId, printout: PrintoutPage) -> Iterator[tuple[Record, list[Value]]]:
        """Each record of the page with its printed values corrected, and the values that it has besides."""
        labels = self.labels(page) if printout.records else ()
        printed = [value for record in printout.records for value in record.values]
        matched = match_labels(labels, list(map(record_anchor, printed))) if labels else {}
        given = {printed[at]: label for at, label in matched.items()}
        rows = [Anchor("records", each.anchor.page, "", each.anchor.box) for each in printout.records]
        added = self.of_rows(page, rows, [label for label in labels if label not in given.values()]) if rows else []
        for record, own in zip(printout.records, added, strict=True):
            values = (corrected_field(value, given[value]) if value in given else value for value in record.values)
            names = {value.name for value in record.values}
            others = [value for name, value in own.items() if name not in names]
            yield replace(record, values=tuple(values)) if given else record, others

    def printout(self, page: PageId, printout: PrintoutPage) -> PrintoutPage:
        """The page's records with corrections made, and with taught and given values added."""
        records = (
            replace(record, values=(*record.values, *_as_fields(record, added))) if added else record
            for record, added in self.of_records(page, printout)
        )
        return replace(printout, records=tuple(records))


def record_anchor(value: Field) -> Anchor:
    return Anchor("records", value.page, value.name, value.box)


def _of_person(label: ValueLabel) -> Value:
    return Value(label.anchor, label.value, label.state, label.page, label.anchor.box, corrected=True)


def _as_fields(record: Record, values: Sequence[Value]) -> Iterator[Field]:
    for each in values:
        if each.state != "missing":
            page, box = each.page or record.anchor.page, each.box or record.anchor.box
            source, confidence = (PERSON, 1.0) if each.corrected else (MODEL, each.confidence or 0.0)
            yield Field(page, each.anchor.column, each.text, each.state, box, source, confidence)
