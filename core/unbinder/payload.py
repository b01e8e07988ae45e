"""Results as stored: compressed JSON, and the keys that say what they were made from."""

import hashlib
import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

T = TypeVar("T")


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def to_json(value: Any) -> bytes:
    # Stages compute with NumPy, whose scalars stand in for int, float and bool.
    return _adapter(type(value)).dump_json(
        value, exclude_defaults=True, warnings=False, fallback=lambda scalar: scalar.item()
    )


def from_json(kind: type[T], text: bytes | str) -> T:
    return _adapter(kind).validate_json(text)


def key_of(*inputs: object) -> str:
    """A digest of everything that a result depends on."""
    return hashlib.sha256(json.dumps(to_jsonable_python(inputs), sort_keys=True).encode()).hexdigest()[:20]


@dataclass(frozen=True)
class Stage(Generic[T]):
    """The name a result is stored under, and its type. Bytes are stored as they are."""

    name: str
    result: type[T]

    def encode(self, value: T) -> bytes:
        return value if isinstance(value, bytes) else zlib.compress(to_json(value))

    def decode(self, payload: bytes) -> T:
        return payload if isinstance(payload, self.result) else from_json(self.result, zlib.decompress(payload))
