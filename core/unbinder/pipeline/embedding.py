"""Embedding the pages that have been read, from their stored thumbnails and text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, lru_cache, partial
from pathlib import Path

from unbinder.execution.backend import Backend
from unbinder.execution.scheduling import Steps
from unbinder.payload import key_of
from unbinder.pipeline.inputs import TaskInputs
from unbinder.pipeline.runtime import Runtime
from unbinder.pipeline.tasks import Task, run_tasks
from unbinder.pipeline.work import Work
from unbinder.predict.pages.encoder import BATCH, PageEncoder, encoder_info, stock_identity
from unbinder.predict.pages.fetching import Fetch, cues_of
from unbinder.records.cues import Thumbnail
from unbinder.records.documents import IndexedFile, PageId
from unbinder.workspace import Workspace

STORED_TOGETHER = 8
"""How many of an encoder's batches a core embeds between one write and the next."""


def is_needed(ws: Workspace) -> bool:
    return bool(ws.models.latest("pages") or ws.models.latest("clusters"))


def encoders_in_use(ws: Workspace, runtime: Runtime) -> Path:
    """The folder of the newest page model's encoders, or else of the pretrained ones."""
    model = ws.models.latest("pages")
    return model / "encoders" if model else runtime.stock_encoders(ws.settings.pages.encoders)


def encoders_identity(ws: Workspace) -> str:
    model = ws.models.latest("pages")
    return encoder_info(model / "encoders").identity if model else stock_identity(ws.settings.pages.encoders)


def embed_files(work: Work, chains: Sequence[Sequence[IndexedFile]]) -> Steps:
    return PageEmbedder(work).embed(page for chain in chains for file in chain for page in file.page_ids)


class PageEmbedder:
    """The embedding stage, for any pages that have been read."""

    def __init__(self, work: Work) -> None:
        self.work = work
        self.identity = encoders_identity(work.ws)
        self.batch = BATCH[work.runtime.backend.device]

    @cached_property
    def folder(self) -> Path:
        return encoders_in_use(self.work.ws, self.work.runtime).resolve()

    def embed(self, pages: Iterable[PageId]) -> Steps:
        """Embed and store those of the pages that are out of date."""
        work = self.work
        keys = {page: key for page in pages if work.ws.results.key(work.stage, page) != (key := work.of_page(page))}
        if keys:
            work.progress.start("Embedding pages", len(keys))
            yield from run_tasks(work, self._tasks(keys), networks=True, pages_in_a_job=self.batch * STORED_TOGETHER)

    def _tasks(self, keys: Mapping[PageId, str]) -> Iterator[Task[list[bytes]]]:
        pages = list(keys)
        for start in range(0, len(pages), self.batch):
            new = []
            for page in pages[start : start + self.batch]:
                if remembered := self.work.ws.vectors.get(_content_key(self.identity, self.work.get, page)):
                    self._store([page], keys, [remembered])
                else:
                    new.append(page)
            if new:
                yield Task(new, partial(_embed_task, self.folder, self.identity, new), partial(self._store, new, keys))

    def _store(self, pages: Sequence[PageId], keys: Mapping[PageId, str], embeddings: Sequence[bytes]) -> None:
        with self.work.ws.transaction():
            for page, embedding in zip(pages, embeddings, strict=True):
                self.work.ws.results.put(self.work.stage, page, keys[page], embedding)
        self.work.progress.advance(len(pages))


def embed_for_training(
    ws: Workspace, fetch: Fetch, pages: Sequence[PageId], encoder: PageEncoder, cores: int
) -> list[bytes]:
    """The pages' embeddings, which are remembered so that neither the next training nor a run makes them again."""
    keys = [_content_key(encoder.info.identity, fetch, page) for page in pages]
    known = {key: vector for key in keys if (vector := ws.vectors.get(key))}
    new = {key: page for key, page in zip(keys, pages, strict=True) if key not in known}
    thumbnails, texts = _contents(fetch, list(new.values()))
    parts = [slice(start, start + encoder.batch) for start in range(0, len(new), encoder.batch)]
    with ThreadPoolExecutor(cores) as threads:
        batches = threads.map(encoder.embed, (thumbnails[part] for part in parts), (texts[part] for part in parts))
        made = dict(zip(new, (vector for batch in batches for vector in batch), strict=True))
    ws.vectors.update(made)
    return [known.get(key) or made[key] for key in keys]


def _embed_task(folder: Path, identity: str, pages: Sequence[PageId], inputs: TaskInputs) -> list[bytes]:
    return _encoder(folder, identity, inputs.backend).embed(*_contents(inputs.get, pages))


@lru_cache(maxsize=1)
def _encoder(folder: Path, identity: str, backend: Backend) -> PageEncoder:
    """Keyed by identity as well as place, so that a long-lived worker never runs encoders that were replaced."""
    return PageEncoder(folder, backend)


def _contents(fetch: Fetch, pages: Sequence[PageId]) -> tuple[list[bytes], list[str]]:
    """The pages' thumbnails and texts."""
    return [fetch(Thumbnail, page) or b"" for page in pages], [cues.text for cues in cues_of(fetch, pages)]


def _content_key(identity: str, fetch: Fetch, page: PageId) -> str:
    (thumbnail,), (text,) = _contents(fetch, [page])
    return key_of(identity, thumbnail.hex(), text)
