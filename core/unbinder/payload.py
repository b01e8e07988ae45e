"""Results as stored: compressed JSON, and the keys that say what they were made from."""

import hashlib
import json
import zlib
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

T = TypeVar("T")
KEY_DIGITS = 20

_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def to_json(value: Any) -> bytes:
    """The value as JSON, without the fields that have their defaults."""
    # Stages compute with NumPy, whose scalars stand in for int, float and bool.
    return _adapter(type(value)).dump_json(
        value, exclude_defaults=True, warnings=False, fallback=lambda scalar: scalar.item()
    )


def from_json(kind: type[T], text: bytes | str) -> T:
    return _adapter(kind).validate_json(text)


def key_of(*inputs: object) -> str:
    """A digest of everything that a result depends on."""
    return hashlib.sha256(json.dumps(to_jsonable_python(inputs), sort_keys=True).encode()).hexdigest()[:KEY_DIGITS]


def encode(value: Any) -> bytes:
    """The value as it is stored. Bytes are stored as they are."""
    return bytes(value) if isinstance(value, bytes) else zlib.compress(to_json(value))


def decode(kind: type[T], payload: bytes) -> T:
    """The value of this type that `encode` stored."""
    return kind(payload) if issubclass(kind, bytes) else from_json(kind, zlib.decompress(payload))
