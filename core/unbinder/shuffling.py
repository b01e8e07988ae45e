"""A random order that depends on the pages and a salt alone, and so is the same on any machine."""

import hashlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.uint64]


def page_keys(fileids: Sequence[str], numbers: NDArray[np.int64]) -> Keys:
    """One number for each page. A file's id is 64 bits of a hash already."""
    return np.frombuffer(bytes.fromhex("".join(fileids)), ">u8").astype(np.uint64) + numbers.astype(np.uint64)


def shuffled(keys: Keys, salt: str) -> NDArray[np.intp]:
    """The keys' indexes in order of hash(salt, key)."""
    for word in np.frombuffer(hashlib.sha256(salt.encode(errors="replace")).digest(), ">u8")[:2]:
        keys = _scrambled(keys ^ word)
    return np.argsort(keys)


def _scrambled(keys: Keys) -> Keys:
    """SplitMix64's finaliser: one to one, and each bit in changes about half of the bits out."""
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))
