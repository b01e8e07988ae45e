"""Drawing a random sample of a column's values, and marking it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from unbinder.config.dataset import DatasetSettings
from unbinder.errors import LimitExceeded, UnbinderError
from unbinder.extract.dataset.columns import clean_value
from unbinder.extract.wording import name_key
from unbinder.labelling.values.correcting import Corrector, stated
from unbinder.payload import key_of
from unbinder.pipeline.values import dataset_settings
from unbinder.predict.values.matching import infer_type, same_value
from unbinder.queries.value_rows import value_rows
from unbinder.records.fields import Evidence
from unbinder.records.labels import AuditMark, Label
from unbinder.records.value_audits import ABSENT, GIVEN, AuditItem, ValueAudit
from unbinder.records.values import TableName, Value
from unbinder.spelling import plain
from unbinder.workspace import Workspace
from unbinder.workspace.samples import record_value_audit, value_audits

MOST_ITEMS = 2000
DIGEST_DIGITS = 8
TRUTHS = {"true": "true", "yes": "true", "1": "true", "false": "false", "no": "false", "0": "false", "unknown": ABSENT}


@dataclass(frozen=True, slots=True)
class ItemToMark:
    number: int
    item: AuditItem
    value: Value | None
    """As it now stands. None if its row is gone."""
    mark: AuditMark | None


def column_values(ws: Workspace, table: TableName, column: str) -> Iterator[Value]:
    """A column's values. An empty name stands for every column of a table that has one value in a row."""
    values = (value for row in value_rows(ws, table) for value in row.values)
    return (value for value in values if not column or name_key(value.anchor.column) == name_key(column))


def digest(value: Value) -> str:
    """A digest of a value's place and text, by which an audit knows that it is unchanged."""
    return key_of(value.anchor, value.state == "present" and plain(value.text))[:DIGEST_DIGITS]


def has_categories(settings: DatasetSettings, table: TableName, column: str) -> bool:
    typed = settings.columns.get(column)
    return table == "documents" and (column in settings.calculated or bool(typed and typed.categories))


def group_of(value: Value, categories: bool) -> str:
    """The stratum of an audit that a value is drawn in."""
    if value.state != "present":
        return ABSENT
    return str(value.typed) if categories and value.typed else GIVEN


def draw_audit(ws: Workspace, table: TableName, column: str, count: int, salt: str = "") -> ValueAudit:
    """Draw and record a sample of a column. The same draw from the same values is the same audit."""
    if not 0 < count <= MOST_ITEMS:
        raise LimitExceeded(f"an audit has from 1 to {MOST_ITEMS:,} values; change --count")
    if not column and table in ("documents", "messages", "records"):
        raise UnbinderError(f"name the column of the {table} table to audit")
    if not (values := list(column_values(ws, table, column))):
        where = f" in a column named {column!r}" if column else ""
        raise UnbinderError(f"the {table} table has no values{where}")
    column = column and values[0].anchor.column
    settings = dataset_settings(ws)
    if table == "documents" and column in settings.calculated:  # a rule can go wrong on values that people gave
        values = [replace(value, corrected=False) for value in values]
    audit = sample_values(values, table, column, has_categories(settings, table, column), count, salt)
    if not audit.items:
        raise UnbinderError(f"people have given every value of {column or table}, so there is nothing to audit")
    return record_value_audit(ws, audit)


def sample_values(
    values: Iterable[Value], table: TableName, column: str, categories: bool, count: int, salt: str
) -> ValueAudit:
    """A stratified sample of the values that no person has given."""
    rows: defaultdict[str, list[AuditItem]] = defaultdict(list)
    settled: Counter[str] = Counter()
    for value in values:
        group = group_of(value, categories)
        if value.corrected:
            settled[group] += 1
        else:
            rows[group].append(AuditItem(value.anchor, group, digest(value)))
    digests = "".join(sorted(item.digest for members in rows.values() for item in members))
    # The order depends on every value, so the rows that taught a new model are not drawn again to judge it.
    seed = key_of(salt, digests)
    waiting = {
        group: iter(sorted(members, key=lambda item: key_of(seed, item.digest))) for group, members in rows.items()
    }
    groups = {group: len(rows[group]) for group in sorted(rows)}
    items = tuple(next(waiting[group]) for group in _turns(groups, count))
    return ValueAudit(table, column, salt, items, groups, dict(settled), digests)


