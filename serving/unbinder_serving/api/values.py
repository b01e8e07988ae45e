"""The values of the dataset: teaching, seeing, correcting and auditing them."""

import getpass
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from unbinder.records.values import Anchor, Row, TableName, Value
from unbinder.workspace import Workspace
from unbinder.workspace.labels import Change

if TYPE_CHECKING:
    from unbinder.labelling.values.correcting import Misfit
    from unbinder.records.labels import ValueLabel


def value_rows(ws: Workspace, table: TableName = "documents", docids: Iterable[str] | None = None) -> Iterator[Row]:
    """The rows of some documents, or of all, as the last `run` or `refresh` left them."""
    from unbinder.pipeline import value_rows as rows
    from unbinder.pipeline.stored import find_document

    return rows.value_rows(ws, table, None if docids is None else (find_document(ws, docid) for docid in docids))


def correct_value(ws: Workspace, anchor: Anchor, value: str = "", state: str = "", who: str | None = None) -> Change:
    """Set a value, or mark it `blank`, `redacted` or `unreadable`. `refresh` then applies it.

    For a document the anchor may name a new column, and any of its pages, with a box that points at the value.
    """
    from unbinder.labelling.values.correcting import Corrector

    corrector = Corrector(ws)
    label = corrector.label(anchor, value, state)
    others = [each for each in corrector.standing(label.anchor) if each.page != label.page]
    return ws.labels.add([label], who or getpass.getuser(), "correction", withdraw=others)


def withdraw_value(ws: Workspace, label: "ValueLabel", who: str | None = None) -> Change:
    """Take back a correction, such as a misfit."""
    return ws.labels.add([], who or getpass.getuser(), "correction", withdraw=[label])


def doubtful_values(ws: Workspace, table: TableName = "documents", column: str | None = None) -> list[Value]:
    """The values that are withheld until a person settles them, each with its candidate."""
    from unbinder.labelling.values import correcting

    return correcting.doubtful_values(ws, table, column)


def misfit_values(ws: Workspace) -> list["Misfit"]:
    """The corrections that no longer settle a value."""
    from unbinder.labelling.values import correcting

    return list(correcting.misfit_values(ws))
