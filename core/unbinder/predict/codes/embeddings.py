"""Narratives as sentence embeddings, which find a code in words that its examples never used."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Protocol

import numpy as np
from tokenizers import Tokenizer

from unbinder.execution.backend import Backend, Network
from unbinder.payload import key_of
from unbinder.predict.codes.terms import Floats
from unbinder.predict.pages.encoder import (
    BATCH,
    EncoderInfo,
    encoder_info,
    load_tokenizer,
    stack_embeddings,
    token_arrays,
)
from unbinder.predict.pages.terms import unit_rows

ENCODER = "encoder"
"""The folder of a bundle that holds its text encoder."""
LETTERS_FOR_A_TOKEN = 20
"""More than any token has. What lies past the encoder's reach need not be tokenised."""
SHARPNESS = 2.0

Embed = Callable[[Sequence[str]], Floats]


@dataclass(frozen=True, slots=True)
class KernelRidge:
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


def vector_keys(folder: Path, texts: Sequence[str]) -> dict[str, str]:
    """For each text, the key under which the folder's encoder has its embedding remembered."""
    info = encoder_info(folder)
    return {text: key_of(_within_reach(text, info), info.identity) for text in texts}


def embedder(stored: VectorCache, folder: Path, backend: Backend, cores: int) -> Embed:
    """Embeds texts with the encoder in the folder, which is loaded when a text is not among those `stored`."""

    def embed(texts: Sequence[str]) -> Floats:
        info = encoder_info(folder)
        size = BATCH[backend.device]
        keys = vector_keys(folder, texts)
        if new := [text for text, key in keys.items() if stored.get(key) is None]:
            network, tokenizer = _text_encoder(folder, info, backend)
            starts = [_within_reach(text, info) for text in new]
            batches = [token_arrays(tokenizer, starts[at : at + size]) for at in range(0, len(new), size)]
            with ThreadPoolExecutor(cores if size == 1 else 1) as threads:
                rows = [row for (rows,) in threads.map(network, batches) for row in rows]
            stored.update({keys[text]: row.astype(np.float16).tobytes() for text, row in zip(new, rows, strict=True)})
        return stack_embeddings([stored.get(keys[text]) or b"" for text in texts])

    return embed


def _within_reach(text: str, info: EncoderInfo) -> str:
    return text[: info.tokens * LETTERS_FOR_A_TOKEN]


@lru_cache(maxsize=1)
def _text_encoder(folder: Path, info: EncoderInfo, backend: Backend) -> tuple[Network, Tokenizer]:
    return backend.load(folder, "text", threads=1), load_tokenizer(folder, info.tokens)
