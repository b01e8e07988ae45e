"""Narratives as sentence embeddings, which find a code in words that its examples never used."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np

from unbinder.execution.backend import Backend
from unbinder.payload import key_of
from unbinder.predict.codes.terms import Floats
from unbinder.predict.pages.encoder import BATCH, encoder_info, load_tokenizer, stack_embeddings, token_arrays
from unbinder.predict.pages.terms import unit_rows

ENCODER = "encoder"
"""The folder of a bundle that holds its text encoder."""
LETTERS_FOR_A_TOKEN = 20
"""More than any token has. What lies past the encoder's reach need not be tokenised."""
SHARPNESS = 2.0

Embed = Callable[[Sequence[str]], Floats]


@dataclass(frozen=True, slots=True)
class Likeness:
    """Kernel ridge regression: each coded narrative pulls those like it towards its codes."""

    centre: Floats
    anchors: Floats
    pulls: Floats
    """A row for each anchor and a column for each learned code."""

    def scores(self, embeddings: Floats) -> Floats:
        return kernel(unit_rows(embeddings - self.centre), self.anchors) @ self.pulls


def kernel(these: Floats, those: Floats) -> Floats:
    return np.exp(SHARPNESS * (these @ those.T - 1))


class VectorCache(Protocol):
    def get(self, key: str, /) -> bytes | None: ...

    def update(self, vectors: Mapping[str, bytes], /) -> None: ...


def embedder(stored: VectorCache, folder: Path, backend: Backend, cores: int) -> Embed:
    """The encoder in the folder is loaded when a text first needs it."""
    load = cache(lambda: (backend.load(folder, "text", threads=1), load_tokenizer(folder, encoder_info(folder).tokens)))

    def embed(texts: Sequence[str]) -> Floats:
        info, size = encoder_info(folder), BATCH[backend.device]
        starts = [text[: info.tokens * LETTERS_FOR_A_TOKEN] for text in texts]
        keys = {start: key_of(start, info.identity) for start in starts}
        if new := [start for start, key in keys.items() if stored.get(key) is None]:
            network, tokenizer = load()
            batches = [token_arrays(tokenizer, new[at : at + size]) for at in range(0, len(new), size)]
            with ThreadPoolExecutor(cores if size == 1 else 1) as threads:
                rows = [row for (rows,) in threads.map(network, batches) for row in rows]
            stored.update({keys[s]: row.astype(np.float16).tobytes() for s, row in zip(new, rows, strict=True)})
        return stack_embeddings([stored.get(keys[start]) or b"" for start in starts])

    return embed