def _turns(groups: Mapping[str, int], count: int) -> list[str]:
    """Which group each item is from. Shares go by the root of a group's size, so that a small one is still seen."""
    turns = ((taken / size**0.5, group) for group, size in groups.items() for taken in range(min(size, count)))
    return [group for _, group in sorted(turns)[:count]]


def get_audit(ws: Workspace, number: int) -> ValueAudit:
    for audit in value_audits(ws):
        if audit.id == number:
            return audit
    raise UnbinderError(f"there is no audit {number}; `unbinder audit` draws one and says its number")


def marks_of(ws: Workspace, audit: ValueAudit) -> dict[int, AuditMark]:
    return {mark.item: mark for mark in ws.labels.of_kind(AuditMark) if mark.audit == audit.id}


def items_to_mark(ws: Workspace, audit: ValueAudit) -> list[ItemToMark]:
    corrector = Corrector(ws)
    marks = marks_of(ws, audit)
    return [ItemToMark(n, item, corrector.current(item.anchor), marks.get(n)) for n, item in enumerate(audit.items, 1)]


def mark_item(
    corrector: Corrector, audit: ValueAudit, number: int, right: bool | None, value: str = "", state: str = ""
) -> Sequence[Label]:
    """The mark, and the label that settles the value. A wrong value needs its true `value` or `state`."""
    if not 0 < number <= len(audit.items):
        raise UnbinderError(f"audit {audit.id} has the items 1 to {len(audit.items)}, and no item {number}")
    item, settings = audit.items[number - 1], corrector.settings
    now = corrector.current(item.anchor)
    if audit.table == "redactions":
        return [_redaction_mark(audit, number, right)]
    calculated = audit.table == "documents" and audit.column in settings.calculated
    if not now or not (now.corrected or calculated or digest(now) == item.digest):
        raise UnbinderError(f"the value of item {number} has changed since audit {audit.id} was drawn; draw another")
    if not (right or value or state):
        raise UnbinderError("give the true value, or a state such as [blank], so that the wrong one is put right")
    if calculated:
        said = (value or state or str(now.typed)).casefold()
        if said not in TRUTHS:
            raise UnbinderError(f"{audit.column} is true, false or unknown, not {said!r}")
        return [AuditMark(item.anchor.page, audit.id, number, TRUTHS[said] == item.group, TRUTHS[said])]
    if not (value or state) and now.state != "present":
        return [AuditMark(item.anchor.page, audit.id, number, item.group == ABSENT, ABSENT)]
    text, true_state = stated(value, state) if value or state else (now.text, now.state)
    if now.state == true_state and same_value(now.text, text, infer_type([now.text]), exactly=True):
        text = now.text
    truth = Value(now.anchor, text, true_state, typed=_category(settings, audit, text))
    group = group_of(truth, has_categories(settings, audit.table, audit.column))
    mark = AuditMark(item.anchor.page, audit.id, number, digest(truth) == item.digest, group)
    return [mark, corrector.label(corrector.place_for(now.anchor), text, true_state)]


def _redaction_mark(audit: ValueAudit, number: int, right: bool | None) -> AuditMark:
    if right is None:
        raise UnbinderError("a redaction is marked right or wrong, and has no true value")
    item = audit.items[number - 1]
    return AuditMark(item.anchor.page, audit.id, number, right, GIVEN if (item.group == GIVEN) == right else ABSENT)


def _category(settings: DatasetSettings, audit: ValueAudit, text: str) -> str | float | None:
    if not has_categories(settings, audit.table, audit.column):
        return None
    column = settings.columns[audit.column]
    return clean_value([Evidence("person", audit.column, text, "present")], column, settings).shown.value
