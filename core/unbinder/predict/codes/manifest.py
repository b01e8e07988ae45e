"""Which codes a model knows. Reading this needs none of its arrays."""

from dataclasses import dataclass
from pathlib import Path

from unbinder.payload import from_json

KIND = "codes"
MANIFEST = "codes.json"


@dataclass(frozen=True, slots=True)
class ModelCodes:
    """The codes of a model, in the order of its scores: the learned ones, then the scarce."""

    learned: tuple[str, ...] = ()
    scarce: tuple[str, ...] = ()
    """Those with too few examples to be given."""


def model_codes(folder: Path | None) -> ModelCodes:
    return from_json(ModelCodes, (folder / MANIFEST).read_bytes()) if folder else ModelCodes()
