"""Narratives as sentence embeddings, which find a code in words that its examples never used."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from unbinder.execution.backend import Backend
from unbinder.payload import Stage, key_of
from unbinder.predict.codes.terms import Floats
from unbinder.predict.pages.encoder import BATCH, encoder_info, load_tokenizer, stack_embeddings, token_arrays
from unbinder.predict.pages.terms import unit_rows
from unbinder.records.documents import PageId
from unbinder.workspace import Workspace
from unbinder.workspace.database import transaction

ENCODER = "encoder"
"""The folder of a bundle that holds its text encoder."""
VECTOR = Stage("narrative embedding", bytes)
"""Stored under the hash of the text, so that a new model or a new split embeds nothing twice."""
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


def embedder(ws: Workspace, folder: Path, backend: Backend, cores: int) -> Embed:
    """The encoder in the folder is loaded when a text first needs it."""
    load = cache(lambda: (backend.load(folder, "text", threads=1), load_tokenizer(folder, encoder_info(folder).tokens)))

    def embed(texts: Sequence[str]) -> Floats:
        info, size = encoder_info(folder), BATCH[backend.device]
        starts = [text[: info.tokens * LETTERS_FOR_A_TOKEN] for text in texts]
        places = {start: PageId(key_of(start, info.identity), 0) for start in starts}
        if new := [start for start, place in places.items() if ws.results.key(VECTOR, place) is None]:
            network, tokenizer = load()
            batches = [token_arrays(tokenizer, new[at : at + size]) for at in range(0, len(new), size)]
            with ThreadPoolExecutor(cores if size == 1 else 1) as threads:
                rows = [row for (rows,) in threads.map(network, batches) for row in rows]
            with transaction(ws.db):
                for start, row in zip(new, rows, strict=True):
                    ws.results.put(VECTOR, places[start], info.identity, row.astype(np.float16).tobytes())
        return stack_embeddings([ws.results.payload(VECTOR, places[start]) or b"" for start in starts])

    return embed
