"""Embedding the pages that have been read, from their stored thumbnails and text."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

from unbinder.execution.backend import Backend
from unbinder.payload import key_of
from unbinder.pipeline.runtime import Runtime
from unbinder.pipeline.work import Work
from unbinder.predict.pages.encoder import PageEncoder, encoder_info, stock_identity
from unbinder.predict.pages.fetching import Fetch, cues_of
from unbinder.records.cues import Thumbnail
from unbinder.records.documents import IndexedFile, PageId
from unbinder.workspace import Workspace

STORED_TOGETHER = 8
"""Batches for each core between one write and the next."""


def is_needed(ws: Workspace) -> bool:
    return bool(ws.models.latest("pages") or ws.models.latest("clusters"))


def encoders_in_use(ws: Workspace, runtime: Runtime) -> Path:
    """Those of the newest page model, which carries its own, or else the pretrained ones."""
    model = ws.models.latest("pages")
    return model / "encoders" if model else runtime.stock_encoders(ws.settings.pages.encoders)


def encoders_identity(ws: Workspace) -> str:
    model = ws.models.latest("pages")
    return encoder_info(model / "encoders").identity if model else stock_identity(ws.settings.pages.encoders)


def embed_files(work: Work, chains: Sequence[Sequence[IndexedFile]]) -> None:
    ws, runtime = work.ws, work.runtime
    keys = {page: work.of_page(page) for chain in chains for file in chain for page in file.page_ids}
    if not (pages := [page for page, key in keys.items() if ws.results.key(work.stage, page) != key]):
        return
    encoder = _encoder(encoders_in_use(ws, runtime).resolve(), encoders_identity(ws), runtime.backend)
    runtime.progress.start("Embedding pages", len(pages))
    step = encoder.batch * runtime.cores * STORED_TOGETHER
    for start in range(0, len(pages), step):
        part = pages[start : start + step]
        embeddings = embed_pages(ws, work.get, part, encoder, runtime.cores)
        with ws.transaction():
            for page, embedding in zip(part, embeddings, strict=True):
                ws.results.put(work.stage, page, keys[page], embedding)
        runtime.progress.advance(len(part))


@lru_cache(maxsize=1)
def _encoder(folder: Path, identity: str, backend: Backend) -> PageEncoder:
    """A server embeds a page or two at a time, and loading the tokenizer for each would be a tenth of its work."""
    return PageEncoder(folder, backend)


def embed_pages(
    ws: Workspace, fetch: Fetch, pages: Sequence[PageId], encoder: PageEncoder, cores: int, remember: bool = False
) -> list[bytes]:
    """Training remembers its vectors, so that neither the next training nor the run after it makes them again."""
    thumbnails = [fetch(Thumbnail, page) or b"" for page in pages]
    texts = [cues.text for cues in cues_of(fetch, pages)]
    keys = [key_of(encoder.info.identity, image.hex(), text) for image, text in zip(thumbnails, texts, strict=True)]
    rows = [ws.vectors.get(key) or b"" for key in keys]
    missing = [at for at, row in enumerate(rows) if not row]
    batches = [missing[start : start + encoder.batch] for start in range(0, len(missing), encoder.batch)]
    with ThreadPoolExecutor(cores) as threads:
        parts = threads.map(
            lambda own: encoder.embed([thumbnails[at] for at in own], [texts[at] for at in own]), batches
        )
        for at, row in zip(missing, (row for part in parts for row in part), strict=True):
            rows[at] = row
    if remember:
        ws.vectors.update({keys[at]: rows[at] for at in missing})
    return rows
