"""A bundle of taught columns, and finding their values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Self

import numpy as np

from unbinder.payload import from_json, to_json
from unbinder.predict.values.candidates import Candidate, propose
from unbinder.predict.values.features import Describer
from unbinder.predict.values.manifest import COLUMNS, WEIGHTS, Manifest, Profile, TaughtColumn
from unbinder.predict.values.ranking import Choice, Ranker, choose
from unbinder.predict.values.tokens import DocumentText
from unbinder.records.reading import REDACTED, UNREADABLE
from unbinder.records.values import Anchor, FoundValue, TableName


@dataclass(frozen=True, slots=True)
class ValueModel:
    """The taught columns and their rankers. Features are hashed, so it holds no words."""

    columns: Sequence[TaughtColumn]
    rankers: Sequence[Ranker]

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        with np.load(BytesIO(packed)) as arrays:
            columns = from_json(Manifest, arrays["columns"].tobytes()).columns
            ids, weights = ([arrays[f"{part}{at}"] for at in range(len(columns))] for part in ("ids", "weights"))
        return cls(columns, list(map(Ranker, ids, weights, (column.usual_looks for column in columns))))

    def save(self, folder: Path) -> None:
        (folder / COLUMNS).write_bytes(manifest := to_json(Manifest(tuple(self.columns))))
        arrays = {f"{part}{at}": getattr(r, part) for at, r in enumerate(self.rankers) for part in ("ids", "weights")}
        np.savez_compressed(folder / WEIGHTS, columns=np.frombuffer(manifest, np.uint8), **arrays)

    def columns_for(self, table: TableName, kind: str = "") -> list[tuple[TaughtColumn, Ranker]]:
        pairs = zip(self.columns, self.rankers, strict=True)
        return [(column, ranker) for column, ranker in pairs if column.table == table and kind in column.kinds]

    def find(self, row: Anchor, text: DocumentText, kind: str = "") -> Iterator[FoundValue]:
        """A value for each column of the row's table."""
        describer, proposed = Describer(text), dict[Profile, list[Candidate]]()
        for column, ranker in self.columns_for(row.table, kind):
            if column.profile not in proposed:
                proposed[column.profile] = propose(text, column.profile)
            described = describer.describe(proposed[column.profile], column.name, column.profile)
            choice = choose(text, described.candidates, ranker.probabilities(described), column.profile)
            yield found_value(Anchor(row.table, row.page, column.name, row.box), text, choice, column)


def found_value(anchor: Anchor, text: DocumentText, choice: Choice, column: TaughtColumn) -> FoundValue:
    """The likelier of the best candidate and "there is none"."""
    # What was not read may hold the value, so its absence from the rest proves nothing.
    absent = column.absent.probability(choice.absence) if text.whole else 0.0
    right = column.right.probability(choice.signals) if choice.tokens else -1.0
    if absent > right:
        return FoundValue(anchor, "missing", round(absent, 3))
    place = text.place(choice.tokens)
    if choice.text == UNREADABLE:
        return FoundValue(anchor, "unreadable", round(right, 3), "", *place)
    return FoundValue(
        anchor, "redacted" if REDACTED in choice.text else "present", round(right, 3), choice.text, *place
    )
