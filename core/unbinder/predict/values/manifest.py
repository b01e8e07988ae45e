"""What a values bundle says of its columns. It can be read without the weights."""

from dataclasses import dataclass
from pathlib import Path

from unbinder.logistic import Logistic
from unbinder.payload import from_json
from unbinder.records.values import TableName, ValueType

KIND = "values"
COLUMNS = "columns.json"
WEIGHTS = "model.npz"
"""The whole model, with a copy of the columns."""


@dataclass(frozen=True, slots=True)
class Profile:
    """What a column's examples say of the size and type of its values."""

    type: ValueType = "text"
    dates: str = "auto"
    longest: int = 0
    """In letters and digits."""
    rows: int = 1
    has_digit: bool = False


@dataclass(frozen=True, slots=True)
class TaughtColumn:
    """A column that was learned from examples, with the models of its confidence."""

    table: TableName
    name: str
    profile: Profile
    right: Logistic
    """The probability that the likeliest candidate is the value, and is read rightly."""
    absent: Logistic
    """The probability that there is no such value."""
    usual_looks: float
    earliest_year: int | None = None
    kinds: tuple[str, ...] = ("",)
    """Digests of the kinds of record that its examples were. Other rows have no kind."""


@dataclass(frozen=True, slots=True)
class Manifest:
    columns: tuple[TaughtColumn, ...] = ()


def taught_columns(bundle: Path | None) -> tuple[TaughtColumn, ...]:
    return from_json(Manifest, (bundle / COLUMNS).read_bytes()).columns if bundle else ()
