"""Embedding the pages that have been read, from their stored thumbnails and text."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

from unbinder.execution.backend import Backend
from unbinder.config.pages import EncoderSettings
from unbinder.pipeline import page_level
from unbinder.pipeline.runtime import Runtime
from unbinder.predict import clusters
from unbinder.predict.pages.encoder import PageEncoder, Vectors, encoder_info, stack_embeddings, stock_identity
from unbinder.records.cues import PageCues
from unbinder.records.documents import PageId
from unbinder.workspace import Workspace, stages
from unbinder.workspace.database import transaction

LEVEL = "embeddings"
STORED_TOGETHER = 8
"""Batches for each core between one write and the next."""


def encoders_in_use(ws: Workspace, runtime: Runtime) -> Path:
    """Those of the newest page model, which carries its own, or else the pretrained ones."""
    model = ws.models.latest("pages")
    return model / "encoders" if model else runtime.stock_encoders(encoder_settings(ws))


def encoder_settings(ws: Workspace) -> EncoderSettings:
    """Where the settings name no image encoder, a workspace whose models were made with ResNet-18 keeps to it.

    With another, new pages would join none of its clusters, and a report could not run its earlier page models.
    """
    settings = ws.settings.pages.encoders
    if "image" in settings.model_fields_set:
        return settings
    model, found = ws.models.latest("pages"), ws.models.latest(clusters.KIND)
    resnet = EncoderSettings(image_architecture="resnet18", text=settings.text, tokens=settings.tokens)
    if model:
        used = encoder_info(model / "encoders").identity
    else:
        used = clusters.ClusterModel.load(found).info.encoders if found else ""
    return resnet if used == stock_identity(resnet) else settings


def update_embeddings(ws: Workspace, encoders: Path, runtime: Runtime) -> None:
    key = encoder_info(encoders).identity
    files = list(map(ws.files.get, ws.results.behind(LEVEL, page_level.LEVEL, key, alone=True)))
    pages: list[PageId] = []
    for file in files:
        done = ws.results.keys(stages.EMBEDDING, file.fileid)
        pages += (page for page in file.page_ids if done.get(page.number) != key)
    if pages:
        ws.results.reopen(LEVEL, (file.fileid for file in files))
        runtime.progress.start("Embedding pages", len(pages))
        encoder = _encoder(encoders.resolve(), key, runtime.backend)
        step = encoder.batch * runtime.cores * STORED_TOGETHER
        for start in range(0, len(pages), step):
            part = pages[start : start + step]
            embeddings = embed_pages(ws, part, encoder, runtime.cores)
            with transaction(ws.db):
                for page, embedding in zip(part, embeddings, strict=True):
                    ws.results.put(stages.EMBEDDING, page, key, embedding)
            runtime.progress.advance(len(part))
    with transaction(ws.db):
        for file in files:
            ws.results.finish(LEVEL, file.fileid, key)


@lru_cache(maxsize=1)
def _encoder(folder: Path, identity: str, backend: Backend) -> PageEncoder:
    """A server embeds a page or two at a time, and loading the tokenizer for each would be a tenth of its work."""
    return PageEncoder(folder, backend)


def embed_pages(ws: Workspace, pages: Sequence[PageId], encoder: PageEncoder, cores: int) -> list[bytes]:
    thumbnails = [ws.results.get(stages.THUMBNAIL, page) or b"" for page in pages]
    texts = [cues.text for cues in stored_cues(ws, pages)]
    batches = [slice(start, start + encoder.batch) for start in range(0, len(pages), encoder.batch)]
    with ThreadPoolExecutor(cores) as threads:
        parts = threads.map(encoder.embed, (thumbnails[at] for at in batches), (texts[at] for at in batches))
        return [row for rows in parts for row in rows]


def stored_cues(ws: Workspace, pages: Sequence[PageId]) -> list[PageCues]:
    return [ws.results.get(stages.CUES, page) or PageCues() for page in pages]


def stored_embeddings(ws: Workspace, pages: Sequence[PageId]) -> Vectors:
    """One row for each page, all of which must have been embedded."""
    return stack_embeddings([ws.results.payload(stages.EMBEDDING, page) or b"" for page in pages])
