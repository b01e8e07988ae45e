"""What a sample is drawn from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from unbinder.pipeline.stages import EMBEDDING
from unbinder.predict.pages.encoder import Vectors
from unbinder.queries.stored import stored_embeddings, stored_gallery
from unbinder.records.documents import PageId
from unbinder.records.labels import RegionLabel
from unbinder.shuffling import Keys, page_keys
from unbinder.workspace import Workspace
from unbinder.workspace.samples import Unit

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Pool:
    """Pages, or documents by their first pages. What is costly to fetch is asked for only of a few rows."""

    fileids: Sequence[str]
    numbers: NDArray[np.int64]
    types: Sequence[str]
    confidence: NDArray[np.float64]
    clusters: NDArray[np.int64]
    """Below 1 for an item in none."""
    done: Sequence[PageId]
    """The items that are labelled."""
    typical: Sequence[PageId]
    """Each cluster's medoid."""
    scores: Callable[[Sequence[PageId]], Sequence[Mapping[str, float]]]
    embeddings: Callable[[Sequence[PageId]], Vectors | None]

    @cached_property
    def keys(self) -> Keys:
        return page_keys(self.fileids, self.numbers)

    @cached_property
    def labelled(self) -> NDArray[np.bool_]:
        return self.among(self.done)

    def among(self, pages: Sequence[PageId]) -> NDArray[np.bool_]:
        """For each row, whether it is one of these pages."""
        numbers = np.array([page.number for page in pages], np.int64)
        return np.isin(self.keys, page_keys([page.fileid for page in pages], numbers))

    def pages(self, rows: Rows) -> tuple[PageId, ...]:
        return tuple(PageId(self.fileids[row], int(self.numbers[row])) for row in rows)


def gather_pool(ws: Workspace, unit: Unit, regions: bool = False) -> Pool:
    columns = ws.pages.columns(first_pages=unit == "documents")
    return Pool(
        fileids=columns.fileids,
        numbers=np.array(columns.numbers, np.int64),
        types=columns.types,
        confidence=np.array(columns.confidences, np.int64) / 1e6,
        clusters=np.array(columns.clusters, np.int64),
        done=_labelled(ws, unit, regions),
        typical=[portrait.pages[0] for portrait in stored_gallery(ws).portraits],
        scores=lambda pages: [verdict.scores if (verdict := ws.pages.get(page).verdict) else {} for page in pages],
        embeddings=partial(_embeddings, ws),
    )


def _labelled(ws: Workspace, unit: Unit, regions: bool) -> list[PageId]:
    """The labelled items. A document counts once every page that can be read has a type, or has region labels."""
    if regions:
        marked = set(ws.labels.labelled_pages(RegionLabel))
    else:
        marked = {page for page, label in ws.labels.pages().items() if label.page_type}
    if unit == "pages":
        return list(marked)
    return [
        document.pages[0]
        for document in filter(None, map(ws.pages.document, {ws.pages.docid(page) for page in marked}))
        if all(page in marked or ws.pages.get(page).status != "ok" for page in document.pages)
    ]


def _embeddings(ws: Workspace, pages: Sequence[PageId]) -> Vectors | None:
    """The pages' embeddings; None unless the same encoders have embedded them all."""
    finished = ws.results.finished(EMBEDDING.name, {page.fileid for page in pages})
    encoders = {finished.get(page.fileid) for page in pages}
    return stored_embeddings(ws, pages) if len(encoders) == 1 and None not in encoders else None
